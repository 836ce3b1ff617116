#include "gpu-backends/emulator/run/launch.h"

#include "gpu-backends/emulator/jit/tier.h"
#include "gpu-backends/emulator/run/block_runner.h"

#include <fmt/core.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>

namespace leeway::emulator {
namespace {

/// The most that any supported card has.
constexpr std::uint64_t maxSharedBytes = 227 << 10;

} // namespace

Location sourceOf(const LaunchContext& context, std::uint32_t instruction) {
    const auto& instructions = context.program.instructions;
    for (std::uint32_t i = instruction + 1; i-- > 0;) {
        const auto chain = context.module.sourceOf(*instructions[i].source, context.code.sourceFiles);
        if (!chain.empty())
            return {chain.front().file, chain.front().line};
    }
    return {context.module.fileName, instructions[instruction].source->line};
}

bool takesTurns(const Program& program) {
    return std::ranges::any_of(program.ops, [](const Op& op) { return op.ordered && op.space <= ptx::Space::Global; });
}

Result<void> checkLaunch(const Program& program, const Launch& launch) {
    const LaunchShape& shape = launch.shape;
    const auto refuse = [&](const std::string& problem) {
        return badInput(launch.where, fmt::format("kernel '{}' {}", shape.kernel, problem));
    };
    if (launch.arguments.size() != program.parameters.size())
        return refuse(
            fmt::format("takes {} arguments, but is given {}", program.parameters.size(), launch.arguments.size()));
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
        if (launch.arguments[i].size() != program.parameters[i].sizeBytes)
            return refuse(fmt::format("takes {} bytes as argument {}, but is given {}", program.parameters[i].sizeBytes,
                                      i + 1, launch.arguments[i].size()));
    if (const auto most = program.kernel->maxThreads; most && shape.block.volume() > *most)
        return refuse(
            fmt::format("has launch bounds of {} threads, but its block has {}", *most, shape.block.volume()));
    if (const auto block = program.kernel->requiredBlock;
        block && *block != std::array{shape.block.x, shape.block.y, shape.block.z})
        return refuse(fmt::format("requires a block of {} × {} × {} threads", (*block)[0], (*block)[1], (*block)[2]));
    if (const auto bytes = program.staticSharedBytes + shape.dynamicSharedBytes; bytes > maxSharedBytes)
        return refuse(
            fmt::format("asks for {} bytes of shared memory, and no card has more than {}", bytes, maxSharedBytes));
    return {};
}

Result<void> runLaunch(const LaunchContext& context, std::span<Observer* const> observers, std::string& printed,
                       const std::function<void(std::uint64_t)>& onBlocksDone) {
    const std::uint64_t blocks = context.sample.empty() ? context.launch.shape.grid.volume() : context.sample.size();
    // Blocks that wait for their turn go one to a batch, or each thread would wait for a whole batch before it.
    const std::uint64_t batchSize = takesTurns(context.program) ? 1 : std::clamp<std::uint64_t>(blocks / 256, 1, 64);
    const std::uint64_t batches = (blocks - 1) / batchSize + 1;
    BlockOrder order(printed);
    std::atomic<std::uint64_t> nextBatch = 0;

    // If there is no core to spare, one thread leaves its own to the compiler: that gains more than interpreting.
    const bool isCrowded = context.tier && std::cmp_greater_equal(observers.size(), tbb::info::default_concurrency());
    const auto takeBatch = [&](std::size_t thread) {
        while (isCrowded && thread == 1 && nextBatch < batches && context.tier->isStillCompiling()) {
        }
        return nextBatch++;
    };

    // Batches are taken in order, so the one that a batch waits for is always running.
    const auto work = [&](std::size_t thread) {
        std::uint64_t batch = takeBatch(thread);
        if (batch >= batches)
            return;
        try {
            BlockRunner runner(context, observers[thread]);
            for (; batch < batches && !order.isAbandoned(batch); batch = takeBatch(thread)) {
                Turn turn(order, batch);
                for (std::uint64_t i = batch * batchSize; i < std::min(blocks, (batch + 1) * batchSize); ++i)
                    if (auto ran = runner.run(context.sample.empty() ? i : context.sample[i], turn); !ran)
                        return order.fail(batch, std::move(ran.error()));
                turn.finish();
                if (thread == 0)
                    onBlocksDone(std::min(blocks, (batch + 1) * batchSize));
            }
            runner.finish();
        } catch (const Abandoned&) {
            return;
        } catch (const std::bad_alloc&) {
            order.fail(batch, failure(ErrorKind::BackendFailure, "the emulator ran out of memory").value());
        }
    };
    tbb::parallel_for(std::size_t{0}, std::min<std::size_t>(observers.size(), batches), work,
                      tbb::simple_partitioner());
    if (order.error())
        return Failure(*order.error());
    return {};
}

} // namespace leeway::emulator
