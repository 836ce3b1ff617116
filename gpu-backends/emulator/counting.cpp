#include "gpu-backends/emulator/counting.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace leeway::emulator {

Counting::Counting(std::size_t threads, VectorUnit unit) {
    std::generate_n(std::back_inserter(m_threads), threads, [&] { return std::make_unique<ThreadCounter>(unit); });
}

Counting::~Counting() = default;

std::vector<Observer*> Counting::observers() const {
    std::vector<Observer*> observers;
    std::ranges::transform(m_threads, std::back_inserter(observers), [](const auto& thread) { return thread.get(); });
    return observers;
}

Tally Counting::take(const Program& program) {
    Tally tally{.warps = std::vector<std::uint64_t>(program.instructions.size())};
    for (const auto& thread : m_threads) {
        tally.counters += std::exchange(thread->counters, {});
        for (std::size_t i = 0; !thread->segments.empty() && i < program.instructions.size(); ++i) {
            const SegmentCount& count = thread->segments[program.instructions[i].segment];
            tally.warps[i] += count.warps;
            tally.counters.warpInstructions += count.warps;
            tally.counters.threadInstructions += count.threads;
        }
        thread->segments.clear();
    }
    return tally;
}

std::vector<std::size_t> textOrderOf(const Program& program) {
    std::vector<std::size_t> order(program.instructions.size());
    std::iota(order.begin(), order.end(), 0);
    // Instructions on one line are in one function, so their addresses give their order.
    std::ranges::sort(order, {}, [&](std::size_t i) {
        return std::pair(program.instructions[i].source->line, program.instructions[i].source);
    });
    return order;
}

} // namespace leeway::emulator
