#pragma once

#include "core/job/step_walker.h"
#include "core/workload/workload.h"
#include "tests/testing.h"

namespace leeway::testing {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A workload whose `body` starts on line 3, and which ends with a launch of `idle`.
inline Result<Workload> workloadWith(const std::string& body, const std::vector<std::string>& settings = {}) {
    return parseWorkload("format = 1\nsource = 'k.cu'\n" + body + "\n[[steps]]\nkernel = 'idle'\ngrid = 1\nblock = 1\n",
                         "w.toml", settings);
}

inline Result<Job> jobWith(const std::string& body, Size size = Size::Quality,
                           std::vector<KernelSignature> kernels = {}) {
    kernels.push_back({"idle"});
    return makeJob(LEEWAY_TRY(workloadWith(body)), size, kernels);
}

inline std::vector<double> valuesOf(const Array& array) {
    std::vector<double> values(array.size());
    for (std::size_t index = 0; index < values.size(); ++index)
        values[index] = array.at(index);
    return values;
}

/// What a backend puts in the buffer.
inline std::vector<double> valuesOf(const JobBuffer& buffer) {
    std::string bytes(sizeInBytes(buffer), '\0');
    if (buffer.initial)
        writeInitialData(buffer, std::as_writable_bytes(std::span(bytes)));
    return valuesOf(Array{buffer.type, buffer.shape, Blob(bytes)});
}

/// Bad input, and words that its error must hold.
struct Refusal {
    std::string input;
    std::string words;
};

} // namespace leeway::testing
