#include "core/technique/launch/stored_edits.h"

#include <fmt/core.h>

namespace leeway {

namespace {

constexpr DeviceHeader elementHeader{
    "leeway_storage.cuh",
#include "leeway_storage.cuh.inc"
};
constexpr DeviceHeader hostHeader{
    "leeway_storage_host.cuh",
#include "leeway_storage_host.cuh.inc"
};

} // namespace

std::vector<DeviceHeader> storageHeaders() {
    return {elementHeader, hostHeader};
}

std::string storedTypeOf(const StoredFormat& format, std::string_view declared) {
    if (const std::optional<Scale>& scale = format.scale)
        return fmt::format("leeway::scaled_{}<{}, {}, {}, {}>", nameOf(format.type), declared, scale->units,
                           scale->exponent, scale->zero);
    return fmt::format("leeway::stored_{}<{}>", nameOf(format.type), declared);
}

HolderFormats holdersOf(const LaunchChange& change) {
    HolderFormats holders;
    for (const StoredBuffers& stored : change.buffers)
        for (const HolderId id : stored.holders)
            holders.emplace(id, stored.format);
    return holders;
}

void addStoredTypes(const SourceModel& source, const HolderFormats& holders, Redeclarations& declarations,
                    std::vector<Edit>& edits) {
    for (const auto& [id, format] : holders) {
        const HostHolder& holder = source.host->holders[id];
        for (const Span type : holder.types)
            addOnce({type, Edit::Phase::Expression, {}, storedTypeOf(format, source.textOf(type))}, edits);
        if (holder.declarator) {
            const Declaration& declaration = source.host->declarations[holder.declarator->declaration];
            declarations.retype(declaration, holder.declarator->position,
                                storedTypeOf(format, source.textOf(declaration.type)));
        }
        for (const Span read : holder.typeSensitiveReads)
            addOnce({read, Edit::Phase::Read, "leeway::loaded(", {}, ")"}, edits);
        for (const HostHolder::MemoryCall& call : holder.memoryCalls) {
            addOnce({call.name, Edit::Phase::Expression, "leeway::"}, edits);
            for (Span cast : call.casts) {
                cast.end = source.files[cast.file].text.find_first_not_of(' ', cast.end);
                addOnce({cast, Edit::Phase::Expression, {}, ""}, edits);
            }
        }
    }
}

} // namespace leeway
