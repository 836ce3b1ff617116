#include "views/labs/question_box.h"

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/labs/lab_session.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>

namespace leeway::views {

namespace {

using QuestionKind = labs::Question::Kind;
using MarkKind = labs::Mark::Kind;

/// A radio button's own text does not wrap.
class ChoiceLabel : public LabText {
public:
    ChoiceLabel(QRadioButton& button, const PanelShower& showPanel) : LabText({}, showPanel), m_button(button) {}

protected:
    void mousePressEvent(QMouseEvent*) override {
        if (m_button.isEnabled())
            m_button.setFocus(Qt::MouseFocusReason);
        m_button.click();
    }

private:
    QRadioButton& m_button;
};

QString verdictOn(const labs::Question& question, MarkKind mark) {
    if (question.kind == QuestionKind::Written)
        return question.why.source.empty() ? "Kept." : "Kept. Compare it with this:";
    if (mark == MarkKind::Kept)
        return "Noted. Now try it.";
    if (question.isPrediction)
        return mark == MarkKind::Right ? "As you predicted." : "Not as you predicted.";
    return mark == MarkKind::Right ? "Right." : "Not yet.";
}

} // namespace

QuestionBox::QuestionBox(LabSession& session, const labs::Question& question, const PanelShower& showPanel)
    : m_session(session), m_question(question), m_ask(new LabText("ask", showPanel)), m_inputs(new QWidget),
      m_submit(new QPushButton), m_feedback(new LabText("feedback", showPanel)) {
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(6);
    column->addWidget(m_ask);
    column->addWidget(m_inputs);
    column->addWidget(m_feedback);
    auto* inputs = new QVBoxLayout(m_inputs);
    inputs->setContentsMargins({});
    inputs->setSpacing(4);
    auto* last = new QHBoxLayout;

    const labs::Attempt& attempt = *session.attempt();
    const QString answer = qs(attempt.answerTo(attempt.current(), question).text);
    if (question.kind == QuestionKind::Choice) {
        addChoices(*inputs, answer, showPanel);
        last->addStretch();
    } else if (question.kind == QuestionKind::Number) {
        m_number = new QLineEdit(answer);
        m_number->setObjectName("number");
        m_number->setAccessibleName(qs(question.ask.source));
        auto* unit = new QLabel(qs(question.unit));
        unit->setTextFormat(Qt::PlainText);
        last->addWidget(m_number, 1);
        last->addWidget(unit);
    } else {
        m_written = new QPlainTextEdit(answer);
        m_written->setObjectName("written");
        m_written->setAccessibleName(qs(question.ask.source));
        m_written->setTabChangesFocus(true);
        m_written->setFixedHeight(8 * fontMetrics().lineSpacing());
        connect(m_written, &QPlainTextEdit::textChanged, this, [this] { m_session.draft(m_question, given()); });
        inputs->addWidget(m_written);
        last->addStretch();
    }
    m_submit->setObjectName("submit");
    m_submit->setText(m_written ? "Done" : question.isPrediction ? "Predict" : "Check");
    connect(m_submit, &QPushButton::clicked, this, &QuestionBox::submit);
    inputs->addLayout(last);
    last->addWidget(m_submit);
    setTabOrder(m_number    ? static_cast<QWidget*>(m_number)
                : m_written ? static_cast<QWidget*>(m_written)
                            : m_choices->buttons().back(),
                m_submit);
}

void QuestionBox::addChoices(QBoxLayout& column, const QString& chosen, const PanelShower& showPanel) {
    m_choices = new QButtonGroup(this);
    for (const labs::Question::Reply& choice : m_question.replies) {
        auto* button = new QRadioButton;
        button->setObjectName(qs(choice.text));
        button->setAccessibleName(qs(choice.text));
        button->setChecked(qs(choice.text) == chosen);
        m_choices->addButton(button, static_cast<int>(m_choices->buttons().size()));
        auto* label = new ChoiceLabel(*button, showPanel);
        auto* row = new QHBoxLayout;
        column.addLayout(row);
        row->addWidget(button, 0, Qt::AlignTop);
        row->addWidget(label, 1);
        label->setMarkdown(choice.text);
    }
}

QString QuestionBox::given() const {
    if (m_choices)
        return m_choices->checkedId() < 0 ? QString() : qs(m_question.replies[m_choices->checkedId()].text);
    return m_number ? m_number->text() : m_written->toPlainText();
}

void QuestionBox::submit() {
    const Result<void> taken = m_session.answer(m_question, given());
    m_refusal = taken ? "" : taken.error().message;
    refresh();
    onAnswered(*m_feedback);
}

void QuestionBox::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        submit();
    else
        QWidget::keyPressEvent(event);
}

bool QuestionBox::takeFocus() {
    const labs::Attempt& attempt = *m_session.attempt();
    if (!m_inputs->isEnabled() || attempt.answerTo(attempt.current(), m_question).isAccepted)
        return false;
    if (m_choices)
        m_choices->button(std::max(0, m_choices->checkedId()))->setFocus(Qt::ShortcutFocusReason);
    else
        (m_number ? static_cast<QWidget*>(m_number) : m_written)->setFocus(Qt::ShortcutFocusReason);
    return true;
}

void QuestionBox::refresh() {
    const labs::Attempt& attempt = *m_session.attempt();
    const std::size_t step = attempt.current();
    const bool isAccepted = attempt.answerTo(step, m_question).isAccepted;
    const std::optional<std::string> closed = attempt.whyClosed(m_question);
    // A question about the result would give the prediction away.
    setVisible(m_question.isPrediction || isAccepted || attempt.hasMetGoals(step));
    m_ask->setMarkdown(attempt.filled(step, m_question.ask), m_question.isPrediction ? "<b>Predict.</b> " : "");
    m_inputs->setEnabled(!closed);
    m_submit->setVisible(!isAccepted);

    const Colours c = colours();
    const labs::Mark mark = attempt.markOf(step, m_question);
    if (!isAccepted && (closed || !m_refusal.empty())) {
        m_feedback->setTint(c.dim);
        m_feedback->setMarkdown({}, escaped(qs(closed.value_or(m_refusal))));
        return;
    }
    m_feedback->setTint(mark.kind == MarkKind::Right ? c.loop : mark.kind == MarkKind::Wrong ? c.warning : c.variant);
    m_feedback->setMarkdown(mark.why,
                            mark.kind == MarkKind::None ? "" : "<b>" + verdictOn(m_question, mark.kind) + "</b> ");
}

} // namespace leeway::views
