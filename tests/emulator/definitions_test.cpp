// Instructions against their definitions in the PTX ISA, written out plainly, and against CUDA's own host code.

#include "tests/emulator/fixtures/forms.h"
#include "tests/emulator/running.h"

#include <cuda_fp8.h>

#include <cmath>

namespace leeway::testing {
namespace {

using U64 = std::uint64_t;
__extension__ using Wide = __int128;

/// Runs a form on the three named sources, and compares the low bits of each result with a formula's.
void check(const std::string& text, const std::array<std::string, 3>& sources, int bits,
           const std::function<Wide(U64, U64, U64)>& formula) {
    const auto results = valuesOf<U64>(must(emulator::emulate(jobOfForms(std::array{Form{text}}))), "results");
    const std::array values{operandValues(sources[0]), operandValues(sources[1]), operandValues(sources[2])};
    for (std::size_t i = 0; i < casesForEachForm; ++i)
        ASSERT_EQ(results[i] >> (bits == 16 ? 32 : 0),
                  static_cast<U64>(formula(values[0][i], values[1][i], values[2][i])) & UINT64_MAX >> (64 - bits))
            << text << std::hex << " of " << values[0][i] << ", " << values[1][i] << ", " << values[2][i];
}

struct IntegerType {
    char letter;
    int bits;
    bool isSigned;

    [[nodiscard]] std::string name() const { return (isSigned ? ".s" : ".u") + std::to_string(bits); }
    [[nodiscard]] std::string result() const { return bits == 16 ? " oh" : bits == 32 ? " ow" : " ol"; }
    [[nodiscard]] std::string source(char number) const { return {letter, number}; }
    [[nodiscard]] Wide operator()(U64 raw) const {
        return isSigned ? Wide{static_cast<std::int64_t>(raw << (64 - bits)) >> (64 - bits)}
                        : Wide{raw << (64 - bits) >> (64 - bits)};
    }
    [[nodiscard]] Wide highest() const { return (Wide{1} << (bits - isSigned)) - 1; }
    [[nodiscard]] Wide lowest() const { return isSigned ? -highest() - 1 : 0; }
};

constexpr std::array<IntegerType, 6> integerTypes{
    {{'h', 16, true}, {'h', 16, false}, {'r', 32, true}, {'r', 32, false}, {'l', 64, true}, {'l', 64, false}}};

float floatOf(U64 bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

TEST(Definitions, IntegerArithmetic) {
    for (const IntegerType& type : integerTypes) {
        const auto binary = [&](const std::string& opcode, const std::function<Wide(Wide, Wide)>& formula) {
            check(opcode + type.name() + type.result() + ", " + type.source('0') + ", " + type.source('1'),
                  {type.source('0'), type.source('1'), "r0"}, type.bits,
                  [&](U64 a, U64 b, U64) { return formula(type(a), type(b)); });
        };
        const auto product = [](Wide a, Wide b) { return __extension__ static_cast<unsigned __int128>(a) * b; };
        binary("sub", std::minus());
        binary("mul.lo", product);
        binary("mul.hi", [&](Wide a, Wide b) { return product(a, b) >> type.bits; });
        binary("div", [](Wide a, Wide b) { return b ? a / b : -1; });
        binary("rem", [](Wide a, Wide b) { return b ? a % b : -1; });
        binary("min", [](Wide a, Wide b) { return std::min(a, b); });
        check("shr" + type.name() + type.result() + ", " + type.source('0') + ", n1", {type.source('0'), "n1", "r0"},
              type.bits, [&](U64 a, U64 n, U64) { return type(a) >> std::min<std::uint32_t>(n, 64); });
        check("setp.le" + type.name() + " op, " + type.source('0') + ", " + type.source('1') +
                  "; selp.b32 ow, 1, 0, op; mov.pred op, 0",
              {type.source('0'), type.source('1'), "r0"}, 32, [&](U64 a, U64 b, U64) { return type(a) <= type(b); });
    }
}

TEST(Definitions, CarriesMakeWideArithmetic) {
    const std::string halves = "mov.b64 {t0, t1}, l0; mov.b64 {r0, r1}, l1; ";
    check(halves + "add.cc.u32 t0, t0, r0; addc.u32 t1, t1, r1; mov.b64 ol, {t0, t1}", {"l0", "l1", "l2"}, 64,
          [](U64 a, U64 b, U64) { return a + b; });
    check(halves + "sub.cc.u32 t0, t0, r0; subc.u32 t1, t1, r1; mov.b64 ol, {t0, t1}", {"l0", "l1", "l2"}, 64,
          [](U64 a, U64 b, U64) { return a - b; });
    check("mov.b64 {t0, t1}, l2; mad.lo.cc.u32 t0, r0, r1, t0; madc.hi.u32 t1, r0, r1, t1; mov.b64 ol, {t0, t1}",
          {"r0", "r1", "l2"}, 64, [](U64 a, U64 b, U64 c) { return (a & UINT32_MAX) * (b & UINT32_MAX) + c; });
}

TEST(Definitions, BitFields) {
    check("bfe.s32 ow, r2, n0, n1", {"r2", "n0", "n1"}, 32, [](U64 a, U64 start, U64 length) {
        start &= 0xFF;
        length &= 0xFF;
        U64 result = 0;
        for (U64 i = 0; length > 0 && i < 32; ++i)
            result |= (a >> std::min<U64>(start + std::min(i, length - 1), 31) & 1) << i;
        return result;
    });
    check("bfi.b32 ow, r2, 0, n0, n1", {"r2", "n0", "n1"}, 32, [](U64 a, U64 start, U64 length) {
        U64 result = 0;
        for (U64 i = 0; i < (length & 0xFF) && (start & 0xFF) + i < 32; ++i)
            result |= (a >> i & 1) << ((start & 0xFF) + i);
        return result;
    });
    check("shf.l.wrap.b32 ow, r0, r1, n2", {"r0", "r1", "n2"}, 32,
          [](U64 a, U64 b, U64 n) { return (b << 32 | (a & UINT32_MAX)) << n % 32 >> 32; });
    check("prmt.b32 ow, r0, 0, 0x0123", {"r0", "r1", "r2"}, 32, [](U64 a, U64, U64) { return __builtin_bswap32(a); });
    check("lop3.b32 ow, r0, r1, r2, 0xCA", {"r0", "r1", "r2"}, 32,
          [](U64 a, U64 b, U64 c) { return (a & b) | (~a & c); });
}

TEST(Definitions, FloatsBecomeIntegersBySaturating) {
    const std::map<std::string, float (*)(float)> roundings{
        {"rni", rintf}, {"rzi", truncf}, {"rmi", floorf}, {"rpi", ceilf}};
    for (const IntegerType& type : integerTypes)
        for (const auto& rounding : roundings)
            check("cvt." + rounding.first + type.name() + ".f32" + type.result() + ", f0", {"f0", "f1", "f2"},
                  type.bits, [&](U64 a, U64, U64) {
                      if (std::isnan(floatOf(a)))
                          return type.bits == 64 ? Wide{1} << 63 : 0;
                      return std::clamp(static_cast<Wide>(std::clamp(rounding.second(floatOf(a)), -1e30F, 1e30F)),
                                        type.lowest(), type.highest());
                  });
}

TEST(Definitions, FloatComparisons) {
    const std::map<std::string, bool (*)(float, float)> relations{
        {"eq", [](float a, float b) { return a == b; }}, {"ne", [](float a, float b) { return a != b; }},
        {"lt", [](float a, float b) { return a < b; }},  {"le", [](float a, float b) { return a <= b; }},
        {"gt", [](float a, float b) { return a > b; }},  {"ge", [](float a, float b) { return a >= b; }}};
    for (const auto& relation : relations)
        for (const bool ifUnordered : {false, true})
            check("set." + relation.first + (ifUnordered ? "u" : "") + ".u32.f32 ow, f0, f1", {"f0", "f1", "f2"}, 32,
                  [&](U64 a, U64 b, U64) {
                      return -Wide{std::isunordered(floatOf(a), floatOf(b)) ? ifUnordered
                                                                            : relation.second(floatOf(a), floatOf(b))};
                  });
}

TEST(Definitions, Fp8IsAsCudaConvertsItOnTheHost) {
    for (const __nv_fp8_interpretation_t kind : {__NV_E4M3, __NV_E5M2}) {
        const std::string type = kind == __NV_E4M3 ? "e4m3x2" : "e5m2x2";
        check("cvt.rn.satfinite." + type + ".f32 oh, f0, f1", {"f0", "f1", "f2"}, 16, [&](U64 a, U64 b, U64) {
            return __nv_cvt_float2_to_fp8x2({floatOf(b), floatOf(a)}, __NV_SATFINITE, kind);
        });
        check("cvt.rn.f16x2." + type + " ow, h0", {"h0", "h1", "h2"}, 32, [&](U64 a, U64, U64) {
            const __half2_raw pair = __nv_cvt_fp8x2_to_halfraw2(static_cast<std::uint16_t>(a), kind);
            return U64{pair.y} << 16 | pair.x;
        });
    }
}

TEST(Definitions, ApproximationsAreWithinTwoUnitsInTheLastPlace) {
    const std::map<std::string, double (*)(double)> functions{
        {"ex2", exp2}, {"lg2", log2},  {"sin", sin},
        {"cos", cos},  {"tanh", tanh}, {"rsqrt", [](double x) { return 1 / std::sqrt(x); }}};
    const std::vector<U64> operands = operandValues("f0");
    for (const auto& [name, function] : functions) {
        const Form form{name + ".approx.f32 ow, f0", ScalarType::F32, 2};
        const auto results = valuesOf<U64>(runBothWays(jobOfForms({&form, 1})), "results");
        for (std::size_t i = 0; i < casesForEachForm; ++i)
            ASSERT_TRUE(agree(form, std::bit_cast<std::uint32_t>(static_cast<float>(function(floatOf(operands[i])))),
                              results[i]))
                << name << " of " << floatOf(operands[i]);
    }
}

} // namespace
} // namespace leeway::testing
