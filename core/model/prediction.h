#pragma once

#include <string_view>

namespace leeway {

/// What can bound a launch.
enum class Bound {
    Latency,
    Issue,
    Fp64,
    Fp32,
    Fp16,
    Integer,
    Conversions,
    SpecialFunctions,
    Tensor,
    L1Bandwidth,
    BankConflicts,
    Atomics,
    Spills,
    L2Bandwidth,
    DramBandwidth,
    BlockDispatch,
    LaunchOverhead,
};

/// In a few words that can follow "bound by": "DRAM bandwidth".
[[nodiscard]] std::string_view nameOf(Bound bound);

/// The model's figures for all the steps of a job. A band is a ratio: the true figure is expected between the model's
/// divided by it and the model's multiplied by it.
struct Prediction {
    double ms = 0;
    double timeBand = 1;
    double joules = 0;
    double energyBand = 1;
    Bound bound = Bound::Latency; ///< Of the launches that take most of the time.
    bool readSass = false;        ///< Otherwise the machine code was guessed from the PTX.
};

} // namespace leeway
