#pragma once

#include "core/explore/explorer.h"

#include <QString>

namespace leeway::views {

/// Why some sites cannot be merged, as a sentence, or nothing if they can.
[[nodiscard]] QString whyNotMerge(const Inventory& inventory, std::span<const std::string> sites);

/// The plan with those sites merged with each other and with no others, in a format, or else in the suggested one.
/// Merging rounds them, so it takes the place of their `precision`.
[[nodiscard]] Plan withMerge(const Plan& plan, const Inventory& inventory, std::span<const std::string> sites,
                             const std::string& format = {});

[[nodiscard]] bool areMerged(const Plan& plan, std::span<const std::string> sites);
[[nodiscard]] Plan withoutMerge(const Plan& plan, const Inventory& inventory, std::span<const std::string> sites);

} // namespace leeway::views
