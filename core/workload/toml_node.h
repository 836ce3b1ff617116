#pragma once

#include "core/workload/formula.h"

#include <initializer_list>

namespace leeway {

/// A value in a TOML file, with its place. It keeps toml++ out of the files that give the values a meaning, and its
/// accessors word the errors.
struct TomlNode {
    enum class Kind { Boolean, Number, Text, List, Table, Date };

    Kind kind = Kind::Table;
    std::string key; ///< The items of a list have the list's.
    Location where;
    Number number; ///< A boolean's is 0 or 1.
    std::string text;
    std::vector<TomlNode> children; ///< In the order of the file.

    [[nodiscard]] const TomlNode* find(std::string_view name) const;
    /// A key that this table must have. `owner` names the table in the error.
    [[nodiscard]] Result<const TomlNode*> require(std::string_view name, std::string_view owner) const;
    /// The key that this table has among `names`, if any. A second one is an error, with `hint`.
    [[nodiscard]] Result<const TomlNode*> findOneOf(std::initializer_list<std::string_view> names,
                                                    std::string_view owner, std::string_view hint) const;
    /// Checks that this is a table with no key but those named.
    [[nodiscard]] Result<void> allowOnly(std::initializer_list<std::string_view> names, std::string_view owner) const;

    [[nodiscard]] Result<void> expect(Kind wanted) const;
    [[nodiscard]] Result<bool> asBoolean() const;
    [[nodiscard]] Result<std::string> asText() const;
    /// A text that must be one of `choices`, as its index.
    [[nodiscard]] Result<std::size_t> asChoice(std::span<const std::string_view> choices) const;
    /// A number, a boolean, or an expression in quotes.
    [[nodiscard]] Result<Formula> asFormula(const Scope& scope) const;
    /// A list of them, or one alone.
    [[nodiscard]] Result<std::vector<Formula>> asFormulas(const Scope& scope, std::size_t least,
                                                          std::size_t most) const;
};

[[nodiscard]] Result<TomlNode> parseToml(std::string_view text, const std::string& fileName);

} // namespace leeway
