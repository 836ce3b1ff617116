#include "views/lifetimes/lifetimes_panel.h"

#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/lifetimes/timeline.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>

namespace leeway::views {

LifetimesPanel::LifetimesPanel(Workbench& workbench)
    : Panel("Lifetimes", workbench.results()), m_workbench(workbench), m_caption(new TermLabel("lifetimesCaption")),
      m_order(new QComboBox), m_timeline(new Timeline) {
    m_caption->setWordWrap(false);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_order->setObjectName("rowOrder");
    m_order->setFont(smallFont());
    m_order->addItems({"Longest first", "In order"});
    m_order->setToolTip("The order of the rows");
    QBoxLayout* strip = addStrip(column());
    strip->addWidget(m_caption, 1);
    strip->addWidget(m_order);
    column().addWidget(m_timeline, 1);

    Selection& selection = workbench.selection();
    connect(m_order, &QComboBox::activated, this, &Panel::invalidate);
    connect(&selection, &Selection::changed, this,
            [this, &selection] { m_timeline->setSelected(selection.current()); });
    connect(m_timeline, &Timeline::hovered, this, &LifetimesPanel::describe);
    connect(m_timeline, &Timeline::rowPicked, this, &LifetimesPanel::pickRow);
    connect(m_timeline, &Timeline::linePicked, this,
            [&selection](const Location& where) { selection.select({.lines = {where}}); });
}

bool LifetimesPanel::refresh() {
    const auto analysis = results().analysis();
    const KernelFigures* kernel = results().figuresIn(results().onSide());
    if (!analysis || !kernel) {
        m_timeline->setTimeline({});
        return false;
    }
    TimelineData data = prepareTimeline(analysis, *kernel, m_workbench.inventory(),
                                        m_order->currentIndex() == 0 ? RowOrder::Longest : RowOrder::FirstWrite);
    // One scale for both sides, so that a saving shows as a lower curve.
    for (const SharedVariant& side : {results().exact(), results().variant()})
        if (results().analysisIn(side) && results().figuresIn(side))
            data.scale = std::max(
                {data.scale, peakOf(*results().analysisIn(side)), results().figuresIn(side)->resources.registers});
    m_timeline->setTimeline(std::move(data));
    m_timeline->setSelected(m_workbench.selection().current());
    describe(-1);
    return true;
}

void LifetimesPanel::describe(int instruction) {
    const TimelineData& data = m_timeline->timeline();
    if (!data.analysis)
        return;
    if (instruction >= 0) {
        const KernelAnalysis::Instruction& own = data.analysis->instructions[instruction];
        const QString line = own.source.empty() ? "" : QString("line %1 · ").arg(own.source.front().line);
        m_caption->setText(QString("<b>%1</b> ").arg(own.liveRegisters) + dimmed("live · " + line) +
                           escaped(qs(own.text).simplified()));
        return;
    }
    const auto exact = results().analysisIn(results().exact());
    const QString side = results().onSide()->plan.empty() ? "exact" : "variant";
    m_caption->setText(escaped(qs(data.analysis->name)) + ", " + side + dimmed(" · ") +
                       term("live", "most live PTX registers") + ' ' +
                       changeText(QString::number(exact ? peakOf(*exact) : data.peak), QString::number(data.peak)) +
                       dimmed(" · ● write &nbsp;| read"));
}

void LifetimesPanel::pickRow(int row) {
    const TimelineData::Row& own = m_timeline->timeline().rows[row];
    Selected selected;
    if (own.written.line > 0)
        selected.lines = {own.written};
    for (const auto& [site, offers] : m_workbench.inventory().sites)
        if (site.id == own.siteId)
            selected = Selected::of(site);
    selected.registerName = own.reg->name;
    selected.registerWrites = own.reg->writes;
    m_workbench.selection().select(std::move(selected));
}

QSize LifetimesPanel::pictureSize() const {
    return m_timeline->viewport()->size();
}

void LifetimesPanel::drawPicture(QPaintDevice& device) {
    QPainter painter(&device);
    m_timeline->viewport()->render(&painter);
}

} // namespace leeway::views
