#include "core/explore/plan_editing.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Choice, NothingSplitsInsideBracketsOrQuotesOrAtAScope) {
    const Choice choice = must(parseChoice(" merge : ns::reduce<float, 256>.a , b :axes=(0,1):keep=(i0 < 3 ? 1 : 0)"));
    EXPECT_EQ(choice.technique, "merge");
    EXPECT_THAT(choice.sites, ElementsAre("ns::reduce<float, 256>.a", "b"));
    EXPECT_THAT(choice.options,
                ElementsAre(Choice::Option{"axes", "(0,1)"}, Choice::Option{"keep", "(i0 < 3 ? 1 : 0)"}));
    EXPECT_EQ(must(parseChoice(toString(choice))), choice);
    EXPECT_THAT(must(parseChoice("t:loop@'a,b:c.cu'#3:keep=i0<2")).sites, ElementsAre("loop@'a,b:c.cu'#3"));
}

TEST(Choice, MistakesAreNamed) {
    EXPECT_THAT(errorOf(parseChoice("precision")), HasSubstr("names no site"));
    EXPECT_THAT(errorOf(parseChoice("precision:to=f16")), HasSubstr("names no site"));
    EXPECT_THAT(errorOf(parseChoice(":acc")), HasSubstr("names no technique"));
    EXPECT_THAT(errorOf(parseChoice("merge:a,")), HasSubstr("a site is missing"));
    EXPECT_THAT(errorOf(parseChoice("precision:acc:bf16")), HasSubstr("'bf16' is not KEY=VALUE"));
    EXPECT_THAT(errorOf(parseChoice("precision:acc:to=f16:to=f32")), HasSubstr("'to' is set twice"));
    EXPECT_THAT(errorOf(parseChoice("precision:f<int.x")), HasSubstr("is not closed"));
}

TEST(PlanEditing, SitesWithEqualOptionsJoinOneChoiceWhereTheyActTogether) {
    const TechniqueInfo merge{"merge", "", {{.key = "as", .byDefault = "f16"}}, true};
    Plan plan = withChoice(withChoice({}, merge, "a", {}), merge, "b", {{"as", "f16"}});
    plan = withChoice(plan, merge, "c", {{"as", "bf16"}});
    EXPECT_THAT(toStrings(plan), ElementsAre("merge:a,b:as=f16", "merge:c:as=bf16"));
    EXPECT_EQ(findChoice(plan, "merge", "c"), &plan[1]);
    EXPECT_THAT(toStrings(withoutChoice(withoutChoice(plan, "merge", "a"), "merge", "c")),
                ElementsAre("merge:b:as=f16"));
}

} // namespace
} // namespace leeway::testing
