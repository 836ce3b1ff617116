#include "core/explore/quick_profile.h"

#include <condition_variable>
#include <thread>

namespace leeway {

Result<Variant> profileWithin(Seconds limit, Explorer& explorer, const Control& control) {
    std::stop_source stop;
    const std::stop_callback onCancel(control.stop, [&] { stop.request_stop(); });
    const std::jthread timer([&](const std::stop_token& done) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any().wait_for(lock, done, limit, [] { return false; });
        stop.request_stop();
    });
    return explorer.profile({}, {stop.get_token(), control.onProgress});
}

} // namespace leeway
