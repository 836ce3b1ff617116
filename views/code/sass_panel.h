#pragma once

#include "views/common/panel.h"
#include "views/state/held_registers.h"

class QAbstractButton;
class QLabel;

namespace leeway::views {

class CodeEditor;
class RangeStrip;

/// The chosen side's machine code, with who holds each result and the live ranges; or a diff of the two sides'.
class SassPanel : public Panel {
public:
    explicit SassPanel(Workbench& workbench);

protected:
    bool refresh() override;

private:
    /// The instruction on one of the editor's lines.
    struct Line {
        const KernelRegisters* kernel = nullptr; ///< Null for a label.
        int instruction = -1;
        bool isChanged = false;
    };

    void showCode();
    void showCaption(const SharedRegisters& exact);
    void showSelection();
    void select(int line, const QString& word);
    void select(const HeldCode::Tenure& tenure);

    Workbench& m_workbench;
    HeldRegisters& m_held;
    CodeEditor* m_editor;
    RangeStrip* m_ranges;
    QLabel* m_caption;
    QAbstractButton* m_diff;
    SharedRegisters m_shown;
    SharedRegisters m_compared; ///< The baseline, while it is diffed.
    std::vector<Line> m_lines;
};

} // namespace leeway::views
