// What CUDA's libraries and the rest of its C++ compile to, against plain CPU code.

#include "tests/emulator/running.h"

#include <numeric>

namespace leeway::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Libraries, CoalescedGroupsScansAndClustersOfOneBlock) {
    const Job job = jobOf(R"(namespace cg = cooperative_groups;
        __shared__ alignas(16) int staged[32];
        const auto block = cg::this_thread_block();
        out[t] = t;
        block.sync();
        cg::memcpy_async(block, staged, out, sizeof staged);
        cg::wait(block);
        cg::this_cluster().sync();
        const int own = cg::this_cluster().map_shared_rank(staged, 0)[t];
        if (t % 3 == 0) {
            const auto active = cg::coalesced_threads();
            out[t] = cg::inclusive_scan(active, own) + 1000 * cg::labeled_partition(active, t % 2).size();
        })",
                          {}, {32},
                          "#include <cooperative_groups.h>\n#include <cooperative_groups/scan.h>\n"
                          "#include <cooperative_groups/memcpy_async.h>");
    EXPECT_EQ(outOf(job), tabulate(32, [](int t) { return t % 3 ? t : t * (t / 3 + 1) / 2 + (t % 2 ? 5000 : 6000); }));
}

TEST(Libraries, CubSortsScansAndReduces) {
    const Job job = jobOf(R"(using Sort = cub::BlockRadixSort<int, 64, 1>;
        using Scan = cub::BlockScan<int, 64>;
        using Reduce = cub::WarpReduce<int>;
        __shared__ Sort::TempStorage sorting;
        __shared__ Scan::TempStorage scanning;
        __shared__ Reduce::TempStorage reducing[2];
        int key[1] = {t * 37 % 64}, sum;
        Sort(sorting).Sort(key);
        Scan(scanning).ExclusiveSum(key[0], sum);
        out[t] = sum + 10000 * __shfl_sync(~0u, Reduce(reducing[t / 32]).Sum(key[0]), 0);)",
                          {}, {64},
                          "#include <cub/block/block_radix_sort.cuh>\n#include <cub/block/block_scan.cuh>\n"
                          "#include <cub/warp/warp_reduce.cuh>");
    EXPECT_EQ(outOf(job), tabulate(64, [](int t) { return t * (t - 1) / 2 + 10000 * (t < 32 ? 496 : 1520); }));
}

TEST(Libraries, AtomicRefsAndPipelines) {
    const Job job =
        jobOf(R"(const auto block = cooperative_groups::this_thread_block();
        __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
        __shared__ int staged[2][32];
        __shared__ uchar4 counts;
        unsigned char& count = counts.y;
        __shared__ float least;
        count = least = 0;
        out[t] = t;
        auto pipe = cuda::make_pipeline(block, &state);
        int sum = 0;
        for (int i = 0; i < 5; i++) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, staged[i % 2], out + 8 * i, sizeof(int) * 32, pipe);
            pipe.producer_commit();
            pipe.consumer_wait();
            sum += staged[i % 2][t % 32];
            pipe.consumer_release();
        }
        cuda::atomic_ref<unsigned char, cuda::thread_scope_block>(count)++;
        cuda::atomic_ref<float, cuda::thread_scope_block>(least).fetch_min(-t);
        block.sync();
        out[t] = sum + 1000 * (count + least);)",
              {}, {64}, "#include <cooperative_groups.h>\n#include <cuda/atomic>\n#include <cuda/pipeline>");
    EXPECT_EQ(outOf(job), tabulate(64, [](int t) { return 5 * (t % 32) + 80 + 1000; }));
}

TEST(Language, AtomicsOf128Bits) {
    const Job job = jobOf(R"(Pair* cell = (Pair*)out;
        for (Pair seen{}, old;; seen = old) {
            old = atomicCAS(cell, seen, Pair{seen.low + 1, seen.high + t});
            if (old.low == seen.low && old.high == seen.high) break;
        }
        if (t == 0 && blockIdx.x == 0) atomicExch(cell + 1, Pair{7, -1});)",
                          {3}, {40}, "struct alignas(16) Pair { long long low, high; };");
    const std::vector<int> out = outOf(job);
    EXPECT_THAT(std::span(out).first(8), ElementsAre(120, 0, 3 * 780, 0, 7, 0, -1, -1));
}

TEST(Language, VirtualCallsOnTheHeapAndSwitchTables) {
    const std::string classes = R"(struct Shape { virtual int area() const = 0; virtual ~Shape() {} };
        struct Square : Shape { int side; Square(int s) : side(s) {} int area() const override { return side * side; } };
        struct Point : Shape { int area() const override { return -1; } };
        __noinline__ Shape* make(int t) { return t % 2 ? (Shape*)new Square(t) : new Point; }
        __noinline__ int pick(int t) {
            switch (t % 8) { case 0: return 5; case 1: return t; case 2: return 9; case 3: return -t; case 4: return 2 * t;
                             case 5: return t / 2; case 6: return 1; default: return 0; } })";
    const std::string body = "Shape* s = make(t); out[blockIdx.x * 40 + t] = s->area() + pick(t); delete s;";
    const auto expected = tabulate(120, [](int i) {
        const int t = i % 40;
        return (t % 2 ? t * t : -1) + std::array{5, t, 9, -t, 2 * t, t / 2, 1, 0}[t % 8];
    });
    EXPECT_EQ(outOf(jobOf(body, {3}, {40}, classes)), expected);
    EXPECT_EQ(outOf(jobOf(body, {3}, {40}, classes, {"-G"})), expected);
}

TEST(Language, TheHeapRunsOutAndIsUsedAgain) {
    const Job job = jobOf(R"(void* volatile parts[3];
        for (int i = 0; i < 3; i++) parts[i] = malloc(3 << 20);
        const bool ranOut = parts[1] && !parts[2];
        for (int i = 0; i < 3; i++) free(parts[i]);
        parts[0] = malloc(8 << 20);
        out[blockIdx.x] = ranOut && parts[0];
        free(parts[0]);)",
                          {4}, {1});
    EXPECT_THAT(outOf(job), Each(1));
    EXPECT_THAT(errorOf(emulator::emulate(jobOf("void* volatile p = malloc(4); free(p); free(p);", {}, {1}))),
                HasSubstr("/k.cu:1: free of a pointer that malloc did not return, or that is free already"));
}

TEST(Language, AllocaLastsUntilItsFunctionReturns) {
    const std::string function = R"(__noinline__ int sum(int n, int depth) {
        volatile int* values;
        asm volatile("alloca.u64 %0, %1, 16; cvta.local.u64 %0, %0;" : "=l"(values) : "l"(4ll * n));
        for (int i = 0; i < n; i++) values[i] = i + depth;
        int total = depth ? sum(n, depth - 1) : 0;
        for (int i = 0; i < n; i++) total += values[i];
        return total; })";
    EXPECT_EQ(outOf(jobOf("for (int i = 0; i < 100; i++) out[t] += sum(t, 1);", {}, {40}, function)),
              tabulate(40, [](int t) { return 100 * t * t; }));
    EXPECT_THAT(errorOf(emulator::emulate(jobOf("out[t] = sum(5000 + t, 0);", {}, {1}, function))),
                HasSubstr("alloca asks for more than the 16384 bytes"));
}

TEST(Language, AKernelWithClustersIsRefusedWhereItUsesThem) {
    Job job{ptxCode(".entry k() .reqnctapercluster 2 { .reg .b32 r; mov.u32 r, %cluster_ctarank; }")};
    addLaunch(job, "k", {2}, {1}, {});
    EXPECT_THAT(errorOf(emulator::emulate(job)), HasSubstr("it does not group blocks into clusters"));
}

} // namespace
} // namespace leeway::testing
