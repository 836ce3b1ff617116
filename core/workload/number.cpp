#include "core/workload/number.h"

#include "core/workload/limits.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace leeway {

static_assert(std::endian::native == std::endian::little, "arrays hold a GPU's bytes");

namespace {

bool isSigned(ScalarType type) {
    return nameOf(type).front() == 'i';
}

Number loadNumber(ScalarType type, const std::byte* from) {
    if (type != ScalarType::I64 && type != ScalarType::U64)
        return {loadScalar(type, from)};
    std::uint64_t bits = 0;
    std::memcpy(&bits, from, sizeof bits);
    return Number::integer(isSigned(type) ? WideInteger{static_cast<std::int64_t>(bits)} : WideInteger{bits});
}

} // namespace

std::optional<Number> parseNumber(std::string_view text) {
    const bool negative = text.starts_with('-');
    if (negative || text.starts_with('+'))
        text.remove_prefix(1);
    if (text.empty() || text.front() == '-')
        return std::nullopt;
    const char* end = text.data() + text.size();

    const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    std::uint64_t whole = 0;
    const auto asInteger = std::from_chars(text.data() + (hexadecimal ? 2 : 0), end, whole, hexadecimal ? 16 : 10);
    if (asInteger.ec == std::errc() && asInteger.ptr == end)
        return Number::integer(negative ? -WideInteger{whole} : WideInteger{whole});

    double real = 0;
    const auto asReal = std::from_chars(&text.front(), end, real);
    if (asReal.ec != std::errc() || asReal.ptr != end)
        return std::nullopt;
    return Number{negative ? -real : real};
}

std::string toString(const Number& number) {
    return number.exact ? fmt::to_string(*number.exact) : fmt::to_string(number.real);
}

bool storeNumber(ScalarType type, const Number& number, std::byte* to) {
    if (number.exact && !isFloat(type)) {
        const WideInteger count = WideInteger{1} << (8 * sizeOf(type));
        const WideInteger least = isSigned(type) ? -count / 2 : 0;
        if (*number.exact < least || *number.exact >= least + count)
            return false;
        std::memcpy(to, &*number.exact, sizeOf(type));
        return true;
    }
    if (!fits(type, number.real))
        return false;
    storeScalar(type, number.real, to);
    return true;
}

std::string describeMisfit(ScalarType type, const Number& number) {
    if (!isFloat(type) && !(std::abs(number.real - std::nearbyint(number.real)) <= 1e-9))
        return fmt::format("is {}, which is not a whole number, as {} needs", toString(number), nameOf(type));
    return fmt::format("is {}, which is outside the range of {}", toString(number), nameOf(type));
}

std::string describeShape(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape, ", "));
}

std::string describeElement(const Shape& shape, std::uint64_t flatIndex) {
    Shape indices(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0; flatIndex /= shape[axis])
        indices[axis] = flatIndex % shape[axis];
    return describeShape(indices);
}

ArrayBuilder::ArrayBuilder(ScalarType type, Shape shape)
    : m_type(type), m_elementBytes(sizeOf(type)), m_shape(std::move(shape)), m_bytes(size() * m_elementBytes, '\0') {}

Result<Array> convertArray(const Array& array, ScalarType type, const Location& where) {
    if (array.type == type)
        return array;
    const std::uint64_t count = array.size();
    if (count * sizeOf(type) > limits::dataBytes)
        return badInput(where, fmt::format("as {} the data takes {} bytes, and the limit is {}", nameOf(type),
                                           count * sizeOf(type), limits::dataBytes));
    ArrayBuilder converted(type, array.shape);
    const std::byte* from = array.data.bytes().data();
    for (std::uint64_t index = 0; index < count; ++index, from += sizeOf(array.type)) {
        const Number number = loadNumber(array.type, from);
        if (!converted.store(index, number))
            return badInput(
                where, fmt::format("element {} {}", describeElement(array.shape, index), describeMisfit(type, number)),
                fmt::format("the file holds {} values; give the buffer a type that can hold them", nameOf(array.type)));
    }
    return converted.finish();
}

} // namespace leeway
