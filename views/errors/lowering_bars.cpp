#include "views/errors/lowering_bars.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include <cmath>

namespace leeway::views {

namespace {

constexpr int mostDecades = 8;
constexpr int typeColumnWidth = 36;
constexpr int valueColumnWidth = 78;

QString valueText(const LoweringBars::Row& row) {
    const Lowering& lowering = row.lowering;
    return !row.isKnown       ? "…"
           : lowering.failure ? "fails"
           : lowering.error   ? percentText(*lowering.error)
                              : "not finite";
}

} // namespace

class LoweringBars::Painter : public QStyledItemDelegate {
public:
    explicit Painter(LoweringBars& bars) : QStyledItemDelegate(&bars), m_bars(bars) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        painter->save();
        m_bars.paintRow(*painter, option.rect, index.row());
        painter->restore();
    }
    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {1, option.fontMetrics.height() + 6};
    }

private:
    LoweringBars& m_bars;
};

LoweringBars::LoweringBars() {
    setObjectName("loweringBars");
    setItemDelegate(new Painter(*this));
    setFrameShape(NoFrame);
    setUniformItemSizes(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setViewportMargins(0, fontMetrics().height() + 2, 0, 0);
    setMinimumHeight(80);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    connect(this, &QListWidget::itemDoubleClicked, this, &LoweringBars::chosen);
    connect(this, &QListWidget::currentRowChanged, this, [this] {
        if (const Row* row = selectedRow())
            emit picked(std::string(row->lowering.site()));
    });
}

void LoweringBars::setRows(std::vector<Row> rows, const std::string& selectedSite) {
    const QSignalBlocker quiet(this);
    m_rows = std::move(rows);
    while (count() > std::ssize(m_rows))
        delete takeItem(count() - 1);
    double least = HUGE_VAL;
    double most = 0;
    int selected = -1;
    m_nameWidth = 0;
    for (int index = 0; index < std::ssize(m_rows); ++index) {
        const Lowering& lowering = m_rows[index].lowering;
        if (index == count())
            addItem("");
        item(index)->setText(qs(lowering.site()) + ' ' + valueText(m_rows[index]));
        item(index)->setToolTip(
            plainTip(qs(toString(lowering.choice)) + '\n' +
                     (lowering.failure ? qs(toString(*lowering.failure)) : valueText(m_rows[index]))));
        m_nameWidth = std::max(m_nameWidth, QFontMetrics(codeFont()).horizontalAdvance(qs(lowering.site())) + 2);
        selected = lowering.site() == selectedSite ? index : selected;
        if (const double error = lowering.error.value_or(0); error > 0) {
            least = std::min(least, error);
            most = std::max(most, error);
        }
    }
    m_most = most > 0 ? static_cast<int>(std::ceil(std::log10(most))) : -2;
    m_least = std::clamp(most > 0 ? static_cast<int>(std::floor(std::log10(least) - 0.2)) : -6, m_most - mostDecades,
                         m_most - 2);
    if (selected != currentRow())
        setCurrentRow(selected);
    update();
    viewport()->update();
}

const LoweringBars::Row* LoweringBars::selectedRow() const {
    return currentRow() < 0 ? nullptr : &m_rows[currentRow()];
}

bool LoweringBars::event(QEvent* event) {
    // The viewport has paint events of its own. This one is for the margin above it.
    if (event->type() != QEvent::Paint)
        return QListWidget::event(event);
    paintRuler();
    return true;
}

void LoweringBars::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        emit chosen();
    else
        QListWidget::keyPressEvent(event);
}

QRectF LoweringBars::trackIn(const QRect& row) const {
    return QRectF(row).adjusted(10 + std::min(m_nameWidth, row.width() * 2 / 5) + typeColumnWidth, 0,
                                -valueColumnWidth - 8, 0);
}

double LoweringBars::positionOf(double exponent, const QRectF& track) const {
    return track.left() + track.width() * (exponent - m_least) / (m_most - m_least);
}

void LoweringBars::paintRuler() {
    QPainter painter(this);
    painter.setFont(smallFont());
    painter.setPen(colours().dim);
    const QRectF track = trackIn({0, 0, viewport()->width(), viewport()->y()});
    const int step = std::max(1, qCeil((m_most - m_least) * 58 / std::max(track.width(), 1.0)));
    for (int exponent = m_most; exponent >= m_least && !m_rows.empty(); exponent -= step)
        painter.drawText(QRectF(positionOf(exponent, track) - 40, 0, 80, track.height()), Qt::AlignCenter,
                         percentText(std::pow(10.0, exponent)));
}

void LoweringBars::paintRow(QPainter& painter, const QRect& area, int index) const {
    const Colours c = colours();
    const Row& row = m_rows[index];
    const Lowering& lowering = row.lowering;
    const QRectF track = trackIn(area);
    if (index == currentRow())
        painter.fillRect(area, c.selectedFill);
    if (row.isInPlan)
        painter.fillRect(area.left(), area.top(), 3, area.height(), c.variant);
    for (int exponent = m_least; exponent <= m_most; ++exponent)
        painter.fillRect(QRectF(std::round(positionOf(exponent, track)), area.top(), 1, area.height()), c.grid);

    const bool isRuined = row.isKnown && !lowering.error;
    const QRectF full = track.adjusted(0, 4, 0, -4);
    if (isRuined)
        painter.fillRect(full, QBrush(c.error, Qt::BDiagPattern));
    else if (lowering.error > 0)
        painter.fillRect(
            QRectF(full.topLeft(),
                   QPointF(std::max(positionOf(std::log10(*lowering.error), track), track.left() + 2), full.bottom())),
            row.isInPlan ? c.variant : c.other);

    const QRect name(10, area.top(), static_cast<int>(track.left()) - typeColumnWidth - 10, area.height());
    painter.setFont(codeFont());
    painter.setPen(row.isKnown ? c.text : c.dim);
    painter.drawText(name, Qt::AlignVCenter,
                     painter.fontMetrics().elidedText(qs(lowering.site()), Qt::ElideLeft, name.width()));
    painter.setFont(smallFont());
    painter.setPen(c.dim);
    painter.drawText(name.adjusted(0, 0, typeColumnWidth - 6, 0), Qt::AlignVCenter | Qt::AlignRight,
                     qs(lowering.type()));
    painter.setPen(isRuined ? c.error : row.isKnown ? c.text : c.dim);
    painter.drawText(area.adjusted(0, 0, -8, 0), Qt::AlignVCenter | Qt::AlignRight, valueText(row));
}

} // namespace leeway::views
