#include "core/draft/edit/toml_editor.h"

#include "core/draft/toml_text.h"
#include "core/workload/text.h"
#include "core/workload/toml_node.h"

#include <algorithm>
#include <ranges>

namespace leeway::draft {

namespace {

using PieceKind = Piece::Kind;

bool isPosition(const std::string& key) {
    return !key.empty() && std::ranges::all_of(key, text::isDigit);
}

} // namespace

Result<TomlEditor> TomlEditor::open(const std::string& text, std::string fileName) {
    TomlEditor editor;
    editor.m_fileName = std::move(fileName);
    editor.m_lineBreak =
        text.find("\r\n") != std::string::npos && text.find("\r\n") + 1 == text.find('\n') ? "\r\n" : "\n";
    LEEWAY_TRY(editor.replace({}, text));
    return editor;
}

const Piece* TomlEditor::find(const Path& path) const {
    const auto found = std::ranges::find(m_pieces, path, &Piece::path);
    return found == m_pieces.end() ? nullptr : &*found;
}

bool TomlEditor::has(const Path& path) const {
    return std::ranges::any_of(m_pieces, [&](const Piece& piece) { return startsWith(piece.path, path); });
}

std::vector<std::string> TomlEditor::keysOf(const Path& path) const {
    std::vector<std::string> keys;
    for (const Piece& piece : m_pieces) {
        if (piece.path.size() <= path.size() || !startsWith(piece.path, path))
            continue;
        const std::string& key = piece.path[path.size()];
        const bool isNewElement = piece.kind == PieceKind::Element && piece.ownerDepth == path.size();
        if (isNewElement || std::find(keys.rbegin(), keys.rend(), key) == keys.rend())
            keys.push_back(key);
    }
    return keys;
}

std::string_view TomlEditor::valueAt(const Path& path) const {
    const Piece* piece = find(path);
    return piece ? std::string_view(m_text).substr(piece->valueBegin, piece->end - piece->valueBegin) : "";
}

std::size_t TomlEditor::lineBegin(std::size_t position) const {
    const std::size_t begin = position == 0 ? 0 : m_text.rfind('\n', position - 1) + 1;
    return begin == 0 && m_text.starts_with("\xEF\xBB\xBF") ? 3 : begin;
}

std::size_t TomlEditor::lineEnd(std::size_t position) const {
    return std::min(m_text.find_first_of("\r\n", position), m_text.size());
}

std::string TomlEditor::indentAt(std::size_t position) const {
    const std::size_t begin = lineBegin(position);
    return m_text.substr(begin, m_text.find_first_not_of(" \t", begin) - begin);
}

std::size_t TomlEditor::pastComma(std::size_t position) const {
    const auto pastBlanks = [&](std::size_t at) {
        return std::min(m_text.find_first_not_of(" \t", at), m_text.size());
    };
    position = pastBlanks(position);
    return m_text[position] == ',' ? pastBlanks(position + 1) : position;
}

std::optional<TomlEditor::Stretch> TomlEditor::guessOf(const Piece& piece) const {
    const std::size_t mark = pastComma(piece.end);
    if (!std::string_view(m_text).substr(mark).starts_with("# " + std::string(guessMark)))
        return std::nullopt;
    return Stretch{mark, lineEnd(mark)};
}

std::optional<std::string> TomlEditor::guessAt(const Path& path) const {
    const Piece* piece = find(path);
    const std::optional<Stretch> mark = piece ? guessOf(*piece) : std::nullopt;
    if (!mark)
        return std::nullopt;
    return m_text.substr(mark->begin, mark->end - mark->begin).substr(2 + guessMark.size());
}

std::optional<Path> TomlEditor::pathAt(const Location& where) const {
    std::size_t at = lineBegin(0);
    for (int line = 1; line < where.line && at < m_text.size(); ++line)
        at = std::min(m_text.find('\n', at), m_text.size() - 1) + 1;
    const Stretch line{at, lineEnd(at)};
    // Columns count characters.
    for (int column = 1; column < where.column && at < line.end; ++column)
        for (++at; at < line.end && (m_text[at] & 0xc0) == 0x80;)
            ++at;
    std::optional<Path> found;
    for (const Piece& piece : m_pieces)
        if (where.line > 0 && piece.begin >= line.begin && piece.begin < line.end && (!found || piece.begin <= at))
            found = piece.path;
    return found;
}

Result<void> TomlEditor::replace(Stretch stretch, const std::string& with) {
    std::string changed = m_text;
    changed.replace(stretch.begin, stretch.end - stretch.begin, with);
    LEEWAY_TRY(parseToml(changed, m_fileName));
    m_text = std::move(changed);
    m_pieces = layOut(m_text);
    return {};
}

void TomlEditor::unmarkGuess(const Path& path) {
    const Piece* piece = find(path);
    if (const std::optional<Stretch> mark = piece ? guessOf(*piece) : std::nullopt)
        std::ignore = replace({m_text.find_last_not_of(" \t", mark->begin - 1) + 1, mark->end}, "");
}

Result<void> TomlEditor::set(const Path& path, const std::string& value) {
    LEEWAY_TRY(parseValue(value));
    if (const Piece* piece = find(path); piece && piece->kind != PieceKind::Header) {
        LEEWAY_TRY(replace({piece->valueBegin, piece->end}, value));
        unmarkGuess(path);
        return {};
    }
    if (has(path))
        return badInput({}, "this is written as a table of its own, which only a text editor can change");
    std::size_t known = path.size() - 1;
    const auto start = [&](std::size_t length) { return Path(path.begin(), path.begin() + length); };
    while (known > 0 && !has(start(known)))
        --known;
    // Dotted keys in braces make tables that have no braces of their own.
    for (std::size_t depth = known; depth > 0; --depth) {
        const Piece* holder = find(start(depth));
        if (holder && holder->kind != PieceKind::Header)
            return addInside(*holder,
                             m_text[holder->valueBegin] == '[' ? value : spelledKey(path, depth) + " = " + value);
        if (holder)
            break;
    }
    return addLine(path, known, value);
}

std::string TomlEditor::spelledKey(const Path& path, std::size_t from) const {
    std::string key;
    for (const std::string& part : path | std::views::drop(from))
        if (!isPosition(part) || path.front() != "steps")
            key += (key.empty() ? "" : ".") + tomlKey(part);
    return key;
}

Result<void> TomlEditor::addInside(const Piece& holder, const std::string& item) {
    const char open = m_text[holder.valueBegin];
    if (open != '[' && open != '{')
        return badInput({}, "'" + holder.path.back() + "' is not a table or a list");
    const Piece* last = nullptr;
    for (const Piece& piece : m_pieces)
        if (piece.begin > holder.valueBegin && piece.end < holder.end && piece.ownerDepth == holder.path.size())
            last = &piece;
    if (!last)
        return replace({holder.valueBegin + 1, holder.valueBegin + 1}, item);
    const std::size_t end = lineEnd(last->end);
    if (open == '{' || end >= holder.end || lineBegin(last->begin) + indentAt(last->begin).size() != last->begin)
        return replace({last->end, last->end}, ", " + item);
    const std::string rest = m_text.substr(last->end, end - last->end);
    const bool hasComma = text::trimmed(rest).starts_with(',');
    return replace({last->end, end},
                   (hasComma ? "" : ",") + rest + m_lineBreak + indentAt(last->begin) + item + (hasComma ? "," : ""));
}

/// `known` parts of the path exist.
Result<void> TomlEditor::addLine(const Path& path, std::size_t known, const std::string& value) {
    const Path table(path.begin(), path.begin() + known);
    const Piece* last = nullptr;
    for (const Piece& piece : m_pieces)
        if ((piece.kind == PieceKind::Header && piece.path == table) ||
            (piece.kind == PieceKind::Line && piece.ownerDepth <= known && startsWith(piece.path, table)))
            last = &piece;
    if (path.size() == 1 && !last)
        return replace({lineBegin(0), lineBegin(0)}, tomlKey(path.back()) + " = " + value + m_lineBreak);
    if (!last || (known + 1 < path.size() && known < 2))
        return addHeader({path.begin(), path.end() - 1}, m_lineBreak + tomlKey(path.back()) + " = " + value);
    const std::size_t end = lineEnd(last->end);
    const std::string key = spelledKey(path, last->kind == PieceKind::Header ? known : last->ownerDepth);
    return replace({end, end}, m_lineBreak + indentAt(last->begin) + key + " = " + value);
}

std::size_t TomlEditor::blockEnd(const Piece* piece) const {
    std::size_t end = piece->end;
    for (++piece; piece != m_pieces.data() + m_pieces.size() && piece->kind != PieceKind::Header; ++piece)
        end = std::max(end, piece->end);
    return lineEnd(end);
}

/// It goes after its nearest relative, or else after the keys at the top.
Result<void> TomlEditor::addHeader(const Path& table, const std::string& lines) {
    const Piece* after = m_pieces.empty() || m_pieces.front().kind == PieceKind::Header ? nullptr : m_pieces.data();
    std::ptrdiff_t most = 1;
    const bool comesLate = table.front() != "params";
    for (const Piece& piece : m_pieces) {
        if (piece.kind > PieceKind::Line)
            continue;
        const std::ptrdiff_t shared = std::ranges::mismatch(piece.path, table).in1 - piece.path.begin();
        if (shared >= most || (comesLate && most == 1 && piece.path.front() == "params" && !has({table.front()})))
            std::tie(after, most) = std::pair(&piece, std::max(most, shared));
    }
    const std::size_t end = after ? blockEnd(after) : m_text.size();
    const bool isListed = table.front() == "steps" && isPosition(table.back());
    const std::string key = spelledKey(table, 0);
    const Piece* first = isListed ? find(Path(table.begin(), table.end() - 1) / "0") : nullptr;
    return replace({end, end}, m_lineBreak + m_lineBreak + (first ? indentAt(first->begin) : "") +
                                   (isListed ? "[[" + key + "]]" : '[' + key + ']') + lines);
}

Result<void> TomlEditor::appendTable(const Path& list) {
    if (const Piece* holder = find(list))
        return addInside(*holder, "{}");
    return addHeader(list / std::to_string(keysOf(list).size()), "");
}

Result<void> TomlEditor::renameKey(const Path& path, const std::string& key) {
    const Piece* piece = find(path);
    if (!piece || piece->kind == PieceKind::Element)
        return badInput({}, "there is no key to rename");
    return replace({piece->lastKeyBegin, piece->lastKeyEnd}, tomlKey(key));
}

TomlEditor::Stretch TomlEditor::stretchToRemove(const Piece& piece) const {
    const std::optional<Stretch> guess = guessOf(piece);
    Stretch stretch{piece.begin, guess ? guess->end : pastComma(piece.end)};
    const bool startsLine = lineBegin(piece.begin) + indentAt(piece.begin).size() == piece.begin;
    if (startsLine && stretch.end == lineEnd(stretch.end)) {
        stretch = {lineBegin(piece.begin), std::min(m_text.find('\n', stretch.end), m_text.size() - 1) + 1};
        // A table takes the blank line above it along.
        if (piece.kind == PieceKind::Header && m_text.substr(0, stretch.begin).ends_with('\n' + m_lineBreak))
            stretch.begin -= m_lineBreak.size();
    } else if (const std::size_t before = m_text.find_last_not_of(" \t", piece.begin - 1);
               !startsLine && m_text[before] == ',') {
        stretch = {before, piece.end};
    }
    return stretch;
}

Result<void> TomlEditor::remove(const Path& path) {
    std::string changed = m_text;
    std::size_t done = m_text.size();
    for (const Piece& piece : m_pieces | std::views::reverse) {
        const bool isOutermost = piece.kind <= PieceKind::Line || piece.ownerDepth < path.size();
        if (!startsWith(piece.path, path) || !isOutermost)
            continue;
        const Stretch stretch = stretchToRemove(piece);
        changed.erase(stretch.begin, std::min(stretch.end, done) - stretch.begin);
        done = stretch.begin;
    }
    return replace({0, m_text.size()}, changed);
}

} // namespace leeway::draft
