#include "views/code/race_strip.h"

#include "core/job/races.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/state/selection.h"

#include <QBoxLayout>
#include <QEvent>
#include <QPainter>
#include <QScrollArea>

namespace leeway::views {

namespace {

constexpr int tallestRaceRows = 110;
constexpr std::size_t mostRaceRows = 50;

QString lineName(const Location& where, const std::string& file) {
    return (where.file == file ? "line " : qs(where.file) + ':') + QString::number(where.line);
}

QString raceHeadline(const RaceCheck& check, bool isOfVariant) {
    QString text = "<b>" + sentence(countText(check)).chopped(1) + "</b> in the " +
                   (isOfVariant ? "variant " : "exact kernel ") + dimmed("(") + term("emulated") +
                   dimmed(", " + qs(coverageText(check)) + ")");
    QStringList sentences;
    for (const std::string& one : scheduleSentences(check))
        sentences << escaped(sentence(one)).replace(" schedules (", ' ' + term("schedule", "schedules") + " (");
    return sentences.empty() ? text : text + "<br>" + sentences.join(' ');
}

} // namespace

RaceStrip::RaceStrip(Selection& selection)
    : m_selection(selection), m_headline(new TermLabel("raceHeadline")), m_rows(new QScrollArea) {
    setObjectName("races");
    m_rows->setWidgetResizable(true);
    m_rows->setFrameShape(QFrame::NoFrame);
    m_rows->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_rows->viewport()->setAutoFillBackground(false);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 5, 6, 5);
    column->setSpacing(3);
    column->addWidget(m_headline);
    column->addWidget(m_rows);
    hide();
}

void RaceStrip::showCheck(std::shared_ptr<const RaceCheck> check, bool isOfVariant, const std::string& mainFile) {
    // A click on a button refreshes the source, and must not take the button away.
    if (check == m_check && isOfVariant == m_isOfVariant)
        return;
    m_check = std::move(check);
    m_isOfVariant = isOfVariant;
    m_mainFile = mainFile;
    rebuild();
}

void RaceStrip::addLineButton(QBoxLayout& row, const QString& name, const QString& verb, const Location& where) {
    auto* button = new Chip(name, lineName(where, m_mainFile) + ' ' + verb, false);
    button->setCursor(Qt::PointingHandCursor);
    connect(button, &Chip::clicked, this, [this, where] { m_selection.select({.lines = {where}}); });
    row.addWidget(button, 0, Qt::AlignTop);
}

void RaceStrip::rebuild() {
    setVisible(m_check && (m_check->count() > 0 || !m_check->schedules.empty()));
    if (isHidden())
        return;
    m_headline->setText(raceHeadline(*m_check, m_isOfVariant));
    auto* rows = new QWidget;
    auto* column = new QVBoxLayout(rows);
    column->setContentsMargins({});
    column->setSpacing(3);
    const auto addRow = [&] {
        auto* row = new QHBoxLayout;
        row->setSpacing(4);
        column->addLayout(row);
        return row;
    };
    const auto addText = [](QBoxLayout& row, const QString& name, const QString& text) {
        auto* label = new TermLabel(name);
        label->setText(text);
        row.addWidget(label, 1);
        return label;
    };
    for (const RaceCheck::Barrier& barrier : m_check->barriers) {
        QBoxLayout& row = *addRow();
        addLineButton(row, "line of " + qs(barrier.site), "barrier", barrier.where);
        addText(row, "verdict on " + qs(barrier.site), escaped(qs(verdictText(barrier))));
    }
    for (std::size_t index = 0; index < std::min(m_check->races.size(), mostRaceRows); ++index) {
        const RaceCheck::Found& found = m_check->races[index];
        const QString name = QString("race %1").arg(index + 1);
        QBoxLayout& row = *addRow();
        for (const Race::Side& side : found.race.sides)
            addLineButton(row, name + (&side == found.race.sides.data() ? " first" : " second"),
                          qs(verbOf(side.action)), side.where);
        const QString detail = escaped(qs(detailText(found)));
        addText(row, name, found.race.kind == Race::Kind::SameValue ? dimmed(detail) : detail)
            ->setToolTip(plainTip(sentence(exampleText(found.race))));
    }
    if (m_check->races.size() > mostRaceRows)
        addText(*addRow(), "more races", dimmed(QString("and %1 more").arg(m_check->races.size() - mostRaceRows)));
    m_rows->setWidget(rows);
    rows->setAutoFillBackground(false);
    fitRows();
    update();
}

void RaceStrip::fitRows() {
    const QWidget* rows = m_rows->widget();
    const QMargins margins = layout()->contentsMargins();
    const int wanted = rows ? rows->heightForWidth(width() - margins.left() - margins.right()) : 0;
    m_rows->setFixedHeight(std::clamp(wanted, 0, tallestRaceRows));
}

void RaceStrip::resizeEvent(QResizeEvent*) {
    fitRows();
}

void RaceStrip::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        rebuild();
}

void RaceStrip::paintEvent(QPaintEvent*) {
    const Colours c = colours();
    const QColor colour = m_check && m_check->count() > 0 ? c.error : c.variant;
    QPainter painter(this);
    painter.fillRect(rect(), blend(c.base, colour, 0.08));
    painter.fillRect(0, 0, 4, height(), colour);
}

QString raceNote(const Race& race, std::size_t side) {
    const Race::Side& own = race.sides[side];
    const Race::Side& other = race.sides[1 - side];
    return QString("↑ race: %1 %2 while %3 %4 it ")
        .arg(qs(verbOf(own.action)), qs(memoryText(race)),
             other.where == own.where ? "another thread" : lineName(other.where, own.where.file),
             qs(verbOf(other.action)));
}

} // namespace leeway::views
