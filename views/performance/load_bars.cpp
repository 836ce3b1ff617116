#include "views/performance/load_bars.h"

#include "core/advice/units.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"

namespace leeway::views {

namespace {

constexpr int loadMargin = 8;
constexpr int shareWidth = 44;
constexpr std::size_t mostLoads = 8;

} // namespace

LoadBars::LoadBars() : Diagram("loads") {
    setMinimumHeight(4 * (lineHeight() + 2));
}

void LoadBars::setLoads(std::vector<Load> loads, std::vector<Load> exact) {
    m_loads = std::move(loads);
    m_exact = std::move(exact);
    std::erase_if(m_loads, [](const Load& load) { return load.share < 0.005; });
    m_loads.resize(std::min(m_loads.size(), mostLoads));
    update();
}

void LoadBars::draw(Canvas& canvas) const {
    const double room = height() - lineHeight() - 4;
    const auto shown = std::span(m_loads).first(
        std::min(m_loads.size(), static_cast<std::size_t>(std::max(room / (lineHeight() + 1), 0.0))));
    if (shown.empty())
        return;
    double nameWidth = 0;
    for (const Load& load : shown)
        nameWidth = std::max(nameWidth, QFontMetricsF(bold(smallFont())).horizontalAdvance(qs(nameOf(load.resource))));
    nameWidth = std::min(nameWidth + 10, width() * 0.45);

    QRectF row(loadMargin, 0, width() - 2 * loadMargin, lineHeight());
    canvas.write(row, "Load on each resource, as a share of the launch's time", canvas.c.dim);
    canvas.tips.push_back({row, explain("load")});
    if (!m_exact.empty()) {
        canvas.write(row, "exact", canvas.c.dim, Qt::AlignRight);
        const double left = row.right() - QFontMetricsF(smallFont()).horizontalAdvance("exact") - 7;
        canvas.painter.fillRect(QRectF(left, row.top() + 2, 2, row.height() - 4), canvas.c.text);
    }
    row.translate(0, lineHeight() + 2);
    row.setHeight(std::floor(std::min(room / static_cast<double>(shown.size()), lineHeight() + 7.0)));
    for (const Load& load : shown) {
        drawRow(canvas, load, row, nameWidth);
        row.translate(0, row.height());
    }
}

void LoadBars::drawRow(Canvas& canvas, const Load& load, const QRectF& row, double nameWidth) const {
    const Colours& c = canvas.c;
    const bool limits = &load == &m_loads.front();
    const QFont font = limits ? bold(smallFont()) : smallFont();
    const QString name = qs(nameOf(load.resource));
    canvas.write(QRectF(row.topLeft(), QSizeF(nameWidth, row.height())), name, c.text, Qt::AlignLeft, font);
    canvas.write(row, qs(shareText(load.share)), c.text, Qt::AlignRight, font);

    const QRectF track(row.left() + nameWidth, std::round(row.center().y() - 5), row.width() - nameWidth - shareWidth,
                       10);
    const auto widthOf = [&](double share) { return track.width() * std::clamp(share, 0.0, 1.0); };
    canvas.painter.fillRect(track, c.grid);
    canvas.painter.fillRect(QRectF(track.topLeft(), QSizeF(widthOf(load.share), track.height())),
                            limits ? c.variant : c.other);
    QString tip = name + ": " + qs(shareText(load.share));
    if (!m_exact.empty()) {
        const auto before = std::ranges::find(m_exact, load.resource, &Load::resource);
        const double share = before == m_exact.end() ? 0 : before->share;
        canvas.painter.fillRect(
            QRectF(std::round(track.left() + widthOf(share)) - 1, track.top() - 2, 2, track.height() + 4), c.text);
        tip += ", and " + qs(shareText(share)) + " in the exact kernel";
    }
    canvas.tips.push_back({row, tip + ".\n" + explain(load.resource)});
}

} // namespace leeway::views
