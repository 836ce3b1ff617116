#include "views/window/workspace.h"

#include "views/code/code_tabs.h"
#include "views/common/theme.h"
#include "views/lifetimes/lifetimes_panel.h"
#include "views/output/output_panel.h"
#include "views/plots/plot_panels.h"
#include "views/sites/sites_panel.h"
#include "views/state/workbench.h"
#include "views/variants/variants_panel.h"

#include <QBoxLayout>
#include <QDockWidget>
#include <QResizeEvent>
#include <QSettings>

namespace leeway::views {

namespace {

enum DockIndex { SitesDock, VariantsDock, LifetimesDock, OutputDock, PlotsDock };
/// Raise it when docks are added or renamed, so that older saved layouts are ignored.
constexpr int layoutVersion = 1;

} // namespace

Workspace::Workspace(Workbench& workbench)
    : m_code(new CodeTabs(workbench)), m_sites(new SitesPanel(workbench)), m_variants(new VariantsPanel(workbench)),
      m_output(new OutputPanel(workbench.results())) {
    m_shares = {{SitesDock, Qt::Horizontal}, {OutputDock, Qt::Horizontal}, {LifetimesDock, Qt::Vertical}};
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    setCentralWidget(new QWidget);
    auto* centre = new QVBoxLayout(centralWidget());
    centre->setContentsMargins({});
    centre->setSpacing(0);
    centre->addWidget(m_code, 1);

    auto* plots = new QTabWidget;
    plots->setObjectName("plotTabs");
    plots->setDocumentMode(true);
    for (Panel* plot : std::initializer_list<Panel*>{new OccupancyPanel(workbench.results()), new TimePanel(workbench),
                                                     new TradeOffPanel(workbench)})
        plots->addTab(plot, plot->objectName());

    const std::pair<QString, QWidget*> contents[] = {{"Sites", m_sites},
                                                     {"Variants", m_variants},
                                                     {"Register lifetimes", new LifetimesPanel(workbench)},
                                                     {"Output", m_output},
                                                     {"Performance", plots}};
    for (const auto& [title, content] : contents) {
        auto* dock = new QDockWidget(title, this);
        dock->setObjectName(title + " dock");
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable |
                          QDockWidget::DockWidgetFloatable);
        dock->setWidget(content);
        m_docks.push_back(dock);
    }
    resetLayout();
}

void Workspace::resetLayout() {
    for (QDockWidget* dock : m_docks) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    for (const int index : {SitesDock, VariantsDock, LifetimesDock, OutputDock, PlotsDock}) {
        addDockWidget(index < LifetimesDock   ? Qt::LeftDockWidgetArea
                      : index > LifetimesDock ? Qt::RightDockWidgetArea
                                              : Qt::BottomDockWidgetArea,
                      m_docks[index]);
        m_docks[index]->show();
    }
    const int left = std::clamp(width() * 22 / 100, 290, 400);
    resizeDocks({m_docks[SitesDock], m_docks[OutputDock]}, {left, width() * 35 / 100}, Qt::Horizontal);
    resizeDocks(
        QList(m_docks.begin(), m_docks.end()),
        {height() * 68 / 100, height() * 32 / 100, height() * 42 / 100, height() * 60 / 100, height() * 40 / 100},
        Qt::Vertical);
}

void Workspace::saveLayout() const {
    if (m_laidOut)
        QSettings().setValue("layout", saveState(layoutVersion));
}

void Workspace::showEvent(QShowEvent*) {
    // Only now is there a size to share out.
    if (!std::exchange(m_laidOut, true) && !restoreState(QSettings().value("layout").toByteArray(), layoutVersion))
        resetLayout();
}

/// Qt would give all new room to the code. The outer docks keep their share of it instead.
void Workspace::resizeEvent(QResizeEvent* event) {
    if (!m_laidOut || event->oldSize().isEmpty())
        return;
    for (Share& share : m_shares) {
        const auto extent = [&](const QSize& size) {
            return share.along == Qt::Horizontal ? size.width() : size.height();
        };
        QDockWidget* dock = m_docks[share.dock];
        if (!dock->isVisible() || dock->isFloating())
            continue;
        if (extent(dock->size()) != share.pixels)
            share.fraction = static_cast<double>(extent(dock->size())) / extent(event->oldSize());
        share.pixels = qRound(share.fraction * extent(size()));
        resizeDocks({dock}, {share.pixels}, share.along);
    }
}

void Workspace::reveal(QWidget& panel) {
    for (QWidget* holder = panel.parentWidget(); holder != nullptr; holder = holder->parentWidget()) {
        if (auto* tabs = qobject_cast<QTabWidget*>(holder))
            tabs->setCurrentWidget(&panel);
        if (qobject_cast<QDockWidget*>(holder)) {
            holder->show();
            holder->raise();
        }
    }
}

std::vector<Panel*> Workspace::tabbedPanels() const {
    std::vector<Panel*> panels;
    for (const char* name : {"Source", "Patch", "PTX", "CFG", "Occupancy", "Time", "Trade-off"})
        panels.push_back(dynamic_cast<Panel*>(findChild<QWidget*>(name)));
    return panels;
}

std::vector<Panel*> Workspace::picturePanels() const {
    std::vector<Panel*> panels;
    for (const char* name : {"Output", "Lifetimes", "CFG", "Occupancy", "Time", "Trade-off"})
        panels.push_back(dynamic_cast<Panel*>(findChild<QWidget*>(name)));
    return panels;
}

} // namespace leeway::views
