#pragma once

#include "app/gpu_check/manifest.h"
#include "core/job/backend.h"
#include "core/model/prediction.h"

namespace leeway::gpu_check {

/// How one case went on the card, beside what Leeway works out without one.
struct Finding {
    Case subject;
    double difference = 0; ///< Between the card's outputs and the emulator's: the worst output's NRMSE.
    double error = 0;      ///< The same between the card's outputs and those of the baseline on the card.
    DriverFigures driver;  ///< Of the first launch.
    std::optional<MeasuredTime> measured;
    Prediction modelled;
    /// A sentence for each fault, and for each disagreement on outputs, registers or occupancy. Times never count.
    std::vector<std::string> problems;
};

struct Comparison {
    GpuDescription gpu;
    std::string driverVersion; ///< Empty if the host had no nvidia-smi.
    std::vector<Finding> findings;
};

/// Runs the jobs of a packed folder in the emulator, and holds that and the model to the folder's `results/`.
[[nodiscard]] Result<Comparison> compareFolder(const std::filesystem::path& folder, Backend& emulator);

} // namespace leeway::gpu_check
