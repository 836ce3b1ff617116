#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace leeway::ptx {

struct Token {
    enum class Kind {
        Word,      ///< A name or an opcode, with any dots inside it.
        Directive, ///< `.reg`
        Number,
        String,
        Punctuation, ///< Any other single character.
        End,
    };
    Kind kind = Kind::End;
    std::string_view text;
    int line = 1;
    int column = 1;
};

/// Thrown by the lexer and the parser, and turned into an Error before it leaves them.
struct SyntaxError {
    Token at;
    std::string message;
};

/// Splits PTX into tokens, with one token of look-ahead. The text must outlive it.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    [[nodiscard]] const Token& peek() const { return m_next; }
    Token take();
    /// Takes the next token if it is `text`.
    bool accept(std::string_view text);
    Token expect(std::string_view text);
    /// `what` names the token in the error.
    Token expect(Token::Kind kind, std::string_view what);
    std::uint64_t expectInteger(std::string_view what, std::uint64_t max = UINT64_MAX);
    /// A string's content, with its escapes undone.
    std::string expectString(std::string_view what);
    [[noreturn]] void expected(std::string_view what) const;

private:
    void skipSpace();
    Token scan();
    [[nodiscard]] Token tokenHere(Token::Kind kind, std::size_t length) const;
    [[nodiscard]] char at(std::size_t offset) const;
    [[nodiscard]] std::size_t wordLength(bool withDots) const;
    [[nodiscard]] std::size_t numberLength() const;
    [[nodiscard]] std::size_t stringLength() const;

    std::string_view m_text;
    std::size_t m_position = 0;
    std::size_t m_lineStart = 0;
    int m_line = 1;
    Token m_next;
};

} // namespace leeway::ptx
