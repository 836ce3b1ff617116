#pragma once

#include "tests/trial.h"

#include <nlohmann/json.hpp>

namespace leeway::testing {

/// Runs the installed programs in a scratch folder, for a user who has installed the example plugin.
class Installed : public ::testing::Test {
protected:
    [[nodiscard]] ProcessResult run(const std::string& program, const Command& words) const {
        Command command{"env", "-u", "XDG_DATA_HOME", "-u", "LEEWAY_PLUGIN_PATH", "HOME=" + (stage / "home").string()};
        command.insert(command.end(), variables.begin(), variables.end());
        command.push_back(prefix / "bin" / program);
        command.insert(command.end(), words.begin(), words.end());
        return must(runProcess(command, scratch.path()));
    }

    [[nodiscard]] ProcessResult leeway(const Command& words) const { return run("leeway", words); }

    [[nodiscard]] nlohmann::json json(Command words, int status = 0) const {
        words.emplace_back("--json");
        const ProcessResult result = leeway(words);
        EXPECT_EQ(result.status, status) << result.errorOutput;
        return nlohmann::json::parse(result.output);
    }

    std::filesystem::path stage = std::filesystem::canonical(LEEWAY_STAGE);
    std::filesystem::path prefix = stage / "moved prefix";
    ScratchFolder scratch = must(ScratchFolder::create());
    /// With no card in sight, the backend is the emulator.
    Command variables{"LEEWAY_CUDA_ROOT=" LEEWAY_CUDA_ROOT, "LEEWAY_NVDISASM=", "CUDA_VISIBLE_DEVICES="};
};

} // namespace leeway::testing
