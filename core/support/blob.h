#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace leeway {

/// 32 hexadecimal digits that name a content (XXH3, 128 bits).
[[nodiscard]] std::string contentHash(std::string_view bytes);

/// Immutable bytes that are cheap to copy and safe to share between threads.
class Blob {
public:
    Blob() = default;
    explicit Blob(std::string bytes);
    /// Bytes that `owner` keeps in place, and that nothing changes any more.
    Blob(std::string_view bytes, std::shared_ptr<const void> owner);

    [[nodiscard]] std::string_view text() const;
    [[nodiscard]] std::span<const std::byte> bytes() const { return std::as_bytes(std::span(text())); }
    [[nodiscard]] std::size_t size() const { return text().size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// The content's hash, worked out once.
    [[nodiscard]] std::string hash() const;

    bool operator==(const Blob& other) const { return text() == other.text(); }

private:
    struct Content;
    std::shared_ptr<Content> m_content;
};

} // namespace leeway
