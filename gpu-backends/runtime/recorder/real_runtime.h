#pragma once

#include "core/capture/recording/program_side.h"
#include "gpu-backends/runtime/hidden_api.h"

#include <dlfcn.h>

namespace leeway::recorder {

template <typename Function>
Function* findNext(const char* name) {
    void* found = dlsym(RTLD_NEXT, name);
    if (!found)
        capture::endProgram(capture::unsupportedCall(name));
    return reinterpret_cast<Function*>(found);
}

} // namespace leeway::recorder

/// The function of this name in the runtime that the program links behind the recorder: NVIDIA's, or the stand-in.
#define LEEWAY_NEXT(name)                                                                                              \
    [] {                                                                                                               \
        static auto* const next = leeway::recorder::findNext<decltype(name)>(#name);                                   \
        return next;                                                                                                   \
    }()
