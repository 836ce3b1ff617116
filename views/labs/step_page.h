#pragma once

#include "views/labs/lab_text.h"

#include <QScrollArea>

namespace leeway::views {

class LabSession;
class QuestionBox;

/// The current step, in the order in which it is worked: text, predictions, goals, questions, hints.
/// Another step takes another page.
class StepPage : public QScrollArea {
public:
    StepPage(LabSession& session, const PanelShower& showPanel);

    void refresh();
    /// Gives the keyboard to the first question that wants an answer, and returns whether there is one.
    bool focusQuestion();
    /// Called when an answer leaves no question open.
    std::function<void()> onAllAnswered;

private:
    class GoalRow;
    void addQuestions(bool predictions, const PanelShower& showPanel);
    void scrollTo(QWidget& part);

    LabSession& m_session;
    LabText* m_text;
    std::vector<GoalRow*> m_goals;
    LabText* m_metBy;
    std::vector<QuestionBox*> m_questions;
    LabText* m_afterwards;
    std::vector<LabText*> m_hints;
    bool m_hadMetGoals = false;
    std::size_t m_hintsShown = 0;
};

} // namespace leeway::views
