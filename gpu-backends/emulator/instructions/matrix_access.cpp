// ldmatrix, stmatrix and movmatrix, and wmma's loads and stores.
//
// A `wmma` access becomes the accesses that ptxas makes of it, so it is checked and counted as a card would see it.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/fragment.h"

#include <algorithm>
#include <cstring>

namespace leeway::emulator {
namespace {

constexpr int tileLines = Fragment::tileLines;
/// A line of a tile, which is also what four lanes hold of one register.
constexpr U32 lineBytes = 16;

/// The lanes of a register, one after another, are a row-major 8 by 8 matrix of 16-bit elements.
void transposeTile(const Op& op, std::byte* registers, Machine& /*machine*/) {
    std::array<std::uint16_t, 64> from{};
    std::memcpy(from.data(), registers + op.slots[1], sizeof from);
    auto* to = lanesAt<std::uint16_t>(registers, op.slots[0]);
    for (int i = 0; i < 64; ++i)
        to[i] = from[i % 8 * 8 + i / 8];
}

Slot transposed(Builder& ops, Slot tile) {
    const Slot result = ops.temporary(false);
    ops.emit(ops.vectorised<&transposeTile>(), {result, tile});
    return result;
}

/// Each of the first lanes has the address of a line, eight for each register.
template <typename Pointer, Access::Kind Kind>
void moveLines(const Op& op, std::byte* registers, Machine& machine) {
    machine.active = allLanes >> (warpSize - tileLines * op.count);
    forEachAccess<Pointer>(op, registers, machine, Kind, lineBytes, [&](const Access& access) {
        if (access.region->space != Space::Shared)
            throw Fault{op.instruction, std::countr_zero(access.lanes),
                        "ldmatrix and stmatrix work on shared memory, but this address is in " + access.region->name};
        forEachLane(access.lanes, [&](int lane) {
            std::byte* held = registers + op.slots[1 + lane / tileLines] + lane % tileLines * lineBytes;
            std::byte* stored = access.region->data + access.offset(lane);
            std::memcpy(Kind == Access::Kind::Load ? held : stored, Kind == Access::Kind::Load ? stored : held,
                        lineBytes);
        });
    });
    machine.active = allLanes;
}

template <Access::Kind Kind>
void emitLines(Builder& ops, const Address& address, std::span<const Slot> tiles) {
    // The footprint is of other lanes than any other access's through this register.
    ops.forgetFootprint(address.base);
    emitAccess(ops, address.base.wide ? &moveLines<U64, Kind> : &moveLines<U32, Kind>, address, tiles);
    ops.forgetFootprint(address.base);
}

std::vector<Slot> temporaries(Builder& ops, std::size_t count, bool wide = false) {
    std::vector<Slot> slots(count);
    std::ranges::generate(slots, [&] { return ops.temporary(wide); });
    return slots;
}

std::span<const ptx::Operand> takeTiles(Decoding& d, std::size_t operand) {
    d.requireOneOf({"m8n8"});
    d.requireOneOf({"b16"});
    if (d.elements(operand).size() != 1U << d.requireOneOf({"x1", "x2", "x4"}))
        throw Unsupported{"it has the wrong number of registers"};
    return d.elements(operand);
}

void loadMatrix(Decoding& d) {
    const WholeWarp warp(d);
    const auto results = takeTiles(d, 0);
    const bool transposes = d.take("trans");
    const std::vector<Slot> tiles = temporaries(d.ops, results.size());
    emitLines<Access::Kind::Load>(d.ops, d.address(d.operand(1), d.takeSpace()), tiles);
    for (std::size_t i = 0; i < tiles.size(); ++i)
        d.write(results[i], transposes ? transposed(d.ops, tiles[i]) : tiles[i]);
}

void storeMatrix(Decoding& d) {
    const WholeWarp warp(d);
    const bool transposes = d.take("trans");
    std::vector<Slot> tiles;
    for (const ptx::Operand& source : takeTiles(d, 1))
        tiles.push_back(transposes ? transposed(d.ops, d.read(source, Type::B32)) : d.read(source, Type::B32));
    emitLines<Access::Kind::Store>(d.ops, d.address(d.operand(0), d.takeSpace()), tiles);
}

void moveMatrix(Decoding& d) {
    const WholeWarp warp(d);
    for (const std::string_view modifier : {"m8n8", "trans", "b16"})
        d.requireOneOf({modifier});
    d.write(transposed(d.ops, d.read(1, Type::B32)));
}

/// A fragment's matrix in memory, where it is *rows* of consecutive elements, a stride apart. If those are not the
/// fragment's lines, it is *crossed*.
class StoredMatrix {
public:
    StoredMatrix(Decoding& d, const Fragment& fragment, std::size_t addressOperand)
        : m_ops(d.ops), m_fragment(fragment), m_bits(bitsOf(fragment.element)),
          m_isCrossed((d.requireOneOf({"row", "col"}) == 0) != fragment.linesAreRows),
          m_start(d.address(d.operand(addressOperand), d.takeSpace())), m_lane(m_ops.special(Special::Lane)) {
        if (m_isCrossed && m_bits < 8)
            throw Unsupported{"its layout does not go with its type"};
        const Slot stride = d.operandCount() > 2 ? d.read(2, Type::U32)
                                                 : m_ops.constant(m_isCrossed ? fragment.lines : fragment.length);
        m_strideBytes =
            m_ops.applyPlain([](U32 count, U32 bits) { return U64{count} * bits / 8; }, stride, m_ops.constant(m_bits));
    }

    [[nodiscard]] std::vector<Slot> load(Matrix matrix) {
        std::vector<Slot> values = temporaries(m_ops, m_fragment.registers(), m_fragment.isWide());
        const bool usesLines =
            m_start.space == Space::Shared && matrix != Matrix::Accumulator && m_bits <= 16 && !isScattered();
        if (usesLines)
            loadLines(values);
        else
            transfer(true, values);
        if (m_isCrossed && !isScattered())
            std::ranges::transform(values, values.begin(), [&](Slot tile) { return transposed(m_ops, tile); });
        return values;
    }

    void store(std::vector<Slot> values) {
        if (m_isCrossed && !isScattered())
            std::ranges::transform(values, values.begin(), [&](Slot tile) { return transposed(m_ops, tile); });
        transfer(false, values);
    }

private:
    /// Only tiles of 16-bit elements can be turned over in registers. Others go element by element.
    [[nodiscard]] bool isScattered() const { return m_isCrossed && m_bits != 16; }

    /// Where a tile starts: its row, and its byte in the row.
    [[nodiscard]] std::pair<U32, U32> cornerOf(int tile) const {
        const auto [line, position] = m_fragment.placeOf(tile);
        return m_isCrossed ? std::pair(position, line * m_bits / 8) : std::pair(line, position * m_bits / 8);
    }

    [[nodiscard]] Address addressOf(Slot row, Slot byte) {
        const Slot base = m_ops.apply([](U64 start, U64 stride, U32 r, U32 b) { return start + r * stride + b; },
                                      m_ops.resize(m_start.base, true), m_strideBytes, row, byte);
        return {m_ops.resize(base, m_start.base.wide), m_start.offset, m_start.space};
    }

    /// `first + lane / 4 * ofLine + lane % 4 * ofRun`
    [[nodiscard]] Slot spread(U32 first, U32 ofLine, U32 ofRun) {
        return m_ops.apply([](U32 lane, U32 f, U32 l, U32 r) { return f + lane / 4 * l + lane % 4 * r; }, m_lane,
                           m_ops.constant(first), m_ops.constant(ofLine), m_ops.constant(ofRun));
    }

    void transfer(bool isLoad, std::span<const Slot> values) {
        const int count = m_fragment.registersOfTile();
        for (int tile = 0; tile < m_fragment.tiles(); ++tile) {
            const auto [row, byte] = cornerOf(tile);
            const auto registers = values.subspan(tile * count, count);
            if (isScattered())
                transferElements(isLoad, row, byte, registers);
            else
                emitTransfer(m_ops, isLoad, m_fragment.isWide() ? 64 : 32,
                             addressOf(spread(row, 1, 0), spread(byte, 0, m_fragment.run * m_bits / 8)), registers);
        }
    }

    void transferElements(bool isLoad, U32 row, U32 byte, std::span<const Slot> registers) {
        const Slot column = spread(byte, m_bits / 8, 0);
        const std::vector<Slot> bytes = temporaries(m_ops, m_bits == 8 ? m_fragment.run : 0);
        const std::span<const Slot> elements = bytes.empty() ? registers : bytes;
        for (int i = 0; i < m_fragment.run; ++i)
            emitTransfer(m_ops, isLoad, m_bits, addressOf(spread(row + i, 0, m_fragment.run), column),
                         elements.subspan(i, 1));
        if (!bytes.empty())
            m_ops.move(registers.front(),
                       m_ops.applyPlain([](U32 a, U32 b, U32 c, U32 e) { return a | b << 8 | c << 16 | e << 24; },
                                        bytes[0], bytes[1], bytes[2], bytes[3]));
    }

    /// As `ldmatrix` does, up to four tiles at a time.
    void loadLines(std::span<const Slot> tiles) {
        const int together = std::min<int>(m_fragment.tiles(), m_bits == 16 ? 4 : 2);
        for (int first = 0; first < m_fragment.tiles(); first += together) {
            U32 rows = 0;
            U32 bytes = 0;
            for (int i = 0; i < together; ++i) {
                rows |= cornerOf(first + i).first << 8 * i;
                bytes |= cornerOf(first + i).second << 8 * i;
            }
            const auto ofLane = [&](U32 corners, U32 step) {
                return m_ops.apply([](U32 lane, U32 all, U32 s) { return (all >> (lane & 24) & 255) + lane % 8 * s; },
                                   m_lane, m_ops.constant(corners), m_ops.constant(step));
            };
            const Slot row = ofLane(rows, 1);
            emitLines<Access::Kind::Load>(m_ops, addressOf(row, ofLane(bytes, 0)), tiles.subspan(first, together));
        }
    }

    Builder& m_ops;
    const Fragment& m_fragment;
    int m_bits;
    bool m_isCrossed;
    Address m_start;
    Slot m_lane;
    Slot m_strideBytes;
};

void wmma(Decoding& d) {
    if (d.take("mma"))
        return decodeMatrixProduct(d);
    const WholeWarp warp(d);
    const bool isLoad = d.requireOneOf({"load", "store"}) == 0;
    const auto matrix = static_cast<Matrix>(isLoad ? d.requireOneOf({"a", "b", "c"}) : 2 + d.requireOneOf({"d"}));
    const MatrixShape shape = takeShape(d);
    const Fragment fragment(shape, matrix, requireElement(d));
    const auto registers = registersOf(d, isLoad ? 0 : 1, fragment, matrix);
    StoredMatrix stored(d, fragment, isLoad ? 1 : 0);
    if (isLoad) {
        const std::vector<Slot> values = stored.load(matrix);
        for (std::size_t i = 0; i < registers.size(); ++i)
            d.write(registers[i], values[i % values.size()]);
        return;
    }
    std::vector<Slot> values;
    for (const ptx::Operand& source : registers)
        values.push_back(d.read(source, fragment.isWide() ? Type::F64 : Type::F32));
    stored.store(std::move(values));
}

constexpr auto rules = std::to_array<Rule>({
    {"ldmatrix", loadMatrix},
    {"stmatrix", storeMatrix},
    {"movmatrix", moveMatrix},
    {"wmma", wmma},
    {"mma", decodeMatrixProduct},
});

} // namespace

Rules matrixRules() {
    return rules;
}

} // namespace leeway::emulator
