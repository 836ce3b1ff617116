#pragma once

#include "views/common/panel.h"
#include "views/state/enquiry.h"

class QAbstractButton;
class QLineEdit;
class QPlainTextEdit;
class QScrollArea;

namespace leeway::views {

class SiteRow;

/// The sites by kind, with their toggles, and the plan that these make.
class SitesPanel : public Panel {
public:
    explicit SitesPanel(Workbench& workbench);
    void focusFilter();

protected:
    bool refresh() override;

private:
    struct Group {
        QAbstractButton* heading;
        std::vector<SiteRow*> rows;
    };
    void rebuild();
    void askForRanges();
    void askAboutBuffers();
    void showPlan();
    void showSelection();
    void showError();
    void applyFilter();

    Workbench& m_workbench;
    QLineEdit* m_filter;
    QScrollArea* m_scroll;
    QPlainTextEdit* m_flags;
    std::vector<QAbstractButton*> m_planButtons;
    std::vector<Group> m_groups;
    std::vector<SiteRow*> m_rows;
    Enquiry m_ranges;
    Enquiry m_buffers;
};

} // namespace leeway::views
