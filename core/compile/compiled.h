#pragma once

#include "core/job/kernel.h"
#include "core/source/source_file.h"
#include "core/workload/compile_options.h"

#include <map>

namespace leeway {

enum class Tool { Nvrtc, Nvcc, Ptxas };

/// One translation unit to compile. It holds or stamps all that decides the result, and so is the key to the cache.
struct CompileRequest {
    Tool tool = Tool::Nvrtc;
    std::string name; ///< Of the main file, for messages.
    /// NVRTC reads this before the text. It may precompile it, and so serve other requests that have the same.
    std::string preamble;
    std::string text;
    std::vector<SourceFile> files; ///< For nvcc, which finds them beside the text.
    int architecture = 90;         ///< As in sm_90.
    CompileOptions options;
    std::vector<std::string> kernels; ///< C++ names to make and to look up.
    std::vector<std::string> symbols;
    /// The PTX will do. Where that saves time, the result then has no cubin and no resources.
    bool isDraft = false;
};

struct Compiled {
    std::string ptx;
    std::string cubin;
    std::map<std::string, std::string> loweredNames;  ///< By the request's names. Only NVRTC gives them.
    std::map<std::string, KernelResources> resources; ///< By PTX name.
};

} // namespace leeway
