#pragma once

#include "core/technique/edit.h"

#include <set>

namespace leeway {

// A helper that the host or another kernel also calls is copied, and the copy is changed. The calls that lead to it
// are pointed at the copy, which may mean copying their functions in turn.

enum class Change { Body, Signature };

/// Why a function cannot be changed without also changing code outside the workload, if that is so.
[[nodiscard]] std::optional<Obstacle> obstacleToChanging(FunctionId function, const SourceModel& source,
                                                         Change change = Change::Body);

/// Adds the copies that changing these functions calls for. None of them may have an obstacle.
void addClones(const SourceModel& source, const std::set<FunctionId>& bodies, const std::set<FunctionId>& signatures,
               std::vector<Edit>& edits);

} // namespace leeway
