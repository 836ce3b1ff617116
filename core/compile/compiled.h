#pragma once

#include "core/job/kernel.h"
#include "core/workload/compile_options.h"

#include <map>

namespace leeway {

/// One translation unit to compile. It includes only the toolkit's headers, so it holds all that decides the result.
struct CompileRequest {
    std::string name; ///< Of the main file, for messages.
    std::string text;
    bool isPtx = false;
    int architecture = 90; ///< As in sm_90.
    CompileOptions options;
    std::vector<std::string> kernels; ///< C++ names to make and to look up.
    std::vector<std::string> symbols;
};

struct Compiled {
    std::string ptx;
    std::string cubin;
    std::map<std::string, std::string> loweredNames;  ///< By the request's names.
    std::map<std::string, KernelResources> resources; ///< By PTX name.
};

} // namespace leeway
