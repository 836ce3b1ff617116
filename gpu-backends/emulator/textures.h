#pragma once

#include "core/job/job.h"

namespace leeway::emulator {

struct Region;

struct TextureObject {
    Texture texture;
    ScalarType type = ScalarType::F32;
    BufferIndex storage = 0;
    const Region* region = nullptr;
    std::vector<std::byte> snapshot; ///< What fetches read instead of the region, if it is not empty.
};

/// The texture objects that a job's launches have been given.
class Textures {
public:
    /// The handle of a texture for the next launch. The region must outlive the table.
    [[nodiscard]] std::uint64_t bind(const Texture& texture, ScalarType type, BufferIndex storage,
                                     const Region& region);
    /// A CUDA array is a copy of its buffer, which shows only if the launch can write that buffer.
    void beginLaunch(std::span<const BufferIndex> writable);
    /// Null if no texture has this handle.
    [[nodiscard]] const TextureObject* find(std::uint64_t handle) const;

private:
    std::vector<TextureObject> m_objects;
    std::vector<std::size_t> m_bound;
};

} // namespace leeway::emulator
