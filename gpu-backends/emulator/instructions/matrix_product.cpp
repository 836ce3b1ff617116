// mma and wmma.mma. The operands are moved into a row of slots, in which one op replaces C by A B + C.

#include "gpu-backends/emulator/instructions/float_math.h"
#include "gpu-backends/emulator/instructions/fragment.h"
#include "gpu-backends/emulator/instructions/small_float.h"

namespace leeway::emulator {
namespace {

/// What the op has to know, which fits its immediate.
struct Product {
    enum class Option : std::uint8_t { None, Saturates, Xor };
    std::uint16_t k;
    std::uint8_t lines; ///< Of the accumulator.
    std::uint8_t length : 6;
    Option option : 2;
    Element a, b, c, d;

    [[nodiscard]] MatrixShape shape() const { return {lines, length, k}; }
};

/// The most elements that a matrix of any instruction has: A of m16n8k256.
constexpr std::size_t maxElements = 4096;
constexpr std::size_t maxSums = 256;

template <int Bits, typename Widen>
void widenEach(const U32* __restrict words, double* __restrict values, Widen widen) {
    constexpr int count = 32 / Bits;
    for (int lane = 0; lane < warpSize; ++lane)
        for (int i = 0; i < count; ++i)
            values[lane * count + i] = widen(words[lane] >> i * Bits & UINT32_MAX >> (32 - Bits));
}

/// One register's elements, lane after lane. Each is exact as a double.
void widen(Element element, const std::byte* slot, double* values) {
    const auto* words = reinterpret_cast<const U32*>(slot);
    switch (element) {
    case Element::F16: return widenEach<16>(words, values, [](U32 x) { return fromHalf(x); });
    case Element::BF16: return widenEach<16>(words, values, [](U32 x) { return fromBfloat(x); });
    case Element::TF32: return widenEach<32>(words, values, [](U32 x) { return std::bit_cast<float>(x & ~0x1FFFU); });
    case Element::F32: return widenEach<32>(words, values, [](U32 x) { return std::bit_cast<float>(x); });
    case Element::S32: return widenEach<32>(words, values, [](U32 x) { return static_cast<S32>(x); });
    case Element::S8: return widenEach<8>(words, values, [](U32 x) { return static_cast<S32>(x << 24) >> 24; });
    case Element::U8: return widenEach<8>(words, values, [](U32 x) { return static_cast<S32>(x); });
    case Element::S4: return widenEach<4>(words, values, [](U32 x) { return static_cast<S32>(x << 28) >> 28; });
    case Element::U4: return widenEach<4>(words, values, [](U32 x) { return static_cast<S32>(x); });
    case Element::B1: return widenEach<1>(words, values, [](U32 x) { return static_cast<S32>(x); });
    case Element::E4M3: return widenEach<8>(words, values, [](U32 x) { return fromFp8(x, Type::E4M3x2); });
    case Element::E5M2: return widenEach<8>(words, values, [](U32 x) { return fromFp8(x, Type::E5M2x2); });
    case Element::F64: std::copy_n(reinterpret_cast<const double*>(slot), warpSize, values);
    }
}

/// Rounds towards zero, as the cards' adders do, but lets a sum that is too large become infinite.
U32 truncatedToFloat(double sum) {
    const float nearest = canonical(static_cast<float>(sum));
    return bitsOf(nearest) - (U32{std::abs(nearest) > std::abs(sum)} & U32{std::isfinite(nearest)});
}

/// To the nearest, with one rounding: the float on the way is made odd if it is inexact.
U32 roundedToHalf(double sum) {
    const U32 truncated = truncatedToFloat(sum);
    const auto value = std::bit_cast<float>(truncated);
    return toHalf(std::bit_cast<float>(truncated | (value != sum && std::isfinite(value))));
}

U32 roundedToInteger(double sum, bool saturates) {
    return static_cast<U32>(static_cast<S64>(saturates ? std::clamp<double>(sum, INT32_MIN, INT32_MAX) : sum));
}

/// An accumulator of 32 or 64 bits has its tile in two registers, with the even and the odd positions.
void unpack(const Fragment& fragment, const std::byte* slots, double* __restrict matrix, int lineStep,
            int positionStep) {
    const std::size_t slotBytes = Slot{0, fragment.isWide()}.sizeBytes();
    const int parts = fragment.registersOfTile();
    const int length = fragment.tileLength() / parts;
    const int step = parts * positionStep;
    std::array<double, warpSize * 32> values; // NOLINT(*-member-init): widen fills what is read
    for (int tile = 0; tile < fragment.tiles(); ++tile) {
        const auto [line, position] = fragment.placeOf(tile);
        for (int part = 0; part < parts; ++part, slots += slotBytes) {
            widen(fragment.element, slots, values.data());
            double* corner = matrix + line * lineStep + (position + part) * positionStep;
            for (int i = 0; i < length; ++i)
                for (int down = 0; down < Fragment::tileLines; ++down)
                    corner[down * lineStep + i * step] = values[down * length + i];
        }
    }
}

void pack(const Fragment& fragment, std::byte* slots, const double* sums, bool saturates) {
    for (int tile = 0; tile < fragment.tiles(); ++tile) {
        const auto [line, position] = fragment.placeOf(tile);
        std::array<double, 2 * warpSize> pairs; // NOLINT(*-member-init): filled at once
        for (int down = 0; down < Fragment::tileLines; ++down)
            std::copy_n(sums + (line + down) * fragment.length + position, 8, pairs.begin() + 8 * down);
        const auto fill = [&]<typename Word>(Word, auto valueOf) {
            for (int lane = 0; lane < warpSize; ++lane)
                lanesAt<Word>(slots, 0)[lane] = valueOf(&pairs[2 * lane]);
            slots += warpSize * sizeof(Word);
        };
        for (int part = 0; part < fragment.registersOfTile(); ++part) {
            if (fragment.element == Element::F32)
                fill(U32{}, [&](const double* pair) { return truncatedToFloat(pair[part]); });
            else if (fragment.element == Element::F16)
                fill(U32{}, [](const double* pair) { return roundedToHalf(pair[0]) | roundedToHalf(pair[1]) << 16; });
            else if (fragment.element == Element::F64)
                fill(U64{}, [&](const double* pair) { return bitsOf(canonical(pair[part])); });
            else
                fill(U32{}, [&](const double* pair) { return roundedToInteger(pair[part], saturates); });
        }
    }
}

/// Each sum takes its terms in the order of k.
void accumulate(const MatrixShape& shape, const double* __restrict a, const double* __restrict b,
                double* __restrict sums, auto add) {
    // Eight by four sums stay in the processor's registers.
    constexpr int width = 8;
    constexpr int height = 4;
    for (int top = 0; top < shape.m; top += height) {
        for (int left = 0; left < shape.n; left += width) {
            std::array<std::array<double, width>, height> held{};
            for (int row = 0; row < height; ++row)
                std::copy_n(sums + (top + row) * shape.n + left, width, held[row].begin());
            for (int k = 0; k < shape.k; ++k)
                for (int row = 0; row < height; ++row)
                    for (int i = 0; i < width; ++i)
                        held[row][i] = add(a[(top + row) * shape.k + k], b[k * shape.n + left + i], held[row][i]);
            for (int row = 0; row < height; ++row)
                std::ranges::copy(held[row], sums + (top + row) * shape.n + left);
        }
    }
}

/// The slots are the first of C and D, of A, and of B.
void multiply(const Op& op, std::byte* registers, Machine& /*machine*/) {
    const auto product = std::bit_cast<Product>(op.immediate);
    const MatrixShape shape = product.shape();
    // NOLINTBEGIN(*-member-init): unpack fills what is read
    std::array<double, maxElements> a;
    std::array<double, maxElements> b;
    std::array<double, maxSums> sums;
    // NOLINTEND(*-member-init)
    unpack({shape, Matrix::A, product.a}, registers + op.slots[1], a.data(), shape.k, 1);
    unpack({shape, Matrix::B, product.b}, registers + op.slots[2], b.data(), 1, shape.n);
    unpack({shape, Matrix::Accumulator, product.c}, registers + op.slots[0], sums.data(), shape.n, 1);
    const auto addUp = [&](auto add) { accumulate(shape, a.data(), b.data(), sums.data(), add); };
    if (product.a == Element::F64)
        addUp([](double x, double y, double sum) { return std::fma(x, y, sum); });
    else if (product.option == Product::Option::Xor)
        addUp([](double x, double y, double sum) { return sum + std::abs(x - y); });
    else // Every other type's products are exact in a double.
        addUp([](double x, double y, double sum) { return sum + x * y; });
    pack({shape, Matrix::Accumulator, product.d}, registers + op.slots[0], sums.data(),
         product.option == Product::Option::Saturates);
}

/// `mma.m8n8k4` of halves is four products, each in the lanes 4p to 4p + 3 and those 16 above. The slots are as for
/// `multiply`, and `count` has a bit for a column-major A and one for a row-major B.
void multiplyInQuadPairs(const Op& op, std::byte* registers, Machine& /*machine*/) {
    const auto product = std::bit_cast<Product>(op.immediate);
    const auto word = [&](int slot, int index, int lane) -> U32& {
        return lanesAt<U32>(registers, op.slots[slot])[index * warpSize + lane];
    };
    const auto half = [&](int slot, int i, int lane) { return fromHalf(word(slot, i / 2, lane) >> i % 2 * 16); };
    const auto indexOf = [&](Element element, int lane, int i) {
        const int upper = lane / 16 * 4;
        return element == Element::F16 ? (upper + lane % 4) * 8 + i
                                       : (upper + (lane & 1) + (i & 2)) * 8 + (i & 5) + (lane & 2);
    };
    std::array<std::array<double, 64>, 4> sums{};
    for (int lane = 0; lane < warpSize; ++lane) {
        const auto operand = [&](int slot, int line, int k) -> double {
            const int quad = lane / 4 % 4 * 4 + line / 4 * 16;
            return op.count & slot ? half(slot, line % 4, quad + k) : half(slot, k, quad + line % 4);
        };
        for (int i = 0; i < 8; ++i) {
            const int index = indexOf(product.c, lane, i);
            double& sum = sums[lane / 4 % 4][index];
            sum = product.c == Element::F16 ? half(0, i, lane) : std::bit_cast<float>(word(0, i, lane));
            for (int k = 0; k < 4; ++k)
                sum += operand(1, index / 8, k) * operand(2, index % 8, k);
        }
    }
    for (int lane = 0; lane < warpSize; ++lane) {
        const auto sum = [&](int i) { return sums[lane / 4 % 4][indexOf(product.d, lane, i)]; };
        for (int i = 0; i < (product.d == Element::F16 ? 4 : 8); ++i)
            word(0, i, lane) = product.d == Element::F16
                                   ? roundedToHalf(sum(2 * i)) | roundedToHalf(sum(2 * i + 1)) << 16
                                   : truncatedToFloat(sum(i));
    }
}

/// The types come as D, A, B and C, but for `wmma` of halves, which names only D and C.
Product takeProduct(Decoding& d, const MatrixShape& shape) {
    Product product{.k = static_cast<std::uint16_t>(shape.k)};
    product.lines = std::max(shape.m, shape.n);
    product.length = std::min(shape.m, shape.n);
    product.d = requireElement(d);
    const Element second = requireElement(d);
    const auto third = takeElement(d);
    product.a = third ? second : Element::F16;
    product.b = third.value_or(Element::F16);
    product.c = third ? requireElement(d) : second;
    const auto kindOf = [](Element e) { return e == Element::F64 ? 2 : e >= Element::S32 && e <= Element::B1; };
    const auto accumulates = [&](Element e) {
        return kindOf(e) == kindOf(product.a) && (e == Element::F16 || (e >= Element::F32 && e <= Element::S32));
    };
    if (!accumulates(product.c) || !accumulates(product.d) || kindOf(product.a) != kindOf(product.b))
        throw Unsupported{"its types do not go together"};
    if (product.a == Element::B1 && d.take("popc") && d.requireOneOf({"and", "xor"}) == 1)
        product.option = Product::Option::Xor;
    if (product.d == Element::S32 && d.take("satfinite"))
        product.option = Product::Option::Saturates;
    return product;
}

/// Copies registers into one of three rows, and gives the row's first slot.
Slot gather(Decoding& d, int row, std::span<const ptx::Operand> sources, bool wide) {
    const std::span<const Slot> slots = d.ops.row(wide).subspan(row * Builder::rowSlots / 3);
    for (std::size_t i = 0; i < sources.size(); ++i)
        d.ops.move(slots[i], d.read(sources[i], wide ? Type::F64 : Type::F32));
    return slots.front();
}

void scatter(Decoding& d, std::span<const ptx::Operand> results, bool wide) {
    for (std::size_t i = 0; i < results.size(); ++i)
        d.write(results[i], d.ops.row(wide)[i]);
}

void emitQuadPairs(Decoding& d, const Product& product, int layouts) {
    const auto sized = [&](std::size_t operand, std::size_t count) {
        if (d.elements(operand).size() != count)
            throw Unsupported{"a fragment has the wrong number of registers"};
        return d.elements(operand);
    };
    const Slot c = gather(d, 0, sized(3, product.c == Element::F16 ? 4 : 8), false);
    const Slot a = gather(d, 1, sized(1, 2), false);
    const Slot b = gather(d, 2, sized(2, 2), false);
    Op& op = d.ops.emit(&multiplyInQuadPairs, {c, a, b});
    op.immediate = std::bit_cast<U64>(product);
    op.count = static_cast<std::uint8_t>(layouts);
    scatter(d, sized(0, product.d == Element::F16 ? 4 : 8), false);
}

} // namespace

void decodeMatrixProduct(Decoding& d) {
    const WholeWarp warp(d);
    const MatrixShape shape = takeShape(d);
    Product product = takeProduct(d, shape);
    const bool isAColumnMajor = d.requireOneOf({"row", "col"}) == 1;
    const bool isBRowMajor = d.requireOneOf({"row", "col"}) == 0;
    if (d.mnemonic() == "mma" && shape.m == 8 && shape.k == 4 && product.a == Element::F16)
        return emitQuadPairs(d, product, isAColumnMajor + 2 * isBRowMajor);
    // What `wmma` has loaded lies in the registers in one way, whatever its layout in memory.
    if (d.mnemonic() == "mma" && (isAColumnMajor || isBRowMajor))
        throw Unsupported{"this shape takes only '.row.col'"};

    const bool wide = product.a == Element::F64;
    const auto operand = [&](int row, std::size_t index, Matrix matrix, Element element) {
        const Fragment fragment(shape, matrix, element);
        return gather(d, row, registersOf(d, index, fragment, matrix).first(fragment.registers()), wide);
    };
    const Slot c = operand(0, 3, Matrix::Accumulator, product.c);
    Slot a = operand(1, 1, Matrix::A, product.a);
    Slot b = operand(2, 2, Matrix::B, product.b);
    if (shape.isTransposed()) {
        std::swap(a, b);
        std::swap(product.a, product.b);
    }
    const auto results = registersOf(d, 0, {shape, Matrix::Accumulator, product.d}, Matrix::Accumulator);
    {
        const RoundingScope rounding(d.ops, wide ? d.takeRounding() : std::nullopt);
        d.ops.emit(d.ops.vectorised<&multiply>(), {c, a, b}).immediate = std::bit_cast<U64>(product);
    }
    scatter(d, results, wide);
}

} // namespace leeway::emulator
