#include "core/capture/replay.h"

#include "core/explore/evaluator.h"
#include "core/job/step_walker.h"

#include <algorithm>
#include <cmath>

namespace leeway::capture {

namespace {

constexpr const char* wholeStruct = "bytes";

double largestDifference(const Array& one, const Array& other) {
    double largest = 0;
    for (std::uint64_t index = 0; index < one.size(); ++index)
        if (const double a = one.at(index), b = other.at(index); a != b && !(std::isnan(a) && std::isnan(b)))
            largest = std::isnan(a - b) ? HUGE_VAL : std::max(largest, std::abs(a - b));
    return largest;
}

Check compare(const Drafted::Expected& expected, const JobBuffer& buffer, const Blob& bytes,
              const Recording& recording) {
    Check check{expected.buffer, expected.wasGotBack};
    const std::map<std::string, Array> replayed = outputsOf(buffer, bytes);
    check.isFinite = std::ranges::all_of(replayed, [](const auto& part) { return part.second.isFinite(); });
    check.isSame = contentHash(bytes.text().substr(0, expected.sizeBytes)) == expected.content;
    const Result<Blob> kept = check.isSame ? Result<Blob>(cancelled()) : recording.bytesOf(expected.content);
    if (!kept)
        return check;
    // Structs are compared by their numbers, since their pointers hold other addresses in each run.
    std::string padded(kept->text());
    padded.resize(bytes.size());
    const std::map<std::string, Array> recorded = outputsOf(buffer, Blob(std::move(padded)));
    check.isSame = recorded == replayed;
    for (const auto& [name, array] : check.isSame ? decltype(recorded)() : recorded)
        check.largestDifference =
            std::max(check.largestDifference.value_or(0), largestDifference(array, replayed.at(name)));
    return check;
}

} // namespace

Result<std::vector<Check>> replay(const std::filesystem::path& workload, const Drafted& drafted,
                                  const Recording& recording, const Environment& environment, const Control& control) {
    Explorer explorer = LEEWAY_TRY(Explorer::open(workload, {}, environment, control));
    const Explorer::Parts parts = explorer.parts();
    Job job = LEEWAY_TRY(parts.evaluator.jobFor(parts.builder.baseline().program, Size::Quality, JobGoal::Outputs));
    const std::vector<JobBuffer> declared = job.buffers;
    for (JobBuffer& buffer : job.buffers) {
        buffer.output = std::ranges::count(drafted.expected, buffer.name, &Drafted::Expected::buffer) != 0;
        if (buffer.structs)
            buffer.structs->fields = {{wholeStruct, ScalarType::U8, 0, {buffer.shape.back()}, {1}}};
    }
    const Result<JobResult> result = environment.backend->run({&job, 1}, environment.runOptions, control).front();
    if (!result)
        return Failure(explorer.located(result.error()));

    std::vector<Check> checks;
    for (const Drafted::Expected& expected : drafted.expected) {
        const JobBuffer& buffer = *std::ranges::find(declared, expected.buffer, &JobBuffer::name);
        const Array& output = result->outputs.at(buffer.structs ? buffer.name + '.' + wholeStruct : buffer.name);
        if (!buffer.structs || !buffer.structs->fields.empty())
            checks.push_back(compare(expected, buffer, output.data, recording));
    }
    return checks;
}

} // namespace leeway::capture
