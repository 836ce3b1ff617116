#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace leeway::capture {

using BufferId = std::uint32_t;

/// A whole number that may grow evenly with the indices of the repeats around it.
struct Affine {
    std::int64_t base = 0;
    std::vector<std::int64_t> slopes; ///< One for each repeat, from the innermost out.
};

/// A step, split into what may differ between the passes of a repeat and what may not.
struct Action {
    enum class Kind {
        Launch, ///< `form` stands for the kernel and all else that is fixed.
        Load,   ///< The host gives a buffer the data `form`.
        Copy,   ///< From the first buffer to the second.
        Swap,
        Repeat, ///< Its number is the count.
    };
    Kind kind = Kind::Launch;
    std::uint32_t form = 0;
    std::vector<BufferId> buffers;
    std::vector<Affine> numbers;
    std::vector<Action> body;
};

struct Folded {
    std::vector<Action> actions;
    /// For each buffer, the one that has its contents after all the swaps.
    std::vector<BufferId> finalPlaces;
};

/// Finds the repeats in a list of actions. What it gives does exactly the same. From pass to pass numbers may grow
/// evenly, and buffers may change places with others of the same kind.
[[nodiscard]] Folded fold(std::vector<Action> actions, std::span<const std::uint32_t> kindsOfBuffers);

} // namespace leeway::capture
