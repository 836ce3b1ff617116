// The parts that need no server.

#include "core/remote/slurm_options.h"
#include "core/remote/ssh_address.h"
#include "gpu-backends/cuda/cuda_backend.h"
#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/far/server_store.h"
#include "gpu-backends/remote/ssh_protocol.h"
#include "tests/remote/remote_jobs.h"
#include "tests/remote/servers/lab.h"

namespace leeway {
namespace {

using namespace leeway::testing;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::UnorderedElementsAre;
namespace fs = std::filesystem;

TEST(SshAddress, HasAUserAHostAPortAndAFolder) {
    for (const auto& [text, address] : std::vector<std::pair<std::string, SshAddress>>{
             {"ssh://gpu_1", {.host = "gpu_1"}},
             {"ssh://ada@gpu-1.example:2222", {"ada", "gpu-1.example", 2222}},
             {"ssh://ada@uni.example@gpu", {"ada@uni.example", "gpu"}},
             {"ssh://[::1]:22", {"", "::1", 22}},
             {"ssh://gpu/scratch/a b@c:d", {.host = "gpu", .folder = "/scratch/a b@c:d"}}}) {
        EXPECT_EQ(must(SshAddress::parse(text)), address) << text;
        EXPECT_EQ(address.text(), text);
    }
    EXPECT_EQ(must(SshAddress::parse("ssh://gpu/")).text(), "ssh://gpu");
}

TEST(SshAddress, RefusesWhatAShellOrSshWouldReadAsMore) {
    for (const std::string name :
         {"-oProxyCommand=x", "-v", "a b", "a'b", "a\"b", "$(id)", "`id`", "a;b", "%h", "a\nb"}) {
        EXPECT_THAT(errorOf(SshAddress::parse("ssh://" + name)), HasSubstr("is not a host name")) << name;
        EXPECT_THAT(errorOf(SshAddress::parse("ssh://" + name + "@gpu")), HasSubstr("is not a user name")) << name;
    }
    for (const auto& [text, why] : {std::pair{"ssh://", "has no host name"},
                                    {"ssh://@gpu", "has no user name"},
                                    {"ssh://ada:secret@gpu", "cannot hold a password"},
                                    {"ssh://gpu:0", "'0' is not a port"},
                                    {"ssh://gpu:65536", "is not a port"},
                                    {"ssh://gpu:22 -v", "is not a port"},
                                    {"ssh://gpu:", "is not a port"},
                                    {"ssh://::1", "goes in brackets"},
                                    {"ssh://gpu/a\nb", "line break"}})
        EXPECT_THAT(errorOf(SshAddress::parse(text)), HasSubstr(why)) << text;
}

TEST(SlurmOptions, EachIsOneWord) {
    const SlurmOptions options{.partition = "-p x --wrap=y", .account = "$(id)", .others = {"--time=30", "exclusive"}};
    EXPECT_THAT(must(options.sbatchFlags()),
                ElementsAre("--time=30", "--exclusive", "--partition=-p x --wrap=y", "--account=$(id)"));
    EXPECT_FALSE(options.wantsGpus());
}

TEST(SlurmOptions, AskForOneCardUnlessTheUserHas) {
    EXPECT_THAT(must(SlurmOptions{.onGpus = true}.sbatchFlags()), ElementsAre("--gres=gpu:1"));
    EXPECT_THAT(must(SlurmOptions{.onGpus = true, .others = {"gres=nvme:1"}}.sbatchFlags()),
                ElementsAre("--gres=nvme:1,gpu:1"));
    for (const std::string option : {"gres=gpu:a100:1", "gpus=1"}) {
        EXPECT_TRUE(SlurmOptions{.others = {option}}.wantsGpus());
        EXPECT_THAT(must(SlurmOptions{.onGpus = true, .others = {option}}.sbatchFlags()), ElementsAre("--" + option));
    }
}

TEST(SlurmOptions, RefuseWhatWouldChangeTheJob) {
    for (const auto& [option, why] : {std::pair{"wrap=id", "'wrap' is not an option that Leeway passes"},
                                      {"wra=id", "is not an option"},
                                      {"output=%j", "is not an option"},
                                      {"-t 30", "by its long name"},
                                      {"tim=30", "did you mean 'time'?"},
                                      {"time", "has no value"},
                                      {"time=", "has no value"},
                                      {"comment=a\n#SBATCH -x", "line break"}})
        EXPECT_THAT(errorOf(SlurmOptions{.others = {option}}.sbatchFlags()), HasSubstr(why)) << option;
    EXPECT_THAT(errorOf(SlurmOptions{.tasks = 0}.sbatchFlags()), HasSubstr("from 1 to 1000"));
}

TEST(SshProtocol, AMessageIsTakenOnlyWhenItIsWhole) {
    const std::string stream = "F blobs/0f 4\na\n b. running 0\n";
    std::string received;
    std::vector<std::string> taken;
    for (const char byte : stream)
        if (const auto message = must(remote::Message::takeFrom(received += byte)))
            taken.push_back(message->header() + message->body);
    EXPECT_THAT(taken, ElementsAre("F blobs/0f 4\na\n b", ". running 0\n"));
}

TEST(SshProtocol, AFileCannotLeaveItsFolder) {
    for (const std::string name : {"../x", "/x", "blobs/../../x", "blobs/", "..", "a b"}) {
        std::string received = "F " + name + " 0\n";
        EXPECT_THAT(errorOf(remote::Message::takeFrom(received)), HasSubstr("garbled")) << name;
    }
}

TEST(SshProtocol, TimedJobsAreFinishedOnlyTogether) {
    const remote::BatchOrder order{Seconds(1), {{"a", false}, {"b", true}, {"c", true}, {"d", false}}};
    const auto left = [&](std::string_view finished) {
        std::string names;
        const auto rest = order.without([&](const std::string& job) { return finished.find(job) != finished.npos; });
        for (const auto& job : rest.jobs)
            names += job.name;
        return names;
    };
    EXPECT_EQ(left("ab"), "bcd");
    EXPECT_EQ(left("bc"), "ad");
}

TEST(ServerStore, AsksAgainForADamagedBlobAndTrimsOnlyWhatIsOld) {
    const ScratchFolder folder = must(ScratchFolder::create());
    const auto put = [&](const fs::path& file, const std::string& bytes, int hoursOld) {
        must(writeFile(folder.path() / file, bytes));
        for (const fs::path& path : {file, file.parent_path()})
            fs::last_write_time(folder.path() / path, fs::file_time_type::clock::now() - std::chrono::hours(hoursOld));
    };
    const std::string used = contentHash("used");
    const std::string damaged = contentHash("whole");
    put("blobs/" + used, "used", 9);
    put("blobs/" + damaged, "hole", 2);
    put("blobs/old", "gone", 5);
    put("batches/lost/job", "", 25);
    put("batches/live/job", "", 1);
    remote::ServerStore store(folder.path());
    EXPECT_THAT(store.lacking({used, damaged, "00"}), ElementsAre(damaged, "00"));
    store.trim(8);
    EXPECT_THAT(remote::namesIn(folder.path() / "blobs"), UnorderedElementsAre(used, damaged));
    EXPECT_THAT(remote::namesIn(folder.path() / "batches"), ElementsAre("live"));
    store.trim(0);
    EXPECT_THAT(remote::namesIn(folder.path() / "blobs"), ElementsAre(used));
}

TEST(SharedCard, ASuspendedClientHoldsUpNobody) {
    Lab lab;
    for (const auto& [name, value] : lab.cardVariables())
        lab.setVariable(name, value.c_str());
    const RemoteJobs jobs;
    const std::shared_ptr<Backend> backend = must(makeCudaBackend());
    const auto runSuspended = [&](const std::vector<Job>& batch) {
        // The second report is the runner's first, so it has the card by then. Nothing reads from it meanwhile.
        int reports = 0;
        const auto suspend = [&](const Progress&) {
            if (++reports == 2)
                std::ignore = lab.holdCard();
        };
        auto results = backend->run(batch, {.timeout = Seconds(500)}, {.onProgress = suspend});
        EXPECT_GE(reports, 2);
        return results;
    };
    // Their repeats are more than a socket holds reports of.
    for (const Result<JobResult>& result : runSuspended(std::vector(30, jobs.timedNothing())))
        EXPECT_TRUE(must(result).time);
    EXPECT_EQ(runSuspended({jobs.storeToNull()}).at(0).error().kind, ErrorKind::KernelFault);
}

} // namespace
} // namespace leeway
