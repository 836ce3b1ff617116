#include "gpu-backends/emulator/textures.h"

#include "gpu-backends/emulator/memory.h"

#include <algorithm>
#include <utility>

namespace leeway::emulator {
namespace {

/// Far from small numbers and from every address, so that neither is taken for a handle.
constexpr std::uint64_t firstHandle = 0x7E87'0000'0000'0000;

} // namespace

std::uint64_t Textures::bind(const Texture& texture, ScalarType type, BufferIndex storage, const Region& region) {
    const auto known = std::ranges::find_if(
        m_objects, [&](const TextureObject& object) { return object.storage == storage && object.texture == texture; });
    const auto index = static_cast<std::size_t>(known - m_objects.begin());
    if (known == m_objects.end())
        m_objects.push_back({texture, type, storage, &region});
    if (std::ranges::count(m_bound, index) == 0)
        m_bound.push_back(index);
    return firstHandle + index;
}

void Textures::beginLaunch(std::span<const BufferIndex> writable) {
    for (const std::size_t index : std::exchange(m_bound, {})) {
        TextureObject& object = m_objects[index];
        object.snapshot.clear();
        if (object.texture.dimensions > 0 && std::ranges::count(writable, object.storage) != 0)
            object.snapshot.assign(object.region->data, object.region->data + object.region->sizeBytes);
    }
}

const TextureObject* Textures::find(std::uint64_t handle) const {
    return handle - firstHandle < m_objects.size() ? &m_objects[handle - firstHandle] : nullptr;
}

} // namespace leeway::emulator
