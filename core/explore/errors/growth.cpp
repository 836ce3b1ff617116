#include "core/explore/errors/growth.h"

#include "core/explore/errors/checkpoints.h"
#include "core/explore/evaluator.h"
#include "core/explore/tuner.h"
#include "core/job/step_walker.h"

#include <algorithm>

namespace leeway {

namespace {

constexpr std::uint64_t mostPoints = 50;
/// For the copies of one side. Large buffers get fewer points.
constexpr std::uint64_t copyBudgetBytes = 128U << 20;

using Outputs = std::map<std::string, Array>;

class GrowthStudy {
public:
    GrowthStudy(Evaluator& evaluator, const Control& control) : m_evaluator(evaluator), m_control(control) {
        const Job& job = evaluator.job();
        const Checkpoints checkpoints(job);
        m_growth.reference = evaluator.reference();
        m_growth.iterations = checkpoints.iterations();
        m_buffers = checkpoints.touched();
        const auto isInner = [&](BufferIndex index) { return !job.buffers[index].output; };
        m_followsOutputs = !std::ranges::all_of(m_buffers, isInner);
        if (m_followsOutputs)
            std::erase_if(m_buffers, isInner);

        std::uint64_t bytes = 1;
        for (const BufferIndex index : m_buffers)
            bytes += sizeInBytes(job.buffers[index]);
        const std::uint64_t points =
            std::min(m_growth.iterations, std::clamp<std::uint64_t>(copyBudgetBytes / bytes, 2, mostPoints));
        for (std::uint64_t point = 0; points > 1 && point < points; ++point)
            m_growth.after.push_back(1 + point * (m_growth.iterations - 1) / (points - 1));
    }

    Result<ErrorGrowth> run(const Program& baseline, const Program* variant) {
        const bool baselineErrs = m_growth.reference != Reference::Baseline;
        if (m_growth.after.empty() || (!variant && !baselineErrs))
            return m_growth;
        m_yardsticks = LEEWAY_TRY(m_evaluator.yardsticks(m_control));
        m_reference = LEEWAY_TRY(m_evaluator.runReference(
            withCheckpoints(LEEWAY_TRY(m_evaluator.referenceJob(m_growth.reference, m_control))), m_control));
        if (baselineErrs)
            LEEWAY_TRY(score(baseline, &ErrorGrowth::Curve::baseline));
        if (variant)
            LEEWAY_TRY(score(*variant, &ErrorGrowth::Curve::variant));
        if (!m_followsOutputs)
            dropUnchanged();
        return m_growth;
    }

private:
    [[nodiscard]] Job withCheckpoints(Job job) const {
        return Checkpoints(std::move(job)).take(m_buffers, m_growth.after);
    }

    Result<void> score(const Program& program, ErrorGrowth::Errors ErrorGrowth::Curve::* side) {
        const Job job = withCheckpoints(LEEWAY_TRY(m_evaluator.jobFor(program, Size::Quality, JobGoal::Outputs)));
        const Outputs all = LEEWAY_TRY(m_evaluator.outputsOf(job, m_control));
        for (const std::uint64_t iteration : m_growth.after) {
            if (m_control.stop.stop_requested())
                return cancelled();
            const Outputs own = m_evaluator.declaredOutputs(program, {Checkpoints::outputsAfter(iteration, all)});
            for (const auto& [name, exact] : Checkpoints::outputsAfter(iteration, m_reference)) {
                const auto scored = m_yardsticks.find(name);
                if (m_followsOutputs && scored == m_yardsticks.end())
                    continue;
                const Scoring scoring = m_followsOutputs ? scored->second->scoring : Scoring{};
                ErrorGrowth::Curve& curve = m_growth.curves[name];
                curve.metric = scoring.metric;
                (curve.*side)
                    .push_back(compare(std::make_shared<Yardstick>(Yardstick{m_growth.reference, exact, scoring}),
                                       own.at(name))
                                   .error);
            }
        }
        return {};
    }

    void dropUnchanged() {
        const Outputs first = Checkpoints::outputsAfter(m_growth.after.front(), m_reference);
        const Outputs last = Checkpoints::outputsAfter(m_growth.after.back(), m_reference);
        std::erase_if(m_growth.curves,
                      [&](const auto& curve) { return first.at(curve.first) == last.at(curve.first); });
    }

    Evaluator& m_evaluator;
    const Control& m_control;
    ErrorGrowth m_growth;
    std::vector<BufferIndex> m_buffers;
    bool m_followsOutputs = false;
    Yardsticks m_yardsticks;
    Outputs m_reference;
};

} // namespace

Result<ErrorGrowth> errorGrowthOf(Explorer::Parts parts, const Plan& plan, const Control& control) {
    GrowthStudy study(parts.evaluator, control);
    const Program& baseline = parts.builder.baseline().program;
    if (plan.empty())
        return study.run(baseline, nullptr);
    const Build build = LEEWAY_TRY(parts.tuner.build(plan, control));
    return study.run(baseline, &build.program);
}

} // namespace leeway
