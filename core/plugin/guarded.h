#pragma once

#include "core/support/error.h"

#include <exception>

namespace leeway {

/// Calls a plugin's code, and makes an error of whatever it throws.
template <typename Call>
auto guarded(Call call) -> Result<decltype(call())> {
    try {
        return call();
    } catch (const std::exception& error) {
        return badInput({}, std::string("the plugin failed: ") + error.what());
    } catch (...) {
        return badInput({}, "the plugin failed, and gave no reason");
    }
}

} // namespace leeway
