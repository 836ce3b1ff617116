#pragma once

#include "app/wiring/wiring.h"
#include "core/job/step_walker.h"
#include "core/workload/workload.h"
#include "tests/testing.h"

#include <algorithm>

namespace leeway {

using testing::must;
using Values = std::vector<double>;

inline std::filesystem::path sampleFolder(const std::string& sample) {
    return testing::sourcePath("sample-kernels") / sample;
}

inline std::vector<std::string> sampleNames() {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(sampleFolder({})))
        if (const std::string name = entry.path().filename(); exists(entry.path() / (name + ".toml")))
            names.push_back(name);
    std::ranges::sort(names);
    return names;
}

inline Explorer explorerOf(const std::string& sample, const std::vector<std::string>& settings = {}) {
    return must(Explorer::open(sampleFolder(sample) / (sample + ".toml"), settings,
                               must(makeEnvironment({.backend = "emulator"}))));
}

/// A sample's inputs and its baseline's outputs.
class Sample {
public:
    explicit Sample(const std::string& name, const std::vector<std::string>& settings = {})
        : m_outputs(must(explorerOf(name, settings).evaluate({})).outputs) {
        const std::filesystem::path path = sampleFolder(name) / (name + ".toml");
        const Workload workload = must(parseWorkload(must(readFile(path)), path, settings));
        m_params = paramsOf(workload, Size::Quality);
        m_buffers = must(makeBuffers(workload, Size::Quality));
    }

    [[nodiscard]] double real(const std::string& param) const { return m_params.at(param); }
    [[nodiscard]] int whole(const std::string& param) const { return static_cast<int>(real(param)); }

    [[nodiscard]] Values input(const std::string& name) const {
        const JobBuffer& buffer = *std::ranges::find(m_buffers, name, &JobBuffer::name);
        std::string bytes(sizeInBytes(buffer), 0);
        writeInitialData(buffer, std::as_writable_bytes(std::span(bytes)));
        const Array array{buffer.type, buffer.shape, Blob(std::move(bytes))};
        Values values;
        for (std::size_t index = 0; index < array.size(); ++index)
            values.push_back(array.at(index));
        return values;
    }

    /// Every element must agree to a few roundings of a float, on the scale of an output that must itself vary.
    void expectOutput(const std::string& name, const Values& expected) const {
        const Array& output = m_outputs.at(name);
        ASSERT_EQ(output.size(), expected.size());
        const auto [least, most] = std::ranges::minmax(expected);
        ASSERT_GT(most - least, 0.1);
        for (std::size_t index = 0; index < expected.size(); ++index)
            ASSERT_NEAR(output.at(index), expected[index], 5e-6 * (most - least)) << "element " << index;
    }

private:
    std::map<std::string, Array> m_outputs;
    std::map<std::string, double> m_params;
    std::vector<JobBuffer> m_buffers;
};

} // namespace leeway
