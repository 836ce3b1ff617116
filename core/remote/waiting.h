#pragma once

#include "core/support/control.h"

#include <atomic>
#include <memory>

namespace leeway {

/// Whether a backend reports that it waits for a card, a queue or a connection. The user should see that, whatever the
/// work is otherwise called.
[[nodiscard]] inline bool isWaiting(const Progress& progress) {
    return progress.stage.starts_with("waiting") || progress.stage.starts_with("reconnecting");
}

/// For the parts of work that has reported `own`: it passes on only a backend's waiting, and `own` again once the
/// backend runs. `control` must outlive it.
[[nodiscard]] inline Control showingWaits(const Control& control, Progress own) {
    const auto waits = std::make_shared<std::atomic<bool>>(false);
    return {control.stop, [&control, own = std::move(own), waits](const Progress& progress) {
                if (isWaiting(progress)) {
                    *waits = true;
                    control.report(progress.stage);
                } else if (progress.stage.starts_with("running") && waits->exchange(false)) {
                    control.report(own.stage, own.fraction);
                }
            }};
}

} // namespace leeway
