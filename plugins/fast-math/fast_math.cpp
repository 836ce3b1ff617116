#include "plugins/fast-math/fast_math.h"

#include "core/source/arithmetic.h"
#include "core/source/sites.h"
#include "plugins/precision/contexts.h"
#include "plugins/precision/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace leeway {

namespace {

constexpr DeviceHeader fastMathHeader{
    "leeway_fast_math.cuh",
#include "leeway_fast_math.cuh.inc"
};

using Rewrites = tl::expected<std::vector<Rewrite>, std::string>;

bool isDivision(const Syntax::Node& node) {
    return node.text == "/" || node.text == "/=";
}

/// Whether the compiler works it out, or turns it into a multiplication.
bool costsNothing(NodeId id, const Syntax& syntax) {
    const Syntax::Node& node = syntax[id];
    if (std::ranges::all_of(node.children, [&](NodeId child) { return isConstant(syntax[child]); }))
        return true;
    int exponent = 0;
    const auto& divisor = syntax[node.children.back()].number;
    return isDivision(node) && divisor && std::abs(std::frexp(*divisor, &exponent)) == 0.5;
}

/// Whether the text of an operation is the same kind of operation wherever a template or a macro repeats it.
bool meansOneThing(const Syntax::Node& operation, FunctionId function, const Syntax& syntax) {
    for (const NodeId body : bodiesOf(syntax, function))
        for (const NodeId id : syntax.within(body))
            if (const Syntax::Node& node = syntax[id];
                node.token == operation.token && !isConstant(node) && calculationOf(syntax, id) == Calculation::None)
                return false;
    return true;
}

/// The parentheses are edits of other spans than the divisor's, so they go around whatever else is done to that.
Rewrites divideFast(const Syntax::Node& division, FunctionId function, const SourceModel& source) {
    const std::optional<Span> divisor = (*source.syntax)[division.children.back()].outer;
    if (!divisor || !division.span || !division.span->contains(*divisor) || divisor->begin < division.token->end ||
        source.textOf({divisor->file, division.token->end, divisor->begin}).find_first_of(",(") != std::string::npos)
        return tl::unexpected<std::string>("a macro spells part of it");
    const auto upTo = [&](std::uint32_t end) { return Span{divisor->file, division.token->begin, end}; };
    return std::vector<Rewrite>{WrapExpression{function, upTo(divisor->end), "", ")"},
                                WrapExpression{function, upTo(divisor->begin), "", "leeway::fast("}};
}

Rewrites rewritesFor(const Operation& operation, const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    std::vector<NodeId> nodes = operationsAt(syntax, operation.function, operation.where);
    std::erase_if(nodes, [&](NodeId id) { return costsNothing(id, syntax); });
    if (nodes.empty())
        return std::vector<Rewrite>();
    const Syntax::Node& node = syntax[nodes.front()];
    if (!node.token)
        return tl::unexpected<std::string>("it is in the body of a macro, which other code may share");
    if (isDeclaredWith("constexpr", source.functions[operation.function], source))
        return tl::unexpected<std::string>("its function is constexpr");
    if (!meansOneThing(node, operation.function, syntax))
        return tl::unexpected<std::string>("it does not work on float or double in every instance of its template");
    if (isDivision(node))
        return divideFast(node, operation.function, source);
    return std::vector<Rewrite>{ReplaceName{operation.function, *node.token, "leeway::fast_" + node.text}};
}

/// A kernel stands for those in it, and in the helpers that no kernel outside `chosen` uses.
std::vector<const Operation*> operationsOf(const Site& site, std::span<const Site* const> chosen,
                                           const SourceModel& source) {
    if (site.kind == SiteKind::Call)
        return {&source.operations[site.node]};
    const std::vector<FunctionId> leftOut = scopeOf(site, chosen, Math::Wide, source).leftOut;
    const std::vector<FunctionId> reached = functionsReachedFrom(site.node, source);
    std::vector<const Operation*> operations;
    for (const Operation& operation : source.operations)
        if (operation.kind == Operation::Kind::Maths && std::ranges::count(reached, operation.function) > 0 &&
            std::ranges::count(leftOut, operation.function) == 0)
            operations.push_back(&operation);
    return operations;
}

bool isInDouble(const Operation& operation, const Syntax& syntax) {
    return std::ranges::any_of(operationsAt(syntax, operation.function, operation.where), [&](NodeId id) {
        return calculationOf(syntax, id) != Calculation::None && typeOfCalculation(syntax, id) == ScalarType::F64;
    });
}

/// The operations that a kernel of the choice reaches, and that stay as they are, by the reason.
std::map<std::string, std::vector<Location>>
leftExact(const ResolvedChoice& choice, const std::set<const Operation*>& taken, const SourceModel& source) {
    std::set<FunctionId> reached;
    for (const Site* site : choice.sites)
        if (site->kind == SiteKind::Kernel)
            for (const FunctionId id : functionsReachedFrom(site->node, source))
                reached.insert(id);
    std::map<std::string, std::vector<Location>> places;
    for (const Operation& operation : source.operations) {
        if (operation.kind != Operation::Kind::Maths || !reached.contains(operation.function))
            continue;
        if (const Rewrites rewrites = rewritesFor(operation, source); !rewrites)
            places[rewrites.error()].push_back(operation.where);
        else if (!rewrites->empty() && !taken.contains(&operation))
            places["other code calls its function too"].push_back(operation.where);
    }
    return places;
}

class FastMath : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "fast-math",
                .summary =
                    "Uses the hardware's approximations of division, roots, exp, log, pow, sin, cos, tan and tanh."};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Call && site.kind != SiteKind::Kernel)
            return std::nullopt;
        Obstacle obstacle{site.where, site.kind == SiteKind::Call
                                          ? "the compiler works it out, or turns it into a multiplication"
                                          : "it has no division or maths call of its own that could be faster"};
        for (const Operation* operation : operationsOf(site, std::array{&site}, facts.source)) {
            if (const Rewrites rewrites = rewritesFor(*operation, facts.source); !rewrites)
                obstacle = {operation->where, rewrites.error()};
            else if (!rewrites->empty())
                return Offer{};
        }
        return declined(site, obstacle);
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const SourceModel& source = facts.source;
        std::set<const Operation*> taken;
        for (const Site* site : choice.sites)
            for (const Operation* operation : operationsOf(*site, choice.sites, source))
                taken.insert(operation);

        Form form{.headers = {fastMathHeader}};
        std::vector<Location> inDouble;
        for (const Operation* operation : taken) {
            const std::vector<Rewrite> rewrites = rewritesFor(*operation, source).value_or(std::vector<Rewrite>());
            form.rewrites.insert(form.rewrites.end(), rewrites.begin(), rewrites.end());
            if (!rewrites.empty() && isInDouble(*operation, *source.syntax))
                inDouble.push_back(operation->where);
        }
        for (const auto& [reason, places] : leftExact(choice, taken, source))
            form.remarks.push_back(
                fmt::format("fast-math skips an operation on {}: {}.", linesText(places, source), reason));
        if (!inDouble.empty())
            form.remarks.push_back(fmt::format(
                "The approximations on {} have the range of a float, although the source has doubles there.",
                linesText(inDouble, source)));
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makeFastMath() {
    return std::make_shared<FastMath>();
}

} // namespace leeway
