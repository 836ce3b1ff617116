#include "views/common/panel.h"

#include "views/common/theme.h"
#include "views/state/results.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QPointer>
#include <QTimer>

namespace leeway::views {

namespace {

QList<QPointer<Panel>>& waiting() {
    static QList<QPointer<Panel>> panels;
    return panels;
}

} // namespace

class Panel::Cover : public QWidget {
public:
    explicit Cover(Panel& panel) : QWidget(&panel), m_panel(panel) {}

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const Colours c = colours();
        if (m_panel.isEmpty()) {
            painter.fillRect(rect(), c.base);
            painter.setPen(c.dim);
            painter.drawText(rect().adjusted(24, 0, -24, 0), Qt::AlignCenter | Qt::TextWordWrap, m_panel.placeholder());
            return;
        }
        painter.setOpacity(0.5);
        painter.fillRect(rect(), c.base);
    }

private:
    Panel& m_panel;
};

Panel::Panel(const QString& name, Results& results)
    : m_results(results), m_column(new QVBoxLayout(this)), m_cover(new Cover(*this)) {
    setObjectName(name);
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_column->setContentsMargins({});
    m_column->setSpacing(0);
    connect(&results, &Results::changed, this, &Panel::invalidate);
    connect(&results, &Results::stateChanged, this, &Panel::updateCover);
}

void Panel::invalidate() {
    m_dirty = !isVisible();
    if (m_dirty)
        return;
    if (!m_results.isLarge())
        return refreshNow();
    if (waiting().empty())
        QTimer::singleShot(0, &Panel::refreshNextWaiting);
    if (!waiting().contains(this))
        waiting() << this;
}

void Panel::refreshNextWaiting() {
    const QPointer<Panel> panel = waiting().takeFirst();
    if (!waiting().empty())
        QTimer::singleShot(0, &Panel::refreshNextWaiting);
    if (panel)
        panel->refreshNow();
}

void Panel::refreshNow() {
    m_dirty = !isVisible();
    if (m_dirty)
        return;
    m_reason.clear();
    m_empty = !refresh();
    updateCover();
    m_cover->update();
}

void Panel::followScored() {
    m_followsScored = true;
    disconnect(&m_results, &Results::changed, this, &Panel::invalidate);
    connect(&m_results, &Results::scoredChanged, this, &Panel::invalidate);
}

bool Panel::isStale() const {
    return m_followsScored ? m_results.isScoredStale() : m_results.isStale();
}

bool Panel::looksStale() const {
    return m_fades && !m_empty && isStale();
}

QString Panel::placeholder() const {
    return m_reason.isEmpty() || isStale() ? m_results.absence() : m_reason;
}

void Panel::drawPicture(QPaintDevice& device) {
    QPainter painter(&device);
    render(&painter);
}

bool Panel::emptyBecause(const QString& reason) {
    m_reason = reason;
    return false;
}

void Panel::showEvent(QShowEvent*) {
    if (m_dirty)
        invalidate();
}

void Panel::resizeEvent(QResizeEvent*) {
    m_cover->resize(size());
}

void Panel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        invalidate();
}

void Panel::updateCover() {
    m_cover->setAttribute(Qt::WA_TransparentForMouseEvents, !m_empty);
    m_cover->setVisible(m_empty || looksStale());
    m_cover->raise();
    // A veil looks the same whatever the state, and painting it again would paint all that lies under it.
    if (m_empty)
        m_cover->update();
}

QBoxLayout* addStrip(QBoxLayout& column) {
    auto* strip = new QHBoxLayout;
    strip->setContentsMargins(8, 4, 8, 4);
    strip->setSpacing(6);
    column.addLayout(strip);
    return strip;
}

} // namespace leeway::views
