#pragma once

#include "core/draft/init/kernel_uses.h"

namespace leeway::draft {

/// What bounds the things that vary in a kernel.
struct AtomRanges {
    const KernelUses& uses;
    const Numbers& params;
    /// The count of values from 0 that each thread index, block index and loaded integer takes.
    std::map<Atom, Polynomial> counts;
};

struct Bound {
    Polynomial most;    ///< Fixed.
    bool isSure = true; ///< If not, something in it has no known range, and was taken at its first value.
};

/// The most that a polynomial can be where the guards hold. Of several bounds it gives the least at the present params,
/// and it takes the signs of slopes from those too.
[[nodiscard]] Bound mostOf(const Polynomial& polynomial, const Guards& guards, const AtomRanges& ranges);

} // namespace leeway::draft
