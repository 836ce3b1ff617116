#include "gpu-backends/cuda/runner/module.h"

#include <fmt/core.h>

#include <sstream>

namespace leeway::cuda {

Module::~Module() {
    if (m_module && m_gpu.usable())
        m_gpu.driver().cuModuleUnload(m_module);
}

Result<void> Module::load(const JobCode& code) {
    const Driver& api = m_gpu.driver();
    std::array<char, 4096> log{};
    const auto loadImage = [&](const Blob& blob) {
        std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
        const std::string terminated(blob.text());
        return api.cuModuleLoadDataEx(&m_module, terminated.c_str(), options.size(), options.data(), values.data());
    };
    CUresult status = code.cubin.empty() ? CUDA_ERROR_NO_BINARY_FOR_GPU : loadImage(code.cubin);
    if (status != CUDA_SUCCESS && !code.ptx.empty())
        status = loadImage(code.ptx);
    if (status == CUDA_SUCCESS)
        return {};
    m_module = nullptr;
    return failure(ErrorKind::BackendFailure,
                   fmt::format("the {} cannot load the code: {}", m_gpu.description().name, api.describe(status)),
                   log[0] ? log.data() : "compile for this card: leave out --device");
}

std::optional<DeviceRange> Module::variable(const std::string& loweredName) const {
    DeviceRange range;
    if (m_gpu.driver().cuModuleGetGlobal(&range.address, &range.bytes, m_module, loweredName.c_str()) != CUDA_SUCCESS)
        return std::nullopt;
    return range;
}

std::vector<DeviceRange> Module::globalVariables(std::string_view ptx) const {
    std::vector<DeviceRange> ranges;
    std::istringstream text{std::string(ptx)};
    for (std::string word; text >> word;) {
        if (word != ".global")
            continue;
        // The name is the first word that is neither a directive nor an alignment.
        while (text >> word && word.find_first_of(".0123456789") == 0) {
        }
        if (const auto range = variable(word.substr(0, word.find_first_of("[=;,"))))
            ranges.push_back(*range);
    }
    return ranges;
}

Result<int> Module::attribute(CUfunction function, CUfunction_attribute which) const {
    int value = 0;
    LEEWAY_TRY(m_gpu.driver().check(m_gpu.driver().cuFuncGetAttribute(&value, which, function), "describe a kernel"));
    return value;
}

Result<void> Module::checkArguments(CUfunction function, const Launch& launch) const {
    for (std::size_t index = 0; index <= launch.arguments.size(); ++index) {
        std::size_t offset = 0;
        std::size_t wanted = 0;
        if (m_gpu.driver().cuFuncGetParamInfo(function, index, &offset, &wanted) != CUDA_SUCCESS)
            wanted = 0;
        const std::size_t given = index < launch.arguments.size() ? launch.arguments[index].size() : 0;
        if (given != wanted)
            return badInput(launch.where, fmt::format("kernel '{}' takes {} bytes as argument {}, but the job gives {}",
                                                      launch.shape.kernel, wanted, index + 1, given));
    }
    return {};
}

Result<CUfunction> Module::prepare(const Launch& launch) {
    const Driver& api = m_gpu.driver();
    const LaunchShape& shape = launch.shape;
    CUfunction function = nullptr;
    LEEWAY_TRY(api.check(api.cuModuleGetFunction(&function, m_module, launch.loweredName.c_str()),
                         fmt::format("find kernel '{}'", shape.kernel)));
    LEEWAY_TRY(checkArguments(function, launch));

    const std::uint64_t mostThreads = LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
    if (shape.block.volume() > mostThreads)
        return badInput(launch.where,
                        fmt::format("kernel '{}' can have {} threads in a block, but the step asks for {}",
                                    shape.kernel, mostThreads, shape.block.volume()),
                        "its registers or launch bounds set that limit: use a smaller block, or register-cap");

    const auto dynamicBytes = static_cast<int>(shape.dynamicSharedBytes);
    const int sharedBytes = LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)) + dynamicBytes;
    if (const GpuDescription& card = m_gpu.description(); sharedBytes > card.sharedBytesPerBlockOptIn)
        return badInput(launch.where,
                        fmt::format("kernel '{}' needs {} bytes of shared memory, but the {} gives a block {}",
                                    shape.kernel, sharedBytes, card.name, card.sharedBytesPerBlockOptIn));
    if (dynamicBytes > LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)))
        LEEWAY_TRY(
            api.check(api.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, dynamicBytes),
                      "allow a kernel its shared memory"));
    return function;
}

Result<DriverFigures> Module::figuresOf(CUfunction function, const LaunchShape& shape) const {
    const Driver& api = m_gpu.driver();
    DriverFigures figures;
    figures.registers = LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_NUM_REGS));
    figures.localBytes = LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    figures.staticSharedBytes = LEEWAY_TRY(attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES));
    LEEWAY_TRY(api.check(api.cuOccupancyMaxActiveBlocksPerMultiprocessor(&figures.blocksPerSm, function,
                                                                         static_cast<int>(shape.block.volume()),
                                                                         shape.dynamicSharedBytes),
                         "work out a kernel's occupancy"));
    return figures;
}

} // namespace leeway::cuda
