#include "core/labs/verify.h"
#include "tests/labs/small_lab.h"
#include "tests/trial.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

std::vector<std::string> shippedLabs() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(sourcePath("labs")))
        if (labs::isLabPath(entry.path()))
            names.push_back(entry.path().filename());
    std::ranges::sort(names);
    return names;
}

class ShippedLab : public ::testing::TestWithParam<std::string> {};

TEST_P(ShippedLab, IsSound) {
    const labs::Lab lab = must(labs::readLab(sourcePath("labs") / GetParam()));
    const labs::Verifier verifier{emulatorEnvironment, [](const labs::Attempt&, const labs::Problems& problems) {
                                      for (const Error& problem : problems)
                                          ADD_FAILURE() << toString(problem);
                                  }};
    EXPECT_EQ(must(labs::verifyLab(lab, verifier)), 0);
}

INSTANTIATE_TEST_SUITE_P(Labs, ShippedLab, ::testing::ValuesIn(shippedLabs()), [](const auto& info) {
    const std::size_t start = info.param.find('-') + 1;
    return info.param.substr(start, info.param.find('.') - start);
});

TEST(LeewayLab, NamesEachFlawOfALab) {
    const SmallLab files;
    must(files.read(R"([[steps]]
title = "Sound"
text = "The largest third is {{site_max}}."
site = "third"
apply = ["precision:third:to=bf16"]
questions = [{ask = "Largest?", answer = "site_max"}, {ask = "Why?", why = "It has {{block_threads}} threads."}]
[[steps]]
title = "Met already"
text = "t"
goals = [{holds = "error_percent > 0", says = "Err"}]
solution = ["precision:third:to=bf16"]
[[steps]]
title = "Out of reach"
text = "t"
goals = [{holds = "block_threads > 99", says = "Grow"}]
solution = ["precision:third:to=bf16"]
[[steps]]
title = "Untrue"
text = "t"
claims = ["error_percent == 0"]
questions = [
  {ask = "a", choices = [{text = "b", why = "c"}, {text = "d", right = "races > 0", why = "e"}]},
  {ask = "f", answer = "block_threads", mistakes = [{answer = 32, why = "g"}]},
]
[[steps]]
title = "Misspelt"
text = "t"
apply = ["precision:thrid"]
)"));
    const ProcessResult result =
        must(runProcess({programFolder() / "leeway", "lab", "small.lab.toml"}, files.folder()));
    EXPECT_EQ(result.status, 1);
    EXPECT_THAT(result.output, AllOf(HasSubstr("Largest?\n      10.7 (right"),
                                     HasSubstr("Why?\n      It has 32 threads. (not marked)"),
                                     HasSubstr("Small: 1 of 5 steps are sound")));
    for (const char* flaw :
         {"small.lab.toml:10: the goals are met before the student has done anything",
          ":18: the solution does not meet the goal 'Grow'\n  threads in a block 32",
          ":23: the claim 'error_percent == 0' does not hold", ":25: the question has no right answer",
          ":26: the mistake '32' gives the right answer", ":28: the solution is refused"})
        EXPECT_THAT(result.errorOutput, HasSubstr(flaw));
}

TEST(LeewayLab, IsNamedToWhoeverGivesALabToAnotherCommand) {
    const SmallLab files;
    must(writeFile(files.path(), SmallLab::head));
    const ProcessResult result =
        must(runProcess({programFolder() / "leeway", "run", "small.lab.toml"}, files.folder()));
    EXPECT_EQ(result.status, 2);
    EXPECT_THAT(result.errorOutput, AllOf(HasSubstr("small.lab.toml: this is a lab"), HasSubstr("leeway lab")));
}

} // namespace
} // namespace leeway::testing
