#include "gpu-backends/runtime/stand_in/address_space.h"

#include "core/ptx/parser.h"

#include <fmt/core.h>

#include <sys/mman.h>

#include <algorithm>

namespace leeway::stand_in {

using emulator::Region;
using ptx::Space;

namespace {

/// The regions below this have addresses that Linux lets a process map, and keeps clear of its stack and libraries.
constexpr std::uint32_t hostRegions = 120;
/// From here on, no address can be mistaken for one of the host's.
constexpr std::uint32_t firstVariable = 128;
constexpr std::uint32_t firstDeviceRegion = 4096;
constexpr std::uint32_t regionCount = 8192;
constexpr std::size_t alignBytes = 256;

std::byte* mapZeros(std::size_t sizeBytes, std::uint64_t address = 0) {
    void* wanted = reinterpret_cast<void*>(address);
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address ? MAP_FIXED_NOREPLACE : 0);
    void* mapped = mmap(wanted, sizeBytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped == MAP_FAILED)
        return nullptr;
    if (address && mapped != wanted) {
        munmap(mapped, sizeBytes);
        return nullptr;
    }
    return static_cast<std::byte*>(mapped);
}

const Region* regionOfVariable(const AddressSpace::View& view, const std::string& name) {
    const auto& variables = view.module.variables;
    const auto found = std::ranges::find(variables, name, &ptx::Variable::name);
    const auto address = view.memory.addressOfVariable(found - variables.begin());
    if (!address)
        return nullptr;
    return &view.memory.regions(found->space)[(*address >> emulator::regionShift(found->space)) - 1];
}

} // namespace

AddressSpace::AddressSpace()
    : m_sharedWithHost{0, hostRegions}, m_deviceOnly{firstDeviceRegion, regionCount}, m_nextVariable(firstVariable) {
    for (std::uint32_t index = 0; index < regionCount; ++index)
        m_regions.push_back({.address = emulator::regionAddress(Space::Global, index),
                             .index = index,
                             .name = "memory that is not the device's"});
}

std::optional<std::uint32_t> AddressSpace::takeRegion(Range& range) {
    const std::uint32_t count = range.end - range.begin;
    for (std::uint32_t tried = 0; tried < count; ++tried)
        if (const std::uint32_t region = range.begin + range.next++ % count; !m_regions[region].data)
            return region;
    return std::nullopt;
}

const AddressSpace::Allocation* AddressSpace::allocate(Kind kind, std::size_t sizeBytes) {
    if (sizeBytes > emulator::maxRegionBytes)
        return nullptr;
    if (!m_arena) {
        m_arena = takeRegion(m_sharedWithHost);
        Region& arena = m_regions[*m_arena];
        arena.data = mapZeros(emulator::maxRegionBytes, arena.address);
        arena.name = "the program's allocations";
    }
    const bool isShared = kind != Kind::Device;
    const std::optional<std::uint32_t> region = takeRegion(isShared ? m_sharedWithHost : m_deviceOnly);
    std::byte* data = region ? mapZeros(sizeBytes, isShared ? m_regions[*region].address : 0) : nullptr;
    ++m_count;
    if (!data)
        return allocateInArena(kind, sizeBytes);
    return occupy(kind, *region, {data, sizeBytes}, fmt::format("the program's allocation number {}", m_count));
}

const AddressSpace::Allocation* AddressSpace::allocateInArena(Kind kind, std::size_t sizeBytes) {
    Region& arena = m_regions[*m_arena];
    const std::size_t offset = (m_arenaUsedBytes + alignBytes) / alignBytes * alignBytes;
    if (!arena.data || offset + sizeBytes > emulator::maxRegionBytes)
        return nullptr;
    arena.sizeBytes = m_arenaUsedBytes = offset + sizeBytes;
    publish(*m_arena);
    const std::uint64_t address = arena.address + offset;
    return &(m_allocations[address] = {kind, address, {arena.data + offset, sizeBytes}, *m_arena});
}

const AddressSpace::Allocation* AddressSpace::expose(Kind kind, std::span<std::byte> bytes, std::string name) {
    const std::optional<std::uint32_t> region = takeRegion(m_deviceOnly);
    return region && bytes.size() <= emulator::maxRegionBytes ? occupy(kind, *region, bytes, std::move(name)) : nullptr;
}

const AddressSpace::Allocation* AddressSpace::occupy(Kind kind, std::uint32_t region, std::span<std::byte> bytes,
                                                     std::string name) {
    Region& taken = m_regions[region];
    taken.data = bytes.data();
    taken.sizeBytes = bytes.size();
    taken.name = std::move(name);
    publish(region);
    return &(m_allocations[taken.address] = {kind, taken.address, bytes, region});
}

void AddressSpace::release(const Allocation& allocation) {
    if (allocation.region != m_arena) {
        if (allocation.kind <= Kind::Pinned)
            munmap(allocation.bytes.data(), allocation.bytes.size());
        Region& region = m_regions[allocation.region];
        region.data = nullptr;
        region.sizeBytes = 0;
        region.name = "memory that was freed";
        publish(allocation.region);
    }
    m_allocations.erase(std::uint64_t{allocation.address});
}

const AddressSpace::Allocation* AddressSpace::find(std::uint64_t address) const {
    const auto after = m_allocations.upper_bound(address);
    if (after == m_allocations.begin())
        return nullptr;
    const Allocation& found = std::prev(after)->second;
    return address - found.address < found.bytes.size() ? &found : nullptr;
}

void AddressSpace::publish(std::uint32_t region) {
    for (View& view : m_views)
        view.memory.replaceGlobal(m_regions[region]);
}

Result<AddressSpace::View*> AddressSpace::load(std::string ptx, const std::string& name) {
    // DeviceMemory gives out regions to the variables in their order, and then to a job's buffers. Fillers of both
    // kinds put this module's own where they belong. They take no line, so that messages name the right one.
    constexpr std::string_view lastOfHeader = ".address_size 64";
    std::string fillers;
    for (std::uint32_t index = 0; index < m_nextVariable; ++index)
        fillers += fmt::format(" .global .b8 $filler{}[1];", index);
    if (const std::size_t at = ptx.find(lastOfHeader); at != std::string::npos)
        ptx.insert(at + lastOfHeader.size(), fillers);
    ptx::Module module = LEEWAY_TRY(ptx::parse(ptx, name));
    const auto end = static_cast<std::uint32_t>(std::ranges::count_if(
        module.variables, [](const ptx::Variable& each) { return !each.isExtern && each.space == Space::Global; }));
    if (end > firstDeviceRegion)
        return badInput({name}, fmt::format("the stand-in runtime takes at most {} __device__ variables and strings",
                                            firstDeviceRegion - firstVariable));
    const Job job{.buffers = std::vector<JobBuffer>(regionCount - end, {.shape = {0}})};
    emulator::DeviceMemory memory = LEEWAY_TRY(emulator::DeviceMemory::create(job, module));

    for (; m_nextVariable < end; ++m_nextVariable) {
        m_regions[m_nextVariable] = memory.regions(Space::Global)[m_nextVariable];
        publish(m_nextVariable);
    }
    for (const Region& region : m_regions)
        memory.replaceGlobal(region);
    return &m_views.emplace_back(View{std::move(module), std::move(memory)});
}

std::optional<std::span<std::byte>> AddressSpace::variable(const View& view, const std::string& name) {
    const Region* region = regionOfVariable(view, name);
    return region ? std::optional(std::span(region->data, region->sizeBytes)) : std::nullopt;
}

void AddressSpace::moveVariable(const View& view, const std::string& name, std::byte* to) {
    const std::uint32_t index = regionOfVariable(view, name)->index;
    std::copy_n(m_regions[index].data, m_regions[index].sizeBytes, to);
    m_regions[index].data = to;
    publish(index);
}

} // namespace leeway::stand_in
