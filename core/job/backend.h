#pragma once

#include "core/job/job.h"
#include "core/job/job_result.h"
#include "core/support/control.h"

namespace leeway {

/// A real card, as its driver describes it.
struct GpuDescription {
    std::string name;
    int computeMajor = 0;
    int computeMinor = 0;
    int smCount = 0;
    int smClockMhz = 0;
    double dramPeakGbPerS = 0;
    std::uint64_t l2Bytes = 0;
    int registersPerSm = 0;
    int maxThreadsPerSm = 0;
    int maxBlocksPerSm = 0;
    int sharedBytesPerSm = 0;
    int sharedBytesPerBlockOptIn = 0;
    int sharedBytesReservedPerBlock = 0;
    int driverCudaVersion = 0; ///< The newest CUDA that the driver supports: 13000 is 13.0.

    /// As in sm_90.
    [[nodiscard]] int architecture() const { return computeMajor * 10 + computeMinor; }
};

struct RunOptions {
    int threads = 0; ///< For the emulator; 0 is one for each core.
    std::uint64_t seed = 0;
    Seconds timeout{60}; ///< For each job.
};

class Tracer;

/// Somewhere that jobs run. Kernels run in another process, so a fault costs one result.
/// One thread at a time may use a backend.
class Backend {
public:
    virtual ~Backend() = default;

    /// As `--backend` spells it.
    [[nodiscard]] virtual std::string name() const = 0;
    /// The card that runs the jobs, or nothing for a backend that emulates any card and measures no time.
    [[nodiscard]] virtual std::optional<GpuDescription> gpu() const = 0;
    /// One result for each job, in order. The timed repeats of a batch alternate, so that drift hits all alike.
    [[nodiscard]] virtual std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                             const Control& control) = 0;
    /// How many jobs it can work on at once. A caller that has many gains by sending batches of this size.
    [[nodiscard]] virtual std::size_t width() const { return 1; }
    /// What gives the model its traces, if this backend can. It lives as long as the backend.
    [[nodiscard]] virtual Tracer* tracer() { return nullptr; }
};

} // namespace leeway
