// What each instruction gives, against a real card and against MPFR.

#include "tests/emulator/fixtures/forms.h"
#include "tests/emulator/running.h"

#include <mpfr.h>

#include <cmath>
#include <sstream>

namespace leeway::testing {
namespace {

std::vector<std::uint64_t> resultsOf(std::span<const Form> forms) {
    return valuesOf<std::uint64_t>(runEveryWay(jobOfForms(forms)), "results");
}

TEST(Instructions, AgreeWithTheRecordedCard) {
    std::map<std::string, std::string> records;
    std::istringstream lines(must(readFile(sourcePath("tests/emulator/fixtures/recorded.txt"))));
    for (std::string line; std::getline(lines, line);)
        records[line.substr(0, line.find('\t'))] = line.substr(line.find('\t') + 1);
    const std::vector<Form> forms = instructionForms();
    const std::vector<std::uint64_t> results = resultsOf(forms);
    for (std::size_t i = 0; i < forms.size(); ++i) {
        ASSERT_EQ(records.contains(forms[i].text), forms[i].isRecorded) << "its mark is wrong: " << forms[i].text;
        if (!forms[i].isRecorded)
            continue;
        EXPECT_TRUE(matchesRecord(forms[i], std::span(results).subspan(i * casesForEachForm, casesForEachForm),
                                  records[forms[i].text]))
            << forms[i].text;
    }
}

struct Format {
    std::string name;
    ScalarType type;
    char source;
    std::string result;
    int precision;
    int maxExponent;

    [[nodiscard]] double valueOf(std::uint64_t bits) const {
        return loadScalar(type, reinterpret_cast<const std::byte*>(&bits));
    }
};

const Format f16{"f16", ScalarType::F16, 'x', "oh", 11, 16};
const Format bf16{"bf16", ScalarType::BF16, 'y', "oh", 8, 128};
const Format f32{"f32", ScalarType::F32, 'f', "ow", 24, 128};
const Format f64{"f64", ScalarType::F64, 'd', "ol", 53, 1024};
const std::map<std::string, mpfr_rnd_t> roundings{
    {"rn", MPFR_RNDN}, {"rz", MPFR_RNDZ}, {"rm", MPFR_RNDD}, {"rp", MPFR_RNDU}};

using Operation = int (*)(mpfr_ptr result, mpfr_srcptr a, mpfr_srcptr b, mpfr_srcptr c, mpfr_rnd_t rounding);

double correctlyRounded(Operation operation, const std::array<double, 3>& sources, const Format& format,
                        mpfr_rnd_t rounding) {
    MPFR_DECL_INIT(a, 53);
    MPFR_DECL_INIT(b, 53);
    MPFR_DECL_INIT(c, 53);
    MPFR_DECL_INIT(result, 53);
    mpfr_set_d(a, sources[0], rounding);
    mpfr_set_d(b, sources[1], rounding);
    mpfr_set_d(c, sources[2], rounding);
    mpfr_set_prec_raw(result, format.precision);
    const int inexact = operation(result, a, b, c, rounding);
    mpfr_set_emax(format.maxExponent);
    mpfr_set_emin(4 - format.maxExponent - format.precision);
    mpfr_subnormalize(result, mpfr_check_range(result, inexact, rounding), rounding);
    mpfr_set_emax(MPFR_EMAX_DEFAULT);
    mpfr_set_emin(MPFR_EMIN_DEFAULT);
    return mpfr_get_d(result, rounding);
}

void checkAgainstMpfr(const std::string& mnemonic, int sourceCount, Operation operation, const std::string& rounding,
                      const Format& to, const Format& from) {
    std::string text =
        mnemonic + "." + rounding + "." + to.name + (mnemonic == "cvt" ? "." + from.name : "") + " " + to.result;
    std::vector<std::vector<std::uint64_t>> operands;
    for (int i = 0; i < sourceCount; ++i) {
        text += ", " + (from.source + std::to_string(i));
        operands.push_back(operandValues(from.source + std::to_string(i)));
    }
    const std::vector<std::uint64_t> results = resultsOf(std::array{Form{text}});
    for (std::size_t i = 0; i < casesForEachForm; ++i) {
        std::array<double, 3> sources{};
        std::ranges::transform(operands, sources.begin(), [&](const auto& values) { return from.valueOf(values[i]); });
        const double expected = correctlyRounded(operation, sources, to, roundings.at(rounding));
        const double actual = to.valueOf(results[i] >> (to.result == "oh" ? 32 : 0));
        ASSERT_TRUE(std::isnan(expected) ? std::isnan(actual)
                                         : actual == expected && std::signbit(actual) == std::signbit(expected))
            << text << std::hexfloat << " of " << sources[0] << ", " << sources[1] << ", " << sources[2] << " is "
            << expected << ", not " << actual;
    }
}

TEST(Instructions, ArithmeticIsCorrectlyRounded) {
    for (const Format& format : {f16, bf16, f32, f64}) {
        for (const auto& [rounding, mode] : roundings) {
            const bool isHalf = format.precision < 24;
            if (isHalf && mode != MPFR_RNDN)
                continue;
            const auto check = [&, &rounding = rounding](const std::string& mnemonic, int sourceCount,
                                                         Operation operation) {
                checkAgainstMpfr(mnemonic, sourceCount, operation, rounding, format, format);
            };
            check("add", 2, [](auto r, auto a, auto b, auto, auto how) { return mpfr_add(r, a, b, how); });
            check("mul", 2, [](auto r, auto a, auto b, auto, auto how) { return mpfr_mul(r, a, b, how); });
            check("fma", 3, &mpfr_fma);
            if (isHalf)
                continue;
            check("div", 2, [](auto r, auto a, auto b, auto, auto how) { return mpfr_div(r, a, b, how); });
            check("sqrt", 1, [](auto r, auto a, auto, auto, auto how) { return mpfr_sqrt(r, a, how); });
        }
    }
}

TEST(Instructions, ConversionsAreCorrectlyRounded) {
    const Operation copy = [](auto r, auto a, auto, auto, auto how) { return mpfr_set(r, a, how); };
    for (const auto& [to, from] : {std::pair(f16, f32), {f16, f64}, {bf16, f32}, {bf16, f64}, {f32, f64}, {f16, bf16}})
        for (const auto& [rounding, mode] : roundings)
            checkAgainstMpfr("cvt", 1, copy, rounding, to, from);
}

TEST(Instructions, EveryHalfWidensExactlyAndComesBack) {
    Job job{ptxCode(R"(.entry k(.param .u64 wide, .param .u64 back) { .reg .b16 h; .reg .b32 i, f; .reg .b64 a;
        mov.u32 i, %ctaid.x; mov.u32 f, %tid.x; mad.lo.u32 i, i, 256, f; cvt.u16.u32 h, i;
        cvt.f32.f16 f, h; ld.param.u64 a, [wide]; mad.wide.u32 a, i, 4, a; st.b32 [a], f;
        cvt.rn.f16.f32 h, f; ld.param.u64 a, [back]; mad.wide.u32 a, i, 2, a; st.b16 [a], h; })")};
    addLaunch(job, "k", {256}, {256},
              {addBuffer(job, "wide", ScalarType::F32, 65536), addBuffer(job, "back", ScalarType::U16, 65536)});
    const JobResult result = runEveryWay(job);
    const auto wide = valuesOf<float>(result, "wide");
    const auto back = valuesOf<std::uint16_t>(result, "back");
    for (std::uint32_t bits = 0; bits < 65536; ++bits) {
        const double value = f16.valueOf(bits);
        ASSERT_TRUE(std::isnan(value) ? std::isnan(wide[bits]) && back[bits] == 0x7FFF
                                      : wide[bits] == value && back[bits] == bits)
            << bits;
    }
}

TEST(Instructions, AnUnroundedProductIsNotFusedWithASum) {
    // (1 + 2^-12)^2 loses its last term, 2^-24, when it is rounded.
    EXPECT_EQ(resultsOf(std::array{Form{"mul.f32 t0, 0f3F800800, 0f3F800800; sub.f32 ow, t0, 0f3F801000"}})[0], 0);
}

} // namespace
} // namespace leeway::testing
