#pragma once

#include "core/advice/costs.h"
#include "views/code/graph_layout.h"
#include "views/common/panel.h"
#include "views/state/task_thread.h"

class QGraphicsScene;
class QGraphicsView;
class QLabel;

namespace leeway::views {

class Selection;

/// The kernel's control-flow graph, laid out off the UI thread. Loops are tinted, and their back edges coloured.
/// Each block says how often the chosen launch runs it.
class CfgPanel : public Panel {
public:
    CfgPanel(Results& results, Selection& selection);

    /// The blocks with an instruction of the selected lines.
    [[nodiscard]] std::vector<int> litBlocks() const;
    [[nodiscard]] QString countsOf(int block) const;
    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    class BlockItem;
    void startLayout();
    void buildScene();
    void showCosts();
    void showSelection();
    void select(const KernelAnalysis::Block& block);
    void fit(bool whole);

    Selection& m_selection;
    QGraphicsScene* m_scene;
    QGraphicsView* m_view;
    QLabel* m_caption;
    std::shared_ptr<const KernelAnalysis> m_analysis;
    std::vector<GraphEdge> m_edges;
    std::optional<GraphLayout> m_layout;
    std::vector<BlockItem*> m_blocks;
    bool m_failed = false;
    bool m_toFit = false;
    TaskThread m_thread;
};

} // namespace leeway::views
