#include "gpu-backends/emulator/faults/faulty_run.h"

#include <cstring>

namespace leeway::emulator::faults {
namespace {

/// Thrown once no trace of the fault is left, so that the rest of the run is the recording's.
struct Healed {};

void copyBytes(std::span<const std::byte> from, std::span<std::byte> to) {
    if (!from.empty())
        std::memcpy(to.data(), from.data(), from.size());
}

FaultOutcome outcomeOf(const Error& error) {
    // Before the deadline, a time-out is a loop that is known to be endless.
    const bool neverEnds = error.kind == ErrorKind::Timeout || error.message.starts_with("deadlock");
    return neverEnds ? FaultOutcome::Hung : FaultOutcome::Crashed;
}

} // namespace

FaultyRun::FaultyRun(const Task& task, DeviceMemory fresh, const DeviceMemory& initial, ProbedKernels& kernels,
                     const Recording& recording)
    : Target(task, std::move(fresh)), m_initial(initial), m_kernels(kernels), m_recording(recording),
      m_faulty(regionsOf(memory())), m_damage(m_faulty, m_sound), m_isFaultyUsed(m_faulty.size()),
      m_isRecordedUsed(m_faulty.size()) {
    if (!recording.journal)
        return;
    for (const std::span<std::byte> region : m_faulty)
        copyBytes(region, m_sound.emplace_back(m_soundPages.emplace_back(region.size()).bytes()));
    for (const Recording::Block& block : recording.blocks)
        for (const Extent& extent : recording.writesOf(block))
            m_isRecordedUsed[extent.region] = true;
    for (const StepTaken& step : recording.steps)
        if (step.to)
            m_isRecordedUsed[extentOf(*step.to, memory(), m_faulty).region] = true;
}

Result<FaultyRun::Ending> FaultyRun::run(std::uint64_t number) {
    startOver();
    const std::uint64_t draws = mixed(task().job.faults->seed, number);
    const std::uint64_t target = mixed(draws, 0) % m_recording.targets;
    const auto block = std::ranges::upper_bound(m_recording.blocks, target, {}, &Recording::Block::firstTarget) - 1;
    m_now = {.phase = m_recording.journal ? Phase::Before : Phase::Alone,
             .struckBlock = static_cast<std::size_t>(block - m_recording.blocks.begin()),
             .strike = {target - block->firstTarget, mixed(draws, 1)}};
    const FaultOutcome outcome = LEEWAY_TRY(walk());
    m_now.ending.injection.outcome = outcome;
    return m_now.ending;
}

void FaultyRun::startOver() {
    const Regions initial = regionsOf(m_initial);
    for (std::size_t region = 0; region < initial.size(); ++region)
        if (m_isFaultyUsed[region])
            copyBytes(initial[region], m_faulty[region]);
    m_isFaultyUsed = m_isRecordedUsed;
    m_damage.clear();
    memory().textures() = {};
    if (Heap* heap = memory().heap())
        *heap = *m_initial.heap();
}

Result<FaultOutcome> FaultyRun::walk() {
    try {
        const Result<std::vector<BufferIndex>> storages = walkSteps(task().job, *this);
        if (!storages && storages.error().kind == ErrorKind::Timeout && task().deadline.hasPassed())
            return Failure(storages.error());
        if (!storages)
            return outcomeOf(storages.error());
        for (const auto& [buffer, sound] : m_recording.outputs)
            if (Blob bytes = memory().finalBytesOf((*storages)[buffer]); bytes != sound)
                m_now.ending.changed[buffer] = std::move(bytes);
        return m_now.ending.changed.empty() ? FaultOutcome::Masked : FaultOutcome::Corrupted;
    } catch (const Overlong&) {
        return FaultOutcome::Hung;
    } catch (const Healed&) {
        const bool isTooLong = m_now.length + (m_recording.length - m_now.recordedLength) > mostLength();
        return isTooLong ? FaultOutcome::Hung : FaultOutcome::Masked;
    }
}

void FaultyRun::takeStep(const StepTaken& step) {
    const std::vector<StepTaken>& steps = m_recording.steps;
    if (m_now.hasMisread && (m_now.step >= steps.size() || steps[m_now.step] != step))
        m_now.phase = Phase::Alone;
    // A repeat of copies runs no instructions.
    if (++m_now.step > hangFactor * steps.size())
        throw Overlong{};
}

Result<void> FaultyRun::launch(const Launch& launch) {
    const ProbedKernel& kernel = *LEEWAY_TRY(m_kernels.of(launch, memory()));
    takeStep({launch.shape, launch.arguments});
    memory().textures().beginLaunch(launch.reachable);
    const bool wasDamaged = !m_damage.isNone();
    std::optional<Watcher> watcher;
    for (std::uint64_t index = 0; index < launch.shape.grid.volume(); ++index) {
        if (m_now.block == m_now.struckBlock) {
            if (m_now.phase == Phase::Before) {
                m_now.phase = Phase::Beside;
                for (std::size_t region = 0; region < m_sound.size(); ++region)
                    if (m_isRecordedUsed[region])
                        copyBytes(m_faulty[region], m_sound[region]);
            }
            Watcher armed(task(), memory(), kernel, launch, Watcher::Notes::Writes, m_now.strike);
            LEEWAY_TRY(runBlock(armed, index));
        } else if (m_now.phase == Phase::Alone || isReached(m_recording.blocks[m_now.block], wasDamaged)) {
            if (!watcher)
                watcher.emplace(task(), memory(), kernel, launch, Watcher::Notes::Writes);
            LEEWAY_TRY(runBlock(*watcher, index));
        } else {
            skipBlock();
        }
        finishBlock();
        // A texture's copy may still hold damage that memory has lost.
        const bool isLast = index + 1 == launch.shape.grid.volume();
        if (m_now.phase == Phase::Beside && m_damage.isNone() && !m_now.hasMisread && (!wasDamaged || isLast))
            throw Healed{};
    }
    return {};
}

bool FaultyRun::isReached(const Recording::Block& block, bool wasDamagedAtLaunch) const {
    if (block.facts.fetches && wasDamagedAtLaunch)
        return true;
    const auto isDamaged = [&](const Extent& extent) { return m_damage.touches(extent); };
    return !m_damage.isNone() &&
           (block.facts.readsUnseen || std::ranges::any_of(m_recording.readsOf(block), isDamaged));
}

Result<void> FaultyRun::runBlock(Watcher& watcher, std::uint64_t index) {
    std::optional<Result<BlockFacts>> ran;
    try {
        ran = watcher.run(index, mostLength() - m_now.length);
    } catch (const Overlong&) {
        ran.reset();
    }
    ++m_now.ending.blocksRun;
    if (m_now.block == m_now.struckBlock)
        m_now.ending.injection = watcher.injection();
    const std::span<const Extent> writes = watcher.writes();
    for (const Extent& extent : writes)
        m_isFaultyUsed[extent.region] = true;
    if (!ran)
        throw Overlong{};
    m_now.length += LEEWAY_TRY(*ran).length;
    if (m_now.phase == Phase::Beside) {
        const Recording::Block& block = m_recording.blocks[m_now.block];
        m_recording.replay(block, m_sound);
        for (const std::span<const Extent> extents : {writes, m_recording.writesOf(block)})
            for (const Extent& extent : extents)
                m_damage.update(extent);
    }
    return {};
}

void FaultyRun::skipBlock() {
    const Recording::Block& block = m_recording.blocks[m_now.block];
    m_now.length += block.facts.length;
    m_recording.replay(block, m_faulty);
    if (m_now.phase == Phase::Before)
        return;
    m_recording.replay(block, m_sound);
    for (const Extent& extent : m_recording.writesOf(block))
        if (m_damage.touches(extent))
            m_damage.update(extent);
}

void FaultyRun::finishBlock() {
    if (m_now.length > mostLength())
        throw Overlong{};
    if (m_now.phase != Phase::Alone)
        m_now.recordedLength += m_recording.blocks[m_now.block].facts.length;
    ++m_now.block;
}

Result<void> FaultyRun::copy(BufferIndex from, BufferIndex to) {
    takeStep({.from = from, .to = to});
    LEEWAY_TRY(Target::copy(from, to));
    const Extent source = extentOf(from, memory(), m_faulty);
    const Extent target = extentOf(to, memory(), m_faulty);
    m_isFaultyUsed[target.region] = true;
    if (m_now.phase == Phase::Beside) {
        copyBytes(source.in(m_sound), target.in(m_sound));
        if (m_damage.touches(source) || m_damage.touches(target))
            m_damage.update(target);
    }
    return {};
}

Result<void> FaultyRun::fill(BufferIndex storage, std::span<const std::byte> element) {
    takeStep(StepTaken::filling(storage, element));
    LEEWAY_TRY(Target::fill(storage, element));
    const Extent target = extentOf(storage, memory(), m_faulty);
    m_isFaultyUsed[target.region] = true;
    if (m_now.phase == Phase::Beside) {
        copyBytes(target.in(m_faulty), target.in(m_sound));
        if (m_damage.touches(target))
            m_damage.update(target);
    }
    return {};
}

Result<void> FaultyRun::read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) {
    const auto begin = static_cast<std::uint32_t>(offsetBytes);
    m_now.hasMisread |= m_damage.touches(
        {extentOf(storage, memory(), m_faulty).region, begin, begin + static_cast<std::uint32_t>(into.size())});
    return Target::read(storage, offsetBytes, into);
}

} // namespace leeway::emulator::faults
