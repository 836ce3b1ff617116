#pragma once

#include "core/job/array.h"
#include "core/support/error.h"

namespace leeway {

using WideInteger = __int128;

/// A value on its way into a buffer or an argument. A double cannot hold every 64-bit integer, so one that was
/// written as an integer keeps that form too.
struct Number {
    double real = 0;
    std::optional<WideInteger> exact;

    [[nodiscard]] static Number integer(WideInteger value) { return {static_cast<double>(value), value}; }
};

/// Reads all of `text` as a decimal or hexadecimal integer, a real number, `nan` or `inf`.
[[nodiscard]] std::optional<Number> parseNumber(std::string_view text);
[[nodiscard]] std::string toString(const Number& number);

/// Stores a number that `type` can hold, and says whether it could.
[[nodiscard]] bool storeNumber(ScalarType type, const Number& number, std::byte* to);
/// Why `storeNumber` refused, to follow a subject: "is 300, which is outside the range of u8".
[[nodiscard]] std::string describeMisfit(ScalarType type, const Number& number);

/// As `[2, 3]`.
[[nodiscard]] std::string describeShape(const Shape& shape);
/// The indices of an element, as `[1, 2]`.
[[nodiscard]] std::string describeElement(const Shape& shape, std::uint64_t flatIndex);

/// Makes an array's bytes, which start as zeros.
class ArrayBuilder {
public:
    ArrayBuilder(ScalarType type, Shape shape);

    [[nodiscard]] std::uint64_t size() const { return elementCount(m_shape); }
    [[nodiscard]] std::byte* element(std::uint64_t flatIndex) {
        return reinterpret_cast<std::byte*>(m_bytes.data()) + flatIndex * m_elementBytes;
    }
    [[nodiscard]] bool store(std::uint64_t flatIndex, const Number& number) {
        return storeNumber(m_type, number, element(flatIndex));
    }
    [[nodiscard]] Array finish() { return {m_type, m_shape, Blob(std::move(m_bytes))}; }

private:
    ScalarType m_type;
    std::size_t m_elementBytes;
    Shape m_shape;
    std::string m_bytes;
};

/// Converts by value. An element that `type` cannot hold is an error at `where`.
[[nodiscard]] Result<Array> convertArray(const Array& array, ScalarType type, const Location& where);

} // namespace leeway
