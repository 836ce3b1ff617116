#include "views/search/tune_strip.h"

#include "core/explore/plan_editing.h"
#include "core/explore/tuning/tune_choice.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"

#include <QComboBox>
#include <QFormLayout>

namespace leeway::views {

TuneStrip::TuneStrip(Workbench& workbench) : m_workbench(workbench), m_form(new QFormLayout(this)) {
    m_form->setContentsMargins(8, 2, 6, 4);
    m_form->setVerticalSpacing(2);
    connect(&workbench, &Workbench::opened, this, &TuneStrip::rebuild);
    connect(&workbench, &Workbench::planChanged, this, &TuneStrip::showPlan);
    hide();
}

void TuneStrip::rebuild() {
    m_rows.clear();
    while (m_form->rowCount() > 0)
        m_form->removeRow(0);
    const Exploration& exploration = m_workbench.document().exploration();
    const Result<Workload> workload =
        parseWorkload(exploration.workloadText, exploration.workloadPath, exploration.settings);
    for (const Tunable& tunable : workload ? tunablesOf(*workload) : std::span<const Tunable>()) {
        auto* box = new QComboBox;
        box->setObjectName("tune:" + qs(tunable.name));
        box->setToolTip("The workload's [tune] lists these values. The baseline keeps its own.");
        box->addItem(qs(tunable.current) + " (baseline)", qs(tunable.current));
        for (const std::string& value : tunable.values)
            if (value != tunable.current)
                box->addItem(qs(value), qs(value));
        connect(box, &QComboBox::activated, this,
                [this, box, tunable] { choose(tunable, box->currentData().toString().toStdString()); });
        m_form->addRow("Tune " + qs(tunable.name), box);
        m_rows.emplace_back(tunable, box);
    }
    setVisible(!m_rows.empty());
    showPlan();
}

void TuneStrip::showPlan() {
    for (const auto& [tunable, box] : m_rows) {
        const Choice* choice = findChoice(m_workbench.plan(), tuneName, tunable.name);
        const QString value = qs(choice && !choice->options.empty() ? choice->options.front().value : tunable.current);
        if (box->findData(value) < 0)
            box->addItem(value, value);
        box->setCurrentIndex(box->findData(value));
    }
}

void TuneStrip::choose(const Tunable& tunable, const std::string& value) {
    Plan plan = withoutChoice(m_workbench.plan(), tuneName, tunable.name);
    if (value != tunable.current)
        plan.push_back(tuneChoiceOf({tunable.name, value}));
    m_workbench.changePlan(plan, "Tune " + qs(tunable.name));
}

} // namespace leeway::views
