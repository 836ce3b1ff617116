#include "tests/emulator/running.h"

namespace leeway::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string faultOf(const Job& job, ErrorKind kind = ErrorKind::KernelFault, Seconds timeout = Seconds(60)) {
    const auto result = emulator::emulate(job, {.run = {.threads = 4, .timeout = timeout}});
    EXPECT_TRUE(!result && result.error().kind == kind);
    EXPECT_EQ(errorOf(runCompiled(job, {.threads = 4, .timeout = timeout})), errorOf(result));
    return errorOf(result);
}

Job ptxJob(const std::string& body, Dim3 block = {32}) {
    Job job{ptxCode(".entry k(.param .u64 out) { .reg .pred p; .reg .b32 t, v; .reg .b64 a;"
                    "mov.u32 t, %tid.x; ld.param.u64 a, [out];\n" +
                    body + "}")};
    addLaunch(job, "k", {}, block, {addBuffer(job, "out", ScalarType::I32, 32)});
    return job;
}

TEST(Faults, TheFirstBlockToGoOutOfBoundsIsNamed) {
    EXPECT_EQ(faultOf(jobOf("\n\nout[(blockIdx.y * 40 + blockIdx.x) * 32 + threadIdx.y * 8 + t + 645] = 1;", {40, 30},
                            {8, 4})),
              "/k.cu:3: out-of-bounds write of element 38400 of buffer 'out', which has 38400 elements "
              "(kernel 'k', block (19, 29, 0), thread (3, 3, 0))");
}

TEST(Faults, BadAddressesSayWhatWasMeant) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"out[t] = out[t - 1];", "out-of-bounds read of element -1 of buffer 'out'"},
        {"out[t] = out[(long long)t << 33];", "out-of-bounds read of element 8589934592 of buffer 'out'"},
        {"((int4*)out)[t] = {};", "out-of-bounds write of elements 32 to 35 of buffer 'out'"},
        {"atomicAdd(out + 32, 1);", "out-of-bounds atomic update of element 32 of buffer 'out'"},
        {"*(int*)((char*)out + t) = 1;",
         "misaligned write of 4 bytes at byte 1 of buffer 'out', which is not a multiple of 4"},
        {"out[t] = **(int**)out;", "read through a null pointer"},
        {"__shared__ int tile[16]; tile[t] = t; __syncthreads(); out[t] = tile[0];",
         "out-of-bounds write of 4 bytes at byte 64 of shared variable 'tile', which has 64 bytes"},
        {"extern __shared__ int tile[]; out[t] = tile[t];", "dynamic shared memory, which has 0 bytes"},
        {"int own[4] = {t, t, 2, 3}; out[t] = own[t * 9];", "of the thread's local memory"},
        {"out[t] = table[t];", "out-of-bounds read of 4 bytes at byte 12 of variable 'table', which has 12 bytes"},
    };
    for (const auto& [body, message] : cases)
        EXPECT_THAT(faultOf(jobOf(body, {}, {32}, "__constant__ int table[3];")),
                    AllOf(StartsWith("/k.cu:1: "), HasSubstr(message)));
}

TEST(Faults, AFaultInAHeaderIsAtTheCall) {
    EXPECT_THAT(faultOf(jobOf("\nput(out + 40);", {}, {1},
                              "#line 70 \"/other.h\"\nvoid put(int* p) { *p = 1; }\n#line 1 \"/k.cu\"")),
                StartsWith("/k.cu:2: out-of-bounds"));
}

TEST(Faults, RecursionWithoutEnd) {
    EXPECT_THAT(faultOf(jobOf("out[t] = deep(out);", {}, {1},
                              "__noinline__ int deep(int* p) { return *p ? 1 : deep(p) / 3 + ++*p; }")),
                HasSubstr("recursion went too deep"));
}

TEST(Faults, AssertionsAndTraps) {
    EXPECT_EQ(faultOf(jobOf("\nassert(t < 5);", {}, {32})),
              "/k.cu:2: the assertion 't < 5' failed (kernel 'k', block (0, 0, 0), thread (5, 0, 0))");
    EXPECT_THAT(faultOf(ptxJob("trap;")), StartsWith("k.ptx:2: the kernel trapped"));
}

TEST(Faults, DeadlockNamesBothPlaces) {
    EXPECT_EQ(faultOf(ptxJob("setp.lt.u32 p, t, 32; @p bar.sync 0;\n@!p bar.sync 1;", {64})),
              "k.ptx:2: deadlock: this barrier waits for threads that never reach it "
              "(kernel 'k', block (0, 0, 0), thread (0, 0, 0))\n  thread (32, 0, 0) waits at k.ptx:3");
    EXPECT_THAT(faultOf(ptxJob("setp.lt.u32 p, t, 16; @p bar.warp.sync -1;\nbar.sync 0;")),
                StartsWith("k.ptx:2: deadlock: the mask here names lanes that never get here"));
}

TEST(Faults, ALoopThatChangesNothingEndsAtOnce) {
    const auto isEndlessAtLine2 = AllOf(StartsWith("/k.cu:2: endless loop"), HasSubstr("block (0, 0, 0)"));
    for (const std::string loop :
         {"while (((volatile int*)out)[t] == 0) {}", "while (atomicCAS(out, 1, 2) == 0) __syncthreads();",
          "float x = t; while (x < 1e9f) x = x * 0.5f + 1; out[t] = x;"})
        EXPECT_THAT(faultOf(jobOf("\n" + loop, {8}, {64}), ErrorKind::Timeout), isEndlessAtLine2);
}

TEST(Faults, AnyOtherEndlessLoopEndsAtTheTimeLimit) {
    EXPECT_THAT(
        faultOf(ptxJob("\nagain: add.u32 t, t, 1; st.u32 [a], t; bra again;"), ErrorKind::Timeout, Seconds(0.5)),
        StartsWith("k.ptx:3: this loop was still running at the limit of 0.5 s (kernel 'k', block (0, 0, 0)"));
}

TEST(Faults, ALongLoopIsNotTakenForAnEndlessOne) {
    EXPECT_EQ(outOf(ptxJob("again: add.u32 t, t, 1; setp.lt.u32 p, t, 1000000; @p bra again; st.u32 [a], t;"))[0],
              1000000);
}

TEST(Faults, AnUnsupportedInstructionMattersOnlyIfItIsReached) {
    const std::string surface = "suld.b.1d.b32.trap {v}, [a, {t}];";
    EXPECT_THAT(faultOf(ptxJob("setp.eq.u32 p, t, 7;\n@p " + surface), ErrorKind::BackendFailure),
                StartsWith("k.ptx:3: the emulator does not support 'suld.b.1d.b32.trap' (kernel 'k', block (0, 0, 0), "
                           "thread (7, 0, 0))"));
    EXPECT_EQ(outOf(ptxJob("setp.eq.u32 p, t, 77; @p " + surface + "st.u32 [a], 4;"))[0], 4);
    EXPECT_THAT(faultOf(ptxJob("add.novel.u32 t, t, 1;"), ErrorKind::BackendFailure),
                HasSubstr("it does not know '.novel' here"));
    EXPECT_THAT(faultOf(ptxJob("add.u32 t, t;"), ErrorKind::BackendFailure), HasSubstr("an operand is missing"));
    EXPECT_THAT(
        faultOf(jobOf("out[t] = elsewhere(t);", {}, {2}, "extern __device__ int elsewhere(int);", {"-rdc=true"}),
                ErrorKind::BackendFailure),
        HasSubstr("'elsewhere' is not defined"));
}

TEST(Faults, ALaunchThatACardWouldRefuse) {
    const auto launch = [](Dim3 block, std::vector<Argument> arguments, std::uint32_t sharedBytes = 0) {
        Job job{ptxCode(".entry k(.param .u32 n) .maxntid 64 { ret; }")};
        addLaunch(job, "k", {}, block, std::move(arguments), sharedBytes);
        return faultOf(job, ErrorKind::BadInput);
    };
    EXPECT_EQ(launch({65}, {byValue(1)}), "w.toml:1: kernel 'k' has launch bounds of 64 threads, but its block has 65");
    EXPECT_EQ(launch({}, {}), "w.toml:1: kernel 'k' takes 1 arguments, but is given 0");
    EXPECT_EQ(launch({}, {byValue(1.0)}), "w.toml:1: kernel 'k' takes 4 bytes as argument 1, but is given 8");
    EXPECT_THAT(launch({}, {byValue(1)}, 300000), AllOf(StartsWith("w.toml:1: "), HasSubstr("shared")));
}

TEST(Faults, ABufferLargerThanItsVariable) {
    Job job{ptxCode(".const .u32 table[2];")};
    addBuffer(job, "weights", ScalarType::I32, 3);
    job.buffers[0].symbol = "table";
    job.buffers[0].where = {"w.toml", 9};
    EXPECT_EQ(faultOf(job, ErrorKind::BadInput),
              "w.toml:9: buffer 'weights' has 12 bytes, but the variable 'table' has only 8");
}

} // namespace
} // namespace leeway::testing
