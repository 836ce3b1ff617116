#pragma once

#include "core/model/card.h"

namespace leeway::testing {

/// Small enough for the emulator, and with no two figures alike, so that a mix-up shows.
inline Card smallCard() {
    Card card = findCard("h100-sxm").value();
    card.gpu.name = "Small Card";
    card.gpu.smCount = 2;
    card.gpu.l2Bytes = 1 << 20;
    CardRates& rates = card.rates;
    rates.fp64Lanes = 4;
    rates.fp32Lanes = 96;
    rates.fp16Lanes = 150;
    rates.integerMultiplyLanes = 32;
    rates.integerLanes = 56;
    rates.specialLanes = 12;
    rates.conversion64Lanes = 2;
    rates.sharedBytes = 80;
    rates.l1Bytes = 64;
    rates.l2Bytes = 24;
    rates.dramGbPerS = 40;
    rates.sharedLatencyCycles = 27;
    rates.l1LatencyCycles = 44;
    rates.l2LatencyCycles = 210;
    rates.l2FarLatencyCycles = 0;
    rates.dramLatencyCycles = 640;
    rates.launchUs = 3;
    rates.staticWatts = 18;
    rates.fmaPicojoules = 7;
    rates.dramPicojoulesPerByte = 110;
    return card;
}

} // namespace leeway::testing
