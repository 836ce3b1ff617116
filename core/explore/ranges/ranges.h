#pragma once

#include "core/explore/explorer.h"

namespace leeway {

/// A reason to think twice before giving a site's values fewer bits.
struct ValueFlag {
    enum class Kind {
        OverflowsF16, ///< A finite value would round to infinity.
        /// A tenth or more of the values that are not zero lie below `SeenValues::tinyMagnitude`. One that merely
        /// passes near zero has far fewer there.
        UnderflowsF16,
        Accumulator,      ///< It is added to again and again, so that its roundings pile up.
        ReachesAddress,   ///< An index, a pointer's offset or a texture coordinate is made from it.
        ReachesLoopBound, ///< It has a say in how often a loop runs.
        ReachesBarrier,   ///< It has a say in which threads get to a barrier, a shuffle or a vote.
        ReachesBranch,    ///< It decides any other `if`, `switch` or `?:`.
    };
    Kind kind = Kind::OverflowsF16;
    Location where; ///< Of the sum, the address or the condition. The first two kinds have none.
};

/// As JSON spells it: `overflows_f16`.
[[nodiscard]] std::string_view nameOf(ValueFlag::Kind kind);

/// What is known of the values of a variable, an array, a member or a buffer in the baseline.
struct SiteValues {
    /// Of every value written to it, at the size of `[params]`. For a buffer, of what it holds between the steps.
    std::optional<SeenValues> range;
    std::string whyNoRange;
    std::vector<ValueFlag> flags; ///< In the order of their kinds, and at most one of each.

    [[nodiscard]] bool has(ValueFlag::Kind kind) const;
    /// Whether a small change of value could make the kernel fault, hang or do other work.
    [[nodiscard]] bool steersControl() const;
    /// Whether its values do not suit f16 and would suit bf16.
    [[nodiscard]] bool needsBf16() const;
};

struct Ranges {
    std::map<std::string, SiteValues> sites; ///< By id. There is one for each such site that holds numbers.
    /// Why no site has a range, as when the run faulted. The flags that come from the source are still there.
    std::optional<Error> runFailure;
};

/// Runs a marked build of the baseline on the emulator, and follows values through the source. It fails only if it is
/// stopped. The answer is kept for the explorer's life, unless the run passed a `limit` that was given here.
[[nodiscard]] Result<std::shared_ptr<const Ranges>> rangesOf(Explorer::Parts parts, const Control& control = {},
                                                             std::optional<Seconds> limit = {});

/// `overflows f16`, `accumulator`, `reaches an address`.
[[nodiscard]] std::string_view titleOf(ValueFlag::Kind kind);
/// The cause of one of a site's flags and what to do about it, as a sentence.
[[nodiscard]] std::string explain(const ValueFlag& flag, const SiteValues& values);
/// `-3.5 to 1200, nearest to zero 0.0021`, or why there is none.
[[nodiscard]] std::string rangeText(const SiteValues& values);

} // namespace leeway
