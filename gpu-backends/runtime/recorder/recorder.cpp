#include "gpu-backends/runtime/recorder/recorder.h"

#include "core/ptx/names.h"
#include "core/support/files.h"
#include "gpu-backends/runtime/recorder/real_runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace leeway::recorder {

using namespace capture;
using Cause = Changed::Cause;

namespace {

constexpr std::size_t resultsKept = 32;

std::uint64_t numberOf(const void* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
}

bool covers(const Memory& memory, const void* pointer, std::size_t sizeBytes) {
    return numberOf(pointer) == memory.told.address && sizeBytes >= memory.told.sizeBytes;
}

} // namespace

Recorder::Recorder()
    : m_folder(setting(folderVariable)), m_writer(m_folder), m_firstLaunch(numberSetting(firstLaunchVariable)),
      m_lastLaunch(numberSetting(lastLaunchVariable)) {
    showOutputAtOnce();
    std::istringstream names(setting(kernelsVariable));
    for (std::string name; std::getline(names, name);)
        m_pickedNames.push_back(name);
}

void Recorder::add(const Event& event) {
    orEndProgram(m_writer.add(event));
}

void Recorder::stop(std::string reason) {
    add(Stopped{std::move(reason)});
    std::fflush(nullptr);
    std::_Exit(0);
}

void Recorder::addKernel(void** module, const void* function, const char* loweredName) {
    const std::optional<std::string> name = workloadNameOf(loweredName);
    const auto means = [&](const std::string& typed) { return meansKernel(typed, *name); };
    const bool isPicked = name && (m_pickedNames.empty() || std::ranges::any_of(m_pickedNames, means));
    m_kernels.try_emplace(function, Kernel{module, loweredName, isPicked, false, std::nullopt, function});
}

void Recorder::addHandle(const void* handle, const void* function) {
    if (const auto found = m_kernels.find(function); found != m_kernels.end())
        m_kernels.try_emplace(handle, found->second);
}

void Recorder::addSymbol(void** module, const void* shadow, const char* loweredName, std::size_t sizeBytes,
                         bool isManaged) {
    if (workloadNameOf(loweredName))
        m_symbols.try_emplace(shadow, Symbol{module, loweredName, sizeBytes, isManaged});
}

char* Recorder::locate(const void* shadow) {
    const auto found = m_symbols.find(shadow);
    if (found == m_symbols.end())
        return nullptr;
    Symbol& symbol = found->second;
    if (!symbol.id) {
        const bool hadError = LEEWAY_NEXT(cudaPeekAtLastError)() != cudaSuccess;
        void* address = symbol.isManaged ? *static_cast<void* const*>(shadow) : nullptr;
        if (!symbol.isManaged && LEEWAY_NEXT(cudaGetSymbolAddress)(&address, shadow) != cudaSuccess && !hadError)
            LEEWAY_NEXT(cudaGetLastError)();
        if (!address)
            return nullptr;
        Memory& memory = m_memory.add({.address = numberOf(address),
                                       .sizeBytes = symbol.sizeBytes,
                                       .isSharedWithHost = symbol.isManaged,
                                       .symbol = symbol.loweredName});
        symbol.id = memory.told.id;
        if (!symbol.isManaged)
            memory.content = contentHash(fetch(memory));
    }
    return reinterpret_cast<char*>(m_memory.withId(*symbol.id)->told.address);
}

void Recorder::allocated(Allocated allocation, const void* pointer) {
    allocation.address = numberOf(pointer);
    if (pointer)
        m_memory.add(std::move(allocation));
}

void Recorder::freed(const void* pointer) {
    const Memory* memory = m_memory.at(numberOf(pointer));
    if (!memory || memory->told.address != numberOf(pointer))
        return;
    if (memory->isTold)
        add(Freed{memory->told.id});
    m_memory.remove(*memory);
}

cudaError_t Recorder::copy(void* to, const void* from, std::size_t sizeBytes, const Perform& perform) {
    Memory* target = m_memory.at(numberOf(to));
    Memory* source = m_memory.at(numberOf(from));
    const bool isFromKnown = source && source->isTold;
    const bool isToHost = !target || (target->told.isSharedWithHost && !target->isTold);
    const bool isStep = isFromKnown && !isToHost && target != source && covers(*source, from, sizeBytes) &&
                        covers(*target, to, sizeBytes) && source->told.sizeBytes == target->told.sizeBytes;
    if (isStep) {
        waitForDevice();
        update({source->told.id});
    }
    const cudaError_t status = perform();
    if (status != cudaSuccess || sizeBytes == 0)
        return status;
    if (isStep) {
        tellOf(*target);
        add(Copied{source->told.id, target->told.id});
        *target = {.told = target->told,
                   .isTold = true,
                   .content = source->content,
                   .skipsSeen = m_skips,
                   .pointees = source->pointees};
        return status;
    }
    // What is gathered in memory that no launch has taken is likely on its way to the host.
    if (isFromKnown && (isToHost || !target->isTold))
        readBack(*source);
    if (target)
        target->followsResults = m_hostHasResults || isFromKnown;
    if (target && !isFromKnown && covers(*target, to, sizeBytes)) {
        target->pendingChange = Cause::Host;
        target->skipsSeen = m_skips;
    } else if (target && (isFromKnown || !target->pendingChange)) {
        target->pendingChange = Cause::Part;
    }
    return status;
}

void Recorder::readBack(const Memory& memory) {
    waitForDevice();
    const std::string_view bytes = fetch(memory);
    const Content content = contentHash(bytes);
    keepResult(content, bytes);
    m_hostHasResults = true;
    add(ReadBack{memory.told.id, content});
}

void Recorder::keepInput(const Content& content, std::string_view bytes) {
    if (!m_inputs.insert(content).second)
        return;
    m_inputBytes += bytes.size();
    if (m_inputBytes > limits::dataBytes)
        stop(fmt::format("the launches take more than {} GiB of data from the host", limits::dataBytes >> 30));
    orEndProgram(writeFile(m_folder / content, bytes));
}

void Recorder::keepResult(const Content& content, std::string_view bytes) {
    if (m_inputs.contains(content) || std::ranges::count(m_results, content) != 0)
        return;
    orEndProgram(writeFile(m_folder / content, bytes));
    m_results.push_back(content);
    if (m_results.size() <= resultsKept)
        return;
    std::error_code ignored;
    if (!m_inputs.contains(m_results.front()))
        std::filesystem::remove(m_folder / m_results.front(), ignored);
    m_results.pop_front();
}

void Recorder::tellOf(Memory& memory) {
    if (!std::exchange(memory.isTold, true))
        add(memory.told);
}

void Recorder::update(Memory& memory) {
    if (memory.told.sizeBytes > limits::allocationBytes)
        stop(fmt::format("a launch takes an allocation of {:.3g} GiB, and the limit is {} GiB",
                         static_cast<double>(memory.told.sizeBytes) / 0x1p30, limits::allocationBytes >> 30));
    const std::string_view bytes = fetch(memory);
    const Content content = contentHash(bytes);
    const bool differs = content != memory.content;
    const bool mayBeOthers = std::exchange(memory.skipsSeen, m_skips) != m_skips;
    if (memory.isTold && !differs && !memory.pendingChange)
        return;
    Cause cause =
        std::exchange(memory.pendingChange, std::nullopt).value_or(differs ? Cause::Unseen : Cause::Initialiser);
    if (memory.isTold && differs && mayBeOthers) {
        if (!m_pickedNames.empty())
            stop("a kernel that was not picked may have changed the data of those that were");
        cause = Cause::OtherKernel;
    }
    // Memory that no call has written holds whatever it held, unless the host can write it without one.
    // Texels are a copy, of what may be a result.
    const Memory* under = memory.texels && !memory.array ? m_memory.at(numberOf(memory.texels->memory)) : nullptr;
    const bool mayFollow = (m_hostHasResults && (memory.isTold || memory.told.isSharedWithHost)) ||
                           (memory.array && m_recorded > 0) || (under && under->isTold);
    keepInput(content, bytes);
    tellOf(memory);
    memory.content = content;
    memory.pointees = m_memory.pointeesOf(bytes);
    add(Changed{memory.told.id, content, cause, cause == Cause::Unseen ? mayFollow : memory.followsResults});
}

std::set<AllocationId> Recorder::update(std::set<AllocationId> reached) {
    for (std::vector<AllocationId> waiting(reached.rbegin(), reached.rend()); !waiting.empty();) {
        Memory* memory = m_memory.withId(waiting.back());
        waiting.pop_back();
        if (!memory)
            continue;
        update(*memory);
        for (const AllocationId pointee : memory->pointees)
            if (reached.insert(pointee).second)
                waiting.push_back(pointee);
    }
    return reached;
}

void Recorder::noteWrites(const std::set<AllocationId>& reached, Launched& launch) {
    for (const AllocationId id : reached) {
        Memory* memory = m_memory.withId(id);
        if (!memory || memory->texels)
            continue;
        const std::string_view bytes = fetch(*memory);
        const Content content = contentHash(bytes);
        if (content == memory->content)
            continue;
        memory->content = content;
        memory->pointees = m_memory.pointeesOf(bytes);
        // Addresses differ from run to run, so a hash alone could not be checked.
        if (!memory->pointees.empty() && memory->told.isSharedWithHost)
            keepResult(content, bytes);
        m_hostHasResults |= memory->told.isSharedWithHost;
        launch.written.push_back({id, content});
    }
}

void Recorder::measureParameters(Kernel& kernel) {
    // The end of the list shows as an error, which the program must not see.
    const bool hadError = LEEWAY_NEXT(cudaPeekAtLastError)() != cudaSuccess;
    std::vector<std::size_t>& sizes = kernel.parameterBytes.emplace();
    std::size_t offset = 0;
    std::size_t size = 0;
    while (LEEWAY_NEXT(cudaFuncGetParamInfo)(kernel.function, sizes.size(), &offset, &size) == cudaSuccess)
        sizes.push_back(size);
    if (!hadError)
        LEEWAY_NEXT(cudaGetLastError)();
}

cudaError_t Recorder::leaveOut(Kernel& kernel, const Perform& perform) {
    if (!kernel.isPicked && !std::exchange(kernel.wasLeftOut, true))
        add(LeftOut{workloadNameOf(kernel.loweredName).value_or(ptx::sourceName(kernel.loweredName))});
    ++m_skips;
    const cudaError_t status = perform();
    m_launches += kernel.isPicked && status == cudaSuccess;
    return status;
}

cudaError_t Recorder::launch(const void* function, LaunchShape shape, void** arguments, const Perform& perform) {
    const auto found = m_kernels.find(function);
    if (found == m_kernels.end())
        return perform();
    Kernel& kernel = found->second;
    if (m_lastLaunch != 0 && m_launches >= m_lastLaunch)
        stop({});
    Launched launch{.number = m_launches + 1, .shape = std::move(shape)};
    for (const auto& [shadow, symbol] : m_symbols)
        if (locate(shadow) && symbol.module == kernel.module)
            launch.symbols.push_back(*symbol.id);
    if (!kernel.isPicked || launch.number < m_firstLaunch)
        return leaveOut(kernel, perform);
    if (m_recorded == limits::launches)
        stop(fmt::format("a capture takes at most {} launches", limits::launches));

    if (!kernel.parameterBytes)
        measureParameters(kernel);
    launch.shape.kernel = kernel.loweredName;
    std::set<AllocationId> reached(launch.symbols.begin(), launch.symbols.end());
    for (const std::size_t size : *kernel.parameterBytes) {
        const auto* start = static_cast<const char*>(arguments[launch.arguments.size()]);
        const std::string& bytes = launch.arguments.emplace_back(start, size);
        reached.merge(m_memory.pointeesOf(bytes));
        for (const Launched::TextureObject& texture : m_memory.texturesIn(bytes)) {
            launch.textures.push_back(texture);
            reached.insert(texture.id);
        }
    }
    waitForDevice();
    reached = update(std::move(reached));

    if (const cudaError_t status = perform(); status != cudaSuccess)
        return status;
    waitForDevice();
    noteWrites(reached, launch);
    add(launch);
    ++m_launches;
    ++m_recorded;
    return cudaSuccess;
}

} // namespace leeway::recorder
