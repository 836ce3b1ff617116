#include "core/source/source_patterns.h"

#include "core/access/first_pass.h"
#include "core/source/thread_walker.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <set>

namespace leeway {

namespace {

constexpr int addressShift = 40;
/// In nodes, for all the launches together and for the least of them. Loops are cut short to keep within it.
constexpr std::uint64_t stepBudget = 3'000'000;
constexpr std::uint64_t leastStepBudget = 300'000;
/// A thread may take this many times its share before the launch is given up.
constexpr std::uint64_t overrun = 16;
constexpr std::uint64_t mostTrips = 1024;
constexpr std::uint64_t leastTrips = 4;
/// A captured workload may have thousands of steps. Then only a few that give one kernel the same buffers are walked.
constexpr std::uint64_t mostLaunchesAllWalked = 500;
constexpr int mostWalksAlike = 8;

/// The lines of the launch steps whose shapes or whole numbers depend on what a `read` step fetches.
struct StepSurvey {
    std::set<std::uint32_t> readVariables;
    std::set<int> linesAfterReads;
    std::uint64_t launches = 0;

    void add(std::span<const Step> steps) {
        const auto isRead = [&](const Expression& expression) {
            return std::ranges::any_of(expression.terms, [&](const Expression::Term& term) {
                return term.op == Expression::Op::Variable && readVariables.contains(term.variable);
            });
        };
        const auto takesRead = [&](const Argument& argument) {
            return std::ranges::any_of(argument.addresses, isRead, &Argument::Address::element) ||
                   std::ranges::any_of(argument.numbers, [&](const Argument::Number& number) {
                       return !isFloat(number.type) && isRead(number.value);
                   });
        };
        for (const Step& step : steps) {
            if (const auto* read = std::get_if<ReadStep>(&step.action)) {
                readVariables.insert(read->variable);
            } else if (const auto* repeat = std::get_if<RepeatStep>(&step.action)) {
                add(repeat->steps);
            } else if (const auto* launch = std::get_if<LaunchStep>(&step.action)) {
                ++launches;
                if (std::ranges::any_of(launch->grid, isRead) || std::ranges::any_of(launch->block, isRead) ||
                    std::ranges::any_of(launch->arguments, takesRead))
                    linesAfterReads.insert(step.where.line);
            }
        }
    }
};

class SourceRun final : public StepTarget {
public:
    SourceRun(const SourceModel& source, const Job& job) : m_source(source), m_syntax(*source.syntax), m_job(job) {
        m_survey.add(job.steps);
    }

    [[nodiscard]] std::uint64_t address(BufferIndex storage) const override {
        return (std::uint64_t{storage} + 1) << addressShift;
    }
    Result<void> copy(BufferIndex, BufferIndex) override { return {}; }
    Result<void> fill(BufferIndex, std::span<const std::byte>) override { return {}; }
    /// Any value will do with which the steps can go on.
    Result<void> read(BufferIndex storage, std::uint64_t, std::span<std::byte> into) override {
        if (const JobBuffer& buffer = m_job.buffers[storage]; !buffer.structs)
            storeScalar(buffer.type, 1, into.data());
        return {};
    }

    Result<void> launch(const Launch& launch) override {
        auto& [walks, last] = m_alike[{launch.shape.kernel, launch.reachable}];
        if (walks++ < mostWalksAlike || m_survey.launches <= mostLaunchesAllWalked)
            last = accessesOf(launch);
        for (const BufferAccess& access : last)
            accesses.emplace_back(access).stepLine = launch.where.line;
        return {};
    }

    std::vector<BufferAccess> accesses;

private:
    std::vector<BufferAccess> accessesOf(const Launch& launch) {
        const auto signature = std::ranges::find(m_source.kernels, launch.shape.kernel, &KernelSignature::name);
        const InstanceId kernel = m_syntax.kernels[signature - m_source.kernels.begin()];
        std::vector<WalkedValue> arguments;
        for (std::size_t at = 0; at < std::min(launch.arguments.size(), signature->parameters.size()); ++at)
            arguments.push_back(decode(signature->parameters[at], std::as_bytes(std::span(launch.arguments[at]))));
        ThreadWalker walker(m_syntax, m_job, kernel, launch.shape, std::move(arguments));
        LaunchTouches touches(m_job, launch.shape);
        std::string doubt = walkProbes(walker, launch.shape, touches) ? "" : "its loops are too long to follow";
        if (m_survey.linesAfterReads.contains(launch.where.line))
            doubt = "the launch depends on a value that a step reads";
        for (const NodeId id : nodesReachedFrom(kernel)) {
            const Syntax::Node& node = m_syntax[id];
            if (node.name && m_syntax.names[*node.name].storage == Syntax::Name::Storage::Shared)
                touches.noteSharedMemory();
            if (node.kind == Syntax::Kind::Jump && node.text == "goto")
                doubt = "the kernel has a goto";
        }

        std::map<std::pair<BufferIndex, bool>, BufferAccess> found;
        for (const LaunchTouches::Found& one : touches.classify())
            found[{one.buffer, one.writes}] = {.fromSource = one.pattern, .doubt = doubt};
        // Without the writes, the results cannot be counted.
        const bool hidesResults =
            std::ranges::any_of(walker.doubts(), [](const auto& one) { return one.first.second; });
        for (auto& [key, access] : found)
            if (hidesResults && !key.second && access.fromSource == AccessPattern::Chunk)
                access.doubt = "it is not known what the kernel writes";
        for (const auto& [key, why] : walker.doubts())
            found[key].doubt = why;
        std::vector<BufferAccess> made;
        made.reserve(found.size());
        for (const auto& [key, access] : found)
            made.push_back({m_job.buffers[key.first].name, launch.shape.kernel, launch.where.line, key.second,
                            access.doubt.empty() ? access.fromSource : std::nullopt, std::nullopt, access.doubt});
        return made;
    }

    WalkedValue decode(const Parameter& parameter, std::span<const std::byte> bytes) {
        if (parameter.kind == Parameter::Kind::Struct) {
            std::map<std::string, WalkedValue>& members = m_structs.emplace_back();
            for (const Parameter& member : parameter.members)
                members[member.name] = decode(member, bytes.subspan(member.offsetBytes));
            return {.members = &members};
        }
        if (parameter.kind == Parameter::Kind::Pointer) {
            std::int64_t address = 0;
            std::memcpy(&address, bytes.data(), sizeof address);
            const std::int64_t region = address >> addressShift;
            return {address - (region << addressShift),
                    region > 0 ? std::optional<BufferIndex>(region - 1) : std::nullopt};
        }
        if (parameter.kind == Parameter::Kind::Bool)
            return {bytes.front() != std::byte{}};
        if (parameter.kind != Parameter::Kind::Scalar || !parameter.type || isFloat(*parameter.type))
            return {};
        const double number = loadScalar(*parameter.type, bytes.data());
        return fits(ScalarType::I64, number) ? WalkedValue{static_cast<std::int64_t>(number)} : WalkedValue{};
    }

    /// All threads cut their loops at the same trip, which one in the middle finds.
    bool walkProbes(ThreadWalker& walker, const LaunchShape& shape, LaunchTouches& touches) const {
        const std::vector<std::uint64_t> blocks = probedBlocks(shape.grid);
        const auto threads = static_cast<std::uint32_t>(shape.block.volume());
        ThreadWalker::Limits limits{mostTrips, std::max(stepBudget / m_survey.launches, leastStepBudget) /
                                                   (threads * blocks.size())};
        LaunchTouches unused(m_job, shape);
        const std::uint32_t pilot = threads / 2 + (shape.block.y > 1 ? shape.block.x / 2 : 0);
        while (limits.trips > leastTrips &&
               !walker.walk(blocks[blocks.size() / 2], std::min(pilot, threads - 1), limits, unused, 0))
            limits.trips /= 2;
        limits.steps *= overrun;
        walker.forgetDoubts();
        std::size_t number = 0;
        for (const std::uint64_t block : blocks)
            for (std::uint32_t thread = 0; thread < threads; ++thread)
                if (!walker.walk(block, thread, limits, touches, number++))
                    return false;
        return true;
    }

    [[nodiscard]] std::vector<NodeId> nodesReachedFrom(InstanceId kernel) const {
        std::vector<InstanceId> instances{kernel};
        std::vector<NodeId> nodes;
        for (std::size_t at = 0; at < instances.size(); ++at) {
            for (const NodeId id : m_syntax.within(m_syntax.instances[instances[at]].body)) {
                nodes.push_back(id);
                if (const auto callee = m_syntax[id].callee; callee && std::ranges::count(instances, *callee) == 0)
                    instances.push_back(*callee);
            }
        }
        return nodes;
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Job& m_job;
    StepSurvey m_survey;
    std::map<std::pair<std::string, std::vector<BufferIndex>>, std::pair<int, std::vector<BufferAccess>>> m_alike;
    std::deque<std::map<std::string, WalkedValue>> m_structs;
};

} // namespace

std::vector<BufferAccess> patternsInSource(const SourceModel& source, const Job& job) {
    if (!source.syntax)
        return {};
    Job pass = firstPassOf(job);
    for (const KernelSignature& kernel : source.kernels)
        pass.code.loweredNames.emplace(kernel.name, kernel.name);
    SourceRun run(source, pass);
    // An error in the steps is for a run to report.
    std::ignore = walkSteps(pass, run);
    return std::move(run.accesses);
}

} // namespace leeway
