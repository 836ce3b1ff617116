#pragma once

#include "core/remote/slurm_options.h"

#include <QStringList>

#include <optional>

namespace leeway::views {

/// As `--backend` spells them, the newest first.
[[nodiscard]] QStringList rememberedServers();
void rememberServer(const QString& backend);
void forgetServer(const QString& backend);

/// Nothing until Slurm has been set up. Any thread may ask.
[[nodiscard]] std::optional<SlurmOptions> rememberedSlurm();
void rememberSlurm(const std::optional<SlurmOptions>& options);

} // namespace leeway::views
