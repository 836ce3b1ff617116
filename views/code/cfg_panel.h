#pragma once

#include "core/advice/costs.h"
#include "views/code/graph_layout.h"
#include "views/common/panel.h"
#include "views/state/held_registers.h"
#include "views/state/task_thread.h"

class QAbstractButton;
class QGraphicsScene;
class QGraphicsView;
class QLabel;

namespace leeway::views {

class Selection;

/// The kernel's control-flow graph, laid out off the UI thread. Loops are tinted, and their back edges coloured.
/// It is that of the machine code where that is known. In the PTX's, a block says how often the chosen launch runs it.
class CfgPanel : public Panel {
public:
    /// Without `held` there is only the PTX's graph, with no names of functions.
    CfgPanel(Results& results, Selection& selection, HeldRegisters* held = nullptr);

    /// The blocks with an instruction of the selected lines.
    [[nodiscard]] std::vector<int> litBlocks() const;
    [[nodiscard]] QString countsOf(int block) const;
    /// What the blocks say that they call and inline.
    [[nodiscard]] QStringList functions() const;
    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    class BlockItem;
    [[nodiscard]] bool showsSass() const { return m_registers && m_code != &m_registers->ptx; }
    [[nodiscard]] std::shared_ptr<const KernelAnalysis> chooseCode();
    void startLayout();
    void buildScene();
    void showCosts();
    void showSelection();
    void select(const KernelAnalysis::Block& block);
    void fit(bool whole);

    Selection& m_selection;
    HeldRegisters* m_held;
    QAbstractButton* m_showPtx;
    QGraphicsScene* m_scene;
    QGraphicsView* m_view;
    QLabel* m_caption;
    SharedRegisters m_registers;
    const HeldCode* m_code = nullptr;
    std::shared_ptr<const KernelAnalysis> m_analysis;
    std::vector<GraphEdge> m_edges;
    std::optional<GraphLayout> m_layout;
    std::vector<BlockItem*> m_blocks;
    bool m_failed = false;
    bool m_toFit = false;
    TaskThread m_thread;
};

} // namespace leeway::views
