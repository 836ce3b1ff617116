#pragma once

#include "views/labs/lab_text.h"

class QBoxLayout;
class QPushButton;

namespace leeway::views {

class LabSession;
class StepPage;

/// The open lab: a mark for each step, the current step's page, and the way back and on.
class LabPanel : public QWidget {
public:
    /// Its buttons follow these.
    struct Actions {
        QAction* back;
        QAction* hint;
        QAction* next;
        QAction* handIn;
    };

    LabPanel(LabSession& session, const Actions& actions, PanelShower showPanel);

    /// Gives the keyboard to what is to be done next.
    void takeFocus();
    [[nodiscard]] QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;

private:
    class StepMarks;
    void showStep();
    void refresh();

    LabSession& m_session;
    PanelShower m_showPanel;
    QBoxLayout* m_column;
    StepMarks* m_marks;
    QLabel* m_title;
    LabText* m_notice;
    QPushButton* m_return;
    StepPage* m_page = nullptr;
    QPushButton* m_next;
    QPushButton* m_handIn;
};

} // namespace leeway::views
