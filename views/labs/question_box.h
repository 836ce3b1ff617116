#pragma once

#include "core/labs/lab.h"
#include "views/labs/lab_text.h"

class QBoxLayout;
class QButtonGroup;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace leeway::views {

class LabSession;

/// One question of the current step: its field or its choices, and what is said about the answer.
class QuestionBox : public QWidget {
public:
    QuestionBox(LabSession& session, const labs::Question& question, const PanelShower& showPanel);

    void refresh();
    /// Gives it the keyboard, if it still wants an answer and takes one now.
    bool takeFocus();
    /// Called with the feedback, when an answer has been given.
    std::function<void(QWidget&)> onAnswered;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void addChoices(QBoxLayout& column, const QString& chosen, const PanelShower& showPanel);
    [[nodiscard]] QString given() const;
    void submit();

    LabSession& m_session;
    const labs::Question& m_question;
    LabText* m_ask;
    QWidget* m_inputs;
    QLineEdit* m_number = nullptr;
    QButtonGroup* m_choices = nullptr;
    QPlainTextEdit* m_written = nullptr;
    QPushButton* m_submit;
    LabText* m_feedback;
    std::string m_refusal; ///< Why the last answer was not taken as one.
};

} // namespace leeway::views
