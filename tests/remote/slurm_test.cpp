// The slurm backend against a real Slurm, with the driver's test double for the node's cards.

#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/slurm/slurm_backend.h"
#include "tests/remote/remote_jobs.h"
#include "tests/remote/servers/slurm_cluster.h"

#include <csignal>
#include <set>
#include <thread>

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
namespace fs = std::filesystem;

class Slurm : public ::testing::Test {
protected:
    /// The tasks that have a parcel in hand, each as `PARCEL@TASK`.
    [[nodiscard]] std::vector<std::string> claims() const {
        const std::vector<std::string> leases = remote::namesIn(options.folder);
        return leases.empty() ? leases : remote::namesIn(options.folder / leases.front() / "taken");
    }

    void awaitCleaning() const {
        await("the jobs and the folder to go",
              [&] { return fs::is_empty(options.folder) && cluster.tasks("%i").empty(); });
    }

    /// Puts a script in front of one of Slurm's commands, as a site does. In it, `real` is the command, `once` is true
    /// only the first time, and `silence` fails as the command does when the controller is too busy.
    void wrap(const std::string& command, const std::string& script) {
        const fs::path file = lab.folder() / "site" / command;
        must(writeFile(file, R"(#!/bin/bash
real() { PATH=${PATH//"${0%/*}:"/} "${0##*/}" "$@"; }
once() { mkdir "$0.once" 2>/dev/null; }
silence() { echo "${0##*/}: error: Socket timed out on send/recv operation" >&2; exit 1; }
)" + script + '\n'));
        fs::permissions(file, fs::perms::owner_all);
        lab.prependTo("PATH", file.parent_path());
    }

    Lab lab;
    SlurmCluster cluster{lab};
    RemoteJobs jobs;
    SlurmOptions options{.folder = lab.folder() / awkwardName, .tasks = 2};
};

TEST_F(Slurm, SpreadsABatchAsAnArrayWithTheUsersOptionsAndCleansUp) {
    lab.setVariable("SQUEUE_PARTITION", "closed");
    options.partition = "lab";
    options.account = "physics";
    options.others = {"time=7", "comment=" + awkwardName};
    std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    EXPECT_FALSE(backend->gpu());
    EXPECT_EQ(backend->width(), 2);

    const auto results =
        backend->run(std::vector{jobs.axpy(2), jobs.storeToNull(), jobs.axpy(3), jobs.axpy(4)}, {}, {});
    expectAxpyOf(2, results.at(0));
    EXPECT_EQ(results.at(1).error().kind, ErrorKind::KernelFault);
    expectAxpyOf(3, results.at(2));
    expectAxpyOf(4, results.at(3));
    // The next batch goes to the same tasks.
    expectAxpyOf(5, backend->run(std::vector{jobs.axpy(5)}, {}, {}).at(0));
    EXPECT_THAT(cluster.tasks("%K", "all"), MatchesRegex("0\n1\n|1\n0\n"));
    const std::string line = "lab physics 7:00 " + awkwardName + '\n';
    EXPECT_EQ(cluster.tasks("%P %a %l %k", "all"), line + line);

    EXPECT_FALSE(holdsFileNamed(lab.folder(), "ran"));
    backend.reset();
    awaitCleaning();
}

TEST_F(Slurm, AKilledTaskCostsNothingAndTimedJobsShareACard) {
    options.onGpus = true;
    options.tasks = 1;
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    EXPECT_EQ(backend->gpu()->name, "Test Double");
    EXPECT_THAT(cluster.tasks("%b", "all"), HasSubstr("gpu:1"));

    std::shared_ptr<void> card = lab.holdCard();
    const auto killOnce = [&](const Progress&) {
        if (const std::vector<std::string> taken = claims(); card && !taken.empty()) {
            cluster.cancel(taken.front().substr(taken.front().find('@') + 1), false);
            await("the task to end", [&] { return cluster.tasks("%i", "PD,R,CG").empty(); });
            card.reset();
        }
    };
    const auto results =
        backend->run(std::vector{jobs.axpy(2, JobGoal::OutputsAndTime), jobs.axpy(3), jobs.timedNothing()}, {},
                     {.onProgress = killOnce});
    expectAxpyOf(2, results.at(0));
    expectAxpyOf(3, results.at(1));
    EXPECT_FLOAT_EQ(must(results.at(2)).time->medianMs, 0.001);
    EXPECT_THAT(lab.cardLog(), MatchesRegex("(start\n)+(graph axpy\ngraph bounded\n)+"));
    EXPECT_EQ(countOf(cluster.tasks("%T", "all"), "CANCELLED"), 1);
}

TEST_F(Slurm, EachVariantIsTimedBesideItsOwnCopyOfTheBaseline) {
    options.others = {"gres=gpu:1"};
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    const Job baseline = jobs.timedNothing();
    const std::vector batch{jobs.axpy(2, JobGoal::OutputsAndTime), baseline, jobs.axpy(3, JobGoal::OutputsAndTime),
                            baseline};
    // The card is held until there is a task for each pair.
    std::shared_ptr<void> card = lab.holdCard();
    const auto release = [&](const Progress&) {
        if (countOf(cluster.tasks("%T"), "RUNNING") == 2)
            card.reset();
    };
    const auto results = backend->run(batch, {}, {.onProgress = release});
    expectAxpyOf(2, results.at(0));
    expectAxpyOf(3, results.at(2));
    EXPECT_TRUE(must(results.at(1)).time && must(results.at(3)).time);
    EXPECT_THAT(lab.cardLog(), MatchesRegex("(start\n|graph axpy\n(start\n)*graph bounded\n)+"));
}

TEST_F(Slurm, AJobWhoseTasksKeepDyingIsGivenUpAndTheRestAreKept) {
    options.tasks = 1;
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    std::set<std::string> killed;
    const auto killEach = [&](const Progress& progress) {
        for (const std::string& claim : progress.fraction > 0 ? claims() : std::vector<std::string>())
            if (killed.insert(claim).second)
                cluster.cancel(claim.substr(claim.find('@') + 1), killed.size() == 2);
    };
    const auto results =
        backend->run(std::vector{jobs.axpy(2), jobs.spin()}, {.timeout = Seconds(500)}, {.onProgress = killEach});
    expectAxpyOf(2, results.at(0));
    EXPECT_THAT(errorOf(results.at(1)), HasSubstr("3 Slurm tasks ended while they ran this job"));
    EXPECT_EQ(killed.size(), 3);
}

TEST_F(Slurm, AStopCancelsTheJobsAndKeepsWhatIsFinished) {
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    std::stop_source stop;
    const Control control{stop.get_token(), [&](const Progress& progress) {
                              if (progress.fraction > 0)
                                  stop.request_stop();
                          }};
    const auto results = backend->run(std::vector{jobs.axpy(2), jobs.spin()}, {.timeout = Seconds(500)}, control);
    expectAxpyOf(2, results.at(0));
    EXPECT_EQ(results.at(1).error().kind, ErrorKind::Cancelled);
    awaitCleaning();
    expectAxpyOf(3, backend->run(std::vector{jobs.axpy(3)}, {}, {}).at(0));
}

TEST_F(Slurm, SaysWhyJobsWaitAreRefusedOrCannotStart) {
    options.partition = "closed";
    std::stop_source stop;
    const Control control{stop.get_token(), [&](const Progress& progress) {
                              if (progress.stage == "waiting in Slurm's queue (PartitionDown)")
                                  stop.request_stop();
                          }};
    EXPECT_EQ(errorOf(must(makeSlurmBackend(options))->run(std::vector{jobs.axpy(2)}, {}, control).at(0)), "stopped");

    options.partition = "lab --wrap=touch${IFS}ran";
    EXPECT_THAT(errorOf(makeSlurmBackend(options)), HasSubstr("invalid partition specified: lab --wrap="));

    options.partition = "";
    options.onGpus = true;
    lab.setVariable("LEEWAY_DOUBLE_TROUBLE", "no-card");
    EXPECT_THAT(errorOf(makeSlurmBackend(options)), AllOf(HasSubstr("3 Slurm job arrays ended without starting"),
                                                          HasSubstr("there is no usable NVIDIA card")));
    EXPECT_EQ(lab.cardLog(), "start\nstart\nstart\n");
    awaitCleaning();
}

TEST_F(Slurm, BearsWithAControllerThatDoesNotAnswer) {
    options.partition = "closed";
    wrap("squeue", R"(once && silence; [[ $1 == --name=* ]] && echo "CLUSTER: test"; real "$@")");
    wrap("scancel", R"(once && silence; real "$@")");
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    // The first array is lost on its way, and of the second only the answer.
    wrap("sbatch", R"(once || real "$@"; silence)");
    std::stop_source stop;
    std::set<std::string> stages;
    const Control control{stop.get_token(), [&](const Progress& progress) {
                              stages.insert(progress.stage);
                              if (progress.stage != "waiting for Slurm to answer")
                                  stop.request_stop();
                          }};
    EXPECT_EQ(errorOf(backend->run(std::vector{jobs.axpy(2)}, {}, control).at(0)), "stopped");
    EXPECT_THAT(stages, ::testing::ElementsAre("waiting for Slurm to answer",
                                               ::testing::StartsWith("waiting in Slurm's queue")));
    awaitCleaning();
    EXPECT_EQ(cluster.tasks("%T", "all"), "CANCELLED\n");
}

TEST_F(Slurm, KeepsWhatWasFinishedWhileACommandHung) {
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    wrap("sbatch", R"(real "$@"; exec sleep 500)");
    std::stop_source stop;
    const std::jthread user([&] {
        const fs::path done = options.folder / remote::namesIn(options.folder).front() / "done";
        EXPECT_NO_THROW(await("the result", [&] { return !remote::namesIn(done).empty(); }));
        stop.request_stop();
    });
    expectAxpyOf(2, backend->run(std::vector{jobs.axpy(2)}, {}, {stop.get_token()}).at(0));
}

TEST_F(Slurm, AFolderThatCannotBeWrittenIsNotTheJobsFault) {
    const std::shared_ptr<Backend> backend = must(makeSlurmBackend(options));
    must(writeFile(options.folder / remote::namesIn(options.folder).front() / "jobs/blobs", ""));
    const Result<JobResult> result = backend->run(std::vector{jobs.axpy(2)}, {}, {}).at(0);
    ASSERT_THAT(errorOf(result), HasSubstr("cannot write the file"));
    EXPECT_EQ(result.error().kind, ErrorKind::BackendFailure);
}

TEST(SlurmLimits, AnArrayThatIsTooLargeIsMadeSmaller) {
    Lab lab;
    const SlurmCluster cluster(lab, "MaxArraySize=2\n");
    const auto results =
        must(makeSlurmBackend({.folder = lab.folder() / "shared"}))->run(std::vector(3, RemoteJobs().axpy(2)), {}, {});
    for (const Result<JobResult>& result : results)
        expectAxpyOf(2, result);
}

TEST_F(Slurm, TheJobsGoWithTheCommandHoweverItEnds) {
    for (const int signal : {SIGINT, SIGKILL}) {
        const int command =
            lab.start(lab.folder() / "leeway.log",
                      {programFolder() / "leeway", "run", sourcePath("sample-kernels/blur/blur.toml"), "--backend",
                       "slurm", "--slurm-gpu", "--partition", "closed", "--slurm-folder", options.folder});
        await("the job to be queued", [&] { return cluster.tasks("%P") == "closed\n"; });
        kill(command, signal);
        awaitCleaning();
    }
    EXPECT_EQ(cluster.tasks("%T", "all"), "CANCELLED\nCANCELLED\n");
}

} // namespace
} // namespace leeway
