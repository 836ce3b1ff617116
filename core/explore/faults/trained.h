#pragma once

// Written by scripts/train-faults. Columns are masked, corrupted, crashed and hung.

#include "core/explore/faults/fault_predictor.h"

namespace leeway::trained {

inline constexpr int workloads = 40;
inline constexpr OutcomeRates error{0.134910, 0.146779, 0.034791, 0.009340};
inline constexpr OutcomeRates errorOfGuess{0.198204, 0.195462, 0.151485, 0.010349};

inline constexpr auto weights = std::to_array<std::pair<std::string_view, OutcomeRates>>({
    {"constant", {0.9723, 1.3317, 0.1026, -2.4067}},
    {"predicate", {-0.0779, 2.5850, -0.8797, -1.6274}},
    {"wide integer", {-0.2164, 0.1836, 2.4003, -2.3675}},
    {"float", {1.5494, 1.6467, -2.9266, -0.2695}},
    {"dead", {2.5414, 0.3745, -1.9962, -0.9198}},
    {"address", {1.7431, -2.8144, 3.1648, -2.0935}},
    {"address, wide", {0.3841, 0.1296, -0.4936, -0.0200}},
    {"address, by buffer size", {-2.4650, 5.5361, -1.9902, -1.0808}},
    {"small address", {-0.1308, -0.0408, 0.8091, -0.6375}},
    {"branch", {0.0202, 0.6918, -0.1272, -0.5848}},
    {"branch, predicate", {0.2745, -3.2493, 0.6633, 2.3116}},
    {"loop exit", {-0.4830, -2.1161, 0.0458, 2.5533}},
    {"loop exit, integer", {-2.2639, 0.4974, -2.1644, 3.9309}},
    {"stored", {-0.0439, 1.3629, 0.4942, -1.8132}},
    {"stored, float", {0.9772, 0.1516, -1.3994, 0.2707}},
    {"unrounded, float", {-0.0944, -0.3072, -0.8583, 1.2599}},
    {"staged", {0.6546, 0.4033, 0.4867, -1.5446}},
    {"float, by steps", {0.4472, -0.0376, -0.1440, -0.2657}},
});

} // namespace leeway::trained
