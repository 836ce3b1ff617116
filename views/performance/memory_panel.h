#pragma once

#include "views/common/panel.h"

class QLabel;

namespace leeway::views {

class MemoryDiagram;

/// One launch's way through the memory hierarchy.
class MemoryPanel : public Panel {
public:
    explicit MemoryPanel(Results& results);

    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    MemoryDiagram* m_diagram;
    QLabel* m_caption;
};

} // namespace leeway::views
