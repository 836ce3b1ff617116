#pragma once

#include <QRgb>

#include <array>

namespace leeway::views {

/// The colours of a magnitude, from none to the most.
[[nodiscard]] const std::array<QRgb, 256>& magma();

/// What is laid over the elements that a perforation filled in. It lets their values show through.
inline constexpr QRgb maskTint = qRgba(230, 40, 170, 140);

} // namespace leeway::views
