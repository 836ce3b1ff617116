// Instructions against their definitions in the PTX ISA, written out plainly, and against CUDA's own host code.

#include "tests/emulator/fixtures/forms.h"
#include "tests/emulator/running.h"

#include <cuda_fp8.h>
#include <fmt/core.h>

#include <algorithm>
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
    check("lop3.and.b32 t0|op, r0, r1, r1, 0x80, p2; selp.b32 ow, t0, 7, op; mov.pred op, 0", {"r0", "r1", "p2"}, 32,
          [](U64 a, U64 b, U64 p) { return (a & b & UINT32_MAX) && (p & UINT32_MAX) ? a & b : 7; });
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

TEST(Definitions, FlushingAndSaturating) {
    const auto flushed = [](float x) { return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(0.F, x) : x; };
    const auto bitsOf = [](float x) { return std::isnan(x) ? 0x7FFFFFFF : std::bit_cast<std::uint32_t>(x); };
    check("add.rn.ftz.f32 ow, f0, f1", {"f0", "f1", "f2"}, 32,
          [&](U64 a, U64 b, U64) { return bitsOf(flushed(flushed(floatOf(a)) + flushed(floatOf(b)))); });
    check("fma.rn.sat.f32 ow, f0, f1, f2", {"f0", "f1", "f2"}, 32, [&](U64 a, U64 b, U64 c) {
        const float exact = std::fma(floatOf(a), floatOf(b), floatOf(c));
        return bitsOf(exact > 0 ? std::min(exact, 1.F) : 0);
    });
}

TEST(Definitions, PairsOfHalvesAreRoundedEachAlone) {
    for (const auto& [type, letter] : {std::pair(ScalarType::F16, 'X'), {ScalarType::BF16, 'Y'}}) {
        // A double holds the product of two halves exactly.
        const auto product = [type = type](U64 a, U64 b) {
            const double exact = loadScalar(type, reinterpret_cast<const std::byte*>(&a)) *
                                 loadScalar(type, reinterpret_cast<const std::byte*>(&b));
            U64 bits = 0;
            storeScalar(type, exact, reinterpret_cast<std::byte*>(&bits));
            return std::isnan(exact) ? 0x7FFF : bits;
        };
        const std::array<std::string, 3> sources{std::string{letter, '0'}, {letter, '1'}, "r0"};
        check("mul.rn." + std::string(nameOf(type)) + "x2 ow, " + sources[0] + ", " + sources[1], sources, 32,
              [&](U64 a, U64 b, U64) { return product(a, b) | product(a >> 16, b >> 16) << 16; });
    }
}

TEST(Definitions, VideoInstructions) {
    const std::map<std::string, std::function<Wide(Wide, Wide)>> operations{
        {"vadd", std::plus()},
        {"vsub", std::minus()},
        {"vavrg", [](Wide a, Wide b) { return std::lround(static_cast<double>(a + b) / 2); }},
        {"vabsdiff", [](Wide a, Wide b) { return a < b ? b - a : a - b; }},
        {"vmin", [](Wide a, Wide b) { return std::min(a, b); }},
        {"vmax", [](Wide a, Wide b) { return std::max(a, b); }}};
    const std::array<std::string, 3> sources{"r0", "r1", "r2"};
    for (const auto& [name, operation] : operations) {
        for (const IntegerType& type :
             {IntegerType{'r', 8, true}, {'r', 8, false}, {'r', 16, true}, {'r', 16, false}}) {
            const std::string opcode =
                name + std::to_string(32 / type.bits) + (type.isSigned ? ".s32.s32.s32" : ".u32.u32.u32");
            for (const bool adds : {false, true}) {
                check(opcode + (adds ? ".add" : ".sat") + " ow, r0, r1, r2", sources, 32,
                      [&, &operation = operation](U64 a, U64 b, U64 c) {
                          Wide result = adds ? c : 0;
                          for (int at = 0; at < 32; at += type.bits) {
                              const Wide exact = operation(type(a >> at), type(b >> at));
                              result +=
                                  adds ? exact
                                       : (std::clamp(exact, type.lowest(), type.highest()) & ((1 << type.bits) - 1))
                                             << at;
                          }
                          return result;
                      });
            }
        }
    }
    const IntegerType s8{'r', 8, true};
    const IntegerType s32{'r', 32, true};
    check("vset2.u32.u32.lt ow.h1, r0.h20, r1.h01, r2", sources, 32,
          [](U64 a, U64 b, U64 c) { return (c & 0xFFFF) | U64{(b & 0xFFFF) < (a & 0xFFFF)} << 16; });
    check("vsub.s32.s32.u32.sat ow.b1, r0.b3, r1.b0, r2", sources, 32, [&](U64 a, U64 b, U64 c) {
        return (c & ~0xFF00U) | (std::max<Wide>(s8(a >> 24) - (b & 0xFF), -128) & 0xFF) << 8;
    });
    check("vadd.s32.s32.s32.sat.min ow, r0, r1, r2", sources, 32, [&](U64 a, U64 b, U64 c) {
        return std::min(std::clamp(s32(a) + s32(b), s32.lowest(), s32.highest()), s32(c));
    });
    check("vshr.u32.u32.u32.clamp.add ow, r0, n1, r2", {"r0", "n1", "r2"}, 32,
          [](U64 a, U64 n, U64 c) { return ((a & UINT32_MAX) >> std::min<std::uint32_t>(n, 32)) + c; });
    check("vshl.u32.u32.u32.wrap ow, r0, n1", {"r0", "n1", "r2"}, 32, [](U64 a, U64 n, U64) { return a << n % 32; });
    check("cvt.pack.sat.s8.s32.b32 ow, r0, r1, r2", sources, 32, [&](U64 a, U64 b, U64 c) {
        const auto byte = [&](U64 x) { return std::clamp(s32(x), s8.lowest(), s8.highest()) & 0xFF; };
        return c << 16 | byte(a) << 8 | byte(b);
    });
}

TEST(Definitions, Atomics) {
    const IntegerType u32{'r', 32, false};
    const IntegerType s32{'r', 32, true};
    const std::map<std::string, std::function<Wide(Wide, Wide)>> operations{
        {"add.u32", std::plus()},
        {"and.b32", std::bit_and()},
        {"or.b32", std::bit_or()},
        {"xor.b32", std::bit_xor()},
        {"exch.b32", [](Wide, Wide b) { return b; }},
        {"min.s32", [&](Wide old, Wide b) { return std::min(s32(old), s32(b)); }},
        {"max.u32", [](Wide old, Wide b) { return std::max(old, b); }},
        {"inc.u32", [](Wide old, Wide b) { return old >= b ? 0 : old + 1; }},
        {"dec.u32", [](Wide old, Wide b) { return old == 0 || old > b ? b : old - 1; }}};
    for (const std::string cell : {"[cell]", "[shared]"}) {
        const auto update = [&](const std::string& atomic, const std::function<Wide(U64, U64, U64)>& formula) {
            check(fmt::format("st.b32 {0}, r0; atom.{1}; ld.b32 t1, {0}; mov.b64 ol, {{t1, t0}}", cell, atomic),
                  {"r0", "r1", "r2"}, 64, [&](U64 a, U64 b, U64 c) { return u32(formula(a, b, c)) | u32(a) << 32; });
        };
        for (const auto& [name, operation] : operations)
            update(fmt::format("{} t0, {}, r1", name, cell),
                   [&, &operation = operation](U64 a, U64 b, U64) { return operation(u32(a), u32(b)); });
        update(fmt::format("cas.b32 t0, {}, r1, r2", cell),
               [&](U64 a, U64 b, U64 c) { return u32(a) == u32(b) ? c : a; });
    }
    check("st.b16 [cell], x0; red.max.noftz.v2.f16 [cell], {x1, x1}; ld.b16 oh, [cell]", {"x0", "x1", "r0"}, 16,
          [](U64 a, U64 b, U64) -> U64 {
              const double x = loadScalar(ScalarType::F16, reinterpret_cast<const std::byte*>(&a));
              const double y = loadScalar(ScalarType::F16, reinterpret_cast<const std::byte*>(&b));
              return std::isnan(x) && std::isnan(y) ? 0x7FFF : x == y ? a & b : std::fmax(x, y) == x ? a : b;
          });
}

TEST(Definitions, VotesMatchesAndReductions) {
    const std::array forms{Form{"vote.sync.ballot.b32 ow, p0, -1"},
                           Form{"and.b32 t0, r2, 3; match.any.sync.b32 ow, t0, -1"},
                           Form{"redux.sync.add.u32 ow, r2, -1"}, Form{"redux.sync.min.s32 ow, r2, -1"}};
    const auto results = valuesOf<U64>(must(emulator::emulate(jobOfForms(forms))), "results");
    const std::vector<U64> votes = operandValues("p0");
    const std::vector<U64> values = operandValues("r2");
    for (std::size_t i = 0; i < casesForEachForm; ++i) {
        std::array<std::uint32_t, 4> expected{0, 0, 0, INT32_MAX};
        for (std::size_t lane = 0, other = i / 32 * 32; lane < 32; ++lane, ++other) {
            expected[0] |= std::uint32_t{static_cast<std::uint32_t>(votes[other]) != 0} << lane;
            expected[1] |= std::uint32_t{values[other] % 4 == values[i] % 4} << lane;
            expected[2] += values[other];
            expected[3] = std::min<std::int32_t>(expected[3], values[other]);
        }
        for (std::size_t form = 0; form < forms.size(); ++form)
            ASSERT_EQ(results[form * casesForEachForm + i], expected[form]) << forms[form].text << ", case " << i;
    }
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
        const auto results = valuesOf<U64>(runEveryWay(jobOfForms({&form, 1})), "results");
        for (std::size_t i = 0; i < casesForEachForm; ++i)
            ASSERT_TRUE(agree(form, std::bit_cast<std::uint32_t>(static_cast<float>(function(floatOf(operands[i])))),
                              results[i]))
                << name << " of " << floatOf(operands[i]);
    }
}

} // namespace
} // namespace leeway::testing
