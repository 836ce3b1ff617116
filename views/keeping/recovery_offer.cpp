#include "views/keeping/recovery_offer.h"

#include "views/common/wording.h"
#include "views/window/notices.h"

#include <QDateTime>
#include <QLocale>

namespace leeway::views {

namespace {

const char* const recoveryTopic = "recovery";

struct Recovered {
    UnsavedWork work;
    RecoveryFolder folder;
};

Result<Recovered> readAbandoned(const AbandonedWork& abandoned) {
    const RecoveryFolder folder = LEEWAY_TRY(RecoveryFolder::claim(abandoned.folder));
    return Recovered{LEEWAY_TRY(folder.read()), folder};
}

} // namespace

RecoveryOffer::RecoveryOffer(NoticeBar& notices, std::filesystem::path stateFolder, OnRecovered onRecovered)
    : m_notices(notices), m_stateFolder(std::move(stateFolder)), m_onRecovered(std::move(onRecovered)) {}

void RecoveryOffer::look() {
    if (m_stateFolder.empty())
        return;
    m_thread.start([this](const TaskThread::Context& context) {
        context.answer([this, found = abandonedWorkIn(m_stateFolder)] {
            m_found = found;
            post();
        });
    });
}

void RecoveryOffer::withdrawOtherNotices() {
    const bool isOnShow = !m_notices.textOf(recoveryTopic).isEmpty();
    m_notices.withdrawAll();
    if (isOnShow)
        post();
}

void RecoveryOffer::post() {
    m_notices.withdraw(recoveryTopic);
    if (m_found.empty())
        return;
    const AbandonedWork work = m_found.front();
    const QDateTime when = QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(work.when));
    QString text = QString("Leeway did not close properly, and left unsaved work on %1: %2, from %3.")
                       .arg(qs(work.name), counted(work.variants, "variant"),
                            QLocale(QLocale::English).toString(when, "d MMMM 'at' HH:mm"));
    if (m_found.size() > 1)
        text += QString(" There is older work too, from %1.").arg(counted(m_found.size() - 1, "other window"));
    m_notices.post(recoveryTopic,
                   {Notice::Level::Warning,
                    text,
                    {{"Recover", [this, work] { recover(work); }}, {"Discard", [this, work] { discard(work); }}}});
}

void RecoveryOffer::recover(const AbandonedWork& work) {
    m_notices.withdraw(recoveryTopic);
    m_thread.start([this, work](const TaskThread::Context& context) {
        context.answer([this, read = std::make_shared<Result<Recovered>>(readAbandoned(work))] {
            // Moved out, so that the lock has gone before the next look if the work is not taken.
            if (Result<Recovered> recovered = std::move(*read))
                m_onRecovered(std::move(recovered->work), std::move(recovered->folder));
            else
                m_notices.post("file", noticeOf(recovered.error()));
            look();
        });
    });
}

void RecoveryOffer::discard(const AbandonedWork& work) {
    m_notices.withdraw(recoveryTopic);
    m_thread.start([this, work](const TaskThread::Context& context) {
        if (const Result<RecoveryFolder> folder = RecoveryFolder::claim(work.folder))
            folder->remove();
        context.answer([this] { look(); });
    });
}

} // namespace leeway::views
