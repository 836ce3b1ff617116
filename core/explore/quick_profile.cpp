#include "core/explore/quick_profile.h"

#include "core/support/stopping.h"

#include <thread>

namespace leeway {

Result<Variant> profileWithin(Seconds limit, Explorer& explorer, const Control& control) {
    std::stop_source stop;
    const std::stop_callback onCancel(control.stop, [&] { stop.request_stop(); });
    const std::jthread timer([&](const std::stop_token& done) {
        if (pauseFor(limit, {done}))
            stop.request_stop();
    });
    return explorer.profile({}, {stop.get_token(), control.onProgress});
}

} // namespace leeway
