#pragma once

namespace leeway::cuda {

/// Holds the card, and answers a `RunnerClient` on standard input and output until that goes.
int serveRunnerRequests();

} // namespace leeway::cuda
