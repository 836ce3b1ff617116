#pragma once

#include "core/labs/attempt.h"

namespace leeway {
struct Environment;
}

namespace leeway::labs {

/// What is wrong with one step. It is sound if nothing is.
using Problems = std::vector<Error>;

struct Verifier {
    /// For the emulator and the card of this name.
    std::function<Result<Environment>(const std::string& card)> makeEnvironment;
    /// Called as each step is finished, which is then the attempt's current one.
    std::function<void(const Attempt&, const Problems&)> onStep;
};

/// Works through a lab with its solutions and model answers, as a student would. Each step must be done afterwards;
/// its goals must be met neither by the exact kernel nor by the plan that the step before left; its claims must hold;
/// and each question must have a right answer, and refuse its wrong ones.
/// Gives the number of steps with problems. It fails if a workload does not run.
[[nodiscard]] Result<std::size_t> verifyLab(const Lab& lab, const Verifier& verifier, const Control& control = {});

} // namespace leeway::labs
