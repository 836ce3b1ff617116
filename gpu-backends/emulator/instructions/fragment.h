#pragma once

// How the tensor cores' matrices are spread over the registers of a warp.
//
// A matrix is a set of *lines*: the rows of A, the columns of B, the rows of an accumulator. It is cut into *tiles* of
// eight lines. Lane `l` has a run of elements of the tile's line `l / 4`, after the runs of `l % 4` other lanes. A run
// of A or B fills one register, and a run of an accumulator has two elements.
//
// The PTX ISA gives this for `mma`. It leaves `wmma` open, which follows the machine code that ptxas makes for sm_80
// and sm_90.

#include "gpu-backends/emulator/decode/decoding.h"

namespace leeway::emulator {

enum class Element : std::uint8_t { F16, BF16, TF32, F32, F64, S32, S8, U8, S4, U4, B1, E4M3, E5M2 };
enum class Matrix : std::uint8_t { A, B, Accumulator };

[[nodiscard]] int bitsOf(Element element);
[[nodiscard]] std::optional<Element> takeElement(Decoding& d);
[[nodiscard]] Element requireElement(Decoding& d);

/// A is m by k, and B is k by n.
struct MatrixShape {
    int m = 0;
    int n = 0;
    int k = 0;

    /// A card computes a wide product as its transpose: B takes A's place, and the accumulator's lines are its columns.
    [[nodiscard]] bool isTransposed() const { return n > m; }
};

[[nodiscard]] MatrixShape takeShape(Decoding& d);

struct Fragment {
    static constexpr int tileLines = 8;
    struct Place {
        int line = 0;
        int position = 0;
    };

    /// Throws Unsupported if the shape does not hold whole tiles of this element.
    Fragment(const MatrixShape& shape, Matrix matrix, Element element);

    [[nodiscard]] int tileLength() const { return 4 * run; }
    [[nodiscard]] int tiles() const { return lines / tileLines * (length / tileLength()); }
    [[nodiscard]] bool isWide() const { return element == Element::F64; }
    [[nodiscard]] int registersOfTile() const { return run * bitsOf(element) / (isWide() ? 64 : 32); }
    [[nodiscard]] int registers() const { return tiles() * registersOfTile(); }
    /// Tiles are numbered as their registers are.
    [[nodiscard]] Place placeOf(int tile) const;

    Element element;
    bool linesAreRows = true;
    int lines = 0;
    int length = 0;  ///< Of a line, in elements.
    int run = 0;     ///< In elements.
    int stacked = 1; ///< So many tiles, one below the other, come before the next along their lines.
};

/// The registers that an operand lists, which must be as many as the fragment has. For A and B in f16, `wmma` lists
/// eight, and the fragment repeats in them.
[[nodiscard]] std::span<const ptx::Operand> registersOf(Decoding& d, std::size_t operand, const Fragment& fragment,
                                                        Matrix matrix);

/// The ops that are emitted during its life run for all 32 lanes at one moment. A warp that cannot bring them all
/// faults.
class WholeWarp {
public:
    explicit WholeWarp(Decoding& d);
    WholeWarp(const WholeWarp&) = delete;
    WholeWarp& operator=(const WholeWarp&) = delete;
    ~WholeWarp() { m_ops.endSegment(Segment::End::Jump); }

private:
    Builder& m_ops;
};

/// `mma` and `wmma.mma`.
void decodeMatrixProduct(Decoding& d);

} // namespace leeway::emulator
