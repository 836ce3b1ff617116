#include "core/ptx/lexer.h"

#include <algorithm>
#include <charconv>
#include <utility>

namespace leeway::ptx {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

bool isOctal(char c) {
    return c >= '0' && c <= '7';
}

} // namespace

Lexer::Lexer(std::string_view text) : m_text(text) {
    if (m_text.starts_with("\xEF\xBB\xBF"))
        m_text.remove_prefix(3);
    // NVRTC's buffer ends in a null.
    while (m_text.ends_with('\0'))
        m_text.remove_suffix(1);
    m_next = scan();
}

Token Lexer::take() {
    return std::exchange(m_next, scan());
}

bool Lexer::accept(std::string_view text) {
    if (m_next.text != text)
        return false;
    take();
    return true;
}

Token Lexer::expect(std::string_view text) {
    if (m_next.text != text)
        expected("'" + std::string(text) + "'");
    return take();
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
    if (m_next.kind != kind)
        expected(what);
    return take();
}

std::uint64_t Lexer::expectInteger(std::string_view what, std::uint64_t max) {
    const Token token = expect(Token::Kind::Number, what);
    std::string_view digits = token.text;
    if (digits.ends_with('U'))
        digits.remove_suffix(1);
    int base = 10;
    if (digits.size() > 1 && digits[0] == '0') {
        const char prefix = static_cast<char>(digits[1] | 0x20);
        base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 8;
        digits.remove_prefix(base == 8 ? 1 : 2);
    }
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
    if (error == std::errc::result_out_of_range || value > max)
        throw SyntaxError{token, std::string(token.text) + " is too large for " + std::string(what)};
    if (error != std::errc() || end != digits.end())
        throw SyntaxError{token, "'" + std::string(token.text) + "' is not a whole number"};
    return value;
}

std::string Lexer::expectString(std::string_view what) {
    const std::string_view text = expect(Token::Kind::String, what).text;
    std::string content;
    for (std::size_t i = 1; i + 1 < text.size(); ++i) {
        const bool isEscape = text[i] == '\\';
        i += isEscape;
        if (!isEscape || !isOctal(text[i])) {
            content += text[i];
        } else {
            int code = text[i] - '0';
            for (int digits = 1; digits < 3 && isOctal(text[i + 1]); ++digits)
                code = code * 8 + (text[++i] - '0');
            content += static_cast<char>(code);
        }
    }
    return content;
}

void Lexer::expected(std::string_view what) const {
    std::string found = "'" + std::string(m_next.text.substr(0, 60)) + "'";
    if (m_next.kind == Token::Kind::End)
        found = "the end of the file";
    else if (std::ranges::any_of(m_next.text, [](unsigned char c) { return c < ' ' || c > '~'; }))
        found = "bytes that are not PTX text";
    throw SyntaxError{m_next, "expected " + std::string(what) + ", but found " + found};
}

char Lexer::at(std::size_t offset) const {
    return m_position + offset < m_text.size() ? m_text[m_position + offset] : '\0';
}

Token Lexer::tokenHere(Token::Kind kind, std::size_t length) const {
    return {kind, m_text.substr(m_position, length), m_line, static_cast<int>(m_position - m_lineStart) + 1};
}

void Lexer::skipSpace() {
    for (;;) {
        std::size_t end = m_position + 1;
        if (at(0) == '/' && at(1) == '/') {
            end = std::min(m_text.find('\n', m_position), m_text.size());
        } else if (at(0) == '/' && at(1) == '*') {
            end = m_text.find("*/", m_position + 2);
            if (end == std::string_view::npos)
                throw SyntaxError{tokenHere(Token::Kind::End, 0), "this comment is never closed"};
            end += 2;
        } else if (at(0) != ' ' && (at(0) < '\t' || at(0) > '\r')) {
            return;
        }
        for (; m_position < end; ++m_position) {
            if (at(0) == '\n') {
                ++m_line;
                m_lineStart = m_position + 1;
            }
        }
    }
}

std::size_t Lexer::wordLength(bool withDots) const {
    for (std::size_t length = 1;; ++length) {
        if (at(length) == ':' && at(length + 1) == ':')
            ++length;
        else if (!isWordCharacter(at(length)) && !(withDots && at(length) == '.'))
            return length;
    }
}

std::size_t Lexer::numberLength() const {
    const std::size_t length = wordLength(true);
    const bool isDecimal = at(0) != '0' || !isWordCharacter(at(1));
    const bool hasSignedExponent = (at(length - 1) | 0x20) == 'e' && (at(length) == '+' || at(length) == '-');
    if (!isDecimal || !hasSignedExponent)
        return length;
    std::size_t end = length + 1;
    while (isDigit(at(end)))
        ++end;
    return end;
}

std::size_t Lexer::stringLength() const {
    for (std::size_t length = 1; at(length) != '\0' && at(length) != '\n'; length += at(length) == '\\' ? 2 : 1)
        if (at(length) == '"')
            return length + 1;
    throw SyntaxError{tokenHere(Token::Kind::End, 0), "this string is never closed"};
}

Token Lexer::scan() {
    skipSpace();
    Token token = tokenHere(Token::Kind::Punctuation, 1);
    if (m_position == m_text.size())
        token.kind = Token::Kind::End;
    else if (isDigit(at(0)))
        token = tokenHere(Token::Kind::Number, numberLength());
    else if (isWordCharacter(at(0)) || at(0) == '%')
        token = tokenHere(Token::Kind::Word, wordLength(true));
    else if (at(0) == '.')
        token = tokenHere(Token::Kind::Directive, wordLength(false));
    else if (at(0) == '"')
        token = tokenHere(Token::Kind::String, stringLength());
    m_position += token.text.size();
    return token;
}

} // namespace leeway::ptx
