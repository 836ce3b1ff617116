#include "core/technique/patch.h"
#include "tests/trial.h"

#include <random>

namespace leeway::testing {
namespace {

std::string randomText(std::mt19937& random) {
    const std::array<std::string, 7> lines{"a\n", "b\n", "c\r\n", "\n", "-- d\n", "\xFF\n", "same\nsame\nsame\nsame\n"};
    std::string text = "first\n";
    for (unsigned count = random() % 20; count > 0; --count)
        text += lines[random() % lines.size()];
    return text + (random() % 2 ? "no line end" : "");
}

TEST(UnifiedDiff, GitAndPatchBothMakeTheNewTextOfIt) {
    std::mt19937 random(1);
    for (const Command& tool : {Command{"git", "apply", "x.patch"}, Command{"patch", "-p1", "-i", "x.patch"}}) {
        const ScratchFolder scratch = must(ScratchFolder::create());
        std::vector<FileChange> changes{{scratch.path() / "new.h", {}, "new\n"}};
        for (int i = 0; i < 100; ++i) {
            FileChange change{scratch.path() / "sub folder" / std::to_string(i), randomText(random),
                              randomText(random)};
            must(writeFile(change.path, *change.before));
            if (change.before != change.after)
                changes.push_back(std::move(change));
        }
        must(writeFile(scratch.path() / "x.patch", unifiedDiff(changes, scratch.path())));
        succeed(tool, scratch.path());
        for (const FileChange& change : changes)
            EXPECT_EQ(must(readFile(change.path)), change.after) << tool.front();
    }
}

} // namespace
} // namespace leeway::testing
