#include "core/install/folders.h"
#include "core/plugin/include/leeway/plugin.h"
#include "core/plugin/plugins.h"
#include "core/quality/outside_metrics.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class PluginLoading : public ::testing::Test {
protected:
    void put(const std::string& name, const std::string& bytes) const { must(writeFile(scratch.path() / name, bytes)); }

    [[nodiscard]] Plugins load(const char* mood) const {
        setenv("MOOD", mood, 1);
        return loadPlugins(std::vector{scratch.path(), scratch.path() / "absent"}, {});
    }

    std::string refusalOf(const std::string& bytes, const char* mood) {
        scratch = must(ScratchFolder::create());
        put("p.so", bytes);
        const Plugins plugins = load(mood);
        EXPECT_THAT(plugins.loaded, IsEmpty());
        return plugins.refused.size() == 1 ? toString(plugins.refused.front()) : "not one refusal";
    }

    [[nodiscard]] std::string moodyWith(const std::string& old, const std::string& changed) const {
        return std::string(moody).replace(moody.find(old), changed.size(), changed);
    }

    ScratchFolder scratch = must(ScratchFolder::create());
    std::string moody = must(readFile(LEEWAY_TEST_PLUGINS "/moody_plugin.so"));
};

TEST_F(PluginLoading, RunsNothingOfAFileThatItRefuses) {
    EXPECT_THAT(refusalOf(moodyWith(LEEWAY_PLUGIN_STAMP, "Leeway plugin, interface 77, for x;"), "aborts"),
                HasSubstr("p.so: the plugin is not loaded: it was built for version 77 of the plugin interface, and "
                          "this Leeway has version " LEEWAY_PLUGIN_INTERFACE "\n  build it again"));
    EXPECT_THAT(refusalOf(moodyWith(", for libstdc++;", ", for libc++;"), "aborts"), HasSubstr("built with libc++,"));
    EXPECT_THAT(refusalOf(moodyWith(LEEWAY_PLUGIN_STAMP, "Other"), "aborts"), HasSubstr("not a plugin for Leeway"));
    EXPECT_THAT(refusalOf(moody.substr(0, moody.size() / 2), "aborts"), HasSubstr("cut short"));
    EXPECT_THAT(refusalOf("", "aborts"), HasSubstr("not a 64-bit shared library"));
    EXPECT_THAT(refusalOf(must(readFile(LEEWAY_TEST_PLUGINS "/unlinked_plugin.so")), ""),
                HasSubstr("not loaded: undefined symbol: definedNowhere"));
}

TEST_F(PluginLoading, RefusesOneThatThrowsOrHasABadName) {
    EXPECT_THAT(refusalOf(moody, "throws"), HasSubstr("the plugin failed: not today"));
    EXPECT_THAT(refusalOf(moody, "nrmse"), HasSubstr("Leeway already has a metric named 'nrmse'"));
    EXPECT_THAT(refusalOf(moody, "psnr"), HasSubstr("Leeway already has a metric named 'psnr'"));
    EXPECT_THAT(refusalOf(moody, "<b>"), HasSubstr("a metric cannot be named '<b>'"));
}

TEST_F(PluginLoading, TheOthersLoadAndTheFirstKeepsAName) {
    put("a.so", "text");
    put("b.so", moody);
    put("c.so", moody);
    put("README.md", "");
    const Plugins plugins = load("rise");
    ASSERT_EQ(plugins.loaded.size(), 1);
    EXPECT_THAT(plugins.loaded.front().metrics, ElementsAre("rise"));
    ASSERT_EQ(plugins.refused.size(), 2);
    EXPECT_THAT(toString(plugins.refused.back()), HasSubstr("b.so already has a metric named 'rise'"));

    const auto arrayOf = [](std::vector<double> values) {
        return Array{ScalarType::F64, {2}, Blob(std::string(reinterpret_cast<const char*>(values.data()), 16))};
    };
    const Scoring second{.metric = savedMetricNamed("rise"), .region = {{1, 2}}};
    EXPECT_EQ(compare(arrayOf({1, 2}), arrayOf({9, 2.5}), second).error, 0.5);
    EXPECT_EQ(compare(arrayOf({1, 2}), arrayOf({1, 1}), second).error, std::nullopt);
}

TEST_F(PluginLoading, LooksOnlyWhereTheUserSays) {
    setenv("LEEWAY_PLUGIN_PATH", ":/one::/two", 1);
    EXPECT_THAT(pluginFolders(),
                ElementsAre("/one", "/two", userDataFolder().value() / "plugins",
                            fs::canonical(programFolder()) / "data/plugins", "/usr/local/share/leeway/plugins"));
    setenv("LEEWAY_PLUGIN_PATH", "", 1);
    EXPECT_THAT(pluginFolders(), IsEmpty());
}

} // namespace
} // namespace leeway::testing
