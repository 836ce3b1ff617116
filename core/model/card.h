#pragma once

#include "core/job/backend.h"

#include <set>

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
    double tensorLanes = 0; ///< Multiply-adds of halves.
    double sharedBytes = 0;
    double l1Bytes = 0;
    double l2Bytes = 0;
    double dramGbPerS = 0; ///< What a streaming kernel reaches.
    double l1AndSharedCapacityBytes = 0;
    double sharedLatencyCycles = 0;
    double l1LatencyCycles = 0;
    double l2LatencyCycles = 0;
    double l2FarLatencyCycles = 0; ///< Of data that outgrows an SM's own half of L2. 0 if L2 is in one piece.
    double dramLatencyCycles = 0;
    double launchUs = 0; ///< The time of a launch that does next to nothing.
    double powerLimitWatts = 0;
    // Where these are 0, the model takes its own constants.
    double staticWatts = 0;
    double fmaPicojoules = 0;
    double dramPicojoulesPerByte = 0;
};

/// A card to compile for and to model.
struct Card {
    std::string name; ///< As `--device` spells it.
    GpuDescription gpu;
    CardRates rates;
    std::set<std::string, std::less<>> estimated; ///< The figures that are guesses, or were taken from another card.
};

inline constexpr std::string_view defaultCardName = "h100-sxm";

/// The cards of cards/cards.csv.
[[nodiscard]] const std::vector<Card>& knownCards();
/// A card file by its path, or one of the user's cards or a known one by its name, in which case does not matter.
[[nodiscard]] Result<Card> findCard(std::string_view name);
/// The user's card or the known card that this is, or else the driver's figures with the nearest known card's rates.
[[nodiscard]] Card cardOf(const GpuDescription& gpu);

} // namespace leeway
