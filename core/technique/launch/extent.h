#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace leeway {

/// One size of a changed launch: whole-number arithmetic on the old grid and block and on the kernel's integer
/// parameters. A job evaluates it and a patch spells it, so `ceilDiv(Extent::grid(0), 2)` is all that a technique says.
struct Extent {
    enum class Op { Number, Grid, Block, Parameter, Axis, Add, Subtract, Multiply, Divide, Min, Max };
    Op op = Op::Number;
    std::int64_t value = 0; ///< The number, the axis, or the parameter's position.
    std::vector<Extent> operands;
    std::string spelling; ///< Of an Axis.

    Extent(std::int64_t number) : value(number) {}
    Extent(Op kind, std::int64_t index, std::vector<Extent> parts = {})
        : op(kind), value(index), operands(std::move(parts)) {}

    [[nodiscard]] static Extent grid(int axis) { return {Op::Grid, axis}; }
    [[nodiscard]] static Extent block(int axis) { return {Op::Block, axis}; }
    [[nodiscard]] static Extent parameter(std::uint32_t position) { return {Op::Parameter, position}; }
    /// The extent of an axis of the buffer that is passed at a position. The host code does not know a buffer's shape,
    /// so it is given `spelling`, an operand that may name the kernel's parameters and macros.
    [[nodiscard]] static Extent axis(std::uint32_t position, std::size_t index, std::string spelling) {
        Extent extent(Op::Axis, position, {static_cast<std::int64_t>(index)});
        extent.spelling = std::move(spelling);
        return extent;
    }

    friend Extent operator+(const Extent& a, const Extent& b) { return {Op::Add, 0, {a, b}}; }
    friend Extent operator-(const Extent& a, const Extent& b) { return {Op::Subtract, 0, {a, b}}; }
    friend Extent operator*(const Extent& a, const Extent& b) { return {Op::Multiply, 0, {a, b}}; }
    /// Rounds toward zero, as C++ does.
    friend Extent operator/(const Extent& a, const Extent& b) { return {Op::Divide, 0, {a, b}}; }
    friend Extent ceilDiv(const Extent& a, const Extent& b) {
        return (b.op == Op::Number ? a + (b.value - 1) : a + b - 1) / b;
    }
    friend Extent min(const Extent& a, const Extent& b) { return {Op::Min, 0, {a, b}}; }
    friend Extent max(const Extent& a, const Extent& b) { return {Op::Max, 0, {a, b}}; }
    bool operator==(const Extent&) const = default;
};

} // namespace leeway
