#pragma once

#include "core/job/kernel.h"

#include <span>

namespace leeway::capture {

/// A number or a pointer in a parameter: the parameter itself, or a field or an element inside it.
struct Slot {
    const Parameter* parameter = nullptr;
    std::uint32_t offsetBytes = 0;
    std::string path; ///< As `p.origin.x`.
    std::string name; ///< The innermost name in the path.
};

/// In the order of the fields and elements.
[[nodiscard]] std::vector<Slot> slotsOf(const Parameter& parameter);

/// The pointers in each element of what a pointer points at.
struct PointerLayout {
    struct Member {
        std::uint32_t offsetBytes = 0;
        Parameter pointer; ///< As a kernel's parameter of its type would be.
    };
    std::uint64_t elementBytes = 0;
    std::vector<Member> members;

    [[nodiscard]] bool fillsElement() const {
        return !members.empty() && members.size() * sizeof(std::uint64_t) == elementBytes;
    }
};

/// A struct that is pointed at from inside another is looked up among those that the kernels and symbols point at.
[[nodiscard]] PointerLayout pointersBehind(const Parameter& pointer, bool isSymbol,
                                           std::span<const KernelSignature> kernels,
                                           std::span<const Parameter> symbols);

} // namespace leeway::capture
