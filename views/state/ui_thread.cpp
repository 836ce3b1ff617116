#include "views/state/ui_thread.h"

#include <QObject>

#include <mutex>

namespace leeway::views {

void callOnUiThread(QObject& receiver, std::function<void()> call) {
    // Qt's queue orders the two threads as well, but with a lock that ThreadSanitizer cannot see.
    static std::mutex handOver;
    const std::scoped_lock lock(handOver);
    auto take = [call = std::move(call)] {
        handOver.lock();
        handOver.unlock();
        call();
    };
    QMetaObject::invokeMethod(&receiver, std::move(take), Qt::QueuedConnection);
}

} // namespace leeway::views
