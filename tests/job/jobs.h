#pragma once

// Short ways to write jobs by hand.

#include "core/job/job.h"
#include "core/job/job_result.h"

namespace leeway::testing {

inline Expression number(double value) {
    return Expression::constant(value);
}

inline Expression variable(std::uint32_t index) {
    return {.terms = {{.op = Expression::Op::Variable, .variable = index}}};
}

inline Array arrayOf(ScalarType type, Shape shape, const std::vector<double>& values) {
    std::string bytes(values.size() * sizeOf(type), '\0');
    for (std::size_t index = 0; index < values.size(); ++index)
        storeScalar(type, values[index], reinterpret_cast<std::byte*>(&bytes[index * sizeOf(type)]));
    return {type, std::move(shape), Blob(std::move(bytes))};
}

inline std::vector<double> valuesOf(const Array& array) {
    std::vector<double> values(array.size());
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = array.at(index);
    return values;
}

inline Argument scalar(ScalarType type, Expression value) {
    return {.bytes = std::vector<std::uint8_t>(sizeOf(type)), .numbers = {{0, type, std::move(value)}}};
}

inline Argument pointer(BufferIndex buffer, double element = 0) {
    return {.bytes = std::vector<std::uint8_t>(8), .addresses = {{0, buffer, number(element)}}};
}

inline LaunchStep launchOf(std::string kernel, double blocks, double threads, std::vector<Argument> arguments = {},
                           double sharedBytes = 0) {
    return {.kernel = std::move(kernel),
            .grid = {number(blocks), number(1), number(1)},
            .block = {number(threads), number(1), number(1)},
            .sharedBytes = number(sharedBytes),
            .arguments = std::move(arguments)};
}

/// A step on a line of `w.toml`.
inline Step at(int line, decltype(Step::action) action) {
    return {std::move(action), {"w.toml", line}};
}

} // namespace leeway::testing
