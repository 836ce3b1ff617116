#include "views/plots/plot_panels.h"

#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/plots/plot.h"
#include "views/state/workbench.h"

#include <QToolTip>

namespace leeway::views {

PlotPanel::PlotPanel(const QString& name, Results& results)
    : Panel(name, results), m_plot(new Plot(name + "Plot")), m_caption(new TermLabel(name + "Caption")) {
    column().addWidget(m_plot, 1);
    m_strip = addStrip(column());
    m_strip->addWidget(m_caption, 1);
}

void PlotPanel::addControl(QWidget& control) {
    m_strip->addWidget(&control);
}

QSize PlotPanel::pictureSize() const {
    return m_plot->size();
}

void PlotPanel::drawPicture(QPaintDevice& device) {
    m_plot->drawPicture(device);
}

bool PlotPanel::finish(const QString& caption) {
    m_caption->setText(caption);
    m_plot->replot();
    return true;
}

VariantsPlotPanel::VariantsPlotPanel(const QString& name, Workbench& workbench)
    : PlotPanel(name, workbench.results()), m_workbench(workbench) {
    connect(&workbench.document(), &Document::changed, this, &Panel::invalidate);
    connect(&plot(), &Plot::mouseMove, this, [this](QMouseEvent* event) {
        const Mark* near = markAt(event->position());
        plot().setCursor(near ? Qt::PointingHandCursor : Qt::ArrowCursor);
        const Document& document = m_workbench.document();
        const Variant* variant = near ? document.find(near->plan) : nullptr;
        QToolTip::showText(event->globalPosition().toPoint(),
                           variant ? variantTip(*variant, document.isOutdone(*variant)) : "", &plot());
    });
    connect(&plot(), &Plot::mouseRelease, this, [this](QMouseEvent* event) {
        if (const Mark* near = markAt(event->position()); near && event->button() == Qt::LeftButton)
            m_workbench.changePlan(Plan(near->plan), "Change of Variant");
    });
}

bool VariantsPlotPanel::refresh() {
    m_marks.clear();
    const Document& document = m_workbench.document();
    if (!results().variant() || document.variants().empty())
        return false;
    const Variant* listed = document.find(results().variant()->plan);
    const Figures& reference = (listed ? *listed : document.variants().front()).figures;
    std::vector<const Variant*> variants;
    for (const Variant& variant : document.variants())
        if (comparable(variant.figures, reference) && !views::isStale(variant))
            variants.push_back(&variant);
    plot().reset();
    QString caption = draw(variants);
    if (const std::size_t others = document.variants().size() - variants.size(); others > 0)
        caption +=
            dimmed(" &nbsp; Not shown: " + counted(others, "variant") + " from another card, backend or source.");
    return finish(caption);
}

double VariantsPlotPanel::distanceOf(const QPointF& offset) const {
    return std::hypot(offset.x(), offset.y());
}

void VariantsPlotPanel::mark(const Variant& variant, const QPointF& point) {
    m_marks.push_back({variant.name, variant.plan, point});
}

bool VariantsPlotPanel::isCurrent(const Variant& variant) const {
    return samePlan(variant.plan, results().variant()->plan);
}

QColor VariantsPlotPanel::colourOf(const Variant& variant) const {
    return variant.plan.empty() ? colours().exact : isCurrent(variant) ? colours().variant : colours().other;
}

std::optional<QPoint> VariantsPlotPanel::positionOf(const std::string& name) const {
    const auto found = std::ranges::find(m_marks, name, &Mark::name);
    return found == m_marks.end() ? std::nullopt : std::optional(pixelOf(*found).toPoint());
}

QPointF VariantsPlotPanel::pixelOf(const Mark& mark) const {
    return {plot().xAxis->coordToPixel(mark.point.x()), plot().yAxis->coordToPixel(mark.point.y())};
}

const VariantsPlotPanel::Mark* VariantsPlotPanel::markAt(const QPointF& pixel) const {
    const auto distance = [&](const Mark& mark) { return distanceOf(pixelOf(mark) - pixel); };
    const auto nearest = std::ranges::min_element(m_marks, {}, distance);
    return nearest != m_marks.end() && distance(*nearest) < 12 ? &*nearest : nullptr;
}

} // namespace leeway::views
