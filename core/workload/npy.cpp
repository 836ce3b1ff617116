#include "core/workload/npy.h"

#include "core/support/files.h"
#include "core/workload/limits.h"
#include "core/workload/number.h"
#include "core/workload/text.h"

#include <fmt/format.h>

#include <cstring>

namespace leeway {

namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
    ScalarType type = ScalarType::F32;
    bool bigEndian = false;
    bool columnMajor = false;
    Shape shape;
};

/// What follows `'key':` in the header's Python dictionary.
std::string_view valueOf(std::string_view dictionary, std::string_view key) {
    const std::size_t colon = dictionary.find(':', dictionary.find(key));
    return colon == std::string_view::npos ? "" : text::trimmed(dictionary.substr(colon + 1));
}

/// NumPy's code for a type, without the byte order: `f4`.
std::string typeCode(ScalarType type) {
    return fmt::format("{}{}", nameOf(type).front(), sizeOf(type));
}

std::optional<ScalarType> typeCoded(std::string_view code) {
    if (code == "b1")
        return ScalarType::U8;
    for (const std::string_view name : scalarTypeNames) {
        if (const ScalarType type = *scalarTypeNamed(name); type != ScalarType::BF16 && typeCode(type) == code)
            return type;
    }
    return std::nullopt;
}

std::optional<Shape> parseShape(std::string_view tuple) {
    const std::size_t close = tuple.find(')');
    if (!tuple.starts_with('(') || close == std::string_view::npos)
        return std::nullopt;
    Shape shape;
    for (tuple = tuple.substr(1, close - 1); !text::trimmed(tuple).empty();) {
        const std::size_t comma = std::min(tuple.find(','), tuple.size() - 1);
        const std::string_view item = tuple.substr(0, comma + 1);
        // Python 2 ended long integers in L.
        const auto extent = parseNumber(text::trimmed(item.substr(0, item.find_first_of("L,"))));
        if (!extent || extent->exact.value_or(-1) < 0)
            return std::nullopt;
        shape.push_back(static_cast<std::uint64_t>(*extent->exact));
        tuple.remove_prefix(item.size());
    }
    return shape.empty() ? Shape{1} : shape;
}

std::string adviceOnType(std::string_view code) {
    switch (code.size() < 2 ? '\0' : code[1]) {
    case 'O': return "these are Python objects, such as rows of unequal length or a dict: save one array of numbers";
    case 'S':
    case 'U': return "these are strings: convert them with astype(float)";
    case 'c': return "these are complex numbers: save numpy.stack([a.real, a.imag], axis=-1)";
    case 'm':
    case 'M': return "these are dates or times: convert them with astype('int64')";
    case 'V': return "these are bare bytes, as which bfloat16 is saved: convert the array with astype('float32')";
    default: return "convert it with astype('float64')";
    }
}

Result<Header> parseHeader(std::string_view dictionary, const Location& where) {
    std::string_view code = valueOf(dictionary, "descr");
    if (code.starts_with('['))
        return badInput(where, "the file holds records, not plain numbers", "save each field as an array of its own");
    const std::string_view order = valueOf(dictionary, "fortran_order");
    const std::optional<Shape> shape = parseShape(valueOf(dictionary, "shape"));
    if (code.size() < 4 || !(order.starts_with("True") || order.starts_with("False")) || !shape)
        return badInput(where, "the .npy header is damaged");
    code = code.substr(1, code.find(code.front(), 1) - 1);
    const std::optional<ScalarType> type =
        typeCoded(code.substr(std::min(code.find_first_not_of("<>|="), code.size())));
    if (!type)
        return badInput(where, fmt::format("the file holds values of NumPy's type '{}', which no buffer can", code),
                        adviceOnType(code));
    return Header{*type, code.starts_with('>'), order.starts_with("True"), *shape};
}

std::string toRowMajor(std::string_view from, const Shape& shape, std::size_t elementBytes) {
    Shape strides(shape.size(), elementBytes);
    for (std::size_t axis = 1; axis < shape.size(); ++axis)
        strides[axis] = strides[axis - 1] * shape[axis - 1];
    std::string to(from.size(), '\0');
    Shape indices(shape.size());
    std::size_t source = 0;
    for (std::size_t target = 0; target < to.size(); target += elementBytes) {
        std::memcpy(&to[target], &from[source], elementBytes);
        for (std::size_t axis = shape.size(); axis-- > 0;) {
            source += strides[axis];
            if (++indices[axis] < shape[axis])
                break;
            source -= strides[axis] * shape[axis];
            indices[axis] = 0;
        }
    }
    return to;
}

} // namespace

Result<Array> readNpy(const std::filesystem::path& path) {
    const Location where{path.string()};
    std::string bytes = LEEWAY_TRY(readFile(path, limits::dataBytes));
    if (bytes.size() < 12 || !bytes.starts_with(magic))
        return badInput(where, "this is not a .npy file", "numpy.save writes one; bare values go in a .bin file");
    const int version = static_cast<unsigned char>(bytes[magic.size()]);
    if (version < 1 || version > 3)
        return badInput(where, fmt::format("the file has .npy version {}, and versions 1 to 3 are read", version));
    const std::size_t lengthBytes = version == 1 ? 2 : 4;
    std::size_t length = 0;
    std::memcpy(&length, &bytes[magic.size() + 2], lengthBytes);
    const std::size_t start = magic.size() + 2 + lengthBytes;
    if (start + length > bytes.size())
        return badInput(where, "the file is cut short inside its .npy header");
    const Header header = LEEWAY_TRY(parseHeader(std::string_view(bytes).substr(start, length), where));
    bytes.erase(0, start + length);

    const std::size_t elementBytes = sizeOf(header.type);
    auto needed = static_cast<double>(elementBytes);
    for (const std::uint64_t extent : header.shape)
        needed *= static_cast<double>(extent);
    if (needed != static_cast<double>(bytes.size()))
        return badInput(where,
                        fmt::format("{} values of shape {} take {} bytes, but the file has {} after its header",
                                    nameOf(header.type), describeShape(header.shape), needed, bytes.size()),
                        "it was cut short or added to: save it again");
    if (header.bigEndian) {
        for (char* element = bytes.data(); element != bytes.data() + bytes.size(); element += elementBytes)
            std::reverse(element, element + elementBytes);
    }
    if (header.columnMajor)
        bytes = toRowMajor(bytes, header.shape, elementBytes);
    return Array{header.type, header.shape, Blob(std::move(bytes))};
}

Result<void> writeNpy(const std::filesystem::path& path, const Array& array) {
    if (array.type == ScalarType::BF16)
        return writeNpy(path, LEEWAY_TRY(convertArray(array, ScalarType::F32, {path.string()})));
    std::string dictionary = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                         sizeOf(array.type) == 1 ? '|' : '<', typeCode(array.type),
                                         fmt::join(array.shape, ", "), array.shape.size() == 1 ? "," : "");
    // The data starts at a multiple of 64 bytes.
    dictionary.append(63 - (magic.size() + 4 + dictionary.size()) % 64, ' ') += '\n';
    std::string bytes(magic);
    bytes += {1, 0, static_cast<char>(dictionary.size() % 256), static_cast<char>(dictionary.size() / 256)};
    return writeFile(path, bytes.append(dictionary).append(array.data.text()));
}

} // namespace leeway
