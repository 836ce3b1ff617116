#include "views/state/explorer_thread.h"

#include "core/explore/builder.h"
#include "core/explore/preview.h"

namespace leeway::views {

ExplorerThread::ExplorerThread(EnvironmentFactory makeEnvironment, std::function<void(const Progress&)> onProgress)
    : m_makeEnvironment(std::move(makeEnvironment)), m_onProgress(std::move(onProgress)) {}

template <typename T>
void ExplorerThread::start(std::function<Result<T>(const Control&, const TaskThread::Context&)> work,
                           const Answer<T>& done) {
    m_thread.start([this, work = std::move(work), done](const TaskThread::Context& context) {
        const auto report = [&](const Progress& progress) {
            context.answer([this, progress] { m_onProgress(progress); });
        };
        const auto result = std::make_shared<Result<T>>(work({context.stop, report}, context));
        context.answer([done, result] { done(std::move(*result)); });
    });
}

void ExplorerThread::open(const Exploration& exploration, const Target& target, const Answer<Opened>& done) {
    const auto work = [this, exploration, target](const Control& control, const auto&) -> Result<Opened> {
        m_explorer.reset();
        Environment environment = LEEWAY_TRY(m_makeEnvironment(target, control));
        const Target settled{environment.backend->name(), environment.card.name};
        const bool measures = environment.backend->gpu().has_value();
        m_explorer = LEEWAY_TRY(
            exploration.sources.empty() && exploration.workloadText.empty()
                ? Explorer::open(exploration.workloadPath, exploration.settings, std::move(environment), control)
                : Explorer::open(exploration, std::move(environment), control));
        const SourceModel& source = m_explorer->parts().builder.source();
        return Opened{
            m_explorer->exploration(), m_explorer->inventory(), settled, measures, {source.kernels, source.symbols}};
    };
    start<Opened>(work, done);
}

void ExplorerThread::evaluate(const Plan& plan, const std::function<void(const Plan&)>& resolved,
                              const Explorer::OnPreview& previewed, const Answer<Variant>& done) {
    const auto work = [this, plan, resolved, previewed](const Control& control,
                                                        const TaskThread::Context& context) -> Result<Variant> {
        const Plan full = LEEWAY_TRY(m_explorer->resolve(plan));
        if (resolved)
            context.answer([resolved, full] { resolved(full); });
        if (!previewed)
            return m_explorer->evaluate(full, control);
        return m_explorer->evaluate(full, control, [&](const Preview& preview) {
            context.answer([previewed, preview] { previewed(preview); });
        });
    };
    start<Variant>(work, done);
}

void ExplorerThread::exportPatch(const Plan& plan, const Answer<ExportedPatch>& done) {
    start<ExportedPatch>(
        [this, plan](const Control& control, const auto&) { return m_explorer->exportPatch(plan, {}, control); }, done);
}

void ExplorerThread::ask(const Work& work, const Answer<std::function<void()>>& done) {
    start<std::function<void()>>(
        [this, work](const Control& control, const auto&) { return work(*m_explorer, control); }, done);
}

} // namespace leeway::views
