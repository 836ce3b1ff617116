#pragma once

#include "core/source/variable.h"

namespace leeway {

using HolderId = std::uint32_t;

/// What may hold the address of a buffer of numbers or vectors, and names their type: a pointer, a reference or an
/// array of pointers, a cast to one, or a function's result. It lies in host code, or in one of the model's functions.
struct HostHolder {
    /// A call of the runtime that counts the buffer's bytes: `cudaMalloc`, `cudaMemcpy`, `cudaMemset` and their kin.
    struct MemoryCall {
        Span name;
        std::vector<Span> casts; ///< The text that makes its argument a `void*` or a `void**`.

        bool operator==(const MemoryCall&) const = default;
    };
    struct Declarator {
        DeclarationId declaration = 0; ///< Among the host code's.
        std::uint32_t position = 0;
    };

    std::string name; ///< Empty for a cast or a result.
    Location where;
    std::optional<FunctionId> function; ///< Absent in host code.
    std::optional<std::uint32_t> parameter;
    ScalarType number = ScalarType::F32;
    /// Those that must have the same element type, as pointers pass between them. A launch ties nothing.
    std::vector<HolderId> tiedTo;
    std::vector<HolderId> givenBy; ///< Those of them whose values it takes.

    /// Why its elements cannot be of a class that converts to their type. The fields below hold only if this is absent.
    std::optional<Obstacle> obstacle;
    std::vector<Span> types;              ///< Its elements' type, wherever that is spelled for it alone.
    std::optional<Declarator> declarator; ///< Set instead where it shares its declaration.
    std::vector<Span> typeSensitiveReads; ///< Elements that are read where their type decides something.
    std::vector<MemoryCall> memoryCalls;
};

/// A `kernel<<<…>>>(…)` in host code.
struct HostLaunch {
    struct Argument {
        std::vector<HolderId> holders; ///< Those that its value comes from.
        bool hasOtherOrigin = false;   ///< It comes from something else too, which is no null pointer.
        std::optional<Span> span;      ///< Set if it points straight at elements, and is not inside a macro's body.
    };
    struct Spelling {
        Span name;
        Span open;  ///< `<<<`
        Span close; ///< `>>>`
        Span parenthesis;
        std::uint32_t settings = 2; ///< How many it gives between the chevrons.
    };

    std::optional<FunctionId> kernel; ///< Absent for one that the workload does not run.
    std::string kernelName;
    Location where;
    std::vector<Argument> arguments;
    std::optional<Spelling> spelling; ///< Absent inside a macro's body.
};

/// What it takes to write a host function that launches one of the workload's kernels.
struct HostKernel {
    struct Head {
        Span whole; ///< Of the declaration.
        std::optional<Span> templateParameters;
        Span parameters; ///< Between the parentheses.
        bool isDefinition = false;
    };

    FunctionId function = 0;
    std::string name; ///< Without its scope.
    bool isStatic = false;
    std::vector<Head> heads;
    std::vector<std::string> templateParameters;
    std::vector<std::string> parameters;
    std::optional<Obstacle> obstacle; ///< Why no such function can be written.
    /// Where it is named in a way that may launch it, and that cannot be followed.
    std::vector<Location> otherUses;
};

/// How the host code launches the kernels, and how both hold their buffers.
struct HostCode {
    std::vector<HostHolder> holders;
    std::vector<Declaration> declarations; ///< Those that declare a holder among other variables.
    std::vector<HostLaunch> launches;
    std::vector<HostKernel> kernels;
};

} // namespace leeway
