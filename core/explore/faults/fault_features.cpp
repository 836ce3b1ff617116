#include "core/explore/faults/fault_features.h"

#include "core/job/job_check.h"
#include "core/job/step_walker.h"
#include "core/ptx/values.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace leeway {
namespace {

using OperandKind = ptx::Operand::Kind;

enum End {
    Address,      ///< In global memory.
    SmallAddress, ///< In shared, local or constant memory.
    Branch,
    LoopExit,
    Stored,    ///< It decides what global memory gets, or where.
    Unrounded, ///< The same, less what is rounded away.
    Staged,    ///< It goes to shared or local memory, or to another function, where it is not followed.
    EndCount,
};

/// The chance that a flipped bit comes to each end.
using Reach = std::array<double, EndCount>;

constexpr double keptByChoice = 0.5;
constexpr double keptByRounding = 0.9;
constexpr double keptByLoop = 0.7;

bool isGlobal(const ptx::Instruction& access) {
    return std::ranges::all_of(access.modifiers(), [](std::string_view modifier) {
        return ptx::spaceNamed(modifier).value_or(ptx::Space::Global) == ptx::Space::Global;
    });
}

/// The share of an operand's bits that show in the result.
double keptBits(const ptx::Instruction& instruction, bool isPredicate) {
    const std::vector<ptx::Type> types = instruction.types();
    if (types.empty())
        return 1;
    const int bits = std::clamp(ptx::bitsOf(types[0]), 1, 64);
    const ptx::Operand& last = instruction.operands.back();
    const bool isConstant = last.kind == OperandKind::Integer;
    if (instruction.is({"and", "or"}) && isConstant && !isPredicate) {
        const double set = std::popcount(last.value << (64 - bits)) / static_cast<double>(bits);
        return instruction.mnemonic() == "and" ? set : 1 - set;
    }
    if (instruction.is({"shl", "shr"}) && isConstant)
        return std::max(0.0, 1 - static_cast<double>(last.value) / bits);
    if (instruction.mnemonic() == "cvt" && types.size() >= 2 && !ptx::isFloat(types[0]))
        return ptx::isFloat(types[1]) ? keptByChoice : std::min(1.0, static_cast<double>(bits) / ptx::bitsOf(types[1]));
    if (instruction.mnemonic() == "selp")
        return isPredicate ? 1 : keptByChoice;
    return instruction.is({"and", "or", "min", "max", "set", "setp", "bfe", "prmt"}) ? keptByChoice : 1;
}

/// A sum of floats, or a conversion to a narrower one.
bool rounds(const ptx::Instruction& instruction) {
    const std::vector<ptx::Type> types = instruction.types();
    if (types.empty() || !ptx::isFloat(types.front()))
        return false;
    return instruction.is({"add", "sub", "fma", "mad"}) ||
           (instruction.mnemonic() == "cvt" && ptx::bitsOf(types.front()) < ptx::bitsOf(types.back()));
}

class Follower {
public:
    Follower(const ptx::Function& function, std::vector<std::uint64_t> threads)
        : m_function(function), m_threads(std::move(threads)), m_cfg(ptx::buildCfg(function)) {
        std::vector<ptx::Step> steps;
        steps.reserve(function.instructions.size());
        for (const ptx::Instruction& instruction : function.instructions)
            steps.push_back({ptx::registersUsed(instruction), instruction.guard.has_value()});
        m_values = ptx::findValues(steps, m_cfg.blocks);
        m_reach.resize(m_values.values.size());
        std::vector<int> latestFirst(m_reach.size());
        std::iota(latestFirst.begin(), latestFirst.end(), 0);
        std::ranges::stable_sort(latestFirst, std::greater(), [&](int value) {
            return std::pair(m_values.values[value].at, !m_values.values[value].isJoin);
        });
        // Chances only grow, and a way round a loop adds nothing to the way that leaves it out, so this ends.
        while (std::exchange(m_hasGrown, false))
            for (const int value : latestFirst)
                follow(value);
    }

    /// The registers that an instruction writes, with how far each reaches.
    [[nodiscard]] std::map<std::uint32_t, Reach> resultsOf(std::uint32_t instruction) const {
        std::map<std::uint32_t, Reach> results;
        for (const int value : m_values.written[instruction])
            results[m_values.values[value].reg] = m_reach[value];
        return results;
    }

private:
    [[nodiscard]] std::optional<int> loopAt(int instruction) const {
        return m_cfg.blocks[m_cfg.blockAt(instruction)].loop;
    }

    void raise(int value, const Reach& reach, double share) {
        for (int end = 0; end < EndCount; ++end) {
            m_hasGrown |= reach[end] * share > m_reach[value][end];
            m_reach[value][end] = std::max(m_reach[value][end], reach[end] * share);
        }
    }

    /// Takes in what a value's uses reach, and passes it back to the values that meet in it.
    void follow(int index) {
        const ptx::Values::Value& value = m_values.values[index];
        const std::optional<int> loop = loopAt(value.at);
        const auto made = static_cast<double>(std::max<std::uint64_t>(m_threads[value.at], 1));
        for (const int use : value.reads) {
            // Within one loop, a use that runs less often than the value is made misses the rest.
            const auto used = static_cast<double>(m_threads[use]);
            raise(index, through(use, value.reg), std::min(1.0, loopAt(use) == loop ? used / made : used));
        }
        Reach carried = m_reach[index];
        if (value.isJoin && loop && m_cfg.loops[*loop].header == m_cfg.blockAt(value.at))
            carried[Unrounded] *= keptByLoop;
        for (const int source : value.joined)
            if (source != ptx::Values::undefined)
                raise(source, carried, 1);
    }

    [[nodiscard]] bool leavesLoop(int branch) const {
        const ptx::Cfg::Block& block = m_cfg.blocks[m_cfg.blockAt(branch)];
        return block.loop && std::ranges::any_of(block.successors, [&](int next) {
                   return !std::ranges::binary_search(m_cfg.loops[*block.loop].blocks, next);
               });
    }

    /// How far a flipped bit of a register gets by way of one instruction that reads it.
    [[nodiscard]] Reach through(int use, std::uint32_t reg) const {
        const ptx::Instruction& instruction = m_function.instructions[use];
        Reach reach{};
        if (instruction.is({"bra", "brx", "ret", "exit"})) {
            reach[leavesLoop(use) ? LoopExit : Branch] = 1;
            return reach;
        }
        for (const int result : m_values.written[use])
            for (int end = 0; end < EndCount; ++end)
                reach[end] = std::max(reach[end], m_reach[result][end]);
        const bool stores = instruction.is({"st", "atom", "red", "cp", "stmatrix"}) || instruction.has("store");
        if (stores && isGlobal(instruction))
            reach[Stored] = reach[Unrounded] = 1;
        else if (stores || instruction.mnemonic() == "call")
            reach[Staged] = 1;
        if (instruction.addressesBy(reg)) {
            reach[isGlobal(instruction) ? Address : SmallAddress] = 1;
            return reach;
        }
        const bool isPredicate = m_function.registers[reg].type == ptx::Type::Pred;
        const double kept = instruction.operands.empty() ? 1 : keptBits(instruction, isPredicate);
        for (double& chance : reach)
            chance *= kept;
        // What chooses between good addresses makes no bad one, and a clamp makes few.
        const double wild = isPredicate || instruction.is({"rem", "set", "setp"}) ? 0
                            : instruction.is({"min", "max"})                      ? keptByChoice
                                                                                  : 1;
        reach[Address] *= wild;
        reach[SmallAddress] *= wild;
        if (rounds(instruction))
            reach[Unrounded] *= keptByRounding;
        return reach;
    }

    const ptx::Function& m_function;
    std::vector<std::uint64_t> m_threads; ///< By instruction.
    ptx::Cfg m_cfg;
    ptx::Values m_values;
    std::vector<Reach> m_reach; ///< By value.
    bool m_hasGrown = true;
};

/// Of the whole job, on a logarithmic scale on which 1 is very large.
struct JobScale {
    double bufferSize = 0;
    double steps = 0;
};

JobScale scaleOf(const Job& job) {
    std::uint64_t largest = 1;
    for (const JobBuffer& buffer : job.buffers)
        largest = std::max(largest, sizeInBytes(buffer));
    double steps = 0;
    for (const Step& step : job.steps)
        steps += leastSteps(step);
    return {std::log2(static_cast<double>(largest)) / 32, std::min(1.0, std::log2(std::max(steps, 1.0)) / 8)};
}

FaultFeatures describeResult(const ptx::Instruction& instruction, ptx::Type type, const Reach& reach,
                             const JobScale& scale) {
    const std::vector<ptx::Type> types = instruction.types();
    const double predicate = type == ptx::Type::Pred;
    const double isFloat = type != ptx::Type::Pred && !types.empty() && ptx::isFloat(types[0]);
    const double integer = 1 - predicate - isFloat;
    const double wide = integer * (ptx::bitsOf(type) > 32);
    return {1,
            predicate,
            wide,
            isFloat,
            1 - std::ranges::max(reach),
            reach[Address],
            reach[Address] * wide,
            reach[Address] * scale.bufferSize,
            reach[SmallAddress],
            reach[Branch],
            reach[Branch] * predicate,
            reach[LoopExit],
            reach[LoopExit] * integer,
            reach[Stored],
            reach[Stored] * isFloat,
            reach[Unrounded] * isFloat,
            reach[Staged],
            isFloat * scale.steps};
}

} // namespace

FeaturesByResult faultFeaturesOf(const Job& job, const ptx::Module& module,
                                 std::span<const FaultOutcomes::Executed> profile) {
    std::map<std::uint32_t, std::vector<std::uint64_t>> threads;
    for (const FaultOutcomes::Executed& executed : profile) {
        std::vector<std::uint64_t>& counts = threads[executed.at.function];
        counts.resize(module.functions[executed.at.function].instructions.size() + 1);
        counts[executed.at.instruction] = executed.threads;
    }
    std::map<std::uint32_t, Follower> followers;
    for (auto& [function, counts] : threads)
        followers.try_emplace(function, module.functions[function], std::move(counts));

    const JobScale scale = scaleOf(job);
    FeaturesByResult features;
    for (const FaultOutcomes::Executed& executed : profile) {
        if (executed.targets == 0)
            continue;
        const ptx::Function& function = module.functions[executed.at.function];
        for (const auto& [reg, reach] : followers.at(executed.at.function).resultsOf(executed.at.instruction))
            features[{executed.at, reg}] = describeResult(function.instructions[executed.at.instruction],
                                                          function.registers[reg].type, reach, scale);
    }
    return features;
}

} // namespace leeway
