#include "core/source/stray_doubles.h"

#include "core/source/arithmetic.h"
#include "core/workload/text.h"

#include <algorithm>
#include <cctype>

namespace leeway {

namespace {

bool isDoubleCalculation(const Syntax& syntax, NodeId id) {
    const Calculation calculation = calculationOf(syntax, id);
    return calculation != Calculation::None && calculation != Calculation::Conversion &&
           typeOfCalculation(syntax, id) == ScalarType::F64;
}

/// A calculation in double whose result is, or is at once made, something else.
bool endsDoubles(const Syntax& syntax, NodeId id) {
    if (!isDoubleCalculation(syntax, id))
        return false;
    const Syntax::Node& parent = syntax[*syntax[id].parent];
    return !syntax[id].type.is(ScalarType::F64) ||
           (parent.kind == Syntax::Kind::Cast && !parent.type.is(ScalarType::F64));
}

struct DoubleExpression {
    std::vector<NodeId> calculations;
    std::vector<NodeId> causes;
    bool readsDoubles = false;
};

void collect(const Syntax& syntax, NodeId calculation, DoubleExpression& expression) {
    expression.calculations.push_back(calculation);
    std::vector<NodeId> doubles = operandsOf(syntax, calculation);
    std::erase_if(doubles, [&](NodeId id) { return !syntax[id].type.is(ScalarType::F64); });
    if (doubles.empty())
        expression.causes.push_back(calculation);
    for (const NodeId operand : doubles) {
        if (isConstant(syntax[operand]))
            expression.causes.push_back(operand);
        else if (isDoubleCalculation(syntax, operand))
            collect(syntax, operand, expression);
        else
            expression.readsDoubles = true;
    }
}

/// One operation on floats that is done in double and rounded to float gives what it would in float.
bool isExactInFloat(const Syntax& syntax, const DoubleExpression& expression) {
    const NodeId root = expression.calculations.front();
    const Calculation calculation = calculationOf(syntax, root);
    const auto isFloat = [&](NodeId id) {
        const Syntax::Node& node = syntax[id];
        return node.number ? static_cast<float>(*node.number) == *node.number : node.type.is(ScalarType::F32);
    };
    const bool endsInFloat = calculation == Calculation::Comparison || syntax[root].type.is(ScalarType::F32) ||
                             syntax[*syntax[root].parent].type.is(ScalarType::F32);
    return expression.calculations.size() == 1 && calculation != Calculation::Maths && endsInFloat &&
           std::ranges::all_of(operandsOf(syntax, root), isFloat);
}

/// A constant in a macro's body goes by the macro's name.
std::string textOfCause(const Syntax::Node& cause, const SourceModel& source) {
    if (cause.kind == Syntax::Kind::Call && !cause.number)
        return cause.text + "()";
    if (cause.span && !source.textOf(*cause.span).empty() &&
        source.textOf(*cause.span).find('\n') == std::string_view::npos)
        return std::string(source.textOf(*cause.span));
    const auto file = std::ranges::find(source.files, cause.where.file, &SourceFile::name);
    std::string_view text = file == source.files.end() ? std::string_view() : file->text;
    for (int line = 1; line < cause.where.line; ++line)
        text.remove_prefix(text.find('\n') + 1);
    text.remove_prefix(std::min<std::size_t>(cause.where.column - 1, text.size()));
    const auto end = std::ranges::find_if_not(text, text::isWordCharacter);
    return end == text.begin() ? "a constant" : std::string(text.begin(), end);
}

void add(const DoubleExpression& expression, const SourceModel& source, std::vector<StrayDouble>& strays) {
    const Syntax& syntax = *source.syntax;
    const Location& where = syntax[expression.causes.front()].where;
    auto stray = std::ranges::find(strays, where, &StrayDouble::where);
    if (stray == strays.end())
        stray = strays.insert(stray, {.where = where, .lastLine = where.line});
    stray->calculations.insert(stray->calculations.end(), expression.calculations.begin(),
                               expression.calculations.end());
    for (const NodeId cause : expression.causes)
        if (std::string text = textOfCause(syntax[cause], source); std::ranges::count(stray->causes, text) == 0)
            stray->causes.push_back(std::move(text));
    for (const NodeId id : syntax.within(expression.calculations.front())) {
        if (syntax[id].where.file != where.file)
            continue;
        if (std::ranges::count(expression.calculations, id) + std::ranges::count(expression.causes, id) > 0) {
            stray->places.push_back(syntax[id].where);
            stray->lastLine = std::max(stray->lastLine, syntax[id].where.line);
        }
    }
}

} // namespace

std::vector<StrayDouble> findStrayDoubles(FunctionId function, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::vector<StrayDouble> strays;
    for (const NodeId body : bodiesOf(syntax, function)) {
        if (syntax.instances[syntax[body].instance].isOutside)
            continue;
        for (const NodeId id : syntax.within(body)) {
            if (!endsDoubles(syntax, id))
                continue;
            DoubleExpression expression;
            collect(syntax, id, expression);
            if (!expression.readsDoubles && !isExactInFloat(syntax, expression))
                add(expression, source, strays);
        }
    }
    std::ranges::sort(strays, {}, &StrayDouble::where);
    return strays;
}

} // namespace leeway
