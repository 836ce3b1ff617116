#pragma once

#include "core/support/control.h"
#include "core/support/error.h"

#include <initializer_list>

namespace leeway {

/// Sleeps, unless it is stopped first.
[[nodiscard]] Result<void> pauseFor(Seconds length, const Control& control);

/// Turns the first of some signals into a stop, and then calls `afterwards` on the thread that waited for it.
/// Call it before any other thread starts. The signals stay blocked, in children too.
[[nodiscard]] std::stop_token stopOnSignals(std::initializer_list<int> signals, void (*afterwards)() = nullptr);

} // namespace leeway
