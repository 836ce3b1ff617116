#include "core/model/trace.h"

#include "core/compile/fields.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <sstream>

namespace leeway {

LEEWAY_FIELDS(Dim3, x, y, z)
LEEWAY_FIELDS(LaunchShape, kernel, grid, block, dynamicSharedBytes)
LEEWAY_FIELDS(ReuseHistogram, first, bins)
LEEWAY_FIELDS(L1Misses, compulsory, capacity, associativity, latency, outstanding)
LEEWAY_FIELDS(SharedPattern, offsets, lanes, sizeBytes, kind, accesses)
LEEWAY_FIELDS(SharedVariableUse, ptxName, patterns)
LEEWAY_FIELDS(InstructionTrace, ptxLine, opcode, warps, threads, longestWarp)
LEEWAY_FIELDS(AccessTrace, instruction, space, kind, sizeBytes, buffer, accesses, usedBytes, passes, bankConflicts,
              serialisations, sectors, fetchedSectors, slowAccesses)
LEEWAY_FIELDS(BufferTrace, name, l1ReadSectors, l1MissedSectors, l2Reads, l2Writes)
LEEWAY_FIELDS(LaunchTrace, shape, launches, instructions, accesses, buffers, sharedVariables, l1Misses, l1Reuse,
              hottestAtomicSector, firstWaveShare, blockLengths)
LEEWAY_FIELDS(BufferAccess, buffer, kernel, stepLine, writes, fromSource, traced, doubt)
LEEWAY_FIELDS(JobTrace, launches, copiedBytes, filledBytes, sampled, dependsOnData, patterns)

namespace {

void transferBytes(auto& archive, auto& value) {
    static_assert(std::is_trivially_copyable_v<std::remove_reference_t<decltype(value)>>);
    archive(cereal::binary_data(&value, sizeof value));
}

/// Only what the tracer reads of the card.
void transfer(auto& archive, TraceRequest& request) {
    GpuDescription& gpu = request.card.gpu;
    archive(request.budget, request.findsPatterns);
    archive(gpu.computeMajor, gpu.computeMinor, gpu.smCount, gpu.registersPerSm, gpu.maxThreadsPerSm,
            gpu.sharedBytesPerSm, gpu.sharedBytesPerBlockOptIn, gpu.sharedBytesReservedPerBlock);
    CardRates& rates = request.card.rates;
    archive(rates.l1AndSharedCapacityBytes, rates.l1LatencyCycles, rates.l2LatencyCycles, rates.dramLatencyCycles);
    std::vector<std::string> kernels;
    for (const auto& [kernel, resources] : request.resources)
        kernels.push_back(kernel);
    archive(kernels);
    for (const std::string& kernel : kernels)
        transferBytes(archive, request.resources[kernel]);
}

void transfer(auto& archive, Result<JobTrace>& trace) {
    bool hasValue = trace.has_value();
    archive(hasValue);
    if (hasValue)
        return archive(*trace), void();
    Error error = trace ? Error{} : trace.error();
    archive(error.kind, error.where.file, error.where.line, error.where.column, error.message, error.hint);
    trace = Failure(error);
}

template <typename T>
std::string write(T value) {
    std::ostringstream bytes;
    cereal::BinaryOutputArchive archive(bytes);
    transfer(archive, value);
    return std::move(bytes).str();
}

template <typename T>
T read(std::string_view text) {
    std::istringstream bytes{std::string(text)};
    cereal::BinaryInputArchive archive(bytes);
    T value;
    transfer(archive, value);
    return value;
}

} // namespace

std::string encode(const TraceRequest& request) {
    return write(request);
}

std::string encode(const Result<JobTrace>& trace) {
    return write(trace);
}

TraceRequest decodeTraceRequest(std::string_view bytes) {
    return read<TraceRequest>(bytes);
}

Result<JobTrace> decodeTrace(std::string_view bytes) {
    return read<Result<JobTrace>>(bytes);
}

} // namespace leeway
