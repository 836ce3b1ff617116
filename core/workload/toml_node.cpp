#include "core/workload/toml_node.h"

#include "core/support/suggest.h"
#include "core/support/user_files/advice.h"
#include "core/support/user_files/text_file.h"
#include "core/workload/limits.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>

namespace leeway {

using Kind = TomlNode::Kind;

namespace {

std::string_view describe(Kind kind) {
    return std::array{
        "true or false", "a number", "text in quotes", "a list", "a table", "a date or time"}[static_cast<int>(kind)];
}

Location locate(const toml::source_region& region, const std::string& file) {
    return {file, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

Result<TomlNode> convert(const toml::node& from, std::string_view key, const Location& where, int depth) {
    if (depth > limits::nesting)
        return badInput(where, fmt::format("tables and lists nest more than {} deep", limits::nesting));
    TomlNode node{.kind = Kind::Number, .key = std::string(key), .where = where};
    if (const auto* table = from.as_table()) {
        node.kind = Kind::Table;
        for (const auto& [name, value] : *table)
            node.children.push_back(
                LEEWAY_TRY(convert(value, name.str(), locate(name.source(), where.file), depth + 1)));
        std::ranges::sort(node.children, {}, &TomlNode::where);
    } else if (const auto* list = from.as_array()) {
        node.kind = Kind::List;
        for (const toml::node& item : *list)
            node.children.push_back(LEEWAY_TRY(convert(item, key, locate(item.source(), where.file), depth + 1)));
    } else if (const auto* text = from.as_string()) {
        node.kind = Kind::Text;
        node.text = text->get();
    } else if (const auto* boolean = from.as_boolean()) {
        node.kind = Kind::Boolean;
        node.number = Number::integer(boolean->get() ? 1 : 0);
    } else if (const auto* integer = from.as_integer()) {
        node.number = Number::integer(integer->get());
    } else if (const auto* real = from.as_floating_point()) {
        node.number = {real->get()};
    } else {
        node.kind = Kind::Date;
    }
    return node;
}

std::string_view lineOf(std::string_view text, int number) {
    for (; number > 1; --number)
        text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
    return text.substr(0, text.find('\n'));
}

std::string adviceOn(std::string_view syntaxError, std::string_view line) {
    const auto mentions = [&](std::string_view words) { return syntaxError.find(words) != std::string_view::npos; };
    if (mentions("not representable"))
        return "write an integer of 2^63 or more in quotes";
    if (mentions("escape sequence") || mentions("unicode scalar sequence"))
        return "write paths with / in place of \\";
    if (mentions("utf-8"))
        return "save the file as UTF-8";
    if (mentions("after '\\r'"))
        return "save the file with LF or CRLF line ends";
    if (std::string advice = adviceOnLookalikes(line.substr(0, line.find('#'))); !advice.empty())
        return advice;
    if (mentions("inline table"))
        return "a table in braces stays on one line, with = after each key and no comma at its end";
    if (mentions("redefine"))
        return "a key stands once in its table, and each step starts with [[steps]]";
    return "the file is TOML: names and expressions go in straight quotes, and decimals take a point";
}

} // namespace

Result<TomlNode> parseToml(std::string_view text, const std::string& fileName) {
    if (isUtf16(text))
        return badInput({fileName}, "the file is UTF-16, which TOML does not allow", "save the file as UTF-8");
    try {
        return convert(toml::parse(text), {}, {fileName, 1, 1}, 0);
    } catch (const toml::parse_error& error) {
        const Location where = locate(error.source(), fileName);
        return badInput(where, std::string(error.description()),
                        adviceOn(error.description(), lineOf(text, where.line)));
    }
}

const TomlNode* TomlNode::find(std::string_view name) const {
    const auto found = std::ranges::find(children, name, &TomlNode::key);
    return kind != Kind::Table || found == children.end() ? nullptr : &*found;
}

Result<const TomlNode*> TomlNode::require(std::string_view name, std::string_view owner) const {
    if (const TomlNode* child = find(name))
        return child;
    return badInput(where, fmt::format("{} needs '{}'", owner, name));
}

Result<const TomlNode*> TomlNode::findOneOf(std::initializer_list<std::string_view> names, std::string_view owner,
                                            std::string_view hint) const {
    const TomlNode* found = nullptr;
    for (const TomlNode& child : children) {
        if (std::ranges::find(names, child.key) == names.end())
            continue;
        if (found)
            return badInput(child.where, fmt::format("{} has both '{}' and '{}'", owner, found->key, child.key),
                            std::string(hint));
        found = &child;
    }
    return found;
}

Result<void> TomlNode::allowOnly(std::initializer_list<std::string_view> names, std::string_view owner) const {
    LEEWAY_TRY(expect(Kind::Table));
    for (const TomlNode& child : children) {
        if (std::ranges::find(names, child.key) == names.end())
            return badInput(child.where, fmt::format("unknown key '{}' in {}", child.key, owner),
                            suggestName(child.key, std::vector<std::string>(names.begin(), names.end())));
    }
    return {};
}

Result<void> TomlNode::expect(Kind wanted) const {
    if (kind == wanted)
        return {};
    return badInput(where, fmt::format("'{}' takes {}, not {}", key, describe(wanted), describe(kind)));
}

Result<bool> TomlNode::asBoolean() const {
    LEEWAY_TRY(expect(Kind::Boolean));
    return number.real != 0;
}

Result<std::string> TomlNode::asText() const {
    LEEWAY_TRY(expect(Kind::Text));
    if (text.empty())
        return badInput(where, fmt::format("'{}' is empty", key));
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; }))
        return badInput(where, fmt::format("'{}' holds a control character", key),
                        "in double quotes a backslash starts an escape: write paths with /");
    return text;
}

Result<std::size_t> TomlNode::asChoice(std::span<const std::string_view> choices) const {
    const auto found = std::ranges::find(choices, LEEWAY_TRY(asText()));
    if (found == choices.end())
        return badInput(where, fmt::format("unknown {} '{}'", key, text),
                        suggestName(text, std::vector<std::string>(choices.begin(), choices.end())));
    return found - choices.begin();
}

Result<Formula> TomlNode::asFormula(const Scope& scope) const {
    if (kind == Kind::Text)
        return parseFormula(text, where, scope);
    if (kind == Kind::Number || kind == Kind::Boolean)
        return Formula::literal(number, where);
    return badInput(where, fmt::format("'{}' takes a number or an expression, not {}", key, describe(kind)));
}

Result<std::vector<Formula>> TomlNode::asFormulas(const Scope& scope, std::size_t least, std::size_t most) const {
    const std::span<const TomlNode> items = kind == Kind::List ? std::span(children) : std::span(this, 1);
    if (items.size() < least || items.size() > most)
        return badInput(where, fmt::format("'{}' takes a list of {} values, not {}", key,
                                           least == most ? std::to_string(least) : fmt::format("{} to {}", least, most),
                                           items.size()));
    std::vector<Formula> formulas;
    formulas.reserve(items.size());
    for (const TomlNode& item : items)
        formulas.push_back(LEEWAY_TRY(item.asFormula(scope)));
    return formulas;
}

} // namespace leeway
