#include "views/state/workbench.h"

#include "views/state/step.h"

#include <algorithm>

namespace leeway::views {

Workbench::Workbench(EnvironmentFactory makeEnvironment, Target target)
    : m_chosenTarget(target), m_target(std::move(target)),
      m_explorer(std::move(makeEnvironment), [this](const Progress& progress) {
          m_timeLeft.note(progress, m_clock.elapsed());
          emit statusChanged();
      }) {
    connect(&m_document, &Document::changed, this, [this] { m_results.setVariantCount(m_document.variants().size()); });
}

void Workbench::setTarget(const Target& target) {
    m_chosenTarget = m_target = target;
    closeExplorer();
    refreshModelled();
    resume();
}

void Workbench::closeExplorer() {
    m_explorer.stop();
    m_activity = Activity::Idle;
    m_ready = m_runAgain = false;
    m_exact.reset();
    m_preview.reset();
    m_recent.clear();
    m_toRefresh.clear();
    m_export = nullptr;
    cancelQuestions();
}

void Workbench::changePlan(const Plan& plan, const QString& what) {
    if (!samePlan(plan, m_plan))
        m_history.push(new Step(what, [this, plan] { setPlan(plan); }, [this, before = m_plan] { setPlan(before); }));
}

void Workbench::setPlan(const Plan& plan) {
    m_plan = plan;
    m_runAgain = false;
    interrupt();
    emit planChanged();
    resume();
}

void Workbench::run() {
    m_runAgain = m_ready;
    interrupt();
    resume();
}

void Workbench::refreshAll() {
    for (const Variant* variant : variantsFromElsewhere())
        m_toRefresh.push_back(variant->plan);
    resume();
}

void Workbench::stop() {
    if (!isBusy())
        return;
    if (m_isReading) {
        stopReading();
        return advance();
    }
    m_explorer.stop();
    m_activity = Activity::Idle;
    m_stopped = true;
    m_toRefresh.clear();
    m_export = nullptr;
    cancelQuestions();
    advance();
}

void Workbench::exportPatch(ExplorerThread::Answer<ExportedPatch> done) {
    m_export = [this, plan = m_plan, done = std::move(done)] {
        m_explorer.exportPatch(plan, [this, done](Result<ExportedPatch> patch) {
            m_activity = Activity::Idle;
            done(std::move(patch));
            advance();
        });
    };
    interrupt();
    resume();
}

/// Opening and the baseline are needed whatever the plan, and an export has a plan of its own.
void Workbench::interrupt() {
    if (m_activity == Activity::RunningPlan || m_activity == Activity::Answering ||
        m_activity == Activity::Refreshing) {
        m_explorer.stop();
        m_activity = Activity::Idle;
    }
}

void Workbench::resume() {
    m_error.reset();
    m_stopped = false;
    advance();
}

void Workbench::advance() {
    if (hasFile() && !isBusy() && !m_error && !m_stopped) {
        m_timeLeft = {};
        if (!m_ready) {
            startOpening();
        } else if (!m_exact) {
            startEvaluating(Activity::RunningExact, {});
        } else if (m_export) {
            m_activity = Activity::Exporting;
            std::exchange(m_export, nullptr)();
        } else if (m_runAgain || !evaluated(m_plan)) {
            startEvaluating(Activity::RunningPlan, m_plan);
        } else if (!m_questions.empty()) {
            startAnswering();
        } else if (!m_toRefresh.empty()) {
            startEvaluating(Activity::Refreshing, m_toRefresh.front());
        }
    }
    present();
    emit statusChanged();
}

void Workbench::enqueue(Question question) {
    if (m_activity == Activity::Answering && m_questions.front().asker == question.asker)
        interrupt();
    std::erase_if(m_questions, [&](const Question& other) { return other.asker == question.asker; });
    m_questions.push_back(std::move(question));
    // Views ask while they are being told of a change, which may be in the middle of `advance`.
    QMetaObject::invokeMethod(this, &Workbench::advance, Qt::QueuedConnection);
}

void Workbench::startAnswering() {
    m_activity = Activity::Answering;
    m_explorer.ask(m_questions.front().work, [this](const Result<std::function<void()>>& answer) {
        m_activity = Activity::Idle;
        m_questions.pop_front();
        (*answer)();
        advance();
    });
}

void Workbench::cancelQuestions() {
    for (const Question& question : std::exchange(m_questions, {}))
        question.cancel();
}

void Workbench::fail(Error error) {
    const std::filesystem::path& workload = m_document.exploration().workloadPath;
    const std::filesystem::path file = error.where.file;
    const auto listed = std::ranges::find(m_inventory.sources, error.where.file, &SourceFile::name);
    // An explorer names the files that exist by their paths from the working folder.
    if (std::error_code ignored; file == workload || (listed == m_inventory.sources.end() && exists(file, ignored)))
        error.where.file =
            absolute(file).lexically_normal().lexically_proximate(absolute(workload).lexically_normal().parent_path());
    m_error = std::move(error);
    emit failed();
}

} // namespace leeway::views
