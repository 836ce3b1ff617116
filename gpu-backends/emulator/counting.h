#pragma once

#include "gpu-backends/emulator/thread_counter.h"

namespace leeway::emulator {

/// What the blocks of one launch did.
struct Tally {
    Counters counters;
    std::vector<std::uint64_t> warps; ///< For each of the program's instructions.
};

/// Counts launches, one at a time, with an observer for each host thread.
class Counting {
public:
    Counting(std::size_t threads, VectorUnit unit);
    ~Counting();

    [[nodiscard]] std::vector<Observer*> observers() const;
    /// What they have seen since the last call, which must be one launch of `program` that ran to its end.
    [[nodiscard]] Tally take(const Program& program);

private:
    std::vector<std::unique_ptr<ThreadCounter>> m_threads;
};

/// The indices of a program's instructions, in the order of the text.
[[nodiscard]] std::vector<std::size_t> textOrderOf(const Program& program);

} // namespace leeway::emulator
