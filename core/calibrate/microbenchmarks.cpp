#include "core/calibrate/microbenchmarks.h"

#include "core/compile/compiler.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <random>

namespace leeway {

namespace {

using Unit = Microbenchmark::Unit;

constexpr std::string_view source =
#include "microbenchmarks.cu.inc"
    ;

constexpr std::uint32_t lineBytes = 128;
constexpr std::uint32_t vectorBytes = 16;
constexpr std::uint32_t blockThreads = 256;
/// As many as every card can hold.
constexpr std::uint32_t blocksPerSm = 4;
/// What fits any card's L1 or, for each of those blocks, its shared memory.
constexpr std::uint32_t smallWindowBytes = 16 << 10;
constexpr std::uint32_t chaseSteps = 8192;

/// What a kernel of microbenchmarks.cu is launched with.
struct Call {
    std::string kernel;
    std::uint32_t blocks = 1;
    std::uint32_t threads = 1;
    std::uint32_t count = 0;
    std::uint32_t mask = 0;
    std::uint32_t stride = 0;
};

Step stepOf(const Call& call) {
    const Expression one = Expression::constant(1);
    LaunchStep launch{
        call.kernel, {Expression::constant(call.blocks), one, one}, {Expression::constant(call.threads), one, one}};
    for (const BufferIndex buffer : {0U, 1U})
        launch.arguments.push_back({.bytes = std::vector<std::uint8_t>(8), .addresses = {{0, buffer}}});
    for (const std::uint32_t value : {call.count, call.mask, call.stride})
        launch.arguments.push_back(
            {.bytes = std::vector<std::uint8_t>(4), .numbers = {{0, ScalarType::U32, Expression::constant(value)}}});
    return {std::move(launch)};
}

/// Moving zeros takes less energy than moving real data. The length is odd, so that no stride meets only equal words.
Array noise() {
    std::vector<std::uint32_t> words(4099);
    std::ranges::generate(words, std::mt19937());
    std::string bytes(words.size() * sizeof words[0], '\0');
    std::memcpy(bytes.data(), words.data(), bytes.size());
    return {ScalarType::U32, {words.size()}, Blob(std::move(bytes))};
}

class Designer {
public:
    Designer(const GpuDescription& gpu, const JobCode& code)
        : m_code(code), m_blocks(blocksPerSm * gpu.smCount), m_threads(m_blocks * blockThreads) {}

    /// Follows a ring of `ringBytes`, or one in shared memory if that is 0.
    [[nodiscard]] Microbenchmark latency(std::string figure, const std::string& kernel, std::uint64_t ringBytes,
                                         std::uint64_t steps) const {
        const auto lines = static_cast<std::uint32_t>(ringBytes / lineBytes);
        Microbenchmark benchmark{std::move(figure), Unit::CyclesEach};
        for (const std::uint32_t length : {0U, 1U}) {
            const std::uint32_t count = roundUp(steps, 32) * (length + 1);
            Job& job = benchmark.jobs[length] = jobOf({kernel, 1, 1, count}, ringBytes);
            if (lines > 0)
                job.steps.insert(job.steps.begin(), stepOf({"linkRing", roundUp(lines, blockThreads) / blockThreads,
                                                            blockThreads, lines}));
            benchmark.work[length] = count;
        }
        return benchmark;
    }

    /// Less than one lap, after other writes have pushed the ring out of L2.
    [[nodiscard]] Microbenchmark dramLatency(std::string figure, std::uint64_t otherBytes) const {
        Microbenchmark benchmark = latency(std::move(figure), "chaseL2", (2 * chaseSteps + 1) * lineBytes, chaseSteps);
        for (Job& job : benchmark.jobs) {
            job.buffers.push_back({.name = "other", .type = ScalarType::U32, .shape = {otherBytes / 4}});
            job.steps.insert(job.steps.end() - 1, {FillStep{2, Expression::constant(1)}});
        }
        return benchmark;
    }

    /// Reads round and round in a window, whose size must be a power of two.
    [[nodiscard]] Microbenchmark cacheBandwidth(std::string figure, const std::string& kernel,
                                                std::uint64_t windowBytes) const {
        // An odd number of warps' reads, so that every warp comes by all of the window.
        const Call call{
            kernel,        m_blocks, blockThreads, 512, static_cast<std::uint32_t>(windowBytes / vectorBytes - 1),
            m_threads + 32};
        return withData(throughput(std::move(figure), Unit::PerSmAndCycle, call, vectorBytes), windowBytes);
    }

    [[nodiscard]] Microbenchmark l1Bandwidth(std::string figure) const {
        constexpr std::uint32_t rowWords = smallWindowBytes / 4 / 32;
        const Call call{"readL1", m_blocks, blockThreads, 2048, rowWords - 1, 32};
        return withData(throughput(std::move(figure), Unit::PerSmAndCycle, call, 4), smallWindowBytes);
    }

    /// Reads everything once.
    [[nodiscard]] Microbenchmark dramBandwidth(std::string figure, std::uint64_t leastBytes) const {
        const std::uint64_t roundBytes = std::uint64_t{m_threads} * vectorBytes;
        const Call call{"readL2", m_blocks, blockThreads, std::max(roundUp(leastBytes / roundBytes, 8), 64U),
                        ~0U,      m_threads};
        return withData(throughput(std::move(figure), Unit::GigaPerSecond, call, vectorBytes),
                        longer * call.count * roundBytes);
    }

    [[nodiscard]] Microbenchmark pipe(std::string figure, const std::string& kernel, double lanes = 1,
                                      Unit unit = Unit::PerSmAndCycle) const {
        return throughput(std::move(figure), unit, {kernel, m_blocks, blockThreads, 4096}, lanes);
    }

    [[nodiscard]] Microbenchmark launches(std::string figure) const {
        Microbenchmark benchmark{std::move(figure), Unit::MicrosecondsEach, {}, {100, 100 * longer}};
        for (const int length : {0, 1}) {
            Job& job = benchmark.jobs[length] = jobOf({"nothing"}, 0);
            job.steps = {{RepeatStep{Expression::constant(benchmark.work[length]), {}, job.steps}}};
        }
        return benchmark;
    }

private:
    static constexpr std::uint32_t longer = 3;

    static std::uint32_t roundUp(std::uint64_t value, std::uint32_t unit) {
        return static_cast<std::uint32_t>((value + unit - 1) / unit * unit);
    }

    static Microbenchmark withData(Microbenchmark benchmark, std::uint64_t bytes) {
        for (Job& job : benchmark.jobs)
            job.buffers[1] = {.name = "data", .type = ScalarType::U32, .shape = {bytes / 4}, .initial = noise()};
        return benchmark;
    }

    [[nodiscard]] Job jobOf(const Call& call, std::uint64_t dataBytes) const {
        const std::uint64_t threads = std::uint64_t{call.blocks} * call.threads;
        return {.code = m_code,
                .buffers = {{.name = "out", .type = ScalarType::U32, .shape = {threads}, .output = true},
                            {.name = "data",
                             .type = ScalarType::U32,
                             .shape = {std::max<std::uint64_t>(dataBytes / 4, 1)}}},
                .steps = {stepOf(call)},
                .goal = JobGoal::Time};
    }

    [[nodiscard]] Microbenchmark throughput(std::string figure, Unit unit, Call call, double workEachStep) const {
        Microbenchmark benchmark{std::move(figure), unit};
        for (const int length : {0, 1}) {
            benchmark.jobs[length] = jobOf(call, 0);
            benchmark.work[length] = workEachStep * call.count * m_threads;
            call.count *= longer;
        }
        return benchmark;
    }

    const JobCode& m_code;
    std::uint32_t m_blocks;
    std::uint32_t m_threads;
};

} // namespace

Result<BenchmarkCode> compileMicrobenchmarks(const GpuDescription& gpu, const Control& control) {
    const CompileRequest request{
        .name = "microbenchmarks.cu", .text = std::string(source), .architecture = gpu.architecture()};
    Compiler compiler(std::nullopt);
    Compiled compiled = LEEWAY_TRY(std::move(LEEWAY_TRY(compiler.compile({&request, 1}, control)).front()));
    BenchmarkCode benchmarks{{.ptx = Blob(std::move(compiled.ptx)),
                              .cubin = Blob(std::move(compiled.cubin)),
                              .ptxName = "microbenchmarks.ptx"},
                             std::move(compiled.resources)};
    for (const auto& [kernel, resources] : benchmarks.resources)
        benchmarks.code.loweredNames[kernel] = kernel;
    return benchmarks;
}

std::vector<Microbenchmark> microbenchmarksFor(const GpuDescription& gpu, const JobCode& code) {
    const Designer make(gpu, code);
    const std::uint64_t l2 = gpu.l2Bytes;
    // A first lap brings a ring into the cache.
    return {make.latency("shared_latency_cyc", "chaseShared", 0, chaseSteps),
            make.latency("l1_latency_cyc", "chaseL1", 61 * lineBytes, chaseSteps),
            make.latency("l2_latency_cyc", "chaseL2", l2 / 4, l2 / 4 / lineBytes),
            make.latency("l2_far_latency_cyc", "chaseL2", l2 / 4 * 3, l2 / 4 * 3 / lineBytes),
            make.dramLatency("dram_latency_cyc", 3 * l2),
            make.cacheBandwidth("shared_bytes_per_sm_clk", "readShared", smallWindowBytes),
            make.l1Bandwidth("l1_bytes_per_sm_clk"),
            make.cacheBandwidth("l2_bytes_per_sm_clk", "readL2", std::bit_floor(l2 / 3)),
            make.dramBandwidth("dram_measured_gb_s", 3 * l2),
            make.pipe("fp64_fma_per_sm_clk", "fp64"),
            make.pipe("fp32_fma_per_sm_clk", "fp32"),
            make.pipe("fp16_fma_per_sm_clk", "fp16", 2),
            make.pipe("int32_mad_per_sm_clk", "multiply"),
            make.pipe("int32_add_per_sm_clk", "logic"),
            make.pipe("sfu_per_sm_clk", "special"),
            make.pipe("cvt_64bit_per_sm_clk", "convert"),
            make.pipe("fma_pj", "accumulate", 1, Unit::PicojoulesEach),
            make.launches("launch_us")};
}

} // namespace leeway
