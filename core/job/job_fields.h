#pragma once

// The names of everything in a job folder's files. Each list serves both reading and writing: `field` is called with
// each member and its key. A change that older readers would misread needs a new `jobFormatVersion`.

#include "core/job/backend.h"

#include <concepts>

namespace leeway::job_fields {

inline constexpr int jobFormatVersion = 1;

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

using Names = std::span<const std::string_view>;

inline Names namesOf(ScalarType) {
    return scalarTypeNames;
}

inline Names namesOf(JobGoal) {
    static constexpr std::array<std::string_view, 3> names{"outputs", "outputs_and_time", "time"};
    return names;
}

inline Names namesOf(ErrorKind) {
    static constexpr std::array<std::string_view, 5> names{"bad_input", "kernel_fault", "timeout", "backend_failure",
                                                           "cancelled"};
    return names;
}

inline Names namesOf(Expression::Op) {
    // clang-format off
    static constexpr auto names = std::to_array<std::string_view>({
        "number", "variable",
        "negate", "not", "abs", "sign", "ceil", "floor", "round", "sqrt", "exp", "log", "log2", "log10",
        "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh",
        "+", "-", "*", "/", "%", "^", "min", "max", "atan2",
        "<", "<=", ">", ">=", "==", "!=", "and", "or",
        "select"});
    // clang-format on
    static_assert(names.size() == static_cast<std::size_t>(Expression::Op::Select) + 1);
    return names;
}

/// In the order of `Step::action`'s alternatives.
inline constexpr std::array<const char*, 6> actionKeys{"launch", "repeat", "swap", "copy", "fill", "read"};

void eachField(Is<Location> auto& value, auto&& field) {
    field("file", value.file);
    field("line", value.line);
    field("column", value.column);
}

void eachField(Is<Error> auto& value, auto&& field) {
    field("kind", value.kind);
    field("where", value.where);
    field("message", value.message);
    field("hint", value.hint);
}

void eachField(Is<Array> auto& value, auto&& field) {
    field("type", value.type);
    field("shape", value.shape);
    field("data", value.data);
}

void eachField(Is<Expression::Term> auto& value, auto&& field) {
    field("op", value.op);
    field("number", value.number);
    field("variable", value.variable);
}

void eachField(Is<Expression> auto& value, auto&& field) {
    field("terms", value.terms);
    field("text", value.text);
    field("where", value.where);
}

void eachField(Is<JobCode> auto& value, auto&& field) {
    field("ptx", value.ptx);
    field("cubin", value.cubin);
    field("lowered_names", value.loweredNames);
    field("source_files", value.sourceFiles);
    field("ptx_name", value.ptxName);
}

void eachField(Is<JobBuffer> auto& value, auto&& field) {
    field("name", value.name);
    field("type", value.type);
    field("shape", value.shape);
    field("initial", value.initial);
    field("symbol", value.symbol);
    field("output", value.output);
    field("where", value.where);
}

void eachField(Is<Argument::Number> auto& value, auto&& field) {
    field("offset_bytes", value.offsetBytes);
    field("type", value.type);
    field("value", value.value);
}

void eachField(Is<Argument::Address> auto& value, auto&& field) {
    field("offset_bytes", value.offsetBytes);
    field("buffer", value.buffer);
    field("element", value.element);
}

void eachField(Is<Argument> auto& value, auto&& field) {
    field("bytes", value.bytes);
    field("numbers", value.numbers);
    field("addresses", value.addresses);
}

void eachField(Is<LaunchStep> auto& value, auto&& field) {
    field("kernel", value.kernel);
    field("grid", value.grid);
    field("block", value.block);
    field("shared_bytes", value.sharedBytes);
    field("arguments", value.arguments);
}

void eachField(Is<RepeatStep> auto& value, auto&& field) {
    field("count", value.count);
    field("index_variable", value.indexVariable);
    field("steps", value.steps);
}

void eachField(Is<SwapStep> auto& value, auto&& field) {
    field("first", value.first);
    field("second", value.second);
}

void eachField(Is<CopyStep> auto& value, auto&& field) {
    field("from", value.from);
    field("to", value.to);
}

void eachField(Is<FillStep> auto& value, auto&& field) {
    field("buffer", value.buffer);
    field("value", value.value);
}

void eachField(Is<ReadStep> auto& value, auto&& field) {
    field("variable", value.variable);
    field("buffer", value.buffer);
    field("element", value.element);
}

void eachField(Is<Step> auto& value, auto&& field) {
    field("action", value.action);
    field("where", value.where);
}

void eachField(Is<Job> auto& value, auto&& field) {
    field("code", value.code);
    field("buffers", value.buffers);
    field("steps", value.steps);
    field("variable_count", value.variableCount);
    field("goal", value.goal);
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
    field("distinct_read_bytes", value.distinctReadBytes);
    field("distinct_written_bytes", value.distinctWrittenBytes);
    field("block_distinct_read_sectors", value.blockDistinctReadSectors);
    field("driver", value.driver);
}

void eachField(Is<MeasuredTime> auto& value, auto&& field) {
    field("median_ms", value.medianMs);
    field("spread_ms", value.spreadMs);
    field("repeats", value.repeats);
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
