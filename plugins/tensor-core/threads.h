#pragma once

// What a kernel's threads are told apart by, and what they do to each other. Each check throws an Obstacle.

#include "core/source/polynomial.h"

#include <array>

namespace leeway::tensor {

[[noreturn]] void decline(const Syntax& syntax, NodeId at, std::string reason);

/// An element of an array, or of what a parameter or a member of one points to.
struct Cell {
    Atom base;
    Polynomial index;
};

/// A kernel's integers in terms of a thread's two indices in the whole grid.
class Threads {
public:
    Threads(const Syntax& syntax, InstanceId kernel);

    /// The atom that stands for x, or for y.
    [[nodiscard]] static Atom index(int axis);
    [[nodiscard]] std::optional<std::int64_t> blockSize(int axis) const { return m_blockSizes[axis]; }
    [[nodiscard]] Polynomial valueAt(NodeId expression) const;
    /// For a place, or a call of `__ldg`.
    [[nodiscard]] std::optional<Cell> cellAt(NodeId place) const;

    /// The kernel reads `threadIdx` and its like only to work out x and y.
    void requireOnlyIndices() const;

private:
    [[nodiscard]] Polynomial inIndices(Polynomial value) const;
    void requirePartOfIndex(NodeId part, NodeId builtIn) const;

    const Syntax& m_syntax;
    NodeId m_body;
    std::array<std::optional<std::int64_t>, 2> m_blockSizes;
};

/// Whether a value is made of constants and parameters alone.
[[nodiscard]] bool isUniform(const Polynomial& value);
[[nodiscard]] bool isChanged(const Syntax& syntax, NameId name);
/// Whether a place lies outside the thread's own variables.
[[nodiscard]] bool isInMemory(const Syntax& syntax, NodeId place);

/// Neither the kernel nor its helpers do anything that depends on which threads run together, and the helpers
/// neither touch memory nor ask which thread they are in.
void requireIndependentThreads(const Syntax& syntax, InstanceId kernel);

} // namespace leeway::tensor
