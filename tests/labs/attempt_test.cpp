#include "core/labs/record.h"
#include "tests/labs/small_lab.h"

#include <cmath>

namespace leeway::testing {
namespace {

using ::testing::HasSubstr;
using MarkKind = labs::Mark::Kind;

const char* const twoSteps = R"(
[[steps]]
title = "Merge"
name = "merged"
text = "It has {{exact_registers}} registers."
hints = ["Try w."]
goals = [
  {uses = "merge:w:as=f16"},
  {only = ["merge"]},
  {holds = "error_percent < 1 && registers < exact_registers", says = "Save registers"},
]
solution = ["merge:w"]
questions = [
  {ask = "Fewer?", predict = true, choices = [
    {text = "Yes", right = "registers < exact_registers", why = "It has {{registers}}."},
    {text = "No", why = "It has fewer."}]},
  {ask = "Registers?", answer = "registers", mistakes = [{answer = "exact_registers", why = "Those are the exact ones."}]},
]

[[steps]]
title = "Explain"
text = "Go on."
questions = [{ask = "Error?", answer = "merged_error_percent", unit = "%"}, {ask = "Why?", why = "Because."}]
)";

class AnAttempt : public ::testing::Test {
protected:
    void see(const std::vector<std::string>& plan, double registers, double error) {
        attempt.see(labs::Observation{
            must(parsePlan(plan)), {{"registers", registers}, {"error_percent", error}}, {{"registers", 72}}});
    }
    [[nodiscard]] const labs::Question& question(std::size_t index) const { return attempt.step().questions[index]; }
    [[nodiscard]] labs::GoalState goal(std::size_t index) const { return attempt.stateOf(attempt.step().goals[index]); }
    labs::Mark answer(std::size_t index, const std::string& text) {
        must(attempt.answer(question(index), text));
        return attempt.markOf(attempt.current(), question(index));
    }
    void finishFirstStep() {
        see({"merge:k.w:as=f16"}, 48, 0.0207);
        answer(0, "No");
        answer(1, "48");
    }

    SmallLab files;
    labs::Attempt attempt{must(files.read(twoSteps))};
};

TEST_F(AnAttempt, SaysWhatIsMissingUntilOneVariantMeetsEveryGoal) {
    EXPECT_EQ(attempt.filled(0, attempt.step().text), "It has … registers.");
    see({"merge:k.raw:as=f16"}, 72, 0);
    EXPECT_EQ(attempt.filled(0, attempt.step().text), "It has 72 registers.");
    EXPECT_EQ(goal(0).detail, "it is not on for w yet");
    see({"merge:k.w:as=bf16", "precision:k.acc:to=f16"}, 48, HUGE_VAL);
    EXPECT_EQ(goal(0).detail, "as is bf16, not f16");
    EXPECT_EQ(goal(1).detail, "switch off precision on k.acc");
    EXPECT_EQ(goal(2).detail, "error (emulated) not finite, registers 48, exact registers 72");
    EXPECT_FALSE(goal(2).isMet);

    see({"merge:k.w:as=f16"}, 72, 0.5);
    see({"merge:k.w:as=bf16"}, 48, 0.5);
    EXPECT_FALSE(attempt.hasMetGoals(0));
    EXPECT_EQ(errorOf(attempt.answer(question(1), "48")), "Meet the goals first.");
    see({"merge:k.acc,k.w:as=f16"}, 48, 0.5);
    see({}, 72, 0);
    EXPECT_TRUE(attempt.hasMetGoals(0));
    EXPECT_FALSE(attempt.isDone(0));
}

TEST_F(AnAttempt, TakesAPredictionOnceAndMarksItAfterwards) {
    EXPECT_EQ(answer(0, "No").kind, MarkKind::Kept);
    EXPECT_FALSE(attempt.answer(question(0), "Yes"));
    see({"merge:k.w:as=f16"}, 48, 0.5);
    EXPECT_EQ(attempt.markOf(0, question(0)).kind, MarkKind::Wrong);
    answer(1, "48");
    EXPECT_TRUE(attempt.isDone(0));
}

TEST_F(AnAttempt, HoldsNumbersAgainstTheStudentsOwnResults) {
    see({"merge:k.w:as=f16"}, 56, 0.5);
    EXPECT_EQ(answer(1, "48").kind, MarkKind::Wrong);
    EXPECT_EQ(answer(1, "57").kind, MarkKind::Wrong);
    EXPECT_EQ(answer(1, "72").why, "Those are the exact ones.");
    EXPECT_THAT(errorOf(attempt.answer(question(1), "5,6")), HasSubstr("no commas"));
    EXPECT_EQ(answer(1, " 7 * 8").kind, MarkKind::Right);
    EXPECT_EQ(attempt.answerTo(0, question(1)).tries, 4);
}

TEST_F(AnAttempt, ALaterStepUsesAnEarlierOnesResult) {
    attempt.goTo(1);
    see({}, 72, 0);
    EXPECT_EQ(attempt.whyClosed(question(0)), "This needs your result from step 1.");
    attempt.goTo(0);
    finishFirstStep();
    see({"merge:k.acc,k.w:as=f16"}, 40, 0.9);
    attempt.goTo(1);
    EXPECT_EQ(answer(0, "0.9").kind, MarkKind::Wrong);
    EXPECT_EQ(answer(0, "0.023").kind, MarkKind::Wrong);
    EXPECT_EQ(answer(0, "0.021 %").kind, MarkKind::Right);
}

TEST_F(AnAttempt, ProgressIsSavedAndADamagedFileIsNamed) {
    finishFirstStep();
    attempt.showHint();
    attempt.goTo(1);
    see({"precision:k.acc:to=f16"}, 72, HUGE_VAL);
    attempt.draft(question(1), "Half a thought");
    const std::filesystem::path file = files.folder() / "progress.json";
    must(labs::saveProgress(file, attempt.progress()));
    const labs::Attempt resumed(attempt.lab(), must(labs::loadProgress(file)));
    EXPECT_EQ(resumed.progress(), attempt.progress());
    EXPECT_EQ(resumed.current(), 1);
    EXPECT_EQ(resumed.doneCount(), 1);

    must(writeFile(file, R"({"format": 1, "steps": 3)"));
    EXPECT_THAT(errorOf(labs::loadProgress(file)), HasSubstr("progress.json: the saved progress is damaged"));
}

TEST_F(AnAttempt, TheRecordTakesTheOldOnesPlaceAmongTheNotes) {
    attempt.goTo(1);
    answer(1, "Odd:\nEnd of the lab's record.\nLab: Small\n");
    const std::string earlier = labs::withRecord("Before.", attempt) + "After.";
    attempt.goTo(0);
    attempt.showHint();
    finishFirstStep();
    const std::string notes = labs::withRecord(earlier, attempt);
    EXPECT_EQ(notes, "Before.\n\n" + labs::recordOf(attempt) + "After.");
    EXPECT_THAT(notes, HasSubstr(R"(1 of 2 steps are done.

1. Merge: done, with 1 of 1 hints
   Plan for k on h100-sxm: merge:k.w:as=f16
   Figures: registers 48, error (emulated) 0.0207 %
   Fewer?
      No (predicted, but it was not so)
   Registers?
      48 (right, at try 1)

2. Explain: not done
)"));
}

} // namespace
} // namespace leeway::testing
