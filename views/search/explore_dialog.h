#pragma once

#include "core/explore/search/findings.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QSpinBox;
class QStackedWidget;

namespace leeway::views {

class FrontPlot;
class SearchTables;
class Workbench;

/// Runs a search, and shows its front as it fills in. A click loads a plan.
///
/// The search goes round by round among the workbench's other work, so the window stays in use.
class ExploreDialog : public QDialog {
public:
    ExploreDialog(Workbench& workbench, QWidget& parent);

    /// Null until a search has begun.
    [[nodiscard]] const search::Findings* findings() const { return m_findings.get(); }
    [[nodiscard]] bool isSearching() const { return m_isSearching; }
    /// As CSV if the name ends in `.csv`, and otherwise as T4.
    void exportTo(const QString& path);

protected:
    void hideEvent(QHideEvent* event) override;

private:
    struct Session;

    [[nodiscard]] QLayout* makeControls();
    void start(bool resumes);
    void askForRound();
    void stop();
    void end(const std::optional<Error>& error);
    void load(std::size_t entry);
    void askWhereToExport();
    void forget();
    void showFindings();
    void showState();

    Workbench& m_workbench;
    QDoubleSpinBox* m_budget;
    QComboBox* m_objective;
    QSpinBox* m_plans;
    QCheckBox* m_onTop;
    QPushButton* m_button;
    QPushButton* m_startOver;
    QPushButton* m_export;
    QProgressBar* m_progress;
    QLabel* m_advice;
    QLabel* m_summary;
    QStackedWidget* m_pages;
    FrontPlot* m_plot;
    SearchTables* m_tables;

    std::shared_ptr<Session> m_session; ///< Of a search that can go on.
    std::shared_ptr<const search::Findings> m_findings;
    QString m_trouble;
    bool m_isSearching = false;
    Plan m_planAtStart;
};

} // namespace leeway::views
