#pragma once

#include "views/state/enquiry.h"

#include <QWidget>

class QComboBox;

namespace leeway::views {

class NoticeBar;
class Panel;

/// The output and the views of its error, as tabs, with the choice of what errors are against.
class ErrorTabs : public QWidget {
public:
    ErrorTabs(Workbench& workbench, Panel& output);

    /// The output comes first.
    [[nodiscard]] const std::vector<Panel*>& panels() const { return m_panels; }
    /// Checked while errors are against an fp64 run.
    [[nodiscard]] QAction& referenceAction() const { return *m_action; }

private:
    void showReference();
    void choose(Reference reference);
    void rescore();
    void adopt(const Exploration& rescored);
    void refuse(const Error& error);

    Workbench& m_workbench;
    std::vector<Panel*> m_panels;
    QComboBox* m_picker;
    QAction* m_action;
    NoticeBar* m_notices;
    Enquiry m_enquiry;
    Reference m_current = Reference::Baseline;
    Reference m_wanted = Reference::Baseline;
};

} // namespace leeway::views
