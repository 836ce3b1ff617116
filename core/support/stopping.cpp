#include "core/support/stopping.h"

#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace leeway {

Result<void> pauseFor(Seconds length, const Control& control) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, control.stop, length, [] { return false; });
    return control.stop.stop_requested() ? cancelled() : Result<void>();
}

std::stop_token stopOnSignals(std::initializer_list<int> signals, void (*afterwards)()) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int number : signals)
        sigaddset(&awaited, number);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);

    std::stop_source source;
    std::thread([awaited, source, afterwards]() mutable {
        int received = 0;
        sigwait(&awaited, &received);
        source.request_stop();
        if (afterwards)
            afterwards();
    }).detach();
    return source.get_token();
}

} // namespace leeway
