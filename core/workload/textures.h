#pragma once

#include "core/workload/document.h"
#include "core/workload/toml_node.h"

// The argument `{"$texture" = "a", …}`.
namespace leeway {

/// Reads all but the name of its buffer.
[[nodiscard]] Result<TextureSpec> readTexture(const TomlNode& table);

/// Gives it the extents of its buffer, and checks it against what CUDA allows.
[[nodiscard]] Result<Texture> bindTexture(const TextureSpec& spec, const JobBuffer& buffer, const Location& where);

} // namespace leeway
