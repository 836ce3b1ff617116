#pragma once

#include "core/model/performance.h"

#include <QString>

// What the views of one launch have in common.
namespace leeway::views {

class Results;

/// Why the results have no launch to show, or nothing if they are yet to come.
[[nodiscard]] QString whyNoLaunch(const Results& results);
/// Rich text for a TermLabel, in place of costs that do not fit the code on show.
[[nodiscard]] QString otherCodeNote();
/// The baseline's launch while a variant's is on show, to compare that with. Otherwise null.
[[nodiscard]] const LaunchPerformance* launchToCompare(const Results& results);
/// Rich text for a TermLabel, for results that have a launch: `(modelled; time ±18 %)`.
[[nodiscard]] QString modelledNote(const Results& results);

} // namespace leeway::views
