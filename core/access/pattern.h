#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace leeway {

/// How a kernel indexes a buffer, after Nugteren's algorithmic species. An iteration is the work for one place in the
/// output, however many of them a thread does. A pixel's channels count as one element.
enum class AccessPattern : std::uint8_t {
    Element,       ///< One element for each iteration.
    Neighbourhood, ///< A window that moves by less than its size.
    Chunk,         ///< Several elements, which are no window.
    Full,          ///< All iterations read the same elements.
    Shared,        ///< Several threads write one element, or the writes are atomic.
};

[[nodiscard]] std::string_view nameOf(AccessPattern pattern);

/// How one launch step reads a buffer, or writes it.
struct BufferAccess {
    std::string buffer;
    std::string kernel;
    int stepLine = 0;
    bool writes = false;
    std::optional<AccessPattern> fromSource;
    std::optional<AccessPattern> traced;
    std::string doubt; ///< Why the source cannot tell, as a clause.

    /// The trace has the last word.
    [[nodiscard]] std::optional<AccessPattern> pattern() const { return traced ? traced : fromSource; }
    [[nodiscard]] bool isDisputed() const { return fromSource && traced && fromSource != traced; }
    bool operator==(const BufferAccess&) const = default;
};

/// Those from the source, with what a trace found. Steps that use a buffer alike are listed once.
[[nodiscard]] std::vector<BufferAccess> checkedAgainst(std::vector<BufferAccess> fromSource,
                                                       std::span<const BufferAccess> traced);

[[nodiscard]] std::vector<BufferAccess> accessesTo(std::string_view buffer, std::span<const BufferAccess> all);

/// What a pattern rests on, as a clause: `from the source, and the trace agrees`.
[[nodiscard]] std::string basisOf(const BufferAccess& access);
/// For a student: which kernel does what to the buffer, and how that is known.
[[nodiscard]] std::string describe(const BufferAccess& access);
/// `neighbourhood` or `element → shared`, with the reads first. `?` marks what is unknown or disputed.
[[nodiscard]] std::string summaryOf(std::span<const BufferAccess> accesses);

} // namespace leeway
