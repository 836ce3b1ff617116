// The ssh backend against a real sshd, with the driver's test double for the server's card.

#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/ssh/ssh_backend.h"
#include "tests/remote/remote_jobs.h"
#include "tests/remote/servers/ssh_server.h"

#include <future>

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
namespace fs = std::filesystem;

class Ssh : public ::testing::Test {
protected:
    static Result<std::shared_ptr<Backend>> connect(const std::string& address, const Control& control = {}) {
        return makeSshBackend(must(SshAddress::parse(address)), control, std::array{Seconds(0), Seconds(0)});
    }

    /// Whether a batch on the server has this file.
    [[nodiscard]] bool serverHas(const std::string& file) const {
        return std::ranges::any_of(remote::namesIn(server.store() / "batches"), [&](const std::string& batch) {
            return exists(server.store() / "batches" / batch / file);
        });
    }

    /// A job with a buffer of its own beside those of its kernel.
    [[nodiscard]] static Job with(Job job, const std::string& bytes, bool isOutput) {
        job.buffers.push_back({"large",
                               ScalarType::U8,
                               {bytes.size()},
                               Array{ScalarType::U8, {bytes.size()}, Blob(bytes)},
                               "",
                               isOutput});
        return job;
    }

    Lab lab;
    SshServer server{lab};
    RemoteJobs jobs;
};

TEST_F(Ssh, RunsABatchAsTheUserAndInTheFolderOfTheAddress) {
    const fs::path forwarded = lab.folder() / "forwarded";
    server.configureClient("Host gpu\nLocalForward " + forwarded.string() +
                           " 127.0.0.1:" + std::to_string(server.port()) + "\nRequestTTY force\nRemoteCommand tmux\n");
    const fs::path folder = server.home() / awkwardName;
    const std::string address = "ssh://ada@gpu:" + std::to_string(server.port()) + folder.string();
    const std::shared_ptr<Backend> backend = must(connect(address));
    EXPECT_EQ(backend->name(), address);
    EXPECT_EQ(backend->gpu()->name, "Test Double");

    const auto results = backend->run(
        std::vector{jobs.axpy(2, JobGoal::OutputsAndTime), jobs.storeToNull(), jobs.axpy(3), jobs.timedNothing()}, {},
        {});
    expectAxpyOf(2, results.at(0));
    EXPECT_EQ(results.at(1).error().kind, ErrorKind::KernelFault);
    expectAxpyOf(3, results.at(2));
    EXPECT_FLOAT_EQ(must(results.at(3)).time->medianMs, 0.001);
    EXPECT_THAT(lab.cardLog(), HasSubstr("graph axpy\ngraph bounded\ngraph axpy\ngraph bounded\n"));

    EXPECT_TRUE(holdsFileNamed(folder, "leeway-cuda-runner"));
    await("the batch to be removed",
          [&] { return remote::namesIn(folder / server.store().filename() / "batches").empty(); });
    EXPECT_FALSE(holdsFileNamed(lab.folder(), "ran"));
    EXPECT_FALSE(exists(forwarded));
}

TEST_F(Ssh, SendsTheRunnerAndEachBufferOnce) {
    const std::string large(100'000, 'x');
    // What arrives again is written again, as a new file.
    const fs::path kept = lab.folder() / "kept";
    int copies = 0;
    const Control control{.onProgress = [&](const Progress& p) { copies += p.stage == "copying the runner" ? 1 : 0; }};
    for (int connection = 0; connection < 2; ++connection) {
        const std::shared_ptr<Backend> backend = must(connect("ssh://ada", control));
        for (const double a : {2, 3}) {
            expectAxpyOf(a, backend->run(std::vector(2, with(jobs.axpy(a), large, false)), {}, control).at(1));
            const fs::path blob = server.store() / "blobs" / contentHash(large);
            if (!exists(kept))
                fs::create_hard_link(blob, kept);
            EXPECT_TRUE(fs::equivalent(blob, kept));
        }
    }
    EXPECT_EQ(copies, 1);
    EXPECT_EQ(server.connections(), 2);
}

TEST_F(Ssh, TwoUsersTakeTurnsAndWaitingIsNotTimed) {
    const SshServer other(lab, "bob");
    const std::array backends{must(connect("ssh://ada")), must(connect("ssh://bob"))};
    const std::array batches{std::vector(3, jobs.axpy(2, JobGoal::Time)), std::vector(3, jobs.timedNothing())};
    const RunOptions options{.timeout = Seconds(4)};
    std::array<std::atomic<bool>, 2> waits{};
    std::array<std::future<std::vector<Result<JobResult>>>, 2> results;
    {
        const std::shared_ptr<void> card = lab.holdCard();
        for (const int user : {0, 1})
            results[user] = std::async(std::launch::async, [&, user] {
                const auto note = [&](const Progress& p) { waits[user] = p.stage == "waiting for the card"; };
                return backends[user]->run(batches[user], options, {.onProgress = note});
            });
        await("both to wait", [&] { return waits[0] && waits[1]; });
        std::this_thread::sleep_for(options.timeout * 1.1);
        EXPECT_EQ(lab.cardLog(), "start\nstart\n");
    }
    for (auto& batch : results)
        for (const Result<JobResult>& result : batch.get())
            EXPECT_TRUE(must(result).time);
    EXPECT_THAT(lab.cardLog(), MatchesRegex("start\nstart\n((graph axpy\n)+(graph bounded\n)+|"
                                            "(graph bounded\n)+(graph axpy\n)+)"));
}

TEST_F(Ssh, AStopFreesTheCardAndTheBackendGoesOn) {
    const std::shared_ptr<Backend> backend = must(connect("ssh://ada"));
    std::stop_source stop;
    const Control control{stop.get_token(), [&](const Progress&) {
                              if (serverHas("results/0.result.json"))
                                  stop.request_stop();
                          }};
    const auto results = backend->run(std::vector{jobs.axpy(2), jobs.spin()}, {.timeout = Seconds(500)}, control);
    EXPECT_EQ(results.at(1).error().kind, ErrorKind::Cancelled);
    std::ignore = lab.holdCard();
    expectAxpyOf(5, backend->run(std::vector{jobs.axpy(5)}, {}, {}).at(0));
}

TEST_F(Ssh, ResultsThatWereOnTheirWayAreFetchedAndNotMadeAgain) {
    const std::shared_ptr<Backend> backend = must(connect("ssh://ada"));
    // More than the connection holds while nothing reads from it.
    const std::string large(8'000'000, 'x');
    std::string logAtDrop;
    const auto dropOnce = [&](const Progress& progress) {
        if (progress.stage != "running" || !logAtDrop.empty())
            return;
        await("the result", [&] { return serverHas("results/0.result.json"); });
        logAtDrop = lab.cardLog();
        server.dropConnections();
    };
    const auto results = backend->run(std::vector{with(jobs.axpy(2, JobGoal::OutputsAndTime), large, true)}, {},
                                      {.onProgress = dropOnce});
    expectAxpyOf(2, results.at(0));
    EXPECT_TRUE(results[0]->outputs.at("large").data.text() == large);
    EXPECT_EQ(server.connections(), 2);
    EXPECT_THAT(logAtDrop, HasSubstr("graph axpy"));
    EXPECT_EQ(lab.cardLog(), logAtDrop);
}

TEST_F(Ssh, AConnectionLostWhileSendingIsMadeAgain) {
    const std::shared_ptr<Backend> backend = must(connect("ssh://ada"));
    const auto dropOnce = [&](const Progress& progress) {
        if (progress.stage == "sending" && server.connections() == 1)
            server.dropConnections();
    };
    const Job job = with(jobs.axpy(2), std::string(3'000'000, 'x'), false);
    expectAxpyOf(2, backend->run({&job, 1}, {}, {.onProgress = dropOnce}).at(0));
    EXPECT_EQ(server.connections(), 2);
}

TEST_F(Ssh, AServerThatStaysDownCostsOnlyWhatWasUnfinished) {
    const std::shared_ptr<Backend> backend = must(connect("ssh://ada"));
    int signsOfLife = 0;
    // Of the signs that are read once the result is there, the third was sent after it.
    const auto shutDown = [&](const Progress& progress) {
        if (progress.stage == "running" && serverHas("results/0.result.json") && ++signsOfLife == 3)
            server.shutDown();
    };
    const auto results =
        backend->run(std::vector{jobs.axpy(2), jobs.spin()}, {.timeout = Seconds(500)}, {.onProgress = shutDown});
    expectAxpyOf(2, results.at(0));
    EXPECT_THAT(errorOf(results.at(1)), AllOf(HasSubstr("cannot log in to ada"), HasSubstr("Connection refused")));
    EXPECT_EQ(server.connections(), 3);
}

TEST_F(Ssh, NeverPromptsAndSaysWhatToDo) {
    const fs::path asker = server.clientFile("asker");
    must(writeFile(asker, "#!/bin/sh\ntouch \"$0-ran\"\n"));
    fs::permissions(asker, fs::perms::owner_all);
    lab.setVariable("SSH_ASKPASS", asker.c_str());
    lab.setVariable("SSH_ASKPASS_REQUIRE", "force");
    server.configureClient("Host behind\nProxyJump ada\n");

    EXPECT_THAT(errorOf(connect("ssh://ada/dev/null/x")),
                AllOf(HasSubstr("cannot start the runner on ada"), HasSubstr("Not a directory")));
    fs::remove(server.clientFile("key"));
    EXPECT_THAT(errorOf(connect("ssh://ada")), AllOf(HasSubstr("Permission denied"), HasSubstr("ssh-copy-id")));
    fs::remove(server.clientFile("known_hosts"));
    EXPECT_THAT(errorOf(connect("ssh://ada@gpu")), HasSubstr("run `ssh -l ada gpu` once in a terminal"));
    EXPECT_THAT(errorOf(connect("ssh://behind")), HasSubstr("run `ssh behind` once in a terminal"));
    EXPECT_FALSE(exists(server.clientFile("asker-ran")));
    EXPECT_THAT(lab.cardLog(), IsEmpty());
}

TEST_F(Ssh, GoesThroughAJumpHostOrAnOpenMasterConnection) {
    const fs::path socket = lab.folder() / "master";
    server.configureClient("Host behind\nUser ada\nProxyJump ada\nHost shared\nUser ada\nControlPath " +
                           socket.string() + '\n');
    expectAxpyOf(2, must(connect("ssh://behind"))->run(std::vector{jobs.axpy(2)}, {}, {}).at(0));

    lab.start(lab.folder() / "master.log", {"ssh", "-M", "-N", "shared"});
    await("the master connection", [&] { return exists(socket); });
    fs::remove(server.clientFile("key"));
    expectAxpyOf(3, must(connect("ssh://shared"))->run(std::vector{jobs.axpy(3)}, {}, {}).at(0));
}

TEST_F(Ssh, SaysWhyTheServersCardCannotBeUsed) {
    must(writeFile(server.home() / ".bashrc", "export LEEWAY_DOUBLE_TROUBLE=old-driver\n"));
    EXPECT_THAT(errorOf(connect("ssh://ada")), HasSubstr("on ada, the NVIDIA driver supports CUDA 12.4"));
}

} // namespace
} // namespace leeway
