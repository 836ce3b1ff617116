#pragma once

#include "views/common/panel.h"
#include "views/sites/site_row.h"
#include "views/state/enquiry.h"

class QAbstractButton;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QScrollArea;

namespace leeway::views {

/// The sites by kind, with their toggles, and the plan that these make.
class SitesPanel : public Panel {
public:
    SitesPanel(Workbench& workbench, GalleryOpener openGallery);
    void focusFilter();

protected:
    bool refresh() override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class GroupHeading;
    struct Group {
        GroupHeading* heading;
        std::vector<SiteRow*> rows;
    };
    /// Selects the next row or the one before, and gives the keyboard to the toggle that the filter names, or its
    /// first.
    void step(bool down, bool fromFilter);
    void rebuild();
    void askForRanges();
    void askAboutBuffers();
    void showPlan();
    void showSelection();
    void showError();
    void applyFilter();

    Workbench& m_workbench;
    GalleryOpener m_openGallery;
    QLineEdit* m_filter;
    QLabel* m_noMatch;
    QScrollArea* m_scroll;
    QPlainTextEdit* m_flags;
    std::vector<QAbstractButton*> m_planButtons;
    std::vector<Group> m_groups;
    std::vector<SiteRow*> m_rows;
    Enquiry m_ranges;
    Enquiry m_buffers;
};

} // namespace leeway::views
