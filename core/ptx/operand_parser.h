#pragma once

#include "core/ptx/scopes.h"

// All of these throw SyntaxError.
namespace leeway::ptx {

/// The sum of any `+4` and `-8` that come next.
std::uint64_t parseOffset(Lexer& lexer);
[[nodiscard]] Operand parseNumber(Lexer& lexer);

/// Reads the operands of a function's instructions, and resolves their names.
class OperandParser {
public:
    OperandParser(Lexer& lexer, Scopes& scopes, Function& function)
        : m_lexer(lexer), m_scopes(scopes), m_function(function) {}

    /// One or more, inside so many brackets.
    [[nodiscard]] std::vector<Operand> parseOperands(std::size_t depth = 0);
    /// A name or a number, which `!` may negate.
    [[nodiscard]] Operand parseTerm();

private:
    Operand parseOperand(std::size_t depth);
    Operand resolve(const Token& name);

    Lexer& m_lexer;
    Scopes& m_scopes;
    Function& m_function;
};

} // namespace leeway::ptx
