#include "views/faults/faults_panel.h"

#include "core/advice/units.h"
#include "core/explore/faults/fault_campaign.h"
#include "views/code/source_panel.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/faults/fault_heat.h"
#include "views/faults/fault_sites_model.h"
#include "views/faults/outcome_bars.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QProgressBar>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSpinBox>
#include <QTreeView>

namespace leeway::views {

namespace {

constexpr int progressSteps = 1000;

QString problemText(const QString& text) {
    return QString("<span style='color:%1'>%2</span>").arg(colours().error.name(), escaped(text));
}

QString captionOf(const FaultMap& map) {
    QString text = strong(map.plan.empty() ? "Exact" : "Variant") + dimmed(": ");
    if (map.whole.runs() > 0)
        text += dimmed(counted(map.whole.runs(), "fault") + ' ') + term("emulated");
    else
        text += term("predicted");
    text += dimmed(" over " + qs(quantityText(static_cast<double>(map.instructions))) + " results. ");
    text += dimmed(escaped(qs(corruptionsSentence(map))));
    if (map.trouble)
        text += ' ' + problemText(QString("Lost: %1. ").arg(counted(map.lost, "run")) + sentence(map.trouble->message));
    return text;
}

QLabel* smallLabel(const QString& text) {
    auto* label = new QLabel(text);
    label->setFont(smallFont());
    return label;
}

} // namespace

FaultsPanel::FaultsPanel(Workbench& workbench, SourcePanel& source)
    : Panel("Faults", workbench.results()), m_workbench(workbench), m_source(source), m_study(workbench),
      m_runs(new QSpinBox), m_inject(new QPushButton("Inject More")), m_progress(new QProgressBar),
      m_bars(new OutcomeBars), m_caption(new TermLabel("faultsCaption")),
      m_lines(new Chip("faultLines", "Lines", true)), m_heat(new QComboBox), m_model(new FaultSitesModel(this)),
      m_table(new QTreeView) {
    addControls();
    column().addWidget(m_bars);
    m_caption->setFont(smallFont());
    addStrip(column())->addWidget(m_caption);
    addTable();

    connect(&m_study, &FaultStudy::changed, this, &Panel::invalidate);
    connect(&m_study, &FaultStudy::changed, this, &FaultsPanel::showHeat);
    connect(&results(), &Results::changed, this, &FaultsPanel::showHeat);
    connect(&workbench.selection(), &Selection::changed, this, &FaultsPanel::showSelection);
    showHeat();
}

void FaultsPanel::addControls() {
    m_runs->setObjectName("faultRuns");
    m_runs->setRange(1, maxFaultRuns);
    m_runs->setValue(defaultFaultRuns);
    m_runs->setSingleStep(100);
    m_runs->setToolTip("Each run flips one bit. About 1,000 give each rate to within 3 points");
    auto* group = new QComboBox;
    group->setObjectName("faultGroup");
    group->addItems({"all results", "float results", "loads"});
    group->setToolTip("The instructions whose results are struck");
    m_inject->setObjectName("injectFaults");
    m_inject->setFixedWidth(m_inject->sizeHint().width());
    QBoxLayout* strip = addStrip(column());
    strip->addWidget(m_runs);
    strip->addWidget(new QLabel("faults in"));
    strip->addWidget(group);
    strip->addStretch();
    strip->addWidget(m_inject);
    m_progress->setObjectName("faultProgress");
    m_progress->setRange(0, progressSteps);
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(5);
    QSizePolicy keepsPlace = m_progress->sizePolicy();
    keepsPlace.setRetainSizeWhenHidden(true);
    m_progress->setSizePolicy(keepsPlace);
    addStrip(column())->addWidget(m_progress);

    connect(m_runs, &QSpinBox::valueChanged, this, &FaultsPanel::showControls);
    connect(group, &QComboBox::activated, this,
            [this](int index) { m_study.setGroup(static_cast<FaultGroup>(index)); });
    connect(m_inject, &QPushButton::clicked, this, [this] { m_study.isInjecting() ? m_study.stop() : inject(); });
}

void FaultsPanel::addTable() {
    auto* variables = new Chip("faultVariables", "Variables", true);
    variables->setChecked(true);
    QBoxLayout* strip = addStrip(column());
    for (QAbstractButton* chip : {static_cast<QAbstractButton*>(variables), m_lines}) {
        chip->setAutoExclusive(true);
        strip->addWidget(chip);
    }
    strip->addStretch();
    strip->addWidget(smallLabel("Heat map"));
    m_heat->setObjectName("faultHeat");
    m_heat->setFont(smallFont());
    m_heat->addItems({"not masked", "corrupted", "crashed", "hung"});
    m_heat->setToolTip("What the source's margin shows for each line");
    strip->addWidget(m_heat);

    m_table->setObjectName("faultSites");
    m_table->setModel(m_model);
    m_table->setFont(smallFont());
    m_table->setRootIsDecorated(false);
    m_table->setUniformRowHeights(true);
    m_table->setAllColumnsShowFocus(true);
    m_table->setFrameShape(QFrame::NoFrame);
    m_table->header()->setFont(smallFont());
    m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->header()->setResizeContentsPrecision(40);
    m_table->header()->setStretchLastSection(false);
    m_table->header()->setMaximumSectionSize(160);
    column().addWidget(m_table, 1);
    addAction("Copy Table", QKeySequence::Copy, this, [this] {
        QApplication::clipboard()->setText(m_model->asText());
    })->setShortcutContext(Qt::WidgetWithChildrenShortcut);

    connect(m_lines, &Chip::toggled, this, &Panel::invalidate);
    connect(m_heat, &QComboBox::activated, this, [this] {
        showHeat();
        m_source.setMargin(SourcePanel::Margin::Heat);
    });
    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& now) {
        if (!m_following && !now.isEmpty())
            select(m_model->siteAt(now.first().top()));
    });
}

void FaultsPanel::inject() {
    const auto step = static_cast<std::uint64_t>(m_runs->value());
    m_study.injectUntil((m_study.leastRuns() / step + 1) * step);
}

bool FaultsPanel::refresh() {
    m_study.predict();
    const FaultStudy::Maps maps = m_study.maps();
    if (!results().exact())
        return false;
    QStringList caption;
    for (const std::shared_ptr<const FaultMap>& map : maps)
        caption << captionOf(*map);
    if (const std::optional<Error> error = m_study.error())
        caption << problemText(sentence(error->message));
    else if (maps.empty())
        caption << dimmed(m_workbench.isStopped() ? "Stopped. Run (F5) goes on." : "Profiling…");
    else if (m_study.leastRuns() == 0)
        caption << dimmed(escaped(qs(predictorSentence())));
    m_caption->setText(caption.join("<br>"));
    m_bars->setVisible(!maps.empty());
    m_bars->showMaps(maps);
    m_model->show(maps, m_lines->isChecked() ? FaultSite::Kind::Line : FaultSite::Kind::Variable);
    showControls();
    showSelection();
    showHeat();
    return true;
}

void FaultsPanel::showControls() {
    const std::uint64_t runs = m_study.leastRuns();
    m_inject->setText(m_study.isInjecting()         ? "Stop"
                      : runs == 0                   ? "Inject"
                      : runs % m_runs->value() == 0 ? "Inject More"
                                                    : "Go On");
    m_inject->setEnabled(!m_study.error() || !m_study.maps().empty());
    m_progress->setVisible(m_study.isInjecting());
    m_progress->setValue(qRound(progressSteps * m_study.progress()));
}

void FaultsPanel::showHeat() {
    const FaultStudy::Maps maps = m_study.maps();
    const std::size_t side = results().showsVariant() ? 1 : 0;
    const auto outcome = static_cast<FaultOutcome>(m_heat->currentIndex());
    m_source.setHeat(side < maps.size()
                         ? heatOf(*maps[side], outcome == FaultOutcome::Masked ? std::nullopt : std::optional(outcome))
                         : SourceHeat{.legend = dimmed("The Faults panel has no rates for this code yet.")});
}

void FaultsPanel::select(const FaultSite& site) {
    Selected selected{.holderName = site.name};
    if (site.where.line > 0)
        selected.lines = {site.where};
    for (const SiteOffers& entry : m_workbench.inventory().sites)
        if (entry.site.id == site.siteId)
            selected = Selected::of(entry.site);
    m_workbench.selection().select(selected);
}

void FaultsPanel::showSelection() {
    const Selected& selected = m_workbench.selection().current();
    const auto isSelected = [&](int row) {
        const FaultSite& site = m_model->siteAt(row);
        return site.kind == FaultSite::Kind::Line
                   ? selected.covers(site.where)
                   : selected.is({.name = site.name, .site = site.siteId, .where = site.where});
    };
    if (m_table->selectionModel()->hasSelection() && isSelected(m_table->currentIndex().row()))
        return;
    const QScopedValueRollback following(m_following, true);
    m_table->clearSelection();
    for (int row = 0; row < m_model->rowCount(); ++row)
        if (isSelected(row))
            return m_table->setCurrentIndex(m_model->index(row, FaultSitesModel::Name));
}

} // namespace leeway::views
