#include "views/errors/lowering_panel.h"

#include "core/explore/errors/rescore.h"
#include "core/explore/plan_editing.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/errors/lowering_bars.h"

#include <QBoxLayout>
#include <QComboBox>

namespace leeway::views {

namespace {

bool isInPlan(const Choice& lowering, const Plan& plan) {
    const Choice* own = findChoice(plan, lowering.technique, lowering.sites.front());
    return own && std::ranges::count(own->options, lowering.options.front()) > 0;
}

} // namespace

LoweringPanel::LoweringPanel(Workbench& workbench)
    : Panel("By variable", workbench.results()), m_workbench(workbench), m_type(new QComboBox),
      m_stop(new Chip("stopLowering", "Go On", false)), m_apply(new Chip("applyLowering", "Remove", false)),
      m_bars(new LoweringBars), m_caption(new TermLabel("loweringCaption")),
      m_enquiry(workbench, [this] { invalidate(); }) {
    neverFade();
    auto* title = new QLabel("Each alone in");
    title->setFont(smallFont());
    m_type->setObjectName("loweredType");
    m_type->setFont(smallFont());
    m_type->addItem("the next type down", "");
    for (const std::string_view type : loweredTypes)
        m_type->addItem(qs(type), qs(type));
    m_apply->setToolTip("Add the selected one to the plan, or take it out (double-click or Enter)");
    QBoxLayout* strip = addStrip(column());
    strip->addWidget(title);
    strip->addWidget(m_type);
    strip->addStretch();
    for (QAbstractButton* chip : {m_stop, m_apply}) {
        chip->setFixedWidth(chip->sizeHint().width());
        strip->addWidget(chip);
    }
    column().addWidget(m_bars, 1);
    addStrip(column())->addWidget(m_caption);

    connect(m_type, &QComboBox::activated, this, &LoweringPanel::startOver);
    connect(m_stop, &Chip::clicked, this, &LoweringPanel::stopOrGoOn);
    connect(m_apply, &Chip::clicked, this, &LoweringPanel::apply);
    connect(m_bars, &LoweringBars::chosen, this, &LoweringPanel::apply);
    connect(m_bars, &LoweringBars::picked, this, [this](const std::string& id) {
        for (const SiteOffers& entry : m_workbench.inventory().sites)
            if (entry.site.id == id)
                m_workbench.selection().select(Selected::of(entry.site));
    });
    connect(&workbench, &Workbench::opened, this, [this] {
        m_found.clear();
        startOver();
    });
    connect(&workbench, &Workbench::planChanged, this, &Panel::invalidate);
    connect(&workbench.selection(), &Selection::changed, this, &Panel::invalidate);
    connect(&workbench, &Workbench::statusChanged, this, &LoweringPanel::showProgress);
}

void LoweringPanel::startOver() {
    m_enquiry.withdraw();
    m_paused = false;
    m_choices = loweringChoicesOf(m_workbench.inventory(), m_type->currentData().toString().toStdString());
    invalidate();
}

bool LoweringPanel::refresh() {
    if (!results().exact() || !m_workbench.isReady())
        return false;
    if (m_choices.empty() && m_type->currentIndex() == 0)
        return emptyBecause("No variable or buffer here can be given a narrower type.");
    std::vector<LoweringBars::Row> rows;
    for (const Choice& choice : m_choices) {
        const auto found = m_found.find(choice);
        rows.push_back({found == m_found.end() ? Lowering{choice} : found->second, found != m_found.end(),
                        isInPlan(choice, m_workbench.plan())});
    }
    std::ranges::stable_sort(rows, [](const LoweringBars::Row& one, const LoweringBars::Row& other) {
        return one.isKnown && (!other.isKnown || isWorse(one.lowering, other.lowering));
    });
    m_bars->setRows(std::move(rows), m_workbench.selection().current().siteId);
    const LoweringBars::Row* selected = m_bars->selectedRow();
    m_apply->setEnabled(selected != nullptr);
    m_apply->setText(selected && selected->isInPlan ? "Remove" : "Apply");
    askForNext();
    showProgress();
    return true;
}

void LoweringPanel::askForNext() {
    const auto next = std::ranges::find_if(m_choices, [&](const Choice& choice) { return !m_found.contains(choice); });
    if (next == m_choices.end() || m_paused || m_enquiry.isOpen())
        return;
    const auto work = [choice = *next](Explorer& explorer, const Control& control) {
        control.report("lowering " + choice.sites.front());
        return lowerAlone(explorer.parts(), choice, {control.stop});
    };
    m_enquiry.ask<Lowering>(work, [this, choice = *next](const Result<Lowering>& lowering) {
        m_found[choice] = lowering ? *lowering : Lowering{.choice = choice, .failure = lowering.error()};
        invalidate();
    });
}

void LoweringPanel::stopOrGoOn() {
    m_paused = m_enquiry.isOpen();
    if (m_paused)
        m_enquiry.withdraw();
    else if (m_workbench.isStopped())
        m_workbench.run();
    invalidate();
}

void LoweringPanel::apply() {
    const LoweringBars::Row* row = m_bars->selectedRow();
    if (!row)
        return;
    const Choice choice = row->lowering.choice;
    const std::string& site = choice.sites.front();
    const auto technique =
        std::ranges::find(m_workbench.inventory().techniques, choice.technique, &TechniqueInfo::name);
    const QString what = withoutMnemonics(qs(choice.technique + " on " + site));
    if (row->isInPlan)
        m_workbench.changePlan(withoutChoice(m_workbench.plan(), choice.technique, site), "removing " + what);
    else
        m_workbench.changePlan(withChoice(m_workbench.plan(), *technique, site, choice.options), what);
}

void LoweringPanel::showProgress() {
    if (!isVisible() || !results().exact())
        return;
    const auto known = std::ranges::count_if(m_choices, [&](const Choice& choice) { return m_found.contains(choice); });
    const bool isDone = known == std::ssize(m_choices);
    m_stop->setVisible(!isDone);
    m_stop->setText(m_enquiry.isOpen() ? "Stop" : "Go On");
    const Figures& exact = results().exact()->figures;
    const Reference reference = exact.outputs.empty() ? Reference::Baseline : Reference::F64;
    QString caption = dimmed("Error " + qs(againstText(reference)) + " (") + term(errorBasisOf(exact)) + dimmed("). ");
    if (reference != Reference::Baseline)
        caption += dimmed("With none lowered: ") + strong(errorText(exact)) + dimmed(". ");
    if (!isDone)
        caption += QString("%1 of %2 done.").arg(known).arg(m_choices.size());
    m_caption->setText(m_choices.empty() ? dimmed("Nothing here is wider than that type.") : caption);
}

} // namespace leeway::views
