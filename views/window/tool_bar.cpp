#include "views/window/tool_bar.h"

#include "views/window/target_pickers.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace leeway::views {

void addToolBar(QMainWindow& window, Workbench& workbench, QMenu& sampleMenu,
                const std::vector<std::string>& backends) {
    QToolBar* bar = window.addToolBar("Toolbar");
    bar->setMovable(false);
    bar->toggleViewAction()->setVisible(false);
    bar->setIconSize({14, 14});
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto addActions = [&](std::initializer_list<const char*> names) {
        for (const char* name : names)
            bar->addAction(window.menuBar()->findChild<QAction*>(name));
    };
    auto* samples = new QToolButton;
    samples->setText("Samples ");
    samples->setMenu(&sampleMenu);
    samples->setPopupMode(QToolButton::InstantPopup);
    bar->addWidget(samples);
    addActions({"Open", "Save"});
    bar->addSeparator();
    auto* pickers = new TargetPickers(workbench, backends);
    bar->addWidget(pickers);
    auto* runMenu = qobject_cast<QMenu*>(window.menuBar()->findChild<QAction*>("Run")->parent());
    runMenu->addSeparator();
    runMenu->addActions(pickers->actions());
    bar->addSeparator();
    addActions({"Run", "Stop"});
    bar->addSeparator();
    addActions({"Explore", "Perforation Gallery", "Export Patch"});
    auto* space = new QWidget;
    space->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar->addWidget(space);
    addActions({"Approximate Layout", "Registers Layout", "Performance Layout", "Faults Layout"});
}

} // namespace leeway::views
