#pragma once

#include "gpu-backends/emulator/faults/recording.h"

namespace leeway::emulator::faults {

/// Runs a job again and again, each time with one fault.
///
/// It keeps two memories: the faulty run's, and what the recording had at the same moment. A block that read nothing
/// in which they differ would do what it did then, so its writes are taken from the journal. That holds until a `read`
/// step makes the steps themselves differ, after which every block is run.
class FaultyRun final : public Target {
public:
    struct Ending {
        Injection injection;                 ///< Without its error.
        std::map<BufferIndex, Blob> changed; ///< The outputs that differ. The bytes last until the next run.
        std::uint64_t blocksRun = 0;
    };

    /// `fresh` becomes its own. `initial` is another like it, which never changes. All else must outlive it.
    FaultyRun(const Task& task, DeviceMemory fresh, const DeviceMemory& initial, ProbedKernels& kernels,
              const Recording& recording);

    /// Fails only if the job's time runs out.
    [[nodiscard]] Result<Ending> run(std::uint64_t number);

    Result<void> launch(const Launch& launch) override;
    Result<void> copy(BufferIndex from, BufferIndex to) override;
    Result<void> fill(BufferIndex storage, std::span<const std::byte> element) override;
    Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) override;

private:
    enum class Phase {
        Before, ///< The fault is yet to strike, and there is only one memory.
        Beside, ///< The steps are the recording's, and the damage is known.
        Alone,  ///< Every block is run.
    };
    /// Where one run stands.
    struct State {
        Phase phase = Phase::Alone;
        std::size_t struckBlock = 0;
        Strike strike;
        std::size_t step = 0;
        std::size_t block = 0;
        std::uint64_t length = 0;
        std::uint64_t recordedLength = 0; ///< Of the same blocks.
        bool hasMisread = false;          ///< A `read` step may have got another value.
        Ending ending;
    };

    void startOver();
    [[nodiscard]] Result<FaultOutcome> walk();
    void takeStep(const StepTaken& step);
    [[nodiscard]] bool isReached(const Recording::Block& block, bool wasDamagedAtLaunch) const;
    [[nodiscard]] Result<void> runBlock(Watcher& watcher, std::uint64_t index);
    void skipBlock();
    void finishBlock();
    [[nodiscard]] std::uint64_t mostLength() const { return hangFactor * m_recording.length; }

    const DeviceMemory& m_initial;
    ProbedKernels& m_kernels;
    const Recording& m_recording;
    Regions m_faulty;
    std::vector<Pages> m_soundPages;
    Regions m_sound;
    Damage m_damage;
    // By region.
    std::vector<bool> m_isFaultyUsed; ///< It may differ from how it began.
    std::vector<bool> m_isRecordedUsed;
    State m_now;
};

} // namespace leeway::emulator::faults
