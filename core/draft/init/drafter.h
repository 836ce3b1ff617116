#pragma once

#include "core/explore/explorer.h"

namespace leeway::draft {

struct DraftRequest {
    std::filesystem::path source;
    std::filesystem::path workload; ///< Where the draft is meant to lie. Nothing is written.
    /// A kernel, a template or any instance of one. If empty, the longest kernel, of those that the host launches.
    std::string kernel;
    std::vector<std::string> options; ///< As in a workload.
};

struct KernelChoice {
    std::string name;
    Location where;
    bool isLaunched = false;
};

/// What became of a draft on the emulator, the best first.
enum class Verdict { Runs, NotFinite, WritesNothing, Fails };

struct Drafted {
    std::string text;
    std::string kernel;
    std::vector<KernelChoice> kernels; ///< All that the source has.
    Verdict verdict = Verdict::Runs;
    std::optional<Error> failure; ///< Why it fails.
    int trials = 0;
};

/// Drafts a workload for one kernel, runs it on the emulator, and mends it from what faults. No host code runs.
/// A draft that could not be mended is no error: it is the user's to finish.
[[nodiscard]] Result<Drafted> draftWorkload(const DraftRequest& request, const Environment& environment,
                                            const Control& control = {});
[[nodiscard]] Result<std::vector<KernelChoice>> listKernels(const DraftRequest& request, const Environment& environment,
                                                            const Control& control = {});

/// A sentence on how a draft ran.
[[nodiscard]] std::string describe(const Drafted& drafted);
/// `X.toml` beside `X.cu`, or the first like it that is not there yet.
[[nodiscard]] std::filesystem::path unusedWorkloadPath(const std::filesystem::path& source);

} // namespace leeway::draft
