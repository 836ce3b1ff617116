#include "app/gpu_check/pack.h"

#include "app/gpu_check/manifest.h"
#include "core/job/job_folder.h"
#include "core/model/trace.h"
#include "core/support/files.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace leeway::gpu_check {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view runScript =
#include "run.sh.inc"
    ;

constexpr std::uint64_t fullSampleSize = 65536;
constexpr std::uint64_t compactSampleSize = 512;
constexpr std::uint64_t compactInputSize = 4096;

/// Passes jobs on, and keeps the last that gave outputs and the last that gave a time.
class RecordingBackend : public Backend, Tracer {
public:
    explicit RecordingBackend(std::shared_ptr<Backend> inner) : m_inner(std::move(inner)) {}

    std::optional<Job> outputsJob;
    std::optional<Job> timeJob;

    [[nodiscard]] std::string name() const override { return m_inner->name(); }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_inner->gpu(); }
    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                     const Control& control) override {
        for (const Job& job : jobs) {
            if (job.goal != JobGoal::Time)
                outputsJob = job;
            if (job.goal != JobGoal::Outputs)
                timeJob = job;
        }
        return m_inner->run(jobs, options, control);
    }
    [[nodiscard]] Tracer* tracer() override { return this; }

private:
    Result<JobTrace> trace(const Job& job, const TraceRequest& request, const RunOptions& options,
                           const Control& control) override {
        timeJob = job;
        return m_inner->tracer()->trace(job, request, options, control);
    }

    std::shared_ptr<Backend> m_inner;
};

struct WorkloadPlans {
    fs::path workload;
    std::vector<Plan> plans; ///< The baseline first.
};

Result<std::vector<WorkloadPlans>> readPlans(const fs::path& file) {
    std::vector<WorkloadPlans> all;
    std::istringstream text(LEEWAY_TRY(readFile(file)));
    int number = 0;
    for (std::string line; std::getline(text, line);) {
        ++number;
        std::istringstream words(line);
        std::string name;
        if (!(words >> name) || name.starts_with('#'))
            continue;
        Result<Plan> plan = parsePlan(std::vector<std::string>(std::istream_iterator<std::string>(words), {}));
        if (!plan)
            return badInput({file, number}, plan.error().message, plan.error().hint);
        const fs::path workload = (file.parent_path() / name).lexically_normal();
        auto entry = std::ranges::find(all, workload, &WorkloadPlans::workload);
        if (entry == all.end())
            entry = all.insert(entry, {workload, {Plan{}}});
        if (!plan->empty())
            entry->plans.push_back(std::move(*plan));
    }
    return all;
}

/// Each large input becomes a small tile of values from all over it.
void compact(Job& job) {
    job.code.cubin = {};
    for (JobBuffer& buffer : job.buffers) {
        if (!buffer.initial || buffer.structs || buffer.initial->size() <= compactInputSize)
            continue;
        Shape shape = buffer.initial->shape;
        while (elementCount(shape) > compactInputSize) {
            // Odd extents keep the tiles out of step with the blocks.
            std::uint64_t& longest = *std::ranges::max_element(shape);
            longest = (longest - 1) / 2 | 1;
        }
        buffer.initial = {buffer.type, shape, sampleOf(*buffer.initial, elementCount(shape)).data};
    }
}

Result<void> addJob(const PackRequest& request, const std::string& name, Job job, JobGoal goal) {
    job.goal = goal;
    if (request.compact)
        compact(job);
    return writeJob(request.folder / "jobs", name, job);
}

Result<void> addRunner(const fs::path& folder) {
    for (const auto& [name, bytes] :
         {std::pair<const char*, std::string>{"run", runScript},
          {"leeway-cuda-runner", LEEWAY_TRY(readFile(programFolder() / "leeway-cuda-runner"))}}) {
        LEEWAY_TRY(writeFile(folder / name, bytes));
        std::error_code error;
        fs::permissions(folder / name, fs::perms::owner_exec | fs::perms::group_exec | fs::perms::others_exec,
                        fs::perm_options::add, error);
        if (error)
            return badInput({folder / name}, "cannot make the file executable: " + error.message());
    }
    return {};
}

} // namespace

Result<void> pack(const PackRequest& request, Environment environment, const Control& control) {
    if (std::error_code error; fs::exists(request.folder, error) && !fs::is_empty(request.folder, error))
        return badInput({request.folder}, "the folder is not empty", "name a new one");
    const auto recorder = std::make_shared<RecordingBackend>(environment.backend);
    environment.backend = recorder;
    environment.cacheFolder.reset(); // A result from the cache would come without its job.
    Manifest manifest{environment.card.name, request.compact ? compactSampleSize : fullSampleSize};

    for (const auto& [workload, plans] : LEEWAY_TRY(readPlans(request.plans))) {
        Explorer explorer = LEEWAY_TRY(Explorer::open(workload, {}, environment));
        for (const Plan& plan : plans) {
            // The runner times in turn the jobs whose names agree up to the dot.
            const std::string name = fmt::format("{}.{:02}", workload.stem().string(), manifest.cases.size());
            Case added{workload.stem(), choicesText(plan), name + ".outputs", name + ".time"};
            control.report(fmt::format("{} {}", added.workload, added.plan));
            for (const KernelFigures& kernel : LEEWAY_TRY(explorer.evaluate(plan)).figures.kernels)
                added.resources[kernel.name] = kernel.resources;
            if (!recorder->outputsJob || !recorder->timeJob)
                return badInput({request.plans}, fmt::format("'{}' ran nothing new", added.plan),
                                "list each plan once");
            LEEWAY_TRY(addJob(request, added.outputsJob, *std::exchange(recorder->outputsJob, {}), JobGoal::Outputs));
            LEEWAY_TRY(addJob(request, added.timeJob, *std::exchange(recorder->timeJob, {}), JobGoal::Time));
            manifest.cases.push_back(std::move(added));
        }
    }
    LEEWAY_TRY(addRunner(request.folder));
    return writeManifest(request.folder, manifest);
}

} // namespace leeway::gpu_check
