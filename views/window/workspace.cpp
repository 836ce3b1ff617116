#include "views/window/workspace.h"

#include "views/code/code_tabs.h"
#include "views/code/source_panel.h"
#include "views/common/focus.h"
#include "views/errors/error_tabs.h"
#include "views/faults/faults_panel.h"
#include "views/gallery/gallery_dialog.h"
#include "views/lifetimes/lifetimes_panel.h"
#include "views/model_plots/model_plots.h"
#include "views/output/output_panel.h"
#include "views/performance/limits_panel.h"
#include "views/performance/memory_panel.h"
#include "views/plots/plot_panels.h"
#include "views/sites/sites_panel.h"
#include "views/state/workbench.h"
#include "views/variants/notes_panel.h"
#include "views/variants/variants_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QResizeEvent>
#include <QSettings>

namespace leeway::views {

namespace {

/// Raise it when docks are renamed, so that older saved layouts are ignored.
constexpr int layoutVersion = 4;

PanelTabs* tabsOf(const QString& name, PanelTabs::Spread spread, std::initializer_list<Panel*> panels) {
    auto* tabs = new PanelTabs(name, spread);
    for (Panel* panel : panels)
        tabs->addPage(*panel, panel->objectName());
    return tabs;
}

bool isHomeOf(const QDockWidget& dock, std::span<const Layout::Place> places) {
    return std::ranges::any_of(places, [&](const Layout::Place& place) { return dock.windowTitle() == place.dock; });
}

} // namespace

Workspace::Workspace(Workbench& workbench)
    : m_code(new CodeTabs(workbench)),
      m_sites(new SitesPanel(workbench, [this](const PerforationSite& site) { m_gallery->browse(site); })),
      m_variants(new VariantsPanel(workbench)), m_output(new OutputPanel(workbench.results(), &workbench.inventory())),
      m_gallery(new GalleryDialog(workbench, *this)), m_layout(layouts().data()) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCentralWidget(new QWidget);
    auto* centre = new QVBoxLayout(centralWidget());
    centre->setContentsMargins({});
    centre->setSpacing(0);
    centre->addWidget(m_code, 1);

    auto* errors = new ErrorTabs(workbench, *m_output);
    Results& results = workbench.results();
    const std::pair<QString, QWidget*> contents[] = {
        {"Sites", m_sites},
        {"Variants", m_variants},
        {"Register lifetimes", new LifetimesPanel(workbench)},
        {"Output", errors},
        {"Plots", tabsOf("plotTabs", {Qt::Horizontal, 430, 3},
                         {new OccupancyPanel(results), new TimePanel(workbench), new TradeOffPanel(workbench)})},
        {"Monitor", new MonitorPanel(results)},
        {"Limits", new LimitsPanel(results, workbench.selection(), workbench.inventory())},
        {"Model", tabsOf("modelTabs", {Qt::Vertical, 340, 4},
                         {new MemoryPanel(results), new ReusePanel(results), new TransitPanel(results),
                          new RooflinePanel(results)})},
        {"Faults", new FaultsPanel(workbench, m_code->source())},
        {"Notes", new NotesPanel(workbench)}};
    for (const auto& [title, content] : contents) {
        auto* dock = new QDockWidget(title, this);
        dock->setObjectName(title + " dock");
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable |
                          QDockWidget::DockWidgetFloatable);
        dock->setWidget(content);
        m_docks.push_back(dock);
    }
    addErrorActions(*errors);
    for (const Layout& layout : layouts())
        if (QSettings().value("layouts/current") == QString(layout.name))
            m_layout = &layout;
    resetLayout();
}

/// They join the output's own, which are those of the Output menu.
void Workspace::addErrorActions(const ErrorTabs& errors) {
    const auto addSeparator = [this] { m_output->addAction("")->setSeparator(true); };
    addSeparator();
    int key = Qt::Key_1;
    for (Panel* panel : errors.panels()) {
        const QString title = panel == m_output ? "Values" : panel->objectName();
        m_output
            ->addAction(title, Qt::CTRL | Qt::ALT | static_cast<Qt::Key>(key++), this,
                        [this, panel] {
                            reveal(*panel);
                            focusViewIn(*panel);
                        })
            ->setObjectName(title);
    }
    addSeparator();
    m_output->addAction(&errors.referenceAction());
}

QString Workspace::stateKey() const {
    return QString("layouts/") + m_layout->name +
           (m_room == Room::Roomy    ? "Roomy"
            : m_room == Room::Narrow ? "Narrow"
                                     : "");
}

void Workspace::switchTo(const Layout& layout) {
    if (&layout == m_layout)
        return;
    leaveLayout();
    m_layout = &layout;
    enterLayout();
}

void Workspace::leaveLayout() {
    if (m_laidOut)
        m_states[stateKey()] = saveState(layoutVersion);
}

void Workspace::enterLayout() {
    m_room = roomIn(size());
    resetLayout();
    if (m_laidOut)
        restoreState(m_states.try_emplace(stateKey(), QSettings().value(stateKey()).toByteArray()).first->second,
                     layoutVersion);
}

void Workspace::resetLayout() {
    const bool hasWideBottom = (m_layout->hasWideBottom && m_room != Room::Roomy) ||
                               (m_room == Room::Narrow && places().back().area == Qt::BottomDockWidgetArea);
    setCorner(Qt::BottomRightCorner, hasWideBottom ? Qt::BottomDockWidgetArea : Qt::RightDockWidgetArea);
    for (QDockWidget* dock : m_docks) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    for (const Layout::Place& place : places()) {
        addDockWidget(place.area, dockTitled(place.dock));
        dockTitled(place.dock)->show();
    }
    // The others stay hidden, but need a place for when the user asks for one.
    for (QDockWidget* dock : m_docks)
        if (!isHomeOf(*dock, places()))
            addDockWidget(Qt::BottomDockWidgetArea, dock);
    shareOut();
    m_code->source().setMargin(m_layout->margin);
    emit layoutChanged();
}

std::span<const Layout::Place> Workspace::places() const {
    if (m_room == Room::Narrow && !m_layout->narrow.empty())
        return m_layout->narrow;
    return m_room == Room::Roomy ? m_layout->roomy : m_layout->tight;
}

void Workspace::shareOut() {
    QList<QDockWidget*> docks;
    QList<int> heights;
    m_shares.clear();
    for (Qt::DockWidgetArea area = Qt::NoDockWidgetArea; const Layout::Place& place : places()) {
        docks << dockTitled(place.dock);
        heights << height() * place.height / 100;
        if (std::exchange(area, place.area) != place.area)
            m_shares.push_back({docks.back(), area == Qt::BottomDockWidgetArea ? Qt::Vertical : Qt::Horizontal});
    }
    resizeDocks({m_shares[0].dock, m_shares[1].dock}, {std::clamp(width() * 22 / 100, 290, 440), width() * 35 / 100},
                Qt::Horizontal);
    resizeDocks(docks, heights, Qt::Vertical);
}

void Workspace::saveLayout() {
    leaveLayout();
    QSettings settings;
    for (const auto& [key, state] : m_states)
        settings.setValue(key, state);
    settings.setValue("layouts/current", m_layout->name);
}

void Workspace::showEvent(QShowEvent*) {
    // Only now is there a size to share out.
    if (!std::exchange(m_laidOut, true))
        enterLayout();
}

void Workspace::resizeEvent(QResizeEvent* event) {
    if (!m_laidOut || event->oldSize().isEmpty())
        return;
    if (roomIn(size()) == m_room)
        return keepShares(event->oldSize());
    leaveLayout();
    enterLayout();
    // The sizes that it was left with are those of a window that had just shrunk or grown out of it.
    shareOut();
}

/// Qt would give all new room to the code. The outer docks keep their share of it instead.
void Workspace::keepShares(QSize oldSize) {
    for (Share& share : m_shares) {
        const auto extent = [&](const QSize& size) {
            return share.along == Qt::Horizontal ? size.width() : size.height();
        };
        if (!share.dock->isVisible() || share.dock->isFloating())
            continue;
        if (extent(share.dock->size()) != share.pixels)
            share.fraction = static_cast<double>(extent(share.dock->size())) / extent(oldSize);
        share.pixels = qRound(share.fraction * extent(size()));
        resizeDocks({share.dock}, {share.pixels}, share.along);
    }
}

void Workspace::reveal(QWidget& panel) {
    for (QWidget* holder = panel.parentWidget(); holder != nullptr; holder = holder->parentWidget()) {
        if (auto* tabs = qobject_cast<PanelTabs*>(holder))
            tabs->bringUp(panel);
        if (auto* dock = qobject_cast<QDockWidget*>(holder)) {
            const auto home =
                std::ranges::find_if(layouts(), [&](const Layout& layout) { return isHomeOf(*dock, layout.tight); });
            if (dock->isHidden() && !isHomeOf(*dock, places()) && home != layouts().end())
                switchTo(*home);
            dock->show();
            dock->raise();
        }
    }
}

bool Workspace::reveal(const QString& name) {
    Panel* panel = panelNamed(name);
    if (panel != nullptr)
        reveal(*panel);
    return panel != nullptr;
}

std::vector<QWidget*> Workspace::areas() const {
    std::vector<QWidget*> shown{centralWidget()};
    for (QDockWidget* dock : findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly))
        if (!dock->visibleRegion().isEmpty() && !dock->isFloating())
            shown.push_back(dock);
    std::ranges::sort(shown, {}, [](const QWidget* area) { return std::pair(area->x(), area->y()); });
    return shown;
}

void Workspace::focusNextPanel(bool forward) {
    std::vector<QWidget*> panels;
    for (QWidget* area : areas()) {
        const auto* tabs = area->findChild<PanelTabs*>();
        std::ranges::copy(tabs ? tabs->pagesInFront() : std::vector{area}, std::back_inserter(panels));
    }
    std::erase_if(panels, [](QWidget* panel) { return tabStopsIn(*panel).empty(); });
    if (QWidget* next = besideFocus(panels, forward))
        focusViewIn(*next);
}

bool Workspace::focusNextPrevChild(bool next) {
    std::vector<QWidget*> stops;
    for (QWidget* area : areas())
        std::ranges::copy(tabStopsIn(*area), std::back_inserter(stops));
    QWidget* stop = besideFocus(stops, next);
    if (stop != nullptr)
        stop->setFocus(next ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    return stop != nullptr;
}

void Workspace::injectFaults() {
    auto& panel = static_cast<FaultsPanel&>(*dockTitled("Faults")->widget());
    reveal(panel);
    panel.inject();
}

QDockWidget* Workspace::dockTitled(const QString& title) const {
    return *std::ranges::find(m_docks, title, &QWidget::windowTitle);
}

Panel* Workspace::panelNamed(const QString& name) const {
    for (QWidget* widget : findChildren<QWidget*>(name))
        if (auto* panel = dynamic_cast<Panel*>(widget))
            return panel;
    return nullptr;
}

} // namespace leeway::views
