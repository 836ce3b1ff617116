// A calculation is narrowed by changing the types of its operands, which also reaches the operators in a macro's body.
// For f32 the operands become plain floats where they all can; otherwise one of them takes a class from
// leeway_narrow.cuh, whose operators round the other.

#include "plugins/precision/narrowing.h"

#include "core/source/arithmetic.h"
#include "plugins/precision/contexts.h"
#include "plugins/precision/node_edits.h"
#include "plugins/precision/twins.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace leeway {

namespace {

using Kind = Syntax::Kind;

/// The type of an expression once it is edited.
enum class Held {
    Declared,
    Single, ///< `float`, where it was `double`.
    Narrow, ///< The header's class.
};

struct Operand {
    NodeId id = 0;
    Held held = Held::Declared;
};

class Narrower {
public:
    Narrower(FunctionId function, const NarrowingRequest& request, const SourceModel& source)
        : m_request(request), m_source(source), m_syntax(*source.syntax), m_bodies(bodiesOf(m_syntax, function)),
          m_twins(m_syntax, m_bodies), m_isSingle(request.format == ScalarType::F32),
          m_isConstexpr(isDeclaredWith("constexpr", source.functions[function], source)), m_edits(function, source) {}

    void addTo(Narrowing& narrowing) {
        do {
            m_leftWide.clear();
            m_needsHeader = false;
            for (const NodeId body : m_bodies)
                visit(body);
        } while (!m_edits.settle());
        std::ranges::move(m_edits.rewrites(), std::back_inserter(narrowing.rewrites));
        narrowing.needsHeader |= m_needsHeader;
        narrowing.leftWide.insert(narrowing.leftWide.end(), m_leftWide.begin(), m_leftWide.end());
    }

private:
    // Edits of one node

    void wrap(NodeId id, const std::string& function) {
        m_edits.wrap(id, function);
        spellAsItIs(id);
    }

    /// The composer converts a retyped variable wherever its type matters, unless the name is spelled anew.
    void spellAsItIs(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        const auto variable = node.kind == Kind::Name && isRetyped(id) ? variableOf(id, m_source) : std::nullopt;
        if (variable && m_edits.hasText(id) &&
            std::ranges::count(m_source.variables[*variable].typeSensitiveReads, *node.span) > 0)
            m_edits.replace(id, *node.span, m_source.textOf(*node.span));
    }

    [[nodiscard]] bool isRetyped(NodeId place) const {
        const auto id = variableOf(place, m_source);
        return id && (m_request.retyped.contains(*id) ||
                      m_request.retyped.contains(m_source.variables[*id].parent.value_or(*id)));
    }

    [[nodiscard]] bool isPlainFloat(NodeId place) const {
        const auto id = isReal(m_syntax[place].type) ? variableOf(place, m_source) : std::nullopt;
        return id && m_request.plainFloats.contains(*id);
    }

    void giveClass(Operand& operand) {
        wrap(operand.id, fmt::format("leeway::{}", nameOf(m_request.format)));
        operand.held = Held::Narrow;
        m_needsHeader = true;
    }

    [[nodiscard]] bool isFloat(const Operand& operand) const {
        return operand.held == Held::Single ||
               (operand.held == Held::Declared && m_twins.widestType(operand.id) == ScalarType::F32);
    }

    /// What turns a literal into a float, or nothing if it is not one that this suits.
    [[nodiscard]] std::string suffixFor(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        const NodeId literal = node.kind == Kind::Unary && node.text == "-" ? node.children.front() : id;
        if (m_syntax[literal].kind != Kind::Literal || !m_syntax[literal].span ||
            m_syntax[literal].span->end != node.span->end)
            return "";
        const std::string_view text = m_source.textOf(*m_syntax[literal].span);
        if (!node.number)
            return text.find_first_not_of("0123456789") == std::string_view::npos && (text[0] != '0' || text == "0")
                       ? ".0f"
                       : "";
        const bool fits = *node.number == 0 || std::isnormal(static_cast<float>(*node.number));
        return fits && text.find_first_not_of("0123456789.eE+-") == std::string_view::npos ? "f" : "";
    }

    void makeFloat(Operand& operand) {
        if (isFloat(operand))
            return;
        if (const std::string suffix = operand.held == Held::Declared ? suffixFor(operand.id) : ""; !suffix.empty())
            m_edits.append(operand.id, suffix);
        else
            wrap(operand.id, "float");
        operand.held = Held::Single;
    }

    /// Converts back to the declared type. Where that cannot be written, what is inside must keep its types.
    void restore(const Operand& operand) {
        const Syntax::Node& node = m_syntax[operand.id];
        if (operand.held == Held::Declared)
            return;
        if (!m_edits.hasText(operand.id)) {
            m_edits.sealWithin(operand.id);
        } else if (!m_twins.haveOneType(operand.id)) {
            wrap(operand.id, fmt::format("decltype(+({}))", m_source.textOf(*node.span)));
        } else {
            // `Pair p(double(x));` would declare a function.
            const bool mayDeclare = node.name && m_syntax[userOf(m_syntax, operand.id)].kind == Kind::Call &&
                                    !m_syntax[userOf(m_syntax, operand.id)].token;
            const std::string type = node.type.is(ScalarType::F64) ? "double" : "float";
            wrap(operand.id, mayDeclare ? "(" + type + ")" : type);
        }
    }

    // Going through the tree

    Operand visit(NodeId id) {
        Operand result{asWritten(m_syntax, id)};
        result.held = describe(result.id);
        const Syntax::Node& node = m_syntax[result.id];
        if (result.held == Held::Single && m_twins.widestType(result.id) == ScalarType::F32)
            result.held = Held::Declared;
        const bool isValue = node.access == Syntax::Access::Read || node.access == Syntax::Access::None;
        if (m_edits.restraintOf(result.id) == Restraint::Classed && result.held != Held::Narrow && isValue &&
            m_twins.widestType(result.id) && m_edits.canWrap(result.id))
            giveClass(result);
        if (m_edits.restraintOf(result.id) >= Restraint::Sealed && isValue)
            restore({result.id, std::exchange(result.held, Held::Declared)});
        return result;
    }

    /// For a value that is no operand of a narrow calculation.
    void pass(const Operand& operand) {
        if (operand.held != Held::Declared && !takesAnyReal(operand.id, m_source))
            restore(operand);
        else if (operand.held == Held::Single)
            spellAsItIs(operand.id);
    }

    Held describe(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        if (isConstant(node) &&
            std::ranges::none_of(m_syntax.within(id), [&](NodeId inner) { return isPlainFloat(inner); }))
            return Held::Declared;
        if (narrows(id))
            return narrow(id);
        if (node.kind == Kind::Assign || node.kind == Kind::Declare)
            return write(id);
        for (const NodeId child : node.children)
            pass(visit(child));
        if (m_request.nodes.contains(id) && node.isLibrary && node.type.is(ScalarType::F64) &&
            calculationOf(m_syntax, id) == Calculation::None && !node.text.starts_with("atomic") &&
            std::ranges::any_of(node.children, [&](NodeId child) { return m_syntax[child].type.is(ScalarType::F64); }))
            leaveWide(id, fmt::format("'{}' has no narrower form", node.text));
        return isPlainFloat(id) ? Held::Single : Held::Declared;
    }

    bool narrows(NodeId id) {
        const Calculation calculation = calculationOf(m_syntax, id);
        if (calculation == Calculation::None || !m_request.nodes.contains(id))
            return false;
        const std::optional<ScalarType> widest = m_twins.widestCalculation(id);
        if (widest.value_or(typeOfCalculation(m_syntax, id)) == m_request.format ||
            (calculation == Calculation::Conversion && widest != ScalarType::F64))
            return false;
        if (!widest)
            leaveWide(id, "another instance of its template does not compute in floating point there");
        else if (m_isConstexpr)
            leaveWide(id, "its function is constexpr");
        else if (m_edits.isFrozen(id))
            leaveWide(id, "its text is used in several ways, by a macro or by the instances of a template");
        else
            return true;
        return false;
    }

    void leaveWide(NodeId id, std::string reason) {
        if (!m_syntax.instances[m_syntax[id].instance].isOutside)
            m_leftWide.push_back({m_syntax[id].where, std::move(reason)});
    }

    Held giveUp(NodeId id, std::span<const Operand> operands) {
        leaveWide(id, "a macro hides its operands, or uses them in several ways");
        std::ranges::for_each(operands, [this](const Operand& operand) { restore(operand); });
        return Held::Declared;
    }

    /// An assignment or a declaration that is no narrow calculation itself.
    Held write(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        const NodeId place = node.kind == Kind::Declare ? id : visit(node.children.front()).id;
        if (node.children.size() == (node.kind == Kind::Declare ? 1 : 2)) {
            Operand value = visit(node.children.back());
            // On its way to a variable that only stands in for a double, a value need not pass through one.
            const bool isRounded = node.text.size() < 2 && value.held == Held::Declared && !isFloat(value) &&
                                   m_twins.widestType(place) == ScalarType::F64 && isRetyped(place) &&
                                   !isPlainFloat(place) && !isConstant(m_syntax[value.id]) &&
                                   m_syntax[value.id].kind != Kind::List && !m_isConstexpr && m_edits.canWrap(value.id);
            if (isRounded && !m_isSingle)
                giveClass(value);
            else if (isRounded && m_syntax[value.id].type.isInteger())
                makeFloat(value);
            else if (value.held != Held::Declared && (node.kind == Kind::Assign || !isRetyped(id)))
                pass(value);
        }
        return node.kind == Kind::Assign && isPlainFloat(place) ? Held::Single : Held::Declared;
    }

    Held narrow(NodeId id) {
        const std::vector<NodeId> wanted = operandsOf(m_syntax, id);
        std::vector<Operand> operands;
        for (const NodeId child : m_syntax[id].children) {
            if (const Operand operand = visit(child); std::ranges::count(wanted, operand.id) > 0)
                operands.push_back(operand);
            else
                pass(operand);
        }
        switch (calculationOf(m_syntax, id)) {
        case Calculation::Update: return update(id, operands.front(), operands.back());
        case Calculation::Maths: return call(id, operands);
        case Calculation::Selection: return select(operands);
        case Calculation::Conversion: return convert(id, operands.front());
        case Calculation::Comparison: operate(id, operands); return Held::Declared;
        default: return operate(id, operands);
        }
    }

    /// An integer beside a float needs no edit.
    bool makeFloats(std::span<Operand> operands) {
        const auto needsEdit = [&](const Operand& one) { return !isFloat(one) && m_twins.widestType(one.id); };
        if (!m_isSingle || std::ranges::any_of(operands, [&](const Operand& one) {
                return needsEdit(one) && !m_edits.canWrap(one.id);
            }))
            return false;
        for (Operand& operand : operands) {
            if (needsEdit(operand))
                makeFloat(operand);
            else if (operand.held == Held::Single)
                spellAsItIs(operand.id);
        }
        return true;
    }

    Held operate(NodeId id, std::vector<Operand>& operands) {
        if (std::ranges::count(operands, Held::Narrow, &Operand::held) > 0)
            return Held::Narrow;
        if (makeFloats(operands))
            return Held::Single;
        const auto best = std::ranges::max_element(operands, {}, [&](const Operand& one) {
            return std::tuple(m_edits.canWrap(one.id), m_twins.widestType(one.id).has_value(),
                              !isConstant(m_syntax[one.id]));
        });
        if (!m_edits.canWrap(best->id))
            return giveUp(id, operands);
        giveClass(*best);
        return Held::Narrow;
    }

    Held update(NodeId id, const Operand& place, Operand& value) {
        const bool placeIsWide = !isFloat(place) && m_twins.widestType(place.id);
        if (value.held != Held::Narrow && (placeIsWide || !makeFloats({&value, 1}))) {
            if (m_edits.canWrap(value.id))
                giveClass(value);
            else
                giveUp(id, {&value, 1});
        }
        return place.held;
    }

    Held select(std::vector<Operand>& operands) {
        if (std::ranges::count(operands, Held::Narrow, &Operand::held) == 0 && makeFloats(operands))
            return Held::Single;
        const auto hidden = std::ranges::find_if(
            operands, [&](const Operand& one) { return one.held != Held::Narrow && !m_edits.canWrap(one.id); });
        if (hidden == operands.end()) {
            // A product would still be fused with what the result is added to.
            for (Operand& operand : operands)
                if (operand.held != Held::Narrow || (m_syntax[operand.id].text == "*" && m_edits.canWrap(operand.id)))
                    giveClass(operand);
            return Held::Narrow;
        }
        // Beside the class, a real decides the type. So would an integer, which must not.
        if (isFloat(*hidden) && std::ranges::count(operands, Held::Narrow, &Operand::held) > 0)
            return Held::Single;
        if (hidden->held != Held::Declared || !m_syntax[hidden->id].type.is(ScalarType::F64))
            std::ranges::for_each(operands, [this](const Operand& operand) { restore(operand); });
        return Held::Declared;
    }

    /// A cast to double.
    Held convert(NodeId id, Operand& operand) {
        const Syntax::Node& node = m_syntax[id];
        if (operand.held == Held::Declared && m_twins.widestType(operand.id) == ScalarType::F64)
            return Held::Declared;
        if (node.token && m_edits.canWrap(id) && node.span->contains(*node.token)) {
            m_edits.replace(id, *node.token, "float");
            return Held::Single;
        }
        if (m_syntax[operand.id].type.isInteger() && m_edits.canWrap(operand.id))
            makeFloat(operand);
        return Held::Declared;
    }

    Held call(NodeId id, std::vector<Operand>& operands) {
        const Syntax::Node& node = m_syntax[id];
        const std::string_view name = node.token ? m_source.textOf(*node.token) : "";
        // The header has an overload of sincos, which only its class finds. std::min wants two values of one type.
        const bool needsClass = !m_isSingle || node.text == "sincos";
        const bool needsFloat = (node.text == "min" || node.text == "max" || node.text == "clamp") && name != node.text;
        if (name.ends_with('>') || (node.text == "sincos" && name != node.text)) {
            leaveWide(id, fmt::format("'{}' is not called by its plain name", node.text));
            std::ranges::for_each(operands, [this](const Operand& operand) { restore(operand); });
            return Held::Declared;
        }
        const auto isReady = [&](const Operand& one) {
            return one.held == Held::Narrow ? !needsFloat : isFloat(one) && !needsClass;
        };
        if (std::ranges::any_of(operands,
                                [&](const Operand& one) { return !isReady(one) && !m_edits.canWrap(one.id); }))
            return giveUp(id, operands);
        for (Operand& operand : operands) {
            if (needsClass && operand.held != Held::Narrow)
                giveClass(operand);
            if (needsFloat || operand.held != Held::Narrow)
                makeFloat(operand);
            if (operand.held == Held::Single)
                spellAsItIs(operand.id);
        }
        Operand result{id, isReal(node.type) ? Held::Single : Held::Declared};
        if (!m_isSingle && isReal(node.type) && m_edits.canWrap(id))
            giveClass(result);
        return result.held;
    }

    const NarrowingRequest& m_request;
    const SourceModel& m_source;
    const Syntax& m_syntax;
    std::vector<NodeId> m_bodies;
    Twins m_twins;
    bool m_isSingle;
    bool m_isConstexpr;

    NodeEdits m_edits;
    std::vector<Obstacle> m_leftWide;
    bool m_needsHeader = false;
};

} // namespace

Narrowing narrowCalculations(const NarrowingRequest& request, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::set<FunctionId> functions;
    for (const NodeId id : request.nodes)
        functions.insert(syntax.instances[syntax[id].instance].function);
    for (const VariableId id : request.retyped)
        functions.insert(source.variables[id].function);
    Narrowing narrowing;
    for (const FunctionId function : functions)
        Narrower(function, request, source).addTo(narrowing);
    return narrowing;
}

} // namespace leeway
