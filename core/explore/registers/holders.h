#pragma once

#include "core/model/occupancy.h"
#include "core/ptx/analysis.h"

namespace leeway {

/// A variable of the source, or an expression whose value has no name, that keeps registers in use.
struct Holder {
    enum class Kind { Variable, Temporary, Address, Index }; ///< A temporary is a floating-point value.
    Kind kind = Kind::Variable;
    /// A variable's name, or else the expression or the statement that the value is part of. Empty if none is known.
    std::string name;
    std::string site; ///< The id of a variable that is a site.
    std::string type; ///< Of a variable: `f32[49]`, `int`.
    Location where;
};

/// As JSON spells it.
[[nodiscard]] std::string_view nameOf(Holder::Kind kind);

/// A kernel's PTX or machine code, with who holds each register.
struct HeldCode {
    /// What one register holds for the same holders.
    struct Tenure {
        std::string reg; ///< `%f12`, `R40`
        int words = 1;   ///< The 32-bit registers that it fills.
        bool isFloat = false;
        std::vector<int> holders;                ///< In KernelRegisters::holders. Two share a merged word.
        std::vector<KernelAnalysis::Range> live; ///< The instructions after which it is needed. Sorted and disjoint.
        std::vector<int> writes;
        std::vector<int> reads;
        std::vector<std::string> ptxRegisters; ///< In machine code: those whose values it is given.
    };
    /// A call that is made, and not inlined.
    struct Call {
        int instruction = 0;
        std::string callee;
    };

    KernelAnalysis analysis; ///< Without `registers`.
    std::vector<Tenure> tenures;
    std::vector<std::string> loopSites; ///< For each of the analysis' loops. Empty where it is no site.
    /// For each instruction, the innermost of the user's functions that it was inlined from, or nothing.
    std::vector<std::string> inlinedFrom;
    std::vector<Call> calls;
    std::vector<int> spills; ///< The instructions that store or load a spilled register. PTX has none.
    int peak = 0;            ///< Of the kernel's own instructions, one after which most are live: the deepest in loops.

    [[nodiscard]] int liveAtPeak() const {
        return analysis.instructions.empty() ? 0 : analysis.instructions[peak].liveRegisters;
    }
    /// The innermost loop around an instruction, in the analysis.
    [[nodiscard]] std::optional<int> loopAt(int instruction) const;
};

/// What one holder has at one point. Half of a merged word counts as a half.
struct Share {
    int holder = 0;
    double registers = 0;
    double floatRegisters = 0;
    std::vector<int> tenures;
};

/// Who holds the registers that are live after an instruction, the largest share first.
[[nodiscard]] std::vector<Share> sharesAt(const HeldCode& code, int instruction);

struct KernelRegisters {
    std::string name; ///< As the workload names it.
    KernelResources resources;
    double occupancy = 0;
    std::optional<OccupancyStep> nextStep; ///< The nearest with more occupancy, if fewer registers reach one.
    std::vector<Holder> holders;
    HeldCode ptx;
    std::optional<HeldCode> sass; ///< Absent without nvdisasm.
    std::string whyNoSass;        ///< A phrase, if it is absent.

    /// The machine code if it is known. The PTX's counts rank the holders, but do not add up to what ptxas allocates.
    [[nodiscard]] const HeldCode& code() const { return sass ? *sass : ptx; }
};

/// How far the floating-point registers at one point are accounted for.
struct Coverage {
    double floatRegisters = 0;
    double named = 0; ///< Held by variables.
    double tied = 0;  ///< Those, and the ones that are tied to an expression.
};

[[nodiscard]] Coverage coverageAtPeak(const KernelRegisters& kernel, const HeldCode& code);

} // namespace leeway
