#include "views/search/explore_dialog.h"

#include "core/explore/search/exports.h"
#include "core/explore/search/search.h"
#include "core/support/files.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/search/front_plot.h"
#include "views/search/search_tables.h"
#include "views/state/ui_thread.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QHideEvent>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QSplitter>
#include <QStackedWidget>

namespace leeway::views {

/// Only the explorer's thread touches the search.
struct ExploreDialog::Session {
    search::Goal goal;
    std::optional<search::Search> search;
};

namespace {

template <typename Widget>
Widget* newNamed(const char* name) {
    auto* widget = new Widget;
    widget->setObjectName(name);
    return widget;
}

QLabel* plainLabel(const char* name) {
    auto* label = newNamed<QLabel>(name);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    return label;
}

} // namespace

ExploreDialog::ExploreDialog(Workbench& workbench, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_budget(newNamed<QDoubleSpinBox>("searchBudget")),
      m_objective(newNamed<QComboBox>("searchObjective")), m_plans(newNamed<QSpinBox>("searchPlans")),
      m_onTop(newNamed<QCheckBox>("searchOnTop")), m_button(newNamed<QPushButton>("searchButton")),
      m_startOver(newNamed<QPushButton>("searchStartOver")), m_export(newNamed<QPushButton>("searchExport")),
      m_progress(new QProgressBar), m_advice(plainLabel("searchAdvice")), m_summary(plainLabel("searchSummary")),
      m_pages(new QStackedWidget), m_plot(new FrontPlot([this](std::size_t entry) { load(entry); })),
      m_tables(new SearchTables([this](std::size_t entry) { load(entry); })) {
    giveManualPage(*this, "search.md");
    setObjectName("explore");
    setWindowTitle("Explore");
    resize(900, 620);
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(4);
    m_advice->setFont(bold(font()));
    m_summary->setForegroundRole(QPalette::PlaceholderText);
    QLabel* empty = plainLabel("searchEmpty");
    empty->setText("Say how much error you accept, and Search tries the techniques and their combinations.\n"
                   "The plans appear here as they are tried, and a click loads one.");
    empty->setAlignment(Qt::AlignCenter);
    empty->setForegroundRole(QPalette::PlaceholderText);
    auto* results = new QSplitter(Qt::Vertical);
    results->addWidget(m_plot);
    results->addWidget(m_tables);
    results->setSizes({300, 200});
    results->setChildrenCollapsible(false);
    m_pages->addWidget(empty);
    m_pages->addWidget(results);

    auto* foot = new QHBoxLayout;
    foot->addWidget(m_summary, 1);
    foot->addWidget(m_export, 0, Qt::AlignBottom);
    auto* column = new QVBoxLayout(this);
    column->addLayout(makeControls());
    column->addWidget(m_progress);
    column->addWidget(m_advice);
    column->addWidget(m_pages, 1);
    column->addLayout(foot);

    connect(m_button, &QPushButton::clicked, this, [this] { m_isSearching ? stop() : start(true); });
    connect(m_startOver, &QPushButton::clicked, this, [this] { start(false); });
    connect(m_export, &QPushButton::clicked, this, &ExploreDialog::askWhereToExport);
    connect(&workbench, &Workbench::opened, this, &ExploreDialog::forget);
    connect(&workbench, &Workbench::planChanged, this, &ExploreDialog::showFindings);
    connect(&workbench, &Workbench::statusChanged, this, &ExploreDialog::showState);
    showState();
}

QLayout* ExploreDialog::makeControls() {
    m_budget->setDecimals(3);
    m_budget->setRange(0, 100);
    m_budget->setStepType(QAbstractSpinBox::AdaptiveDecimalStepType);
    m_budget->setSuffix(" %");
    m_budget->setValue(search::Goal().budgets.front() * 100);
    m_objective->addItems({"Time", "Energy"});
    m_plans->setRange(0, 2000);
    m_plans->setSingleStep(20);
    m_plans->setSpecialValueText("auto");
    m_plans->setToolTip(
        QString("The most plans to compile: %1 on one machine, and more on a cluster").arg(search::usualPlans));
    m_onTop->setText("Keep the &current plan");
    m_onTop->setToolTip("Every plan that is tried adds to the choices that are on now");
    m_startOver->setText("Start &Over");
    m_startOver->setToolTip("Forget what earlier searches found");
    m_export->setText("E&xport…");
    m_export->setToolTip("Write every plan that was tried, as CSV or in Kernel Tuner's T4 format");
    m_button->setDefault(true);

    auto* controls = new QHBoxLayout;
    for (const auto& [text, field] : std::initializer_list<std::pair<const char*, QWidget*>>{
             {"Most &error", m_budget}, {"Re&duce", m_objective}, {"&Plans", m_plans}}) {
        auto* label = new QLabel(text);
        label->setBuddy(field);
        controls->addWidget(label);
        controls->addWidget(field);
        controls->addSpacing(8);
    }
    controls->addWidget(m_onTop);
    controls->addStretch();
    controls->addWidget(m_startOver);
    controls->addWidget(m_button);
    // Another goal is another search, which takes what it can of the old one's results from the cache.
    const auto changed = [this] {
        m_session.reset();
        showState();
    };
    connect(m_budget, &QDoubleSpinBox::valueChanged, this, changed);
    connect(m_objective, &QComboBox::currentIndexChanged, this, changed);
    connect(m_plans, &QSpinBox::valueChanged, this, changed);
    connect(m_onTop, &QCheckBox::toggled, this, changed);
    return controls;
}

void ExploreDialog::start(bool resumes) {
    if (!m_session || !resumes) {
        m_session = std::make_shared<Session>();
        m_session->goal = {.budgets = {m_budget->value() / 100},
                           .objective = static_cast<search::Objective>(m_objective->currentIndex()),
                           .base = m_onTop->isChecked() ? m_workbench.plan() : Plan(),
                           .resumes = resumes,
                           .savedPath = m_workbench.document().path()};
        if (m_plans->value() > 0)
            m_session->goal.mostPlans = m_plans->value();
        m_findings.reset();
    }
    m_isSearching = true;
    m_trouble.clear();
    m_planAtStart = m_workbench.plan();
    if (m_workbench.isStopped())
        m_workbench.run();
    askForRound();
    showFindings();
}

void ExploreDialog::askForRound() {
    const auto work = [this, session = m_session](Explorer& explorer, const Control& control) {
        if (!session->search)
            session->search.emplace(explorer, session->goal);
        return session->search->step(control, [&](const search::Findings& findings) {
            const auto take = [this, session, copy = std::make_shared<const search::Findings>(findings)] {
                if (session != m_session)
                    return;
                m_findings = copy;
                showFindings();
            };
            callOnUiThread(*this, take);
        });
    };
    m_workbench.ask<bool>(this, work, [this](const Result<bool>& hasMore) {
        if (hasMore && *hasMore)
            askForRound();
        else
            end(hasMore ? std::nullopt : std::optional(hasMore.error()));
    });
}

/// Its question is withdrawn, so that the window's other work goes on.
void ExploreDialog::stop() {
    m_workbench.ask<bool>(this, [](Explorer&, const Control&) { return false; }, [](const Result<bool>&) {});
    end(Error{ErrorKind::Cancelled});
}

void ExploreDialog::end(const std::optional<Error>& error) {
    m_isSearching = false;
    if (error && error->kind != ErrorKind::Cancelled) {
        m_trouble = qs(toString(*error));
        m_session.reset(); // The next one reads the journal, and tries lost plans again.
    }
    if (m_findings && m_workbench.isReady())
        for (const search::Entry* entry : m_findings->keepers())
            if (!entry->plan.empty())
                m_workbench.document().record(*entry->variant);
    if (!error) {
        m_session.reset();
        // A user who has turned to another plan meanwhile stays with it.
        const search::Entry* best = m_findings->winner(m_findings->budgets.back());
        if (best && !best->moves.empty() && samePlan(m_workbench.plan(), m_planAtStart))
            m_workbench.changePlan(best->plan, "Explore");
    }
    showFindings();
}

void ExploreDialog::load(std::size_t entry) {
    if (!m_findings || entry >= m_findings->entries.size())
        return;
    // The window would wait for such a plan, and the search with it.
    if (const search::Entry& chosen = m_findings->entries[entry];
        !m_isSearching || chosen.status < search::Entry::Status::Faulted)
        m_workbench.changePlan(Plan(chosen.plan), "Load Explored Variant");
}

void ExploreDialog::hideEvent(QHideEvent* event) {
    if (m_isSearching && !event->spontaneous())
        stop();
}

void ExploreDialog::askWhereToExport() {
    QFileDialog dialog(this, "Export Results");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters({"CSV (*.csv)", "T4 results (*.json)"});
    dialog.setDefaultSuffix("csv");
    connect(&dialog, &QFileDialog::filterSelected, this,
            [&](const QString& filter) { dialog.setDefaultSuffix(filter.contains("csv") ? "csv" : "json"); });
    dialog.selectFile(pathText(m_workbench.document().exploration().workloadPath.stem()) + "-search");
    if (dialog.exec() == QDialog::Accepted && m_findings)
        exportTo(dialog.selectedFiles().front());
}

void ExploreDialog::exportTo(const QString& path) {
    const bool isCsv = path.endsWith(".csv", Qt::CaseInsensitive);
    const Result<void> written = writeFile(path.toStdString(), isCsv ? asCsv(*m_findings) : asT4(*m_findings));
    m_trouble = written ? "" : qs(toString(written.error()));
    showState();
}

void ExploreDialog::forget() {
    m_session.reset();
    m_findings.reset();
    m_trouble.clear();
    showFindings();
}

void ExploreDialog::showFindings() {
    m_pages->setCurrentIndex(m_findings ? 1 : 0);
    if (m_findings) {
        m_plot->draw(m_findings, m_workbench.plan());
        m_tables->list(*m_findings, m_workbench.plan());
    }
    showState();
}

void ExploreDialog::showState() {
    m_button->setText(m_isSearching ? "&Stop" : m_session ? "&Resume" : "&Search");
    m_button->setEnabled(m_isSearching || m_workbench.isReady());
    m_startOver->setEnabled(!m_isSearching && m_findings && m_workbench.isReady());
    m_export->setEnabled(m_findings && !m_findings->entries.empty());
    for (QWidget* field : std::initializer_list<QWidget*>{m_budget, m_objective, m_plans, m_onTop})
        field->setEnabled(!m_isSearching);
    m_progress->setRange(0, m_isSearching ? 0 : 1);
    m_progress->setVisible(m_isSearching);

    QString advice = m_findings ? qs(adviceFor(*m_findings, m_findings->budgets.back())) : "";
    if (!m_trouble.isEmpty())
        advice = m_trouble;
    else if (m_isSearching && m_workbench.error())
        advice = "Waiting, because the window's plan has an error. Change or clear that plan.";
    else if (m_isSearching && (!m_findings || m_findings->entries.empty()))
        advice = "Studying the baseline…";
    else if (m_isSearching && m_findings->count(search::Entry::Status::Checked) <= 1)
        advice = "Trying plans. The best are checked in full at the end.";
    m_advice->setText(advice);
    m_advice->setVisible(!advice.isEmpty());
    QStringList summary;
    if (m_findings) {
        summary << (m_isSearching || !m_session ? "" : "Stopped. ") + qs(summaryOf(*m_findings));
        for (const std::string& remark : m_findings->remarks)
            summary << qs(remark);
    }
    m_summary->setText(summary.join(' '));
}

} // namespace leeway::views
