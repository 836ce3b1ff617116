#include "core/draft/edit/fields.h"

#include "core/workload/npy.h"
#include "core/workload/workload.h"
#include "tests/testing.h"

#include <regex>

namespace leeway::draft {
namespace {

using ::testing::ElementsAre;
using testing::errorOf;
using ::testing::HasSubstr;
using testing::must;

constexpr std::string_view handWritten = R"toml(# Größe first.
format = 1
source = 'k.cu'   # beside this

[params]
n   =  64    # a power of two
m = 8 # guess: a size

[buffers]
small = { type = "u8", shape = [4] }
dotted.type = "f32"
dotted.shape = "n"

[ buffers . "a" ]  # the picture
type = "f32"
shape = [
    "n",  # rows
    "min(n, m)",  # columns
]
uniform = [0, 1] # noise
seed = 3 # lucky
metric = "max_abs"
output = true

# The work.
[[steps]]
repeat = 2

  [[steps.steps]]
  kernel = """k"""
  grid = [1]
  block = 32
  args = ["a", {x = 1, y = "#]"}, 0.5])toml";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    return std::string(text).replace(text.find(from), from.size(), to);
}

/// The same edits must do the same to a file from Windows.
class HandWrittenFile : public ::testing::TestWithParam<bool> {
protected:
    static std::string saved(std::string_view text) {
        return GetParam() ? "\xEF\xBB\xBF" + std::regex_replace(std::string(text), std::regex("\n"), "\r\n")
                          : std::string(text);
    }
    void expectChange(std::string_view from, std::string_view to) {
        EXPECT_EQ(editor.text(), saved(replaced(handWritten, from, to)));
        editor = must(TomlEditor::open(saved(handWritten), "w.toml"));
    }
    void type(const Path& path, FieldKind kind, const std::string& text) { must(setField(editor, path, kind, text)); }

    TomlEditor editor = must(TomlEditor::open(saved(handWritten), "w.toml"));
    Path a{"buffers", "a"};
    Path launch{"steps", "0", "steps", "0"};
};
INSTANTIATE_TEST_SUITE_P(Saved, HandWrittenFile, ::testing::Bool());

TEST_P(HandWrittenFile, ShowsValuesAsTheyAreTyped) {
    EXPECT_THAT(editor.keysOf({"buffers"}), ElementsAre("small", "dotted", "a"));
    EXPECT_EQ(fieldText(editor, a / "shape", FieldKind::Values), "n, min(n, m)");
    EXPECT_EQ(fieldText(editor, launch / "kernel", FieldKind::Text), "k");
    EXPECT_EQ(fieldText(editor, launch / "args" / "1", FieldKind::Value), R"({x = 1, y = "#]"})");
    EXPECT_EQ(editor.guessAt({"params", "m"}), "a size");
    EXPECT_EQ(editor.guessAt({"params", "n"}), std::nullopt);
    EXPECT_THAT(launchesIn(editor), ElementsAre(launch));
}

TEST_P(HandWrittenFile, ChangesOnlyTheValue) {
    type({"params", "n"}, FieldKind::Value, "2 * m");
    expectChange("64", R"("2 * m")");
    type({"params", "m"}, FieldKind::Value, " 16 ");
    expectChange("8 # guess: a size", "16");
    type({"source"}, FieldKind::Text, "dir\\2.cu");
    expectChange("k.cu", "dir\\2.cu");
    type(a / "shape", FieldKind::Values, "n,3");
    expectChange(R"x("min(n, m)")x", "3");
    type(launch / "block", FieldKind::Values, "64");
    expectChange("= 32", "= 64");
    type(launch / "block", FieldKind::Values, "[8, 4]");
    expectChange("= 32", "= [8, 4]");
}

TEST_P(HandWrittenFile, AddsInTheStyleOfThePlace) {
    type(a / "shape", FieldKind::Values, "n, min(n, m), 3");
    expectChange("# columns\n", "# columns\n    3,\n");
    must(editor.set({"buffers", "small", "output"}, "true"));
    expectChange("[4] }", "[4], output = true }");
    must(editor.set({"buffers", "dotted", "fill"}, "1"));
    expectChange("shape = \"n\"\n", "shape = \"n\"\ndotted.fill = 1\n");
    must(editor.set({"buffers", "b", "type"}, R"("i32")"));
    expectChange("output = true\n", "output = true\n\n[buffers.b]\ntype = \"i32\"\n");
    type({"options"}, FieldKind::Texts, "-Iinc, -DN=4");
    expectChange("this\n", "this\noptions = [\"-Iinc\", \"-DN=4\"]\n");
    type(launch / "shared_bytes", FieldKind::Value, "4 * n");
    expectChange("0.5]", "0.5]\n  shared_bytes = \"4 * n\"");
    must(addLaunch(editor));
    expectChange("0.5]", "0.5]\n\n[[steps]]\nkernel = \"\"\"k\"\"\"\ngrid = [1]\nblock = 32\n"
                         R"(args = ["a", {x = 1, y = "#]"}, 0.5])");
}

TEST_P(HandWrittenFile, KeepsTheCommentsOfWhatGoes) {
    must(setInitialiser(editor, a, initialiserKeys.back(), "in.npy"));
    expectChange("uniform = [0, 1] # noise\nseed = 3 ", "file = \"in.npy\" # noise\n");
    type(a / "shape", FieldKind::Values, "n");
    expectChange("\"min(n, m)\",  ", "");
    must(editor.remove({"params", "m"}));
    expectChange("m = 8 # guess: a size\n", "");
    must(editor.remove({"buffers", "dotted"}));
    expectChange("dotted.type = \"f32\"\ndotted.shape = \"n\"\n", "");
    must(editor.remove(launch / "args" / "2"));
    expectChange(", 0.5", "");
    must(editor.remove({"buffers", "small", "type"}));
    expectChange("type = \"u8\", ", "");
}

TEST_P(HandWrittenFile, TakesTypedTextAsText) {
    type({"params", "n"}, FieldKind::Value, "1 # two");
    expectChange("64", R"("1 # two")");
    type({"params", "n"}, FieldKind::Value, "1]\nx = [\"2");
    expectChange("64", R"("1]\u000Ax = [\"2")");
    type(launch / "args" / "2", FieldKind::Value, "1] #");
    expectChange("0.5]", R"("1] #"])");
    type(launch / "args" / "2", FieldKind::Text, "'a'] #");
    expectChange("0.5]", R"("'a'] #"])");
    for (const char* value : {"1] #", "[1]] #", "[1] #", "1,"})
        EXPECT_FALSE(editor.set(launch / "args" / "2", value)) << value;
    EXPECT_THAT(errorOf(setField(editor, launch / "args" / "1", FieldKind::Value, "{x = ")), HasSubstr("Error"));
    expectChange("", "");
}

TEST_P(HandWrittenFile, FindsTheFieldOfAnError) {
    type(launch / "args" / "1", FieldKind::Value, "größe");
    type(launch / "args" / "0", FieldKind::Value, "1");
    EXPECT_EQ(editor.pathAt(parseWorkload(editor.text(), "w.toml").error().where), launch / "args" / "1");
    type({"buffers", "small", "shape"}, FieldKind::Values, "4, q");
    EXPECT_EQ(editor.pathAt(parseWorkload(editor.text(), "w.toml").error().where),
              (Path{"buffers", "small", "shape", "1"}));
}

TEST(EditedWorkload, GetsANewTableAfterTheWholeOfALongList) {
    const std::string before = "[buffers.a]\nvalues = [\n  [1],\n]";
    TomlEditor editor = must(TomlEditor::open(before + "\n", "w.toml"));
    must(editor.set({"buffers", "b", "fill"}, "1"));
    EXPECT_EQ(editor.text(), before + "\n\n[buffers.b]\nfill = 1\n");
}

TEST(EditedWorkload, KeepsItsFilesWhenItMoves) {
    TomlEditor editor = must(TomlEditor::open(R"(source = "k.cu"
options = ["-Iinc", "-I", "/usr/x", "-isystem", "lib", "-DI=inc"]
buffers.a.file = "a.npy"
buffers.b.fields.file = {file = "b.npy"}
)",
                                              "w.toml"));
    must(moveWorkload(editor, "/nowhere/src/w.toml", "/nowhere/runs/w.toml"));
    EXPECT_EQ(editor.text(), R"(source = "../src/k.cu"
options = ["-I../src/inc", "-I", "/usr/x", "-isystem", "../src/lib", "-DI=inc"]
buffers.a.file = "../src/a.npy"
buffers.b.fields.file = {file = "../src/b.npy"}
)");
}

TEST(EditedWorkload, TakesItsSizesFromAPickedFile) {
    const ScratchFolder scratch = must(ScratchFolder::create());
    must(writeNpy(scratch.path() / "a.npy", {ScalarType::U8, {2, 3}, Blob(std::string("abcdef"))}));
    const std::string rest = "\n[buffers.a]\ntype = 'f32'\nshape = ['h', 'w']\nfile = 'a.npy'\n";
    TomlEditor editor = must(TomlEditor::open("params = {w = 64, h = 64}" + rest, "w.toml"));
    must(fitParamsToFile(editor, {"buffers", "a"}, scratch.path() / "w.toml"));
    EXPECT_EQ(editor.text(), "params = {w = 3, h = 2}" + rest);
}

} // namespace
} // namespace leeway::draft
