#include "tests/emulator/jobs.h"

#include <nvrtc.h>

#include <random>
#include <stdexcept>

namespace leeway::testing {
namespace {

std::string fetch(nvrtcProgram program, nvrtcResult (*getSize)(nvrtcProgram, std::size_t*),
                  nvrtcResult (*get)(nvrtcProgram, char*)) {
    std::size_t size = 0;
    getSize(program, &size);
    std::string text(size, '\0');
    get(program, text.data());
    return text;
}

} // namespace

JobCode compileCuda(const std::string& source, std::vector<const char*> options) {
    options.insert(options.end(), {"-arch=compute_90", "-lineinfo", "-default-device", "-I" LEEWAY_CUDA_ROOT "/include",
                                   "-I" LEEWAY_CUDA_ROOT "/include/cccl"});
    nvrtcProgram program = nullptr;
    nvrtcCreateProgram(&program, ("#line 1 \"/k.cu\"\n" + source).c_str(), "main.cu", 0, nullptr, nullptr);
    const bool compiled =
        nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data()) == NVRTC_SUCCESS;
    const std::string text = compiled ? fetch(program, nvrtcGetPTXSize, nvrtcGetPTX)
                                      : fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog);
    nvrtcDestroyProgram(&program);
    if (!compiled)
        throw std::runtime_error(text);
    return {.ptx = Blob(text), .sourceFiles = {"/k.cu"}, .ptxName = "k.ptx"};
}

JobCode ptxCode(const std::string& body) {
    return {.ptx = Blob(".version 8.4 .target sm_90 .address_size 64 " + body), .ptxName = "k.ptx"};
}

Argument addBuffer(Job& job, const std::string& name, ScalarType type, std::uint64_t size, std::string bytes) {
    JobBuffer& buffer =
        job.buffers.emplace_back(JobBuffer{.name = name, .type = type, .shape = {size}, .output = true});
    if (!bytes.empty())
        buffer.initial = Array{type, {bytes.size() / sizeOf(type)}, Blob(std::move(bytes))};
    return {.bytes = std::vector<std::uint8_t>(8),
            .addresses = {{.buffer = static_cast<BufferIndex>(job.buffers.size() - 1)}}};
}

void addLaunch(Job& job, const std::string& kernel, Dim3 grid, Dim3 block, std::vector<Argument> arguments,
               std::uint32_t sharedBytes) {
    const auto expressions = [](Dim3 size) {
        return std::array{Expression::constant(size.x), Expression::constant(size.y), Expression::constant(size.z)};
    };
    job.code.loweredNames[kernel] = kernel;
    job.steps.push_back({LaunchStep{kernel, expressions(grid), expressions(block), Expression::constant(sharedBytes),
                                    std::move(arguments)},
                         {"w.toml", 1}});
}

std::vector<float> randomFloats(std::size_t count) {
    std::mt19937 random(count);
    std::vector<float> values(count);
    for (float& value : values)
        value = static_cast<float>(random() >> 8) * 0x1p-24F;
    return values;
}

} // namespace leeway::testing
