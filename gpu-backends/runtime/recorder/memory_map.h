#pragma once

#include "core/capture/recording/recording.h"
#include "gpu-backends/runtime/texture_description.h"

#include <set>

namespace leeway::recorder {

using capture::AllocationId;

/// An allocation, a variable, or the texels of a texture, and what the recording knows of it.
struct Memory {
    capture::Allocated told;
    /// For texels that are not all of one allocation: where they are gathered from.
    std::optional<runtime::TextureDescription> texels;
    cudaArray_t array = nullptr;

    bool isTold = false;
    capture::Content content; ///< As far as the recording goes. Of a variable that is not told of yet, its first.
    std::optional<capture::Changed::Cause> pendingChange;
    bool followsResults = false;     ///< Of the pending change.
    std::uint64_t skipsSeen = 0;     ///< How many launches had been left out when `content` or the change was noted.
    std::set<AllocationId> pointees; ///< What its words would point at, if they were pointers.
};

/// The memory that a program holds, by address and by handle.
class MemoryMap {
public:
    Memory& add(capture::Allocated allocation);
    void remove(const Memory& memory);
    [[nodiscard]] Memory* withId(AllocationId id);
    /// As in C++, a pointer may lie one past the end.
    [[nodiscard]] Memory* at(std::uint64_t address);
    /// All that the aligned words in these bytes would point at.
    [[nodiscard]] std::set<AllocationId> pointeesOf(std::string_view bytes);

    void addTexture(std::uint64_t handle, const cudaResourceDesc& resource, const cudaTextureDesc& settings);
    void removeTexture(std::uint64_t handle) { m_textures.erase(handle); }
    /// All the texture objects that the aligned words in these bytes would be.
    [[nodiscard]] std::vector<capture::Launched::TextureObject> texturesIn(std::string_view bytes) const;

private:
    std::map<AllocationId, Memory> m_all;
    std::map<std::uint64_t, AllocationId> m_byAddress;
    std::map<std::uint64_t, capture::Launched::TextureObject> m_textures;
    AllocationId m_nextId = 0;
};

/// Copies all of it from the device. The view holds until the next call.
[[nodiscard]] std::string_view fetch(const Memory& memory);
/// Waits for the device, and ends the program if a kernel has failed.
void waitForDevice();

} // namespace leeway::recorder
