#pragma once

#include "core/job/job.h"

namespace leeway {

/// The steps of one kind, those inside repeats too, in the order written.
template <typename Action>
[[nodiscard]] std::vector<const Action*> actionsOf(std::span<const Step> steps) {
    std::vector<const Action*> found;
    for (const Step& step : steps) {
        if (const auto* action = std::get_if<Action>(&step.action))
            found.push_back(action);
        else if (const auto* repeat = std::get_if<RepeatStep>(&step.action))
            for (const Action* inner : actionsOf<Action>(repeat->steps))
                found.push_back(inner);
    }
    return found;
}

} // namespace leeway
