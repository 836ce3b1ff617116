#pragma once

#include "core/explore/registers/statements.h"
#include "core/ptx/values.h"

#include <array>

namespace leeway::registers {

inline constexpr int undefined = ptx::Values::undefined;

/// How values pass through a kernel's PTX, and which statements of the source its instructions come from.
struct Flow {
    enum class Op {
        Constant,
        Parameter,
        Copy, ///< Also a change of width or of address space.
        Join,
        Word, ///< Two halves, which are followed one by one.
        Load,
        Add, ///< Also a subtraction.
        Multiply,
        MultiplyAdd,
        Divide,
        Negate,
        Select,
        Other,
    };
    struct Input {
        int node = undefined;
        std::optional<double> constant;
    };
    /// The first nodes are the values, in their order. The others are the halves of words.
    struct Node {
        Op op = Op::Other;
        int instruction = 0;
        int bits = 32;
        bool isFloat = false;
        std::vector<Input> inputs;
        std::optional<double> constant;
        std::optional<Local> parameter; ///< The kernel's, if it is one.
        std::array<int, 2> halves{};
        std::vector<int> passedTo; ///< The copies and joins that take it.
        std::vector<int> usedAt;   ///< The instructions that compute with it or store it.

        [[nodiscard]] bool passesOn() const { return op == Op::Copy || op == Op::Join; }
    };

    ptx::Cfg cfg;
    ptx::Values values;
    std::vector<Node> nodes;
    std::set<Local> parameters; ///< Those of the kernel that it loads.
    /// For each instruction, its lines in the unpatched source and their statements: the innermost first.
    std::vector<std::vector<Location>> places;
    std::vector<std::vector<int>> statements;

    /// The node that a chain of copies starts from.
    [[nodiscard]] int originOf(int node) const;
};

[[nodiscard]] Flow findFlow(const ptx::Module& module, const ptx::Function& function, const std::string& kernel,
                            const SourceModel& source, const Statements& statements);

} // namespace leeway::registers
