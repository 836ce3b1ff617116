#pragma once

// The names of everything in a result folder's files, under the rules of job_fields.h.

#include "core/job/backend.h"
#include "core/job/job_fields.h"

namespace leeway::job_fields {

inline Names namesOf(Race::Action) {
    static constexpr std::array<std::string_view, 3> names{"write", "update", "read"};
    return names;
}

inline Names namesOf(Race::Kind) {
    static constexpr std::array<std::string_view, 3> names{"data", "atomic_or_volatile", "same_value"};
    return names;
}

inline Names namesOf(FaultOutcome) {
    return faultOutcomeNames;
}

void eachField(Is<Dim3> auto& value, auto&& field) {
    field("x", value.x);
    field("y", value.y);
    field("z", value.z);
}

void eachField(Is<LaunchShape> auto& value, auto&& field) {
    field("kernel", value.kernel);
    field("grid", value.grid);
    field("block", value.block);
    field("dynamic_shared_bytes", value.dynamicSharedBytes);
}

void eachField(Is<Counters> auto& value, auto&& field) {
    field("warp_instructions", value.warpInstructions);
    field("thread_instructions", value.threadInstructions);
    field("global_load_sectors", value.globalLoadSectors);
    field("global_store_sectors", value.globalStoreSectors);
    field("shared_passes", value.sharedPasses);
    field("bank_conflicts", value.bankConflicts);
}

void eachField(Is<DriverFigures> auto& value, auto&& field) {
    field("registers", value.registers);
    field("local_bytes", value.localBytes);
    field("static_shared_bytes", value.staticSharedBytes);
    field("blocks_per_sm", value.blocksPerSm);
}

void eachField(Is<LaunchProfile::InstructionCount> auto& value, auto&& field) {
    field("ptx_line", value.ptxLine);
    field("opcode", value.opcode);
    field("warps", value.warps);
}

void eachField(Is<LaunchProfile> auto& value, auto&& field) {
    field("shape", value.shape);
    field("launches", value.launches);
    field("counters", value.counters);
    field("instructions", value.instructions);
    // The format has these, which are 0 from a GPU. The model takes its footprints from a trace.
    for (const char* name : {"distinct_read_bytes", "distinct_written_bytes", "block_distinct_read_sectors"}) {
        std::uint64_t unused = 0;
        field(name, unused);
    }
    field("driver", value.driver);
}

void eachField(Is<MeasuredTime> auto& value, auto&& field) {
    field("median_ms", value.medianMs);
    field("spread_ms", value.spreadMs);
    field("repeats", value.repeats);
    field("joules", value.joules, Since{1});
}

void eachField(Is<SeenValues> auto& value, auto&& field) {
    field("minimum", value.minimum);
    field("maximum", value.maximum);
    field("smallest_magnitude", value.smallestMagnitude);
    field("non_zero", value.nonZero);
    field("tiny", value.tiny);
    field("non_finite", value.nonFinite);
}

void eachField(Is<Race::Side> auto& value, auto&& field) {
    field("where", value.where);
    field("action", value.action);
    field("thread", value.thread);
}

void eachField(Is<Race> auto& value, auto&& field) {
    field("kernel", value.kernel);
    field("kind", value.kind);
    field("within_warp", value.isWithinWarp);
    field("shared", value.isShared);
    field("array", value.array);
    field("sides", value.sides);
    field("times", value.times);
    field("block", value.block);
    field("offset_bytes", value.offsetBytes);
}

void eachField(Is<RaceFindings> auto& value, auto&& field) {
    field("races", value.races);
    field("blocks_checked", value.blocksChecked);
    field("blocks", value.blocks);
    field("whole", value.isWhole);
}

void eachField(Is<InstructionId> auto& value, auto&& field) {
    field("function", value.function);
    field("instruction", value.instruction);
}

void eachField(Is<Injection> auto& value, auto&& field) {
    field("at", value.at);
    field("register", value.reg);
    field("bit", value.bit);
    field("outcome", value.outcome);
    field("error", value.error);
}

void eachField(Is<FaultOutcomes::Executed> auto& value, auto&& field) {
    field("at", value.at);
    field("threads", value.threads);
    field("targets", value.targets);
}

void eachField(Is<FaultOutcomes> auto& value, auto&& field) {
    field("profile", value.profile);
    field("injections", value.injections);
    field("blocks_run", value.blocksRun);
}

void eachField(Is<JobResult> auto& value, auto&& field) {
    field("outputs", value.outputs);
    field("launches", value.launches);
    field("copied_bytes", value.copiedBytes);
    field("filled_bytes", value.filledBytes);
    field("time", value.time);
    field("sampled", value.sampled);
    field("printed", value.printed);
    field("wall_ms", value.wallMs);
    field("mark_ranges", value.markRanges, Since{1});
    field("buffer_ranges", value.bufferRanges, Since{1});
    field("races", value.races, Since{1});
    field("faults", value.faults, Since{2});
}

void eachField(Is<GpuDescription> auto& value, auto&& field) {
    field("name", value.name);
    field("compute_major", value.computeMajor);
    field("compute_minor", value.computeMinor);
    field("sm_count", value.smCount);
    field("sm_clock_mhz", value.smClockMhz);
    field("dram_peak_gb_per_s", value.dramPeakGbPerS);
    field("l2_bytes", value.l2Bytes);
    field("registers_per_sm", value.registersPerSm);
    field("max_threads_per_sm", value.maxThreadsPerSm);
    field("max_blocks_per_sm", value.maxBlocksPerSm);
    field("shared_bytes_per_sm", value.sharedBytesPerSm);
    field("shared_bytes_per_block_opt_in", value.sharedBytesPerBlockOptIn);
    field("shared_bytes_reserved_per_block", value.sharedBytesReservedPerBlock);
    field("driver_cuda_version", value.driverCudaVersion);
}

} // namespace leeway::job_fields
