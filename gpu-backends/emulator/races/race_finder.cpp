#include "gpu-backends/emulator/races/race_finder.h"

#include "core/job/races.h"
#include "gpu-backends/emulator/machine.h"
#include "gpu-backends/emulator/races/detector.h"
#include "gpu-backends/emulator/run/warp_storage.h"

#include <algorithm>
#include <numeric>

namespace leeway::emulator {
namespace {

using Searched = RaceSearch::Extent;

// A sample takes some blocks of every launch at first, and then fewer of a kernel's launches 0, 1, 4, 16, ….
constexpr std::uint64_t sampledBlocks = 8;
constexpr std::uint64_t laterSampledBlocks = 2;
constexpr std::uint64_t accessesAtFirst = 50'000;
constexpr std::uint64_t wordsOfSampledBlock = 500'000;
constexpr double warpsOfFirstPart = 30'000;

/// The name in `shared variable 'tile'`.
std::string quotedIn(const std::string& phrase) {
    const std::size_t open = phrase.find('\'');
    return open == std::string::npos ? "" : phrase.substr(open + 1, phrase.size() - open - 2);
}

Race raceOf(const Conflict& conflict, const Sighting& sighting, std::uint64_t block, const Places& places,
            const LaunchContext& context) {
    const LaunchShape& shape = context.launch.shape;
    const bool isShared = conflict.space == ptx::Space::Shared;
    Race race{.kernel = shape.kernel,
              .kind = conflict.kind,
              .isWithinWarp = conflict.isWithinWarp,
              .isShared = isShared,
              .array = quotedIn(isShared ? context.program.shared[conflict.region].name
                                         : context.memory.regions(ptx::Space::Global)[conflict.region].name),
              .times = sighting.times,
              .block = unflatten(block, shape.grid),
              .offsetBytes = sighting.offsetBytes};
    for (std::size_t side = 0; side < 2; ++side) {
        const Places::Place& place = places.places[conflict.places[side]];
        race.sides[side] = {place.where, place.action, unflatten(sighting.threads[side], shape.block)};
    }
    if (std::tie(race.sides[1].action, race.sides[1].where) < std::tie(race.sides[0].action, race.sides[0].where))
        std::swap(race.sides[0], race.sides[1]);
    return race;
}

} // namespace

/// Checks the chosen blocks among those that one host thread runs.
class RaceFinder::Watcher final : public Observer {
public:
    struct Seen {
        std::uint64_t block = 0; ///< The first.
        Sighting sighting;
    };
    struct Tally {
        std::map<Conflict, Seen> conflicts;
        std::uint64_t blocks = 0;
        std::uint64_t accesses = 0;
        bool isWhole = true;
    };

    Watcher() { followsWarps = true; }

    Observer* startedBlock(std::uint64_t flatIndex) override {
        if (sample && !std::ranges::binary_search(*sample, flatIndex))
            return other;
        unfinished = flatIndex;
        detector.startBlock(*places, sample ? wordsOfSampledBlock : UINT64_MAX, !sample);
        return this;
    }
    void switchedTo(std::size_t warp) override { m_warp = warp; }

    void lanesMet(const std::uint32_t* masks, const Machine& machine) override {
        for (LaneMask left = machine.active; left;) {
            const int lane = std::countr_zero(left);
            const LaneMask group = (masks[lane] & machine.alive) | laneBits[lane];
            if (group == machine.alive)
                detector.ordering().meetWholeWarp(m_warp);
            else
                detector.ordering().meet(m_warp, group);
            left &= ~group;
        }
    }
    void fenced() override { detector.ordering().fence(m_warp); }
    void arrivedAt(std::size_t barrier) override { detector.ordering().arrive(m_warp, barrier); }
    void released(std::size_t barrier, std::uint32_t warps, bool isEveryone) override {
        detector.ordering().pass(barrier, isEveryone ? 0 : warps);
        if (isEveryone)
            detector.forget();
    }

    void accessed(const Access& access) override {
        if (access.region->space > ptx::Space::Shared)
            return;
        if (other)
            other->accessed(access);
        ++tally.accesses;
        detector.check(access, m_warp);
    }

    void finishedBlock() override {
        if (other)
            other->finishedBlock();
        for (const auto& [conflict, sighting] : detector.conflicts())
            if (const auto [entry, isNew] = tally.conflicts.try_emplace(conflict, Seen{*unfinished, sighting}); !isNew)
                entry->second.sighting.times += sighting.times;
        ++tally.blocks;
        tally.isWhole &= detector.isWhole();
        unfinished.reset();
    }
    void finishedLaunch(std::span<const SegmentCount> counts) override {
        if (other)
            other->finishedLaunch(counts);
    }

    Observer* other = nullptr;
    const Places* places = nullptr;
    const std::vector<std::uint64_t>* sample = nullptr; ///< Null for all blocks.
    Detector detector;
    Tally tally;
    std::optional<std::uint64_t> unfinished;

private:
    std::size_t m_warp = 0;
};

RaceFinder::RaceFinder(const Task& task) : m_task(task) {
    if (task.job.raceSearch.extent != Searched::None)
        std::generate_n(std::back_inserter(m_watchers), task.threads, [] { return std::make_unique<Watcher>(); });
}

RaceFinder::~RaceFinder() = default;

/// The first and the last block, which hold the edge cases, and others from equal stretches between them.
std::vector<std::uint64_t> RaceFinder::sampleOf(const LaunchContext& context, std::uint64_t ordinal) const {
    const bool isEarly = ordinal == 0 || m_accesses < accessesAtFirst;
    if (!isEarly && !(std::has_single_bit(ordinal) && std::countr_zero(ordinal) % 2 == 0))
        return {};
    const std::uint64_t blocks = context.sample.empty() ? context.launch.shape.grid.volume() : context.sample.size();
    const std::uint64_t count = std::min(blocks, isEarly ? sampledBlocks : laterSampledBlocks);
    std::vector<std::uint64_t> sample;
    for (std::uint64_t i = 0; i < count; ++i) {
        const std::uint64_t begin = blocks / count * i + blocks % count * i / count;
        sample.push_back(begin + mixed(context.schedule.seed, i) % (blocks / count));
    }
    if (isEarly) {
        sample.front() = 0;
        sample.back() = blocks - 1;
    }
    return sample;
}

std::vector<Observer*> RaceFinder::startLaunch(LaunchContext& context, std::span<Observer* const> others) {
    const RaceSearch& search = m_task.job.raceSearch;
    context.schedule = {search.order, mixed(mixed(m_task.settings.run.seed, search.draw), m_launches++),
                        search.poisons};
    std::vector<Observer*> observers(others.begin(), others.end());
    if (search.extent == Searched::None)
        return observers;
    m_findings.blocks += context.launch.shape.grid.volume();
    Kernel& kernel = m_kernels[&context.program];
    if (kernel.launches == 0)
        kernel.places = placesOf(context);
    m_sample = sampleOf(context, kernel.launches++);
    if (search.extent == Searched::Sample && m_sample.empty())
        return observers;
    for (std::size_t thread = 0; thread < observers.size(); ++thread) {
        Watcher& watcher = *m_watchers[thread];
        watcher.other = std::exchange(observers[thread], &watcher);
        watcher.places = &kernel.places;
        watcher.sample = search.extent == Searched::Sample ? &m_sample : nullptr;
    }
    return observers;
}

Result<void> RaceFinder::finishLaunch(const LaunchContext& context, Result<void> ran) {
    if (m_watchers.empty())
        return ran;
    const Places& places = m_kernels.at(&context.program).places;
    if (!ran) {
        // The fault that counts is that of the earliest block. A sample may have passed over it.
        const Watcher& stopped = **std::ranges::min_element(
            m_watchers, {}, [](const auto& watcher) { return watcher->unfinished.value_or(UINT64_MAX); });
        std::vector<Race> races;
        if (stopped.unfinished && ran.error().kind == ErrorKind::KernelFault)
            for (const auto& [conflict, sighting] : stopped.detector.conflicts())
                addRace(races, raceOf(conflict, sighting, *stopped.unfinished, places, context));
        if (std::string& hint = ran.error().hint; !races.empty() && races.front().kind == Race::Kind::Data)
            hint += (hint.empty() ? "" : "\n") + ("a race may be the cause: " + toString(races.front()));
        return ran;
    }

    std::map<std::pair<std::uint64_t, Conflict>, Sighting> byBlock;
    for (const auto& watcher : m_watchers) {
        const Watcher::Tally tally = std::exchange(watcher->tally, {});
        for (const auto& [conflict, seen] : tally.conflicts)
            byBlock[{seen.block, conflict}] = seen.sighting;
        m_findings.blocksChecked += tally.blocks;
        m_findings.isWhole &= tally.isWhole;
        m_accesses += tally.accesses;
    }
    for (const auto& [key, sighting] : byBlock)
        addRace(m_findings.races, raceOf(key.second, sighting, key.first, places, context));
    return {};
}

std::optional<RaceFindings> RaceFinder::finish() {
    m_findings.isWhole &= m_findings.blocksChecked == m_findings.blocks;
    return m_watchers.empty() ? std::nullopt : std::optional(std::move(m_findings));
}

namespace {

/// No block is passed over on the way, so those that are checked see their true data.
class FirstPart final : public Target {
public:
    FirstPart(const Task& task, DeviceMemory fresh) : Target(task, std::move(fresh)), m_races(task) {}

    Result<RaceFindings> run() {
        if (const auto walked = walkSteps(task().job, *this); !walked && !m_hasStopped)
            return Failure(walked.error());
        RaceFindings findings = m_races.finish().value();
        findings.isWhole &= !m_hasStopped;
        if (task().survey)
            findings.blocks = static_cast<std::uint64_t>(std::min(task().survey->blocks, 1e19));
        return findings;
    }

    Result<void> launch(const Launch& launch) override {
        LaunchContext context = LEEWAY_TRY(contextFor(launch));
        const bool isLast = warpsOf(launch.shape) > m_warpsLeft;
        std::vector<std::uint64_t> first;
        if (isLast) {
            const auto blocks = static_cast<double>(launch.shape.grid.volume());
            first.resize(std::max<std::size_t>(blocks * m_warpsLeft / warpsOf(launch.shape), 1));
            std::iota(first.begin(), first.end(), 0);
            context.sample = first;
        }
        m_warpsLeft -= warpsOf(launch.shape);
        memory().textures().beginLaunch(launch.reachable);
        const std::vector<Observer*> observers = m_races.startLaunch(context, std::vector<Observer*>(task().threads));
        LEEWAY_TRY(m_races.finishLaunch(context, runLaunch(context, observers, m_printed, [](std::uint64_t) {})));
        m_hasStopped = isLast;
        return isLast ? Result<void>(cancelled()) : Result<void>();
    }

private:
    RaceFinder m_races;
    double m_warpsLeft = warpsOfFirstPart;
    bool m_hasStopped = false;
    std::string m_printed;
};

} // namespace

Result<RaceFindings> findFirstRaces(const Task& task) {
    return FirstPart(task, LEEWAY_TRY(DeviceMemory::create(task.job, task.module))).run();
}

} // namespace leeway::emulator
