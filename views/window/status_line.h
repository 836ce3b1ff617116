#pragma once

#include <QStatusBar>

class QLabel;
class QProgressBar;

namespace leeway::views {

class Workbench;

/// The variant's chief figures, each with where it comes from, and the progress of the work in hand.
class StatusLine : public QStatusBar {
public:
    explicit StatusLine(Workbench& workbench);

protected:
    void changeEvent(QEvent* event) override;

private:
    void refresh();

    Workbench& m_workbench;
    QLabel* m_summary;
    QLabel* m_stage;
    QProgressBar* m_progress;
};

} // namespace leeway::views
