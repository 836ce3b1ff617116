#include "gpu-backends/emulator/memory.h"

#include "core/job/step_walker.h"
#include "core/ptx/names.h"

#include <fmt/core.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <sys/mman.h>

namespace leeway::emulator {

using ptx::Space;
using Kind = ptx::Operand::Kind;

namespace {

/// The system takes longer to give a page than it takes to fill it, so all the threads ask for them.
void touchPages(std::span<std::byte> bytes) {
    constexpr std::size_t pageBytes = 4096;
    constexpr std::size_t pagesForEach = 1024;
    tbb::parallel_for(tbb::blocked_range<std::size_t>(0, bytes.size() / pageBytes, pagesForEach),
                      [&](const auto& pages) {
                          for (std::size_t page = pages.begin(); page < pages.end(); ++page)
                              bytes[page * pageBytes] = std::byte{};
                      });
}

} // namespace

Pages::Pages(std::size_t size, Use use) : m_data(nullptr, Unmap{size}) {
    if (size == 0)
        return;
    void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        throw std::bad_alloc();
    if (use == Use::Whole)
        madvise(data, size, MADV_HUGEPAGE);
    m_data.reset(static_cast<std::byte*>(data));
}

void Pages::Unmap::operator()(std::byte* data) const {
    munmap(data, size);
}

std::uint64_t literalBits(const ptx::Operand& number, ptx::Type type) {
    if (type == ptx::Type::Pred)
        return number.value ? UINT32_MAX : 0;
    if (number.kind == Kind::Float64 && ptx::bitsOf(type) == 32)
        return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(number.value)));
    if (number.kind == Kind::Float32 && type == ptx::Type::F64)
        return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(number.value))});
    return number.value;
}

Result<DeviceMemory> DeviceMemory::create(const Job& job, const ptx::Module& module, Pages::Use use) {
    DeviceMemory memory;
    memory.m_use = use;
    for (std::uint32_t i = 0; i < module.variables.size(); ++i) {
        const ptx::Variable& variable = module.variables[i];
        if (variable.isExtern || (variable.space != Space::Global && variable.space != Space::Const))
            continue;
        memory.m_variables[i] = LEEWAY_TRY(memory.add(variable.space, variable.sizeBytes,
                                                      fmt::format("variable '{}'", ptx::sourceName(variable.name)),
                                                      {module.fileName, variable.line}))
                                    ->address;
    }
    for (const auto& [index, address] : memory.m_variables) {
        const ptx::Variable& variable = module.variables[index];
        const std::size_t elementBytes = std::max(1, ptx::bitsOf(variable.type) / 8);
        std::byte* to = memory.regionOf(index, module).data;
        for (const ptx::Operand& value : variable.initialiser) {
            const std::uint64_t bits = memory.initialValue(value, variable.type, module);
            std::memcpy(to, &bits, std::min(elementBytes, sizeof bits));
            to += elementBytes;
        }
    }
    for (const JobBuffer& buffer : job.buffers) {
        const std::uint64_t size = sizeInBytes(buffer);
        Region* region = LEEWAY_TRY(buffer.symbol.empty()
                                        ? memory.add(Space::Global, size, "buffer '" + buffer.name + "'", buffer.where)
                                        : memory.regionOfSymbol(buffer, job, module));
        region->elementBytes = static_cast<std::uint32_t>(leeway::elementBytes(buffer));
        const std::span bytes(region->data, size);
        if (buffer.initial) {
            touchPages(bytes);
            writeInitialData(buffer, bytes);
        } else if (!buffer.symbol.empty()) {
            std::ranges::fill(bytes, std::byte{});
        }
        memory.m_buffers.push_back(
            {bytes, windowOf(region->space) + region->address, buffer.type, region->space, region->index});
    }
    if (std::ranges::any_of(module.functions, [](const ptx::Function& function) {
            return !function.isDefined && function.name.ends_with("malloc");
        }))
        memory.m_heap =
            std::make_unique<Heap>(LEEWAY_TRY(memory.add(Space::Global, Heap::sizeBytes, "the heap", {}))->address);
    return memory;
}

std::uint64_t DeviceMemory::bindTexture(BufferIndex buffer, const Texture& texture) {
    const Buffer& held = m_buffers[buffer];
    return m_textures.bind(texture, held.type, buffer, regions(held.space)[held.region]);
}

std::optional<std::uint64_t> DeviceMemory::addressOfVariable(std::uint32_t variable) const {
    const auto found = m_variables.find(variable);
    return found == m_variables.end() ? std::nullopt : std::optional(found->second);
}

Result<Region*> DeviceMemory::add(Space space, std::uint64_t sizeBytes, std::string name, const Location& where) {
    std::vector<Region>& regions = space == Space::Const ? m_constant : m_global;
    const std::uint64_t most = space == Space::Const ? maxSmallRegionBytes : maxRegionBytes;
    if (sizeBytes > most)
        return badInput(where,
                        fmt::format("{} has {} bytes, and the emulator takes at most {}", name, sizeBytes, most));
    if (space == Space::Const && regions.size() == maxSmallRegions)
        return badInput(where, fmt::format("the emulator takes at most {} constant variables", maxSmallRegions));
    return &regions.emplace_back(Region{.data = m_pages.emplace_back(std::make_shared<Pages>(sizeBytes, m_use))->data(),
                                        .address = regionAddress(space, regions.size()),
                                        .sizeBytes = sizeBytes,
                                        .space = space,
                                        .index = static_cast<std::uint32_t>(regions.size()),
                                        .name = std::move(name)});
}

Blob DeviceMemory::finalBytesOf(BufferIndex buffer) const {
    const std::span<std::byte> bytes = bytesOf(buffer);
    return {{reinterpret_cast<const char*>(bytes.data()), bytes.size()},
            *std::ranges::find(m_pages, bytes.data(), &Pages::data)};
}

Region& DeviceMemory::regionOf(std::uint32_t variable, const ptx::Module& module) {
    const Space space = module.variables[variable].space;
    return (space == Space::Const ? m_constant : m_global)[(m_variables.at(variable) >> regionShift(space)) - 1];
}

Result<Region*> DeviceMemory::regionOfSymbol(const JobBuffer& buffer, const Job& job, const ptx::Module& module) {
    const auto lowered = job.code.loweredNames.find(buffer.symbol);
    const std::string& name = lowered == job.code.loweredNames.end() ? buffer.symbol : lowered->second;
    for (const auto& [index, address] : m_variables) {
        if (module.variables[index].name != name)
            continue;
        Region& region = regionOf(index, module);
        if (sizeInBytes(buffer) > region.sizeBytes)
            return badInput(buffer.where,
                            fmt::format("buffer '{}' has {} bytes, but the variable '{}' has only {}", buffer.name,
                                        sizeInBytes(buffer), buffer.symbol, region.sizeBytes));
        return &region;
    }
    return badInput(buffer.where, fmt::format("there is no __constant__ or __device__ variable '{}'", buffer.symbol));
}

std::uint64_t DeviceMemory::initialValue(const ptx::Operand& value, ptx::Type type, const ptx::Module& module) const {
    if (value.kind == Kind::Function)
        return functionAddress(value.index);
    if (value.kind == Kind::Variable)
        return addressOfVariable(value.index).value_or(0) + value.value +
               (value.generic ? windowOf(module.variables[value.index].space) : 0);
    if (value.elements.empty() || value.value == 0)
        return literalBits(value, type);
    return (initialValue(value.elements[0], type, module) & value.value) >> std::countr_zero(value.value);
}

} // namespace leeway::emulator
