#include "core/draft/edit/toml_layout.h"

#include "core/workload/toml_node.h"

#include <algorithm>
#include <map>

namespace leeway::draft {

namespace {

class LayoutScanner {
public:
    explicit LayoutScanner(std::string_view text) : m_text(text), m_at(text.starts_with("\xEF\xBB\xBF") ? 3 : 0) {}

    std::vector<Piece> scan() {
        Path table;
        for (skipBlanks(); m_at < m_text.size(); skipBlanks()) {
            if (next() == '[')
                table = header();
            else
                entry(Piece::Kind::Line, table);
        }
        return std::move(m_pieces);
    }

private:
    [[nodiscard]] char next() const { return m_at < m_text.size() ? m_text[m_at] : '\0'; }
    void skipTo(std::size_t position) { m_at = std::min(position, m_text.size()); }

    void skipBlanks() {
        skipTo(m_text.find_first_not_of(" \t\r\n", m_at));
        while (next() == '#')
            skipTo(m_text.find_first_not_of(" \t\r\n", std::min(m_text.find('\n', m_at), m_text.size())));
    }

    void skipString() {
        const char quote = next();
        const std::string mark(m_text.substr(m_at).starts_with(std::string(3, quote)) ? 3 : 1, quote);
        m_at += mark.size();
        while (m_at < m_text.size() && !m_text.substr(m_at).starts_with(mark))
            m_at += quote == '"' && next() == '\\' ? 2 : 1;
        // A long string may end in quotes of its own.
        skipTo(mark.size() == 1 ? m_at + 1 : m_text.find_first_not_of(quote, m_at));
    }

    Path key(Piece& piece) {
        Path parts;
        do {
            m_at += parts.empty() ? 0 : 1;
            skipBlanks();
            piece.lastKeyBegin = m_at;
            const bool isQuoted = next() == '"' || next() == '\'';
            isQuoted ? skipString() : skipTo(m_text.find_first_of(" \t.=]", m_at + 1));
            piece.lastKeyEnd = m_at;
            const std::string_view spelled = m_text.substr(piece.lastKeyBegin, m_at - piece.lastKeyBegin);
            parts.push_back(isQuoted ? unquoted(spelled) : std::string(spelled));
            skipBlanks();
        } while (next() == '.');
        return parts;
    }

    Path header() {
        Piece piece{.kind = Piece::Kind::Header, .begin = m_at};
        const std::size_t brackets = m_text.substr(m_at).starts_with("[[") ? 2 : 1;
        m_at += brackets;
        const Path parts = key(piece);
        for (const std::string& part : parts) {
            piece.path.push_back(part);
            if (brackets == 2 && &part == &parts.back())
                ++m_lengths[piece.path];
            if (const auto length = m_lengths.find(piece.path); length != m_lengths.end())
                piece.path.push_back(std::to_string(length->second - 1));
        }
        skipTo(m_at + brackets);
        piece.valueBegin = piece.end = m_at;
        m_pieces.push_back(piece);
        return piece.path;
    }

    void entry(Piece::Kind kind, const Path& owner) {
        Piece piece{.kind = kind, .path = owner, .ownerDepth = owner.size(), .begin = m_at};
        for (std::string& part : key(piece))
            piece.path.push_back(std::move(part));
        skipTo(m_at + 1);
        skipBlanks();
        value(std::move(piece));
    }

    void value(Piece piece) {
        const std::size_t index = m_pieces.size();
        piece.valueBegin = m_at;
        m_pieces.push_back(piece);
        const char first = next();
        if (first == '"' || first == '\'') {
            skipString();
        } else if (first == '[' || first == '{') {
            ++m_at;
            std::size_t count = 0;
            for (skipBlanks(); next() != ']' && next() != '}' && next() != '\0'; skipBlanks()) {
                if (next() == ',')
                    ++m_at;
                else if (first == '{')
                    entry(Piece::Kind::Member, piece.path);
                else
                    value({Piece::Kind::Element, piece.path / std::to_string(count++), piece.path.size(), m_at});
            }
            skipTo(m_at + 1);
        } else {
            skipTo(m_text.find_first_of(",]}#\r\n", m_at + 1));
            m_at = m_text.find_last_not_of(" \t", m_at - 1) + 1;
        }
        m_pieces[index].end = m_at;
    }

    std::string_view m_text;
    std::size_t m_at;
    std::vector<Piece> m_pieces;
    std::map<Path, std::size_t> m_lengths; ///< Of the lists that `[[…]]` makes.
};

} // namespace

Path operator/(Path path, std::string key) {
    path.push_back(std::move(key));
    return path;
}

bool startsWith(const Path& path, const Path& start) {
    return path.size() >= start.size() && std::equal(start.begin(), start.end(), path.begin());
}

std::vector<Piece> layOut(std::string_view text) {
    return LayoutScanner(text).scan();
}

Result<TomlNode> parseValue(const std::string& text) {
    const std::string line = "value = " + text;
    Result<TomlNode> root = parseToml(line, {});
    if (!root)
        return badInput({}, root.error().message, root.error().hint);
    if (layOut(line).front().end != line.size())
        return badInput({}, "this is not one value");
    return std::move(root->children.front());
}

std::string unquoted(std::string_view literal) {
    const Result<TomlNode> root = parseToml("value = " + std::string(literal), {});
    return root ? root->children.front().text : std::string(literal);
}

} // namespace leeway::draft
