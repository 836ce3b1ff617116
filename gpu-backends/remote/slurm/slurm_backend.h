#pragma once

#include "core/job/backend.h"
#include "core/remote/slurm_options.h"

#include <memory>

namespace leeway {

/// Runs jobs as Slurm job arrays, in the emulator or on the nodes' cards, with the `sbatch` of this machine. A stop
/// cancels the arrays. For GPUs it first waits for one task, to learn the card. It has no tracer.
///
/// The timed jobs of a batch run in one task, on one card. To spread them, repeat the baseline: the batch is cut after
/// each copy of its last timed job, so `a, baseline, b, baseline` is two tasks' work. Other jobs each go their own way.
[[nodiscard]] Result<std::shared_ptr<Backend>> makeSlurmBackend(const SlurmOptions& options,
                                                                const Control& control = {});

} // namespace leeway
