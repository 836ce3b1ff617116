#include "core/workload/search/read_search.h"

#include "core/support/suggest.h"
#include "core/workload/compile_commands.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

constexpr std::size_t mostTunedValues = 256;

Result<Tunable> findTunable(const TomlNode& node, const TomlNode& root, const WorkloadDocument& document) {
    std::vector<std::string> known = document.params.names;
    if (const auto param = std::ranges::find(known, node.key); param != known.end()) {
        if (const TomlNode* timing = root.find("timing"); timing && timing->find(node.key))
            return badInput(node.where, fmt::format("'{}' cannot be tuned, because [timing] overrides it", node.key),
                            "its time would be that of another value; take it out of one of the two");
        return Tunable{node.key, node.where, false, toString(document.params.quality[param - known.begin()])};
    }
    if (std::ranges::count(document.defines, node.key, &DefineSpec::name) > 0)
        return badInput(node.where, fmt::format("'{}' is made by [defines], so it cannot be tuned itself", node.key),
                        "define it as a param, and tune that");
    std::optional<Tunable> macro;
    for (const std::string& option : document.options.macros) {
        if (!option.starts_with("-D"))
            continue;
        const std::size_t equals = option.find('=');
        if (known.emplace_back(macroNameOf(option)) == node.key)
            macro = Tunable{node.key, node.where, true, equals == std::string::npos ? "1" : option.substr(equals + 1)};
    }
    if (macro)
        return *macro;
    return badInput(node.where, fmt::format("'{}' is neither a param nor a -D macro of 'options'", node.key),
                    known.empty() ? "give it its present value in one of the two" : suggestName(node.key, known));
}

Result<Tunable> readTunable(const TomlNode& node, const TomlNode& root, const WorkloadDocument& document) {
    Tunable tunable = LEEWAY_TRY(findTunable(node, root, document));
    if (node.kind != TomlNode::Kind::List || node.children.empty() || node.children.size() > mostTunedValues)
        return badInput(node.where, fmt::format("'{}' takes a list of 1 to {} values", node.key, mostTunedValues),
                        fmt::format("as in {} = [64, 128, 256]", node.key));
    for (const TomlNode& item : node.children) {
        const bool isNumber = item.kind == TomlNode::Kind::Number || item.kind == TomlNode::Kind::Boolean;
        const Result<std::string> value =
            checkTunedValue(tunable, isNumber ? toString(item.number) : LEEWAY_TRY(item.asText()));
        if (!value)
            return badInput(item.where, value.error().message, value.error().hint);
        if (std::ranges::count(tunable.values, *value) == 0)
            tunable.values.push_back(*value);
    }
    return tunable;
}

/// The buffer's table with another initialiser: a file's name, or a table of keys.
Result<BufferSpec> readUnseenBuffer(const TomlNode& node, TomlNode buffer, const Scope& scope) {
    TomlNode given = node;
    if (node.kind == TomlNode::Kind::Text) {
        given = {.where = node.where, .children = {node}};
        given.children.front().key = "file";
    }
    if (given.kind != TomlNode::Kind::Table || given.children.empty())
        return badInput(node.where, fmt::format("'{}' takes a file's name, or an initialiser in braces", node.key),
                        fmt::format(R"(as in {0} = "other.npy" or {0} = {{uniform = [0, 100]}})", node.key));
    const std::initializer_list<std::string_view> keys{"file", "values",  "fill",      "uniform",      "normal", "expr",
                                                       "seed", "decimal", "skip_rows", "skip_columns", "fields"};
    LEEWAY_TRY(given.allowOnly(keys, fmt::format("the unseen data of '{}'", node.key)));
    std::erase_if(buffer.children, [&](const TomlNode& old) { return std::ranges::count(keys, old.key) > 0; });
    buffer.children.insert(buffer.children.end(), given.children.begin(), given.children.end());
    return readBuffer(buffer, scope);
}

Result<UnseenSpec> readUnseen(const TomlNode& table, const TomlNode& root, const Scope& scope,
                              std::span<const Tunable> tunables) {
    if (table.kind != TomlNode::Kind::Table || table.children.empty())
        return badInput(table.where, "each [[unseen]] gives other data to some buffers, or other values to params",
                        R"(as in src = "other.png")");
    UnseenSpec spec{.where = table.where};
    for (const TomlNode& node : table.children) {
        std::string shown = node.kind == TomlNode::Kind::Text ? node.text : "…";
        if (std::ranges::count(scope.buffers, node.key) > 0) {
            spec.buffers.push_back(LEEWAY_TRY(readUnseenBuffer(node, *root.find("buffers")->find(node.key), scope)));
            if (node.kind == TomlNode::Kind::Table)
                shown = fmt::format("{{{} …}}", node.children.front().key);
        } else if (std::ranges::count(tunables, node.key, &Tunable::name) > 0) {
            return badInput(node.where, fmt::format("'{}' is tuned, so an unseen input cannot set it", node.key));
        } else if (scope.variables.contains(node.key)) {
            LEEWAY_TRY(node.asFormula(scope));
            shown = node.kind == TomlNode::Kind::Text ? node.text : toString(node.number);
            spec.settings.push_back(node.key + "=" + shown);
        } else {
            std::vector<std::string> known = scope.buffers;
            for (const auto& [name, index] : scope.variables)
                known.push_back(name);
            return badInput(node.where, fmt::format("'{}' is neither a buffer nor a param", node.key),
                            suggestName(node.key, known));
        }
        spec.name += fmt::format("{}{} = {}", spec.name.empty() ? "" : ", ", node.key, shown);
    }
    return spec;
}

} // namespace

Result<std::shared_ptr<const SearchSections>> readSearchSections(const TomlNode& root, const Scope& scope,
                                                                 const WorkloadDocument& document,
                                                                 std::string_view text,
                                                                 std::span<const std::string> settings) {
    SearchSections sections{std::string(text), {settings.begin(), settings.end()}};
    if (const TomlNode* tune = root.find("tune")) {
        LEEWAY_TRY(tune->expect(TomlNode::Kind::Table));
        for (const TomlNode& node : tune->children) {
            if (node.key == "require")
                sections.conditions = LEEWAY_TRY(node.asFormulas(scope, 1, mostTunedValues));
            else
                sections.tunables.push_back(LEEWAY_TRY(readTunable(node, root, document)));
        }
    }
    if (const TomlNode* unseen = root.find("unseen")) {
        if (unseen->kind != TomlNode::Kind::List)
            return badInput(unseen->where, "'unseen' takes a table for each input", "start each with [[unseen]]");
        for (const TomlNode& table : unseen->children)
            sections.unseen.push_back(LEEWAY_TRY(readUnseen(table, root, scope, sections.tunables)));
    }
    return std::make_shared<const SearchSections>(std::move(sections));
}

} // namespace leeway
