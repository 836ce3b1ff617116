#pragma once

#include "views/state/held_registers.h"
#include "views/state/selection.h"

#include <QWidget>

namespace leeway::views {

class CodeEditor;

/// Live ranges beside machine code: a column for each register, in step with the editor's lines.
class RangeStrip : public QWidget {
public:
    using Picked = std::function<void(const HeldCode::Tenure&)>;
    RangeStrip(CodeEditor& editor, Picked picked);

    /// `instructions` has the instruction on each of the editor's lines, or -1.
    void setCode(SharedRegisters kernel, std::vector<int> instructions);
    void setSelected(Selected selected);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] double columnWidth() const;
    [[nodiscard]] int instructionOnRow(int row) const;
    [[nodiscard]] const HeldCode::Tenure* tenureAt(const QPoint& point) const;

    CodeEditor& m_editor;
    Picked m_picked;
    SharedRegisters m_kernel;
    std::vector<int> m_instructions;
    std::vector<int> m_columns; ///< For each tenure.
    int m_columnCount = 1;
    Selected m_selected;
};

/// The names of a tenure's holders, or what kind of value it is.
[[nodiscard]] QString holdersText(const KernelRegisters& kernel, const HeldCode::Tenure& tenure);
/// Whether the selection is its register, or else one of its holders.
[[nodiscard]] bool isSelected(const KernelRegisters& kernel, const HeldCode::Tenure& tenure, const Selected& selected);

} // namespace leeway::views
