#pragma once

#include <QRgb>

#include <array>

namespace leeway::views {

/// The colours of a magnitude, from none to the most.
[[nodiscard]] const std::array<QRgb, 256>& magma();

} // namespace leeway::views
