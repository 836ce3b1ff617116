#pragma once

#include "core/model/card.h"
#include "gpu-backends/emulator/jit/tier.h"
#include "gpu-backends/runtime/stand_in/address_space.h"
#include "gpu-backends/runtime/texture_description.h"

#include <mutex>

namespace leeway::stand_in {

/// The device code of one source file. It is parsed when it is first needed.
struct Module {
    const void* fatBinary = nullptr;
    AddressSpace::View* view = nullptr;
    JobCode code;
    std::size_t boundTextures = 0;
};

struct Kernel {
    Module* module = nullptr;
    std::string loweredName;
    std::size_t maxSharedBytes = 0; ///< Dynamic, if the program has set it.
    std::optional<emulator::Program> program;
};

struct Symbol {
    Module* module = nullptr;
    std::string loweredName;
    void** managedPointer = nullptr; ///< Through which the host reaches a `__managed__` variable.
    const AddressSpace::Allocation* allocation = nullptr;
};

/// The emulated card behind the runtime's calls. Everything happens at once, in the order of the calls.
class Device {
public:
    Device();

    AddressSpace memory;
    std::deque<Module> modules;
    std::map<const void*, Kernel> kernels; ///< By the host's function.
    std::map<const void*, Symbol> symbols; ///< By the host's shadow of the variable.

    [[nodiscard]] const Card& card() const { return m_card; }
    /// Null if there is no such kernel. Otherwise it has its program.
    [[nodiscard]] Kernel* decoded(const void* function);
    /// Where a variable lies, or null.
    [[nodiscard]] const AddressSpace::Allocation* locate(const void* symbol);
    /// The host's way to these bytes of the device or of the host. Null if they run past the end of an allocation.
    [[nodiscard]] std::byte* reach(const void* address, std::size_t sizeBytes) const;

    /// Refuses what a card would refuse. A fault ends the program.
    cudaError_t launch(const void* function, dim3 grid, dim3 block, void** arguments, std::size_t sharedBytes);
    /// `texels` is the address of the first.
    [[nodiscard]] std::uint64_t makeTexture(const runtime::TextureDescription& description, const void* texels);
    void destroyTexture(std::uint64_t handle);
    /// Waits for the JIT, and drops its code.
    void rest();

private:
    /// The emulator takes texels without gaps between their rows, so those that have some are packed for each launch.
    struct TextureObject {
        runtime::TextureDescription description;
        std::uint64_t handle = 0;
        bool isLive = true;
        emulator::Region region;
        std::vector<std::byte> packed;
    };
    void load(Module& module);
    void prepareTextures(Module& module);
    void run(Kernel& kernel, const Launch& launch);

    Card m_card;
    std::deque<TextureObject> m_textures;
    emulator::Textures m_handles; ///< Each module's table gets the same textures in the same order, and so agrees.
    emulator::Settings m_settings{.counts = false};
    std::optional<emulator::jit::CodeCache> m_code;
    std::map<std::pair<const Kernel*, Dim3>, emulator::jit::Tier> m_tiers;
};

/// It lives to the end of the process, since a program may call the runtime from its destructors.
[[nodiscard]] Device& device();
[[nodiscard]] std::recursive_mutex& deviceMutex();
/// The calling thread's, as `cudaGetLastError` gives it.
[[nodiscard]] cudaError_t& lastError();

/// Does one call of the API, and keeps its error.
template <typename Work>
cudaError_t call(Work work) {
    const std::scoped_lock lock(deviceMutex());
    const cudaError_t status = work(device());
    if (status != cudaSuccess)
        lastError() = status;
    return status;
}

/// A call that only gives a value.
template <typename T, typename Value>
cudaError_t give(T* to, const Value& value) {
    if (!to)
        return lastError() = cudaErrorInvalidValue;
    *to = static_cast<T>(value);
    return cudaSuccess;
}

[[nodiscard]] inline std::uint64_t addressOf(const void* pointer) {
    return reinterpret_cast<std::uint64_t>(pointer);
}

} // namespace leeway::stand_in
