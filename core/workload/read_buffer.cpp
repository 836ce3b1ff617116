#include "core/workload/limits.h"
#include "core/workload/random_data.h"
#include "core/workload/sections.h"
#include "core/workload/text.h"

#include <fmt/core.h>

namespace leeway {

using Kind = TomlNode::Kind;

namespace {

constexpr std::pair<std::string_view, std::string_view> otherTypeNames[] = {
    {"float", "f32"},   {"float32", "f32"}, {"double", "f64"},       {"float64", "f64"},      {"half", "f16"},
    {"float16", "f16"}, {"int", "i32"},     {"int32", "i32"},        {"unsigned", "u32"},     {"uint32", "u32"},
    {"uint8", "u8"},    {"uchar", "u8"},    {"unsigned char", "u8"}, {"unsigned int", "u32"}, {"char", "i8"},
    {"bool", "u8"},     {"short", "i16"},   {"long long", "i64"},    {"int64", "i64"},        {"bfloat16", "bf16"},
};

Result<ScalarType> readType(const TomlNode& node) {
    const std::string name = LEEWAY_TRY(node.asText());
    if (name.starts_with("struct "))
        return badInput(node.where, "buffers of structs are not supported",
                        "where the fields have one type, declare that type and add their count to the shape");
    for (const auto& [other, ours] : otherTypeNames) {
        const bool vector = name.size() == other.size() + 1 && name.back() >= '2' && name.back() <= '4';
        if (name == other || (vector && name.starts_with(other)))
            return badInput(node.where, fmt::format("unknown type '{}'", name),
                            vector ? fmt::format("write '{}', and end the shape in {}", ours, name.back())
                                   : fmt::format("did you mean '{}'?", ours));
    }
    return static_cast<ScalarType>(LEEWAY_TRY(node.asChoice(scalarTypeNames)));
}

Result<FileData::Format> formatOf(const std::filesystem::path& path, const Location& where) {
    using Format = FileData::Format;
    constexpr std::pair<std::string_view, Format> formats[] = {
        {".npy", Format::Npy},    {".bin", Format::Raw},   {".raw", Format::Raw},   {".csv", Format::Text},
        {".tsv", Format::Text},   {".txt", Format::Text},  {".png", Format::Image}, {".jpg", Format::Image},
        {".jpeg", Format::Image}, {".bmp", Format::Image}, {".pgm", Format::Image}, {".ppm", Format::Image},
        {".tga", Format::Image}};
    const std::string extension = text::lowerCase(path.extension().string());
    std::string known;
    for (const auto& [each, format] : formats) {
        if (each == extension)
            return format;
        known += fmt::format(" {}", each);
    }
    return badInput(where, fmt::format("'{}' is not a kind of file that a buffer can be read from", path.string()),
                    "the kinds are" + known);
}

Result<FileData> readFileData(const TomlNode& file, const TomlNode& buffer) {
    FileData data{.path = LEEWAY_TRY(file.asText())};
    data.format = LEEWAY_TRY(formatOf(data.path, file.where));
    if (const TomlNode* decimal = buffer.find("decimal")) {
        constexpr std::string_view marks[] = {".", ","};
        data.layout.decimalMark = marks[LEEWAY_TRY(decimal->asChoice(marks))].front();
    }
    if (const TomlNode* skip = buffer.find("skip_rows")) {
        LEEWAY_TRY(skip->expect(Kind::Number));
        data.layout.skipRows = *LEEWAY_TRY(countOf(Formula::literal(skip->number, skip->where), {}, "'skip_rows'", {}));
    }
    return data;
}

Result<void> collectValues(const TomlNode& node, std::size_t axis, const Scope& scope, ListedData& data) {
    const bool isList = node.kind == Kind::List;
    if (axis == data.shape.size() ? isList : (!isList || node.children.size() != data.shape[axis]))
        return badInput(node.where, "the lists in 'values' differ in length",
                        fmt::format("the first ones give the shape {}", describeShape(data.shape)));
    if (!isList)
        data.values.push_back(LEEWAY_TRY(node.asFormula(scope)));
    for (const TomlNode& item : node.children)
        LEEWAY_TRY(collectValues(item, axis + 1, scope, data));
    return {};
}

Result<ListedData> readValues(const TomlNode& values, const Scope& scope) {
    LEEWAY_TRY(values.expect(Kind::List));
    ListedData data;
    for (const TomlNode* first = &values; first->kind == Kind::List; first = &first->children.front()) {
        if (first->children.empty())
            return badInput(first->where, "'values' is empty");
        data.shape.push_back(first->children.size());
    }
    LEEWAY_TRY(collectValues(values, 0, scope, data));
    return data;
}

Result<RandomData> readRandom(const TomlNode& node, const TomlNode& buffer, const Scope& scope) {
    std::vector<Formula> pair = LEEWAY_TRY(node.asFormulas(scope, 2, 2));
    RandomData data{node.key == "uniform" ? RandomData::Distribution::Uniform : RandomData::Distribution::Normal,
                    std::move(pair[0]), std::move(pair[1]),
                    Formula::literal(Number::integer(defaultSeed(buffer.key)), node.where)};
    if (const TomlNode* seed = buffer.find("seed"))
        data.seed = LEEWAY_TRY(seed->asFormula(scope));
    return data;
}

Result<ComputedData> readComputed(const TomlNode& node, std::size_t rank, Scope scope) {
    const std::size_t paramCount = scope.variables.size();
    for (std::size_t index = 0; index <= rank; ++index) {
        const std::string name = index == 0 ? "i" : fmt::format("i{}", index - 1);
        if (!scope.variables.emplace(name, paramCount + index).second)
            return badInput(node.where, fmt::format("'{}' names both a param and an index of 'expr'", name),
                            "params, buffers and indices share one namespace: rename the param");
    }
    return ComputedData{LEEWAY_TRY(node.asFormula(scope))};
}

Result<void> readInitialiser(const TomlNode& buffer, const Scope& scope, BufferSpec& spec) {
    const TomlNode* node =
        LEEWAY_TRY(buffer.findOneOf({"file", "values", "fill", "uniform", "normal", "expr"},
                                    fmt::format("buffer '{}'", spec.name), "a buffer takes at most one initialiser"));
    if (spec.shape.empty() && (!node || (node->key != "file" && node->key != "values")))
        return badInput(spec.where, fmt::format("buffer '{}' needs 'shape'", spec.name),
                        "it can be left out only where 'file' or 'values' gives it");
    if (!node)
        return {};
    spec.initialiserWhere = node->where;
    if (node->key == "file")
        spec.initialiser = LEEWAY_TRY(readFileData(*node, buffer));
    else if (node->key == "values")
        spec.initialiser = LEEWAY_TRY(readValues(*node, scope));
    else if (node->key == "fill")
        spec.initialiser = FilledData{LEEWAY_TRY(node->asFormula(scope))};
    else if (node->key == "expr")
        spec.initialiser = LEEWAY_TRY(readComputed(*node, spec.shape.size(), scope));
    else
        spec.initialiser = LEEWAY_TRY(readRandom(*node, buffer, scope));
    return {};
}

Result<ScoringSpec> readScoring(const TomlNode& buffer, const Scope& scope) {
    ScoringSpec spec{.fixed = {.where = buffer.where}};
    if (const TomlNode* metric = buffer.find("metric")) {
        spec.fixed.metric = static_cast<Metric>(LEEWAY_TRY(metric->asChoice(metricNames)));
        spec.fixed.where = metric->where;
    }
    if (const TomlNode* rule = buffer.find("non_finite")) {
        constexpr std::string_view rules[] = {"error", "match"};
        spec.fixed.matchNonFinite = LEEWAY_TRY(rule->asChoice(rules)) == 1;
    }
    if (const TomlNode* floor = buffer.find("floor"))
        spec.floor = LEEWAY_TRY(floor->asFormula(scope));
    if (const TomlNode* region = buffer.find("region")) {
        LEEWAY_TRY(region->expect(Kind::List));
        for (const TomlNode& axis : region->children) {
            if (axis.kind != Kind::List || axis.children.size() != 2)
                return badInput(axis.where, "'region' takes a pair for each axis, as in [[lo, hi], [lo, hi]]");
            spec.region.push_back(LEEWAY_TRY(axis.asFormulas(scope, 2, 2)));
        }
    }
    return spec;
}

/// A key that would have no effect is a mistake.
Result<void> checkKeysApply(const TomlNode& buffer, const BufferSpec& spec) {
    for (const TomlNode& child : buffer.children) {
        const std::string& key = child.key;
        const auto* file = std::get_if<FileData>(&spec.initialiser);
        std::string_view needs;
        if (key == "seed" && !std::holds_alternative<RandomData>(spec.initialiser))
            needs = "'uniform' or 'normal'";
        else if ((key == "decimal" || key == "skip_rows") && !(file && file->format == FileData::Format::Text))
            needs = "a .csv or .txt file";
        else if ((key == "metric" || key == "floor" || key == "region" || key == "non_finite") &&
                 !buffer.find("output"))
            needs = "output = true";
        if (!needs.empty())
            return badInput(child.where, fmt::format("'{}' has no effect without {}", key, needs));
    }
    return {};
}

} // namespace

Result<BufferSpec> readBuffer(const TomlNode& buffer, const Scope& scope) {
    const std::string owner = fmt::format("buffer '{}'", buffer.key);
    LEEWAY_TRY(checkIdentifier(buffer.key, buffer.where, "a buffer"));
    BufferSpec spec{.name = buffer.key, .where = buffer.where};
    // The type comes first, so that a struct is refused for what it is and not for the keys of its fields.
    if (const TomlNode* type = buffer.find("type"))
        spec.type = LEEWAY_TRY(readType(*type));
    LEEWAY_TRY(buffer.allowOnly({"type", "shape", "file", "values", "fill", "uniform", "normal", "expr", "seed",
                                 "symbol", "output", "metric", "floor", "region", "non_finite", "decimal", "skip_rows"},
                                owner));
    LEEWAY_TRY(buffer.require("type", owner));
    if (const TomlNode* shape = buffer.find("shape"))
        spec.shape = LEEWAY_TRY(shape->asFormulas(scope, 1, limits::rank));
    LEEWAY_TRY(readInitialiser(buffer, scope, spec));
    if (const TomlNode* symbol = buffer.find("symbol")) {
        spec.symbol = LEEWAY_TRY(readCppName(*symbol));
        spec.symbolWhere = symbol->where;
    }
    if (const TomlNode* output = buffer.find("output"); output && LEEWAY_TRY(output->asBoolean()))
        spec.output = LEEWAY_TRY(readScoring(buffer, scope));
    LEEWAY_TRY(checkKeysApply(buffer, spec));
    return spec;
}

} // namespace leeway
