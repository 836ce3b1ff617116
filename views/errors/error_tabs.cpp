#include "views/errors/error_tabs.h"

#include "core/explore/errors/rescore.h"
#include "views/common/panel_tabs.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/errors/error_plots.h"
#include "views/errors/lowering_panel.h"
#include "views/window/notices.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>

namespace leeway::views {

ErrorTabs::ErrorTabs(Workbench& workbench, Panel& output)
    : m_workbench(workbench), m_panels{&output, new HistogramPanel(workbench.results()), new IterationsPanel(workbench),
                                       new LoweringPanel(workbench)},
      m_picker(new QComboBox), m_action(new QAction("Errors against an fp&64 Run", this)), m_notices(new NoticeBar),
      m_enquiry(workbench, [] {}) {
    auto* tabs = new PanelTabs("errorTabs", {Qt::Vertical, 340, 2, 2});
    for (Panel* panel : m_panels)
        tabs->addPage(*panel, panel == &output ? "Values" : panel->objectName());
    m_picker->setObjectName("referencePicker");
    m_picker->setFont(smallFont());
    m_picker->addItems({"vs exact", "vs fp64"});
    m_picker->setToolTip(
        plainTip("What every error is against: the exact kernel, or a run of it with all its floats made "
                 "doubles, which also shows the exact kernel's own rounding error."));
    auto* corner = new QWidget;
    auto* inCorner = new QHBoxLayout(corner);
    inCorner->setContentsMargins(0, 0, 8, 2);
    inCorner->addWidget(m_picker);
    tabs->setCorner(*corner);
    m_action->setObjectName("Errors against an fp64 Run");
    m_action->setCheckable(true);
    m_notices->setObjectName("referenceNotices");
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(tabs, 1);
    layout->addWidget(m_notices);

    connect(m_picker, &QComboBox::activated, this, [this](int index) { choose(static_cast<Reference>(index)); });
    connect(m_action, &QAction::triggered, this,
            [this](bool on) { choose(on ? Reference::F64 : Reference::Baseline); });
    connect(&workbench, &Workbench::opened, this, [this] {
        m_current = referenceOf(m_workbench.document().exploration());
        m_notices->withdrawAll();
        showReference();
    });
    connect(&workbench, &Workbench::statusChanged, this, &ErrorTabs::showReference);
    showReference();
}

void ErrorTabs::showReference() {
    const Reference shown = m_enquiry.isOpen() ? m_wanted : m_current;
    // The listed variants cannot run again while an error stands.
    const bool canChange = m_workbench.isReady() && (!m_workbench.error() || m_workbench.document().variants().empty());
    if (m_picker->currentIndex() != static_cast<int>(shown))
        m_picker->setCurrentIndex(static_cast<int>(shown));
    m_picker->setEnabled(canChange);
    m_action->setChecked(shown == Reference::F64);
    m_action->setEnabled(canChange);
}

void ErrorTabs::choose(Reference reference) {
    m_wanted = reference;
    m_notices->withdrawAll();
    m_enquiry.withdraw();
    if (reference != m_current && m_workbench.document().variants().empty())
        adopt({});
    else if (reference != m_current)
        rescore();
    showReference();
}

/// Nothing changes until every listed variant has its new error, so that the list never mixes the two kinds.
void ErrorTabs::rescore() {
    if (m_workbench.isStopped())
        m_workbench.run();
    const auto work = [exploration = m_workbench.document().exploration(),
                       reference = m_wanted](Explorer& explorer, const Control& control) {
        return withReference(explorer.parts(), exploration, reference, control);
    };
    m_enquiry.ask<Exploration>(work, [this](const Result<Exploration>& rescored) {
        if (rescored)
            adopt(*rescored);
        else
            refuse(rescored.error());
    });
}

void ErrorTabs::adopt(const Exploration& rescored) {
    Document& document = m_workbench.document();
    Exploration exploration = document.exploration();
    std::vector<Variant> variants = std::exchange(exploration.variants, {});
    for (Variant& variant : variants) {
        const auto found = std::ranges::find(rescored.variants, variant.plan, &Variant::plan);
        if (found == rescored.variants.end())
            return rescore();
        variant.figures = found->figures;
        variant.remarks = found->remarks;
    }
    chooseReference(exploration, m_current = m_wanted);
    // Undoing a deletion would bring back an error of the old kind.
    m_workbench.history().clear();
    // The workbench opens the exploration again. It would run whatever is listed at that moment once more.
    document.reset(std::move(exploration), document.path());
    m_workbench.setTarget(Target(m_workbench.target()));
    document.record(std::move(variants));
}

void ErrorTabs::refuse(const Error& error) {
    Notice notice = noticeOf({.where = error.where, .message = error.message});
    if (error.where.line > 0)
        notice.buttons.push_back({QString("Line %1").arg(error.where.line),
                                  [this, where = error.where] { m_workbench.selection().select({.lines = {where}}); }});
    m_notices->post("reference", notice);
}

} // namespace leeway::views
