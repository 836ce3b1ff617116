#pragma once

#include "core/support/error.h"
#include "core/support/files.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace leeway::testing {

/// The value of a result that must have one. Otherwise the test fails with the error's text.
template <typename T>
T must(Result<T> result) {
    if (!result)
        throw std::runtime_error(toString(result.error()));
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// The text of a result's error, as the command line prints it.
template <typename T>
std::string errorOf(const Result<T>& result) {
    return result ? "(no error)" : toString(result.error());
}

inline std::filesystem::path sourcePath(const std::filesystem::path& relative) {
    return LEEWAY_SOURCE_DIR / relative;
}

} // namespace leeway::testing
