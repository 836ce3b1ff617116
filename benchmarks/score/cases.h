#pragma once

#include "core/job/job.h"
#include "core/job/job_result.h"
#include "core/model/card.h"

#include <filesystem>

namespace leeway::score {

struct Buffer {
    ScalarType type = ScalarType::F32;
    std::uint64_t elements = 0;
};

/// One measured row, and how to run its kernel. The kernel takes its buffers first, and then its integers.
struct Case {
    std::string file;
    std::string row; ///< As the file has it.
    Card card;
    std::string group; ///< Rows of one file, card and group are of one kernel.
    double measuredMs = 0;
    std::optional<double> measuredJoules;
    std::optional<double> clockMhz;
    double unitsOfLaunch = 1; ///< The measurement is of one unit, such as one load.

    std::string source; ///< In kernels/, without `.cu`.
    std::vector<std::string> macros;
    LaunchShape shape;
    std::vector<Buffer> buffers;
    std::vector<std::int32_t> integers;
    int repeats = 1;
    bool swaps = false;   ///< The first two buffers, after each launch.
    bool isChain = false; ///< The first buffer holds a pointer chase.
};

/// A seeded sample of each data file's rows, file by file.
[[nodiscard]] Result<std::vector<Case>> readCases(const std::filesystem::path& folder, std::uint64_t seed);

/// It lacks only its code.
[[nodiscard]] Job jobOf(const Case& measured);

} // namespace leeway::score
