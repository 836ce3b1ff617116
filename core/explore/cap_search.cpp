#include "core/explore/cap_search.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

bool hasForms(const PreparedChoice& choice) {
    return choice.forms.size() > 1;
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
    Result<std::optional<Build>> compileIfFits(std::span<const PreparedChoice> choices, FunctionId kernel, int cap,
                                               const Build& before) {
        Result<Build> build = m_builder.compile(choices, m_control);
        if (!build && build.error().kind != ErrorKind::BadInput)
            return Failure(build.error());
        const auto fits = [&](const std::string& name) {
            const KernelResources& now = build->program.resources.at(name);
            return now.registers <= cap && now.spillStoreBytes == 0 &&
                   now.stackBytes <= before.program.resources.at(name).stackBytes;
        };
        if (!build || !std::ranges::all_of(m_builder.source().functions[kernel].kernel->names, fits))
            return std::nullopt;
        return std::move(*build);
    }

    Result<void> capKernel(FunctionId kernel, std::vector<PreparedChoice>& choices, Build& best) {
        std::optional<Build> capped;
        int kept = 0;
        while (const std::optional<int> cap = nextCap(kernel, capped ? *capped : best)) {
            const auto form = capped ? std::optional(capped->form) : std::nullopt;
            auto next = LEEWAY_TRY(compileIfFits(withCap(choices, kernel, *cap, form), kernel, *cap, best));
            if (!next)
                break;
            next->form = form.value_or(next->form);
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
        if (LEEWAY_TRY(compileIfFits(withCap(others, kernel, kept), kernel, kept, best))) {
            m_remarks.push_back(fmt::format(
                "register-cap:{}:max={} is exact, spills nothing, and reaches a higher occupancy than this.", name,
                kept));
            return {};
        }
        choices = withCap(choices, kernel, kept);
        m_remarks.push_back(
            fmt::format("The patch also caps '{}' at {} registers, where the cap alone would spill.", name, kept));
        best = std::move(*capped);
        return {};
    }

    Builder& m_builder;
    const Evaluator& m_evaluator;
    const Control& m_control;
    std::vector<std::string> m_remarks;
};

} // namespace

std::optional<OccupancyStep> nextStepOf(const KernelFigures& kernel) {
    std::optional<OccupancyStep> next;
    for (const OccupancyStep& step : kernel.occupancySteps)
        if (step.fraction > kernel.occupancy.fraction)
            next = step;
    return next;
}

std::vector<PreparedChoice> withCap(std::span<const PreparedChoice> choices, FunctionId kernel, int registers,
                                    std::optional<std::size_t> form) {
    std::vector<PreparedChoice> capped(choices.begin(), choices.end());
    const auto found = std::ranges::find_if(capped, hasForms);
    for (Form& one : (found == capped.end() ? capped.front() : *found).forms)
        one.rewrites.emplace_back(LimitRegisters{kernel, fmt::format("__maxnreg__({})", registers)});
    for (PreparedChoice& choice : capped)
        if (form)
            choice.forms = {choice.forms[std::min(*form, choice.forms.size() - 1)]};
    return capped;
}

Result<Build> compileWithCaps(std::vector<PreparedChoice> choices, Builder& builder, const Evaluator& evaluator,
                              const Control& control) {
    return CapSearch(builder, evaluator, control).run(std::move(choices));
}

} // namespace leeway
