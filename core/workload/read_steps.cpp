#include "core/support/suggest.h"
#include "core/workload/sections.h"
#include "core/workload/text.h"
#include "core/workload/textures.h"

#include <fmt/core.h>

#include <set>

namespace leeway {

using Kind = TomlNode::Kind;

namespace {

/// Reads steps in the order of the file, which is the order in which indices and values read come into scope.
class StepReader {
public:
    explicit StepReader(const Scope& scope) : m_scope(scope), m_paramCount(scope.variables.size()) {}

    Result<StepsSection> read(const TomlNode& steps) {
        m_section.steps = LEEWAY_TRY(readList(steps));
        return std::move(m_section);
    }

private:
    using Action = decltype(StepSpec::action);

    Result<std::vector<StepSpec>> readList(const TomlNode& steps) {
        if (steps.kind != Kind::List)
            return badInput(steps.where, "'steps' takes a list of tables",
                            "start each step with double brackets: [[steps]], or [[steps.steps]] inside a repeat");
        std::vector<StepSpec> result;
        result.reserve(steps.children.size());
        for (const TomlNode& step : steps.children) {
            Action action = LEEWAY_TRY(readAction(step));
            const TomlNode* kernel = step.find("kernel");
            result.push_back({std::move(action), (kernel ? *kernel : step.children.front()).where});
        }
        return result;
    }

    Result<Action> readAction(const TomlNode& step) {
        LEEWAY_TRY(step.allowOnly({"kernel", "grid", "block", "shared_bytes", "args", "repeat", "index", "steps",
                                   "swap", "copy", "fill", "read"},
                                  "a step"));
        const TomlNode* kind =
            LEEWAY_TRY(step.findOneOf({"kernel", "repeat", "swap", "copy", "fill", "read"}, "one step",
                                      "start a new step with [[steps]], or with [[steps.steps]] inside a repeat"));
        if (!kind)
            return badInput(step.where, "a step needs one of 'kernel', 'repeat', 'swap', 'copy', 'fill' and 'read'");
        if (kind->key == "kernel")
            return readLaunch(step, *kind);
        if (kind->key == "repeat")
            return readRepeat(step, *kind);
        LEEWAY_TRY(step.allowOnly({kind->key}, fmt::format("a '{}' step", kind->key)));
        if (kind->key == "swap")
            return readSwap(*kind);
        if (kind->key == "copy")
            return readCopy(*kind);
        return kind->key == "fill" ? readFill(*kind) : readRead(*kind);
    }

    Result<Action> readLaunch(const TomlNode& step, const TomlNode& kernel) {
        LEEWAY_TRY(step.allowOnly({"kernel", "grid", "block", "shared_bytes", "args"}, "a launch"));
        LaunchSpec launch{.kernel = LEEWAY_TRY(readCppName(kernel)),
                          .sharedBytes = Formula::literal({}, kernel.where),
                          .argumentsWhere = kernel.where};
        if (std::ranges::find(m_section.kernels, launch.kernel, &NameUse::name) == m_section.kernels.end())
            m_section.kernels.push_back({launch.kernel, kernel.where});
        launch.grid = LEEWAY_TRY(readExtents(step, "grid"));
        launch.block = LEEWAY_TRY(readExtents(step, "block"));
        if (const TomlNode* shared = step.find("shared_bytes"))
            launch.sharedBytes = LEEWAY_TRY(shared->asFormula(m_scope));
        if (const TomlNode* arguments = step.find("args")) {
            LEEWAY_TRY(arguments->expect(Kind::List));
            launch.arguments = LEEWAY_TRY(readMembers(*arguments)).items;
            launch.argumentsWhere = arguments->where;
        }
        return launch;
    }

    [[nodiscard]] Result<std::vector<Formula>> readExtents(const TomlNode& step, std::string_view key) const {
        const TomlNode* extents = LEEWAY_TRY(step.require(key, "a launch"));
        return extents->asFormulas(m_scope, 1, 3);
    }

    [[nodiscard]] Result<ArgumentSpec::Members> readMembers(const TomlNode& node) const {
        ArgumentSpec::Members members{.named = node.kind == Kind::Table};
        for (const TomlNode& child : node.children) {
            ArgumentSpec item{.field = members.named ? child.key : "", .where = child.where};
            item.value = LEEWAY_TRY(readArgument(child));
            members.items.push_back(std::move(item));
        }
        return members;
    }

    [[nodiscard]] Result<decltype(ArgumentSpec::value)> readArgument(const TomlNode& node) const {
        if (const TomlNode* buffer = node.find("$texture")) {
            TextureSpec texture = LEEWAY_TRY(readTexture(node));
            texture.buffer = LEEWAY_TRY(bufferNamed(*buffer));
            return texture;
        }
        if (node.find("$buffer"))
            return LEEWAY_TRY(readPointer(node));
        for (const TomlNode& child : node.children)
            if (node.kind == Kind::Table && child.key.starts_with('$'))
                return badInput(child.where, fmt::format("unknown key '{}' in an argument", child.key),
                                suggestName(child.key, std::array<std::string, 2>{"$buffer", "$texture"}));
        if (node.kind == Kind::Table || node.kind == Kind::List)
            return LEEWAY_TRY(readMembers(node));
        const std::string_view name = text::trimmed(node.text);
        if (name == "$null")
            return ArgumentSpec::Null{};
        if (name.starts_with('$'))
            return badInput(node.where, fmt::format("unknown name '{}'", name), "did you mean '$null'?");
        if (const std::optional<BufferIndex> buffer = findBuffer(name))
            return ArgumentSpec::Pointer{*buffer};
        return LEEWAY_TRY(node.asFormula(m_scope));
    }

    [[nodiscard]] Result<ArgumentSpec::Pointer> readPointer(const TomlNode& node) const {
        LEEWAY_TRY(node.allowOnly({"$buffer", "offset", "reinterpret"}, "a pointer"));
        ArgumentSpec::Pointer pointer{LEEWAY_TRY(bufferAt(node, "$buffer"))};
        if (const TomlNode* offset = node.find("offset"))
            pointer.offset = LEEWAY_TRY(offset->asFormula(m_scope));
        if (const TomlNode* reinterpret = node.find("reinterpret"))
            pointer.reinterpret = LEEWAY_TRY(reinterpret->asBoolean());
        return pointer;
    }

    Result<Action> readRepeat(const TomlNode& step, const TomlNode& count) {
        LEEWAY_TRY(step.allowOnly({"repeat", "index", "steps"}, "a repeat"));
        RepeatSpec repeat{.count = LEEWAY_TRY(count.asFormula(m_scope))};
        const TomlNode* steps = step.find("steps");
        if (!steps)
            return badInput(count.where, "the repeat has no steps", "start each step inside it with [[steps.steps]]");
        const TomlNode* index = step.find("index");
        if (index)
            repeat.indexVariable = LEEWAY_TRY(declare(*index));
        repeat.steps = LEEWAY_TRY(readList(*steps));
        if (index)
            m_scope.variables.erase(index->text);
        return repeat;
    }

    [[nodiscard]] Result<Action> readSwap(const TomlNode& swap) const {
        if (swap.kind != Kind::List || swap.children.size() != 2)
            return badInput(swap.where, R"('swap' takes two buffers, as in ["a", "b"])");
        const BufferIndex first = LEEWAY_TRY(bufferNamed(swap.children[0]));
        return SwapStep{first, LEEWAY_TRY(bufferNamed(swap.children[1]))};
    }

    [[nodiscard]] Result<Action> readCopy(const TomlNode& copy) const {
        LEEWAY_TRY(copy.allowOnly({"from", "to"}, "'copy'"));
        const BufferIndex from = LEEWAY_TRY(bufferAt(copy, "from"));
        return CopyStep{from, LEEWAY_TRY(bufferAt(copy, "to"))};
    }

    [[nodiscard]] Result<Action> readFill(const TomlNode& fill) const {
        LEEWAY_TRY(fill.allowOnly({"buffer", "value"}, "'fill'"));
        const BufferIndex buffer = LEEWAY_TRY(bufferAt(fill, "buffer"));
        const TomlNode* value = LEEWAY_TRY(fill.require("value", "'fill'"));
        return FillSpec{buffer, LEEWAY_TRY(value->asFormula(m_scope))};
    }

    /// Reading to a name again gives it a new value, as a loop that runs until nothing changes needs.
    Result<Action> readRead(const TomlNode& read) {
        LEEWAY_TRY(read.allowOnly({"name", "buffer", "field", "at"}, "'read'"));
        ReadSpec spec{.buffer = LEEWAY_TRY(bufferAt(read, "buffer")), .at = {Formula::literal({}, read.where)}};
        if (const TomlNode* at = read.find("at"))
            spec.at = LEEWAY_TRY(at->asFormulas(m_scope, 1, 8));
        if (const TomlNode* field = read.find("field"))
            spec.field = LEEWAY_TRY(field->asText());
        const TomlNode* name = LEEWAY_TRY(read.require("name", "'read'"));
        if (!m_namesRead.contains(name->text))
            LEEWAY_TRY(declare(*name));
        m_namesRead.insert(name->text);
        spec.variable = m_scope.variables.at(name->text) - m_paramCount;
        return spec;
    }

    Result<std::uint32_t> declare(const TomlNode& node) {
        const std::string name = LEEWAY_TRY(node.asText());
        LEEWAY_TRY(checkIdentifier(name, node.where, "a value"));
        const auto found = m_scope.variables.find(name);
        if (findBuffer(name) || found != m_scope.variables.end()) {
            const char* other = findBuffer(name)               ? "a buffer"
                                : found->second < m_paramCount ? "a param"
                                : m_namesRead.contains(name)   ? "a value that was read"
                                                               : "an index";
            return badInput(node.where, fmt::format("'{}' already names {}", name, other),
                            "params, buffers and indices share one namespace: rename one");
        }
        m_scope.variables.emplace(name, m_paramCount + m_section.variableCount);
        return m_section.variableCount++;
    }

    [[nodiscard]] std::optional<BufferIndex> findBuffer(std::string_view name) const {
        const auto found = std::ranges::find(m_scope.buffers, name);
        if (found == m_scope.buffers.end())
            return std::nullopt;
        return found - m_scope.buffers.begin();
    }

    [[nodiscard]] Result<BufferIndex> bufferNamed(const TomlNode& node) const {
        const std::string name = LEEWAY_TRY(node.asText());
        if (const std::optional<BufferIndex> buffer = findBuffer(name))
            return *buffer;
        return badInput(node.where, fmt::format("unknown buffer '{}'", name), suggestName(name, m_scope.buffers));
    }

    [[nodiscard]] Result<BufferIndex> bufferAt(const TomlNode& table, std::string_view key) const {
        const TomlNode* name = LEEWAY_TRY(table.require(key, fmt::format("'{}'", table.key)));
        return bufferNamed(*name);
    }

    Scope m_scope;
    std::uint32_t m_paramCount;
    std::set<std::string> m_namesRead;
    StepsSection m_section;
};

} // namespace

Result<StepsSection> readSteps(const TomlNode& steps, const Scope& scope) {
    return StepReader(scope).read(steps);
}

} // namespace leeway
