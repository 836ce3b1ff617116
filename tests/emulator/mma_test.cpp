// mma, ldmatrix, stmatrix and movmatrix, with each element placed by the PTX ISA's formula for its shape.

#include "tests/emulator/matrices.h"

#include <fmt/core.h>

#include <sstream>

namespace leeway::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;
using Place = std::pair<int, int>;
/// The row and column of element `i` in the lane `4 * g + t`.
using Formula = Place (*)(int g, int t, int i);

struct Shape {
    int m, n, k;
    Formula a, b;
    std::vector<std::string> types; ///< D, A, B and C, then any other modifiers.
};

const std::vector<std::string> bytes{"s32.s8.s8.s32", "s32.u8.s8.s32", "s32.s8.u8.s32.satfinite"};
const std::vector<std::string> nibbles{"s32.s4.s4.s32", "s32.u4.s4.s32"};
const std::vector<std::string> singleBits{"s32.b1.b1.s32.and.popc", "s32.b1.b1.s32.xor.popc"};
const std::vector<std::string> halves{"f32.f16.f16.f32", "f16.f16.f16.f16", "f32.bf16.bf16.f32"};
const std::vector<std::string> words{"f32.tf32.tf32.f32", "f64.f64.f64.f64"};

#define AT(row, column)                                                                                                \
    []([[maybe_unused]] int g, [[maybe_unused]] int t, [[maybe_unused]] int i) { return Place(row, column); }
// clang-format off
const std::vector<Shape> shapes{
    {8, 8, 4, AT(g, t), AT(t, g), {"f64.f64.f64.f64"}},
    {8, 8, 16, AT(g, t * 4 + i), AT(t * 4 + i, g), bytes},
    {8, 8, 32, AT(g, t * 8 + i), AT(t * 8 + i, g), nibbles},
    {8, 8, 128, AT(g, t * 32 + i), AT(t * 32 + i, g), singleBits},
    {16, 8, 4, AT(i == 0 ? g : g + 8, t), AT(t, g), words},
    {16, 8, 8, AT(i < 2 ? g : g + 8, t * 2 + (i & 1)), AT(t * 2 + i, g), halves},
    {16, 8, 8, AT(i % 2 == 0 ? g : g + 8, i < 2 ? t : t + 4), AT(i == 0 ? t : t + 4, g), words},
    {16, 8, 16, AT(i < 2 || (4 <= i && i < 6) ? g : g + 8, t * 2 + (i & 1) + (i >= 4 ? 8 : 0)),
                AT(t * 2 + (i & 1) + (i >= 2 ? 8 : 0), g), halves},
    {16, 8, 16, AT(i % 2 == 0 ? g : g + 8, i % 2 == 0 ? i * 2 + t : i * 2 - 2 + t), AT(t + i * 4, g), {"f64.f64.f64.f64"}},
    {16, 8, 16, AT(i < 4 ? g : g + 8, t * 4 + (i & 3)), AT(t * 4 + i, g), bytes},
    {16, 8, 32, AT(i < 8 ? g : g + 8, t * 8 + (i & 7)), AT(t * 8 + (i & 7), g), nibbles},
    {16, 8, 32, AT(i < 4 || (8 <= i && i < 12) ? g : g + 8, t * 4 + (i & 3) + (i >= 8 ? 16 : 0)),
                AT(t * 4 + (i & 3) + (i >= 4 ? 16 : 0), g), {"s32.s8.u8.s32", "f32.e4m3.e5m2.f32", "f16.e5m2.e4m3.f16"}},
    {16, 8, 64, AT(i < 8 || (16 <= i && i < 24) ? g : g + 8, t * 8 + (i & 7) + (i >= 16 ? 32 : 0)),
                AT(t * 8 + (i & 7) + (i >= 8 ? 32 : 0), g), nibbles},
    {16, 8, 128, AT(i < 32 ? g : g + 8, t * 32 + (i & 31)), AT(t * 32 + i, g), singleBits},
    {16, 8, 256, AT(i < 32 || (64 <= i && i < 96) ? g : g + 8, t * 32 + (i & 31) + (i >= 64 ? 128 : 0)),
                 AT(t * 32 + (i & 31) + (i >= 32 ? 128 : 0), g), singleBits},
};
// clang-format on
const Formula accumulator = AT(i < 2 ? g : g + 8, t * 2 + (i & 1));
#undef AT

/// Each lane's registers lie in 64 bytes of their own.
struct Operand {
    Bytes data = Bytes(32 * 64);
    int registers = 0;
};

Operand spread(const ElementType& type, int count, auto valueOf) {
    Operand operand{.registers = count * type.bits() / std::max(type.bits(), 32)};
    for (int lane = 0; lane < 32; ++lane)
        for (int i = 0; i < count; ++i)
            type.put(operand.data, lane * 512 / type.bits() + i, valueOf(lane, i));
    return operand;
}

Operand spread(const ElementType& type, const IntMatrix& matrix, Formula formula) {
    return spread(type, static_cast<int>(matrix.size() * matrix[0].size() / 32), [&](int lane, int i) {
        const auto [row, column] = formula(lane >> 2, lane % 4, i);
        return matrix.at(row).at(column);
    });
}

Bytes resultOf(const std::string& opcode, const std::array<Operand, 4>& operands) {
    const int size = opcode.find("f64") == std::string::npos ? 4 : 8;
    std::string body;
    std::string stores;
    for (int matrix = 0; matrix < 4; ++matrix) {
        const char name = "abcd"[matrix];
        body += fmt::format("mad.wide.u32 p{0}, t, 64, p{0};", name);
        for (int i = 0; i < operands[matrix].registers; ++i)
            if (name == 'd')
                stores += fmt::format("st.b{} [pd+{}], d{};", 8 * size, size * i, i);
            else
                body += fmt::format("ld.b{0} {1}{2}, [p{1}+{3}];", 8 * size, name, i, size * i);
    }
    body += fmt::format("mma.sync.aligned.{} {}, {}, {}, {};", opcode, registerList('d', operands[3].registers),
                        registerList('a', operands[0].registers), registerList('b', operands[1].registers),
                        registerList('c', operands[2].registers));
    const Job job =
        matrixJob(body + stores, {operands[0].data, operands[1].data, operands[2].data, Operand{}.data}, size == 8);
    return valuesOf<std::uint8_t>(runEveryWay(job), "d");
}

TEST(Mma, EveryShapeAndTypeGivesTheProduct) {
    std::mt19937 random(1);
    for (const Shape& shape : shapes) {
        for (const std::string& types : shape.types) {
            std::array<ElementType, 4> named;
            std::istringstream parts(types);
            for (ElementType& type : named)
                std::getline(parts, type.name, '.');
            const IntMatrix a = randomMatrix(shape.m, shape.k, named[1], random);
            const IntMatrix b = randomMatrix(shape.k, shape.n, named[2], random);
            const IntMatrix c = randomMatrix(shape.m, shape.n, named[3], random);
            const Operand d = spread(named[0], multiplyAdd(a, b, c, types.ends_with("xor.popc")), accumulator);
            const std::string opcode = fmt::format("m{}n{}k{}.row.col.{}", shape.m, shape.n, shape.k, types);
            EXPECT_EQ(resultOf(opcode, {spread(named[1], a, shape.a), spread(named[2], b, shape.b),
                                        spread(named[3], c, accumulator), d}),
                      d.data)
                << opcode;
        }
    }
}

TEST(Mma, TheSmallestShapeOfHalvesIsFourProducts) {
    std::mt19937 random(2);
    const ElementType f16{"f16"};
    std::array<IntMatrix, 4> a, b, c, d;
    for (int p = 0; p < 4; ++p)
        d[p] = multiplyAdd(a[p] = randomMatrix(8, 4, f16, random), b[p] = randomMatrix(4, 8, f16, random),
                           c[p] = randomMatrix(8, 8, f16, random));
    const auto high = [](int lane) { return lane < 16 ? 0 : 4; };
    const auto sums = [&](const std::string& type, const std::array<IntMatrix, 4>& of) {
        return spread({type}, 8, [&](int lane, int i) {
            const IntMatrix& matrix = of[lane % 16 / 4];
            return type == "f16" ? matrix[lane % 4 + high(lane)][i]
                                 : matrix[(lane & 1) + (i & 2) + high(lane)][(i & 4) + (lane & 2) + (i & 1)];
        });
    };
    for (const std::string layouts : {"row.col", "row.row", "col.row", "col.col"}) {
        const Operand left = spread(f16, 4, [&](int lane, int i) {
            const IntMatrix& matrix = a[lane % 16 / 4];
            return layouts.starts_with("row") ? matrix[lane % 4 + high(lane)][i] : matrix[i + high(lane)][lane % 4];
        });
        const Operand right = spread(f16, 4, [&](int lane, int i) {
            const IntMatrix& matrix = b[lane % 16 / 4];
            return layouts.ends_with("row") ? matrix[lane % 4][i + high(lane)] : matrix[i][lane % 4 + high(lane)];
        });
        for (const auto& [to, from] : {std::pair("f16", "f16"), {"f32", "f16"}, {"f32", "f32"}}) {
            const std::string opcode = fmt::format("m8n8k4.{}.{}.f16.f16.{}", layouts, to, from);
            EXPECT_EQ(resultOf(opcode, {left, right, sums(from, c), sums(to, d)}), sums(to, d).data) << opcode;
        }
    }
}

/// Every lane gives the same registers, so every element of D is the same.
std::uint64_t uniformResult(const std::string& instruction, bool wide = false) {
    const Job job = matrixJob("mma.sync.aligned." + instruction + (wide ? "; st.b64" : "; st.b32") + " [pd], d0;",
                              {Bytes(8), Bytes(8), Bytes(8), Bytes(8)}, wide);
    return valuesOf<std::uint64_t>(runEveryWay(job), "d").front();
}

TEST(Mma, ASumIsRoundedOnce) {
    const auto tf32 = [](const char* a, const char* b, const char* c) {
        return uniformResult(fmt::format(
            "m16n8k4.row.col.f32.tf32.tf32.f32 {{d0, d1, d2, d3}}, {{{0}, {0}}}, {{{1}}}, {{{2}, {2}, {2}, {2}}}", a, b,
            c));
    };
    // Four terms of 2^-25 would each be lost beside 1. Four of 7 * 2^-28 are nearly a last place, and are cut off.
    EXPECT_EQ(tf32("0f33000000", "0f3F800000", "0f3F800000"), 0x3F800001);
    EXPECT_EQ(tf32("0f32E00000", "0f3F800000", "0f3F800000"), 0x3F800000);
    // The low 13 bits of an operand are ignored.
    EXPECT_EQ(tf32("0f3F801FFF", "0f3F800000", "0f00000000"), 0x40800000);
    EXPECT_EQ(tf32("0f7F000000", "0f3F800000", "0f00000000"), 0x7F800000);
    EXPECT_EQ(tf32("0f7F800000", "0f00000000", "0f00000000"), 0x7FFFFFFF);
    // 1 + 8 * 7 * 2^-16 is nearer to 1 + 2^-10.
    EXPECT_EQ(uniformResult("m16n8k8.row.col.f16.f16.f16.f16 {d0, d1}, {0x07000700, 0x07000700}, {0x3C003C00}, "
                            "{0x3C003C00, 0x3C003C00}"),
              0x3C013C01);
}

TEST(Mma, IntegersWrapOrSaturateAndDoublesFollowTheirRounding) {
    const std::string operands = " {d0, d1}, {0x01010101}, {0x01010101}, {0x7FFFFFFF, 0x7FFFFFFF}";
    EXPECT_EQ(uniformResult("m8n8k16.row.col.s32.s8.s8.s32" + operands), 0x8000000F);
    EXPECT_EQ(uniformResult("m8n8k16.row.col.satfinite.s32.s8.s8.s32" + operands), 0x7FFFFFFF);
    // Each of the four terms of 2^-60 is rounded into the sum.
    const std::string doubles = ".f64.f64.f64.f64 {d0, d1}, {0d3C30000000000000}, {1.0}, {1.0, 1.0}";
    EXPECT_EQ(uniformResult("m8n8k4.row.col" + doubles, true), 0x3FF0000000000000);
    EXPECT_EQ(uniformResult("m8n8k4.row.col.rp" + doubles, true), 0x3FF0000000000004);
}

TEST(MatrixMoves, LanesGetTheirPairsOfEachMatrix) {
    // Element (r, c) of matrix j is 1000 j + 10 r + c. Lane 8 j + r names that row, and the rows lie in reverse.
    const Job job = jobOf(R"(
        __shared__ __align__(16) unsigned short from[32][8], to[32][8];
        for (int c = 0; c < 8; ++c) from[31 - t][c] = 1000 * (t / 8) + 10 * (t % 8) + c;
        __syncwarp();
        const unsigned row = __cvta_generic_to_shared(from[31 - t]);
        unsigned p[4], q[4], one, moved, two[2];
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3]) : "r"(row) : "memory");
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(q[0]), "=r"(q[1]), "=r"(q[2]), "=r"(q[3]) : "l"(from[31 - t]) : "memory");
        asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(one) : "r"(t < 8 ? row : 1) : "memory");
        asm volatile("ldmatrix.sync.aligned.x2.m8n8.shared.b16 {%0,%1}, [%2];" : "=r"(two[0]), "=r"(two[1]) : "r"(row));
        asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(moved) : "r"(p[2]));
        asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.b16 [%0], {%1,%2,%3,%4};"
                     :: "l"(to[t]), "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]) : "memory");
        __syncwarp();
        int wrong = one != p[0] || two[0] != p[0] || two[1] != p[1] || moved != q[2];
        for (int j = 0; j < 4; ++j) {
            const unsigned plain = 1000 * j + 10 * (t / 4) + t % 4 * 2, turned = 1000 * j + 10 * (t % 4 * 2) + t / 4;
            wrong |= (p[j] != (plain | (plain + 1) << 16)) << 1 | (q[j] != (turned | (turned + 10) << 16)) << 2;
        }
        for (int c = 0; c < 8; ++c) wrong |= (to[t][c] != 1000 * (t / 8) + 10 * c + t % 8) << 3;
        out[t] = 100 + wrong;)",
                          {}, {32});
    EXPECT_THAT(outOf(job), Each(100));
}

Job rowsJob(const std::string& rowOffset, const std::string& instruction) {
    return matrixJob(".shared .align 16 .b8 tile[4096]; mov.u32 v, tile;" + rowOffset + "; add.u32 s, s, v;\n" +
                         instruction + ";",
                     {Bytes(512), Bytes(8), Bytes(8), Bytes(8)});
}

TEST(MatrixMoves, EachMatrixIsAPassThroughTheBanks) {
    const auto passes = [](int rowBytes, int matrices) {
        const Job job = rowsJob(
            fmt::format("mul.lo.u32 s, t, {}", rowBytes),
            fmt::format("ldmatrix.sync.aligned.m8n8.x{}.shared.b16 {}, [s]", matrices, registerList('a', matrices)));
        const Counters counters = *runEveryWay(job).launches.at(0).counters;
        return Place(counters.sharedPasses, counters.bankConflicts);
    };
    EXPECT_EQ(passes(16, 4), Place(4, 0));
    EXPECT_EQ(passes(80, 4), Place(4, 0));
    EXPECT_EQ(passes(32, 2), Place(4, 2));
    EXPECT_EQ(passes(128, 4), Place(32, 28));
    EXPECT_EQ(passes(128, 1), Place(8, 7));
}

TEST(MatrixMoves, MistakesAreNamed) {
    const auto faultOf = [](const std::string& rowOffset, const std::string& instruction) {
        return errorOf(emulator::emulate(rowsJob(rowOffset, instruction), {}));
    };
    const std::string load = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {a0}, [s]";
    EXPECT_THAT(faultOf("mul.lo.u32 s, t, 24", load), HasSubstr("k.ptx:3: misaligned read of 16 bytes at byte 24"));
    EXPECT_THAT(faultOf("mul.lo.u32 s, t, 1024", load), HasSubstr("out-of-bounds read of 16 bytes at byte 4096"));
    EXPECT_THAT(faultOf("mov.u32 s, 0", "stmatrix.sync.aligned.m8n8.x1.b16 [pa], {t}"),
                HasSubstr("work on shared memory, but this address is in buffer 'a'"));
    EXPECT_THAT(faultOf("mov.u32 s, 0; setp.ge.u32 p, t, 20; @p ret", load),
                HasSubstr("'ldmatrix' needs all 32 threads of a warp, but 20 came to it"));
    EXPECT_THAT(
        faultOf("mov.u32 s, 0", "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {d0, d1}, {t, t}, {t}, {t, t}"),
        HasSubstr("a fragment has the wrong number of registers"));
}

} // namespace
} // namespace leeway::testing
