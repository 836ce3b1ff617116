#pragma once

#include "core/job/job_result.h"

namespace leeway {

/// Whether two races are between the same lines of one kernel, in one array. Buffers count as one, since they swap.
[[nodiscard]] bool isSamePair(const Race& one, const Race& other);
/// By kind, and then between warps before within one.
[[nodiscard]] bool isGraver(const Race& one, const Race& other);
/// Keeps a list of one race for each pair, the gravest first. Of two for one pair, the graver or the older stays.
void addRace(std::vector<Race>& races, Race race);

/// `writes`, `updates` or `reads`.
[[nodiscard]] std::string_view verbOf(Race::Action action);
/// `shared 'tile'`, `global 'out'`, `dynamic shared memory`.
[[nodiscard]] std::string memoryText(const Race& race);
/// `k.cu:12 writes and k.cu:14 reads shared 'tile'`.
[[nodiscard]] std::string toString(const Race& race);

} // namespace leeway
