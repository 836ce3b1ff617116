#include "core/support/suggest.h"
#include "core/workload/limits.h"
#include "core/workload/sections.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway {

namespace {

/// One formula for each param. Absent where `[timing]` leaves it alone.
using Overrides = std::vector<std::optional<Formula>>;

/// Evaluates params in the order in which they need each other.
class Solver {
public:
    Solver(const std::vector<std::string>& names, const std::vector<Formula>& formulas)
        : m_names(names), m_formulas(formulas), m_solved(names.size()) {}

    /// If `before` has values, a param's own name in its formula stands for the one there.
    Result<ParamValues> solve(const ParamValues& before) {
        m_ownNameIsKnown = !before.empty();
        m_values = before;
        m_values.resize(m_names.size());
        for (std::uint32_t param = 0; param < m_names.size(); ++param)
            LEEWAY_TRY(visit(param));
        return m_values;
    }

private:
    Result<void> visit(std::uint32_t param) {
        if (m_solved[param])
            return {};
        const Formula& formula = m_formulas[param];
        if (const auto start = std::ranges::find(m_path, param); start != m_path.end()) {
            std::string cycle;
            for (const std::uint32_t each : std::span(start, m_path.end()))
                cycle += m_names[each] + " -> ";
            return badInput(formula.where(),
                            fmt::format("param '{0}' depends on itself: {1}{0}", m_names[param], cycle),
                            "give one of them a number, to break the cycle");
        }
        m_path.push_back(param);
        for (const Expression::Term& term : formula.expression.terms) {
            if (term.op == Expression::Op::Variable && !(m_ownNameIsKnown && term.variable == param))
                LEEWAY_TRY(visit(term.variable));
        }
        m_path.pop_back();
        m_values[param] = *constantOf(formula, m_values);
        m_solved[param] = true;
        if (!std::isfinite(m_values[param].real))
            return badInput(formula.where(), fmt::format("param '{}' is {}", m_names[param], toString(m_values[param])),
                            "a param must be finite: look for an overflow or a division by zero");
        return {};
    }

    const std::vector<std::string>& m_names;
    const std::vector<Formula>& m_formulas;
    std::vector<bool> m_solved;
    std::vector<std::uint32_t> m_path;
    ParamValues m_values;
    bool m_ownNameIsKnown = false;
};

Result<std::size_t> indexOf(std::string_view name, const std::vector<std::string>& names, const Location& where) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end())
        return badInput(where, fmt::format("unknown param '{}'", name),
                        names.empty() ? "the workload has no [params]" : suggestName(name, names));
    return found - names.begin();
}

/// `timing` is empty if the workload has no such section.
Result<void> applySetting(std::string_view setting, const std::vector<std::string>& names, const Scope& scope,
                          std::vector<Formula>& quality, Overrides& timing) {
    const Location where{fmt::format("--set {}", setting)};
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos)
        return badInput(where, "a setting is written NAME=VALUE");
    std::string_view name = text::trimmed(setting.substr(0, equals));
    constexpr std::string_view timingPrefix = "timing.";
    const bool forTiming = name.starts_with(timingPrefix);
    if (forTiming)
        name.remove_prefix(timingPrefix.size());
    const std::size_t param = LEEWAY_TRY(indexOf(name, names, where));
    if (forTiming && timing.empty())
        return badInput(where, "the workload has no [timing]");
    Formula formula = LEEWAY_TRY(parseFormula(setting.substr(equals + 1), where, scope));
    if (forTiming)
        timing[param] = std::move(formula);
    else
        quality[param] = std::move(formula);
    return {};
}

} // namespace

Scope scopeOf(const std::vector<std::string>& params, const std::vector<std::string>& buffers) {
    Scope scope{.buffers = buffers};
    for (const std::string& name : params)
        scope.variables.emplace(name, scope.variables.size());
    return scope;
}

Result<Params> readParams(const TomlNode* params, const TomlNode* timing, std::span<const std::string> settings,
                          const std::vector<std::string>& buffers) {
    const TomlNode none;
    const TomlNode& table = params ? *params : none;
    LEEWAY_TRY(table.expect(TomlNode::Kind::Table));
    if (table.children.size() > limits::params)
        return badInput(table.where,
                        fmt::format("there are {} params, and the limit is {}", table.children.size(), limits::params));
    Params result;
    for (const TomlNode& param : table.children) {
        LEEWAY_TRY(checkIdentifier(param.key, param.where, "a param"));
        if (std::ranges::find(buffers, param.key) != buffers.end())
            return badInput(param.where, fmt::format("'{}' names both a param and a buffer", param.key),
                            "params, buffers and indices share one namespace: rename one");
        result.names.push_back(param.key);
    }

    const Scope scope = scopeOf(result.names, buffers);
    std::vector<Formula> formulas;
    formulas.reserve(table.children.size());
    for (const TomlNode& param : table.children)
        formulas.push_back(LEEWAY_TRY(param.asFormula(scope)));
    Overrides overrides;
    if (timing) {
        LEEWAY_TRY(timing->expect(TomlNode::Kind::Table));
        overrides.resize(formulas.size());
        for (const TomlNode& param : timing->children) {
            const std::size_t index = LEEWAY_TRY(indexOf(param.key, result.names, param.where));
            overrides[index] = LEEWAY_TRY(param.asFormula(scope));
        }
    }
    for (const std::string& setting : settings)
        LEEWAY_TRY(applySetting(setting, result.names, scope, formulas, overrides));

    result.quality = LEEWAY_TRY(Solver(result.names, formulas).solve({}));
    for (std::size_t param = 0; param < overrides.size(); ++param)
        formulas[param] = overrides[param].value_or(formulas[param]);
    result.timing = LEEWAY_TRY(Solver(result.names, formulas).solve(result.quality));
    return result;
}

} // namespace leeway
