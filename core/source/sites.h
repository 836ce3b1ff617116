#pragma once

#include "core/source/site.h"
#include "core/source/source_model.h"

#include <span>

namespace leeway {

/// The sites of a source, in order of file and position, each with the shortest id that is complete.
[[nodiscard]] std::vector<Site> listSites(const SourceModel& source);

/// The sites that a name in a choice can mean: its id, or a shorter or longer form of that.
[[nodiscard]] std::vector<const Site*> matchSites(std::string_view name, std::span<const Site> sites,
                                                  const SourceModel& source);

/// For a remark: `line 7`, `lines 7, 9 and maths.cuh:3`. The places may repeat, and be in any order.
[[nodiscard]] std::string linesText(std::vector<Location> places, const SourceModel& source);

} // namespace leeway
