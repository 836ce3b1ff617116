// wmma, from matrices in memory to their product in memory.

#include "tests/emulator/matrices.h"

#include <fmt/core.h>

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Bytes = std::vector<std::uint8_t>;

constexpr int matrixBytes = 8192;

struct Product {
    int m, n, k;
    ElementType operand;
    ElementType sum;
};

/// A matrix in memory. Without padding, its stride is left to the instruction.
struct Stored {
    bool isRowMajor;
    bool isPadded;

    [[nodiscard]] const char* layout() const { return isRowMajor ? "row" : "col"; }
    [[nodiscard]] int stride(const IntMatrix& matrix, const ElementType& type) const {
        return static_cast<int>(isRowMajor ? matrix[0].size() : matrix.size()) + (isPadded ? 128 / type.bits() : 0);
    }
    [[nodiscard]] Bytes bytesOf(const IntMatrix& matrix, const ElementType& type) const {
        Bytes bytes(matrixBytes);
        const std::size_t step = stride(matrix, type);
        for (std::size_t i = 0; i < matrix.size(); ++i)
            for (std::size_t j = 0; j < matrix[i].size(); ++j)
                type.put(bytes, isRowMajor ? i * step + j : j * step + i, matrix[i][j]);
        return bytes;
    }
};

/// Copies a buffer into a shared array of the same name.
std::string sharedCopyOf(char name) {
    return fmt::format(
        ".shared .align 32 .b8 s{0}[{1}]; shl.b32 s, t, 2; copy{0}: cvt.u64.u32 w, s; add.u64 w, w, p{0};"
        "ld.b32 v, [w]; {{ .reg .b32 to; mov.u32 to, s{0}; add.u32 to, to, s; st.shared.b32 [to], v; }}"
        "add.u32 s, s, 128; setp.lt.u32 p, s, {1}; @p bra copy{0}; bar.warp.sync -1;\n",
        name, matrixBytes);
}

void check(const Product& product, const std::array<Stored, 4>& stored, const std::string& space,
           std::mt19937& random) {
    const auto& [m, n, k, operand, sum] = product;
    std::array matrices{randomMatrix(m, k, operand, random), randomMatrix(k, n, operand, random),
                        randomMatrix(m, n, sum, random), IntMatrix{}};
    matrices[3] = multiplyAdd(matrices[0], matrices[1], matrices[2], operand.name == "b1");
    const std::string shape = fmt::format("m{}n{}k{}", m, n, k);
    std::array<Bytes, 4> data;
    std::array<std::string, 4> lists;
    std::array<std::string, 4> accesses;
    for (int i = 0; i < 4; ++i) {
        const char name = "abcd"[i];
        const ElementType& type = i < 2 ? operand : sum;
        const auto count = static_cast<int>(matrices[i].size() * matrices[i][0].size()) / 32;
        lists[i] =
            registerList(name, i < 2 && type.name == "f16" ? 8 : count * type.bits() / std::max(type.bits(), 32));
        data[i] = stored[i].bytesOf(matrices[i], type);
        const std::string from = i < 3 || space != ".shared" ? space : "";
        const std::string address = fmt::format("[{}{}]", from == ".shared" ? 's' : 'p', name);
        accesses[i] =
            fmt::format("{}wmma.{}.{}.sync.aligned.{}.{}{}.{} {}, {}{};\n", from == ".shared" ? sharedCopyOf(name) : "",
                        i < 3 ? "load" : "store", name, stored[i].layout(), shape, from, type.name,
                        i < 3 ? lists[i] : address, i < 3 ? address : lists[i],
                        stored[i].isPadded ? fmt::format(", {}", stored[i].stride(matrices[i], type)) : "");
    }
    const std::string multiply =
        fmt::format("wmma.mma{}.sync.aligned.{}.{}.{}.{}{}.{} {}, {}, {}, {};\n",
                    operand.name == "b1" ? ".xor.popc" : "", stored[0].layout(), stored[1].layout(), shape, sum.name,
                    operand.name == "f16" ? "" : "." + operand.name + "." + operand.name, sum.name, lists[3], lists[0],
                    lists[1], lists[2]);
    const std::string body = accesses[0] + accesses[1] + accesses[2] + multiply + accesses[3];
    const Job job = matrixJob(body, {data[0], data[1], data[2], Bytes(matrixBytes)}, sum.name == "f64");
    EXPECT_TRUE(valuesOf<std::uint8_t>(runEveryWay(job), "d") == data[3]) << body;
}

TEST(Wmma, EveryShapeTypeAndLayoutGivesTheProduct) {
    std::vector<Product> products{{16, 16, 8, {"tf32"}, {"f32"}},
                                  {8, 8, 4, {"f64"}, {"f64"}},
                                  {8, 8, 32, {"s4"}, {"s32"}},
                                  {8, 8, 32, {"u4"}, {"s32"}},
                                  {8, 8, 128, {"b1"}, {"s32"}}};
    for (const auto& [m, n] : {std::pair(16, 16), {32, 8}, {8, 32}})
        for (const auto& [operand, sum] :
             {std::pair("f16", "f16"), {"f16", "f32"}, {"bf16", "f32"}, {"s8", "s32"}, {"u8", "s32"}})
            products.push_back({m, n, 16, {operand}, {sum}});
    std::mt19937 random(1);
    for (const Product& product : products) {
        for (const std::string space : {"", ".global", ".shared"}) {
            for (int layouts = 0; layouts < 4; ++layouts) {
                const bool first = layouts & 1;
                const bool second = layouts & 2;
                const bool isFixed = product.operand.bits() < 8;
                const auto padded = [&] { return random() % 2 == 0; };
                check(product,
                      {Stored{first || isFixed, padded()}, Stored{second && !isFixed, padded()},
                       Stored{second, padded()}, Stored{first, padded()}},
                      space, random);
            }
        }
    }
}

/// The elements that lane 5 holds of a row-major matrix whose element (r, c) is 100 r + c.
std::vector<int> heldBy5(const std::string& matrix, const std::string& shape, const ElementType& type, int registers) {
    Bytes data(matrixBytes);
    for (int row = 0; row < 32; ++row)
        for (int column = 0; column < 32; ++column)
            ElementType{type.bits() == 16 ? "s16" : "s32"}.put(data, row * 32 + column, 100 * row + column);
    std::string body = fmt::format("wmma.load.{}.sync.aligned.row.{}.{} {}, [pa], 32; setp.eq.u32 p, t, 5;", matrix,
                                   shape, type.name, registerList('a', registers));
    for (int i = 0; i < registers; ++i)
        body += fmt::format("@p st.b32 [pd+{}], a{};", 4 * i, i);
    const JobResult result = runEveryWay(matrixJob(body, {data, Bytes(8), Bytes(8), Bytes(4 * registers)}));
    if (type.bits() == 32)
        return valuesOf<int>(result, "d");
    const auto halves = valuesOf<std::int16_t>(result, "d");
    return {halves.begin(), halves.end()};
}

TEST(Wmma, FragmentsLieAsInTheMachineCodeForSm80) {
    // Read from the addresses of the loads that ptxas 13.0 makes.
    EXPECT_THAT(heldBy5("c", "m16n16k16", {"f32"}, 8), ElementsAre(102, 103, 902, 903, 110, 111, 910, 911));
    EXPECT_THAT(heldBy5("c", "m32n8k16", {"f32"}, 8), ElementsAre(102, 103, 902, 903, 1702, 1703, 2502, 2503));
    EXPECT_THAT(heldBy5("c", "m8n32k16", {"f32"}, 8), ElementsAre(201, 301, 209, 309, 217, 317, 225, 325));
    EXPECT_THAT(heldBy5("a", "m16n16k16", {"f16"}, 8),
                ElementsAre(102, 103, 902, 903, 110, 111, 910, 911, 102, 103, 902, 903, 110, 111, 910, 911));
    EXPECT_THAT(heldBy5("b", "m16n16k16", {"bf16"}, 4), ElementsAre(201, 301, 1001, 1101, 209, 309, 1009, 1109));
    EXPECT_THAT(heldBy5("a", "m16n16k8", {"tf32"}, 4), ElementsAre(101, 901, 105, 905));
    EXPECT_THAT(heldBy5("b", "m16n16k8", {"tf32"}, 4), ElementsAre(101, 501, 109, 509));
}

Job loadJob(const std::string& space, const std::string& address, int stride) {
    return matrixJob(fmt::format(".shared .align 32 .b8 tile[4096];\nwmma.load.a.sync.aligned.row.m16n16k16.{}.f16 {}, "
                                 "[{}], {};",
                                 space, registerList('a', 8), address, stride),
                     {Bytes(2048), Bytes(8), Bytes(8), Bytes(8)});
}

TEST(Wmma, IsCountedAsTheAccessesThatItBecomes) {
    const auto countersOf = [](const Job& job) { return *runEveryWay(job).launches.at(0).counters; };
    // Four loads, each of half a sector in eight rows.
    EXPECT_EQ(countersOf(loadJob("global", "pa", 64)).globalLoadSectors, 32);
    // Four matrices of eight rows. Rows 128 bytes apart share their banks, and 16 bytes of padding parts them.
    EXPECT_EQ(countersOf(loadJob("shared", "tile", 64)).bankConflicts, 28);
    EXPECT_EQ(countersOf(loadJob("shared", "tile", 72)).bankConflicts, 0);
    EXPECT_EQ(countersOf(loadJob("shared", "tile", 72)).sharedPasses, 4);
}

TEST(Wmma, BadAddressesAreFaults) {
    EXPECT_THAT(errorOf(emulator::emulate(loadJob("global", "pa", 72), {})),
                HasSubstr("k.ptx:3: out-of-bounds read of 4 bytes at byte 2160 of buffer 'a'"));
    EXPECT_THAT(errorOf(emulator::emulate(loadJob("global", "pa", 17), {})), HasSubstr("misaligned read of 4 bytes"));
    EXPECT_THAT(errorOf(emulator::emulate(loadJob("shared", "tile+8", 16), {})),
                HasSubstr("misaligned read of 16 bytes at byte 8"));
}

TEST(Wmma, AKernelOnMmaHGivesTheProduct) {
    constexpr int n = 48;
    Job job{compileCuda(R"(
        #include <mma.h>
        using namespace nvcuda::wmma;
        extern "C" __global__ void k(const __half* a, const __half* b, float* c, int n) {
            const int row = blockIdx.x * 16, column = threadIdx.y * 16;
            fragment<matrix_a, 16, 16, 16, __half, row_major> left;
            fragment<matrix_b, 16, 16, 16, __half, row_major> right;
            fragment<accumulator, 16, 16, 16, float> sum;
            fill_fragment(sum, 0.0f);
            for (int k = 0; k < n; k += 16) {
                load_matrix_sync(left, a + row * n + k, n);
                load_matrix_sync(right, b + k * n + column, n);
                mma_sync(sum, left, right, sum);
            }
            for (int i = 0; i < sum.num_elements; ++i)
                sum.x[i] *= 2;
            store_matrix_sync(c + row * n + column, sum, n, mem_row_major);
        })")};
    std::mt19937 random(1);
    const ElementType f16{"f16"};
    const IntMatrix a = randomMatrix(n, n, f16, random);
    const IntMatrix b = randomMatrix(n, n, f16, random);
    const Stored plain{true, false};
    addLaunch(job, "k", {n / 16}, {32, n / 16},
              {addBuffer(job, "a", plain.bytesOf(a, f16)), addBuffer(job, "b", plain.bytesOf(b, f16)),
               addBuffer(job, "c", ScalarType::F32, n * n), byValue(n)});
    const IntMatrix c = multiplyAdd(a, b, IntMatrix(n, std::vector<int>(n)));
    const std::vector<float> values = valuesOf<float>(runEveryWay(job), "c");
    for (int i = 0; i < n * n; ++i)
        ASSERT_EQ(values[i], 2 * c[i / n][i % n]) << i;
}

} // namespace
} // namespace leeway::testing
