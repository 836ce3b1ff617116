#pragma once

#include "gpu-backends/emulator/decode/decoding.h"

namespace leeway::emulator {

/// The bits of `value` in f16, bf16, tf32, or one element of an fp8 pair. It is general and slow: the common
/// conversions have their own functions in float_math.h.
[[nodiscard]] U32 roundToSmallFloat(double value, Type type, Rounding rounding, bool staysFinite);

/// `cvt.rna.tf32.f32`, which a card does with integer arithmetic, to NaNs as well.
[[nodiscard]] U32 roundAwayToTf32(U32 bits, U32 staysFinite);

/// An f64 NaN as an f16 or a bf16: quiet, with its sign and the top of its payload.
[[nodiscard]] U32 narrowedNan(double value, Type type);

[[nodiscard]] float fromFp8(U32 bits, Type type);

} // namespace leeway::emulator
