#include "tests/trial.h"

#include <fmt/core.h>

#include <cmath>
#include <functional>

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::HasSubstr;

// None is a multiple of a tile, and each is more than one.
constexpr int m = 70;
constexpr int n = 83;
constexpr int depth = 37;

constexpr std::string_view prelude = R"(#define X (blockIdx.x * blockDim.x + threadIdx.x)
#define Y (blockIdx.y * blockDim.y + threadIdx.y)
#define AT(p, row, column, stride) p[(row) * (stride) + (column)]
#define SIZE 70
__device__ int at(int row, int column, int stride) { return row * stride + column; }
__device__ float relu(float x) { return x > 0 ? x : 0; }
__device__ int lane() { return threadIdx.x % 32; }
)";
constexpr int preludeLines = 7;

struct Kernel {
    std::string body;
    std::string shape = "grid = [6, 6]\nblock = [16, 16]";
    std::string parameters = "float* c, const float* a, const float* b, int m, int n, int depth";
    std::string arguments = R"("a", "b", 70, 83, 37)";
};

/// The kernels k0, k1 and so on, one to a line, with the outputs c0, c1 and so on.
class Products : public Trial {
public:
    /// Element i of `a` and of `b` is a formula of i.
    Products(const std::vector<Kernel>& kernels, const std::string& a, const std::string& b) : Trial("") {
        std::string source(prelude);
        std::string workload = "format = 1\nsource = 'k.cu'\n";
        const auto addBuffer = [&](const std::string& name, const std::string& type, const std::string& formula) {
            workload += fmt::format("buffers.{} = {{ type = '{}', shape = [10000], expr = '{}', output = {} }}\n", name,
                                    type, formula, name[0] == 'c');
        };
        addBuffer("a", "f32", a);
        addBuffer("b", "f32", b);
        addBuffer("wide", "f64", a);
        std::string steps;
        for (std::size_t i = 0; i < kernels.size(); ++i) {
            const Kernel& kernel = kernels[i];
            source += fmt::format("__global__ void k{}({}) {{ {} }}\n", i, kernel.parameters, kernel.body);
            addBuffer(fmt::format("c{}", i), kernel.parameters.starts_with("double") ? "f64" : "f32", "i % 5 - 2");
            steps += fmt::format("[[steps]]\nkernel = 'k{0}'\n{1}\nargs = ['c{0}', {2}]\n", i, kernel.shape,
                                 kernel.arguments);
        }
        write("k.cu", source);
        write("k.toml", workload + steps);
    }

    /// With whole numbers that every type holds exactly.
    explicit Products(const std::vector<Kernel>& kernels) : Products(kernels, "i * 7 % 11 - 5", "i * 5 % 13 - 6") {}
};

const Kernel plain{"const int i = Y, j = X; if (i < m && j < n) { float s = 0;"
                   "for (int k = 0; k < depth; ++k) s += a[i * depth + k] * b[k * n + j]; c[i * n + j] = s; }"};

float toTf32(double value) {
    int exponent = 0;
    const double significand = std::frexp(value, &exponent);
    return static_cast<float>(std::ldexp(std::round(significand * 2048), exponent - 11));
}

float towardsZero(double value) {
    const auto nearest = static_cast<float>(value);
    return std::abs(nearest) > std::abs(value) ? std::nextafter(nearest, 0.0F) : nearest;
}

/// An instruction adds `terms` exact products to its sum, and rounds once.
void expectProduct(const Array& c, const std::function<float(double)>& roundOperand, int terms,
                   float (*roundSum)(double)) {
    const auto a = [&](int i) -> double { return roundOperand(static_cast<float>((i * 37 % 101 - 50) / 7.0)); };
    const auto b = [&](int i) -> double { return roundOperand(static_cast<float>((i * 29 % 103 - 51) / 11.0)); };
    for (int i = 0; i < m; ++i) {
        for (int j = 0; j < n; ++j) {
            double sum = 0;
            for (int k = 0; k < depth; ++k) {
                sum += a(i * depth + k) * b(k * n + j);
                if (k % terms == terms - 1 || k == depth - 1)
                    sum = roundSum(sum);
            }
            ASSERT_EQ(c.at(i * n + j), sum) << i << ", " << j;
        }
    }
}

TEST(TensorCore, EqualsTheCpuWithTheSameRoundings) {
    Products products({plain}, "(i * 37 % 101 - 50) / 7", "(i * 29 % 103 - 51) / 11");
    const auto resultOf = [&](const std::vector<std::string>& choices) {
        return products.run(choices).outputs.at("c0");
    };
    expectProduct(resultOf({"tensor-core:k0"}), toF16, 16, towardsZero);
    expectProduct(resultOf({"tensor-core:k0:accumulate=f16"}), toF16, 16, toF16);
    expectProduct(resultOf({"tensor-core:k0:as=bf16"}), toBf16, 16, towardsZero);
    expectProduct(resultOf({"tensor-core:k0:as=tf32"}), toTf32, 8, towardsZero);
    // An f16 holds every bf16 of this size.
    expectProduct(resultOf({"tensor-core:k0", "storage:a,b:to=bf16"}), toBf16, 16, towardsZero);

    EXPECT_THAT(products.refusalOf({"tensor-core:k0:as=bf16:accumulate=f16"}),
                HasSubstr("k.cu:8: tensor-core: tensor cores add up products of bf16 only in f32"));
    Explorer onTuring = must(Explorer::open(products.workload(), {}, emulatorEnvironment("t4")));
    expectProduct(must(onTuring.evaluate({must(parseChoice("tensor-core:k0"))})).outputs.at("c0"), toF16, 16,
                  towardsZero);
    for (const std::string type : {"bf16", "tf32"})
        EXPECT_THAT(errorOf(onTuring.evaluate({must(parseChoice("tensor-core:k0:as=" + type))})),
                    HasSubstr("the tensor cores of this card (sm_75) have no " + type + ", which needs sm_80"));
}

TEST(TensorCore, ComputesWhatEachSpellingDidAndNothingElse) {
    const std::vector<Kernel> kernels{
        // Scaled in place, in a grid that covers only a part of the matrix.
        {"int j = X; int i = Y; if ((i < m) && (j < n)) { c[i * n + j] *= 3; int k;"
         "for (k = 0; k < depth; k++) { c[i * n + j] += 2 * a[i * depth + k] * b[k * n + j]; } }",
         "grid = [7, 13]\nblock = [11, 5]"},
        // Rows along x, both operands along k, pointers to rows, and a bias that may be null.
        {"int i = X, j = Y; if (i < m && j < n) { float s = (b != nullptr) ? b[j] : 0.0f; const float* w = b + j * "
         "depth;"
         "const float* x = a + i * depth; for (int k = 0; k < depth; k++) { s += x[k] * w[k]; } c[i * n + j] = "
         "relu(s); }"},
        // Column-major through a macro, with leading dimensions, an early return, and a first term that is not 0.
        {"const unsigned i = X, j = Y; if (i >= SIZE || j > n - 1) return; float s = 0;"
         "for (int k = 3; k <= depth; k += 1) s = fmaf(AT(a, k, i, 90), AT(b, j, k, 41), s);"
         "AT(c, j, i, 77) = 2 * s - AT(c, j, i, 77);"},
        // Doubles, a matrix times its own transpose, named factors, and a sum that is subtracted from.
        {"const size_t i = Y, j = X; const bool in = i < m && j < m; if (!in) { return; } double& s = c[at(i, j, m)];"
         "for (size_t k = 0; k < depth; ++k) { const double p = a[at(i, k, depth)], q = __ldg(&a[j * depth + k]); s = "
         "s - p * q; }",
         plain.shape, "double* c, const double* a, int m, int depth", R"("wide", 70, 37)"},
        // No guards, so only the launch says where the matrix ends. The block's size is a constant.
        {"int tx = threadIdx.x, bx = blockIdx.x; int i; i = threadIdx.y + 8 * blockIdx.y; a += i * depth; float s = 0;"
         "for (int k = 0; k < depth; ++k) s += b[k * n + bx * 16 + tx] * -a[k]; c[i * n + (bx * 16 + tx)] = s;",
         "grid = [5, 9]\nblock = [16, 8]"},
        // An empty sum reads nothing.
        {plain.body, "grid = [1, 1]\nblock = [16, 16]", plain.parameters, R"("$null", "$null", 70, 83, 0)"},
        // Nested guards, sizes in locals, and blocks of one thread.
        {"const int rows = m - 1; if (Y < rows) if (n > X && X < 50) { float s = 1; _Pragma(\"unroll 4\")"
         "for (int k = 0; k < 64; ++k) s += a[k * m + Y] * b[k * n + X]; c[Y * n + X] = s; }",
         "grid = [51, 70]\nblock = [1, 1]"},
    };
    Products products(kernels);
    std::vector<std::string> choices;
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        ASSERT_EQ(products.answerOf("tensor-core", fmt::format("k{}", i)), "offered") << i;
        choices.push_back(fmt::format("tensor-core:k{}", i));
    }
    const Variant baseline = products.run({});
    const Variant variant = products.run(choices);
    for (const auto& [name, expected] : baseline.outputs)
        for (std::size_t i = 0; i < expected.size(); ++i)
            ASSERT_EQ(variant.outputs.at(name).at(i), expected.at(i)) << name << " at " << i;
}

TEST(TensorCore, DeclinesNearMisses) {
    // Each changes the text of the plain product, from the first string to the second.
    const std::vector<std::array<std::string, 3>> misses{
        {"k < depth", "k < i", "the loop's limits are not made of constants and parameters alone"},
        {"++k", "k += 2", "its loop is not of the form"},
        {"k < depth", "k < depth && s < 9", "its loop is not of the form"},
        {"s +=", "s *=", "its loop does not add to a sum"},
        {"s +=", "s = 0.5f * s +", "its loop does not add to a sum"},
        {"s +=", "s += s *", "a factor may depend on the sum"},
        {"s +=", "c[i * n + j] += c[i * n + j] *", "a factor may depend on the sum"},
        {"s +=", "c[i * n + k] +=", "its loop does not add to the same place each time round"},
        {"s +=", "if (k != j) s +=", "its loop does more than add a product to one sum"},
        {"s +=", "s += (m++) *", "its loop does more than add a product to one sum"},
        {"s +=", "s += a[k] *", "a term has 3 factors that change with 'k', not two"},
        {"s +=", "s += k *", "a factor is not a floating-point number"},
        {"] * b", "] + b", "a term is not a plain product of two elements"},
        {"] * b", "] / b", "a term is not a plain product of two elements"},
        {"a[i * depth + k]", "fabsf(a[i * depth + k])", "a term is not a plain product of two elements"},
        {"a[i * depth + k]", "(int)a[i * depth + k]", "a factor is not a floating-point number"},
        {"float s", "int s", "its sum is neither a float nor a double"},
        {"k * n + j", "k * n + i", "both operands follow the thread's y"},
        {"k * n + j", "k", "an operand's index is not 'row * stride + k * stride'"},
        {"k * n + j", "k * n + j + i", "an operand's index is not"},
        {"k * n + j", "k * k + j", "an operand's index is not"},
        {"k * n + j", "k * n + (int)a[j]", "an operand's index is not"},
        {"a[i * depth", "c[i * depth", "it stores to one of its operands"},
        {"= s;", "= s + c[i * n + j + 1];", "it uses another thread's element of its result"},
        {"c[i * n + j] = s", "c[i] = s", "it stores to something other than a thread's own element"},
        {"c[i * n + j] = s", "atomicAdd(&c[i * n + j], s)", "it calls 'atomicAdd'"},
        {"= s;", "= s + threadIdx.x;", "it uses threadIdx.x for something other than"},
        {"= s;", "= s + lane();", "a helper reads threadIdx.x"},
        {"= s;", "= __shfl_xor_sync(~0u, s, 1);", "it calls '__shfl_xor_sync'"},
        {"c[i * n + j] = s", "c[(blockIdx.z * m + i) * n + j] = s", "it uses blockIdx.z for something other than"},
        {"j = X", "j = blockIdx.x * 32 + threadIdx.x",
         "it multiplies blockIdx.x by 32, but a launch's blockDim.x is not 32"},
        {"j = X", "j = blockIdx.x * blockDim.y + threadIdx.x", "it uses blockIdx.x for something other than"},
        {"j < n", "j <= i", "a condition for its loop is not a thread's x or y against a size"},
        {"i < m &&", "i < m ||", "a condition for its loop is not"},
        {"j < n", "j > 0 && j < n", "a condition for its loop is not"},
        {"= s; }", "= s; } else c[i * n + j] = 0;", "threads beyond its bounds store too"},
        {"float s = 0;", "float s = 0; if (a[i] == 0) return;", "a condition for its loop is not"},
        {"float s = 0;", "float s = 0; if (i >= 9) { c[i * n + j] = 0; return; }",
         "it returns before its loop in another way"},
        {"float s = 0;", "float s = 0; for (int r = 0; r < 2; ++r)", "it has a second loop"},
        {"float s = 0;", "__shared__ float t; float s = t;", "it uses shared memory"},
        {"float s = 0;", "float s = 0; __syncthreads();", "it calls '__syncthreads'"},
    };
    std::vector<Kernel> kernels;
    for (const auto& [from, to, reason] : misses) {
        Kernel& kernel = kernels.emplace_back(plain);
        kernel.body.replace(kernel.body.find(from), from.size(), to);
    }
    kernels.push_back({"\nfloat s = 0; for (int k = 0; k < depth; ++k)\ns = fmaxf(s, a[Y * depth + k] * b[k * n + "
                       "X]);\nc[Y * n + X] = s;"});
    Products products(kernels);
    for (std::size_t i = 0; i < misses.size(); ++i)
        EXPECT_THAT(products.answerOf("tensor-core", fmt::format("k{}", i)), HasSubstr(misses[i][2]))
            << kernels[i].body;
    EXPECT_EQ(products.answerOf("tensor-core", fmt::format("k{}", misses.size())),
              fmt::format("its loop does not add to a sum (line {})", preludeLines + misses.size() + 3));
}

} // namespace
} // namespace leeway
