#include "views/window/workspace.h"

#include "views/code/code_tabs.h"
#include "views/code/source_panel.h"
#include "views/common/theme.h"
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
#include "views/variants/variants_panel.h"

#include <QAction>
#include <QBoxLayout>
#include <QDockWidget>
#include <QResizeEvent>
#include <QSettings>

namespace leeway::views {

namespace {

enum DockIndex {
    SitesDock,
    VariantsDock,
    LifetimesDock,
    OutputDock,
    PlotsDock,
    MonitorDock,
    LimitsDock,
    ModelDock,
    FaultsDock
};
/// Raise it when docks are added or renamed, so that older saved layouts are ignored.
constexpr int layoutVersion = 3;
constexpr std::array stateKeys{"layout", "performanceLayout", "faultsLayout"};
constexpr std::array layouts{Workspace::Layout::Accuracy, Workspace::Layout::Performance, Workspace::Layout::Faults};

/// Where a layout puts a dock at first, and its height in per cent.
struct Place {
    DockIndex dock;
    Qt::DockWidgetArea area;
    int height;
};

/// The first of each area comes before the others there.
std::vector<Place> placesIn(Workspace::Layout layout) {
    if (layout == Workspace::Layout::Faults)
        return {{SitesDock, Qt::LeftDockWidgetArea, 68},
                {FaultsDock, Qt::RightDockWidgetArea, 100},
                {VariantsDock, Qt::LeftDockWidgetArea, 32}};
    const bool accuracy = layout == Workspace::Layout::Accuracy;
    return {{SitesDock, Qt::LeftDockWidgetArea, 68},
            {accuracy ? OutputDock : LimitsDock, Qt::RightDockWidgetArea, accuracy ? 60 : 42},
            {accuracy ? LifetimesDock : MonitorDock, Qt::BottomDockWidgetArea, 42},
            {VariantsDock, Qt::LeftDockWidgetArea, 32},
            {accuracy ? PlotsDock : ModelDock, Qt::RightDockWidgetArea, accuracy ? 40 : 58}};
}

QTabWidget* tabsOf(const QString& name, std::initializer_list<Panel*> panels) {
    auto* tabs = new QTabWidget;
    tabs->setObjectName(name);
    tabs->setDocumentMode(true);
    for (Panel* panel : panels)
        tabs->addTab(panel, panel->objectName());
    return tabs;
}

} // namespace

Workspace::Workspace(Workbench& workbench)
    : m_code(new CodeTabs(workbench)),
      m_sites(new SitesPanel(workbench, [this](const PerforationSite& site) { m_gallery->browse(site); })),
      m_variants(new VariantsPanel(workbench)), m_output(new OutputPanel(workbench.results(), &workbench.inventory())),
      m_gallery(new GalleryDialog(workbench, *this)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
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
        {"Plots",
         tabsOf("plotTabs", {new OccupancyPanel(results), new TimePanel(workbench), new TradeOffPanel(workbench)})},
        {"Monitor", new MonitorPanel(results)},
        {"Limits", new LimitsPanel(results, workbench.selection(), workbench.inventory())},
        {"Model", tabsOf("modelTabs", {new MemoryPanel(results), new ReusePanel(results), new TransitPanel(results),
                                       new RooflinePanel(results)})},
        {"Faults", new FaultsPanel(workbench, m_code->source())}};
    for (const auto& [title, content] : contents) {
        auto* dock = new QDockWidget(title, this);
        dock->setObjectName(title + " dock");
        dock->setFeatures(QDockWidget::DockWidgetClosable | QDockWidget::DockWidgetMovable |
                          QDockWidget::DockWidgetFloatable);
        dock->setWidget(content);
        m_docks.push_back(dock);
    }
    addErrorActions(*errors);
    const QSettings settings;
    for (std::size_t index = 0; index < m_states.size(); ++index)
        m_states[index] = settings.value(stateKeys[index]).toByteArray();
    if (settings.value("showsPerformance").toBool())
        m_layout = Layout::Performance;
    if (settings.value("showsFaults").toBool())
        m_layout = Layout::Faults;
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
                        [this, panel] { reveal(*panel); })
            ->setObjectName(title);
    }
    addSeparator();
    m_output->addAction(&errors.referenceAction());
}

void Workspace::switchTo(Layout layout) {
    if (layout == m_layout)
        return;
    if (m_laidOut)
        m_states[static_cast<std::size_t>(m_layout)] = saveState(layoutVersion);
    m_layout = layout;
    enterLayout();
}

void Workspace::enterLayout() {
    resetLayout();
    if (m_laidOut)
        restoreState(m_states[static_cast<std::size_t>(m_layout)], layoutVersion);
}

void Workspace::resetLayout() {
    for (QDockWidget* dock : m_docks) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    const std::vector<Place> places = placesIn(m_layout);
    QList<QDockWidget*> docks;
    QList<int> heights;
    for (const Place& place : places) {
        docks << m_docks[place.dock];
        heights << height() * place.height / 100;
        addDockWidget(place.area, docks.back());
        docks.back()->show();
    }
    // The other layouts' docks stay hidden, but need a place for when the user asks for one.
    for (const Layout other : layouts)
        for (const Place& place : placesIn(other))
            if (!docks.contains(m_docks[place.dock]))
                addDockWidget(place.area, m_docks[place.dock]);
    const int left = std::clamp(width() * 22 / 100, 290, 400);
    resizeDocks(docks.first(2), {left, width() * 35 / 100}, Qt::Horizontal);
    resizeDocks(docks, heights, Qt::Vertical);
    m_shares = {{places[0].dock, Qt::Horizontal}, {places[1].dock, Qt::Horizontal}};
    if (places[2].area == Qt::BottomDockWidgetArea)
        m_shares.push_back({places[2].dock, Qt::Vertical});
    m_code->source().setMargin(m_layout == Layout::Accuracy ? SourcePanel::Margin::LiveRegisters
                               : m_layout == Layout::Faults ? SourcePanel::Margin::Heat
                                                            : SourcePanel::Margin::TimeShare);
    emit layoutChanged();
}

void Workspace::saveLayout() {
    if (!m_laidOut)
        return;
    m_states[static_cast<std::size_t>(m_layout)] = saveState(layoutVersion);
    QSettings settings;
    for (std::size_t index = 0; index < m_states.size(); ++index)
        settings.setValue(stateKeys[index], m_states[index]);
    settings.setValue("showsPerformance", m_layout == Layout::Performance);
    settings.setValue("showsFaults", m_layout == Layout::Faults);
}

void Workspace::showEvent(QShowEvent*) {
    // Only now is there a size to share out.
    if (!std::exchange(m_laidOut, true))
        enterLayout();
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
            const auto isThere = [&](const Place& place) { return m_docks[place.dock] == holder; };
            const auto isHome = [&](Layout layout) { return std::ranges::any_of(placesIn(layout), isThere); };
            if (holder->isHidden() && !isHome(m_layout))
                switchTo(*std::ranges::find_if(layouts, isHome));
            holder->show();
            holder->raise();
        }
    }
}

void Workspace::injectFaults() {
    auto& panel = static_cast<FaultsPanel&>(*m_docks[FaultsDock]->widget());
    reveal(panel);
    panel.inject();
}

std::vector<Panel*> Workspace::tabbedPanels() const {
    return panelsNamed({"Source", "Patch", "PTX", "CFG", "Occupancy", "Time", "Trade-off", "SASS"});
}

std::vector<Panel*> Workspace::modelPanels() const {
    return panelsNamed({"Limits", "Memory", "Reuse", "Transit", "Roofline", "Monitor"});
}

std::vector<Panel*> Workspace::picturePanels() const {
    std::vector<Panel*> panels = panelsNamed({"Output", "Histogram", "Iterations", "By variable", "Lifetimes", "CFG",
                                              "Occupancy", "Time", "Trade-off", "SASS", "Faults"});
    std::ranges::copy(modelPanels(), std::back_inserter(panels));
    return panels;
}

std::vector<Panel*> Workspace::panelsNamed(std::initializer_list<const char*> names) const {
    std::vector<Panel*> panels;
    for (const char* name : names)
        panels.push_back(dynamic_cast<Panel*>(findChild<QWidget*>(name)));
    return panels;
}

} // namespace leeway::views
