#include "app/cli/interrupt.h"

#include "app/cli/arguments.h"
#include "core/support/stopping.h"

#include <csignal>
#include <thread>

namespace leeway::cli {

std::stop_token stopOnInterrupt() {
    return stopOnSignals({SIGINT, SIGTERM}, [] {
        std::this_thread::sleep_for(std::chrono::seconds(2));
        std::_Exit(Interrupted);
    });
}

} // namespace leeway::cli
