#include "core/quality/outside_metrics.h"
#include "core/workload/data_files.h"
#include "core/workload/limits.h"
#include "core/workload/random_data.h"
#include "core/workload/sections.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <algorithm>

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
    for (const auto& [other, ours] : otherTypeNames) {
        const bool vector = name.size() == other.size() + 1 && name.back() >= '2' && name.back() <= '4';
        if (name == other || (vector && name.starts_with(other)))
            return badInput(node.where, fmt::format("unknown type '{}'", name),
                            vector ? fmt::format("write '{}', and end the shape in {}", ours, name.back())
                                   : fmt::format("did you mean '{}'?", ours));
    }
    const Result<std::size_t> choice = node.asChoice(scalarTypeNames);
    if (!choice)
        return badInput(node.where, choice.error().message,
                        choice.error().hint + "\na struct's type is written \"struct NAME\"");
    return static_cast<ScalarType>(*choice);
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
                    adviceOnExtension(extension) + "\nthe kinds are" + known);
}

Result<std::optional<std::uint64_t>> readSkipped(const TomlNode* count) {
    if (!count)
        return std::nullopt;
    LEEWAY_TRY(count->expect(Kind::Number));
    return countOf(Formula::literal(count->number, count->where), {}, fmt::format("'{}'", count->key), {});
}

Result<FileData> readFileData(const TomlNode& file, const TomlNode& buffer) {
    FileData data{.path = LEEWAY_TRY(file.asText())};
    data.format = LEEWAY_TRY(formatOf(data.path, file.where));
    if (const TomlNode* decimal = buffer.find("decimal")) {
        constexpr std::string_view marks[] = {".", ","};
        data.layout.decimalMark = marks[LEEWAY_TRY(decimal->asChoice(marks))].front();
    }
    data.layout.skipRows = LEEWAY_TRY(readSkipped(buffer.find("skip_rows"))).value_or(0);
    data.layout.skipColumns = LEEWAY_TRY(readSkipped(buffer.find("skip_columns")));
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

Result<RandomData> readRandom(const TomlNode& node, const TomlNode& buffer, const std::string& name,
                              const Scope& scope) {
    std::vector<Formula> pair = LEEWAY_TRY(node.asFormulas(scope, 2, 2));
    RandomData data{node.key == "uniform" ? RandomData::Distribution::Uniform : RandomData::Distribution::Normal,
                    std::move(pair[0]), std::move(pair[1]),
                    Formula::literal(Number::integer(defaultSeed(name)), node.where)};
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

/// `rank` is the most axes that the values can have, or 0 if only their data can give their shape.
Result<void> readInitialiser(const TomlNode& buffer, const Scope& scope, std::size_t rank, BufferSpec& spec) {
    const TomlNode* node =
        LEEWAY_TRY(buffer.findOneOf({"file", "values", "fill", "uniform", "normal", "expr"},
                                    fmt::format("buffer '{}'", spec.name), "a buffer takes at most one initialiser"));
    if (rank == 0 && (!node || (node->key != "file" && node->key != "values")))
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
        spec.initialiser = LEEWAY_TRY(readComputed(*node, rank, scope));
    else
        spec.initialiser = LEEWAY_TRY(readRandom(*node, buffer, spec.name, scope));
    return {};
}

Result<Metric> readMetric(const TomlNode& node) {
    const std::vector<Metric> metrics = usableMetrics();
    std::vector<std::string_view> names;
    std::ranges::transform(metrics, std::back_inserter(names), [](Metric metric) { return nameOf(metric); });
    Result<std::size_t> index = node.asChoice(names);
    if (!index && node.kind == Kind::Text)
        index.error().hint += "\nif a plugin should add it, see 'leeway doctor'";
    return metrics[LEEWAY_TRY(std::move(index))];
}

/// What the table leaves out stays as it is in `spec`.
Result<ScoringSpec> readScoring(const TomlNode& buffer, const Scope& scope, ScoringSpec spec) {
    if (const TomlNode* metric = buffer.find("metric")) {
        spec.fixed.metric = LEEWAY_TRY(readMetric(*metric));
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
        spec.region.clear();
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
        else if ((key == "decimal" || key.starts_with("skip_")) && !(file && file->format == FileData::Format::Text))
            needs = "a .csv or .txt file";
        else if ((key == "metric" || key == "floor" || key == "region" || key == "non_finite") &&
                 !buffer.find("output") && !spec.output)
            needs = "output = true";
        if (!needs.empty())
            return badInput(child.where, fmt::format("'{}' has no effect without {}", key, needs));
    }
    return {};
}

Result<BufferSpec> readField(const TomlNode& node, const std::string& name, const Scope& scope,
                             const BufferSpec& buffer) {
    if (node.kind != Kind::Table)
        return badInput(node.where, fmt::format("'{}' takes a table that holds an initialiser", name),
                        "as in {fill = 1} or {uniform = [0, 1]}");
    LEEWAY_TRY(node.allowOnly({"file", "values", "fill", "uniform", "normal", "expr", "seed", "output", "metric",
                               "floor", "region", "non_finite", "decimal", "skip_rows", "skip_columns"},
                              fmt::format("field '{}'", name)));
    BufferSpec spec{.name = name, .where = node.where};
    // Only the source can tell how many axes a field adds.
    LEEWAY_TRY(readInitialiser(node, scope, limits::rank, spec));
    const TomlNode* output = node.find("output");
    if (output ? LEEWAY_TRY(output->asBoolean()) : buffer.output.has_value())
        spec.output = LEEWAY_TRY(readScoring(node, scope, buffer.output.value_or(ScoringSpec{{.where = node.where}})));
    for (const char* key : {"output", "metric", "floor", "region", "non_finite"})
        if (const TomlNode* found = node.find(key))
            spec.ownScoringWhere = found->where;
    LEEWAY_TRY(checkKeysApply(node, spec));
    return spec;
}

/// A table inside a field's is a field of that one, so `origin.x = {fill = 1}` works, and a field may be called
/// `normal`.
Result<void> readFields(const TomlNode& table, const std::string& prefix, const Scope& scope, BufferSpec& buffer) {
    for (const TomlNode& node : table.children) {
        const std::string name = prefix + "." + node.key;
        TomlNode own{node.kind, node.key, node.where};
        TomlNode inner;
        for (const TomlNode& child : node.children)
            (child.kind == Kind::Table ? inner : own).children.push_back(child);
        if (std::ranges::count(buffer.fields, name, &BufferSpec::name) != 0)
            return badInput(node.where, fmt::format("the field '{}' is given twice", name));
        if (node.kind != Kind::Table || !own.children.empty() || inner.children.empty())
            buffer.fields.push_back(LEEWAY_TRY(readField(own, name, scope, buffer)));
        LEEWAY_TRY(readFields(inner, name, scope, buffer));
    }
    return {};
}

/// Comes before the check of the keys, which would only call a field's name unknown.
Result<void> checkStructKeys(const TomlNode& buffer) {
    for (const TomlNode& child : buffer.children) {
        const std::string& key = child.key;
        const bool initialises =
            key == "values" || key == "fill" || key == "uniform" || key == "normal" || key == "expr";
        if (child.kind == Kind::Table ? key != "fields" : initialises)
            return badInput(child.where,
                            fmt::format("buffer '{}' holds structs, so its initialisers go under 'fields'", buffer.key),
                            fmt::format("as in fields.{} = {{fill = 1}}", child.kind == Kind::Table ? key : "NAME"));
    }
    return {};
}

Result<void> readStructData(const TomlNode& buffer, const Scope& scope, BufferSpec& spec) {
    const auto* file = std::get_if<FileData>(&spec.initialiser);
    if (file && spec.structType && file->format != FileData::Format::Raw)
        return badInput(spec.initialiserWhere, "whole structs can be read only from a .bin file",
                        "give each field a file of its own, as in fields.NAME = {file = …}");
    const TomlNode* fields = buffer.find("fields");
    if (!fields)
        return {};
    if (!spec.structType)
        return badInput(fields->where, R"('fields' has no effect without type = "struct NAME")");
    LEEWAY_TRY(fields->expect(Kind::Table));
    LEEWAY_TRY(readFields(*fields, spec.name, scope, spec));
    for (const BufferSpec& field : spec.fields)
        if (file && !std::holds_alternative<std::monostate>(field.initialiser))
            return badInput(field.where,
                            fmt::format("'{}' has an initialiser, but 'file' gives the whole structs", field.name));
    return {};
}

} // namespace

Result<BufferSpec> readBuffer(const TomlNode& buffer, const Scope& scope) {
    const std::string owner = fmt::format("buffer '{}'", buffer.key);
    LEEWAY_TRY(checkIdentifier(buffer.key, buffer.where, "a buffer"));
    BufferSpec spec{.name = buffer.key, .where = buffer.where};
    const TomlNode* type = buffer.find("type");
    if (type && text::trimmed(type->text).starts_with("struct ")) {
        const std::string_view name =
            text::trimmed(text::trimmed(type->text).substr(std::string_view("struct").size()));
        spec.structType = {std::string(name), type->where};
        spec.type = ScalarType::U8;
        LEEWAY_TRY(checkStructKeys(buffer));
    } else if (type) {
        spec.type = LEEWAY_TRY(readType(*type));
    }
    LEEWAY_TRY(buffer.allowOnly({"type", "shape", "file", "values", "fill", "uniform", "normal", "expr", "seed",
                                 "fields", "symbol", "output", "metric", "floor", "region", "non_finite", "decimal",
                                 "skip_rows", "skip_columns"},
                                owner));
    LEEWAY_TRY(buffer.require("type", owner));
    if (const TomlNode* shape = buffer.find("shape"))
        spec.shape = LEEWAY_TRY(shape->asFormulas(scope, 1, limits::rank));
    LEEWAY_TRY(readInitialiser(buffer, scope, spec.shape.size(), spec));
    if (const TomlNode* symbol = buffer.find("symbol")) {
        spec.symbol = LEEWAY_TRY(readCppName(*symbol));
        spec.symbolWhere = symbol->where;
    }
    if (const TomlNode* output = buffer.find("output"); output && LEEWAY_TRY(output->asBoolean()))
        spec.output = LEEWAY_TRY(readScoring(buffer, scope, {{.where = buffer.where}}));
    LEEWAY_TRY(readStructData(buffer, scope, spec));
    LEEWAY_TRY(checkKeysApply(buffer, spec));
    return spec;
}

} // namespace leeway
