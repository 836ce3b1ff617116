#include "views/window/main_window.h"

#include "views/code/code_tabs.h"
#include "views/common/flat_style.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/labs/lab_commands.h"
#include "views/window/commands.h"
#include "views/window/file_commands.h"
#include "views/window/notices.h"
#include "views/window/start_page.h"
#include "views/window/status_line.h"
#include "views/window/workspace.h"

#include <QApplication>
#include <QBoxLayout>
#include <QCloseEvent>
#include <QFileInfo>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>

namespace leeway::views {

void prepareApplication() {
    QApplication::setOrganizationName("leeway");
    QApplication::setApplicationName("leeway");
    QApplication::setStyle(new FlatStyle);
    QApplication::setWindowIcon(iconOf(Glyph::Logo));
    applyTheme(savedTheme());
}

MainWindow::MainWindow(const WindowSetup& setup)
    : m_workbench(setup.makeEnvironment, setup.target), m_pages(new QStackedWidget), m_notices(new NoticeBar),
      m_workspace(new Workspace(m_workbench)),
      m_files(std::make_unique<FileCommands>(m_workbench, *m_notices, *this, setup.makeEnvironment, setup.stateFolder)),
      m_labs(std::make_unique<LabCommands>(*this, m_workbench, *m_workspace, *m_files, setup.labFolders)) {
    const std::vector<Sample> samples = samplesIn(setup.samplesFolder);
    auto* start = new QWidget;
    auto* startLayout = new QVBoxLayout(start);
    startLayout->setContentsMargins({});
    startLayout->addWidget(makeStartPage(samples), 1);
    m_pages->addWidget(start);
    m_pages->addWidget(m_workspace);
    setCentralWidget(m_pages);
    setAcceptDrops(true);
    setStatusBar(new StatusLine(m_workbench));
    const auto toggleStartPage = [this] { showStartPage(m_pages->currentWidget() == m_workspace); };
    m_commands = std::make_unique<Commands>(
        Commands::Parts{*this, m_workbench, *m_workspace, *m_files, toggleStartPage}, samples, setup.backends);
    menuBar()->insertMenu(menuBar()->actions().back(), m_labs->menu());

    connect(&m_workbench, &Workbench::opened, this, [this] { showStartPage(false); });
    connect(&m_workbench, &Workbench::statusChanged, this, &MainWindow::showNotices);
    connect(&m_workbench.document(), &Document::changed, this, &MainWindow::showTitle);
    showStartPage(true);
    showTitle();
    constexpr QSize frameRoom(16, 48); // Without it, the title bar pushes the status line off a small screen.
    if (!restoreGeometry(QSettings().value("geometry").toByteArray()))
        resize((screen()->availableSize() - frameRoom).boundedTo({1680, 1000}));
}

MainWindow::~MainWindow() {
    // These refer to the workbench, which as a member would go before them.
    m_commands.reset();
    m_labs.reset();
    m_files.reset();
    delete takeCentralWidget();
    delete statusBar();
}

StartPage* MainWindow::makeStartPage(const std::vector<Sample>& samples) {
    using Starts = std::vector<StartPage::Start>;
    const auto opener = [this](const QString& path) { return [this, path] { m_files->open(path); }; };
    auto* page = new StartPage;
    page->addSection(
        {"Your files", 1, [this, opener] {
             Starts starts{
                 {"Open…", "Or drop a file on this window", opener({})},
                 {"Capture from Program…", "Runs it, and records its launches", [this] { m_files->captureProgram(); }},
                 {"Draft from Source…", "Writes a workload for a .cu file", [this] { m_files->openSource(); }}};
             for (const QString& path : recentFiles())
                 starts.push_back({QFileInfo(path).fileName(), QFileInfo(path).path(), opener(path)});
             return starts;
         }});
    page->addSection({"Guided labs", 3, [this] { return m_labs->starts(); }});
    page->addSection({"Samples", 3, [samples, opener] {
                          Starts starts;
                          for (const Sample& sample : samples)
                              starts.push_back({sample.name, sample.summary, opener(sample.workload)});
                          return starts;
                      }});
    return page;
}

void MainWindow::open(const std::filesystem::path& path, std::vector<std::string> settings, Plan plan) {
    m_files->open(pathText(path), std::move(settings), std::move(plan));
}

void MainWindow::showStartPage(bool show) {
    m_labs->setWorkspaceShown(!show);
    m_pages->setCurrentIndex(show ? 0 : 1);
    // Below the code, where a notice that comes or goes moves nothing that the user is about to click.
    (show ? m_pages->currentWidget() : m_workspace->centralWidget())->layout()->addWidget(m_notices);
}

void MainWindow::showTitle() {
    const Document& document = m_workbench.document();
    const std::filesystem::path& path = document.path().empty() ? document.exploration().workloadPath : document.path();
    setWindowTitle(path.empty() ? "Leeway[*]" : pathText(path.filename()).replace("[*]", "[*][*]") + "[*] – Leeway");
    setWindowModified(document.isModified());
}

void MainWindow::showNotices() {
    Notice failure;
    if (const std::optional<Error>& error = m_workbench.error()) {
        failure = noticeOf(*error);
        if (error->where.line > 0) {
            failure.buttons.push_back({QString("Line %1").arg(error->where.line), [this, where = error->where] {
                                           m_workspace->code().showSource();
                                           m_workbench.selection().select({.lines = {where}});
                                       }});
        }
        if (!m_workbench.isReady() || m_workbench.plan().empty())
            failure.buttons.push_back({"Edit Workload", [this] { m_files->editWorkload(); }});
        if (m_workbench.isReady() && m_workbench.history().canUndo())
            failure.buttons.push_back({"Undo", [this] { m_workbench.history().undo(); }});
        else if (m_workbench.isReady() && !m_workbench.plan().empty())
            failure.buttons.push_back({"Clear Plan", [this] { m_workbench.changePlan({}, "Clear Plan"); }});
        else if (!m_workbench.isReady())
            failure.buttons.push_back({"Try Again", [this] { m_workbench.run(); }});
    }
    m_notices->post("error", failure);

    QStringList remarks;
    if (const Results& results = m_workbench.results(); results.variant() && !m_workbench.error())
        for (const std::string& remark : results.variant()->remarks)
            remarks << sentence(remark);
    m_notices->post("remarks", {Notice::Level::Note, remarks.join('\n')});

    Notice elsewhere;
    if (const std::vector<const Variant*> kept = m_workbench.variantsFromElsewhere(); !kept.empty()) {
        const Figures& figures = kept.front()->figures;
        elsewhere.text = QString("The list and its plots keep the figures %1 on %2. Outputs and the status line are "
                                 "from the %3 backend, for %4.")
                             .arg(timeBasisOf(figures), qs(figures.device), qs(m_workbench.target().backend),
                                  qs(m_workbench.target().device));
        if (isOutdated(*kept.front()))
            elsewhere.text = "The list keeps some figures from before the workload or the source was changed.";
        elsewhere.buttons = {{"Replace Them", [this] { m_workbench.refreshAll(); }}};
    }
    m_notices->post("elsewhere", elsewhere);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_files->mayClose());
    if (!event->isAccepted())
        return;
    m_workbench.stop();
    m_workspace->saveLayout();
    QSettings().setValue("geometry", saveGeometry());
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    if (!urls.empty() && std::ranges::all_of(urls, &QUrl::isLocalFile) &&
        event->possibleActions().testFlag(Qt::CopyAction)) {
        event->setDropAction(Qt::CopyAction);
        event->accept();
    }
}

void MainWindow::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    const Result<QString> file = fileToOpenAmong(event->mimeData()->urls());
    m_notices->post("drop", file ? Notice{} : noticeOf(file.error()));
    // Later, since a question about unsaved work would hold up the program that the file was dragged from.
    if (file)
        QMetaObject::invokeMethod(this, [this, path = *file] { m_files->open(path); }, Qt::QueuedConnection);
}

void MainWindow::changeEvent(QEvent* event) {
    QMainWindow::changeEvent(event);
    // The user may be coming back from an editor.
    if (event->type() == QEvent::ActivationChange && isActiveWindow() && m_files)
        m_files->checkDisk();
}

} // namespace leeway::views
