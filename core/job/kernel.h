#pragma once

#include "core/job/scalar.h"

#include <cstdint>
#include <string>
#include <vector>

namespace leeway {

/// A kernel's parameter, or a field or element inside one.
struct Parameter {
    enum class Kind {
        Scalar,
        Bool,
        Pointer,
        Struct,
        Array,
        Untyped, ///< Known from PTX alone, which does not tell signed from unsigned or a pointer from an integer.
    };
    std::string name;
    std::string typeName; ///< As the source spells it.
    Kind kind = Kind::Scalar;
    /// A scalar's type, or that of the elements pointed at (f32 for `float4*`) where they all have one.
    std::optional<ScalarType> type;
    std::uint32_t offsetBytes = 0; ///< Within the struct or array that holds it.
    std::uint32_t sizeBytes = 0;
    /// A struct's fields; an array's first element, which stands for all; or the struct that a pointer points at,
    /// unless the pointer is itself inside one that is pointed at.
    std::vector<Parameter> members;
    /// For a struct that is pointed at, its qualified names: its own, and those of the typedefs that led to it.
    std::vector<std::string> structNames;
    bool isVector = false; ///< One of CUDA's vector types, such as `float4` or `half2`.
};

struct KernelSignature {
    std::string name; ///< As the workload names it.
    std::vector<Parameter> parameters;
};

/// What ptxas says that a kernel needs.
struct KernelResources {
    int registers = 0;
    int spillStoreBytes = 0;
    int spillLoadBytes = 0;
    int stackBytes = 0;
    int staticSharedBytes = 0;
    int barriers = 0;

    bool operator==(const KernelResources&) const = default;
};

} // namespace leeway
