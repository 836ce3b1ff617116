// Searches and fault campaigns as a user starts them on other machines, held to what this one finds.

#include "tests/remote/servers/slurm_cluster.h"
#include "tests/remote/servers/ssh_server.h"
#include "tests/remote/small_workload.h"
#include "tests/testing.h"

#include <nlohmann/json.hpp>

namespace leeway {
namespace {

using namespace leeway::testing;
using nlohmann::json;

class RemoteCommands : public ::testing::Test {
protected:
    [[nodiscard]] ProcessResult start(Command words, const Command& backend) const {
        words.insert(words.begin(), programFolder() / "leeway");
        words.insert(words.end(), {workload, "--json", "--no-cache"});
        words.insert(words.end(), backend.begin(), backend.end());
        return must(runProcess(words));
    }

    [[nodiscard]] json reportOf(const Command& words, const Command& backend) const {
        const ProcessResult ran = start(words, backend);
        if (ran.status != 0)
            throw std::runtime_error(ran.errorOutput);
        return json::parse(ran.output);
    }

    [[nodiscard]] Command slurm(const Command& more = {}) const {
        Command words{"--backend", "slurm", "--slurm-tasks", "2", "--slurm-folder", lab.folder() / "shared"};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    /// Gives the report, whose first approximate plan must have the error that the local emulator gives it.
    json search(const Command& backend, const char* basis) const {
        json report = reportOf({"explore", "--max-error", "20%", "--techniques", "perforate-loop", "--max-plans", "6",
                                "--unseen-seeds", "1"},
                               backend);
        bool isCompared = false;
        for (const json& row : report["results"]) {
            EXPECT_NE(row["status"], "lost") << row;
            if (row["plan"].size() != 1 || row["own_error"].is_null() || std::exchange(isCompared, true))
                continue;
            EXPECT_EQ(row["time_basis"], basis);
            EXPECT_GT(row["speedup"], 0);
            const json local = reportOf({"run", "--apply", row["plan"][0]}, {"--backend", "emulator"});
            EXPECT_NEAR(row["own_error"].get<double>(), local["variant"]["error"].get<double>(), 1e-9);
        }
        EXPECT_TRUE(isCompared) << report["results"];
        return report;
    }

    Lab lab;
    std::filesystem::path workload = writeSmallWorkload(lab.folder());
};

TEST_F(RemoteCommands, ASearchOverSsh) {
    const SshServer server(lab);
    EXPECT_EQ(search({"--backend", "ssh://ada"}, "measured")["backend"], "ssh://ada");
    EXPECT_EQ(server.connections(), 1);
}

TEST_F(RemoteCommands, ASearchOnCpuNodes) {
    const SlurmCluster cluster(lab);
    const json report = search(slurm(), "modelled");
    EXPECT_EQ(report["backend"], "slurm");
    EXPECT_LE(report["best"]["error"], 0.2);
    EXPECT_NE(cluster.tasks("%i", "all"), "");
}

TEST_F(RemoteCommands, ASearchOnGpuNodes) {
    const SlurmCluster cluster(lab);
    EXPECT_EQ(search(slurm({"--slurm-gpu"}), "measured")["backend"], "slurm");
    EXPECT_GE(countOf(cluster.tasks("%b", "all"), "gpu:1"), 2);
}

TEST_F(RemoteCommands, AFaultCampaignOnCpuNodes) {
    const SlurmCluster cluster(lab);
    const Command campaign{"faults", "--runs", "200", "--seed", "3"};
    const json spread = reportOf(campaign, slurm({"--partition", "lab", "--account", "physics"}));
    const json local = reportOf(campaign, {"--backend", "emulator"});
    EXPECT_EQ(spread["runs"], 200);
    for (const char* key : {"masked", "corrupted", "crashed", "hung", "sites"})
        EXPECT_EQ(spread[key], local[key]) << key;
    EXPECT_THAT(cluster.tasks("%P %a", "all"), ::testing::StartsWith("lab physics\nlab physics\n"));
}

TEST_F(RemoteCommands, MistakesAreBadInput) {
    for (const auto& [backend, why] :
         {std::pair{Command{"--backend", "emulator", "--partition", "gpu"}, "it needs --backend slurm"},
          {{"--backend", "emulator", "--slurm-gpu"}, "it needs --backend slurm"},
          {{"--backend", "ssh://-oProxyCommand=x"}, "is not a host name"},
          {{"--backend", "ssh:gpu"}, "write ssh://[USER@]HOST[:PORT]"},
          {slurm({"--slurm-option", "wrap=id"}), "'wrap' is not an option"}}) {
        const ProcessResult ran = start({"run"}, backend);
        EXPECT_EQ(ran.status, 2);
        EXPECT_THAT(ran.errorOutput, ::testing::HasSubstr(why));
    }
}

} // namespace
} // namespace leeway
