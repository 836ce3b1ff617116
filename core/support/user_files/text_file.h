#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

namespace leeway {

/// Whether the bytes start with the byte-order mark of UTF-16.
[[nodiscard]] bool isUtf16(std::string_view bytes);
/// Without the byte-order mark of UTF-8.
[[nodiscard]] std::string_view withoutByteOrderMark(std::string_view text);

/// A file of UTF-8, without its byte-order mark.
[[nodiscard]] Result<std::string> readTextFile(const std::filesystem::path& path, std::uintmax_t maxBytes);

/// The separator that a table names in a first line such as `sep=;`, which Excel reads.
[[nodiscard]] std::optional<char> declaredSeparator(std::string_view table);

} // namespace leeway
