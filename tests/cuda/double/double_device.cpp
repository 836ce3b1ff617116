#include "tests/cuda/double/double_device.h"

#include "core/ptx/parser.h"
#include "gpu-backends/emulator/emulator.h"
#include "tests/job/jobs.h"

#include <cstring>
#include <fstream>
#include <utility>

namespace leeway::driver_double {

using testing::number;

namespace {

constexpr std::size_t largestAllocation = std::size_t{1} << 30;

} // namespace

double operationUs() {
    const char* sensor = std::getenv("LEEWAY_DOUBLE_SENSOR");
    return sensor && *sensor ? 5000 : 1;
}

void log(const std::string& line) {
    if (const char* file = std::getenv("LEEWAY_DOUBLE_LOG"))
        std::ofstream(file, std::ios::app) << line << '\n';
}

CUresult misuse(const std::string& what) {
    log("misuse: " + what);
    return CUDA_ERROR_INVALID_VALUE;
}

bool hasTrouble(const std::string& trouble) {
    const char* asked = std::getenv("LEEWAY_DOUBLE_TROUBLE");
    return asked && trouble == asked;
}

CUdeviceptr Device::allocate(std::size_t bytes) {
    if (bytes > largestAllocation)
        return 0;
    m_nextAddress += 2 * largestAllocation;
    m_memory[m_nextAddress].assign(bytes, '\xcd');
    return m_nextAddress;
}

std::map<CUdeviceptr, std::string>::iterator Device::allocationAt(CUdeviceptr address) {
    auto found = m_memory.upper_bound(address);
    if (found == m_memory.begin())
        return m_memory.end();
    --found;
    return address - found->first <= found->second.size() ? found : m_memory.end();
}

char* Device::find(CUdeviceptr address, std::size_t bytes) {
    const auto found = allocationAt(address);
    if (found == m_memory.end() || address - found->first + bytes > found->second.size())
        return nullptr;
    return found->second.data() + (address - found->first);
}

LoadedModule* Device::load(const char* image) {
    const Result<ptx::Module> parsed = ptx::parse(image, "module.ptx");
    if (!parsed)
        return nullptr;
    LoadedModule& module = m_modules.emplace_back(LoadedModule{Blob(image)});
    for (const ptx::Function& function : parsed->functions) {
        if (!function.isKernel)
            continue;
        Kernel& kernel = module.kernels[function.name] = {&module, function.name};
        kernel.maxThreads = static_cast<int>(function.maxThreads.value_or(kernel.maxThreads));
        for (const ptx::Operand& parameter : function.parameters)
            kernel.parameterBytes.push_back(parsed->variables[parameter.index].sizeBytes);
    }
    for (const ptx::Variable& variable : parsed->variables) {
        if (variable.space != ptx::Space::Global && variable.space != ptx::Space::Const)
            continue;
        char* bytes = find(module.variables[variable.name] = allocate(variable.sizeBytes), variable.sizeBytes);
        std::memset(bytes, 0, variable.sizeBytes);
        const std::size_t elementBytes = ptx::bitsOf(variable.type) / 8;
        for (std::size_t index = 0; index < variable.initialiser.size(); ++index)
            std::memcpy(bytes + index * elementBytes, &variable.initialiser[index].value, elementBytes);
    }
    return &module;
}

bool Device::unload(const LoadedModule* module) {
    return m_modules.remove_if([module](const LoadedModule& loaded) { return &loaded == module; }) == 1;
}

bool Device::holds(const Kernel* kernel) const {
    for (const LoadedModule& module : m_modules)
        for (const auto& entry : module.kernels)
            if (&entry.second == kernel)
                return true;
    return false;
}

/// The launch becomes a job of one step, whose buffers are the module's variables and all that the arguments point at.
CUresult Device::execute(const Kernel& kernel, const LaunchShape& shape,
                         const std::vector<std::vector<std::uint8_t>>& arguments) {
    Job job{.code = {.ptx = kernel.module->ptx, .loweredNames = {{kernel.name, kernel.name}}, .ptxName = "module.ptx"}};
    std::map<CUdeviceptr, BufferIndex> buffers;
    const auto bufferFor = [&](CUdeviceptr allocation, const std::string& symbol) {
        const auto [entry, isNew] = buffers.try_emplace(allocation, job.buffers.size());
        if (isNew) {
            const Array bytes{ScalarType::U8, {sizeOf(allocation)}, Blob(m_memory.at(allocation))};
            job.buffers.push_back({std::to_string(allocation), bytes.type, bytes.shape, bytes, symbol, true});
        }
        return entry->second;
    };
    const auto bufferOf = [&](const TextureObject& object) {
        const std::string& bytes = m_memory.at(object.allocation);
        const Array texels{object.type, {bytes.size() / leeway::sizeOf(object.type)}, Blob(bytes)};
        job.buffers.push_back({"texels", texels.type, texels.shape, texels});
        return static_cast<BufferIndex>(job.buffers.size() - 1);
    };
    for (const auto& [name, address] : kernel.module->variables) {
        job.code.loweredNames[name] = name;
        bufferFor(address, name);
    }
    LaunchStep step{kernel.name,
                    {number(shape.grid.x), number(shape.grid.y), number(shape.grid.z)},
                    {number(shape.block.x), number(shape.block.y), number(shape.block.z)},
                    number(shape.dynamicSharedBytes)};
    for (const std::vector<std::uint8_t>& bytes : arguments) {
        Argument& argument = step.arguments.emplace_back(Argument{bytes});
        for (std::uint32_t offset = 0; offset + sizeof(CUdeviceptr) <= bytes.size(); offset += sizeof(CUdeviceptr)) {
            CUdeviceptr address = 0;
            std::memcpy(&address, &bytes[offset], sizeof address);
            if (const auto object = textures.find(address); object != textures.end())
                argument.textures.push_back({offset, bufferOf(object->second), object->second.texture});
            else if (const auto found = allocationAt(address); found != m_memory.end())
                argument.addresses.push_back({offset, bufferFor(found->first, ""), number(address - found->first)});
        }
    }
    job.steps.push_back({step});

    const Result<JobResult> result =
        emulator::emulate(job, {.run = {.threads = 1, .timeout = Seconds(600)}, .counts = false});
    if (!result) {
        log("fault: " + result.error().message);
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    for (const auto& [address, index] : buffers)
        result->outputs.at(job.buffers[index].name).data.text().copy(m_memory.at(address).data(), sizeOf(address));
    std::fputs(result->printed.c_str(), stdout);
    return CUDA_SUCCESS;
}

CUresult Device::poll() {
    if (m_running.valid() && m_running.wait_for(std::chrono::microseconds(50)) == std::future_status::ready)
        m_fault = m_running.get();
    if (m_fault != CUDA_SUCCESS || idle())
        return m_fault;
    if (!m_running.valid()) {
        m_running = std::async(std::launch::async, [this, operations = std::exchange(m_queue, {})] {
            for (const Operation& operation : operations) {
                if (const CUresult status = operation(); status != CUDA_SUCCESS)
                    return status;
                m_clockUs += operationUs();
            }
            return CUDA_SUCCESS;
        });
    }
    return CUDA_ERROR_NOT_READY;
}

CUresult Device::synchronize() {
    while (poll() == CUDA_ERROR_NOT_READY)
        m_running.wait();
    return m_fault;
}

} // namespace leeway::driver_double
