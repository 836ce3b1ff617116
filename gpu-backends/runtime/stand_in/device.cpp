#include "gpu-backends/runtime/stand_in/device.h"

#include "core/capture/recording/program_side.h"
#include "core/install/cuda_toolkit.h"
#include "core/job/job_folder.h"
#include "core/ptx/names.h"
#include "gpu-backends/emulator/decode/decoder.h"
#include "gpu-backends/emulator/jit/llvm/generator.h"
#include "gpu-backends/emulator/run/launch.h"
#include "gpu-backends/runtime/stand_in/fat_binary.h"

#include <cstring>
#include <filesystem>
#include <thread>

namespace leeway::stand_in {

using capture::orEndProgram;

namespace {

constexpr std::size_t sharedBytesWithoutAsking = 48 << 10;

bool isUsersFile(const std::string& file) {
    const std::string path = std::filesystem::weakly_canonical(file);
    const std::string& toolkit = workersCudaToolkit().root.native();
    return (toolkit.empty() || !path.starts_with(toolkit)) && !path.starts_with("/usr/include/");
}

bool isPossible(const LaunchShape& shape) {
    const auto& [kernel, grid, block, shared] = shape;
    return grid.volume() > 0 && grid.x <= INT32_MAX && grid.y <= UINT16_MAX && grid.z <= UINT16_MAX &&
           block.volume() > 0 && block.volume() <= 1024 && block.z <= 64;
}

/// `exit` destroys this before any static object, and so before those of LLVM that a compile under way still uses.
struct RestAtExit {
    ~RestAtExit() {
        const std::scoped_lock lock(deviceMutex());
        device().rest();
    }
};

} // namespace

Device& device() {
    static auto* const only = new Device;
    return *only;
}

std::recursive_mutex& deviceMutex() {
    static auto* const mutex = new std::recursive_mutex;
    return *mutex;
}

cudaError_t& lastError() {
    thread_local cudaError_t error = cudaSuccess;
    return error;
}

Device::Device() {
    capture::showOutputAtOnce();
    const std::string name = capture::setting(capture::cardVariable);
    const std::string folder = capture::setting(capture::folderVariable);
    m_card = folder.empty() ? orEndProgram(findCard(name.empty() ? defaultCardName : name))
                            : cardOf(orEndProgram(readGpu(folder)));
    m_settings.run.threads = static_cast<int>(capture::numberSetting(capture::threadsVariable));
    if (m_settings.run.threads <= 0)
        m_settings.run.threads = static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

void Device::load(Module& module) {
    if (module.view)
        return;
    module.view = orEndProgram(memory.load(orEndProgram(ptxInFatBinary(module.fatBinary)), "the program's PTX"));
    for (const auto& [number, file] : module.view->module.files)
        if (isUsersFile(file))
            module.code.sourceFiles.push_back(file);
}

Kernel* Device::decoded(const void* function) {
    const auto found = kernels.find(function);
    if (found == kernels.end())
        return nullptr;
    Kernel& kernel = found->second;
    if (!kernel.program) {
        load(*kernel.module);
        const auto& [module, seen] = *kernel.module->view;
        const ptx::Function* code = module.findKernel(kernel.loweredName);
        if (!code)
            return nullptr;
        kernel.program = orEndProgram(emulator::decodeKernel(module, *code, seen, m_settings.unit));
    }
    return &kernel;
}

const AddressSpace::Allocation* Device::locate(const void* symbol) {
    const auto found = symbols.find(symbol);
    if (found == symbols.end())
        return nullptr;
    Symbol& known = found->second;
    if (known.allocation)
        return known.allocation;
    load(*known.module);
    const auto bytes = AddressSpace::variable(*known.module->view, known.loweredName);
    if (!bytes)
        return nullptr;
    if (!known.managedPointer)
        return known.allocation = memory.expose(AddressSpace::Kind::Variable, *bytes,
                                                "variable '" + ptx::sourceName(known.loweredName) + "'");
    known.allocation = memory.allocate(AddressSpace::Kind::Managed, bytes->size());
    if (known.allocation) {
        memory.moveVariable(*known.module->view, known.loweredName, known.allocation->bytes.data());
        *known.managedPointer = known.allocation->bytes.data();
        symbols.emplace(*known.managedPointer, known);
    }
    return known.allocation;
}

std::byte* Device::reach(const void* address, std::size_t sizeBytes) const {
    constexpr std::uint64_t endOfHost = std::uint64_t{1} << 47;
    const AddressSpace::Allocation* allocation = memory.find(addressOf(address));
    if (!allocation)
        return addressOf(address) < endOfHost ? static_cast<std::byte*>(const_cast<void*>(address)) : nullptr;
    const std::span<std::byte> rest = allocation->bytes.subspan(addressOf(address) - allocation->address);
    return sizeBytes <= rest.size() ? rest.data() : nullptr;
}

cudaError_t Device::launch(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes) {
    Kernel* kernel = decoded(function);
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    const emulator::Program& program = *kernel->program;
    Launch launch{.shape = {ptx::sourceName(kernel->loweredName),
                            {grid.x, grid.y, grid.z},
                            {block.x, block.y, block.z},
                            static_cast<std::uint32_t>(sharedBytes)},
                  .loweredName = kernel->loweredName};
    if (!isPossible(launch.shape))
        return cudaErrorInvalidConfiguration;
    for (std::size_t i = 0; i < program.parameters.size(); ++i) {
        const auto* bytes = static_cast<const std::uint8_t*>(arguments[i]);
        launch.arguments.emplace_back(bytes, bytes + program.parameters[i].sizeBytes);
    }
    const bool hasRoom =
        sharedBytes <= kernel->maxSharedBytes || program.staticSharedBytes + sharedBytes <= sharedBytesWithoutAsking;
    if (!hasRoom || !emulator::checkLaunch(program, launch))
        return cudaErrorInvalidValue;
    run(*kernel, launch);
    return cudaSuccess;
}

void Device::run(Kernel& kernel, const Launch& launch) {
    thread_local const RestAtExit restAtExit;
    if (!m_code)
        m_settings.jit = &m_code.emplace(&emulator::jit::generateWithLlvm);
    Module& module = *kernel.module;
    prepareTextures(module);

    const Dim3& block = launch.shape.block;
    emulator::jit::Tier& tier = m_tiers.try_emplace({&kernel, block}, *kernel.program, block, m_settings).first->second;
    // How much of the program is left is not known, so the JIT starts once it would have paid so far.
    tier.startLaunch(launch, {0, 0});
    const emulator::Deadline never{.limit = Seconds::max()};
    emulator::LaunchContext context{module.code, module.view->module, module.view->memory, *kernel.program, launch,
                                    never};
    context.tier = &tier;
    std::string printed;
    const std::vector<emulator::Observer*> threads(m_settings.run.threads);
    Result<void> ran = emulator::runLaunch(context, threads, printed, [](std::uint64_t) {});
    tier.finishLaunch();
    std::fwrite(printed.data(), 1, printed.size(), stdout);
    orEndProgram(std::move(ran));
}

void Device::rest() {
    m_tiers.clear();
    m_code.reset();
}

std::uint64_t Device::makeTexture(const runtime::TextureDescription& description, const void* texels) {
    TextureObject& object = m_textures.emplace_back(TextureObject{description});
    object.description.memory = texels;
    object.region = {.sizeBytes = description.rowBytes * description.rows, .name = "a texture"};
    return object.handle = m_handles.bind(description.texture, description.type, m_textures.size(), object.region);
}

void Device::destroyTexture(std::uint64_t handle) {
    if (const auto found = std::ranges::find(m_textures, handle, &TextureObject::handle); found != m_textures.end())
        found->isLive = false;
}

void Device::prepareTextures(Module& module) {
    emulator::Textures& table = module.view->memory.textures();
    while (module.boundTextures < m_textures.size()) {
        const TextureObject& object = m_textures[module.boundTextures++];
        std::ignore =
            table.bind(object.description.texture, object.description.type, module.boundTextures, object.region);
    }
    table.beginLaunch({});
    for (TextureObject& object : m_textures) {
        const auto& [texture, type, texels, rowBytes, rows, pitchBytes] = object.description;
        std::byte* first = object.isLive ? reach(texels, pitchBytes * (rows - 1) + rowBytes) : nullptr;
        object.region.data = first;
        if (first && pitchBytes == rowBytes)
            continue;
        // One whose memory is gone reads zeros.
        object.packed.assign(object.isLive ? rowBytes * rows : 0, {});
        for (std::size_t row = 0; first && row < rows; ++row)
            std::memcpy(&object.packed[row * rowBytes], first + row * pitchBytes, rowBytes);
        object.region.data = object.packed.data();
    }
}

} // namespace leeway::stand_in
