#include "views/model_plots/sides.h"

#include "views/common/theme.h"
#include "views/state/results.h"

namespace leeway::views {

std::vector<PlottedSide> sidesOf(const Results& results) {
    std::vector<PlottedSide> sides;
    if (const LaunchPerformance* launch = results.launchIn(results.exact()))
        sides.push_back({"exact", colours().exact, launch, results.exact()->performance->prediction.timeBand, true});
    if (const LaunchPerformance* launch = results.launchIn(results.variant()); launch && results.hasChoices())
        sides.push_back({"variant", colours().variant, launch, results.variant()->performance->prediction.timeBand});
    return sides;
}

} // namespace leeway::views
