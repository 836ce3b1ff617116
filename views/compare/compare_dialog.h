#pragma once

#include "views/state/enquiry.h"

#include <QDialog>

class QComboBox;
class QLabel;
class QTreeWidget;

namespace leeway::views {

class OutputPanel;

/// Any two listed variants: their figures, their outputs against each other, and how their sources differ.
class CompareDialog : public QDialog {
public:
    CompareDialog(Workbench& workbench, QWidget& parent);
    ~CompareDialog() override;

    /// Shows the dialog with two of the listed variants.
    void compare(const Plan& first, const Plan& second);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    void listVariants();
    void pick();
    void showFigures();
    void ask();

    Workbench& m_workbench;
    Results m_results; ///< The first stands where the baseline does in the window's.
    std::array<Plan, 2> m_plans;
    std::array<QComboBox*, 2> m_pickers;
    QTreeWidget* m_figures;
    OutputPanel* m_output;
    class SourceDiff;
    SourceDiff* m_diff;
    Enquiry m_enquiry;
};

} // namespace leeway::views
