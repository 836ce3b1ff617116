#include "views/labs/lab_commands.h"

#include "views/common/wording.h"
#include "views/labs/lab_panel.h"
#include "views/window/file_commands.h"
#include "views/window/workspace.h"

#include <QDir>
#include <QDockWidget>
#include <QEvent>
#include <QMenu>
#include <QMessageBox>

namespace leeway::views {

namespace {

/// Each once, by folder and then by name.
QStringList labFilesIn(const std::vector<std::filesystem::path>& folders) {
    QStringList files;
    for (const std::filesystem::path& folder : folders)
        for (const QFileInfo& file :
             QDir(pathText(folder)).entryInfoList({'*' + qs(labs::labSuffix)}, QDir::Files, QDir::Name))
            files << file.canonicalFilePath();
    files.removeDuplicates();
    return files;
}

QString progressText(const labs::Attempt& attempt) {
    const std::size_t count = attempt.lab().steps.size();
    return !attempt.hasBegun()            ? counted(count, "step")
           : attempt.doneCount() == count ? "Done"
                                          : QString("%1 of %2 steps done").arg(attempt.doneCount()).arg(count);
}

} // namespace

LabCommands::LabCommands(QMainWindow& window, Workbench& workbench, Workspace& workspace, FileCommands& files,
                         std::vector<std::filesystem::path> folders)
    : m_window(window), m_workspace(workspace), m_files(files), m_folders(std::move(folders)),
      m_session(workbench, [&files] { return files.mayDiscard(); }), m_menu(new QMenu("&Lab", &window)),
      m_dock(new QDockWidget(&window)) {
    files.openLab = [this](const std::filesystem::path& path) { return m_session.open(path); };
    QMenu* list = m_menu->addMenu("&Open Lab");
    connect(m_menu, &QMenu::aboutToShow, this, [this, list] {
        list->clear();
        for (const StartPage::Start& start : starts())
            list->addAction(withoutMnemonics(start.title), this, start.act);
        list->setEnabled(!list->isEmpty());
    });
    m_menu->addSeparator();
    m_next =
        add("&Next Step", Qt::CTRL | Qt::Key_Period, [this] { m_session.goTo(m_session.attempt()->current() + 1); });
    m_back =
        add("&Previous Step", Qt::CTRL | Qt::Key_Comma, [this] { m_session.goTo(m_session.attempt()->current() - 1); });
    m_hint = add("Show a &Hint", Qt::CTRL | Qt::Key_Slash, [this] { m_session.showHint(); });
    add("Go to the &Question", Qt::Key_F12, [this] {
        m_dock->activateWindow();
        m_panel->takeFocus();
    });
    m_menu->addSeparator();
    QAction* handIn = add("Hand &In…", {}, [this] {
        if (m_session.prepareHandIn())
            m_files.saveAs();
        else
            m_session.takeUpStep();
    });
    handIn->setToolTip("Save an exploration, with your answers in its notes");
    add("&Start Again…", {}, [this] { startAgain(); });
    add("&Close Lab", {}, [this] { m_session.close(); });

    m_panel = new LabPanel(m_session, {m_back, m_hint, m_next, handIn},
                           [&workspace](const QString& name) { workspace.reveal(name); });
    m_dock->setObjectName("Lab dock");
    m_dock->setAllowedAreas(Qt::LeftDockWidgetArea | Qt::RightDockWidgetArea);
    m_dock->setWidget(m_panel);
    m_dock->toggleViewAction()->setVisible(false);
    m_dock->installEventFilter(this);
    window.addDockWidget(Qt::RightDockWidgetArea, m_dock);
    connect(&m_session, &LabSession::stepChanged, this, &LabCommands::showStep);
    connect(&m_session, &LabSession::changed, this, &LabCommands::updateActions);
    showStep();
}

LabCommands::~LabCommands() {
    delete m_dock;
}

QAction* LabCommands::add(const QString& text, const QKeySequence& key, const std::function<void()>& act) {
    QAction* action = m_needLab.emplace_back(m_menu->addAction(text, key, this, act));
    action->setObjectName(QString(text).remove('&').remove("…"));
    if (!key.isEmpty())
        action->setToolTip(action->objectName() + " (" + key.toString(QKeySequence::NativeText) + ')');
    return action;
}

std::vector<StartPage::Start> LabCommands::starts() const {
    std::vector<StartPage::Start> starts;
    for (const QString& file : labFilesIn(m_folders)) {
        const auto open = [this, file] { m_files.open(file); };
        const Result<labs::Lab> lab = labs::readLab(file.toStdString());
        if (!lab) {
            starts.push_back({QFileInfo(file).fileName(), sentence(lab.error().message), open});
            continue;
        }
        const labs::Attempt attempt(*lab, LabStore(*lab).loadProgress().value_or(labs::LabProgress()));
        starts.push_back({qs(lab->title), progressText(attempt) + ". " + qs(lab->summary), open});
    }
    return starts;
}

void LabCommands::setWorkspaceShown(bool isShown) {
    m_isWorkspaceShown = isShown;
    m_dock->setVisible(isShown && m_session.attempt());
    updateActions();
}

void LabCommands::showStep() {
    setWorkspaceShown(m_isWorkspaceShown);
    const labs::Attempt* attempt = m_session.attempt();
    if (!attempt)
        return;
    m_dock->setWindowTitle(withoutMnemonics(qs(attempt->lab().title)));
    // Later, since the workspace has its size only once the dock has taken its own.
    QMetaObject::invokeMethod(
        this, [this, panel = qs(attempt->step().panel)] { m_workspace.reveal(panel); }, Qt::QueuedConnection);
}

void LabCommands::updateActions() {
    const labs::Attempt* attempt = m_isWorkspaceShown ? m_session.attempt() : nullptr;
    for (QAction* action : m_needLab) {
        action->setEnabled(
            attempt && (action != m_back || attempt->current() > 0) &&
            (action != m_next || attempt->current() + 1 < attempt->lab().steps.size()) &&
            (action != m_hint || attempt->progressOf(attempt->current()).hintsShown < attempt->step().hints.size()));
    }
}

void LabCommands::startAgain() {
    if (QMessageBox::question(&m_window, "Leeway", "Forget your answers in this lab, and start it again?",
                              QMessageBox::Reset | QMessageBox::Cancel, QMessageBox::Cancel) == QMessageBox::Reset)
        m_session.startAgain();
}

bool LabCommands::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::Close && m_session.attempt())
        m_session.close();
    return false;
}

} // namespace leeway::views
