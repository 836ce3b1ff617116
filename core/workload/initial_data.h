#pragma once

#include "core/workload/document.h"

namespace leeway {

/// The values that one initialiser has to give: those of a buffer, or of one field of its structs.
struct DataRequest {
    const BufferSpec& spec;
    ScalarType type = ScalarType::F32;
    Shape shape;        ///< Empty where the data gives it.
    Shape qualityShape; ///< Which data from a file or a list has.
};

/// Reads or generates them, perhaps as a tile. Nothing if there is no initialiser.
[[nodiscard]] Result<std::optional<Array>> makeInitialData(const Workload& workload, Size size,
                                                           const DataRequest& request);

/// In real numbers, so that no shape overflows.
[[nodiscard]] double bytesOf(ScalarType type, const Shape& shape);
/// `limit` is a whole number of GiB.
[[nodiscard]] Result<void> checkBytes(double bytes, std::uint64_t limit, std::string_view what, const Location& where);

} // namespace leeway
