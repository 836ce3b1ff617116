#include "gpu-backends/runtime/recorder/memory_map.h"

#include "gpu-backends/runtime/recorder/real_runtime.h"

#include <cstring>

namespace leeway::recorder {

namespace {

void check(cudaError_t status, ErrorKind kind, const std::string& what) {
    if (status != cudaSuccess)
        capture::endProgram({kind, {}, what + ": " + LEEWAY_NEXT(cudaGetErrorString)(status)});
}

runtime::ArrayInfo infoOf(cudaArray_t array) {
    runtime::ArrayInfo info;
    if (array)
        LEEWAY_NEXT(cudaArrayGetInfo)(&info.format, &info.extent, &info.flags, array);
    return info;
}

cudaError_t fetchArray(cudaArray_t array, char* to) {
    const runtime::ArrayInfo info = infoOf(array);
    cudaMemcpy3DParms copy{};
    copy.srcArray = array;
    copy.dstPtr = {to, info.rowBytes(), info.extent.width, info.height()};
    copy.extent = {info.extent.width, info.height(), info.depth()};
    copy.kind = cudaMemcpyDeviceToHost;
    return LEEWAY_NEXT(cudaMemcpy3D)(&copy);
}

template <typename Visit>
void forEachWord(std::string_view bytes, Visit visit) {
    for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += sizeof(std::uint64_t)) {
        std::uint64_t word = 0;
        std::memcpy(&word, bytes.data() + at, sizeof word);
        visit(word);
    }
}

} // namespace

Memory& MemoryMap::add(capture::Allocated allocation) {
    allocation.id = m_nextId++;
    if (allocation.address)
        m_byAddress[allocation.address] = allocation.id;
    return m_all[allocation.id] = {allocation};
}

void MemoryMap::remove(const Memory& memory) {
    m_byAddress.erase(memory.told.address);
    m_all.erase(AllocationId{memory.told.id});
}

Memory* MemoryMap::withId(AllocationId id) {
    const auto found = m_all.find(id);
    return found == m_all.end() ? nullptr : &found->second;
}

Memory* MemoryMap::at(std::uint64_t address) {
    const auto after = m_byAddress.upper_bound(address);
    if (after == m_byAddress.begin())
        return nullptr;
    Memory& memory = m_all.at(std::prev(after)->second);
    return address - memory.told.address <= memory.told.sizeBytes ? &memory : nullptr;
}

std::set<AllocationId> MemoryMap::pointeesOf(std::string_view bytes) {
    std::set<AllocationId> pointees;
    if (m_byAddress.empty())
        return pointees;
    const std::uint64_t lowest = m_byAddress.begin()->first;
    const std::uint64_t highest = m_byAddress.rbegin()->first + m_all.at(m_byAddress.rbegin()->second).told.sizeBytes;
    forEachWord(bytes, [&](std::uint64_t word) {
        if (const Memory* memory = word >= lowest && word <= highest ? at(word) : nullptr)
            pointees.insert(memory->told.id);
    });
    return pointees;
}

void MemoryMap::addTexture(std::uint64_t handle, const cudaResourceDesc& resource, const cudaTextureDesc& settings) {
    cudaArray_t array = resource.resType == cudaResourceTypeArray ? resource.res.array.array : nullptr;
    const auto described = capture::orEndProgram(runtime::describeTexture(resource, settings, infoOf(array)));
    const auto address = reinterpret_cast<std::uint64_t>(described.memory);
    const std::uint64_t sizeBytes = described.rowBytes * described.rows;
    Memory* memory = at(address);
    if (!memory || memory->told.address != address || memory->told.sizeBytes != sizeBytes) {
        memory = &add({.sizeBytes = sizeBytes});
        memory->texels = described;
        memory->array = array;
    }
    m_textures[handle] = {handle, memory->told.id, described.texture, described.type};
}

std::vector<capture::Launched::TextureObject> MemoryMap::texturesIn(std::string_view bytes) const {
    std::vector<capture::Launched::TextureObject> found;
    forEachWord(bytes, [&](std::uint64_t word) {
        if (const auto texture = m_textures.find(word); texture != m_textures.end())
            found.push_back(texture->second);
    });
    return found;
}

std::string_view fetch(const Memory& memory) {
    static auto* const room = new std::string;
    const std::size_t size = memory.told.sizeBytes;
    room->resize(std::max(room->size(), size));
    cudaError_t status = cudaSuccess;
    if (memory.array)
        status = fetchArray(memory.array, room->data());
    else if (const auto& texels = memory.texels)
        status = LEEWAY_NEXT(cudaMemcpy2D)(room->data(), texels->rowBytes, texels->memory, texels->pitchBytes,
                                           texels->rowBytes, texels->rows, cudaMemcpyDefault);
    else
        status = LEEWAY_NEXT(cudaMemcpy)(room->data(), reinterpret_cast<const void*>(memory.told.address), size,
                                         cudaMemcpyDefault);
    check(status, ErrorKind::BackendFailure, "the recorder cannot read the device's memory");
    return {room->data(), size};
}

void waitForDevice() {
    check(LEEWAY_NEXT(cudaDeviceSynchronize)(), ErrorKind::KernelFault, "the device failed");
}

} // namespace leeway::recorder
