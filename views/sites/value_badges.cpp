#include "views/sites/value_badges.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>

namespace leeway::views {

namespace {

constexpr int badgeWidth = 16;
/// The flags come in order of weight, and the tooltip has them all.
constexpr std::size_t mostBadges = 2;

QString signOf(ValueFlag::Kind kind) {
    return std::array{"∞", "0", "Σ", "[ ]", "↻", "‖", "if"}[static_cast<std::size_t>(kind)];
}

} // namespace

ValueBadges::ValueBadges() {
    setObjectName("badges");
    setFont(smallFont());
    hide();
}

void ValueBadges::setValues(const SiteValues& values) {
    m_kinds.clear();
    QStringList titles;
    for (const ValueFlag& flag : values.flags) {
        m_kinds.push_back(flag.kind);
        titles << qs(titleOf(flag.kind));
    }
    m_kinds.resize(std::min(m_kinds.size(), mostBadges));
    setAccessibleName(titles.join(", "));
    setToolTip(plainTip(valuesText(values)));
    setFixedSize(static_cast<int>(m_kinds.size()) * (badgeWidth + 2), fontMetrics().height() + 1);
    setVisible(!m_kinds.empty());
    update();
}

void ValueBadges::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    QRectF badge(2, 0, badgeWidth, height());
    for (const ValueFlag::Kind kind : m_kinds) {
        const bool isMild = kind == ValueFlag::Kind::Accumulator || kind == ValueFlag::Kind::ReachesBranch;
        painter.setPen(Qt::NoPen);
        painter.setBrush(isMild ? blend(c.base, c.text, 0.08) : blend(c.base, c.error, 0.16));
        painter.drawRoundedRect(badge, 3, 3);
        painter.setPen(isMild ? c.dim : c.error);
        painter.drawText(badge, Qt::AlignCenter, signOf(kind));
        badge.translate(badgeWidth + 2, 0);
    }
}

QString valuesText(const SiteValues& values) {
    QStringList lines{values.range ? "Values (emulated): " + qs(rangeText(values)) + '.' : sentence(rangeText(values))};
    for (const ValueFlag& flag : values.flags)
        lines << signOf(flag.kind) + "  " + qs(leeway::explain(flag, values));
    return lines.join('\n');
}

} // namespace leeway::views
