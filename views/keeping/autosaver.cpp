#include "views/keeping/autosaver.h"

#include "views/common/wording.h"
#include "views/editing/edits.h"
#include "views/keeping/saver.h"
#include "views/state/workbench.h"
#include "views/window/notices.h"

namespace leeway::views {

namespace {

constexpr std::chrono::seconds autosavePeriod{2};

} // namespace

Autosaver::Autosaver(Workbench& workbench, NoticeBar& notices, std::filesystem::path stateFolder, Hooks hooks)
    : m_workbench(workbench), m_notices(notices), m_stateFolder(std::move(stateFolder)), m_hooks(std::move(hooks)) {
    connect(&m_timer, &QTimer::timeout, this, &Autosaver::check);
    if (!m_stateFolder.empty())
        m_timer.start(autosavePeriod);
}

Autosaver::~Autosaver() {
    m_thread.reset();
    for (const std::optional<RecoveryFolder>& folder : {m_folder, m_adopted})
        if (folder && m_discards)
            folder->remove();
}

void Autosaver::adopt(RecoveryFolder folder) {
    m_adopted = std::move(folder);
    check();
}

void Autosaver::discard() {
    m_discards = true;
    m_timer.stop();
}

void Autosaver::check() {
    const Document& document = m_workbench.document();
    UnsavedEdits edits = Edits::of(m_workbench).unsaved();
    edits.form = m_hooks.formText();
    const bool hasWork = m_workbench.hasFile() && (document.isModified() || edits.typed || edits.form);
    const State state = hasWork ? State{document.revision(), m_workbench.plan(), edits} : State();
    if (m_isBusy || (state == m_kept && !m_adopted))
        return;
    const auto work = std::make_shared<std::optional<UnsavedWork>>();
    if (hasWork)
        *work = {snapshotOf(m_workbench), document.path(), document.onDisk(), state.plan, edits};
    m_isBusy = true;
    m_kept = state;
    m_thread->start([this, work, adopted = std::exchange(m_adopted, std::nullopt)](const TaskThread::Context& context) {
        context.answer([this, kept = keep(std::move(*work), adopted)] { report(kept); });
    });
}

Result<void> Autosaver::keep(std::optional<UnsavedWork> work, std::optional<RecoveryFolder> adopted) {
    if (m_folder && adopted)
        m_folder->remove();
    if (adopted)
        m_folder = std::move(adopted);
    // Someone may have cleared the state folder.
    if (m_folder && (!work || !m_folder->exists()))
        std::exchange(m_folder, std::nullopt)->remove();
    if (!work)
        return {};
    if (!m_folder)
        m_folder = LEEWAY_TRY(RecoveryFolder::create(m_stateFolder));
    return m_folder->write(std::move(*work));
}

void Autosaver::report(const Result<void>& kept) {
    m_isBusy = false;
    if (kept)
        return m_notices.withdraw("autosave");
    m_kept.reset();
    m_notices.post("autosave", {Notice::Level::Warning,
                                "Autosave to " + pathText(m_stateFolder) + " fails (" + qs(kept.error().message) +
                                    "). It keeps trying; until then, a crash would lose what you have not saved.",
                                {{"Save", m_hooks.save}}});
}

} // namespace leeway::views
