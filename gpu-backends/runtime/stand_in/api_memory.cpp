// The calls that allocate, copy and set linear memory.

#include "gpu-backends/runtime/stand_in/device.h"

#include <cstring>

using namespace leeway::stand_in;

namespace {

using MemoryKind = AddressSpace::Kind;

/// As on a card, so that a program which mistakes the width for the pitch fails here too.
constexpr std::size_t pitchAlignBytes = 512;

cudaError_t allocate(void** pointer, MemoryKind kind, std::size_t sizeBytes) {
    return call([&](Device& device) {
        if (sizeBytes == 0)
            return give(pointer, nullptr);
        const AddressSpace::Allocation* made = device.memory.allocate(kind, sizeBytes);
        return made ? give(pointer, reinterpret_cast<void*>(made->address)) : cudaErrorMemoryAllocation;
    });
}

cudaError_t release(void* pointer, MemoryKind kind, MemoryKind orKind) {
    return call([&](Device& device) {
        const AddressSpace::Allocation* found = device.memory.find(addressOf(pointer));
        if (!found || found->address != addressOf(pointer) || (found->kind != kind && found->kind != orKind))
            return pointer ? cudaErrorInvalidValue : cudaSuccess;
        device.memory.release(*found);
        return cudaSuccess;
    });
}

/// The registered memory of the host that a pointer lies in.
const AddressSpace::Allocation* registeredAt(const Device& device, const void* pointer) {
    for (const auto& [address, allocation] : device.memory.allocations())
        if (allocation.kind == MemoryKind::Registered &&
            addressOf(pointer) - addressOf(allocation.bytes.data()) < allocation.bytes.size())
            return &allocation;
    return nullptr;
}

std::size_t spanOfRows(std::size_t pitch, std::size_t width, std::size_t height) {
    return pitch * (height - 1) + width;
}

/// Calls `work` with the address of some bytes of a variable.
template <typename Work>
cudaError_t withSymbol(const void* symbol, std::size_t offset, std::size_t count, Work work) {
    return call([&](Device& device) {
        const AddressSpace::Allocation* found = device.locate(symbol);
        if (!found)
            return cudaErrorInvalidSymbol;
        if (offset > found->bytes.size() || count > found->bytes.size() - offset)
            return cudaErrorInvalidValue;
        return work(reinterpret_cast<void*>(found->address + offset));
    });
}

} // namespace

cudaError_t cudaMalloc(void** pointer, size_t size) {
    return allocate(pointer, MemoryKind::Device, size);
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t) {
    return cudaMalloc(pointer, size);
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned) {
    return allocate(pointer, MemoryKind::Managed, size);
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
    return allocate(pointer, MemoryKind::Pinned, size);
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned) {
    return cudaMallocHost(pointer, size);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
    *pitch = (width + pitchAlignBytes - 1) / pitchAlignBytes * pitchAlignBytes;
    return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
    pointer->xsize = extent.width;
    pointer->ysize = extent.height;
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, extent.height * extent.depth);
}

cudaError_t cudaFree(void* pointer) {
    return release(pointer, MemoryKind::Device, MemoryKind::Managed);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t) {
    return cudaFree(pointer);
}

cudaError_t cudaFreeHost(void* pointer) {
    return release(pointer, MemoryKind::Pinned, MemoryKind::Pinned);
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned) {
    return call([&](Device& device) {
        if (!pointer || size == 0)
            return cudaErrorInvalidValue;
        if (registeredAt(device, pointer))
            return cudaErrorHostMemoryAlreadyRegistered;
        const std::span bytes(static_cast<std::byte*>(pointer), size);
        return device.memory.expose(MemoryKind::Registered, bytes, "registered host memory")
                   ? cudaSuccess
                   : cudaErrorMemoryAllocation;
    });
}

cudaError_t cudaHostUnregister(void* pointer) {
    return call([&](Device& device) {
        const AddressSpace::Allocation* found = registeredAt(device, pointer);
        if (found)
            device.memory.release(*found);
        return found ? cudaSuccess : cudaErrorHostMemoryNotRegistered;
    });
}

cudaError_t cudaHostGetDevicePointer(void** pointer, void* host, unsigned) {
    return call([&](Device& device) {
        if (const AddressSpace::Allocation* found = registeredAt(device, host))
            return give(pointer,
                        reinterpret_cast<void*>(found->address + addressOf(host) - addressOf(found->bytes.data())));
        return device.memory.find(addressOf(host)) ? give(pointer, host) : cudaErrorInvalidValue;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
    return call([&](Device& device) {
        cudaPointerAttributes told{};
        const AddressSpace::Allocation* found = device.memory.find(addressOf(pointer));
        if (found && found->kind != MemoryKind::Device && found->kind != MemoryKind::Variable)
            told.type = found->kind == MemoryKind::Managed ? cudaMemoryTypeManaged : cudaMemoryTypeHost;
        else if (found)
            told.type = cudaMemoryTypeDevice;
        told.devicePointer = found ? const_cast<void*>(pointer) : nullptr;
        told.hostPointer = told.type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(pointer);
        return give(attributes, told);
    });
}

cudaError_t cudaMemPrefetchAsync(const void*, size_t, cudaMemLocation, unsigned, cudaStream_t) {
    return cudaSuccess;
}

cudaError_t cudaMemAdvise(const void*, size_t, cudaMemoryAdvise, cudaMemLocation) {
    return cudaSuccess;
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                         cudaMemcpyKind) {
    return call([&](Device& device) {
        if (width == 0 || height == 0)
            return cudaSuccess;
        if (width > toPitch || width > fromPitch)
            return cudaErrorInvalidPitchValue;
        std::byte* target = device.reach(to, spanOfRows(toPitch, width, height));
        const std::byte* source = device.reach(from, spanOfRows(fromPitch, width, height));
        if (!target || !source)
            return cudaErrorInvalidValue;
        for (std::size_t row = 0; row < height; ++row)
            std::memmove(target + row * toPitch, source + row * fromPitch, width);
        return cudaSuccess;
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy2D(to, toPitch, from, fromPitch, width, height, kind);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
    return cudaMemcpy2D(to, count, from, count, count, 1, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count, cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpy(to, from, count, kind);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
    return call([&](Device& device) {
        if (width == 0 || height == 0)
            return cudaSuccess;
        std::byte* target = device.reach(to, spanOfRows(pitch, width, height));
        if (!target || !device.memory.find(addressOf(to)))
            return cudaErrorInvalidValue;
        for (std::size_t row = 0; row < height; ++row)
            std::memset(target + row * pitch, value, width);
        return cudaSuccess;
    });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t) {
    return cudaMemset2D(to, pitch, value, width, height);
}

cudaError_t cudaMemset(void* to, int value, size_t count) {
    return cudaMemset2D(to, count, value, count, 1);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t count, cudaStream_t) {
    return cudaMemset(to, value, count);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
    cudaError_t status = cudaSuccess;
    for (std::size_t z = 0; z < extent.depth && status == cudaSuccess; ++z)
        status = cudaMemset2D(static_cast<char*>(to.ptr) + z * to.pitch * to.ysize, to.pitch, value, extent.width,
                              extent.height);
    return status;
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t count, size_t offset, cudaMemcpyKind kind) {
    return withSymbol(symbol, offset, count, [&](void* to) { return cudaMemcpy(to, from, count, kind); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t) {
    return cudaMemcpyToSymbol(symbol, from, count, offset, kind);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
    return withSymbol(symbol, offset, count, [&](void* from) { return cudaMemcpy(to, from, count, kind); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t) {
    return cudaMemcpyFromSymbol(to, symbol, count, offset, kind);
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return withSymbol(symbol, 0, 0, [&](void* address) { return give(pointer, address); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    return withSymbol(symbol, 0, 0, [&](void*) { return give(size, device().locate(symbol)->bytes.size()); });
}
