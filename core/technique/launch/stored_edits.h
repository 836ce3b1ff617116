#pragma once

#include "core/source/host_code.h"
#include "core/technique/declaration_edits.h"
#include "core/technique/rewrite.h"

namespace leeway {

using HolderFormats = std::map<HolderId, StoredFormat>;

/// The headers that stored buffers need: that of their elements, and then that of the host's functions.
[[nodiscard]] std::vector<DeviceHeader> storageHeaders();

/// The class for an element whose declared type is spelled so: `leeway::stored_f16<float>`.
[[nodiscard]] std::string storedTypeOf(const StoredFormat& format, std::string_view declared);

/// The pointers in device code that a change gives another element type.
[[nodiscard]] HolderFormats holdersOf(const LaunchChange& change);

/// Gives holders their new element types, and adapts their uses.
void addStoredTypes(const SourceModel& source, const HolderFormats& holders, Redeclarations& declarations,
                    std::vector<Edit>& edits);

} // namespace leeway
