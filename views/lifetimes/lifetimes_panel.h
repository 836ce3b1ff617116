#pragma once

#include "views/common/panel.h"

class QComboBox;
class QLabel;

namespace leeway::views {

class Timeline;
class Workbench;

/// The timeline of the chosen kernel and side, and what is under the mouse.
class LifetimesPanel : public Panel {
public:
    explicit LifetimesPanel(Workbench& workbench);

    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    void describe(int instruction);
    void pickRow(int row);

    Workbench& m_workbench;
    QLabel* m_caption;
    QComboBox* m_order;
    Timeline* m_timeline;
};

} // namespace leeway::views
