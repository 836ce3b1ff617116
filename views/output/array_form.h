#pragma once

#include "core/display/array_form.h"

#include <QString>

namespace leeway::views {

/// What to call the two arrays that are compared.
struct SideNames {
    QString reference = "exact";
    QString scored = "variant";
};

/// `[3][120][45]` for the element at a flat index, without the axis of the channels.
[[nodiscard]] QString subscriptText(const Shape& shape, std::uint64_t flatIndex);
/// The raw values of an element's channels.
[[nodiscard]] QString elementText(const Array& array, std::uint64_t flatIndex);

} // namespace leeway::views
