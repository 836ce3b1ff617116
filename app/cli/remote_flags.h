#pragma once

#include "app/wiring/wiring.h"

namespace CLI {
class App;
}

namespace leeway::cli {

/// Adds `--backend`, and the flags of the slurm backend, which are refused without it.
void addBackendFlags(CLI::App& command, EnvironmentRequest& request);

} // namespace leeway::cli
