#include "core/advice/costs.h"

#include <algorithm>
#include <set>

namespace leeway {

namespace {

double totalMsOf(const LaunchPerformance& launch) {
    return launch.ms * static_cast<double>(launch.launches);
}

} // namespace

const LaunchPerformance* busiestLaunch(const Variant& variant, std::string_view kernel) {
    const LaunchPerformance* busiest = nullptr;
    if (variant.performance)
        for (const LaunchPerformance& launch : variant.performance->launches)
            if ((kernel.empty() || launch.shape.kernel == kernel) &&
                (!busiest || totalMsOf(launch) > totalMsOf(*busiest)))
                busiest = &launch;
    return busiest;
}

double shareOfRun(const Performance& performance, const LaunchPerformance& launch) {
    double total = 0;
    for (const LaunchPerformance& each : performance.launches)
        total += totalMsOf(each);
    return total > 0 ? totalMsOf(launch) / total : 0;
}

double dramBytesOf(const LaunchPerformance& launch) {
    return launch.memory.dramReadBytes + launch.memory.dramWrittenBytes;
}

std::string_view nameOf(Roofline::Precision precision) {
    constexpr std::array<std::string_view, 4> names{"fp16", "fp32", "fp64", "integer"};
    return names[static_cast<std::size_t>(precision)];
}

Cost& Cost::operator+=(const Cost& other) {
    timeShare += other.timeShare;
    warpInstructions += other.warpInstructions;
    sectors += other.sectors;
    bankConflicts += other.bankConflicts;
    return *this;
}

CodeCosts::CodeCosts(const Variant& variant, const LaunchPerformance& launch) {
    if (!variant.analyses)
        return;
    const auto analysis = std::ranges::find(*variant.analyses, launch.shape.kernel, &KernelAnalysis::name);
    if (analysis == variant.analyses->end() || analysis->instructions.empty())
        return;
    m_analysis = &*analysis;
    // Instructions that share a line of the PTX are matched in order.
    std::multimap<int, Cost> byPtxLine;
    for (const InstructionLoad& load : launch.instructions)
        byPtxLine.emplace(load.ptxLine, Cost{load.timeShare, load.warps, load.sectors, load.bankConflicts});
    for (const KernelAnalysis::Instruction& instruction : analysis->instructions) {
        const auto [first, last] = byPtxLine.equal_range(instruction.ptxLine);
        m_costs.push_back(first == last ? Cost{} : byPtxLine.extract(first).mapped());
    }
    // What is left over lies in the functions that the kernel calls.
    m_fit = byPtxLine.size() < launch.instructions.size() &&
            byPtxLine.lower_bound(analysis->instructions.front().ptxLine) ==
                byPtxLine.upper_bound(analysis->instructions.back().ptxLine);
    if (!m_fit)
        std::ranges::fill(m_costs, Cost{});
}

std::vector<LineCost> CodeCosts::byLine() const {
    std::map<Location, Cost> costs;
    for (std::size_t index = 0; index < m_costs.size(); ++index) {
        std::set<Location> lines;
        for (const Location& where : m_analysis->instructions[index].source)
            if (m_costs[index].warpInstructions > 0 && lines.insert({where.file, where.line}).second)
                costs[{where.file, where.line}] += m_costs[index];
    }
    std::vector<LineCost> lines;
    lines.reserve(costs.size());
    for (const auto& [where, cost] : costs)
        lines.push_back({where, cost});
    std::ranges::stable_sort(lines, std::greater(), [](const LineCost& line) { return line.cost.timeShare; });
    return lines;
}

std::vector<BlockCost> CodeCosts::byBlock() const {
    std::vector<BlockCost> blocks;
    if (!m_fit)
        return blocks;
    for (const KernelAnalysis::Block& block : m_analysis->blocks) {
        BlockCost& cost = blocks.emplace_back();
        for (int index = block.begin; index < block.end; ++index) {
            cost.runs = std::max(cost.runs, m_costs[index].warpInstructions);
            cost.timeShare += m_costs[index].timeShare;
        }
    }
    return blocks;
}

Cost CodeCosts::of(const std::function<bool(const Location&)>& covers) const {
    Cost total;
    for (std::size_t index = 0; index < m_costs.size(); ++index)
        if (std::ranges::any_of(m_analysis->instructions[index].source, std::cref(covers)))
            total += m_costs[index];
    return total;
}

bool CodeCosts::hasCodeOn(const std::function<bool(const Location&)>& covers) const {
    return m_analysis && std::ranges::any_of(m_analysis->instructions, [&](const auto& instruction) {
               return std::ranges::any_of(instruction.source, std::cref(covers));
           });
}

} // namespace leeway
