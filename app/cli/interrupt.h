#pragma once

#include <stop_token>

namespace leeway::cli {

/// Turns Ctrl-C and SIGTERM into a stop, so that children are killed and scratch folders removed on the way out.
/// If that takes more than a moment, the program ends anyway. Call it before any thread starts.
[[nodiscard]] std::stop_token stopOnInterrupt();

} // namespace leeway::cli
