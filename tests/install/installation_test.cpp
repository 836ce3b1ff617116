#include "tests/install/installed.h"

#include <regex>
#include <set>

namespace leeway::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

std::set<std::string> matchesIn(const std::string& text, const char* pattern) {
    const std::regex expression(pattern, std::regex::multiline);
    return {std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {}};
}

/// Those that begin a line of a help text.
std::set<std::string> flagsInHelp(const std::string& help) {
    return matchesIn(help, "^  (?:-[a-zA-Z], ?)?(--[a-z0-9-]+)");
}

class Installation : public Installed {
protected:
    [[nodiscard]] std::string manPage(const std::string& program) const {
        std::string page = succeed({"gzip", "-dc", prefix / "share/man/man1" / (program + ".1.gz")}, {}).output;
        page = std::regex_replace(page, std::regex(R"(\\fR)"), " ");
        std::erase(page, '\\');
        return page;
    }

    /// What bash offers for the last of some words.
    [[nodiscard]] std::set<std::string> completionsOf(const Command& words) const {
        Command command{"bash", "-c",
                        R"(. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                           $(complete -p "${1##*/}" | grep -o '_leeway[a-z_]*') "$1" "${@: -1}" "${@: -2:1}"
                           printf '%s\n' "${COMPREPLY[@]}")",
                        prefix / "share/bash-completion/completions" / fs::path(words.front()).filename()};
        command.insert(command.end(), words.begin(), words.end());
        return matchesIn(succeed(command, scratch.path()).output, "^(.+)$");
    }

    [[nodiscard]] std::map<fs::path, fs::file_time_type> timesOfInstalledFiles() const {
        std::map<fs::path, fs::file_time_type> times;
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator(prefix))
            times[entry.path()] = entry.last_write_time();
        return times;
    }
};

TEST_F(Installation, FindsItsPartsWhereverItIsMoved) {
    const nlohmann::json found = json({"doctor"});
    EXPECT_EQ(found["can_run"], true);
    const nlohmann::json& checks = found["checks"];
    EXPECT_EQ(checks["programs"]["path"], (prefix / "lib/leeway").string());
    EXPECT_EQ(checks["samples"]["path"], (prefix / "share/leeway/sample-kernels").string());
    EXPECT_EQ(checks["trial"]["ok"], true);
    EXPECT_TRUE(fs::exists(checks["manual"]["path"].get<fs::path>() / "images/window.png"));
    EXPECT_EQ(found["plugins"]["loaded"][0]["techniques"][0], "lookup-table");
    EXPECT_EQ(found["plugins"]["loaded"][0]["metrics"][0], "p99");
}

TEST_F(Installation, RunsASampleAndWritesNothingBesideIt) {
    const auto before = timesOfInstalledFiles();
    const nlohmann::json result =
        json({"run", prefix / "share/leeway/sample-kernels/black-scholes/black-scholes.toml", "--set", "count=256",
              "--apply", "precision:price:to=f32:math=narrow", "--save", "mine.leeway"});
    EXPECT_GT(result["variant"]["error"], 0);
    EXPECT_LT(result["variant"]["error"], 1e-5);
    EXPECT_TRUE(fs::exists(scratch.path() / "mine.leeway"));
    EXPECT_EQ(timesOfInstalledFiles(), before);
}

TEST_F(Installation, HoldsNothingOfNvidias) {
    for (const auto& [path, time] : timesOfInstalledFiles()) {
        EXPECT_FALSE(path.filename().string().starts_with("libnv")) << path;
        EXPECT_TRUE(fs::canonical(path).string().starts_with(prefix.string())) << path;
    }
}

TEST_F(Installation, SaysHowToGetCuda) {
    must(writeFile(scratch.path() / "old/include/cuda.h", "#define CUDA_VERSION 12040\n"));
    variables.insert(variables.end(), {"LEEWAY_CUDA_ROOT=old", "XDG_DATA_HOME=/home/ann/my data"});
    const ProcessResult doctor = leeway({"doctor"});
    EXPECT_EQ(doctor.status, 3);
    EXPECT_THAT(
        doctor.output,
        AllOf(HasSubstr("/old is CUDA 12.4"), HasSubstr("--target '/home/ann/my data/leeway/cuda' nvidia-"),
              HasSubstr("sudo python3 -m pip install --upgrade --no-deps --target /usr/local/share/leeway/cuda"),
              HasSubstr("cannot run workloads")));
    EXPECT_EQ(json({"doctor"}, 3)["checks"]["toolkit"]["ok"], false);

    const ProcessResult run = leeway({"run", prefix / "share/leeway/sample-kernels/blur/blur.toml"});
    EXPECT_EQ(run.status, 3);
    EXPECT_THAT(run.errorOutput, AllOf(HasSubstr("/old is CUDA 12.4"), HasSubstr("'leeway doctor'")));
}

TEST_F(Installation, NeedsNoneOfTheToolkitsLibraries) {
    // NVIDIA's compiler wheels have no cuRAND.
    const fs::path whole = LEEWAY_CUDA_ROOT;
    const fs::path bare = scratch.path() / "bare";
    fs::create_directories(bare / "include");
    for (const char* folder : {".", "include"})
        for (const fs::directory_entry& entry : fs::directory_iterator(whole / folder))
            if (const std::string name = entry.path().filename(); name != "include" && !name.starts_with("curand"))
                fs::create_symlink(entry, bare / folder / name);
    variables.emplace_back("LEEWAY_CUDA_ROOT=bare");
    const ProcessResult run = leeway({"run", prefix / "share/leeway/sample-kernels/black-scholes/black-scholes.toml",
                                      "--set", "count=256", "--no-cache"});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.errorOutput, ::testing::Not(HasSubstr("was not found")));
}

// An empty or relative entry would load libraries from the folder of whatever workload the user is in.
TEST_F(Installation, NoProgramLooksForLibrariesInTheWorkingFolder) {
    for (const fs::directory_entry& entry : fs::directory_iterator(prefix / "lib/leeway")) {
        if (!entry.is_regular_file())
            continue;
        for (const fs::path& file : {entry.path(), programFolder() / entry.path().filename()})
            for (const std::string& path :
                 matchesIn(succeed({"readelf", "--dynamic", file}, {}).output, R"(PATH\).*\[(.*)\])"))
                EXPECT_THAT(path, ::testing::MatchesRegex("/[^:]*(:/[^:]*)*")) << file;
    }
}

TEST_F(Installation, TheWindowSaysThatItNeedsADisplay) {
    variables.insert(variables.end(), {"DISPLAY=", "WAYLAND_DISPLAY=", "QT_QPA_PLATFORM="});
    const ProcessResult window = run("leeway-gui", {});
    EXPECT_EQ(window.status, 2);
    EXPECT_THAT(window.errorOutput, HasSubstr("needs a display"));
    EXPECT_EQ(run("leeway-gui", {"--version"}).output, leeway({"--version"}).output);
}

TEST_F(Installation, TheManPageAndTheCompletionsHaveEveryCommandAndFlag) {
    const std::set<std::string> commands = matchesIn(leeway({"--help"}).output, "^  ([a-z]+) ");
    ASSERT_THAT(commands, IsSupersetOf({"doctor", "run", "capture", "lab", "report"}));
    EXPECT_THAT(completionsOf({"leeway", ""}), IsSupersetOf(commands));
    const std::string page = manPage("leeway");
    const std::string zsh = must(readFile(prefix / "share/zsh/site-functions/_leeway"));
    const auto part = [](const std::string& text, const std::string& start, const char* end) {
        const std::size_t at = text.find(start);
        return at == std::string::npos ? "" : text.substr(at, text.find(end, at + 1) - at);
    };
    for (const std::string& command : commands) {
        SCOPED_TRACE(command);
        const std::set<std::string> flags = flagsInHelp(leeway({command, "--help"}).output);
        EXPECT_EQ(completionsOf({"leeway", command, "--"}), flags);
        EXPECT_EQ(matchesIn(part(zsh, "\n" + command + ")", ";;\n"), "'\\*(--[a-z0-9-]+)"), flags);
        std::string section = part(page, ".SS leeway " + command, "\n.S");
        if (section.find("common options") != std::string::npos)
            section += part(page, ".SH COMMON OPTIONS", "\n.S");
        EXPECT_EQ(matchesIn(section + "\nfB--help", "^fB.*(--[a-z0-9-]+)"), flags);
    }

    const std::set<std::string> flags = flagsInHelp(run("leeway-gui", {"--help"}).output);
    ASSERT_THAT(flags, IsSupersetOf({"--apply", "--help"}));
    EXPECT_EQ(matchesIn(manPage("leeway-gui"), "^\\.B.* (--[a-z0-9-]+)"), flags);
    EXPECT_THAT(completionsOf({prefix / "bin/leeway-gui", "--"}), IsSupersetOf(flags));
}

TEST_F(Installation, CompletesValuesByTheirKind) {
    for (const char* file : {"my work.toml", "mine.leeway", "main.cu", "more/x", "one.lab.toml", "other.toml"})
        must(writeFile(scratch.path() / file, ""));
    EXPECT_THAT(completionsOf({"leeway", "run", "m"}), ElementsAre("mine.leeway", "more", "my work.toml"));
    EXPECT_THAT(completionsOf({"leeway", "report", "m"}), ElementsAre("mine.leeway", "more"));
    EXPECT_THAT(completionsOf({"leeway", "lab", "o"}), ElementsAre("one.lab.toml"));
    EXPECT_THAT(completionsOf({"leeway", "run", "--save-outputs", "m"}), ElementsAre("more"));
    EXPECT_THAT(completionsOf({"leeway", "run", "--device", "h100-s"}), ElementsAre("h100-sxm"));
    EXPECT_THAT(completionsOf({"leeway", "run", "--seed", "m"}), ElementsAre());
}

} // namespace
} // namespace leeway::testing
