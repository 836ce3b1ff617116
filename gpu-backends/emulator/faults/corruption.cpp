#include "gpu-backends/emulator/faults/corruption.h"

#include "core/job/step_walker.h"
#include "core/quality/quick_compare.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace leeway::emulator::faults {
namespace {

Array decoded(const Array& codes, const std::optional<Array>& decoding) {
    if (!decoding)
        return codes;
    const std::size_t codeBytes = sizeOf(codes.type);
    const std::size_t valueBytes = sizeOf(decoding->type);
    const std::span<const std::byte> from = codes.data.bytes();
    const std::span<const std::byte> table = decoding->data.bytes();
    std::string values(codes.size() * valueBytes, '\0');
    for (std::size_t index = 0; index * codeBytes < from.size(); ++index) {
        std::uint16_t code = 0;
        std::memcpy(&code, &from[index * codeBytes], codeBytes);
        std::memcpy(&values[index * valueBytes], &table[code * valueBytes], valueBytes);
    }
    return {decoding->type, codes.shape, Blob(std::move(values))};
}

Result<Scoring> scoringOf(const FaultOrder::Measure& measure, const Array& output) {
    const std::optional<Metric> metric = metricNamed(measure.metric);
    const std::size_t bits = 8 * sizeOf(output.type);
    bool fits = metric && measure.region.size() <= output.shape.size() &&
                (!measure.decoding || (bits <= 16 && measure.decoding->size() == std::uint64_t{1} << bits));
    Scoring scoring{.metric = metric.value_or(Metric::Nrmse), .floor = measure.floor};
    for (const auto& [begin, end] : measure.region) {
        fits = fits && begin <= end && end <= output.shape[scoring.region.size()];
        scoring.region.push_back({begin, end});
    }
    if (!fits)
        return badInput({}, "the job's measure of '" + measure.output + "' does not fit that output");
    LEEWAY_TRY(checkScoring(measure.output, output.shape, scoring));
    return scoring;
}

} // namespace

Result<Corruption> Corruption::against(const Job& job, const std::map<BufferIndex, Blob>& outputs) {
    Corruption corruption(job);
    const std::vector<FaultOrder::Measure>& measures = job.faults->measures;
    for (const auto& [buffer, bytes] : outputs) {
        for (const auto& [name, output] : outputsOf(job.buffers[buffer], bytes)) {
            const auto measure = std::ranges::find(measures, name, &FaultOrder::Measure::output);
            if (measure == measures.end())
                continue;
            const Scoring scoring = LEEWAY_TRY(scoringOf(*measure, output));
            const Yardstick yardstick{.values = decoded(output, measure->decoding), .scoring = scoring};
            corruption.m_outputs[name] = {&*measure, std::make_shared<Yardstick>(yardstick)};
        }
    }
    return corruption;
}

double Corruption::errorOf(const std::map<BufferIndex, Blob>& changed) const {
    double worst = 0;
    for (const auto& [buffer, bytes] : changed) {
        for (const auto& [name, output] : outputsOf(m_job->buffers[buffer], bytes)) {
            if (const auto scored = m_outputs.find(name); scored != m_outputs.end()) {
                const auto& [measure, yardstick] = scored->second;
                const Quality quality = compareQuickly(yardstick, decoded(output, measure->decoding));
                worst = std::max(worst, quality.error.value_or(HUGE_VAL));
            }
        }
    }
    return worst;
}

} // namespace leeway::emulator::faults
