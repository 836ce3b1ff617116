#include "core/explore/occupancy/planner.h"

#include "core/explore/cap_search.h"
#include "core/explore/kernel_figures.h"
#include "core/explore/occupancy/candidates.h"
#include "core/explore/occupancy/verdict.h"
#include "core/explore/tuner.h"
#include "core/model/performance.h"
#include "core/support/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace leeway {

namespace {

using Candidates = std::vector<Candidate>;

// Each kernel has about so many compilations. A step that can be left out is, unless it leaves room for the rest.
constexpr int mostCompilations = 30;
constexpr int forMerging = 8; ///< The chosen plan's forms, with and without a cap.
constexpr int forRivals = 5;
constexpr int otherForms = 3;
constexpr std::size_t mostCaps = 4;

/// Under a cap, ptxas has been seen to find about this share of a kernel's registers by reordering alone.
constexpr double foundByPtxas = 0.25;

double savingOf(std::span<const Candidate> candidates) {
    return std::transform_reduce(candidates.begin(), candidates.end(), 0.0, std::plus(),
                                 [](const Candidate& one) { return one.registers / 2; });
}

std::string textOf(std::span<const Candidate> candidates) {
    return choicesText(planOf({}, candidates));
}

/// Whether it is the plan's own fault, so that the search can go on.
bool endsOnlyThePlan(const Error& error) {
    return error.kind != ErrorKind::Cancelled && error.kind != ErrorKind::BackendFailure;
}

class Planner {
public:
    Planner(Explorer& explorer, const OccupancyGoal& goal, const Stopwatch& clock, const Control& control)
        : m_explorer(explorer), m_parts(explorer.parts()), m_goal(goal), m_clock(clock), m_outer(control),
          m_control{control.stop} {}

    Result<KernelSearch> search(const std::string& kernel, const Plan& base) {
        m_search = {.kernel = kernel, .start = LEEWAY_TRY(evaluate(base))};
        m_base = m_search.start.plan;
        m_before = m_parts.builder.compilations();
        m_start = m_search.figuresIn(m_search.start);

        std::optional<std::string> obstacle = obstacleToGaining();
        if (obstacle) {
            for (const Site* site : mergeableSitesOf(m_explorer, kernel))
                for (const char* format : {"f16", "bf16"})
                    addPruned(m_search.pruned, *obstacle, textOf(std::array{Candidate{site->id, format}}));
        } else {
            obstacle = LEEWAY_TRY(findMerge());
            LEEWAY_TRY(addRivals());
        }
        m_search.evaluated = static_cast<int>(m_compiled.size());
        m_search.compilations = compilations();
        judge(m_search, *obstacle);
        return std::move(m_search);
    }

private:
    [[nodiscard]] int compilations() const { return static_cast<int>(m_parts.builder.compilations() - m_before); }
    [[nodiscard]] bool hasTime() const { return !m_goal.timeLimit || m_clock.elapsed() < *m_goal.timeLimit; }
    [[nodiscard]] bool canSpend(int more) const {
        return hasTime() && compilations() + more + forRivals <= mostCompilations;
    }
    [[nodiscard]] FunctionId function() const { return m_parts.builder.source().kernelFunctionOf(m_search.kernel); }

    Result<Variant> evaluate(const Plan& plan) {
        Variant variant = LEEWAY_TRY(m_explorer.evaluate(plan, m_control));
        variant.outputs.clear();
        return variant;
    }

    /// Why no plan at all could gain.
    [[nodiscard]] std::optional<std::string> obstacleToGaining() const {
        if (function() == m_parts.builder.source().functions.size())
            return "its source cannot be rewritten";
        if (m_start.resources.spillStoreBytes > 0)
            return std::nullopt;
        if (m_start.occupancy.fraction >= 1)
            return "its occupancy is full already";
        if (!nextStepOf(m_start))
            return fmt::format("its occupancy is limited by {}, and fewer registers would not raise it",
                               m_start.occupancy.limitedBy == Limiter::SharedMemory
                                   ? "shared memory"
                                   : nameOf(m_start.occupancy.limitedBy));
        std::uint64_t blocks = 0;
        if (m_search.start.performance)
            for (const LaunchPerformance& launch : m_search.start.performance->launches)
                if (launch.shape.kernel == m_search.kernel)
                    blocks = std::max(blocks, launch.shape.grid.volume());
        const int slots = m_parts.environment.card.gpu.smCount * m_start.occupancy.blocksPerSm;
        if (blocks > 0 && blocks <= static_cast<std::uint64_t>(slots))
            return fmt::format("its grid of {} cannot fill the card's {} slots for blocks even now; if real runs are "
                               "larger, give their size in [timing]",
                               blocks, slots);
        return std::nullopt;
    }

    /// Whether merging so many could at best reach a step beyond `from`.
    [[nodiscard]] bool mayGain(std::span<const Candidate> merged, const KernelFigures& from) const {
        const std::optional<OccupancyStep> step = nextStepOf(from);
        const double least = m_start.resources.registers * (1 - foundByPtxas) - savingOf(merged);
        return savingOf(merged) > 0.5 && (from.resources.spillStoreBytes > 0 || (step && least <= step->maxRegisters));
    }

    /// Sets `merged`, or says why not.
    Result<std::string> findMerge() {
        m_outer.report("finding who holds the registers");
        const Build build =
            m_base.empty() ? m_parts.builder.baseline() : LEEWAY_TRY(m_parts.tuner.build(m_base, m_control));
        const Candidates candidates =
            LEEWAY_TRY(findCandidates(m_explorer, build, m_search.kernel, m_search.pruned, m_control));
        if (!mayGain(candidates, m_start)) {
            std::string reason = "the floats at its peak hold too few registers to reach the next step";
            for (const Candidate& candidate : candidates)
                addPruned(m_search.pruned, reason, textOf({&candidate, 1}));
            return reason;
        }

        // Each kind of variable is added only if it takes the kernel a step further than the kinds before it.
        Candidates admitted;
        std::vector<Candidates> gainers; // Each reaches further than the one before.
        Reach reach{m_start};
        for (auto first = candidates.begin(); first != candidates.end();) {
            const std::span<const Candidate> kind(
                first, std::ranges::upper_bound(candidates, first->harm, {}, &Candidate::harm));
            first += std::ssize(kind);
            if (!mayGain(candidates, reach.kernel)) {
                addPruned(m_search.pruned, "no further step is in reach", textOf(kind));
                continue;
            }
            const std::size_t before = admitted.size();
            LEEWAY_TRY(admit(kind, admitted));
            if (admitted.size() == before)
                continue;
            // More merging can cost registers, so the kinds that gained nothing are left out at first.
            Candidates lean = gainers.empty() ? Candidates() : gainers.back();
            lean.insert(lean.end(), admitted.begin() + static_cast<std::ptrdiff_t>(before), admitted.end());
            if (mayGain(lean, reach.kernel) && LEEWAY_TRY(climb(lean, reach)))
                gainers.push_back(lean);
            if (lean != admitted && mayGain(admitted, reach.kernel) && LEEWAY_TRY(climb(admitted, reach)))
                gainers.push_back(admitted);
        }
        if (gainers.empty())
            return !hasTime()                   ? "the time limit passed"
                   : mayGain(admitted, m_start) ? "no form reaches the next step without spilling"
                                                : "too few of its variables can be rounded within the error budget";
        const Candidates& chosen = gainers.back();
        const Candidates fewest = LEEWAY_TRY(fewestThatFit(chosen, reach));
        // More occupancy is not always faster, so the user also sees what the least harmful variables give.
        if (gainers.size() > 1 && hasTime())
            LEEWAY_TRY(tryMerging(gainers.front()));
        LEEWAY_TRY(tryMerging(fewest));
        if (fewest != chosen && (!m_search.merged || gainsOn(reach.kernel, m_search.figuresIn(*m_search.merged))))
            LEEWAY_TRY(tryMerging(chosen));
        return "a cap alone does as much";
    }

    /// The best that has been compiled.
    struct Reach {
        KernelFigures kernel;
        std::optional<std::size_t> form;
    };

    /// One compilation for each form, or only for `form`. Nothing if none of them compiles.
    Result<std::optional<Reach>> compileAt(const Candidates& merged, std::optional<int> cap,
                                           std::optional<std::size_t> form) {
        const std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(merged));
        const auto reachOf = [&](const Build& build) {
            const std::vector<KernelFigures> kernels = m_parts.evaluator.plannedFigures(build.program);
            return std::optional(Reach{*std::ranges::find(kernels, m_search.kernel, &KernelFigures::name), build.form});
        };
        if (cap) {
            const std::optional<CappedBuild> capped = LEEWAY_TRY(
                compileCapped(choices, function(), *cap, form, m_parts.builder, m_parts.evaluator, m_control));
            return capped ? reachOf(capped->build) : std::nullopt;
        }
        const Result<Build> build = m_parts.builder.compile(choices, m_control);
        if (!build && !endsOnlyThePlan(build.error()))
            return Failure(build.error());
        return build ? reachOf(*build) : std::nullopt;
    }

    /// Lowers a cap step by step for as long as that gains, and says whether it did. A kernel that spills under its own
    /// limit keeps that. The first merge goes the way that `--apply` does, so that running it compiles nothing new.
    Result<bool> climb(const Candidates& merged, Reach& reach) {
        m_outer.report("compiling the forms of a merge");
        bool gained = false;
        const auto take = [&](const std::optional<Reach>& next) {
            if (!next || !gainsOn(next->kernel, reach.kernel))
                return false;
            reach = *next;
            return gained = true;
        };
        std::optional<std::size_t> form = reach.form;
        if ((!form || reach.kernel.resources.spillStoreBytes > 0) && canSpend(1 + forMerging))
            take(LEEWAY_TRY(compileAt(merged, std::nullopt, std::nullopt)));
        while (canSpend(1 + forMerging) && reach.kernel.resources.spillStoreBytes == 0) {
            const std::optional<OccupancyStep> step = nextStepOf(reach.kernel);
            if (!step)
                break;
            bool fits = take(LEEWAY_TRY(compileAt(merged, step->maxRegisters, form)));
            // Other variables may call for another form.
            if (!fits && !gained && form && canSpend(otherForms + forMerging))
                fits = take(LEEWAY_TRY(compileAt(merged, step->maxRegisters, std::nullopt)));
            if (!fits)
                break;
            form = reach.form;
        }
        return gained;
    }

    /// Adds those of a group that keep the error within the budget, halving the group where all of it does not.
    Result<void> admit(std::span<const Candidate> group, Candidates& admitted) {
        if (!canSpend(1 + forMerging)) {
            addPruned(m_search.pruned, "the search had spent its compilations or its time", textOf(group));
            return {};
        }
        Candidates all = admitted;
        all.insert(all.end(), group.begin(), group.end());
        m_outer.report("checking errors");
        const Result<std::optional<double>> error = errorOf(all);
        if (!error && !endsOnlyThePlan(error.error()))
            return Failure(error.error());
        if (error && *error && **error <= m_goal.maxError) {
            admitted = std::move(all);
        } else if (group.size() > 1) {
            LEEWAY_TRY(admit(group.first(group.size() / 2), admitted));
            LEEWAY_TRY(admit(group.subspan(group.size() / 2), admitted));
        } else if (group.front().mayNeedRange && group.front().format == "f16") {
            Candidate wider = group.front();
            wider.format = "bf16";
            LEEWAY_TRY(admit({&wider, 1}, admitted));
        } else {
            m_search.rejected.push_back(fmt::format("With '{}' merged too, {}.", group.front().site,
                                                    !error    ? "the run fails: " + error.error().message
                                                    : !*error ? "the output is not finite"
                                                              : fmt::format("the error is {:.2g} %", **error * 100)));
        }
        return {};
    }

    /// All forms give the same results, so the plainest serves.
    Result<std::optional<double>> errorOf(const Candidates& merged) {
        std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(merged));
        for (PreparedChoice& choice : choices)
            choice.forms = {choice.forms.back()};
        const Build build = LEEWAY_TRY(m_parts.builder.compile(choices, m_control));
        return worstErrorOf(scoreAgainst(LEEWAY_TRY(m_parts.evaluator.yardsticks(m_control)),
                                         LEEWAY_TRY(m_parts.evaluator.outputsOf(build.program, m_control))));
    }

    Result<std::vector<PreparedChoice>> prepare(const Candidates& merged) {
        m_compiled.insert(textOf(merged));
        return m_parts.tuner.prepare(planOf(m_base, merged), m_control);
    }

    /// Builds it as `--apply` would, and keeps it if it is the best so far.
    Result<void> tryMerging(const Candidates& merged) {
        m_outer.report("running the merge");
        m_compiled.insert(textOf(merged));
        Variant variant = LEEWAY_TRY(evaluate(planOf(m_base, merged)));
        const KernelFigures& kernel = m_search.figuresIn(variant);
        const bool isWithin = variant.figures.error && *variant.figures.error <= m_goal.maxError;
        if (isWithin && gainsOn(kernel, m_search.merged ? m_search.figuresIn(*m_search.merged) : m_start)) {
            if (!m_search.milder)
                m_search.milder = std::move(m_search.merged);
            m_search.merged = std::move(variant);
        } else if (!isWithin) {
            m_search.rejected.push_back(textOf(merged) + " is over the budget.");
        }
        return {};
    }

    /// The shortest head of the list that still reaches as far as all of it, by halving.
    Result<Candidates> fewestThatFit(const Candidates& all, const Reach& reach) {
        const auto headOf = [&](std::size_t count) {
            return Candidates(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(count));
        };
        const int cap = capOf(reach.kernel);
        // The kinds before the last were not enough.
        std::size_t least = std::ranges::lower_bound(all, all.back().harm, {}, &Candidate::harm) - all.begin() + 1;
        std::size_t enough = all.size();
        while (least < enough && canSpend(1 + forMerging)) {
            const Candidates head = headOf((least + enough) / 2);
            std::optional<Reach> fewer;
            m_outer.report("leaving variables out");
            if (m_start.resources.registers * (1 - foundByPtxas) - savingOf(head) > cap)
                addPruned(m_search.pruned, "it frees too few registers to reach that step", textOf(head));
            else
                fewer = LEEWAY_TRY(compileAt(head, cap, reach.form));
            if (fewer && !gainsOn(reach.kernel, fewer->kernel) && gainsOn(fewer->kernel, m_start))
                enough = head.size();
            else
                least = head.size() + 1;
        }
        return headOf(enough);
    }

    /// A cap at each step up to the merge's and for as long as none spills, and the other two ways to the merge's step.
    Result<void> addRivals() {
        const std::optional<OccupancyStep> next = nextStepOf(m_start);
        if (!next)
            return {};
        const int target = std::min(next->maxRegisters,
                                    m_search.merged ? capOf(m_search.figuresIn(*m_search.merged)) : next->maxRegisters);
        const std::string& site = std::ranges::find_if(m_parts.builder.sites(), [&](const Site& one) {
                                      return one.kind == SiteKind::Kernel && one.node == function();
                                  })->id;
        const auto capAt = [&](int cap, const char* spill) {
            return Choice{"register-cap", {site}, {{"max", std::to_string(cap)}, {"spill", spill}}};
        };
        std::vector<int> caps;
        for (const OccupancyStep& step : m_start.occupancySteps)
            if (step.fraction > m_start.occupancy.fraction)
                caps.insert(caps.begin(), step.maxRegisters);
        for (const int cap : caps) {
            if (cap < target && (m_search.rivals.empty() || compilations() + 3 > mostCompilations ||
                                 m_search.figuresIn(m_search.rivals.back()).resources.spillStoreBytes > 0))
                break;
            const bool hasRoom = m_search.rivals.size() + 1 < mostCaps && compilations() + 3 <= mostCompilations;
            if (cap <= target || m_search.rivals.empty() || hasRoom)
                LEEWAY_TRY(addRival(capAt(cap, "local")));
        }
        const int blocks = blocksAt(target, m_start, m_parts.environment.card.gpu);
        LEEWAY_TRY(addRival({"launch-bounds", {site}, {{"blocks", std::to_string(blocks)}}}));
        return addRival(capAt(target, "shared"));
    }

    Result<void> addRival(const Choice& choice) {
        if (!hasTime()) {
            addPruned(m_search.pruned, "the search had spent its compilations or its time", toString(choice));
            return {};
        }
        m_outer.report("running the exact rivals");
        Plan plan = m_base;
        plan.push_back(choice);
        if (const Result<Plan> resolved = m_explorer.resolve(plan); !resolved) {
            addPruned(m_search.pruned, resolved.error().message, toString(choice));
            return {};
        }
        m_compiled.insert(toString(choice));
        Result<Variant> rival = evaluate(plan);
        if (!rival && !endsOnlyThePlan(rival.error()))
            return Failure(rival.error());
        if (rival)
            m_search.rivals.push_back(std::move(*rival));
        else
            m_search.rejected.push_back(fmt::format("{} fails: {}.", toString(choice), rival.error().message));
        return {};
    }

    Explorer& m_explorer;
    Explorer::Parts m_parts;
    const OccupancyGoal& m_goal;
    const Stopwatch& m_clock;
    const Control& m_outer;
    Control m_control; ///< Without reports, which would hide the planner's own stages.

    KernelSearch m_search;
    Plan m_base;
    KernelFigures m_start;
    std::size_t m_before = 0;
    std::set<std::string> m_compiled;
};

} // namespace

Result<std::vector<KernelSearch>> reachNextStep(Explorer& explorer, const OccupancyGoal& goal, const Control& control) {
    const Stopwatch clock;
    std::vector<std::string> kernels;
    for (const KernelFigures& kernel : LEEWAY_TRY(explorer.inspectKernels({}, control)))
        kernels.push_back(kernel.name);
    if (!goal.kernel.empty() && std::ranges::count(kernels, goal.kernel) == 0)
        return badInput({explorer.exploration().workloadPath},
                        fmt::format("the workload launches no kernel '{}'", goal.kernel),
                        suggestName(goal.kernel, kernels));
    if (!goal.kernel.empty())
        kernels = {goal.kernel};

    Plan base = LEEWAY_TRY(explorer.resolve(goal.base));
    const Builder& builder = explorer.parts().builder;
    const auto isSearched = [&](const std::string& id) {
        const Site& site = *std::ranges::find(builder.sites(), id, &Site::id);
        return std::ranges::any_of(kernelsReaching(functionOf(site, builder.source()), builder.source()),
                                   [&](const std::string& name) { return std::ranges::count(kernels, name) > 0; });
    };
    for (Choice& choice : base)
        if (choice.technique == "merge" || choice.technique == "register-cap" || choice.technique == "launch-bounds")
            std::erase_if(choice.sites, isSearched);
    std::erase_if(base, [](const Choice& choice) { return choice.sites.empty(); });

    std::vector<KernelSearch> searches;
    for (const std::string& kernel : kernels) {
        Result<KernelSearch> search = Planner(explorer, goal, clock, control).search(kernel, base);
        if (!search)
            return Failure(explorer.located(search.error()));
        base = search->best.plan;
        searches.push_back(std::move(*search));
    }
    return searches;
}

} // namespace leeway
