#pragma once

// Makes small jobs for the emulator's tests and benchmarks.

#include "core/job/job.h"
#include "core/job/job_result.h"

#include <bit>
#include <cstring>

namespace leeway::testing {

/// Compiles CUDA for sm_90 with line information, as the file `/k.cu`. Kernels must be `extern "C"`.
[[nodiscard]] JobCode compileCuda(const std::string& source, std::vector<const char*> options = {});
/// The text after the header of a PTX file `k.ptx`. It starts on line 1.
[[nodiscard]] JobCode ptxCode(const std::string& body);

template <typename T>
constexpr ScalarType scalarTypeOf() {
    if (std::is_floating_point_v<T>)
        return sizeof(T) == 8 ? ScalarType::F64 : ScalarType::F32;
    return static_cast<ScalarType>(static_cast<int>(ScalarType::I8) + 2 * std::countr_zero(sizeof(T)) +
                                   std::is_unsigned_v<T>);
}

template <typename T>
[[nodiscard]] Argument byValue(const T& value) {
    Argument argument{.bytes = std::vector<std::uint8_t>(sizeof value)};
    std::memcpy(argument.bytes.data(), &value, sizeof value);
    return argument;
}

/// Adds an output buffer, and gives the argument that points to it.
Argument addBuffer(Job& job, const std::string& name, ScalarType type, std::uint64_t size, std::string bytes = {});

template <typename T>
Argument addBuffer(Job& job, const std::string& name, const std::vector<T>& values) {
    return addBuffer(job, name, scalarTypeOf<T>(), values.size(),
                     {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

/// Adds a step at line 1 of `w.toml`.
void addLaunch(Job& job, const std::string& kernel, Dim3 grid, Dim3 block, std::vector<Argument> arguments,
               std::uint32_t sharedBytes = 0);

template <typename T>
[[nodiscard]] std::vector<T> valuesOf(const JobResult& result, const std::string& name) {
    const std::string_view bytes = result.outputs.at(name).data.text();
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), bytes.size());
    return values;
}

/// Seeded values between 0 and 1.
[[nodiscard]] std::vector<float> randomFloats(std::size_t count);

} // namespace leeway::testing
