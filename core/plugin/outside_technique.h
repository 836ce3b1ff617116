#pragma once

#include "core/plugin/include/leeway/plugin.h"
#include "core/technique/technique.h"

namespace leeway {

/// A plugin's technique as one of Leeway's own, which is a `Proposer` too. Refuses one whose options make no sense.
[[nodiscard]] Result<std::shared_ptr<const Technique>>
adoptTechnique(std::shared_ptr<const plugin::Technique> technique, std::string fingerprint);

/// Whether a name begins with a small letter, and goes on with those, digits and the one other character.
[[nodiscard]] bool isPlainName(std::string_view name, char joiner);

} // namespace leeway
