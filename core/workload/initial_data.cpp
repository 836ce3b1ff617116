#include "core/workload/initial_data.h"

#include "core/support/files.h"
#include "core/support/overloaded.h"
#include "core/support/user_files/advice.h"
#include "core/workload/copies/data_copies.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/npy.h"
#include "core/workload/random_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <future>

namespace leeway {

namespace {

/// Extents of 1 do not count. Data that `canFold`, because its form has no way to say more, also fits a shape that
/// only splits or joins its rows.
bool fitsShape(Shape data, Shape declared, bool canFold) {
    std::erase(data, 1);
    std::erase(declared, 1);
    if (data == declared || !canFold || elementCount(data) != elementCount(declared))
        return data == declared;
    if (data.size() == 1 || declared.size() == 1)
        return true;
    std::uint64_t rows = 1;
    return data.size() == 2 &&
           std::ranges::any_of(declared, [&](std::uint64_t extent) { return (rows *= extent) == data.front(); });
}

Result<Array> readRaw(const std::filesystem::path& path, ScalarType type) {
    std::string bytes = LEEWAY_TRY(readFile(path, limits::dataBytes));
    if (bytes.starts_with("\x93NUMPY"))
        return badInput({path.string()}, "despite its name, the file is a .npy file, with a header before its values",
                        "name it .npy");
    if (bytes.size() % sizeOf(type) != 0)
        return badInput({path.string()}, fmt::format("the file has {} bytes, which is not a whole number of {} values",
                                                     bytes.size(), nameOf(type)));
    const Shape shape{bytes.size() / sizeOf(type)};
    return Array{type, shape, Blob(std::move(bytes))};
}

std::optional<int> channelsOf(const Shape& declared) {
    if (declared.size() < 2)
        return std::nullopt;
    return declared.size() > 2 && (declared.back() == 3 || declared.back() == 4) ? declared.back() : 1;
}

Result<Array> readData(const FileData& file, const std::filesystem::path& path, ScalarType type,
                       const Shape& declared) {
    switch (file.format) {
    case FileData::Format::Npy: return convertArray(LEEWAY_TRY(readNpy(path)), type, {path.string()});
    case FileData::Format::Image: return readImage(path, type, channelsOf(declared));
    case FileData::Format::Text:
        return readTextTable(path, type, file.layout, declared.empty() ? 0 : elementCount(declared));
    case FileData::Format::Raw: break;
    }
    return readRaw(path, type);
}

/// Why the data may have another shape than its owner expects, as a further line of a hint.
std::string adviceOnShape(const FileData& file) {
    if (file.format == FileData::Format::Text)
        return "\nskip_rows and skip_columns leave out a header or labels that are numbers";
    if (file.format == FileData::Format::Image)
        return "\na picture is taken as stored, though a viewer may turn it by its EXIF tag";
    return {};
}

class Initialiser {
public:
    Initialiser(const Workload& workload, Size size, const DataRequest& request)
        : m_workload(workload), m_spec(request.spec), m_type(request.type), m_shape(request.shape),
          m_qualityShape(request.qualityShape), m_params(workload.document->params.at(size)),
          m_tilesRandomData(size == Size::Timing && workload.hasTiming), m_where(m_spec.initialiserWhere) {}

    [[nodiscard]] Result<Array> make(const FileData& file) const {
        const std::filesystem::path path = placeOfData(m_workload, file.path);
        if (std::error_code error; !std::filesystem::is_regular_file(path, error)) {
            const std::string advice = adviceOnMissingFile(path);
            return badInput(m_where, fmt::format("there is no file '{}'", path.string()),
                            advice.empty() ? "paths are relative to the workload's folder" : advice);
        }
        Result<Array> data = readData(file, path, m_type, m_qualityShape).map_error([&](Error error) {
            return withRealFormat(std::move(error), path);
        });
        if (!data)
            data.error().hint += fmt::format("{}{}:{} reads it into buffer '{}'", data.error().hint.empty() ? "" : "\n",
                                             m_where.file, m_where.line, m_spec.name);
        return shaped(LEEWAY_TRY(std::move(data)), m_qualityShape, file.path.string(),
                      file.format == FileData::Format::Text || file.format == FileData::Format::Raw,
                      adviceOnShape(file));
    }

    [[nodiscard]] Result<Array> make(const ListedData& list) const {
        const Array data = LEEWAY_TRY(listed(list.values, list.shape));
        return shaped(data, m_qualityShape, "values", true);
    }

    [[nodiscard]] Result<Array> make(const FilledData& fill) const {
        return listed({&fill.value, 1}, Shape(m_shape.size(), 1));
    }

    [[nodiscard]] Result<Array> make(const RandomData& random) const {
        Shape tile = m_shape;
        if (m_tilesRandomData) {
            std::uint64_t room = 1 << 20;
            for (std::size_t axis = tile.size(); axis-- > 0; room /= tile[axis])
                tile[axis] = std::min(tile[axis], room);
        }
        LEEWAY_TRY(checkTile(tile));
        std::uint64_t seed = 0;
        LEEWAY_TRY(storeValueOf(random.seed, *constantOf(random.seed, m_params), ScalarType::U64,
                                reinterpret_cast<std::byte*>(&seed), "'seed'"));
        const Number first = *constantOf(random.first, m_params);
        const Number second = *constantOf(random.second, m_params);
        if (random.distribution == RandomData::Distribution::Uniform)
            return uniformArray(m_type, tile, first, second, seed, m_where);
        return normalArray(m_type, tile, first.real, second.real, seed, m_where);
    }

    /// The tile spans only the axes that the expression depends on.
    [[nodiscard]] Result<Array> make(const ComputedData& computed) const {
        if (constantOf(computed.value, m_params))
            return make(FilledData{computed.value});
        const Expression expression = foldParams(computed.value, m_params);
        Shape tile(m_shape.size(), 1);
        for (const Expression::Term& term : expression.terms) {
            if (term.op == Expression::Op::Variable && term.variable > m_shape.size())
                return badInput(m_where, fmt::format("'{}' has the shape {}, so it has no index 'i{}'", m_spec.name,
                                                     describeShape(m_shape), term.variable - 1));
            if (term.op == Expression::Op::Variable && term.variable == 0)
                tile = m_shape;
            else if (term.op == Expression::Op::Variable)
                tile[term.variable - 1] = m_shape[term.variable - 1];
        }
        LEEWAY_TRY(checkTile(tile));

        ArrayBuilder array(m_type, tile);
        const std::uint64_t count = array.size();
        const std::uint64_t parts =
            std::clamp<std::uint64_t>(count >> 14, 1, std::max(1U, std::thread::hardware_concurrency()));
        std::vector<std::future<Result<void>>> results;
        results.reserve(parts);
        for (std::uint64_t part = 0; part < parts; ++part)
            results.push_back(std::async(part == 0 ? std::launch::deferred : std::launch::async, [&, part] {
                return compute(expression, tile, count * part / parts, count * (part + 1) / parts, array);
            }));
        for (auto& result : results)
            LEEWAY_TRY(result.get());
        return array.finish();
    }

private:
    [[nodiscard]] Result<void> checkTile(const Shape& tile) const {
        return checkBytes(bytesOf(m_type, tile), limits::dataBytes, fmt::format("the data of '{}'", m_spec.name),
                          m_where);
    }

    [[nodiscard]] Result<Array> listed(std::span<const Formula> values, const Shape& shape) const {
        ArrayBuilder array(m_type, shape);
        const std::string subject = fmt::format("a value of '{}'", m_spec.name);
        for (std::size_t index = 0; index < values.size(); ++index)
            LEEWAY_TRY(storeValueOf(values[index], *constantOf(values[index], m_params), m_type, array.element(index),
                                    subject));
        return array.finish();
    }

    [[nodiscard]] Result<Array> shaped(Array data, const Shape& declared, std::string_view origin, bool canFold,
                                       const std::string& advice = {}) const {
        if (data.size() == 0)
            return badInput(m_where, fmt::format("'{}' holds no values", origin));
        if (declared.empty() && data.shape.size() > limits::rank)
            return badInput(
                m_where, fmt::format("'{}' has {} axes, and the limit is {}", origin, data.shape.size(), limits::rank));
        if (declared.empty())
            return data;
        if (!fitsShape(data.shape, declared, canFold))
            return badInput(m_where,
                            fmt::format("buffer '{}' has the shape {}, but '{}' has {}", m_spec.name,
                                        describeShape(declared), origin, describeShape(data.shape)),
                            "a shape lists the slowest axis first: rows, then columns; left out, it is the data's" +
                                advice);
        data.shape = declared;
        return data;
    }

    Result<void> compute(const Expression& expression, const Shape& tile, std::uint64_t begin, std::uint64_t end,
                         ArrayBuilder& array) const {
        std::array<double, 1 + limits::rank> indices{};
        std::uint64_t rest = begin;
        for (std::size_t axis = tile.size(); axis-- > 0; rest /= tile[axis])
            indices[1 + axis] = static_cast<double>(rest % tile[axis]);
        const double largest = isFloat(m_type) ? HUGE_VAL : 0x1p53;
        for (std::uint64_t index = begin; index < end; ++index) {
            indices[0] = static_cast<double>(index);
            const Number value{evaluate(expression, indices)};
            if (!array.store(index, value) || std::abs(value.real) > largest)
                return badInput(m_where, fmt::format("element {} of '{}' {}", describeElement(tile, index), m_spec.name,
                                                     fits(m_type, value.real)
                                                         ? "overflows the 53 bits in which expressions are exact"
                                                         : describeMisfit(m_type, value)));
            for (std::size_t axis = tile.size(); axis-- > 0;) {
                if (++indices[1 + axis] < static_cast<double>(tile[axis]))
                    break;
                indices[1 + axis] = 0;
            }
        }
        return {};
    }

    const Workload& m_workload;
    const BufferSpec& m_spec;
    ScalarType m_type;
    const Shape& m_shape;
    const Shape& m_qualityShape;
    const ParamValues& m_params;
    bool m_tilesRandomData;
    const Location& m_where;
};

} // namespace

double bytesOf(ScalarType type, const Shape& shape) {
    auto bytes = static_cast<double>(sizeOf(type));
    for (const std::uint64_t extent : shape)
        bytes *= static_cast<double>(extent);
    return bytes;
}

Result<void> checkBytes(double bytes, std::uint64_t limit, std::string_view what, const Location& where) {
    if (bytes <= static_cast<double>(limit))
        return {};
    return badInput(
        where, fmt::format("{} would take {:.4g} GiB, and the limit is {} GiB", what, bytes / 0x1p30, limit >> 30));
}

Result<std::optional<Array>> makeInitialData(const Workload& workload, Size size, const DataRequest& request) {
    using Made = Result<std::optional<Array>>;
    const Initialiser initialiser(workload, size, request);
    return std::visit(Overloaded{[](std::monostate) { return Made(); },
                                 [&](const auto& data) -> Made { return LEEWAY_TRY(initialiser.make(data)); }},
                      request.spec.initialiser);
}

} // namespace leeway
