#pragma once

#include "core/job/backend.h"

namespace leeway {

/// A card to compile for and to model.
struct Card {
    std::string name; ///< As `--device` spells it.
    GpuDescription gpu;
};

inline constexpr std::string_view defaultCardName = "h100-sxm";

[[nodiscard]] const std::vector<Card>& knownCards();
[[nodiscard]] Result<Card> findCard(std::string_view name);
/// The known card that this is, or else one made of the driver's figures and the nearest known card's rates.
[[nodiscard]] Card cardOf(const GpuDescription& gpu);

} // namespace leeway
