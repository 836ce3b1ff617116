#include "tests/labs/small_lab.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// Lines 4 to 6.
const std::string stepStart = "[[steps]]\ntitle = \"One\"\ntext = \"Do it.\"\n";
const std::string anyQuestion = "questions = [{ask = \"Why?\"}]\n";

TEST(ReadingALab, ASetupHoldsUntilAStepChangesIt) {
    const SmallLab files;
    const auto step = [](const std::string& title, const std::string& keys) {
        return "[[steps]]\ntitle = '" + title + "'\ntext = 't'\n" + anyQuestion + keys;
    };
    const labs::Lab lab = must(files.read("set = {n = 64}\n" + step("a", "") + step("b", "card = 'T4'\n") +
                                          step("c", "") + step("d", "workload = './k.toml'\n")));
    EXPECT_EQ(lab.steps[0].setup.card, "h100-sxm");
    EXPECT_EQ(lab.steps[2].setup.card, "t4");
    EXPECT_THAT(lab.steps[2].setup.settings, ElementsAre("n=64"));
    EXPECT_EQ(lab.steps[3].setup, (labs::Setup{canonical(files.folder()) / "k.toml", {}, "t4"}));
}

TEST(ReadingALab, MistakesHaveTheirLineAndTheNearestName) {
    const SmallLab files;
    const struct {
        std::string rest;
        const char* message;
        const char* hint;
    } cases[] = {
        {"hint = 'x'", ":7: unknown key 'hint' in a step", "did you mean 'hints'?"},
        {"panel = 'Ocupancy'", ":7: unknown panel 'Ocupancy'", "did you mean 'Occupancy'?"},
        {"afterwards = 'See [Outpt](panel:).'", ":7: unknown panel 'Outpt'", "did you mean 'Output'?"},
        {"card = '/etc/card.csv'", ":7: unknown card '/etc/card.csv'", "t4"},
        {"workload = 'gone.toml'", ":7: there is no workload", "from the lab's folder"},
        {"workload = 'k.cu'", ":7: 'k.cu' is not a workload", "leeway init"},
        {"goals = [{holds = 'speed_up > 1', says = 's'}]", ":7: unknown name 'speed_up'", "did you mean 'speedup'?"},
        {"goals = [{holds = 'speedup > 1'}]", ":7: a goal with 'holds' needs 'says'", ""},
        {"goals = [{uses = 'merge', only = 'merge'}]", ":7: a goal has both", "two goals"},
        {"goals = [{uses = 'merge'}]", ":4: a step with goals needs a 'solution'", ""},
        {"apply = ['merge']", ":7: choice 'merge': it names no site", "TECHNIQUE:SITE"},
        {"afterwards = '{{registers'", ":7: 'afterwards' has a '{{' with no '}}'", ""},
        {"questions = [{ask = 'a', answer = 'site_max'}]", ":7: 'site_max' needs a 'site'", ""},
        {"questions = [{ask = 'a', answer = 1, predict = true}]", ":7: a prediction needs a goal", ""},
        {"questions = [{ask = 'a', unit = '%'}]", ":7: unknown key 'unit' in a question with no 'answer'", ""},
        {"questions = [{ask = 'a', choices = [{text = 'b'}]}]", ":7: a choice needs 'why'", ""},
        {"name = 'exact'\n" + anyQuestion, ":7: the name 'exact' is taken", ""},
        {"name = 'own'\nquestions = [{ask = 'a', answer = 'own_ssim'}]", ":8: unknown name 'own_ssim'", ""},
        {anyQuestion + stepStart, ":8: two steps have the title 'One'", ""},
        {"", ":4: the step has nothing to check", ""},
    };
    for (const auto& [rest, message, hint] : cases)
        EXPECT_THAT(errorOf(files.read(stepStart + rest)), AllOf(HasSubstr(message), HasSubstr(hint))) << rest;
    EXPECT_THAT(errorOf(files.read("")), HasSubstr("the lab has no steps"));
    EXPECT_THAT(errorOf(files.read("", "format = 2\nnovelty = 1")),
                HasSubstr(":1: this Leeway reads labs of format 1"));
    EXPECT_THAT(errorOf(labs::readLab(files.folder() / "k.toml")), HasSubstr("ends in .lab.toml"));
}

} // namespace
} // namespace leeway::testing
