#pragma once

#include "views/common/panel.h"
#include "views/state/enquiry.h"
#include "views/state/task_thread.h"

class QAbstractButton;
class QLabel;

namespace leeway {
struct Ranges;
}

namespace leeway::views {

class HeldRegisters;
class Timeline;
struct TimelineData;

/// The timeline of the chosen kernel and side, who holds the registers at its point, and the way to merge them.
class LifetimesPanel : public Panel {
public:
    explicit LifetimesPanel(Workbench& workbench);

    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    void present(TimelineData data);
    void describe(int hovered);
    void pickRow(int row, bool adds);
    void pickPoint(int instruction);
    void followSelection();
    void askForRanges();
    /// The first marked site whose values leave the range of f16.
    [[nodiscard]] std::optional<std::string> needingRange() const;
    void showMerging();
    void showMenu(int row, const QPoint& onScreen);
    void merge(const std::string& format);
    void unmerge();

    Workbench& m_workbench;
    HeldRegisters& m_held;
    QLabel* m_caption;
    QAbstractButton* m_overlay;
    QAbstractButton* m_showPtx;
    QAbstractButton* m_merge;
    Timeline* m_timeline;
    std::vector<std::string> m_marked; ///< The sites that the merge button acts on.
    Enquiry m_enquiry;
    TaskThread m_preparing; ///< For the rows of a long kernel.
    std::shared_ptr<const Ranges> m_ranges;
};

} // namespace leeway::views
