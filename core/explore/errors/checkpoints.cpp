#include "core/explore/errors/checkpoints.h"

#include "core/job/step_walker.h"
#include "core/support/overloaded.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

namespace leeway {

namespace {

using Op = Expression::Op;

/// A repeat with fewer passes makes no curve.
constexpr std::uint64_t fewPasses = 8;

Expression andEquals(Expression test, std::uint32_t variable, std::uint64_t value) {
    test.terms.insert(
        test.terms.end(),
        {{.op = Op::Variable, .variable = variable}, {.number = static_cast<double>(value)}, {Op::Equal}, {Op::And}});
    return test;
}

/// 0 if it depends on a value that is read.
std::uint64_t countOf(Expression count, const std::map<std::uint32_t, double>& indices) {
    for (Expression::Term& term : count.terms) {
        if (term.op == Op::Variable && !indices.contains(term.variable))
            return 0;
        if (term.op == Op::Variable)
            term = {.number = indices.at(term.variable)};
    }
    const double passes = std::nearbyint(evaluate(count));
    return passes >= 1 && passes <= maxExecutedSteps ? static_cast<std::uint64_t>(passes) : 0;
}

void addNamed(const std::vector<Step>& steps, std::set<BufferIndex>& named) {
    const Overloaded add{[&](const LaunchStep& launch) {
                             for (const Argument& argument : launch.arguments)
                                 for (const Argument::Address& address : argument.addresses)
                                     named.insert(address.buffer);
                         },
                         [&](const RepeatStep& repeat) { addNamed(repeat.steps, named); },
                         [&](const SwapStep& swap) { named.insert({swap.first, swap.second}); },
                         [&](const CopyStep& copy) { named.insert(copy.to); },
                         [&](const FillStep& fill) { named.insert(fill.buffer); },
                         [](const ReadStep&) {}};
    for (const Step& step : steps)
        std::visit(add, step.action);
}

std::string prefixOf(std::uint64_t iteration) {
    return std::to_string(iteration) + ' ';
}

std::uint64_t passesOf(const auto& stretches) {
    return std::accumulate(stretches.begin(), stretches.end(), std::uint64_t{0},
                           [](std::uint64_t sum, const auto& stretch) { return sum + stretch.passes; });
}

} // namespace

Checkpoints::Checkpoints(Job job)
    : m_job(std::move(job)), m_stretches(stretchesIn(m_job.steps, Expression::constant(1))) {}

std::vector<Checkpoints::Stretch> Checkpoints::stretchesIn(std::vector<Step>& steps, const Expression& isCurrent) {
    std::vector<Stretch> stretches;
    for (Step& step : steps) {
        auto* repeat = std::get_if<RepeatStep>(&step.action);
        const std::uint64_t passes = repeat ? countOf(repeat->count, m_indices) : 0;
        if (passes == 0)
            continue;
        if (!repeat->indexVariable)
            repeat->indexVariable = m_job.variableCount++;
        std::vector<Stretch> inner;
        for (std::uint64_t pass = 0; passes < fewPasses && pass < passes; ++pass) {
            m_indices[*repeat->indexVariable] = static_cast<double>(pass);
            std::ranges::move(stretchesIn(repeat->steps, andEquals(isCurrent, *repeat->indexVariable, pass)),
                              std::back_inserter(inner));
        }
        m_indices.erase(*repeat->indexVariable);
        if (passesOf(inner) > passes)
            std::ranges::move(inner, std::back_inserter(stretches));
        else
            stretches.push_back({repeat, passes, isCurrent});
    }
    return stretches;
}

std::uint64_t Checkpoints::iterations() const {
    return passesOf(m_stretches);
}

std::vector<BufferIndex> Checkpoints::touched() const {
    std::set<BufferIndex> named;
    for (const Stretch& stretch : m_stretches)
        addNamed(stretch.repeat->steps, named);
    for (BufferIndex index = 0; index < m_job.buffers.size(); ++index)
        if (!m_job.buffers[index].symbol.empty() && m_job.buffers[index].output)
            named.insert(index);
    return {named.begin(), named.end()};
}

Job Checkpoints::take(std::span<const BufferIndex> buffers, std::span<const std::uint64_t> after) && {
    for (JobBuffer& buffer : m_job.buffers)
        buffer.output = false;
    std::vector<std::pair<RepeatStep*, Step>> added;
    for (const std::uint64_t iteration : after) {
        std::uint64_t pass = iteration - 1;
        auto stretch = m_stretches.begin();
        for (; pass >= stretch->passes; ++stretch)
            pass -= stretch->passes;
        RepeatStep once{andEquals(stretch->isCurrent, *stretch->repeat->indexVariable, pass)};
        for (const BufferIndex index : buffers) {
            const JobBuffer original = m_job.buffers[index];
            once.steps.push_back({CopyStep{index, static_cast<BufferIndex>(m_job.buffers.size())}});
            m_job.buffers.push_back({.name = prefixOf(iteration) + original.name,
                                     .type = original.type,
                                     .shape = original.shape,
                                     .output = true,
                                     .structs = original.structs});
        }
        added.emplace_back(stretch->repeat, Step{std::move(once)});
    }
    // Adding to a repeat moves those inside it, so they are served first.
    const auto serve = [&](const auto& self, std::vector<Step>& steps) -> void {
        for (Step& step : steps) {
            if (auto* repeat = std::get_if<RepeatStep>(&step.action)) {
                self(self, repeat->steps);
                for (auto& [owner, copies] : added)
                    if (owner == repeat)
                        std::exchange(owner, nullptr)->steps.push_back(std::move(copies));
            }
        }
    };
    serve(serve, m_job.steps);
    return std::move(m_job);
}

std::map<std::string, Array> Checkpoints::outputsAfter(std::uint64_t iteration,
                                                       const std::map<std::string, Array>& all) {
    const std::string prefix = prefixOf(iteration);
    std::map<std::string, Array> outputs;
    for (const auto& [name, values] : all)
        if (name.starts_with(prefix))
            outputs[name.substr(prefix.size())] = values;
    return outputs;
}

} // namespace leeway
