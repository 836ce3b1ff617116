#include "core/explore/search/quick_builder.h"

#include "core/explore/cap_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

namespace leeway::search {

namespace {

/// So many plans are prepared at once, each of which may hold a copy of the workload's data.
constexpr std::size_t plansAhead = 8;

bool limitsRegisters(const PreparedChoice& choice) {
    return std::ranges::any_of(choice.forms.front().rewrites,
                               [](const Rewrite& one) { return std::holds_alternative<LimitRegisters>(one); });
}

} // namespace

QuickBuilder::QuickBuilder(Explorer& explorer) : m_parts(explorer.parts()), m_ahead(m_parts.environment.cacheFolder) {}

Builder& QuickBuilder::builderFor(const Draft& draft) const {
    return draft.retuning ? draft.retuning->builder() : m_parts.builder;
}

Result<QuickBuilder::Draft> QuickBuilder::draftOf(const Plan& plan, const Control& control) {
    Draft draft{LEEWAY_TRY(m_parts.tuner.retuningFor(plan, control))};
    Tuner& tuner = draft.retuning ? draft.retuning->tuner() : m_parts.tuner;
    draft.choices = LEEWAY_TRY(tuner.prepare(withoutTuning(plan), control));
    if (draft.retuning || !std::ranges::all_of(draft.choices, [&](const PreparedChoice& choice) {
            return choice.forms.size() == 1 || m_settled.contains(choice.resolved.choice);
        }))
        return draft;
    bool isLimited = std::ranges::any_of(draft.choices, limitsRegisters);
    for (PreparedChoice& choice : draft.choices) {
        if (choice.forms.size() == 1)
            continue;
        const Settled& settled = m_settled.at(choice.resolved.choice);
        Form form = choice.forms[std::min(settled.form, choice.forms.size() - 1)];
        if (!std::exchange(isLimited, true))
            form.rewrites.insert(form.rewrites.end(), settled.limits.begin(), settled.limits.end());
        choice.forms = {std::move(form)};
        draft.isShortcut = true;
    }
    return draft;
}

void QuickBuilder::rememberForms(const Draft& draft, const Build& build) {
    Settled settled{build.form};
    const std::vector<Function>& functions = m_parts.builder.source().functions;
    const bool isCapped = build.program.code.ptx.text().find(".maxnreg") != std::string_view::npos ||
                          build.program.code.ptx.text().find(".minnctapersm") != std::string_view::npos;
    for (const KernelFigures& kernel : m_parts.evaluator.plannedFigures(build.program))
        for (FunctionId id = 0; id < functions.size(); ++id)
            if (isCapped && functions[id].kernel && functions[id].kernel->names == std::vector{kernel.name} &&
                kernel.resources.registers < m_parts.builder.baseline().program.resources.at(kernel.name).registers)
                settled.limits.push_back({id, fmt::format("__maxnreg__({})", capOf(kernel))});
    for (const PreparedChoice& choice : draft.choices)
        if (choice.forms.size() > 1)
            m_settled.emplace(choice.resolved.choice, settled);
}

Result<Build> QuickBuilder::finish(const Plan& plan, const Draft& draft, const Control& control) {
    if (plan.empty())
        return m_parts.builder.baseline();
    const auto hasOneForm = [](const PreparedChoice& choice) { return choice.forms.size() == 1; };
    if (!draft.isShortcut && std::ranges::all_of(draft.choices, hasOneForm)) {
        Build build = LEEWAY_TRY(builderFor(draft).compile(draft.choices, control));
        return draft.retuning ? draft.retuning->adopt(std::move(build)) : build;
    }
    if (draft.isShortcut) {
        Result<Build> build = m_parts.builder.compile(draft.choices, control);
        const bool isLimited = std::ranges::any_of(draft.choices, [](const PreparedChoice& choice) {
            return choice.resolved.sites.front()->kind == SiteKind::Kernel && limitsRegisters(choice);
        });
        if (build && (isLimited || std::ranges::all_of(build->program.resources, [](const auto& kernel) {
                          return kernel.second.spillStoreBytes == 0;
                      })))
            return build;
    }
    Build build = LEEWAY_TRY(m_parts.tuner.build(plan, control));
    if (!draft.retuning && std::ranges::none_of(draft.choices, limitsRegisters))
        rememberForms(draft, build);
    return build;
}

Result<void> QuickBuilder::build(std::span<const Plan> plans, const Control& control,
                                 const std::function<Result<void>(std::size_t, Result<Build>)>& use) {
    const std::size_t cores = std::max(2U, std::thread::hardware_concurrency());
    for (std::size_t first = 0, most = std::max(plansAhead, cores); first < plans.size(); first += most) {
        const std::size_t count = std::min(most, plans.size() - first);
        std::vector<Result<Draft>> drafts;
        std::vector<std::vector<CompileRequest>> requests(count);
        for (std::size_t i = 0; i < count; ++i) {
            const Result<Draft>& draft = drafts.emplace_back(draftOf(plans[first + i], control));
            // The first is compiled here, beside the second.
            if (draft && i > 0 && m_parts.environment.cacheFolder && !plans[first + i].empty())
                requests[i] = builderFor(*draft).requestsFor(draft->choices, control).value_or(requests[i]);
        }
        // Whatever goes wrong ahead goes wrong again in `finish`, which says what.
        std::vector<std::promise<void>> ready(count);
        const std::jthread ahead([&](const std::stop_token& stop) {
            for (std::size_t i = 1; i < count;) {
                std::vector<CompileRequest> batch;
                const std::size_t begin = i;
                for (; i < count && batch.size() < cores - 1; ++i)
                    std::ranges::move(requests[i], std::back_inserter(batch));
                if (!stop.stop_requested())
                    std::ignore = m_ahead.compile(batch, {stop});
                for (std::size_t done = begin; done < i; ++done)
                    ready[done].set_value();
            }
        });
        for (std::size_t i = 0; i < count; ++i) {
            for (const auto future = ready[i].get_future(); i > 0 && !control.stop.stop_requested();)
                if (future.wait_for(Seconds(0.02)) == std::future_status::ready)
                    break;
            Result<Build> build =
                drafts[i].and_then([&](const Draft& draft) { return finish(plans[first + i], draft, control); });
            if (control.stop.stop_requested())
                return cancelled();
            LEEWAY_TRY(use(first + i, std::move(build)));
        }
    }
    return {};
}

} // namespace leeway::search
