#include "benchmarks/score/cases.h"

#include "core/support/files.h"
#include "gpu-backends/emulator/memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <sstream>

namespace leeway::score {

namespace {

using enum ScalarType;

/// A file whose rows are slow to compile or to set up gets the smaller sample.
constexpr std::size_t manyRows = 120;
constexpr std::size_t fewRows = 50;

class Row {
public:
    Row(const std::string& header, const std::string& line) {
        std::istringstream names(header);
        std::istringstream values(line);
        for (std::string name, value; std::getline(names, name, ',') && std::getline(values, value, ',');)
            m_cells[name] = value;
    }

    [[nodiscard]] const std::string& text(const std::string& column) const {
        const auto cell = m_cells.find(column);
        if (cell == m_cells.end())
            throw std::invalid_argument("there is no column '" + column + "'");
        return cell->second;
    }
    [[nodiscard]] double number(const std::string& column) const { return std::stod(text(column)); }
    [[nodiscard]] std::uint32_t whole(const std::string& column) const { return std::stoul(text(column)); }
    [[nodiscard]] std::string macro(const std::string& name, const std::string& column) const {
        return fmt::format("-D{}={}", name, text(column));
    }

private:
    std::map<std::string, std::string> m_cells;
};

/// As much dynamic shared memory as lets no more than this many blocks on an SM.
std::uint32_t ballastFor(const Card& card, std::uint32_t blocks) {
    return card.gpu.sharedBytesPerSm / (blocks + 1) + 1;
}

void stream(const Row& row, Case& c) {
    const std::uint32_t n = row.whole("n");
    const std::uint32_t block = row.whole("block");
    c.group = row.text("kernel");
    c.shape = {c.group, {n / block + 1}, {block}, ballastFor(c.card, row.whole("blocks_per_sm"))};
    c.buffers.assign(4, {F64, n});
    c.integers = {static_cast<std::int32_t>(n), 0};
    c.measuredMs = row.number("time_ms");
}

void l2Stream(const Row& row, Case& c) {
    const std::uint32_t block = row.whole("block");
    c.group = row.text("kernel");
    c.source = "stream";
    c.macros = {row.macro("LENGTH", "length")};
    c.shape = {c.group == "write" ? "init" : c.group,
               {((1U << 30) + 2) / block + 1},
               {block},
               ballastFor(c.card, row.whole("blocks_per_sm"))};
    c.buffers.assign(4, {F64, row.whole("length")});
    c.integers = {0, 0};
    c.repeats = 11;
    c.measuredMs = row.number("time_ms");
}

void latency(const Row& row, Case& c) {
    const auto lines = static_cast<std::uint64_t>(std::llround(row.number("footprint_kib") * 8));
    const auto loads = static_cast<std::int32_t>(std::max<std::uint64_t>(lines * 16, 1 << 22) / 32 * 32);
    c.shape = {"chase"};
    c.buffers = {{U64, lines * 16}, {U64, 1}};
    c.integers = {loads};
    c.isChain = true;
    c.repeats = 21;
    c.unitsOfLaunch = loads;
    c.measuredMs = row.number("cycles_per_load") / row.number("clock_mhz") / 1e3;
}

void cacheBandwidth(const Row& row, Case& c) {
    c.macros = {row.macro("N", "n"), row.macro("BLOCK", "block"), row.macro("ITERS", "iters")};
    c.shape = {"sum", {row.whole("grid")}, {row.whole("block")}};
    c.buffers = {{F32, row.whole("block")}, {F32, 2 * std::uint64_t{row.whole("n")}}};
    c.integers = {0};
    // The file's notes say to use only the rows whose runs agree.
    if (row.number("mean_ms") <= 1.1 * row.number("best_ms"))
        c.measuredMs = row.number("best_ms");
}

void l1Stride(const Row& row, Case& c) {
    constexpr int trips = 147456;
    const ScalarType type = row.text("type") == "double" ? F64 : F32;
    c.group = row.text("type");
    c.macros = {row.macro("TYPE", "type")};
    c.shape = {"strided", {1}, {1024}};
    c.buffers = {{type, 1024}, {type, 64 * row.whole("stride") + 32}};
    c.integers = {static_cast<std::int32_t>(row.whole("stride")), trips, 0};
    c.unitsOfLaunch = trips * 8.0 * 32;
    c.measuredMs = row.number("cycles_per_warp_load") / c.card.gpu.smClockMhz / 1e3;
}

void smallKernels(const Row& row, Case& c) {
    const std::uint32_t n = row.whole("n");
    c.shape = {"scale", {n / row.whole("block") + 1}, {row.whole("block")}};
    c.buffers.assign(2, {F64, n});
    c.integers = {static_cast<std::int32_t>(n)};
    c.repeats = 1000;
    c.swaps = true;
    c.measuredMs = row.number("time_us") / 1e3;
}

/// A GH200's arrays would pass the emulator's limit of 4 GiB, so each thread has half of its 4000 elements.
void rooflinePower(const Row& row, Case& c) {
    const std::uint32_t grid = row.whole("grid");
    c.macros = {row.macro("ITERS", "fma_iters"), "-DELEMENTS=2000"};
    c.shape = {"chains", {grid}, {256}};
    c.buffers = {{F32, grid}, {F32, grid * 256ULL * 2000}, {F32, grid * 256ULL * 2000}};
    c.unitsOfLaunch = 0.5;
    c.measuredMs = row.number("time_ms");
    c.measuredJoules = row.number("energy_j");
}

void mixbench(const Row& row, Case& c) {
    c.group = row.text("type");
    c.macros = {row.macro("ITERS", "iters")};
    c.shape = {"mix_" + c.group, {4096}, {256}};
    c.buffers = {{c.group == "double" ? F64 : F32, 1 << 25}};
    c.integers = {1};
    c.measuredMs = row.number("time_ms");
}

void convolution(const Row& row, Case& c) {
    c.macros = {row.macro("BX", "block_size_x"), row.macro("BY", "block_size_y"),     row.macro("TX", "tile_size_x"),
                row.macro("TY", "tile_size_y"),  row.macro("READ_ONLY", "read_only"), row.macro("PADS", "use_padding")};
    const Dim3 block{row.whole("block_size_x"), row.whole("block_size_y")};
    c.shape = {"convolve",
               {4095 / (block.x * row.whole("tile_size_x")) + 1, 4095 / (block.y * row.whole("tile_size_y")) + 1},
               block};
    c.buffers = {{F32, 4096 * 4096}, {F32, 4110 * 4110}};
    c.measuredMs = row.number("time_ms");
}

void dvfsPower(const Row& row, Case& c) {
    c.shape = {"accumulateAll", {48 * 64}, {1024}};
    c.buffers = {{F32, 48 * 64 * 1024}};
    c.integers = {1};
    c.clockMhz = row.number("requested_mhz");
    c.measuredMs = row.number("time_ms");
    c.measuredJoules = row.number("energy_j");
}

struct DataFile {
    const char* name;
    void (*describe)(const Row&, Case&);
    std::size_t sampleSize;
};

constexpr std::array dataFiles{DataFile{"stream", stream, manyRows},
                               DataFile{"l2_stream", l2Stream, manyRows},
                               DataFile{"latency", latency, fewRows},
                               DataFile{"cache_bw", cacheBandwidth, manyRows},
                               DataFile{"l1_stride", l1Stride, manyRows},
                               DataFile{"small_kernels", smallKernels, manyRows},
                               DataFile{"roofline_power", rooflinePower, fewRows},
                               DataFile{"mixbench", mixbench, manyRows},
                               DataFile{"convolution", convolution, fewRows},
                               DataFile{"dvfs_power", dvfsPower, fewRows}};

Result<Card> cardNamed(const std::string& name) {
    const bool isEighty = name == "A100" || name == "A100-80GB";
    return findCard(isEighty ? "a100-sxm4-80gb" : name == "A100-40GB" ? "a100-sxm4-40gb" : name);
}

/// Unlike std::shuffle, the same with every standard library.
template <typename T>
void shuffle(std::vector<T>& items, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    for (std::size_t left = items.size(); left > 1; --left)
        std::swap(items[left - 1], items[random() % left]);
}

Result<std::vector<Case>> readFileOf(const DataFile& file, const std::filesystem::path& path) {
    std::istringstream text(LEEWAY_TRY(readFile(path)));
    std::vector<Case> cases;
    std::string header;
    int number = 0;
    for (std::string line; std::getline(text, line);) {
        std::erase(line, '\r');
        if (++number == 1 || line.empty()) {
            header = number == 1 ? line : header;
            continue;
        }
        try {
            const Row row(header, line);
            Case measured{
                .file = file.name, .row = line, .card = LEEWAY_TRY(cardNamed(row.text("gpu"))), .source = file.name};
            file.describe(row, measured);
            if (measured.measuredMs > 0)
                cases.push_back(std::move(measured));
        } catch (const std::logic_error& problem) {
            return badInput({path, number}, fmt::format("the row cannot be read: {}", problem.what()));
        }
    }
    return cases;
}

/// The lines in a random order, and then again on the next slot of each. The buffer is the job's first.
Array chainOf(std::uint64_t slots) {
    std::vector<std::uint32_t> order(slots / 16);
    std::iota(order.begin(), order.end(), 0);
    shuffle(order, slots);
    std::string bytes(slots * 8, '\0');
    for (std::size_t i = 0; i < order.size(); ++i) {
        const bool wraps = i + 1 == order.size();
        std::array<std::uint64_t, 16> next{};
        for (std::uint64_t slot = 0; slot < next.size(); ++slot)
            next[slot] = emulator::regionAddress(ptx::Space::Global, 0) + order[wraps ? 0 : i + 1] * 128ULL +
                         (slot + wraps) % 16 * 8;
        std::memcpy(&bytes[order[i] * 128ULL], next.data(), sizeof next);
    }
    return {U64, {slots}, Blob(std::move(bytes))};
}

} // namespace

Result<std::vector<Case>> readCases(const std::filesystem::path& folder, std::uint64_t seed) {
    std::vector<Case> all;
    for (const DataFile& file : dataFiles) {
        std::vector<Case> cases = LEEWAY_TRY(readFileOf(file, (folder / file.name).concat(".csv")));
        shuffle(cases, seed);
        cases.resize(std::min(cases.size(), file.sampleSize));
        std::ranges::move(cases, std::back_inserter(all));
    }
    return all;
}

Job jobOf(const Case& measured) {
    const auto constants = [](const Dim3& size) {
        return std::array{Expression::constant(size.x), Expression::constant(size.y), Expression::constant(size.z)};
    };
    const LaunchShape& shape = measured.shape;
    LaunchStep launch{shape.kernel, constants(shape.grid), constants(shape.block),
                      Expression::constant(shape.dynamicSharedBytes)};
    Job job{.goal = JobGoal::Time};
    for (const auto& [type, elements] : measured.buffers) {
        launch.arguments.push_back({.bytes = std::vector<std::uint8_t>(8),
                                    .addresses = {{.buffer = static_cast<BufferIndex>(job.buffers.size())}}});
        job.buffers.push_back({fmt::format("buffer{}", job.buffers.size()), type, {elements}});
    }
    for (const std::int32_t value : measured.integers)
        launch.arguments.push_back(
            {.bytes = std::vector<std::uint8_t>(4), .numbers = {{.value = Expression::constant(value)}}});
    if (measured.isChain)
        job.buffers.front().initial = chainOf(measured.buffers.front().elements);
    RepeatStep repeat{.count = Expression::constant(measured.repeats), .steps = {{launch}}};
    if (measured.swaps)
        repeat.steps.push_back({SwapStep{0, 1}});
    job.steps = {{repeat}};
    return job;
}

} // namespace leeway::score
