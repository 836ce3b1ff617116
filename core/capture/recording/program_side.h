#pragma once

#include "core/support/error.h"

#include <cstdint>
#include <optional>

/// What the libraries inside a user's program share with the command that starts it.
namespace leeway::capture {

// The environment's variables.
inline constexpr const char* cardVariable = "LEEWAY_DEVICE"; ///< For a program that Leeway did not start.
inline constexpr const char* threadsVariable = "LEEWAY_THREADS";
inline constexpr const char* folderVariable = "LEEWAY_RECORDING"; ///< Set by Leeway. The card is described there too.
inline constexpr const char* kernelsVariable = "LEEWAY_KERNELS";  ///< One on each line.
inline constexpr const char* firstLaunchVariable = "LEEWAY_FIRST_LAUNCH";
inline constexpr const char* lastLaunchVariable = "LEEWAY_LAST_LAUNCH";

/// Empty, or 0, if the variable is not set.
[[nodiscard]] std::string setting(const char* variable);
[[nodiscard]] std::uint64_t numberSetting(const char* variable);

/// If Leeway started the program, its output goes there line by line, as it would to a terminal.
void showOutputAtOnce();

/// Tells Leeway, or else standard error, and exits with 3. Few programs check every call, so none is left to go on.
[[noreturn]] void endProgram(const Error& error);

template <typename T>
T orEndProgram(Result<T> result) {
    if (!result)
        endProgram(result.error());
    return detail::unwrap(std::move(result));
}

/// Names a function that the stand-in runtime lacks, and its library.
[[nodiscard]] Error unsupportedCall(const std::string& function);
/// The part of CUDA that a function's name says that it belongs to: `cuBLAS`, `the CUDA runtime`.
[[nodiscard]] std::optional<std::string_view> libraryOf(std::string_view function);

/// How a workload names a kernel or a variable of this PTX name. One that belongs to CUDA's own libraries, or that is
/// made for a lambda, has no such name.
[[nodiscard]] std::optional<std::string> workloadNameOf(const std::string& lowered);
/// Whether what a user typed means this kernel. A template's bare name covers its instances.
[[nodiscard]] bool meansKernel(std::string typed, std::string name);

} // namespace leeway::capture
