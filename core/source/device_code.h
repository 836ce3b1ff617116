#pragma once

#include "core/source/span.h"

#include <map>
#include <optional>
#include <vector>

namespace leeway {

/// One reading of one of the user's files by the preprocessor. The first is the main file's.
struct Inclusion {
    struct Directive {
        int line = 0;
        std::optional<std::uint32_t> inclusion; ///< Of the user's file that it read, unless a guard skipped that.
        std::string systemHeader; ///< The name that it gives, if that is of a header of the system or the toolkit.
    };
    FileId file = 0;
    std::vector<Directive> directives;
};

/// A header that was not found. The source was parsed without it.
struct MissingHeader {
    Location where;
    std::string name;
    std::string remedy; ///< "add -Iinc to the workload's 'options'"
};

/// A macro as it was defined when the device code used it.
struct BorrowedMacro {
    std::string name;
    std::string definition; ///< What follows the name in `#define`.
};

/// The part of the user's files that the workload's kernels need, and what it takes to compile that alone.
struct DeviceCode {
    /// Each file with all else turned to spaces, so offsets and lines are unchanged. Its conditions read `#if 0` or
    /// `#if 1`, as they were decided, unless they can turn out otherwise at another size or in another reading.
    std::vector<std::string> texts;
    std::vector<Inclusion> inclusions;
    std::vector<MissingHeader> missingHeaders;

    // NVRTC reads none of the host's headers. These say what it gets in their place.
    std::vector<std::string> toolkitHeaders;      ///< Those that it can compile and that the device code needs.
    std::vector<BorrowedMacro> headerSettings;    ///< The user's macros that headers test, such as `NDEBUG`.
    std::vector<BorrowedMacro> hostMacros;        ///< From the host's headers, or from the compiler.
    std::map<std::string, std::string> hostTypes; ///< The built-in type behind each name such as `int64_t`.

    std::string systemStamp;                         ///< Changes when one of the system's headers that were read does.
    std::map<std::string, std::string> mangledNames; ///< Of the workload's kernels and symbols.
    /// Why Clang refuses the device code, if it does. The model then has its files and signatures, and no more.
    std::optional<Error> refusal;
};

} // namespace leeway
