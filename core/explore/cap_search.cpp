#include "core/explore/cap_search.h"

#include "core/explore/kernel_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

constexpr int nearMissBytes = 32; ///< One step of allocation.

bool hasForms(const PreparedChoice& choice) {
    return choice.forms.size() > 1;
}

/// The limit goes with the first choice that has several forms, or else the first. Given `form`, each keeps only that.
std::vector<PreparedChoice> withLimit(std::span<const PreparedChoice> choices, const LimitRegisters& limit,
                                      std::optional<std::size_t> form) {
    std::vector<PreparedChoice> capped(choices.begin(), choices.end());
    const auto found = std::ranges::find_if(capped, hasForms);
    for (Form& one : (found == capped.end() ? capped.front() : *found).forms)
        one.rewrites.emplace_back(limit);
    for (PreparedChoice& choice : capped)
        if (form)
            choice.forms = {choice.forms[std::min(*form, choice.forms.size() - 1)]};
    return capped;
}

const OccupancyStep& stepAt(int registers, const KernelFigures& kernel) {
    return *std::ranges::lower_bound(kernel.occupancySteps, registers, {}, &OccupancyStep::maxRegisters);
}

bool limitsRegistersOf(const PreparedChoice& choice, FunctionId kernel) {
    return std::ranges::any_of(choice.forms.front().rewrites, [&](const Rewrite& rewrite) {
        const auto* limit = std::get_if<LimitRegisters>(&rewrite);
        return limit && limit->kernel == kernel;
    });
}

/// The kernels that the choices with several forms reach, and that can take a cap.
std::vector<FunctionId> kernelsToCap(std::span<const PreparedChoice> choices, const SourceModel& source) {
    std::vector<FunctionId> kernels;
    for (FunctionId id = 0; id < source.functions.size(); ++id) {
        const auto& kernel = source.functions[id].kernel;
        if (!kernel || kernel->obstacle || kernel->names.empty())
            continue;
        const std::vector<FunctionId> reached = functionsReachedFrom(id, source);
        const auto isReached = [&](const Site* site) {
            return site->kind != SiteKind::Buffer && std::ranges::count(reached, functionOf(*site, source)) > 0;
        };
        const auto reaches = [&](const PreparedChoice& choice) {
            return hasForms(choice) && std::ranges::any_of(choice.resolved.sites, isReached);
        };
        if (std::ranges::any_of(choices, reaches) &&
            std::ranges::none_of(choices, [&](const PreparedChoice& one) { return limitsRegistersOf(one, id); }))
            kernels.push_back(id);
    }
    return kernels;
}

class CapSearch {
public:
    CapSearch(Builder& builder, const Evaluator& evaluator, const Control& control)
        : m_builder(builder), m_evaluator(evaluator), m_control(control) {}

    Result<Build> run(std::vector<PreparedChoice> choices) {
        const Stopwatch clock;
        Build best = LEEWAY_TRY(m_builder.compile(choices, m_control));
        for (const FunctionId kernel : kernelsToCap(choices, m_builder.source()))
            LEEWAY_TRY(capKernel(kernel, choices, best));
        best.remarks.insert(best.remarks.end(), m_remarks.begin(), m_remarks.end());
        best.wallMs = clock.elapsedMs();
        return best;
    }

private:
    /// Of the kernel's instances, the highest next step: one cap serves them all.
    [[nodiscard]] std::optional<int> nextCap(FunctionId kernel, const Build& build) const {
        const std::vector<std::string>& names = m_builder.source().functions[kernel].kernel->names;
        std::optional<int> cap;
        for (const KernelFigures& figures : m_evaluator.plannedFigures(build.program))
            if (const auto step = nextStepOf(figures); step && std::ranges::count(names, figures.name) > 0)
                cap = std::max(cap.value_or(0), step->maxRegisters);
        return cap;
    }

    /// Nothing unless ptxas keeps to the cap, with no spill and no more local memory than in `before`.
    Result<std::optional<CappedBuild>> compileIfFits(std::span<const PreparedChoice> choices, FunctionId kernel,
                                                     int cap, std::optional<std::size_t> form, const Build& before) {
        std::optional<CappedBuild> capped =
            LEEWAY_TRY(compileCapped(choices, kernel, cap, form, m_builder, m_evaluator, m_control));
        const auto fits = [&](const std::string& name) {
            const KernelResources& now = capped->build.program.resources.at(name);
            return now.registers <= cap && now.spillStoreBytes == 0 &&
                   now.stackBytes <= before.program.resources.at(name).stackBytes;
        };
        if (!capped || !std::ranges::all_of(m_builder.source().functions[kernel].kernel->names, fits))
            return std::nullopt;
        return capped;
    }

    Result<void> capKernel(FunctionId kernel, std::vector<PreparedChoice>& choices, Build& best) {
        std::optional<CappedBuild> capped;
        int kept = 0;
        while (const std::optional<int> cap = nextCap(kernel, capped ? capped->build : best)) {
            const auto form = capped ? std::optional(capped->build.form) : std::nullopt;
            auto next = LEEWAY_TRY(compileIfFits(choices, kernel, *cap, form, best));
            if (!next)
                break;
            capped = std::move(next);
            kept = *cap;
        }
        if (!capped)
            return {};

        std::vector<PreparedChoice> others = choices;
        for (PreparedChoice& choice : others)
            if (hasForms(choice))
                choice.forms = {{}, {}};
        const std::string& name = m_builder.source().functions[kernel].name;
        if (const auto alone = LEEWAY_TRY(compileIfFits(others, kernel, kept, std::nullopt, best))) {
            m_remarks.push_back(fmt::format("{} is exact, spills nothing, and reaches a higher occupancy than this.",
                                            alone->hasLaunchBounds
                                                ? fmt::format("{} on '{}'", alone->limit.attribute, name)
                                                : fmt::format("register-cap:{}:max={}", name, kept)));
            return {};
        }
        choices = withLimit(choices, capped->limit, std::nullopt);
        m_remarks.push_back(fmt::format("The patch also caps '{}' at {} registers, where the cap alone would spill.{}",
                                        name, kept,
                                        capped->hasLaunchBounds ? " Its launch bounds rule out larger blocks." : ""));
        best = std::move(capped->build);
        return {};
    }

    Builder& m_builder;
    const Evaluator& m_evaluator;
    const Control& m_control;
    std::vector<std::string> m_remarks;
};

} // namespace

int capOf(const KernelFigures& kernel) {
    return stepAt(kernel.resources.registers, kernel).maxRegisters;
}

int blocksAt(int cap, const KernelFigures& kernel, const GpuDescription& gpu) {
    const int warps = (kernel.blockThreads + 31) / 32;
    return static_cast<int>(std::lround(stepAt(cap, kernel).fraction * gpu.maxThreadsPerSm / 32 / warps));
}

Result<std::optional<CappedBuild>> compileCapped(std::span<const PreparedChoice> choices, FunctionId kernel, int cap,
                                                 std::optional<std::size_t> form, Builder& builder,
                                                 const Evaluator& evaluator, const Control& control) {
    const auto compile = [&](const LimitRegisters& limit) -> Result<std::optional<CappedBuild>> {
        Result<Build> build = builder.compile(withLimit(choices, limit, form), control);
        if (!build)
            return build.error().kind == ErrorKind::BadInput ? Result<std::optional<CappedBuild>>(std::nullopt)
                                                             : Failure(build.error());
        form = build->form = form.value_or(build->form);
        return CappedBuild{std::move(*build), limit};
    };
    std::optional<CappedBuild> capped = LEEWAY_TRY(compile({kernel, fmt::format("__maxnreg__({})", cap)}));
    const std::vector<std::string>& names = builder.source().functions[kernel].kernel->names;
    if (!capped || names.size() > 1)
        return capped;
    const std::vector<KernelFigures> all = evaluator.plannedFigures(capped->build.program);
    const KernelFigures& figures = *std::ranges::find(all, names.front(), &KernelFigures::name);
    const int spilled = figures.resources.spillStoreBytes;
    if (spilled == 0 || spilled > nearMissBytes ||
        builder.facts().kernels.at(figures.name).blockThreads != figures.blockThreads)
        return capped;
    std::optional<CappedBuild> bounded =
        LEEWAY_TRY(compile({kernel, fmt::format("__launch_bounds__({}, {})", figures.blockThreads,
                                                blocksAt(cap, figures, builder.facts().gpu))}));
    if (!bounded || bounded->build.program.resources.at(figures.name).spillStoreBytes > 0)
        return capped;
    bounded->hasLaunchBounds = true;
    return bounded;
}

Result<Build> compileWithCaps(std::vector<PreparedChoice> choices, Builder& builder, const Evaluator& evaluator,
                              const Control& control) {
    return CapSearch(builder, evaluator, control).run(std::move(choices));
}

} // namespace leeway
