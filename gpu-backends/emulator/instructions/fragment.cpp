#include "gpu-backends/emulator/instructions/fragment.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::emulator {
namespace {

void requireAllLanes(const Op& op, std::byte* /*registers*/, Machine& machine) {
    if (machine.active != allLanes)
        throw Fault{op.instruction, machine.firstLane(),
                    fmt::format("'{}' needs all 32 threads of a warp, but {} came to it",
                                machine.program->instructions[op.instruction].source->mnemonic(),
                                std::popcount(machine.active)),
                    "a block must be whole warps, and no thread of the warp may have returned or branched away"};
}

} // namespace

int bitsOf(Element element) {
    constexpr std::array bits{16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1, 8, 8};
    return bits[static_cast<std::size_t>(element)];
}

std::optional<Element> takeElement(Decoding& d) {
    const auto position =
        d.takeOneOf({"f16", "bf16", "tf32", "f32", "f64", "s32", "s8", "u8", "s4", "u4", "b1", "e4m3", "e5m2"});
    return position ? std::optional(static_cast<Element>(*position)) : std::nullopt;
}

Element requireElement(Decoding& d) {
    if (const auto element = takeElement(d))
        return *element;
    throw Unsupported{};
}

MatrixShape takeShape(Decoding& d) {
    // clang-format off
    constexpr auto shapes = std::to_array<MatrixShape>({
        {8, 8, 4}, {8, 8, 16}, {8, 8, 32}, {8, 8, 128}, {16, 8, 4}, {16, 8, 8}, {16, 8, 16}, {16, 8, 32}, {16, 8, 64},
        {16, 8, 128}, {16, 8, 256}, {16, 16, 8}, {16, 16, 16}, {32, 8, 16}, {8, 32, 16}});
    // clang-format on
    for (const MatrixShape& shape : shapes)
        if (d.take(fmt::format("m{}n{}k{}", shape.m, shape.n, shape.k)))
            return shape;
    throw Unsupported{};
}

Fragment::Fragment(const MatrixShape& shape, Matrix matrix, Element type) : element(type) {
    if (matrix == Matrix::Accumulator) {
        linesAreRows = !shape.isTransposed();
        lines = std::max(shape.m, shape.n);
        length = std::min(shape.m, shape.n);
        run = 2;
    } else {
        linesAreRows = matrix == Matrix::A;
        lines = linesAreRows ? shape.m : shape.n;
        length = shape.k;
        run = std::max(32 / bitsOf(element), 1);
    }
    if (lines > tileLines && matrix != (shape.isTransposed() ? Matrix::A : Matrix::B))
        stacked = 2;
    if (length % tileLength() != 0 || registersOfTile() == 0 || registers() > 8)
        throw Unsupported{"its shape does not go with its types"};
}

Fragment::Place Fragment::placeOf(int tile) const {
    const int along = length / tileLength();
    return {(tile / (stacked * along) * stacked + tile % stacked) * tileLines, tile / stacked % along * tileLength()};
}

std::span<const ptx::Operand> registersOf(Decoding& d, std::size_t operand, const Fragment& fragment, Matrix matrix) {
    const bool repeats = d.mnemonic() == "wmma" && fragment.element == Element::F16 && matrix != Matrix::Accumulator;
    if (std::ssize(d.elements(operand)) != (repeats ? 8 : fragment.registers()))
        throw Unsupported{"a fragment has the wrong number of registers"};
    return d.elements(operand);
}

WholeWarp::WholeWarp(Decoding& d) : m_ops(d.ops) {
    d.requireOneOf({"sync"});
    d.take("aligned");
    m_ops.endSegment(Segment::End::Collective, m_ops.constant(allLanes));
    m_ops.emit(&requireAllLanes);
}

} // namespace leeway::emulator
