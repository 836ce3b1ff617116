#include "core/support/blob.h"

#define XXH_INLINE_ALL
#include <fmt/core.h>
#include <xxhash.h>

#include <mutex>

namespace leeway {

std::string contentHash(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

struct Blob::Content {
    std::shared_ptr<const void> owner;
    std::string_view bytes;
    std::once_flag hashed;
    std::string hash;
};

Blob::Blob(std::string bytes) {
    const auto kept = std::make_shared<const std::string>(std::move(bytes));
    *this = {*kept, kept};
}

Blob::Blob(std::string_view bytes, std::shared_ptr<const void> owner) : m_content(std::make_shared<Content>()) {
    m_content->owner = std::move(owner);
    m_content->bytes = bytes;
}

std::string_view Blob::text() const {
    return m_content ? m_content->bytes : std::string_view();
}

std::string Blob::hash() const {
    if (!m_content)
        return contentHash({});
    std::call_once(m_content->hashed, [this] { m_content->hash = contentHash(m_content->bytes); });
    return m_content->hash;
}

} // namespace leeway
