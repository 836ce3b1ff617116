#pragma once

#include "plugins/storage/buffer_group.h"

namespace leeway {

/// Stores the buffers of a choice, and those that must change with them, in the type that its `to` names.
/// The form's one rewrite is a `LaunchChange`, with an entry for each group. The composer adds its headers.
[[nodiscard]] Result<Form> storedForm(const Facts& facts, const ResolvedChoice& choice);

} // namespace leeway
