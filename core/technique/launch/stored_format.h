#pragma once

#include "core/job/array.h"

namespace leeway {

enum class StoredType { F64, F32, F16, BF16, E4M3, E5M2, I16, U16, I8, U8 };

/// The least and the greatest finite value.
struct ValueRange {
    double least = 0;
    double most = 0;
};

/// The least range that holds both.
[[nodiscard]] ValueRange spanning(std::optional<ValueRange> one, ValueRange other);

/// Makes a stored integer stand for (integer + zero) · units · 2^exponent. Whole numbers can be template arguments.
struct Scale {
    int units = 1;
    int exponent = 0;
    int zero = 0;

    [[nodiscard]] double step() const;
    bool operator==(const Scale&) const = default;
};

/// How a buffer's values lie in global memory. Stores round to nearest even. f16, bf16 and f32 overflow to infinity;
/// the 8-bit floats and the integers saturate, and a scaled integer takes NaN as 0.
struct StoredFormat {
    StoredType type = StoredType::F16;
    std::optional<Scale> scale; ///< Set where an integer holds floating-point values.

    bool operator==(const StoredFormat&) const = default;
};

/// `f16`, `e4m3`, `u8`
[[nodiscard]] std::string_view nameOf(StoredType type);
[[nodiscard]] std::optional<StoredType> storedTypeNamed(std::string_view name);
[[nodiscard]] bool isInteger(StoredType type);
/// The type of the job's buffer. The 8-bit floats travel as u8.
[[nodiscard]] ScalarType carrierOf(StoredType type);
/// The finite values that a type holds, with no scale.
[[nodiscard]] ValueRange limitsOf(StoredType type);

/// The finest scale with which an integer type spans a range. If 0 is in the range, it is held exactly.
[[nodiscard]] Scale scaleFor(StoredType integer, ValueRange range);
/// Nothing if the array has no finite value.
[[nodiscard]] std::optional<ValueRange> rangeOf(const Array& array);

/// What the carrier is given to hold a value of the declared type. A wider float is rounded when it is stored.
[[nodiscard]] double encode(double value, ScalarType declared, const StoredFormat& format);
[[nodiscard]] Array toStored(const Array& declared, const StoredFormat& format);
[[nodiscard]] Array toDeclared(const Array& stored, const StoredFormat& format, ScalarType declared);

/// The fields of an 8-bit float.
struct Float8 {
    int fractionBits = 0;
    int bias = 0;
    int largestCode = 0; ///< Those above it are not finite.
};
[[nodiscard]] std::optional<Float8> float8Of(StoredType type);

} // namespace leeway
