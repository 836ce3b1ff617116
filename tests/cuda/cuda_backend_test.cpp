// These run the real runner against the driver's test double or, with LEEWAY_TEST_GPU=1, against this machine's card.

#include "gpu-backends/cuda/cuda_backend.h"

#include "core/job/fault_order.h"
#include "core/job/job_folder.h"
#include "core/support/process.h"
#include "tests/cuda/driver_double.h"
#include "tests/cuda/test_kernels.h"

#include <thread>

namespace leeway {
namespace {

using namespace leeway::testing;
using enum ScalarType;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CudaBackend : public ::testing::Test {
protected:
    void SetUp() override {
        if (!std::getenv("LEEWAY_TEST_GPU"))
            driverDouble.emplace();
        backend = must(makeCudaBackend());
        code = codeFor(backend->gpu()->architecture());
    }

    static JobCode codeFor(int capability) {
        return compileKernels(sourcePath("tests/cuda/kernels.cu"),
                              {"axpy", "line", "throughShared", "greet", "trapUnlessFirst", "store", "spin", "bounded"},
                              capability);
    }

    [[nodiscard]] Job jobOf(std::vector<JobBuffer> buffers, std::vector<Step> steps) const {
        return {code, std::move(buffers), std::move(steps), 2, JobGoal::OutputsAndTime};
    }

    /// y = 1 + 2 x, where x is 1, 2, 3, 1, 2.
    [[nodiscard]] Job axpy() const {
        return jobOf(
            {{"y", F32, {5}, arrayOf(F32, {1}, {1}), "", true}, {"x", F32, {5}, arrayOf(F32, {3}, {1, 2, 3})}},
            {at(3, launchOf("axpy", 2, 4, {pointer(0), pointer(1), scalar(F32, number(2)), scalar(I32, number(5))}))});
    }

    [[nodiscard]] Job spin() const {
        return jobOf({{"count", U64, {1}}}, {at(9, launchOf("spin", 1, 1, {pointer(0)}))});
    }

    Result<JobResult> run(const Job& job) { return backend->run({&job, 1}, {}, {}).at(0); }

    static void expectAxpy(const Result<JobResult>& result) {
        EXPECT_THAT(valuesOf(must(result).outputs.at("y")), ElementsAre(3, 5, 7, 3, 5));
        EXPECT_TRUE(result->time);
    }

    /// Runs a job that fails between two that must not suffer from it.
    Error failureAmongOthers(const Job& job, Seconds timeout = Seconds(60)) {
        const auto results = backend->run(std::vector{axpy(), job, axpy()}, {.timeout = timeout}, {});
        expectAxpy(results.at(0));
        expectAxpy(results.at(2));
        return results[1] ? Error{.message = "(no error)"} : results[1].error();
    }

    std::optional<DriverDouble> driverDouble;
    std::shared_ptr<Backend> backend;
    JobCode code;
};

TEST_F(CudaBackend, GivesWhatEachGoalAsksFor) {
    std::vector jobs(3, axpy());
    jobs[0].goal = JobGoal::Outputs;
    jobs[1].goal = JobGoal::Time;
    const auto results = backend->run(jobs, {}, {});
    expectAxpy(results.at(2));
    EXPECT_EQ(must(results[0]).outputs, results[2]->outputs);
    EXPECT_FALSE(results[0]->time);
    EXPECT_TRUE(must(results[1]).outputs.empty());
    EXPECT_GT(results[1]->time->medianMs, 0);
    EXPECT_GE(results[1]->time->repeats, 3);
    const LaunchProfile& profile = results[1]->launches.at(0);
    EXPECT_EQ(profile.shape, (LaunchShape{"axpy", {2}, {4}}));
    EXPECT_GT(profile.driver->registers, 0);
    EXPECT_EQ(profile.driver->blocksPerSm, backend->gpu()->maxBlocksPerSm);
}

TEST_F(CudaBackend, RefusesToInjectFaults) {
    std::vector jobs(2, axpy());
    jobs[0].goal = JobGoal::Faults;
    jobs[0].faults = std::make_shared<FaultOrder>();
    const auto results = backend->run(jobs, {}, {});
    EXPECT_THAT(errorOf(results.at(0)), ::testing::HasSubstr("only in the emulator"));
    expectAxpy(results.at(1));
}

TEST_F(CudaBackend, RunsEveryKindOfStep) {
    // x is set to 3, and read as the count. Each pass does y += x and swaps: 3, 6 and 9 are written in turn.
    const Step add =
        at(4, launchOf("axpy", 1, 32, {pointer(0), pointer(1), scalar(F32, number(1)), scalar(I32, number(2))}));
    const JobResult result =
        must(run(jobOf({{"y", F32, {2}, {}, "", true}, {"x", F32, {2}}, {"kept", F32, {2}, {}, "", true}},
                       {at(1, FillStep{1, number(3)}), at(2, ReadStep{0, 1, number(1)}),
                        at(3, RepeatStep{variable(0), 1, {add, at(5, SwapStep{0, 1})}}), at(6, CopyStep{1, 2})})));
    EXPECT_THAT(valuesOf(result.outputs.at("y")), ElementsAre(6, 6));
    EXPECT_THAT(valuesOf(result.outputs.at("kept")), ElementsAre(9, 9));
    EXPECT_EQ(result.launches.at(0).launches, 3U);
    EXPECT_EQ(result.copiedBytes, 8U);
    EXPECT_EQ(result.filledBytes, 8U);
}

TEST_F(CudaBackend, FillsElementsOfEveryWidth) {
    for (const auto& [type, value] : {std::pair{I8, -3.0}, {F16, 1.5}, {F32, 0.25}, {F64, 0.1}, {I64, -1.0}}) {
        const JobResult result =
            must(run(jobOf({{"a", type, {70001}, {}, "", true}, {"none", type, {0}, {}, "", true}},
                           {at(1, FillStep{0, number(value)}), at(2, FillStep{1, number(value)})})));
        EXPECT_EQ(valuesOf(result.outputs.at("a")), std::vector(70001, value)) << nameOf(type);
    }
}

TEST_F(CudaBackend, FillsSymbols) {
    Job job = jobOf({{"y", F32, {3}, {}, "", true},
                     {"c", F32, {2}, arrayOf(F32, {2}, {5, 2}), "coefficients", false, {"w.toml", 8}}},
                    {at(1, launchOf("line", 1, 3, {pointer(0)}))});
    EXPECT_THAT(valuesOf(must(run(job)).outputs.at("y")), ElementsAre(5, 7, 9));
    job.buffers[1].shape = {3};
    EXPECT_EQ(errorOf(run(job)), "w.toml:8: buffer 'c' has 12 bytes, but the variable 'coefficients' holds only 8");
    job.buffers[1].symbol = "absent";
    EXPECT_EQ(errorOf(run(job)), "w.toml:8: the code has no variable 'absent'");
}

TEST_F(CudaBackend, AllowsMoreThan48KibOfSharedMemory) {
    const Job job = jobOf({{"out", I32, {3}, {}, "", true}},
                          {at(1, launchOf("throughShared", 1, 3, {pointer(0), scalar(I32, number(15000))}, 60000))});
    EXPECT_THAT(valuesOf(must(run(job)).outputs.at("out")), ElementsAre(2, 1, 0));
}

TEST_F(CudaBackend, KeepsWhatOneRunPrinted) {
    const Job job =
        jobOf({}, {at(1, RepeatStep{number(2), 0, {at(2, launchOf("greet", 1, 1, {scalar(I32, variable(0))}))}})});
    EXPECT_EQ(must(run(job)).printed, "hello 0\nhello 1\n");
    EXPECT_EQ(must(run(axpy())).printed, "");
}

TEST_F(CudaBackend, EveryRepeatStartsFromTheSameMemory) {
    for (const double start : {0, 7}) {
        Job job = jobOf({{"count", I32, {1}}},
                        {at(1, launchOf("trapUnlessFirst", 1, 1, {pointer(0), scalar(I32, number(start))}))});
        if (start != 0)
            job.buffers[0].initial = arrayOf(I32, {1}, {start});
        EXPECT_GE(must(run(job)).time->repeats, 3);
    }
}

TEST_F(CudaBackend, TimesALongRunInParts) {
    const auto ms = [&](double fills) {
        return must(run(jobOf({{"a", I32, {1}}},
                              {at(1, RepeatStep{number(fills), 0, {at(2, FillStep{0, variable(0)})}})})))
            .time->medianMs;
    };
    EXPECT_NEAR(ms(4500) / ms(1500), 3, 0.6);
}

TEST_F(CudaBackend, UsesThePtxIfTheCubinIsForAnotherCard) {
    code = codeFor(75);
    expectAxpy(run(axpy()));
    code.cubin = {};
    code.ptx = Blob("this is not PTX");
    EXPECT_THAT(errorOf(run(axpy())), HasSubstr("cannot load the code"));
}

TEST_F(CudaBackend, AFaultCostsOnlyItsOwnResult) {
    const Error error = failureAmongOthers(
        jobOf({}, {at(8, launchOf("bounded", 1, 1)), at(9, launchOf("store", 1, 1, {scalar(U64, number(0))}))}));
    EXPECT_EQ(error.kind, ErrorKind::KernelFault);
    EXPECT_THAT(toString(error), AllOf(HasSubstr("w.toml:9: kernel 'store' (launch 2) faulted"),
                                       HasSubstr("CUDA_ERROR_ILLEGAL_ADDRESS")));
}

TEST_F(CudaBackend, AHangCostsOnlyItsOwnResult) {
    const Error error = failureAmongOthers(spin(), Seconds(2));
    EXPECT_EQ(error.kind, ErrorKind::Timeout);
    EXPECT_THAT(toString(error), HasSubstr("w.toml:9: kernel 'spin' (launch 1) was still running after 2 s"));
}

TEST_F(CudaBackend, ALaunchThatCannotStartSaysWhy) {
    EXPECT_THAT(toString(failureAmongOthers(jobOf({}, {at(2, launchOf("bounded", 1, 65))}))),
                HasSubstr("w.toml:2: kernel 'bounded' can have 64 threads in a block, but the step asks for 65"));
    EXPECT_EQ(errorOf(run(jobOf({}, {at(2, launchOf("store", 1, 1))}))),
              "w.toml:2: kernel 'store' takes 8 bytes as argument 1, but the job gives 0");
    EXPECT_THAT(toString(failureAmongOthers(jobOf({{"vast", U8, {1ULL << 40}}}, {}))),
                HasSubstr("cannot allocate 1099511627776 bytes on the card for buffer 'vast'"));
}

TEST_F(CudaBackend, StopEndsARunAndTheNextOneWorks) {
    std::stop_source stop;
    const std::jthread stopper([&stop] {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        stop.request_stop();
    });
    const auto results = backend->run(std::vector{spin(), axpy()}, {}, {.stop = stop.get_token()});
    ASSERT_EQ(results.size(), 2U);
    for (const Result<JobResult>& result : results)
        EXPECT_TRUE(!result && result.error().kind == ErrorKind::Cancelled) << errorOf(result);
    expectAxpy(run(axpy()));
}

TEST_F(CudaBackend, TheRunnerRunsAFolderByItself) {
    const ScratchFolder folder = must(ScratchFolder::create());
    must(writeJob(folder.path(), "a.fault", jobOf({}, {at(9, launchOf("store", 1, 1, {scalar(U64, number(0))}))})));
    must(writeJob(folder.path(), "a.good", axpy()));
    must(writeResult(folder.path(), "a.good", failure(ErrorKind::Timeout, "from an earlier run")));
    must(writeFile(folder.path() / "b.job.json", "{"));
    const ProcessResult ran =
        must(runProcess({programFolder() / "leeway-cuda-runner", "--timeout", "30", folder.path()}));
    EXPECT_EQ(ran.status, 0) << ran.errorOutput;
    EXPECT_THAT(ran.output, HasSubstr("a.fault: w.toml:9: kernel 'store' (launch 1) faulted"));
    EXPECT_EQ(must(readGpu(folder.path())).name, backend->gpu()->name);
    expectAxpy(readResult(folder.path(), "a.good"));
    EXPECT_THAT(errorOf(readResult(folder.path(), "b")), HasSubstr("damaged"));
}

} // namespace
} // namespace leeway
