#pragma once

#include "core/explore/keeping/recovery.h"
#include "views/state/task_thread.h"

namespace leeway::views {

class NoticeBar;

/// Offers, in a notice, the work that windows have left without closing: the newest first, and then the next.
class RecoveryOffer : public QObject {
public:
    using OnRecovered = std::function<void(UnsavedWork, RecoveryFolder)>;
    RecoveryOffer(NoticeBar& notices, std::filesystem::path stateFolder, OnRecovered onRecovered);

    /// Looks in the state folder, off the UI thread, and posts the notice if there is anything.
    void look();
    /// Withdraws every notice but this one, which concerns no open file.
    void withdrawOtherNotices();

private:
    void post();
    void recover(const AbandonedWork& work);
    void discard(const AbandonedWork& work);

    NoticeBar& m_notices;
    std::filesystem::path m_stateFolder;
    OnRecovered m_onRecovered;
    std::vector<AbandonedWork> m_found;
    TaskThread m_thread;
};

} // namespace leeway::views
