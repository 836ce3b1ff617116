#include "core/draft/init/trials.h"

#include "core/draft/init/guesses.h"
#include "core/draft/init/mend.h"
#include "core/explore/kernel_figures.h"
#include "core/job/step_walker.h"

#include <cmath>

namespace leeway::draft {

namespace {

// The limits of time are shares of the environment's limit for a run.
constexpr double trialShare = 1.0 / 6;
constexpr double searchShare = 0.5; ///< No new approach starts after it.
constexpr int mostTrials = 80;
constexpr int mostMends = 24;
constexpr int mostTimeouts = 2;

class TrialRunner {
public:
    TrialRunner(const Bench& bench, const Environment& environment, const Control& control)
        : m_bench(bench), m_environment(environment), m_control(control) {}

    Result<Drafted> find() {
        const Stopwatch clock;
        std::set<std::string> tried;
        for (const Approach& approach : approaches()) {
            Sketch sketch = sketchOf(m_bench.subject, approach);
            if (tried.insert(textOf(sketch)).second)
                LEEWAY_TRY(improve(std::move(sketch)));
            if (m_best.verdict == Verdict::Runs || m_trials >= mostTrials || m_timeouts >= mostTimeouts ||
                clock.elapsed() > searchShare * m_environment.runOptions.timeout || m_control.stop.stop_requested())
                break;
        }
        if (Sketch timed = *m_best.sketch; m_best.verdict != Verdict::Fails && scaleForTiming(timed))
            if (run(timed, Size::Timing))
                m_best.sketch = std::move(timed);
        if (m_control.stop.stop_requested())
            return cancelled();
        return Drafted{
            .text = textOf(*m_best.sketch), .verdict = m_best.verdict, .failure = m_best.failure, .trials = m_trials};
    }

private:
    struct Outcome {
        Verdict verdict = Verdict::Fails;
        std::optional<Sketch> sketch;
        std::optional<Error> failure;
    };
    struct Ran {
        Job job;
        JobResult result;
    };

    [[nodiscard]] std::vector<Approach> approaches() const {
        std::vector<Approach> all;
        for (const bool followsHost : {true, false}) {
            if (!followsHost && !m_bench.subject.kernel.launch)
                break;
            all.insert(all.end(), {{followsHost},
                                   {.followsHost = followsHost, .mostSize = 64},
                                   {.followsHost = followsHost, .plainValue = 0},
                                   {.followsHost = followsHost, .threads = 64},
                                   {.followsHost = followsHost, .threads = 32, .mostSize = 32, .plainValue = 16},
                                   {.followsHost = followsHost, .threads = 1024},
                                   {.followsHost = followsHost, .mostSize = 4}});
        }
        return all;
    }

    [[nodiscard]] std::string textOf(const Sketch& sketch) const {
        Draft draft = draftOf(sketch, m_bench.subject);
        const Draft& frame = m_bench.frame;
        std::tie(draft.heading, draft.source, draft.options, draft.optionsNote) =
            std::tie(frame.heading, frame.source, frame.options, frame.optionsNote);
        if (m_bench.subject.kernel.argumentsAreGuessed)
            draft.steps.front().note.guess = "the source makes no instance of the template";
        return toToml(draft);
    }

    /// What is run is the text that the user gets, except that every buffer comes back.
    Result<Ran> run(const Sketch& sketch, Size size) {
        m_control.report("trying the draft");
        const SourceModel& source = m_bench.subject.source;
        const Workload workload = LEEWAY_TRY(parseWorkload(textOf(sketch), m_bench.workload));
        Job job = LEEWAY_TRY(makeJob(workload, size, source.kernels, source.symbols));
        job.code = m_bench.program.code;
        job.goal = size == Size::Timing ? JobGoal::Time : JobGoal::Outputs;
        for (JobBuffer& buffer : job.buffers)
            buffer.output = size == Size::Quality;
        LEEWAY_TRY(checkLaunchesFit(job, m_bench.program.resources, m_environment.card));
        RunOptions options = m_environment.runOptions;
        options.timeout *= trialShare;
        Backend& emulator = m_environment.emulatingBackend();
        JobResult result = LEEWAY_TRY(std::move(emulator.run({&job, 1}, options, {m_control.stop}).front()));
        return Ran{std::move(job), std::move(result)};
    }

    /// The outputs are the buffers that the run changed.
    static Verdict judge(const Ran& ran, Sketch& sketch) {
        std::vector<bool> changed(sketch.buffers.size());
        for (std::size_t index = 0; index < changed.size(); ++index) {
            const JobBuffer& buffer = ran.job.buffers[index];
            std::string before(sizeInBytes(buffer), '\0');
            if (buffer.initial)
                writeInitialData(buffer, std::as_writable_bytes(std::span(before)));
            const auto compare = [&](const std::string& name, std::string_view first) {
                const auto after = ran.result.outputs.find(name);
                if (after == ran.result.outputs.end())
                    return;
                changed[index] = changed[index] || after->second.data.text() != first;
                sketch.buffers[index].matchesNonFinite |= !after->second.isFinite();
            };
            compare(buffer.name, before);
            const StructLayout layout = buffer.structs.value_or(StructLayout{});
            for (const StructLayout::Field& field : layout.fields)
                compare(buffer.name + '.' + field.name,
                        gatherField(field, buffer.shape, std::as_bytes(std::span(before))).data.text());
        }
        if (std::ranges::count(changed, true) == 0) {
            if (!sketch.buffers.empty() && std::ranges::none_of(sketch.buffers, &SketchedBuffer::isOutput))
                sketch.buffers.front().isOutput = true;
            return Verdict::WritesNothing;
        }
        for (std::size_t index = 0; index < changed.size(); ++index)
            sketch.buffers[index].isOutput = changed[index];
        return std::ranges::any_of(sketch.buffers, &SketchedBuffer::matchesNonFinite) ? Verdict::NotFinite
                                                                                      : Verdict::Runs;
    }

    Result<void> improve(Sketch sketch) {
        for (int mends = 0; mends < mostMends && m_trials < mostTrials; ++mends) {
            ++m_trials;
            const Result<Ran> ran = run(sketch, Size::Quality);
            if (!ran && ran.error().kind == ErrorKind::Cancelled)
                return cancelled();
            Outcome outcome{.sketch = sketch};
            if (ran)
                outcome.verdict = judge(*ran, *outcome.sketch);
            else
                outcome.failure = ran.error();
            const Verdict verdict = outcome.verdict;
            if (!m_best.sketch || verdict < m_best.verdict)
                m_best = std::move(outcome);
            m_timeouts += !ran && ran.error().kind == ErrorKind::Timeout ? 1 : 0;

            if (verdict == Verdict::NotFinite && sketch.reals != Sketch::Data::Flat)
                sketch.reals = sketch.reals == Sketch::Data::Varied ? Sketch::Data::Narrow : Sketch::Data::Flat;
            else if (verdict == Verdict::WritesNothing && sketch.integers == Sketch::Data::Varied)
                sketch.integers = Sketch::Data::Narrow;
            else if (ran || !mend(sketch, ran.error()))
                break;
        }
        return {};
    }

    const Bench& m_bench;
    const Environment& m_environment;
    const Control& m_control;
    Outcome m_best;
    int m_trials = 0;
    int m_timeouts = 0;
};

} // namespace

Result<Drafted> findDraft(const Bench& bench, const Environment& environment, const Control& control) {
    return TrialRunner(bench, environment, control).find();
}

} // namespace leeway::draft
