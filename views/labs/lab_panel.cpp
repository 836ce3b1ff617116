#include "views/labs/lab_panel.h"

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/labs/lab_session.h"
#include "views/labs/step_page.h"
#include "views/labs/tick.h"

#include <QAction>
#include <QBoxLayout>
#include <QHelpEvent>
#include <QPainter>
#include <QPushButton>
#include <QToolTip>

namespace leeway::views {

namespace {

constexpr int labPanelColumns = 36;

QPushButton* buttonFor(QAction* action, const QString& text) {
    auto* button = new QPushButton(text);
    button->setObjectName("lab " + QString(text).remove("…"));
    button->setAutoDefault(true);
    button->setToolTip(action->toolTip());
    button->setEnabled(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

} // namespace

/// A disc for each step, ticked once it is done. A click goes to that step.
class LabPanel::StepMarks : public QWidget {
public:
    explicit StepMarks(LabSession& session) : m_session(session) {
        setObjectName("stepMarks");
        setFixedHeight(fontMetrics().height() + 10);
    }

protected:
    bool event(QEvent* event) override {
        if (event->type() != QEvent::ToolTip)
            return QWidget::event(event);
        const auto* help = static_cast<QHelpEvent*>(event);
        const std::optional<std::size_t> step = stepAt(help->x());
        QToolTip::showText(help->globalPos(), step ? plainTip(qs(m_session.attempt()->lab().steps[*step].title)) : "");
        return true;
    }

    void mousePressEvent(QMouseEvent* event) override {
        if (const std::optional<std::size_t> step = stepAt(event->position().x()))
            m_session.goTo(*step);
    }

    void paintEvent(QPaintEvent*) override {
        const Colours c = colours();
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        QFont font = smallFont();
        font.setPixelSize(std::max(1, qRound(pitch() * 0.42)));
        painter.setFont(font);
        for (std::size_t step = 0; step < count(); ++step) {
            const QRectF ring(step * pitch() + 1, (height() - pitch()) / 2 + 1, pitch() - 2, pitch() - 2);
            const QRectF disc = ring.adjusted(2, 2, -2, -2);
            const bool isCurrent = step == m_session.attempt()->current();
            painter.setBrush(Qt::NoBrush);
            painter.setPen(QPen(c.variant, 1.5));
            if (isCurrent)
                painter.drawEllipse(ring);
            if (m_session.attempt()->isDone(step)) {
                drawTick(painter, disc);
                continue;
            }
            painter.setPen(Qt::NoPen);
            painter.setBrush(blend(c.base, isCurrent ? c.variant : c.text, 0.12));
            painter.drawEllipse(disc);
            painter.setPen(isCurrent ? c.text : c.dim);
            painter.drawText(disc, Qt::AlignCenter, QString::number(step + 1));
        }
    }

private:
    [[nodiscard]] std::size_t count() const {
        return m_session.attempt() ? m_session.attempt()->lab().steps.size() : 0;
    }
    [[nodiscard]] double pitch() const { return std::min<double>(height(), width() / std::max<double>(count(), 1)); }
    [[nodiscard]] std::optional<std::size_t> stepAt(double x) const {
        const auto step = static_cast<std::size_t>(std::max(x, 0.0) / pitch());
        return step < count() ? std::optional(step) : std::nullopt;
    }

    LabSession& m_session;
};

LabPanel::LabPanel(LabSession& session, const Actions& actions, PanelShower showPanel)
    : m_session(session), m_showPanel(std::move(showPanel)), m_column(new QVBoxLayout(this)),
      m_marks(new StepMarks(session)), m_title(new QLabel), m_notice(new LabText("labNotice", m_showPanel)),
      m_return(new QPushButton("Return to the Step")), m_next(buttonFor(actions.next, "Next")),
      m_handIn(buttonFor(actions.handIn, "Hand In…")) {
    setObjectName("Lab");
    setBackgroundRole(QPalette::Base);
    setAutoFillBackground(true);
    m_title->setObjectName("stepTitle");
    m_title->setTextFormat(Qt::PlainText);
    m_title->setWordWrap(true);
    m_title->setMinimumWidth(1);
    m_title->setFont(bold(font()));
    m_return->setObjectName("lab Return");
    m_column->setContentsMargins({});
    m_column->setSpacing(0);

    auto* head = new QVBoxLayout;
    head->setContentsMargins(10, 6, 8, 6);
    head->setSpacing(6);
    for (QWidget* part : std::initializer_list<QWidget*>{m_marks, m_title, m_notice, m_return})
        head->addWidget(part);
    m_column->addLayout(head);
    auto* foot = new QHBoxLayout;
    foot->setContentsMargins(8, 6, 8, 6);
    foot->setSpacing(6);
    foot->addWidget(buttonFor(actions.back, "Back"));
    foot->addWidget(buttonFor(actions.hint, "Hint"));
    foot->addStretch();
    foot->addWidget(m_next);
    foot->addWidget(m_handIn);
    m_column->addLayout(foot);

    connect(m_return, &QPushButton::clicked, &session, &LabSession::takeUpStep);
    connect(&session, &LabSession::stepChanged, this, &LabPanel::showStep);
    connect(&session, &LabSession::changed, this, &LabPanel::refresh);
    connect(&session, &LabSession::stepEnding, this, [this] { delete std::exchange(m_page, nullptr); });
}

QSize LabPanel::sizeHint() const {
    return {fontMetrics().horizontalAdvance('0') * labPanelColumns, 600};
}

void LabPanel::showStep() {
    delete std::exchange(m_page, nullptr);
    if (!m_session.attempt())
        return;
    m_page = new StepPage(m_session, m_showPanel);
    m_page->onAllAnswered = [this] { takeFocus(); };
    m_column->insertWidget(1, m_page, 1);
    refresh();
    m_page->setFocus();
}

void LabPanel::takeFocus() {
    if (!m_page || m_page->focusQuestion())
        return;
    const bool isDone = m_session.attempt()->isDone(m_session.attempt()->current());
    (!isDone ? static_cast<QWidget*>(m_page) : m_next->isHidden() ? m_handIn : m_next)->setFocus();
}

void LabPanel::refresh() {
    if (!m_page)
        return;
    const labs::Attempt& attempt = *m_session.attempt();
    const labs::Step& step = attempt.step();
    const std::size_t count = attempt.lab().steps.size();
    m_title->setText(QString::number(attempt.current() + 1) + ". " + qs(step.title));
    m_marks->setAccessibleName(QString("%1 of %2 steps are done").arg(attempt.doneCount()).arg(count));
    m_marks->update();

    QStringList notices;
    if (!m_session.isOnStep())
        notices << "This step is checked on the lab's own " + pathText(step.setup.workload.stem()) +
                       ", with the emulator and " + qs(step.setup.card) + '.';
    if (const std::optional<Error>& trouble = m_session.trouble())
        notices << qs(toString(*trouble));
    m_notice->setTint(colours().warning);
    m_notice->setMarkdown({}, escaped(notices.join('\n')));
    m_return->setVisible(!m_session.isOnStep());

    const bool isLast = attempt.current() + 1 == count;
    m_next->setVisible(!isLast);
    m_handIn->setVisible(isLast);
    for (QPushButton* button : {m_next, m_handIn})
        button->setFont(attempt.isDone(attempt.current()) ? bold(font()) : font());
    m_page->refresh();
}

void LabPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        refresh();
}

} // namespace leeway::views
