#pragma once

#include "core/job/backend.h"
#include "core/model/card_file.h"

namespace leeway {

/// Runs the microbenchmarks on a backend that has a card, and gives the rows of that card's file: the driver's figures,
/// and then the measured ones. Those of power are left out if the backend measures no energy.
[[nodiscard]] Result<std::vector<CardEntry>> calibrate(Backend& backend, const JobCode& microbenchmarks,
                                                       const RunOptions& options, const Control& control = {});

} // namespace leeway
