#include "core/ptx/operand_parser.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace leeway::ptx {
namespace {

using Kind = Operand::Kind;

bool isSpecialRegister(std::string_view name) {
    // clang-format off
    constexpr std::array prefixes{
        "%tid.", "%ntid.", "%ctaid.", "%nctaid.", "%laneid", "%warpid", "%nwarpid", "%smid", "%nsmid", "%gridid",
        "%lanemask_", "%clock", "%globaltimer", "%pm", "%envreg", "%total_smem_size", "%dynamic_smem_size",
        "%aggr_smem_size", "%reserved_smem_offset", "%cluster", "%nclusterid", "%is_explicit_cluster",
        "%current_graph_exec"};
    // clang-format on
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

} // namespace

std::uint64_t parseOffset(Lexer& lexer) {
    std::uint64_t sum = 0;
    while (lexer.accept("+") || lexer.peek().text == "-")
        sum += lexer.accept("-") ? -lexer.expectInteger("an offset") : lexer.expectInteger("an offset");
    return sum;
}

Operand parseNumber(Lexer& lexer) {
    const bool negative = lexer.accept("-");
    const Token token = lexer.peek();
    const std::string_view text = token.text;
    const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
    const bool isBits = prefix == 'f' || prefix == 'd';
    const bool isDecimalFloat = !isBits && prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos;
    if (token.kind != Token::Kind::Number || (!isBits && !isDecimalFloat)) {
        const std::uint64_t value = lexer.expectInteger("an operand");
        return {.kind = Kind::Integer, .value = negative ? -value : value};
    }
    lexer.take();
    Operand operand{.kind = prefix == 'f' ? Kind::Float32 : Kind::Float64};
    double decimal = 0;
    const auto [end, error] = isBits ? std::from_chars(text.begin() + 2, text.end(), operand.value, 16)
                                     : std::from_chars(text.begin(), text.end(), decimal);
    if (error != std::errc() || end != text.end() || (isBits && text.size() != (prefix == 'f' ? 10U : 18U)))
        throw SyntaxError{token, "'" + std::string(text) + "' is not a number"};
    if (!isBits)
        operand.value = std::bit_cast<std::uint64_t>(decimal);
    operand.value ^= std::uint64_t{negative} << (prefix == 'f' ? 31 : 63);
    return operand;
}

std::vector<Operand> OperandParser::parseOperands(std::size_t depth) {
    if (depth > 2)
        m_lexer.expected("a register or a number");
    std::vector<Operand> operands;
    do
        operands.push_back(parseOperand(depth));
    while (m_lexer.accept(","));
    return operands;
}

Operand OperandParser::parseOperand(std::size_t depth) {
    Operand operand{.kind = Kind::List};
    if (m_lexer.accept("[")) {
        operand.kind = Kind::Address;
        operand.elements.push_back(parseTerm());
        operand.value = parseOffset(m_lexer);
        if (m_lexer.accept(","))
            std::ranges::move(parseOperands(depth + 1), std::back_inserter(operand.elements));
        m_lexer.expect("]");
    } else if (m_lexer.peek().text == "{" || m_lexer.peek().text == "(") {
        const std::string_view close = m_lexer.take().text == "{" ? "}" : ")";
        if (m_lexer.peek().text != close)
            operand.elements = parseOperands(depth + 1);
        m_lexer.expect(close);
    } else {
        operand = parseTerm();
        if (operand.kind == Kind::Variable || operand.kind == Kind::Integer)
            operand.value += parseOffset(m_lexer);
    }
    if (!m_lexer.accept("|"))
        return operand;
    return {.kind = Kind::Pair, .elements = {operand, parseTerm()}};
}

Operand OperandParser::parseTerm() {
    const bool negated = m_lexer.accept("!");
    Operand operand = m_lexer.peek().kind == Token::Kind::Word ? resolve(m_lexer.take()) : parseNumber(m_lexer);
    operand.negated = negated;
    return operand;
}

Operand OperandParser::resolve(const Token& name) {
    if (auto known = m_scopes.find(name.text, &m_function))
        return *known;
    if (name.text == "_")
        return {.kind = Kind::Sink};
    if (name.text == "WARP_SZ")
        return {.kind = Kind::Integer, .value = 32};
    if (isSpecialRegister(name.text))
        return {.kind = Kind::Special, .name = std::string(name.text)};
    // The video instructions select a part of a register: `%r1.b0`.
    const std::size_t dot = name.text.find('.');
    if (auto whole = m_scopes.find(name.text.substr(0, dot), &m_function)) {
        whole->name = name.text.substr(dot);
        return *whole;
    }
    if (name.text.starts_with('%'))
        throw SyntaxError{name, "'" + std::string(name.text) + "' is not declared"};
    return {.kind = Kind::Label, .index = m_scopes.useLabel(name, m_function)};
}

} // namespace leeway::ptx
