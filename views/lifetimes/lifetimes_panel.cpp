#include "views/lifetimes/lifetimes_panel.h"

#include "core/explore/ranges/ranges.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/lifetimes/merging.h"
#include "views/lifetimes/timeline.h"
#include "views/state/workbench.h"

#include <QBoxLayout>
#include <QMenu>
#include <QPainter>

namespace leeway::views {

LifetimesPanel::LifetimesPanel(Workbench& workbench)
    : Panel("Lifetimes", workbench.results()), m_workbench(workbench), m_held(HeldRegisters::of(workbench)),
      m_caption(new TermLabel("lifetimesCaption")), m_overlay(new Chip("overlayExact", "over exact", true)),
      m_showPtx(new Chip("ptxLifetimes", "PTX", true)), m_merge(new Chip("mergeMarked", "Merge", false)),
      m_timeline(new Timeline), m_enquiry(workbench, [this] { askForRanges(); }) {
    m_caption->setWordWrap(false);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_overlay->setChecked(true);
    m_overlay->setToolTip("Draw the exact kernel in grey behind the variant, with their loops lined up");
    m_showPtx->setToolTip("Show the PTX's virtual registers, in place of the machine code's");
    QBoxLayout* strip = addStrip(column());
    strip->addWidget(m_caption, 1);
    for (QAbstractButton* chip : {m_overlay, m_showPtx, m_merge})
        strip->addWidget(chip);
    column().addWidget(m_timeline, 1);

    connect(m_overlay, &Chip::clicked, this, &Panel::invalidate);
    connect(m_showPtx, &Chip::clicked, this, &Panel::invalidate);
    connect(&m_held, &HeldRegisters::changed, this, &Panel::invalidate);
    connect(m_merge, &Chip::clicked, this,
            [this] { areMerged(m_workbench.plan(), m_marked) ? unmerge() : merge(needingRange() ? "bf16" : ""); });
    connect(&workbench, &Workbench::planChanged, this, &LifetimesPanel::showMerging);
    connect(&workbench, &Workbench::opened, this, [this] {
        m_preparing.stop();
        m_timeline->setTimeline({});
        askForRanges();
    });
    connect(&workbench.selection(), &Selection::changed, this, &LifetimesPanel::followSelection);
    connect(m_timeline, &Timeline::hovered, this, &LifetimesPanel::describe);
    connect(m_timeline, &Timeline::rowPicked, this, &LifetimesPanel::pickRow);
    connect(m_timeline, &Timeline::pointPicked, this, &LifetimesPanel::pickPoint);
    connect(m_timeline, &Timeline::menuWanted, this, &LifetimesPanel::showMenu);
}

bool LifetimesPanel::refresh() {
    m_preparing.stop();
    if (!results().analysis()) {
        m_timeline->setTimeline({});
        return false;
    }
    const SharedRegisters shown = m_held.in(results().onSide());
    const SharedRegisters exact = results().showsVariant() ? m_held.in(results().exact()) : nullptr;
    m_timeline->setEnabled(shown != nullptr);
    if (!shown) {
        // The last rows stay for the moment that it takes, so that the change can be seen.
        const QString absence = m_held.absence(results().onSide());
        m_caption->setText(dimmed(escaped(absence)));
        return m_timeline->timeline().kernel || emptyBecause(absence);
    }
    const auto prepare = [shown, exact = m_overlay->isChecked() ? exact : nullptr,
                          level = m_showPtx->isChecked() ? Level::Ptx : Level::Best] {
        return prepareTimeline(shown, exact, level);
    };
    if (results().isLarge())
        m_preparing.start([this, prepare](const TaskThread::Context& context) {
            context.answer([this, data = std::make_shared<TimelineData>(prepare())] { present(std::move(*data)); });
        });
    else
        present(prepare());
    return true;
}

void LifetimesPanel::present(TimelineData data) {
    // One scale for both sides, so that a saving shows as a lower curve.
    for (const SharedVariant& side : {results().exact(), results().variant()})
        if (const KernelFigures* figures = results().figuresIn(side))
            data.scale = std::max(data.scale, figures->resources.registers);
    m_timeline->setTimeline(std::move(data));
    m_timeline->setSelected(m_workbench.selection().current());
    m_overlay->setVisible(results().showsVariant());
    m_showPtx->setVisible(m_timeline->timeline().kernel->sass.has_value());
    showMerging();
    describe(-1);
}

void LifetimesPanel::describe(int hovered) {
    const TimelineData& data = m_timeline->timeline();
    if (!data.code || data.code->analysis.instructions.empty() || !m_timeline->isEnabled())
        return;
    const int at = hovered >= 0 ? hovered : m_timeline->point();
    const KernelAnalysis::Instruction& instruction = data.code->analysis.instructions[at];
    QString text = QString("<b>%1</b> ").arg(instruction.liveRegisters) +
                   term("live", data.code == &data.kernel->ptx ? "live in the PTX" : "live");
    if (!data.kernel->sass && hovered < 0)
        text += dimmed(" (" + escaped(qs(data.kernel->whyNoSass)) + ')');
    if (!instruction.source.empty())
        text += dimmed(QString(" at line %1").arg(instruction.source.front().line));
    if (hovered >= 0)
        return m_caption->setText(text + dimmed(" · ") + escaped(qs(instruction.text).simplified()));

    constexpr qsizetype mostNamed = 3;
    QStringList holders;
    double others = 0;
    for (const int index : m_timeline->listedRows()) {
        const TimelineData::Row& row = data.rows[index];
        const double held = row.depth == 0 ? row.track.at(at) : 0;
        if (held > 0 && holders.size() < mostNamed)
            holders << escaped(row.label) + " <b>" + registersText(held) + "</b>";
        else
            others += held;
    }
    if (others > 0)
        holders << dimmed(registersText(others) + " more");
    m_caption->setText(text + dimmed(": ") + holders.join(dimmed(", ")));
}

void LifetimesPanel::pickPoint(int instruction) {
    const KernelAnalysis::Instruction own = m_timeline->timeline().code->analysis.instructions[instruction];
    if (!own.source.empty())
        m_workbench.selection().select({.lines = {own.source.front()}, .ptxLine = own.ptxLine});
    m_timeline->setPoint(instruction);
    describe(-1);
}

void LifetimesPanel::pickRow(int index, bool adds) {
    const TimelineData::Row row = m_timeline->timeline().rows[index];
    if (row.holders.empty())
        return m_timeline->setOpen(index, true);
    std::vector<std::string> marked = adds ? m_marked : std::vector<std::string>();
    for (const Holder& holder : row.holders)
        if (!holder.site.empty() && std::erase(marked, holder.site) == 0)
            marked.push_back(holder.site);
    Selected selected = selectionOf(row.holders.front(), m_workbench.inventory());
    if (adds && std::ranges::count(marked, selected.siteId) == 0)
        selected = marked.empty() ? Selected{} : selectionOf({.site = marked.back()}, m_workbench.inventory());
    else if (row.tenure)
        std::tie(selected.registerName, selected.registerWrites) = std::tie(row.tenure->reg, row.tenure->writes);
    m_workbench.selection().select(std::move(selected));
    m_marked = std::move(marked);
    showMerging();
}

void LifetimesPanel::followSelection() {
    const Selected& selected = m_workbench.selection().current();
    m_timeline->setSelected(selected);
    m_marked.clear();
    if (std::ranges::any_of(m_timeline->timeline().rows, [&](const auto& row) { return row.has(selected.siteId); }))
        m_marked = {selected.siteId};
    showMerging();
}

void LifetimesPanel::askForRanges() {
    using Shared = std::shared_ptr<const Ranges>;
    m_ranges = nullptr;
    const auto work = [](Explorer& explorer, const Control& control) { return rangesOf(explorer.parts(), control); };
    m_enquiry.ask<Shared>(work, [this](const Result<Shared>& ranges) {
        m_ranges = ranges.value_or(nullptr);
        showMerging();
    });
}

std::optional<std::string> LifetimesPanel::needingRange() const {
    for (const std::string& site : m_marked)
        if (m_ranges && m_ranges->sites.contains(site) && m_ranges->sites.at(site).needsBf16())
            return site;
    return std::nullopt;
}

void LifetimesPanel::showMerging() {
    const bool isMerged = areMerged(m_workbench.plan(), m_marked);
    const QString obstacle = isMerged ? "" : whyNotMerge(m_workbench.inventory(), m_marked);
    m_timeline->setMarked(m_marked.size() > 1 ? m_marked : std::vector<std::string>());
    const std::optional<std::string> wide = needingRange();
    m_merge->setText(isMerged ? "Unmerge" : wide ? "Merge as bf16" : "Merge");
    m_merge->setEnabled(obstacle.isEmpty());
    m_merge->setToolTip(
        plainTip(isMerged                     ? "Give each of these values a register of its own again."
                 : obstacle.isEmpty() && wide ? qs("The values of " + *wide + " leave the range of f16.")
                 : obstacle.isEmpty()         ? "Put two 16-bit values in each register. A right click on a row "
                                                "chooses their format."
                                              : obstacle));
}

void LifetimesPanel::showMenu(int row, const QPoint& onScreen) {
    const TimelineData::Row& own = m_timeline->timeline().rows[row];
    if (own.holders.empty())
        return;
    if (std::ranges::none_of(m_marked, [&](const std::string& site) { return own.has(site); }))
        pickRow(row, false);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->setToolTipsVisible(true);
    const QString obstacle = whyNotMerge(m_workbench.inventory(), m_marked);
    for (const char* format : {"f16", "bf16"}) {
        QAction* action = menu->addAction(QString("Merge as ") + format, this, [this, format] { merge(format); });
        action->setEnabled(obstacle.isEmpty());
        action->setToolTip(obstacle.isEmpty() ? obstacle : plainTip(obstacle));
    }
    menu->addAction("Unmerge", this, &LifetimesPanel::unmerge)->setEnabled(areMerged(m_workbench.plan(), m_marked));
    menu->popup(onScreen);
}

void LifetimesPanel::merge(const std::string& format) {
    if (whyNotMerge(m_workbench.inventory(), m_marked).isEmpty())
        m_workbench.changePlan(withMerge(m_workbench.plan(), m_workbench.inventory(), m_marked, format), "Merge");
}

void LifetimesPanel::unmerge() {
    m_workbench.changePlan(withoutMerge(m_workbench.plan(), m_workbench.inventory(), m_marked), "Unmerge");
}

QSize LifetimesPanel::pictureSize() const {
    return m_timeline->viewport()->size();
}

void LifetimesPanel::drawPicture(QPaintDevice& device) {
    QPainter painter(&device);
    m_timeline->viewport()->render(&painter);
}

} // namespace leeway::views
