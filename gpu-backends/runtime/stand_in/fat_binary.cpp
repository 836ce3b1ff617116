#include "gpu-backends/runtime/stand_in/fat_binary.h"

#include <cstdint>
#include <cstring>

namespace leeway::stand_in {

namespace {

struct FatBinaryWrapper {
    std::uint32_t magic;
    std::uint32_t version;
    const char* container;
};

struct ContainerHeader {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t headerBytes;
    std::uint64_t entriesBytes;
};

struct EntryHeader {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t headerBytes;
    std::uint64_t payloadBytes;
};

constexpr std::uint32_t containerMagic = 0xba55ed50;
constexpr std::uint16_t ptxEntry = 1;

template <typename Header>
Header headerAt(const void* bytes) {
    Header header{};
    std::memcpy(&header, bytes, sizeof header);
    return header;
}

} // namespace

Result<std::string> ptxInFatBinary(const void* wrapper) {
    const char* container = headerAt<FatBinaryWrapper>(wrapper).container;
    const auto header = headerAt<ContainerHeader>(container);
    for (std::uint64_t at = 0; header.magic == containerMagic && at < header.entriesBytes;) {
        const char* start = container + header.headerBytes + at;
        const auto entry = headerAt<EntryHeader>(start);
        std::string_view text(start + entry.headerBytes, entry.payloadBytes);
        text = text.substr(0, text.find('\0'));
        if (entry.kind == ptxEntry && text.find(".address_size") != std::string_view::npos)
            return std::string(text);
        at += entry.headerBytes + entry.payloadBytes;
    }
    return badInput({}, "the program holds no PTX that the stand-in runtime can read",
                    "build it with --no-compress and an -arch such as compute_90, and without -rdc");
}

} // namespace leeway::stand_in
