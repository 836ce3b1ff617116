#pragma once

#include "core/job/backend.h"
#include "core/remote/ssh_address.h"

#include <memory>

namespace leeway {

/// The waits before each new connection after one is lost. A batch that loses one more than these fails.
inline constexpr std::array reconnectPauses{Seconds(0), Seconds(1), Seconds(4), Seconds(10), Seconds(20)};

/// Runs jobs on a server's first card, through the user's `ssh` and a copy of the `leeway-cuda-runner` that lies beside
/// the running program. Fails, saying what to do, if it cannot log in without a prompt or the server has no card.
[[nodiscard]] Result<std::shared_ptr<Backend>> makeSshBackend(const SshAddress& address, const Control& control = {},
                                                              std::span<const Seconds> pauses = reconnectPauses);

} // namespace leeway
