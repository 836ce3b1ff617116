#pragma once

#include "core/display/colour_map.h"

#include <QRgb>

namespace leeway::views {

/// What is laid over the elements that a perforation filled in. It lets their values show through.
inline constexpr QRgb maskTint = qRgba(230, 40, 170, 140);

} // namespace leeway::views
