#pragma once

#include "views/state/explorer_thread.h"

namespace leeway::views {

class NoticeBar;
class Workbench;

/// Writes a report of the open exploration, with an explorer of its own, so that the user can go on working.
class ReportExport : public QObject {
public:
    ReportExport(Workbench& workbench, NoticeBar& notices, EnvironmentFactory makeEnvironment);

    /// Takes the place of any that is still being made.
    void start(const std::filesystem::path& file, const std::string& title);
    [[nodiscard]] bool isBusy() const { return m_isBusy; }

private:
    void showProgress(const QString& text);

    Workbench& m_workbench;
    NoticeBar& m_notices;
    EnvironmentFactory m_makeEnvironment;
    bool m_isBusy = false;
    TaskThread m_thread;
};

} // namespace leeway::views
