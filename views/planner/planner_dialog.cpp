#include "views/planner/planner_dialog.h"

#include "views/common/figure_text.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTreeWidget>

namespace leeway::views {

namespace {

enum PlanColumn { WayColumn, RegistersColumn, SpillColumn, OccupancyColumn, SpeedupColumn, ErrorColumn, NoteColumn };

/// `merge w, sums`, `cap at 48, spilling to shared memory`.
QString wayOf(const Variant& variant, const KernelSearch& search) {
    QStringList merged;
    for (const Choice& choice : variant.plan) {
        if (std::ranges::count(search.start.plan, choice) > 0)
            continue;
        const QString value = qs(choice.options.front().value);
        if (choice.technique == "launch-bounds")
            return "launch bounds for " + counted(value.toUInt(), "block");
        if (choice.technique == "register-cap")
            return "cap at " + value + (choice.options.back().value == "shared" ? ", spilling to shared memory" : "");
        for (const std::string& site : choice.sites)
            merged << qs(site).section('.', 1) + (value == "f16" ? "" : " (" + value + ")");
    }
    return !merged.isEmpty() ? "merge " + merged.join(", ") : variant.plan.empty() ? "baseline" : "as it was";
}

QTreeWidget* listNamed(const char* name) {
    auto* list = new QTreeWidget;
    list->setObjectName(name);
    list->setUniformRowHeights(true);
    list->setAllColumnsShowFocus(true);
    return list;
}

} // namespace

PlannerDialog::PlannerDialog(Workbench& workbench, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_budget(new QDoubleSpinBox), m_button(new QPushButton),
      m_advice(new QLabel), m_plans(listNamed("plannerPlans")), m_pruned(listNamed("plannerPruned")) {
    giveManualPage(*this, "planner.md");
    setObjectName("planner");
    setWindowTitle("Reach the Next Occupancy Step");
    resize(920, 440);
    m_budget->setObjectName("plannerBudget");
    m_budget->setDecimals(3);
    m_budget->setRange(0, 100);
    m_budget->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    m_budget->setSuffix(" %");
    m_budget->setValue(OccupancyGoal().maxError * 100);
    m_button->setObjectName("plannerButton");
    m_advice->setObjectName("plannerAdvice");
    m_advice->setTextFormat(Qt::PlainText);
    m_advice->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_advice->setWordWrap(true);
    m_advice->setAlignment(Qt::AlignTop | Qt::AlignLeft);
    m_plans->setRootIsDecorated(false);
    m_plans->setColumnCount(NoteColumn + 1);
    m_plans->header()->setStretchLastSection(false);
    m_plans->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_plans->header()->setSectionResizeMode(WayColumn, QHeaderView::Stretch);

    auto* label = new QLabel("Most &error");
    label->setBuddy(m_budget);
    auto* controls = new QHBoxLayout;
    controls->addWidget(label);
    controls->addWidget(m_budget);
    controls->addWidget(m_button);
    controls->addStretch();
    auto* column = new QVBoxLayout(this);
    column->addLayout(controls);
    column->addWidget(m_advice);
    column->addWidget(m_plans, 3);
    column->addWidget(m_pruned, 2);
    column->addStretch();

    connect(m_button, &QPushButton::clicked, this, [this] { m_searching ? m_workbench.stop() : start(); });
    connect(m_plans, &QTreeWidget::currentItemChanged, this, [this](QTreeWidgetItem* item) {
        if (item && m_search)
            m_workbench.changePlan(m_search->variants()[m_plans->indexOfTopLevelItem(item)]->plan,
                                   "Load Planned Variant");
    });
    connect(&workbench, &Workbench::planChanged, this, &PlannerDialog::markCurrentPlan);
    connect(&workbench, &Workbench::opened, this, [this] { clear("Search finds the variables to merge."); });
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        m_button->setEnabled(m_searching || m_workbench.isReady());
        if (m_searching && !m_workbench.timeLeft().text().empty())
            m_advice->setText(sentence(m_workbench.timeLeft().text()).chopped(1));
    });
    setSearching(false);
}

void PlannerDialog::plan() {
    show();
    raise();
    if (!m_searching)
        start();
}

void PlannerDialog::start() {
    clear("Starting…");
    setSearching(true);
    const OccupancyGoal goal{m_budget->value() / 100, m_workbench.results().kernel(), m_workbench.plan()};
    m_workbench.ask<std::vector<KernelSearch>>(
        this, [goal](Explorer& explorer, const Control& control) { return reachNextStep(explorer, goal, control); },
        [this](const Result<std::vector<KernelSearch>>& searches) { finish(searches); });
}

void PlannerDialog::finish(const Result<std::vector<KernelSearch>>& searches) {
    setSearching(false);
    if (!searches) {
        clear(searches.error().kind == ErrorKind::Cancelled ? "Stopped." : qs(toString(searches.error())));
        return;
    }
    m_search = searches->front();
    for (const Variant* variant : m_search->variants())
        if (!m_workbench.document().find(variant->plan))
            m_workbench.document().record(*variant);
    m_advice->setText(qs(m_search->advice));
    listPlans();
    listPruned();
    if (m_search->best.plan != m_search->start.plan)
        m_workbench.changePlan(m_search->best.plan, "Reach the Next Occupancy Step");
    markCurrentPlan();
}

void PlannerDialog::listPlans() {
    const Figures& start = m_search->start.figures;
    m_plans->setHeaderLabels({"Plan", "Registers", "Spill", "Occupancy", "Speed-up\n" + timeBasisOf(start),
                              "Error\n" + errorBasisOf(start), ""});
    for (const Variant* variant : m_search->variants()) {
        const KernelFigures& kernel = m_search->figuresIn(*variant);
        const bool isRecommended = variant->plan == m_search->recommended.plan && m_search->variants().size() > 1;
        auto* item =
            new QTreeWidgetItem(m_plans, {wayOf(*variant, *m_search), QString::number(kernel.resources.registers),
                                          qs(m_search->spillText(*variant)), occupancyText(kernel.occupancy),
                                          banded(speedupText(variant->figures.speedup), variant->figures.speedupBand),
                                          errorText(variant->figures), isRecommended ? "recommended" : ""});
        QFont font = m_plans->font();
        font.setBold(isRecommended);
        for (int column = WayColumn; column <= NoteColumn; ++column) {
            item->setFont(column, font);
            item->setToolTip(column, variantTip(*variant, false));
            const bool isNumber = column != WayColumn && column != NoteColumn;
            for (QTreeWidgetItem* cell : {item, m_plans->headerItem()})
                cell->setTextAlignment(column, (isNumber ? Qt::AlignRight : Qt::AlignLeft) | Qt::AlignVCenter);
        }
    }
    m_plans->show();
}

void PlannerDialog::listPruned() {
    m_pruned->setHeaderLabel(QString("%1 compiled; %2 pruned before compiling")
                                 .arg(counted(m_search->evaluated, "plan"), counted(m_search->prunedCount(), "point")));
    const auto add = [](auto* parent, const QString& text) {
        auto* item = new QTreeWidgetItem(parent, {text});
        item->setToolTip(0, plainTip(text));
        return item;
    };
    for (const Pruned& pruned : m_search->pruned) {
        QTreeWidgetItem* reason =
            add(m_pruned, QString("%1 pruned: %2").arg(pruned.points.size()).arg(qs(pruned.reason)));
        for (const std::string& point : pruned.points)
            add(reason, qs(point));
    }
    for (const std::string& rejected : m_search->rejected)
        add(m_pruned, qs(rejected));
    m_pruned->show();
}

void PlannerDialog::markCurrentPlan() {
    const QSignalBlocker quiet(m_plans);
    QTreeWidgetItem* current = nullptr;
    for (int row = 0; row < m_plans->topLevelItemCount(); ++row)
        if (samePlan(m_search->variants()[row]->plan, m_workbench.plan()))
            current = m_plans->topLevelItem(row);
    m_plans->setCurrentItem(current);
}

void PlannerDialog::clear(const QString& message) {
    m_search.reset();
    for (QTreeWidget* list : {m_plans, m_pruned}) {
        list->clear();
        list->hide();
    }
    m_advice->setText(message);
}

void PlannerDialog::setSearching(bool searching) {
    m_searching = searching;
    m_button->setText(searching ? "&Stop" : "&Search");
    m_budget->setEnabled(!searching);
}

} // namespace leeway::views
