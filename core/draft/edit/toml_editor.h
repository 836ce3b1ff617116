#pragma once

#include "core/draft/edit/toml_layout.h"
#include "core/support/error.h"

#include <optional>

namespace leeway::draft {

/// Changes a TOML text in place. Every byte that an edit is not about stays: comments, order, spacing, a byte-order
/// mark and line ends. An edit that would not leave TOML is an error, and changes nothing.
/// Values are given and taken as TOML spells them.
class TomlEditor {
public:
    [[nodiscard]] static Result<TomlEditor> open(const std::string& text, std::string fileName);

    [[nodiscard]] const std::string& text() const { return m_text; }
    [[nodiscard]] bool has(const Path& path) const;
    /// Of a table or a list, in the order of the text.
    [[nodiscard]] std::vector<std::string> keysOf(const Path& path) const;
    /// Empty for what is absent, and for a table or a list that headers or dotted keys make.
    [[nodiscard]] std::string_view valueAt(const Path& path) const;
    /// The reason, if the line that a value ends on is marked as a guess.
    [[nodiscard]] std::optional<std::string> guessAt(const Path& path) const;
    /// The innermost thing that starts at a place, or before it on its line.
    [[nodiscard]] std::optional<Path> pathAt(const Location& where) const;

    /// Replaces a value, which is then no guess any more, or adds it with the tables that it needs. In a list, it adds
    /// at the end.
    [[nodiscard]] Result<void> set(const Path& path, const std::string& value);
    [[nodiscard]] Result<void> renameKey(const Path& path, const std::string& key);
    /// The user's comments on its lines stay.
    [[nodiscard]] Result<void> remove(const Path& path);
    /// Adds an empty table to a list of them.
    [[nodiscard]] Result<void> appendTable(const Path& list);
    void unmarkGuess(const Path& path);

private:
    struct Stretch {
        std::size_t begin = 0;
        std::size_t end = 0;
    };

    TomlEditor() = default;
    [[nodiscard]] const Piece* find(const Path& path) const;
    [[nodiscard]] std::size_t lineBegin(std::size_t position) const;
    /// Where its line break starts.
    [[nodiscard]] std::size_t lineEnd(std::size_t position) const;
    [[nodiscard]] std::string indentAt(std::size_t position) const;
    /// Past the blanks, and the comma if there is one.
    [[nodiscard]] std::size_t pastComma(std::size_t position) const;
    [[nodiscard]] std::optional<Stretch> guessOf(const Piece& piece) const;
    /// The end of the last line before the next header.
    [[nodiscard]] std::size_t blockEnd(const Piece* piece) const;
    [[nodiscard]] std::string spelledKey(const Path& path, std::size_t from) const;

    [[nodiscard]] Result<void> replace(Stretch stretch, const std::string& with);
    [[nodiscard]] Result<void> addInside(const Piece& holder, const std::string& item);
    [[nodiscard]] Result<void> addLine(const Path& path, std::size_t known, const std::string& value);
    [[nodiscard]] Result<void> addHeader(const Path& table, const std::string& lines);
    [[nodiscard]] Stretch stretchToRemove(const Piece& piece) const;

    std::string m_text;
    std::string m_fileName;
    std::string m_lineBreak;
    std::vector<Piece> m_pieces;
};

} // namespace leeway::draft
