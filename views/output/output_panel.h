#pragma once

#include "core/explore/explorer.h"
#include "core/explore/perforation/pattern.h"
#include "views/common/panel.h"
#include "views/output/array_form.h"
#include "views/state/task_thread.h"

class QComboBox;
class QLabel;
class QSpinBox;
class QStackedWidget;

namespace leeway::views {

class PictureView;
class VectorView;

/// One output of the reference and of the variant, their difference, and the metrics.
/// Its `actions()` are for the menu bar too.
class OutputPanel : public Panel {
public:
    /// Without an inventory it shows no perforation mask.
    explicit OutputPanel(Results& results, const Inventory* inventory = nullptr);

    /// From the next results on.
    void setSideNames(SideNames names) { m_names = std::move(names); }
    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    bool refresh() override;

private:
    void addActions(QBoxLayout& strip);
    void listOutputs();
    void findMask();
    void showMetrics();
    void showArrays();
    void jumpToWorst();
    void describe(qint64 index);
    [[nodiscard]] const Quality* quality() const;

    const Inventory* m_inventory;
    QComboBox* m_outputs;
    QLabel* m_shape;
    QSpinBox* m_slice;
    QComboBox* m_columns;
    QStackedWidget* m_stack;
    PictureView* m_pictures;
    VectorView* m_vectors;
    QLabel* m_absent;
    QLabel* m_readout;
    QLabel* m_metrics;
    QLabel* m_maskLegend;
    QAction* m_showMask = nullptr;
    QAction* m_flip = nullptr;
    QAction* m_worst = nullptr;
    std::optional<Array> m_exact; ///< The reference's output, which may be that of an fp64 run.
    std::optional<Array> m_variant;
    SideNames m_names;
    SideNames m_sides;                ///< Those, unless the reference is an fp64 run.
    std::optional<OutputMask> m_mask; ///< If it is on show.
    TaskThread m_thread;
};

} // namespace leeway::views
