#pragma once

// The names of everything in a job folder's files. Each list serves both reading and writing: `field` is called with
// each member and its key, and with `Since` too if the key came after the first release.

#include "core/job/fault_order.h"
#include "core/job/job.h"

#include <concepts>

namespace leeway::job_fields {

/// The newest format. A file states the oldest one whose readers would not misread it.
inline constexpr int jobFormatVersion = 2;

/// Marks a key that files may lack, and that is left out while its member is empty or zero. A file that has it states
/// at least this format, so 1 suits a key that older readers may safely ignore.
struct Since {
    int format = 1;
};

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

using Names = std::span<const std::string_view>;

inline Names namesOf(ScalarType) {
    return scalarTypeNames;
}

inline Names namesOf(Texture::Filter) {
    return filterNames;
}

inline Names namesOf(Texture::AddressMode) {
    return addressModeNames;
}

inline Names namesOf(JobGoal) {
    static constexpr std::array<std::string_view, 5> names{"outputs", "outputs_and_time", "time", "ranges", "faults"};
    return names;
}

inline Names namesOf(FaultGroup) {
    return faultGroupNames;
}

inline Names namesOf(WarpOrder) {
    static constexpr std::array<std::string_view, 5> names{"forward", "backward", "shuffled", "bursts", "interleaved"};
    return names;
}

inline Names namesOf(RaceSearch::Extent) {
    static constexpr std::array<std::string_view, 3> names{"none", "sample", "everything"};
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

void eachField(Is<StructLayout::Field> auto& value, auto&& field) {
    field("name", value.name);
    field("type", value.type);
    field("offset_bytes", value.offsetBytes);
    field("shape", value.shape);
    field("strides_bytes", value.stridesBytes);
}

void eachField(Is<StructLayout> auto& value, auto&& field) {
    field("name", value.name);
    field("fields", value.fields);
}

void eachField(Is<JobBuffer> auto& value, auto&& field) {
    field("name", value.name);
    field("type", value.type);
    field("shape", value.shape);
    field("initial", value.initial);
    field("symbol", value.symbol);
    field("output", value.output);
    field("where", value.where);
    field("structs", value.structs, Since{2});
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

void eachField(Is<Texture> auto& value, auto&& field) {
    field("dimensions", value.dimensions);
    field("layered", value.layered);
    field("extents", value.extents);
    field("channels", value.channels);
    field("filter", value.filter);
    field("address_modes", value.addressModes);
    field("normalized_coordinates", value.normalizedCoordinates);
    field("reads_normalized", value.readsNormalized);
}

void eachField(Is<Argument::Handle> auto& value, auto&& field) {
    field("offset_bytes", value.offsetBytes);
    field("buffer", value.buffer);
    field("texture", value.texture);
}

void eachField(Is<Argument> auto& value, auto&& field) {
    field("bytes", value.bytes);
    field("numbers", value.numbers);
    field("addresses", value.addresses);
    field("textures", value.textures, Since{2});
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
    field("field", value.field, Since{2});
}

void eachField(Is<Step> auto& value, auto&& field) {
    field("action", value.action);
    field("where", value.where);
}

void eachField(Is<RaceSearch> auto& value, auto&& field) {
    field("extent", value.extent);
    field("order", value.order);
    field("draw", value.draw);
    field("poisons", value.poisons);
}

void eachField(Is<FaultOrder::Measure> auto& value, auto&& field) {
    field("output", value.output);
    field("metric", value.metric);
    field("floor", value.floor);
    field("region", value.region);
    field("decoding", value.decoding);
}

void eachField(Is<FaultOrder> auto& value, auto&& field) {
    field("group", value.group);
    field("seed", value.seed);
    field("first", value.first);
    field("count", value.count);
    field("measures", value.measures);
    field("reruns_all", value.rerunsAll);
}

void eachField(Is<Job> auto& value, auto&& field) {
    field("code", value.code);
    field("buffers", value.buffers);
    field("steps", value.steps);
    field("variable_count", value.variableCount);
    field("goal", value.goal);
    field("race_search", value.raceSearch, Since{1});
    field("faults", value.faults, Since{2});
}

} // namespace leeway::job_fields
