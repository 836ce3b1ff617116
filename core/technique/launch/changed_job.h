#pragma once

#include "core/job/job.h"
#include "core/source/source_model.h"
#include "core/technique/launch/launch_change.h"

namespace leeway {

/// A workload's job as a variant runs it. Its steps still speak in values of the declared types.
/// No changed buffer may hold structs.
[[nodiscard]] Job changedJob(Job job, const LaunchChange& change, const SourceModel& source);

/// The kernels that a change adds, named as a workload would name them.
[[nodiscard]] std::vector<std::string> addedKernels(const LaunchChange& change, const SourceModel& source);

/// The outputs of a changed job, in the types of the job that it was made from.
[[nodiscard]] std::map<std::string, Array> declaredOutputs(std::map<std::string, Array> outputs,
                                                           const LaunchChange& change, const Job& declared);

/// For each conversion that a program makes once, the bytes that it reads and writes: one for each changed buffer that
/// starts with data, and one for each that is an output.
[[nodiscard]] std::vector<std::uint64_t> conversionBytes(const LaunchChange& change, const Job& declared);

} // namespace leeway
