#include "views/window/start_page.h"

#include "views/common/theme.h"
#include "views/help/manual.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>

namespace leeway::views {

namespace {

constexpr int tileCharacters = 40;

/// A button with a title and a few lines about it.
class Tile : public QAbstractButton {
public:
    Tile(const QString& title, QString detail, int detailLines)
        : m_detail(std::move(detail)), m_wraps(detailLines > 1) {
        setObjectName("open " + title);
        setText(title);
        setAttribute(Qt::WA_Hover);
        setCursor(Qt::PointingHandCursor);
        setFocusPolicy(Qt::TabFocus);
        setFixedHeight(fontMetrics().lineSpacing() * (detailLines + 1) + 26);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        static const std::map<int, QPoint> steps{
            {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
        if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
            click();
        else if (const auto step = steps.find(event->key()); step != steps.end())
            focusNeighbour(step->second);
        else
            QAbstractButton::keyPressEvent(event);
    }

    void paintEvent(QPaintEvent*) override {
        const Colours c = colours();
        const bool hot = underMouse() || hasFocus();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hot ? c.variant : blend(c.base, c.text, 0.16));
        painter.setBrush(blend(c.base, c.variant, hot ? 0.07 : 0));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
        const QRect inside = rect().adjusted(14, 11, -14, -8);
        painter.setPen(c.dim);
        const QRect below = inside.adjusted(0, fontMetrics().lineSpacing() + 4, 0, 0);
        painter.drawText(below, Qt::TextWordWrap, detailIn(below));
        painter.setFont(bold(font()));
        painter.setPen(c.variant);
        painter.drawText(inside, 0, painter.fontMetrics().elidedText(text(), Qt::ElideMiddle, inside.width()));
    }

private:
    [[nodiscard]] QString detailIn(const QRect& room) const {
        if (!m_wraps)
            return fontMetrics().elidedText(m_detail, Qt::ElideLeft, room.width());
        QString text = m_detail;
        while (text.contains(' ') && fontMetrics().boundingRect(room, Qt::TextWordWrap, text).height() > room.height())
            text = text.section(' ', 0, -2) + "…";
        return text;
    }

    void focusNeighbour(QPoint step) {
        QList<QAbstractButton*> tiles = parentWidget()->findChildren<QAbstractButton*>();
        tiles.removeIf([&](const QWidget* tile) { return QPoint::dotProduct(tile->pos() - pos(), step) <= 0; });
        if (tiles.empty())
            return;
        QWidget* nearest = std::ranges::min(tiles, {}, [&](const QWidget* tile) {
            return std::pair(std::abs(tile->y() - y()), std::abs(tile->x() - x()));
        });
        nearest->setFocus(Qt::TabFocusReason);
        static_cast<QScrollArea*>(parentWidget()->parentWidget()->parentWidget())->ensureWidgetVisible(nearest);
    }

    QString m_detail;
    bool m_wraps;
};

QLabel* headingOf(const QString& text, double size) {
    auto* label = new QLabel(text);
    QFont font = bold(label->font());
    font.setPointSizeF(font.pointSizeF() * size);
    label->setFont(font);
    return label;
}

} // namespace

StartPage::StartPage() {
    setObjectName("startPage");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setAlignment(Qt::AlignHCenter);
    setFocusPolicy(Qt::NoFocus);
}

void StartPage::addSection(Section section) {
    m_sections.push_back(std::move(section));
}

void StartPage::showEvent(QShowEvent* event) {
    if (!event->spontaneous())
        build();
}

void StartPage::resizeEvent(QResizeEvent* event) {
    QScrollArea::resizeEvent(event);
    if (isVisible() && columnsThatFit() != m_columns)
        build();
}

int StartPage::columnsThatFit() const {
    return std::clamp(width() / (fontMetrics().horizontalAdvance('0') * (tileCharacters - 8)), 2, 5);
}

void StartPage::build() {
    m_columns = columnsThatFit();
    auto* page = new QWidget;
    page->setMaximumWidth(fontMetrics().horizontalAdvance('0') * tileCharacters * m_columns);
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(24, 16, 24, 16);
    layout->setSpacing(10);
    layout->addStretch(2);
    auto* logo = new QLabel;
    logo->setPixmap(iconOf(Glyph::Logo).pixmap(40));
    auto* title = new QHBoxLayout;
    title->addWidget(logo);
    title->addWidget(headingOf("Leeway", 2.4), 1);
    layout->addLayout(title);
    auto* welcome = new QLabel("How much faster does your CUDA kernel get if you accept a little error, and where does "
                               "the error land? <a href='tutorial.md'>Take the five-minute tutorial.</a>");
    welcome->setObjectName("welcome");
    welcome->setWordWrap(true);
    connect(welcome, &QLabel::linkActivated, this, [this](const QString& name) { showManual(*window(), name); });
    layout->addWidget(welcome);

    for (const Section& section : m_sections) {
        const std::vector<Start> starts = section.starts();
        if (starts.empty())
            continue;
        layout->addSpacing(12);
        layout->addWidget(headingOf(section.title, 1.15));
        auto* grid = new QGridLayout;
        for (int column = 0; column < m_columns; ++column) {
            grid->setColumnStretch(column, 1);
            grid->setColumnMinimumWidth(column, 150);
        }
        layout->addLayout(grid);
        for (const Start& start : starts) {
            auto* tile = new Tile(start.title, start.detail, section.detailLines);
            connect(tile, &Tile::clicked, this, start.act);
            grid->addWidget(tile, grid->count() / m_columns, grid->count() % m_columns);
        }
        // An empty column would give up its gap, and the tiles would not line up with those of other sections.
        while (grid->count() < m_columns)
            grid->addWidget(new QWidget, 0, grid->count());
    }
    layout->addStretch(3);
    // One of its tiles may have opened a dialog that is still running.
    if (QWidget* old = takeWidget())
        old->deleteLater();
    setWidget(page);
    if (auto* first = page->findChild<QAbstractButton*>())
        first->setFocus();
}

} // namespace leeway::views
