#pragma once

#include "core/model/card.h"

#include <filesystem>

namespace leeway::capture {

/// A program as its user would build and start it.
struct UserProgram {
    std::vector<std::string> buildWords; ///< Source files and flags, as on nvcc's command line.
    std::vector<std::string> arguments;
    std::filesystem::path folder; ///< Where it is built and run; the current one if empty.
    std::filesystem::path input;  ///< Its standard input, which is otherwise empty.
    std::optional<Seconds> timeLimit;
};

/// What its CUDA calls go to.
struct Runtime {
    Card card;
    bool isReal = false; ///< NVIDIA's, on this machine's GPU. Otherwise the stand-in.
    int threads = 0;     ///< The stand-in's; 0 is one for each core.
};

enum class Stream { Build, Output, Errors };

/// Hears what the compiler and the program write, as they write it, on the thread that does the work.
using Listener = std::function<void(Stream, std::string_view)>;

} // namespace leeway::capture
