#include "views/labs/step_page.h"

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/labs/lab_session.h"
#include "views/labs/question_box.h"
#include "views/labs/tick.h"

#include <QBoxLayout>
#include <QPainter>

namespace leeway::views {

/// A goal behind its tick or its empty ring, with the figures that decide it.
class StepPage::GoalRow : public QWidget {
public:
    GoalRow(std::size_t number, const PanelShower& showPanel)
        : m_says(new LabText("says", showPanel)), m_detail(new QLabel) {
        setObjectName(QString("goal %1").arg(number));
        m_detail->setObjectName("detail");
        m_detail->setTextFormat(Qt::PlainText);
        m_detail->setWordWrap(true);
        m_detail->setMinimumWidth(1);
        m_detail->setFont(smallFont());
        m_detail->setForegroundRole(QPalette::PlaceholderText);
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins(fontMetrics().height() + 6, 0, 0, 0);
        column->setSpacing(0);
        column->addWidget(m_says);
        column->addWidget(m_detail);
    }

    void setGoal(const std::string& says, const labs::GoalState& state) {
        m_isMet = state.isMet;
        setAccessibleName(m_isMet ? "Met" : "Not met");
        m_says->setMarkdown(says);
        m_detail->setText(qs(state.detail));
        m_detail->setVisible(!state.detail.empty());
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        const QRectF disc(1, 1, fontMetrics().height() - 2, fontMetrics().height() - 2);
        if (m_isMet)
            return drawTick(painter, disc);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colours().dim, 1.2));
        painter.drawEllipse(disc.adjusted(0.5, 0.5, -0.5, -0.5));
    }

private:
    LabText* m_says;
    QLabel* m_detail;
    bool m_isMet = false;
};

StepPage::StepPage(LabSession& session, const PanelShower& showPanel)
    : m_session(session), m_text(new LabText("stepText", showPanel)), m_metBy(new LabText("metBy", showPanel)),
      m_afterwards(new LabText("afterwards", showPanel)) {
    const labs::Attempt& attempt = *session.attempt();
    const labs::Step& step = attempt.step();
    setObjectName("stepPage");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setBackgroundRole(QPalette::Base);
    setWidget(new QWidget);
    auto* column = new QVBoxLayout(widget());
    column->setContentsMargins(10, 2, 8, 10);
    column->setSpacing(14);
    column->addWidget(m_text);
    addQuestions(true, showPanel);
    auto* goals = new QVBoxLayout;
    goals->setSpacing(5);
    column->addLayout(goals);
    for (std::size_t index = 0; index < step.goals.size(); ++index)
        goals->addWidget(m_goals.emplace_back(new GoalRow(index + 1, showPanel)));
    m_metBy->setFont(smallFont());
    goals->addWidget(m_metBy);
    addQuestions(false, showPanel);
    column->addWidget(m_afterwards);
    for (std::size_t index = 0; index < step.hints.size(); ++index)
        column->addWidget(m_hints.emplace_back(new LabText(QString("hint %1").arg(index + 1), showPanel)));
    column->addStretch();
    m_hadMetGoals = attempt.hasMetGoals(attempt.current());
    m_hintsShown = attempt.progressOf(attempt.current()).hintsShown;
}

void StepPage::addQuestions(bool predictions, const PanelShower& showPanel) {
    const std::vector<labs::Question>& questions = m_session.attempt()->step().questions;
    for (const labs::Question& question : questions) {
        if (question.isPrediction != predictions)
            continue;
        auto* box = m_questions.emplace_back(new QuestionBox(m_session, question, showPanel));
        box->setObjectName(QString("question %1").arg(&question - questions.data() + 1));
        box->onAnswered = [this](QWidget& feedback) {
            if (!focusQuestion())
                onAllAnswered();
            scrollTo(feedback);
        };
        widget()->layout()->addWidget(box);
    }
}

bool StepPage::focusQuestion() {
    return std::ranges::any_of(m_questions, [this](QuestionBox* box) {
        if (!box->takeFocus())
            return false;
        scrollTo(*box);
        return true;
    });
}

void StepPage::scrollTo(QWidget& part) {
    // It has no place until the page has been laid out again.
    constexpr int layoutMs = 30;
    QTimer::singleShot(layoutMs, &part, [this, &part] { ensureWidgetVisible(&part, 0, 12); });
}

void StepPage::refresh() {
    const labs::Attempt& attempt = *m_session.attempt();
    const labs::Step& step = attempt.step();
    const std::size_t index = attempt.current();
    const labs::StepProgress& progress = attempt.progressOf(index);
    const Colours c = colours();
    m_text->setMarkdown(attempt.filled(index, step.text));
    for (std::size_t goal = 0; goal < m_goals.size(); ++goal)
        m_goals[goal]->setGoal(attempt.filled(index, step.goals[goal].says), attempt.stateOf(step.goals[goal]));
    m_metBy->setMarkdown({}, m_goals.empty() || !m_session.showsOtherPlan()
                                 ? ""
                                 : dimmed("Met earlier, by " + escaped(progress.result->plan.empty()
                                                                           ? "the exact kernel"
                                                                           : applyFlags(progress.result->plan))));
    for (QuestionBox* box : m_questions)
        box->refresh();
    m_afterwards->setTint(c.loop);
    m_afterwards->setMarkdown(attempt.isDone(index) ? attempt.filled(index, step.afterwards) : "");
    for (std::size_t hint = 0; hint < m_hints.size(); ++hint) {
        const bool isShown = hint < progress.hintsShown;
        m_hints[hint]->setTint(c.variant);
        m_hints[hint]->setMarkdown(isShown ? attempt.filled(index, step.hints[hint]) : "",
                                   isShown ? "<b>Hint.</b> " : "");
    }

    if (std::exchange(m_hintsShown, progress.hintsShown) < progress.hintsShown)
        scrollTo(*m_hints[progress.hintsShown - 1]);
    if (!std::exchange(m_hadMetGoals, attempt.hasMetGoals(index)) && m_hadMetGoals)
        scrollTo(m_questions.empty() || m_questions.back()->isHidden() ? static_cast<QWidget&>(*m_goals.back())
                                                                       : *m_questions.back());
}

} // namespace leeway::views
