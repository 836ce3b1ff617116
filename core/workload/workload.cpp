#include "core/workload/workload.h"

#include "core/workload/limits.h"
#include "core/workload/search/read_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway {

using Kind = TomlNode::Kind;

namespace {

/// Comes before any other check, since another format may have other keys.
Result<void> checkFormat(const TomlNode& root) {
    const TomlNode* format = root.find("format");
    if (!format)
        return {};
    LEEWAY_TRY(format->expect(Kind::Number));
    if (format->number.real != 1)
        return badInput(format->where, fmt::format("the workload has format {}, and this Leeway reads format 1",
                                                   toString(format->number)));
    return {};
}

Result<void> checkTopLevel(const TomlNode& root) {
    LEEWAY_TRY(checkFormat(root));
    LEEWAY_TRY(root.allowOnly({"format", "source", "options", "reference", "params", "defines", "timing", "buffers",
                               "steps", "tune", "unseen"},
                              "the workload"));
    constexpr std::pair<std::string_view, std::string_view> required[] = {
        {"format", "start the file with format = 1"},
        {"source", R"(name the kernels' file above the first [section], as in source = "blur.cu")"},
        {"steps", "add [[steps]] with a kernel, its grid, its block and its args"}};
    for (const auto& [key, hint] : required) {
        if (!root.find(key))
            return badInput(root.where, fmt::format("the workload needs '{}'", key), std::string(hint));
    }
    return {};
}

Result<std::vector<DefineSpec>> readDefines(const TomlNode& table, const Scope& scope) {
    LEEWAY_TRY(table.expect(Kind::Table));
    std::vector<DefineSpec> defines;
    for (const TomlNode& define : table.children) {
        LEEWAY_TRY(checkIdentifier(define.key, define.where, "a macro"));
        Result<Formula> value = define.asFormula(scope);
        if (!value && define.kind == Kind::Text)
            value.error().hint += fmt::format("{}a macro that is not a number goes in 'options', as \"-D{}={}\"",
                                              value.error().hint.empty() ? "" : "\n", define.key, define.text);
        defines.push_back({define.key, LEEWAY_TRY(std::move(value))});
    }
    return defines;
}

/// An integer literal for a whole value, and otherwise the shortest `double` literal that reads back the same.
std::string cLiteral(const Number& value) {
    if (value.exact)
        return toString(value) + (*value.exact > INT64_MAX ? "ULL" : "");
    const double whole = std::nearbyint(value.real);
    if (std::abs(whole) <= 0x1p53 && std::abs(value.real - whole) <= (whole == 0 ? 0 : 1e-9))
        return std::to_string(static_cast<std::int64_t>(whole));
    const std::string digits = toString(value);
    return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

Result<void> readBuffers(const TomlNode& table, const Scope& scope, Workload& workload, WorkloadDocument& document) {
    for (const TomlNode& node : table.children) {
        BufferSpec buffer = LEEWAY_TRY(readBuffer(node, scope));
        if (!buffer.symbol.empty()) {
            if (std::ranges::find(workload.symbols, buffer.symbol, &NameUse::name) != workload.symbols.end())
                return badInput(buffer.symbolWhere, fmt::format("two buffers fill the symbol '{}'", buffer.symbol));
            workload.symbols.push_back({buffer.symbol, buffer.symbolWhere});
        }
        workload.buffers.push_back({buffer.name, buffer.where});
        document.buffers.push_back(std::move(buffer));
    }
    return {};
}

Result<Reference> readReference(const TomlNode& node) {
    const std::string name = LEEWAY_TRY(node.asText());
    const auto* found = std::ranges::find(referenceNames, name);
    if (found == referenceNames.end())
        return badInput(node.where, fmt::format("there is no reference '{}'", name), R"(write "baseline" or "f64")");
    return static_cast<Reference>(found - referenceNames.begin());
}

/// Applies the settings that choose a reference, and gives the others.
std::vector<std::string> applyReferenceSettings(std::span<const std::string> settings, Reference& reference) {
    std::vector<std::string> others;
    for (const std::string& setting : settings) {
        if (setting == settingFor(Reference::F64))
            reference = Reference::F64;
        else if (setting == settingFor(Reference::Baseline))
            reference = Reference::Baseline;
        else
            others.push_back(setting);
    }
    return others;
}

} // namespace

std::string settingFor(Reference reference) {
    return fmt::format("--reference={}", nameOf(reference));
}

Result<Workload> parseWorkload(std::string_view text, const std::filesystem::path& path,
                               std::span<const std::string> settings) {
    if (text.size() > limits::workloadBytes)
        return badInput(
            {path.string()},
            fmt::format("the workload has {} bytes, and the limit is {}", text.size(), limits::workloadBytes),
            "move long lists of values to a data file");
    const TomlNode root = LEEWAY_TRY(parseToml(text, path.string()));
    LEEWAY_TRY(checkTopLevel(root));

    const TomlNode& source = *root.find("source");
    Workload workload{.path = path, .sourceWhere = source.where, .hasTiming = root.find("timing") != nullptr};
    workload.source = LEEWAY_TRY(source.asText());
    if (const TomlNode* reference = root.find("reference"))
        workload.reference = LEEWAY_TRY(readReference(*reference));
    const std::vector<std::string> overrides = applyReferenceSettings(settings, workload.reference);

    const TomlNode none;
    const TomlNode& buffers = root.find("buffers") ? *root.find("buffers") : none;
    if (buffers.kind != Kind::Table)
        return badInput(buffers.where, "'buffers' takes a table for each buffer", "start each with [buffers.NAME]");
    std::vector<std::string> bufferNames;
    bufferNames.reserve(buffers.children.size());
    for (const TomlNode& buffer : buffers.children)
        bufferNames.push_back(buffer.key);

    auto document = std::make_shared<WorkloadDocument>();
    if (const TomlNode* options = root.find("options"))
        document->options = LEEWAY_TRY(readOptions(*options));
    document->params = LEEWAY_TRY(readParams(root.find("params"), root.find("timing"), overrides, bufferNames));
    const Scope scope = scopeOf(document->params.names, bufferNames);
    if (const TomlNode* defines = root.find("defines"))
        document->defines = LEEWAY_TRY(readDefines(*defines, scope));
    LEEWAY_TRY(readBuffers(buffers, scope, workload, *document));

    StepsSection steps = LEEWAY_TRY(readSteps(*root.find("steps"), scope));
    if (steps.kernels.empty())
        return badInput(root.find("steps")->where, "no step launches a kernel");
    workload.kernels = std::move(steps.kernels);
    document->steps = std::move(steps.steps);
    document->variableCount = steps.variableCount;
    document->search = LEEWAY_TRY(readSearchSections(root, scope, *document, text, settings));
    workload.document = std::move(document);
    return workload;
}

std::map<std::string, double> paramsOf(const Workload& workload, Size size) {
    const Params& params = workload.document->params;
    std::map<std::string, double> values;
    for (std::size_t param = 0; param < params.names.size(); ++param)
        values[params.names[param]] = params.at(size)[param].real;
    return values;
}

Result<CompileOptions> compileOptionsOf(const Workload& workload, Size size) {
    CompileOptions options = workload.document->options;
    for (const DefineSpec& define : workload.document->defines) {
        const Number value = *constantOf(define.value, workload.document->params.at(size));
        if (!std::isfinite(value.real))
            return badInput(define.value.where(),
                            fmt::format("macro '{}' is {}, which has no C literal", define.name, toString(value)));
        options.macros.push_back(fmt::format("-D{}={}", define.name, cLiteral(value)));
    }
    return options;
}

std::vector<std::filesystem::path> dataFilesOf(const Workload& workload) {
    std::vector<std::filesystem::path> files;
    const auto note = [&](const BufferSpec& spec) {
        const auto* file = std::get_if<FileData>(&spec.initialiser);
        if (file && std::ranges::find(files, file->path) == files.end())
            files.push_back(file->path);
    };
    for (const BufferSpec& buffer : workload.document->buffers) {
        note(buffer);
        std::ranges::for_each(buffer.fields, note);
    }
    return files;
}

} // namespace leeway
