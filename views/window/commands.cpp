#include "views/window/commands.h"

#include "views/code/code_tabs.h"
#include "views/code/source_panel.h"
#include "views/common/focus.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/gallery/gallery_dialog.h"
#include "views/help/manual.h"
#include "views/output/output_panel.h"
#include "views/planner/planner_dialog.h"
#include "views/search/explore_dialog.h"
#include "views/sites/sites_panel.h"
#include "views/state/workbench.h"
#include "views/variants/variants_panel.h"
#include "views/window/command_finder.h"
#include "views/window/file_commands.h"
#include "views/window/layouts.h"
#include "views/window/tool_bar.h"
#include "views/window/workspace.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QDockWidget>
#include <QMenuBar>
#include <QMessageBox>

namespace leeway::views {

namespace {

void goTo(Workspace& workspace, const QString& panel) {
    workspace.reveal(panel);
    focusViewIn(*workspace.panelNamed(panel));
}

} // namespace

Commands::Commands(Parts parts, const std::vector<Sample>& samples, const std::vector<std::string>& backends)
    : m_parts(std::move(parts)) {
    Workbench& workbench = m_parts.workbench;
    addFileMenu(samples);
    addEditMenu();
    addViewMenu();
    addRunMenu();
    m_parts.window.menuBar()->addMenu("V&ariants")->addActions(m_parts.workspace.variants().actions());
    m_parts.window.menuBar()->addMenu("&Output")->addActions(m_parts.workspace.output().actions());
    addHelpMenu();
    addToolBar(m_parts.window, workbench, *m_samples, backends);
    connect(&workbench, &Workbench::statusChanged, this, &Commands::updateActions);
    connect(&workbench.document(), &Document::changed, this, &Commands::updateActions);
    connect(&workbench.selection(), &Selection::changed, this, &Commands::updateActions);
    updateActions();
}

QAction* Commands::add(QMenu* menu, const QString& text, const QKeySequence& key, const std::function<void()>& act,
                       std::function<bool()> enabled) {
    QAction* action = menu->addAction(text, key, this, act);
    action->setObjectName(QString(text).remove('&').remove("…"));
    if (!key.isEmpty())
        action->setToolTip(action->objectName() + " (" + key.toString(QKeySequence::NativeText) + ')');
    if (enabled)
        m_conditions.emplace_back(action, std::move(enabled));
    return action;
}

void Commands::addFileMenu(const std::vector<Sample>& samples) {
    Workbench& workbench = m_parts.workbench;
    FileCommands& files = m_parts.files;
    const auto hasFile = [&] { return workbench.hasFile(); };
    const auto hasVariants = [&] { return !workbench.document().variants().empty(); };
    QMenu* menu = m_parts.window.menuBar()->addMenu("&File");
    add(menu, "&Open…", QKeySequence::Open, [&] { files.open({}); });
    add(menu, "&Capture from Program…", Qt::CTRL | Qt::SHIFT | Qt::Key_N, [&] { files.captureProgram(); });
    add(menu, "&Draft from Source…", QKeySequence::New, [&] { files.openSource(); });
    m_samples = menu->addMenu("Open Sa&mple");
    m_samples->setToolTipsVisible(true);
    for (const Sample& sample : samples)
        add(m_samples, sample.name, {}, [&files, sample] {
            files.open(sample.workload);
        })->setToolTip(plainTip(sample.summary));
    QMenu* recent = menu->addMenu("Open &Recent");
    connect(menu, &QMenu::aboutToShow, this, [this, recent, &files] {
        recent->clear();
        for (const QString& path : recentFiles())
            recent->addAction(withoutMnemonics(path), this, [&files, path] { files.open(path); });
        recent->setEnabled(!recent->isEmpty());
    });
    add(menu, "Re&load from Disk", Qt::CTRL | Qt::Key_R, [&] { files.reload(); }, hasFile);
    add(menu, "S&tart Page", Qt::CTRL | Qt::Key_H, m_parts.toggleStartPage, hasFile);
    menu->addSeparator();
    add(menu, "&Save", QKeySequence::Save, [&] { files.save(); }, hasVariants);
    add(menu, "Save &As…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, [&] { files.saveAs(); }, hasVariants);
    const auto embeds = [&] { return workbench.document().exploration().embeddedData.has_value(); };
    QAction* embed =
        add(menu, "Em&bed Data", {}, [&files, embeds] { files.saver().setEmbedding(!embeds()); }, hasVariants);
    embed->setCheckable(true);
    connect(menu, &QMenu::aboutToShow, embed, [embed, embeds] { embed->setChecked(embeds()); });
    menu->addSeparator();
    add(
        menu, "&Export Patch…", Qt::CTRL | Qt::Key_E, [&] { files.exportPatch(); },
        [&] { return workbench.isReady() && !workbench.plan().empty(); });
    add(menu, "Export Report…", Qt::CTRL | Qt::Key_P, [&] { files.exportReport(); }, hasVariants);
    QMenu* pictures = menu->addMenu("Export &Picture");
    for (const char* name :
         {"Output", "Histogram", "Iterations", "By variable", "Lifetimes", "CFG", "Occupancy", "Time", "Trade-off",
          "SASS", "Faults", "Limits", "Memory", "Reuse", "Transit", "Roofline", "Monitor"}) {
        Panel* panel = m_parts.workspace.panelNamed(name);
        const auto act = [this, &files, panel] {
            m_parts.workspace.reveal(*panel);
            panel->refreshNow();
            files.exportPicture(*panel);
        };
        QAction* action = add(pictures, panel->objectName() + " Picture…", {}, act, hasVariants);
        panel->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(panel, &QWidget::customContextMenuRequested, this, [panel, action](const QPoint& point) {
            QMenu context;
            context.addActions(panel->actions());
            context.addAction("Export Picture…", action, &QAction::trigger);
            context.exec(panel->mapToGlobal(point));
        });
    }
    menu->addSeparator();
    add(menu, "&Quit", Qt::CTRL | Qt::Key_Q, [this] { m_parts.window.close(); });
}

void Commands::addEditMenu() {
    Workbench& workbench = m_parts.workbench;
    Workspace& workspace = m_parts.workspace;
    Selection& selection = workbench.selection();
    QMenu* menu = m_parts.window.menuBar()->addMenu("&Edit");
    QAction* undo = workbench.history().createUndoAction(menu, "&Undo");
    undo->setObjectName("Undo");
    undo->setShortcut(QKeySequence::Undo);
    QAction* redo = workbench.history().createRedoAction(menu, "&Redo");
    redo->setObjectName("Redo");
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu->addActions({undo, redo});
    menu->addSeparator();
    QAction* edit = &workspace.code().source().editAction();
    menu->addAction(edit);
    connect(edit, &QAction::toggled, this, [&](bool on) {
        if (on)
            goTo(workspace, "Source");
    });
    add(menu, "&Workload…", Qt::Key_F4, [this] { m_parts.files.editWorkload(); }, [&] { return workbench.hasFile(); });
    menu->addSeparator();
    const auto hasPlan = [&] { return !workbench.plan().empty(); };
    add(
        menu, "&Copy Plan", Qt::CTRL | Qt::SHIFT | Qt::Key_C,
        [&] { QApplication::clipboard()->setText(applyFlags(workbench.plan())); }, hasPlan);
    add(menu, "C&lear Plan", Qt::CTRL | Qt::Key_L, [&] { workbench.changePlan({}, "Clear Plan"); }, hasPlan);
    menu->addSeparator();
    add(menu, "&Find in Code…", QKeySequence::Find, [&] { workspace.code().startFinding(); });
    add(menu, "Filter &Sites", Qt::CTRL | Qt::Key_K, [&] {
        workspace.reveal(workspace.sites());
        workspace.sites().focusFilter();
    });
    menu->addSeparator();
    add(
        menu, "&Previous Selection", Qt::ALT | Qt::Key_Left, [&] { selection.goBack(); },
        [&] { return selection.canGoBack(); });
    add(
        menu, "&Next Selection", Qt::ALT | Qt::Key_Right, [&] { selection.goForward(); },
        [&] { return selection.canGoForward(); });
    add(menu, "Select N&othing", Qt::CTRL | Qt::SHIFT | Qt::Key_A, [&] { selection.select({}); });
}

void Commands::addViewMenu() {
    Workspace& workspace = m_parts.workspace;
    Results& results = m_parts.workbench.results();
    QMenu* menu = m_parts.window.menuBar()->addMenu("&View");
    addLayouts(menu);
    menu->addSeparator();
    addPanelKeys(menu->addMenu("&Go to"));
    addMargins(menu->addMenu("Source &Margin"));
    const auto otherSide = [&] {
        results.setSide(results.side() == Results::Side::Exact ? Results::Side::Variant : Results::Side::Exact);
    };
    add(menu, "&Exact or Variant Code", Qt::CTRL | Qt::Key_T, otherSide, [&] { return results.hasChoices(); });
    menu->addSeparator();
    QMenu* panels = menu->addMenu("&Panels");
    for (QDockWidget* dock : workspace.docks())
        panels->addAction(dock->toggleViewAction());
    add(menu, "&Reset Layout", {}, [&] { workspace.resetLayout(); });
    addThemes(menu->addMenu("&Theme"));
}

void Commands::addLayouts(QMenu* menu) {
    Workspace& workspace = m_parts.workspace;
    auto* group = new QActionGroup(this);
    for (const Layout& layout : layouts()) {
        QAction* action = add(
            menu, layout.name + QString(" Layout"), layout.key, [&] { workspace.switchTo(layout); },
            [this] { return m_parts.workbench.hasFile(); });
        action->setIconText(layout.name);
        action->setCheckable(true);
        group->addAction(action);
        const auto follow = [&, action] { action->setChecked(&workspace.currentLayout() == &layout); };
        connect(&workspace, &Workspace::layoutChanged, action, follow);
        follow();
    }
}

void Commands::addPanelKeys(QMenu* menu) {
    Workspace& workspace = m_parts.workspace;
    const auto hasFile = [this] { return m_parts.workbench.hasFile(); };
    const auto addPanel = [&](const char* name, const QKeySequence& key) {
        add(menu, name, key, [&workspace, name] { goTo(workspace, name); }, hasFile);
    };
    add(menu, "&Next Panel", Qt::CTRL | Qt::Key_Tab, [&] { workspace.focusNextPanel(true); }, hasFile);
    add(menu, "&Previous Panel", Qt::CTRL | Qt::SHIFT | Qt::Key_Tab, [&] { workspace.focusNextPanel(false); }, hasFile);
    using Names = std::vector<const char*>;
    for (const auto& [modifier, names] : {std::pair{Qt::CTRL, Names{"Source", "Patch", "PTX", "CFG", "Occupancy",
                                                                    "Time", "Trade-off", "SASS", "Lifetimes"}},
                                          {Qt::ALT, Names{"Limits", "Memory", "Reuse", "Transit", "Roofline", "Monitor",
                                                          "Sites", "Variants", "Notes"}}}) {
        menu->addSeparator();
        for (int digit = Qt::Key_1; const char* name : names)
            addPanel(name, modifier | static_cast<Qt::Key>(digit++));
    }
}

void Commands::addMargins(QMenu* menu) {
    SourcePanel& source = m_parts.workspace.code().source();
    auto* group = new QActionGroup(this);
    for (const auto& [name, each] : {std::pair{"&Live Registers", SourcePanel::Margin::LiveRegisters},
                                     {"&Time Share", SourcePanel::Margin::TimeShare},
                                     {"&Fault Rates", SourcePanel::Margin::Heat}}) {
        const SourcePanel::Margin margin = each;
        QAction* action = add(menu, name, {}, [&source, margin] { source.setMargin(margin); });
        action->setCheckable(true);
        group->addAction(action);
        connect(menu, &QMenu::aboutToShow, action,
                [&source, action, margin] { action->setChecked(source.margin() == margin); });
    }
}

void Commands::addThemes(QMenu* menu) {
    auto* group = new QActionGroup(this);
    for (const auto& [name, each] :
         {std::pair{"&System", Theme::System}, {"&Light", Theme::Light}, {"&Dark", Theme::Dark}}) {
        QAction* action = add(menu, name, {}, [theme = each] { applyTheme(theme); });
        action->setCheckable(true);
        action->setChecked(each == savedTheme());
        group->addAction(action);
    }
}

void Commands::addRunMenu() {
    Workbench& workbench = m_parts.workbench;
    QMenu* menu = m_parts.window.menuBar()->addMenu("&Run");
    add(
        menu, "&Run", Qt::Key_F5, [&] { workbench.run(); }, [&] { return workbench.hasFile() && !workbench.isBusy(); })
        ->setIcon(iconOf(Glyph::Run));
    add(
        menu, "&Stop", Qt::SHIFT | Qt::Key_F5, [&] { workbench.stop(); }, [&] { return workbench.isBusy(); })
        ->setIcon(iconOf(Glyph::Stop));
    add(
        menu, "Run &All Variants Here", {}, [&] { workbench.refreshAll(); },
        [&] { return !workbench.variantsFromElsewhere().empty(); });
    menu->addSeparator();
    auto* explore = new ExploreDialog(workbench, m_parts.window);
    const auto showExplore = [explore] {
        explore->show();
        explore->raise();
        explore->activateWindow();
    };
    add(menu, "&Explore…", Qt::CTRL | Qt::SHIFT | Qt::Key_E, showExplore, [&] {
        return workbench.isReady();
    })->setIconText("Explore…");
    auto* planner = new PlannerDialog(workbench, m_parts.window);
    add(
        menu, "Reach the Next &Occupancy Step…", Qt::SHIFT | Qt::Key_F7, [planner] { planner->plan(); },
        [&] { return workbench.isReady(); });
    add(
        menu, "Perforation &Gallery…", Qt::CTRL | Qt::Key_G, [this] { m_parts.workspace.gallery().browse(); },
        [&] { return workbench.isReady() && !perforationSitesOf(workbench.inventory()).empty(); })
        ->setIconText("Gallery…");
    add(
        menu, "Inject &Faults", Qt::SHIFT | Qt::Key_F9, [this] { m_parts.workspace.injectFaults(); },
        [&] { return workbench.isReady(); });
}

void Commands::addHelpMenu() {
    QMainWindow& window = m_parts.window;
    QMenu* menu = window.menuBar()->addMenu("&Help");
    add(menu, "&Tutorial", {}, [&] { showManual(window, "tutorial.md"); });
    add(menu, "&Manual", Qt::SHIFT | Qt::Key_F1, [&] { showManual(window, "README.md"); });
    add(menu, "Help on This &Panel", Qt::Key_F1,
        [&] { showManual(window, manualPageFor(QApplication::focusWidget())); });
    add(menu, "&Commands and Keys…", Qt::CTRL | Qt::SHIFT | Qt::Key_P, [&] { findCommand(window); });
    menu->addSeparator();
    add(menu, "&About Leeway", {}, [&] {
        QMessageBox::about(&window, "About Leeway",
                           "<b>Leeway " + QApplication::applicationVersion() +
                               "</b><p>Explores approximations of CUDA kernels. Hover over a term for its meaning, or "
                               "press F1 in a panel for its page of the manual.");
    });
}

void Commands::updateActions() {
    for (const auto& [action, enabled] : m_conditions)
        action->setEnabled(enabled());
}

} // namespace leeway::views
