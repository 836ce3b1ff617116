#pragma once

#include "core/job/backend.h"
#include "core/source/site.h"
#include "core/technique/plan.h"
#include "core/technique/rewrite.h"
#include "core/technique/technique_info.h"

namespace leeway {

struct BufferFacts;
struct Performance;

/// What is known of one of the baseline's kernels before anything runs.
struct KernelFacts {
    KernelResources resources;
    /// Of its largest block, at either size. Absent if that depends on a value read from the device.
    std::optional<int> blockThreads;
    /// The most registers with which it would reach a higher occupancy, if fewer would help at all.
    std::optional<int> nextStepRegisters;
};

/// By the workload's names. A buffer of structs has none, nor has one with no finite value.
using BufferRanges = std::map<std::string, ValueRange>;

/// The source and the baseline that techniques look at.
struct Facts {
    const SourceModel& source;
    const GpuDescription& gpu;
    const std::map<std::string, KernelFacts>& kernels; ///< By the workload's names.
    const Job* job = nullptr;                          ///< The workload's buffers and steps, once its data is loaded.
    /// What the baseline does when it runs. It is there only for a technique that reads it, and only when a plan is
    /// about to be compiled.
    const Performance* trace = nullptr;
    /// What the buffers hold while the baseline runs. Likewise only for a choice that reads them.
    const BufferRanges* ranges = nullptr;
    const BufferFacts* buffers = nullptr; ///< There whenever the job is.
    const Job* timingJob = nullptr;       ///< `job` at the `[timing]` size, if the workload has one.
};

/// A choice whose sites are all on offer, and whose options are all there and valid.
struct ResolvedChoice {
    Choice choice;
    std::vector<const Site*> sites;

    [[nodiscard]] const std::string& word(std::string_view key) const;
    [[nodiscard]] int number(std::string_view key) const { return std::stoi(word(key)); }
};

using ResourcesByKernel = std::map<std::string, KernelResources>;

/// A way to approximate. It holds no state, and edits no text: it returns rewrites, or says why not.
class Technique {
public:
    virtual ~Technique() = default;

    [[nodiscard]] virtual TechniqueInfo info() const = 0;
    /// Nothing for a kind of site that it does not deal with. `Offer::technique` is filled in by the caller.
    [[nodiscard]] virtual std::optional<Offer> offer(const Facts& facts, const Site& site) const = 0;
    /// One or more forms that give the same results. All are compiled, and the first of those that spill least and
    /// take the fewest registers is kept, unless they are a sweep.
    [[nodiscard]] virtual Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const = 0;
    [[nodiscard]] virtual bool readsTrace() const { return false; }
    /// Such a choice is rewritten again just before it is compiled, so it cannot be a sweep.
    [[nodiscard]] virtual bool readsRanges(const ResolvedChoice&) const { return false; }
    /// What the user should know, now that ptxas has seen the whole plan.
    [[nodiscard]] virtual std::vector<std::string> review(const Facts&, const ResolvedChoice&,
                                                          const ResourcesByKernel&) const {
        return {};
    }
};

/// An offer that declines, naming the obstacle's line if it is not the site's own.
[[nodiscard]] Offer declined(const Site& site, const Obstacle& obstacle);

/// The function that a site is in. The site may not be a buffer.
[[nodiscard]] FunctionId functionOf(const Site& site, const SourceModel& source);

/// A function and all that it calls, directly or not, each once.
[[nodiscard]] std::vector<FunctionId> functionsReachedFrom(FunctionId function, const SourceModel& source);

/// The kernels of the workload that reach a function, by the workload's names.
[[nodiscard]] std::vector<std::string> kernelsReaching(FunctionId function, const SourceModel& source);

/// How many more bytes of static shared memory a function could declare, and still compile in all its kernels.
[[nodiscard]] int spareSharedBytes(FunctionId function, const Facts& facts);

} // namespace leeway
