#include "views/performance/launch_text.h"

#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/state/results.h"

namespace leeway::views {

QString whyNoLaunch(const Results& results) {
    const SharedVariant& variant = results.onSide();
    if (!variant || !variant->analyses)
        return {};
    return variant->performance ? qs(results.kernel()) + " is never launched at the size that is timed."
                                : "The model has no figures for this variant, as the emulator did not run it.";
}

QString otherCodeNote() {
    return dimmed("No costs: macros make other code at the [timing] size. <tt>leeway profile</tt> has its lines.");
}

const LaunchPerformance* launchToCompare(const Results& results) {
    return results.showsVariant() ? results.launchIn(results.exact()) : nullptr;
}

QString modelledNote(const Results& results) {
    return dimmed("(") + term("modelled") + dimmed(";&nbsp;time") +
           bandTerm(results.onSide()->performance->prediction.timeBand) + dimmed(")");
}

} // namespace leeway::views
