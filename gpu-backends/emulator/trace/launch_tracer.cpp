// A launch's trace comes from three kinds of block: a pilot, which finds what a block costs; the sample, which is the
// blocks that some SMs are dealt; and the probes, which show how addresses move across the grid.

#include "gpu-backends/emulator/trace/launch_tracer.h"

#include "gpu-backends/emulator/run/warp_storage.h"
#include "gpu-backends/emulator/sampling.h"
#include "gpu-backends/emulator/trace/recorder.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace leeway::emulator {
namespace {

constexpr std::uint64_t leastWindowTrips = 8;
/// Longer windows gain little, so beyond this most of the budget goes to more blocks.
constexpr std::uint64_t ampleWindowTrips = 64;
constexpr double probeCount = 6;
/// One SM's resident blocks may overrun the budget this many times before fewer stand for them.
constexpr double overrun = 8;
constexpr std::size_t gridStretches = 32;
constexpr std::uint32_t fartherProbe = 4;

/// A block near the middle of the grid, and its neighbours.
struct Probes {
    std::uint64_t centre = 0;
    std::array<std::optional<std::uint64_t>, 3> next;
    int fartherBy = 0;
};

Probes probesOf(const Dim3& grid, bool atStart) {
    Probes probes;
    const std::array<std::uint64_t, 3> extents{grid.x, grid.y, grid.z};
    const std::array<std::uint64_t, 3> strides{1, grid.x, std::uint64_t{grid.x} * grid.y};
    for (std::size_t axis = 0; !atStart && axis < extents.size(); ++axis)
        probes.centre += (extents[axis] - 1) / 2 * strides[axis];
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        if (extents[axis] > 1)
            probes.next[axis] = probes.centre + strides[axis];
    probes.fartherBy = grid.x > 2 * fartherProbe + 1 ? fartherProbe : 0;
    return probes;
}

class LaunchTracer {
public:
    LaunchTracer(const LaunchContext& context, const LaunchSampling& sampling, const RunBlocks& run)
        : m_context(context), m_sampling(sampling), m_run(run), m_blocks(context.launch.shape.grid.volume()),
          m_buffers(context.memory.regions(ptx::Space::Global).size()),
          m_goesInOrder(takesTurns(context.program) && !sampling.runsWhole),
          m_probes(probesOf(context.launch.shape.grid, m_goesInOrder)), m_l1(sampling.l1) {}

    Result<TracedLaunch> trace() {
        std::unique_ptr<Recorder> pilot = LEEWAY_TRY(runPilot());
        chooseSample(pilot->cost());
        std::set<std::uint64_t> sample;
        for (const auto& blocks : m_dealt)
            sample.insert(blocks.begin(), blocks.end());
        m_isExact = sample.size() == m_blocks && !pilot->hasSkipped();

        // The pilot's block does not run again, so its recorder goes on with the blocks of its kind.
        const bool isPilotSampled = sample.contains(pilotBlock());
        m_sample = isPilotSampled ? std::move(pilot) : makeRecorder();
        m_others = isPilotSampled ? makeRecorder() : std::move(pilot);
        std::map<std::uint64_t, Recorder*> wanted;
        for (const std::uint64_t block : sample)
            wanted[block] = m_sample.get();
        for (const std::uint64_t block : probeBlocks())
            wanted.try_emplace(block, m_others.get());
        m_places[pilotBlock()] = {isPilotSampled ? m_sample.get() : m_others.get(), 0};
        wanted.erase(pilotBlock());
        LEEWAY_TRY(runWanted(wanted));
        m_isExact &= !m_sample->hasSkipped() && m_sample->unrecordedFactor() == 1;
        return TracedLaunch{reduce(sample), !m_isExact};
    }

private:
    [[nodiscard]] std::uint64_t pilotBlock() const { return m_sampling.runsWhole ? 0 : m_probes.centre; }

    [[nodiscard]] std::unique_ptr<Recorder> makeRecorder() const {
        return std::make_unique<Recorder>(m_context.program, m_context.launch.shape, m_buffers, m_windowTrips);
    }

    /// Finds the longest windows that the budget pays for.
    Result<std::unique_ptr<Recorder>> runPilot() {
        const double needed = std::min(static_cast<double>(m_blocks), m_l1.residentBlocks + probeCount);
        m_windowTrips = m_sampling.runsWhole || std::isinf(m_sampling.budget) ? 0 : leastWindowTrips;
        for (const std::uint64_t block = pilotBlock();; m_windowTrips *= 2) {
            std::unique_ptr<Recorder> pilot = makeRecorder();
            LEEWAY_TRY(m_run({&block, 1}, pilot.get()));
            const bool favoursBlocks = m_windowTrips >= ampleWindowTrips && needed < static_cast<double>(m_blocks);
            // Other blocks may have longer loops than this one.
            const bool wantsMore = pilot->hasSkipped() || (m_windowTrips == leastWindowTrips && m_blocks > 1);
            if (!wantsMore || 2 * pilot->cost() * needed > m_sampling.budget / (favoursBlocks ? 4 : 1))
                return pilot;
        }
    }

    void chooseSample(double costOfBlock) {
        const double affordable = std::min(m_sampling.budget / costOfBlock, static_cast<double>(m_blocks));
        const int together = static_cast<int>(std::clamp<double>(overrun * affordable, 1, m_l1.residentBlocks));
        const auto count = static_cast<std::uint64_t>(affordable);
        // A block that polls may be waiting for the one before it, which must then run too.
        const std::uint64_t among =
            m_goesInOrder ? std::min(m_blocks, std::max<std::uint64_t>(count, together)) : m_blocks;
        const std::uint64_t sms = among == m_blocks ? m_sampling.sms : 1;
        m_dealt = dealSample({among, sms, static_cast<std::uint64_t>(together)}, m_goesInOrder ? among : count,
                             m_sampling.seed);
        m_l1.cache.capacityBytes *= static_cast<double>(together) / m_l1.residentBlocks;
        m_l1.residentBlocks = together;
    }

    /// The first and last blocks show how far the addresses reach.
    [[nodiscard]] std::vector<std::uint64_t> probeBlocks() const {
        std::vector blocks{m_probes.centre, m_probes.centre + m_probes.fartherBy, std::uint64_t{0}};
        if (!m_goesInOrder)
            blocks.push_back(m_blocks - 1);
        for (const auto& next : m_probes.next)
            if (next)
                blocks.push_back(*next);
        return blocks;
    }

    Result<void> runWanted(const std::map<std::uint64_t, Recorder*>& wanted) {
        std::vector<std::uint64_t> batch;
        Recorder* recorder = nullptr;
        const auto add = [&](std::uint64_t block, Recorder* next) -> Result<void> {
            if (!batch.empty() && (next != recorder || block == m_blocks || batch.size() == 1 << 16)) {
                LEEWAY_TRY(m_run(batch, recorder));
                batch.clear();
            }
            recorder = next;
            if (next)
                m_places[block] = {next, next->blocks().size() + batch.size()};
            batch.push_back(block);
            return {};
        };
        std::uint64_t done = 1;
        for (const auto& [block, its] : wanted) {
            for (; m_sampling.runsWhole && done < block; ++done)
                LEEWAY_TRY(add(done, nullptr));
            LEEWAY_TRY(add(block, its));
            done = block + 1;
        }
        return add(m_blocks, nullptr);
    }

    [[nodiscard]] const Recorder::Block& recordOf(std::uint64_t block) const {
        const auto& [recorder, index] = m_places.at(block);
        return recorder->blocks()[index];
    }

    /// SMs that are simulated apart would stay in step for ever. After the first wave, blocks start one by one.
    void stagger(std::span<L2Request> requests, std::size_t sm) const {
        const auto blocks = static_cast<double>(m_blocks);
        const double laterWaves = 1 - static_cast<double>(m_dealt.size()) * m_l1.residentBlocks / blocks;
        if (requests.empty() || laterWaves <= 0)
            return;
        const double delay = requests.back().cycle / blocks * static_cast<double>(sm) * laterWaves;
        for (L2Request& request : requests)
            request.cycle += delay;
    }

    [[nodiscard]] LaunchTrace reduce(const std::set<std::uint64_t>& sample) const {
        L1Result l1{.sites = std::vector<L1Result::Site>(m_context.program.instructions.size()),
                    .buffers = std::vector<L1Result::Buffer>(m_buffers)};
        std::vector<L2Request> passedOn;
        for (const auto& dealt : m_dealt) {
            std::vector<const BlockTrace*> traces;
            std::ranges::transform(dealt, std::back_inserter(traces),
                                   [&](std::uint64_t block) { return &recordOf(block).trace; });
            const std::size_t before = passedOn.size();
            simulateL1(traces, m_l1, l1, m_isExact ? &passedOn : nullptr);
            stagger(std::span(passedOn).subspan(before), static_cast<std::size_t>(&dealt - m_dealt.data()));
        }

        const double blockFactor = static_cast<double>(m_blocks) / static_cast<double>(sample.size());
        LaunchTrace trace;
        addLaunch(trace, m_sample->totals(l1, blockFactor), blockFactor);
        const double factor = blockFactor * m_sample->unrecordedFactor();
        trace.l1Misses.add(l1.misses, factor);
        trace.l1Reuse.add(l1.reuse, factor);
        const GridFootprint footprint = footprintOfProbes();
        const auto blocks = static_cast<double>(m_blocks);
        const Dealing dealing{blocks, std::min<double>(blocks, m_sampling.sms),
                              static_cast<double>(m_sampling.l1.residentBlocks)};
        trace.firstWaveShare =
            footprint.bytes(dealing.sms * dealing.residentBlocks) / std::max(footprint.bytes(blocks), 1.0);
        const StreamReuse l2 = m_isExact ? measureL2Reuse(std::move(passedOn), m_buffers)
                                         : estimateL2Reuse(streamsOf(l1, factor), footprint, dealing);
        for (std::uint32_t i = 0; i < m_buffers; ++i) {
            const L1Result::Buffer& seen = l1.buffers[i];
            const std::string& name = m_context.memory.regions(ptx::Space::Global)[i].name;
            const std::size_t quote = name.find('\'');
            trace.buffers.push_back(
                {quote == std::string::npos ? name : name.substr(quote + 1, name.size() - quote - 2),
                 seen.readSectors * factor,
                 std::min(seen.fetched.total() + seen.pendingSectors, seen.readSectors) * factor,
                 l2[streamOf(i, false)], l2[streamOf(i, true)]});
        }
        trace.blockLengths = lengthsOf(sample);
        return trace;
    }

    [[nodiscard]] StreamReuse streamsOf(const L1Result& l1, double factor) const {
        StreamReuse passedOn(2 * m_buffers);
        for (std::uint32_t i = 0; i < m_buffers; ++i) {
            passedOn[streamOf(i, false)].add(l1.buffers[i].fetched, factor);
            passedOn[streamOf(i, true)].add(l1.buffers[i].written, factor);
        }
        return passedOn;
    }

    [[nodiscard]] GridFootprint footprintOfProbes() const {
        std::vector<double> extents;
        for (std::uint32_t stream = 0; stream < 2 * m_buffers; ++stream) {
            Extent extent = m_sample->extents()[stream];
            extent.add(m_others->extents()[stream]);
            // In order, only the start of the grid has been seen.
            const Region& region = m_context.memory.regions(ptx::Space::Global)[stream / 2];
            extents.push_back(m_goesInOrder && extent.sectors() > 0
                                  ? std::ceil(static_cast<double>(region.sizeBytes) / sectorBytes)
                                  : extent.sectors());
        }
        Neighbours neighbours{.block = &recordOf(m_probes.centre).trace,
                              .place = unflatten(m_probes.centre, m_context.launch.shape.grid),
                              .fartherBy = m_probes.fartherBy};
        for (std::size_t axis = 0; axis < m_probes.next.size(); ++axis)
            neighbours.next[axis] = m_probes.next[axis] ? &recordOf(*m_probes.next[axis]).trace : nullptr;
        if (m_probes.fartherBy != 0)
            neighbours.farther = &recordOf(m_probes.centre + m_probes.fartherBy).trace;
        return {neighbours, m_context.launch.shape.grid, extents};
    }

    [[nodiscard]] std::vector<double> lengthsOf(const std::set<std::uint64_t>& sample) const {
        double mean = 0;
        for (const std::uint64_t block : sample)
            mean += recordOf(block).instructions / static_cast<double>(sample.size());
        std::vector<double> lengths(gridStretches);
        for (const std::uint64_t block : sample) {
            const double place = static_cast<double>(block) / static_cast<double>(m_blocks);
            double& longest = lengths[std::min(static_cast<std::size_t>(place * gridStretches), gridStretches - 1)];
            longest = std::max(longest, recordOf(block).instructions / std::max(mean, 1.0));
        }
        return lengths;
    }

    const LaunchContext& m_context;
    const LaunchSampling& m_sampling;
    const RunBlocks& m_run;
    std::uint64_t m_blocks;
    std::size_t m_buffers;
    bool m_goesInOrder;
    Probes m_probes;
    L1Setup m_l1;
    std::uint64_t m_windowTrips = 0;
    std::vector<std::vector<std::uint64_t>> m_dealt;
    std::unique_ptr<Recorder> m_sample;
    std::unique_ptr<Recorder> m_others;
    std::map<std::uint64_t, std::pair<const Recorder*, std::size_t>> m_places;
    bool m_isExact = false;
};

} // namespace

Result<TracedLaunch> traceLaunch(const LaunchContext& context, const LaunchSampling& sampling, const RunBlocks& run) {
    return LaunchTracer(context, sampling, run).trace();
}

} // namespace leeway::emulator
