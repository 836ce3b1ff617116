#pragma once

#include "gpu-backends/emulator/decode/decoding.h"

namespace leeway::emulator {

/// The bits of `value` in f16, bf16, tf32, or one element of an fp8 pair. It is general and slow: the common
/// conversions have their own functions in float_math.h.
[[nodiscard]] U32 roundToSmallFloat(double value, Type type, Rounding rounding, bool staysFinite);

[[nodiscard]] float fromFp8(U32 bits, Type type);

} // namespace leeway::emulator
