#pragma once

#include "core/labs/figures.h"

namespace leeway::labs {

struct Answer {
    std::string text; ///< As typed, or that of the choice.
    int tries = 0;
    bool isAccepted = false;

    bool operator==(const Answer&) const = default;
};

struct StepProgress {
    /// The variant that met the goals, or in a step with none, the one on show. It stays once the step is done.
    std::optional<Observation> result;
    std::map<std::string, Answer> answers; ///< By the question's text.
    std::size_t hintsShown = 0;

    bool operator==(const StepProgress&) const = default;
};

/// All that a student has done in a lab. It goes by titles, so that it outlasts an edit of the lab.
struct LabProgress {
    std::string current;
    std::map<std::string, StepProgress> steps;

    bool operator==(const LabProgress&) const = default;
};

/// None if there is no such file.
[[nodiscard]] Result<LabProgress> loadProgress(const std::filesystem::path& file);
[[nodiscard]] Result<void> saveProgress(const std::filesystem::path& file, const LabProgress& progress);

} // namespace leeway::labs
