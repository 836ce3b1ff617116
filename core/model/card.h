#pragma once

#include "core/job/backend.h"

namespace leeway {

/// How fast a card works, beyond what its driver tells. Lanes and bytes are for each SM and clock.
struct CardRates {
    double fp64Lanes = 0;
    double fp32Lanes = 0;
    double fp16Lanes = 0; ///< Halves, so an instruction on pairs takes two.
    double integerLanes = 0;
    double integerMultiplyLanes = 0;
    double specialLanes = 0;
    double conversion64Lanes = 0;
    double l1Bytes = 0;
    double l2Bytes = 0;
    double dramGbPerS = 0; ///< What a streaming kernel reaches.
    double l1AndSharedCapacityBytes = 0;
    double sharedLatencyCycles = 0;
    double l1LatencyCycles = 0;
    double l2LatencyCycles = 0;
    double dramLatencyCycles = 0;
    double launchUs = 0; ///< The time of a launch that does next to nothing.
};

/// A card to compile for and to model.
struct Card {
    std::string name; ///< As `--device` spells it.
    GpuDescription gpu;
    CardRates rates;
};

inline constexpr std::string_view defaultCardName = "h100-sxm";

/// The cards of cards/cards.csv.
[[nodiscard]] const std::vector<Card>& knownCards();
/// Upper and lower case are alike.
[[nodiscard]] Result<Card> findCard(std::string_view name);
/// The known card that this is, or else one made of the driver's figures and the nearest known card's rates.
[[nodiscard]] Card cardOf(const GpuDescription& gpu);

} // namespace leeway
