#include "core/compile/nvrtc.h"

#include "core/compile/tool_log.h"
#include "core/install/cuda_toolkit.h"

#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <memory>
#include <mutex>
#include <shared_mutex>

namespace leeway {

namespace {

#define LEEWAY_NVRTC_FUNCTIONS(X)                                                                                      \
    X(nvrtcAddNameExpression)                                                                                          \
    X(nvrtcCompileProgram)                                                                                             \
    X(nvrtcCreateProgram)                                                                                              \
    X(nvrtcDestroyProgram)                                                                                             \
    X(nvrtcGetCUBIN)                                                                                                   \
    X(nvrtcGetCUBINSize)                                                                                               \
    X(nvrtcGetErrorString)                                                                                             \
    X(nvrtcGetLoweredName) X(nvrtcGetProgramLog) X(nvrtcGetProgramLogSize) X(nvrtcGetPTX) X(nvrtcGetPTXSize)

struct Nvrtc {
#define LEEWAY_DECLARE(name) decltype(&::name) name = nullptr; // NOLINT(bugprone-macro-parentheses)
    LEEWAY_NVRTC_FUNCTIONS(LEEWAY_DECLARE)
#undef LEEWAY_DECLARE
};

Result<Nvrtc> loadNvrtc() {
    const CudaToolkit& toolkit = workersCudaToolkit();
    const auto refuse = [](const std::string& why) {
        return failure(ErrorKind::BackendFailure, "cannot load NVRTC: " + why,
                       "'leeway doctor' says how to install it");
    };
    // NVRTC asks for its built-ins by name alone, which finds them outside the system's folders once they are loaded.
    std::error_code ignored;
    for (const auto& file : std::filesystem::directory_iterator(toolkit.libraries(), ignored))
        if (file.path().filename().native().starts_with("libnvrtc-builtins.so." + std::to_string(cudaMajorVersion)))
            dlopen(file.path().c_str(), RTLD_LAZY | RTLD_LOCAL);
    void* library = dlopen(toolkit.nvrtc.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return refuse(dlerror());
    Nvrtc nvrtc;
#define LEEWAY_FIND(name)                                                                                              \
    nvrtc.name = reinterpret_cast<decltype(nvrtc.name)>(dlsym(library, #name));                                        \
    if (!nvrtc.name)                                                                                                   \
        return refuse(toolkit.nvrtc.string() + " has no " #name);
    LEEWAY_NVRTC_FUNCTIONS(LEEWAY_FIND)
#undef LEEWAY_FIND
    return nvrtc;
}

std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
    std::size_t size = 0;
    getSize(program, &size);
    std::string bytes(size, '\0');
    get(program, bytes.data());
    return bytes;
}

std::vector<std::string> optionsOf(const CompileRequest& request) {
    const std::string headers = workersCudaToolkit().headers();
    const std::string target = request.isDraft ? "compute_" : "sm_";
    std::vector<std::string> options{"--gpu-architecture=" + target + std::to_string(request.architecture),
                                     "--std=" + request.options.standard,
                                     "--device-as-default-execution-space",
                                     "--generate-line-info",
                                     "--ptxas-options=-v",
                                     "--no-cache", // A hit in NVRTC's own cache leaves ptxas' log empty.
                                     "-I" + headers + "/cccl",
                                     "-I" + headers};
    options.insert(options.end(), request.options.macros.begin(), request.options.macros.end());
    options.insert(options.end(), request.options.codeFlags.begin(), request.options.codeFlags.end());
    return options;
}

/// NVRTC puts the working folder, here the root, before the names in `#line`.
void restoreFileNames(std::string& ptx) {
    for (std::size_t at = ptx.find("\n\t.file"); at != std::string::npos; at = ptx.find("\n\t.file", at)) {
        at = ptx.find('"', at) + 1;
        if (!std::string_view(ptx).substr(at).starts_with(workersCudaToolkit().root.native()))
            ptx.erase(at, ptx.find_first_not_of('/', at) - at);
    }
}

/// `extraOption` may be empty.
Result<Compiled> compile(const CompileRequest& request, const std::string& extraOption) {
    static const Result<Nvrtc> loaded = loadNvrtc();
    const Nvrtc nvrtc = LEEWAY_TRY(loaded);
    nvrtcProgram program = nullptr;
    const std::string text = request.preamble + "#pragma nv_hdrstop\n" + request.text;
    if (const nvrtcResult status = nvrtc.nvrtcCreateProgram(&program, text.c_str(), "leeway", 0, nullptr, nullptr))
        return failure(ErrorKind::BackendFailure,
                       std::string("NVRTC did not start: ") + nvrtc.nvrtcGetErrorString(status));
    const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program, nvrtc.nvrtcDestroyProgram);

    std::map<std::string, std::string> expressions;
    for (const auto* names : {&request.kernels, &request.symbols})
        for (const std::string& name : *names)
            nvrtc.nvrtcAddNameExpression(program, (expressions[name] = "&" + name).c_str());

    std::vector<std::string> options = optionsOf(request);
    if (!extraOption.empty())
        options.push_back(extraOption);
    std::vector<const char*> words;
    words.reserve(options.size());
    for (const std::string& option : options)
        words.push_back(option.c_str());
    const nvrtcResult status = nvrtc.nvrtcCompileProgram(program, static_cast<int>(words.size()), words.data());
    const std::string log = fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
    if (status != NVRTC_SUCCESS)
        return Failure(readFirstError(log, request.name));

    Compiled compiled{.ptx = fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX),
                      .cubin = fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN),
                      .resources = readResources(log)};
    compiled.ptx.pop_back(); // The terminating null.
    restoreFileNames(compiled.ptx);
    for (const auto& [name, expression] : expressions) {
        const char* lowered = "";
        nvrtc.nvrtcGetLoweredName(program, expression.c_str(), &lowered);
        compiled.loweredNames[name] = lowered;
    }
    return compiled;
}

/// The preamble that was precompiled last. NVRTC can use one only in the process that made it, and it takes some
/// 200 MB, so no more are kept.
class PrecompiledPreamble {
public:
    Result<Compiled> compileWith(const CompileRequest& request, const std::string& file) {
        std::vector<std::string> key = optionsOf(request);
        key.push_back(request.preamble);
        if (const std::unique_lock making(m_mutex); key != m_key) {
            m_key.clear();
            if (Result<Compiled> compiled = compile(request, "--create-pch=" + file)) {
                m_key = key;
                return compiled;
            }
        }
        // After a failure, which may have been that of a full disk, this compiles without the file.
        const std::shared_lock reading(m_mutex);
        return compile(request, key == m_key ? "--use-pch=" + file : "");
    }

private:
    std::shared_mutex m_mutex;
    std::vector<std::string> m_key;
};

/// Precompiling costs a first compile a third more, which only CCCL and the headers that are built on it repay.
bool isSlowToRead(std::string_view preamble) {
    return std::ranges::any_of(std::array{"<cub/", "<cuda/", "<cooperative_groups"},
                               [&](const char* start) { return preamble.find(start) != std::string_view::npos; });
}

} // namespace

Result<Compiled> compileWithNvrtc(const CompileRequest& request, const std::filesystem::path& scratch) {
    if (!isSlowToRead(request.preamble)) {
        // That option leaves out the declarations of textures and of the runtime, which few kernels need.
        if (request.isDraft)
            if (Result<Compiled> compiled = compile(request, "--minimal"))
                return compiled;
        return compile(request, "");
    }
    // A precompiled preamble serves one set of options.
    CompileRequest whole = request;
    whole.isDraft = false;
    static PrecompiledPreamble precompiled;
    return scratch.empty() ? compile(whole, "") : precompiled.compileWith(whole, scratch / "preamble.pch");
}

} // namespace leeway
