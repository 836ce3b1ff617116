#include "app/cli/interrupt.h"

#include "app/cli/arguments.h"

#include <csignal>
#include <thread>

namespace leeway::cli {

std::stop_token stopOnInterrupt() {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);

    std::stop_source source;
    std::thread([signals, source]() mutable {
        int received = 0;
        sigwait(&signals, &received);
        source.request_stop();
        std::this_thread::sleep_for(std::chrono::seconds(2));
        std::_Exit(Interrupted);
    }).detach();
    return source.get_token();
}

} // namespace leeway::cli
