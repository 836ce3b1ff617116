#pragma once

#include "core/job/job.h"
#include "core/job/job_result.h"

namespace leeway {

/// A launch with every expression worked out and checked against CUDA's limits.
struct Launch {
    LaunchShape shape;
    std::string loweredName;
    std::vector<std::vector<std::uint8_t>> arguments;
    Location where;
    /// The storage that its arguments point into, and that of every symbol.
    std::vector<BufferIndex> reachable;
    /// How far through the steps the run is before and after it, from 0 to 1, if every step takes as long.
    std::array<double, 2> progress{};
};

/// The memory and the processor that steps act on. An index names the storage made for that buffer of the job,
/// whatever swaps have happened since.
class StepTarget {
public:
    virtual ~StepTarget() = default;

    [[nodiscard]] virtual std::uint64_t address(BufferIndex storage) const = 0;
    /// The handle of a texture object for the next launch. A target that runs no kernels need make none.
    virtual Result<std::uint64_t> texture(BufferIndex /*storage*/, const Texture& /*texture*/) { return 0; }
    virtual Result<void> launch(const Launch& launch) = 0;
    virtual Result<void> copy(BufferIndex from, BufferIndex to) = 0;
    virtual Result<void> fill(BufferIndex storage, std::span<const std::byte> element) = 0;
    virtual Result<void> read(BufferIndex storage, std::uint64_t offsetBytes, std::span<std::byte> into) = 0;
};

/// The most launches, swaps, copies, fills and reads in one run. A pass of a repeat that does nothing counts as one.
inline constexpr std::uint64_t maxExecutedSteps = 1'000'000;

/// Runs a job's steps, the same way for every backend. Returns the storage that each buffer ends up naming.
/// An error of the target that has no place is given the step's.
[[nodiscard]] Result<std::vector<BufferIndex>> walkSteps(const Job& job, StepTarget& target);

[[nodiscard]] std::uint64_t sizeInBytes(const JobBuffer& buffer);
/// The size of one element, or of one struct.
[[nodiscard]] std::uint64_t elementBytes(const JobBuffer& buffer);

/// What a buffer that ends up with these bytes adds to a result: itself, or each of its fields as `buffer.field`.
[[nodiscard]] std::map<std::string, Array> outputsOf(const JobBuffer& buffer, const Blob& bytes);

/// Writes a buffer's initial data, tiled, over `sizeInBytes(buffer)` bytes. The buffer must have some.
void writeInitialData(const JobBuffer& buffer, std::span<std::byte> into);

} // namespace leeway
