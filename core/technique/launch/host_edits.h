#pragma once

#include "core/technique/edit.h"
#include "core/technique/launch/launch_change.h"

namespace leeway {

/// What a change of the kernels' interface does to the code that launches them.
struct HostEdits {
    std::vector<Edit> edits;
    std::vector<std::string> findings; ///< For whoever applies the patch, a sentence or two each.
    bool isComplete = true;            ///< Otherwise a finding names a place in the source to change by hand.
};

/// The host's pointers take the stored types where all their uses can be followed. A kernel with any other changed
/// argument, or with another grid, gets a launcher.
[[nodiscard]] HostEdits hostEditsFor(const LaunchChange& change, const SourceModel& source);

} // namespace leeway
