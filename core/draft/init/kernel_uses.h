#pragma once

#include "core/draft/init/sizes.h"

#include <array>
#include <set>

namespace leeway::draft {

/// Polynomials that are 0 or more at some place in a kernel, by the branches and loops around it.
using Guards = std::vector<Polynomial>;

/// What a kernel and its helpers do with their inputs, in terms of params, thread indices and loop counters.
struct KernelUses {
    /// An access to memory.
    struct Touch {
        Atom root; ///< The pointer that the kernel was passed, or an array.
        Polynomial offsetBytes;
        std::uint64_t bytes = 0;
        std::optional<ScalarType> type;
        bool reads = false;
        bool writes = false;
        bool isFollowed = true; ///< If not, the pointer may have moved further.
        Guards guards;

        bool operator==(const Touch&) const = default;
    };
    struct Loop {
        std::optional<std::size_t> parent;
        std::optional<Polynomial> length; ///< How far its counter goes, if that can be told.
        Polynomial step = 1;
        Guards guards;
        std::size_t nodes = 0; ///< Those of its own, without the loops inside.
    };
    /// Where an integer is loaded from: a root, and the field of its structs.
    using Source = std::pair<Atom, std::string>;
    struct TextureRead {
        ScalarType type = ScalarType::F32;
        std::uint32_t channels = 1;
        std::uint32_t dimensions = 0;
    };

    std::vector<Touch> touches;
    std::vector<Loop> loops;
    std::size_t nodes = 0; ///< Outside all loops.
    std::set<Polynomial> guards;
    std::map<Atom, Polynomial> starts; ///< The first value of each counter, and of other variables that change.
    std::map<Atom, Source> loads;
    std::set<Source> rangeStarts;              ///< They give a loop both its ends, as a sparse matrix's row offsets do.
    std::set<std::string> builtIns;            ///< Those that it reads, as `threadIdx.y`.
    std::array<std::int64_t, 3> tileExtents{}; ///< Of a shared array's axis that `threadIdx` alone indexes; or 0.
    std::map<Atom, TextureRead> textures;
    std::set<Atom> unread; ///< The kernel's parameters that it never names.
};

/// `inputs` gives the kernel's integer parameters and symbols, by their atoms. An atom of `blockDim` or `gridDim` may
/// be among them.
[[nodiscard]] KernelUses findUses(const Syntax& syntax, const std::map<Atom, Polynomial>& inputs);

/// What follows from a condition that holds, or that does not.
void addGuards(const Polynomial& condition, bool holds, Guards& guards);

} // namespace leeway::draft
