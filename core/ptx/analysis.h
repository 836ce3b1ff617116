#pragma once

#include "core/job/job.h"
#include "core/job/kernel.h"

namespace leeway {

/// One kernel's PTX, digested for the views. Instructions, blocks and loops are named by their index here.
struct KernelAnalysis {
    struct Instruction {
        int ptxLine = 0;
        std::string text;
        /// The lines of the user's files that it comes from: the innermost first, then the calls it was inlined at.
        std::vector<Location> source;
        int liveRegisters = 0; ///< In 32-bit registers, just after it. Predicates are not counted.
    };
    struct Block {
        std::string label;
        int begin = 0;
        int end = 0; ///< Excluded.
        std::vector<int> successors;
        std::optional<int> loop; ///< The innermost one that holds it.
    };
    struct Loop {
        int header = 0;
        std::vector<int> blocks; ///< With those of inner loops.
        int depth = 1;
        Location source;
    };
    struct Range {
        int begin = 0;
        int end = 0; ///< Included: the last instruction that needs the value.
    };
    struct Register {
        enum class Kind { Float, Integer, Predicate };
        std::string name;
        Kind kind = Kind::Integer;
        int bits = 32;
        std::vector<Range> live; ///< Sorted and disjoint.
        std::vector<int> writes;
        std::vector<int> reads;
    };

    std::string name; ///< As the workload names it.
    std::vector<Instruction> instructions;
    std::vector<Block> blocks; ///< The entry first.
    std::vector<Loop> loops;
    std::vector<Register> registers; ///< Those that are used, in order of first write.
};

/// One analysis for each of `kernels`, which are keys of `code.loweredNames`.
[[nodiscard]] Result<std::vector<KernelAnalysis>> analyseKernels(const JobCode& code,
                                                                 std::span<const std::string> kernels);

/// What a PTX file that came without its source offers to a workload.
struct PtxContents {
    struct Entry {
        std::string loweredName;
        KernelSignature signature; ///< Named as in C++ (`ns::step`, `reduce<float, 256>`) if the name is mangled.
    };
    struct Symbol {
        std::string loweredName;
        std::string name;
    };
    std::vector<Entry> entries;
    std::vector<Symbol> symbols;
};

[[nodiscard]] Result<PtxContents> listPtxContents(std::string_view ptx, const std::string& fileName);

} // namespace leeway
