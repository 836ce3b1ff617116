#include "views/window/start_page.h"

#include "views/common/theme.h"

#include <QAbstractButton>
#include <QBoxLayout>
#include <QDir>
#include <QLabel>
#include <QPainter>

namespace leeway::views {

namespace {

constexpr int tileColumns = 3;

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
        painter.drawText(inside.adjusted(0, fontMetrics().lineSpacing() + 4, 0, 0), Qt::TextWordWrap,
                         m_wraps ? m_detail : fontMetrics().elidedText(m_detail, Qt::ElideLeft, inside.width()));
        painter.setFont(bold(font()));
        painter.setPen(c.variant);
        painter.drawText(inside, 0, painter.fontMetrics().elidedText(text(), Qt::ElideMiddle, inside.width()));
    }

private:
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

StartPage::StartPage(std::vector<Sample> samples, std::function<void(const QString&)> open)
    : m_samples(std::move(samples)), m_open(std::move(open)) {
    setObjectName("startPage");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
}

void StartPage::addStart(QString title, QString detail, std::function<void()> act) {
    m_starts.push_back({std::move(title), std::move(detail), std::move(act)});
}

void StartPage::showEvent(QShowEvent*) {
    auto* page = new QWidget;
    page->setMaximumWidth(fontMetrics().horizontalAdvance('0') * 125);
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
    layout->addWidget(new QLabel("How much faster does your CUDA kernel get if you accept a little error, and where "
                                 "does the error land?"));

    QGridLayout* grid = nullptr;
    const auto addSection = [&](const QString& name) {
        layout->addSpacing(12);
        layout->addWidget(headingOf(name, 1.15));
        grid = new QGridLayout;
        for (int column = 0; column < tileColumns; ++column) {
            grid->setColumnStretch(column, 1);
            grid->setColumnMinimumWidth(column, 150);
        }
        layout->addLayout(grid);
    };
    const auto addTile = [&](Tile* tile, const QString& path) {
        connect(tile, &Tile::clicked, this, [this, path] { m_open(path); });
        grid->addWidget(tile, grid->count() / tileColumns, grid->count() % tileColumns);
    };
    addSection("Your files");
    addTile(new Tile("Open…", "A workload or a saved exploration", 1), {});
    for (const Start& start : m_starts) {
        auto* tile = new Tile(start.title, start.detail, 1);
        connect(tile, &Tile::clicked, this, start.act);
        grid->addWidget(tile, grid->count() / tileColumns, grid->count() % tileColumns);
    }
    for (const QString& path : recentFiles()) {
        const QFileInfo file(path);
        addTile(new Tile(file.fileName(), file.path(), 1), path);
    }
    if (!m_samples.empty())
        addSection("Samples");
    for (const Sample& sample : m_samples)
        addTile(new Tile(sample.name, sample.summary, 3), sample.workload);
    layout->addStretch(3);
    setAlignment(Qt::AlignHCenter);
    setWidget(page);
}

} // namespace leeway::views
