// How the workbench takes up a saved or a recovered exploration.

#include "views/state/workbench.h"

#include "core/explore/keeping/recovery.h"

namespace leeway::views {

void Workbench::read(const std::filesystem::path& path, const ExplorerThread::Answer<Exploration>& done) {
    m_isReading = true;
    m_timeLeft.note({"opening", {}}, m_clock.elapsed());
    m_reader.start([this, path, done](const TaskThread::Context& context) {
        context.answer([this, done, saved = std::make_shared<Result<Exploration>>(loadExploration(path))] {
            m_isReading = false;
            done(std::move(*saved));
            advance();
        });
    });
    emit statusChanged();
}

void Workbench::stopReading() {
    m_reader.stop();
    m_isReading = false;
}

void Workbench::openSaved(Exploration saved, const std::filesystem::path& path, Plan plan) {
    chooseTargetFor(saved);
    if (plan.empty() && !saved.variants.empty())
        plan = saved.variants.back().plan;
    startOver(std::move(saved), path, std::move(plan));
}

void Workbench::recover(UnsavedWork work) {
    chooseTargetFor(work.exploration);
    startOver(std::move(work.exploration), work.path, std::move(work.plan));
    // The source that is about to be read is to join the variants, and not to replace them.
    m_isReopening = m_document.exploration().sources.empty();
    m_document.setOnDisk(std::move(work.saved));
    m_document.touch();
}

void Workbench::chooseTargetFor(const Exploration& saved) {
    m_target = m_chosenTarget;
    // Never the backend that the file names: opening one must not reach another machine.
    if (!saved.variants.empty() && m_target == Target{} &&
        saved.variants.back().figures.time.basis == TimeBasis::Modelled)
        m_target = {"emulator", saved.variants.back().figures.device};
}

} // namespace leeway::views
