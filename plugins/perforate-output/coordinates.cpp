#include "plugins/perforate-output/coordinates.h"

#include "core/technique/perforation/pattern_code.h"
#include "plugins/perforate-output/integers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace leeway::perforating {

namespace {

Polynomial productOf(std::span<const Atom> factors, std::int64_t coefficient = 1) {
    Polynomial product = coefficient;
    for (const Atom& factor : factors)
        product = product * factor;
    return product;
}

/// For each product of varying atoms, the uniform value that it is multiplied by. The uniform part is under 1.
std::map<Polynomial, Polynomial> coefficientsOf(const Polynomial& value) {
    std::map<Polynomial, Polynomial> coefficients;
    for (const auto& [factors, number] : value.terms()) {
        std::array<std::vector<Atom>, 2> parts;
        for (const Atom& factor : factors)
            parts.at(varies(factor) ? 1 : 0).push_back(factor);
        Polynomial& sum = coefficients[productOf(parts[1])];
        sum = sum + productOf(parts[0], number);
    }
    return coefficients;
}

/// Long division, by the divisor's term with the most factors.
Polynomial quotientOf(Polynomial value, const Polynomial& divisor) {
    const Polynomial::Term& lead =
        *std::ranges::max_element(divisor.terms(), {}, [](const auto& term) { return term.factors.size(); });
    Polynomial quotient;
    constexpr int mostSteps = 64;
    for (int step = 0; step < mostSteps; ++step) {
        const auto term = std::ranges::find_if(value.terms(), [&](const Polynomial::Term& one) {
            return one.coefficient % lead.coefficient == 0 && std::ranges::includes(one.factors, lead.factors);
        });
        if (term == value.terms().end())
            break;
        std::vector<Atom> others;
        std::ranges::set_difference(term->factors, lead.factors, std::back_inserter(others));
        const Polynomial part = productOf(others, term->coefficient / lead.coefficient);
        quotient = quotient + part;
        value = value - part * divisor;
    }
    return quotient;
}

std::int64_t constantTermOf(const Polynomial& value) {
    return value.terms().empty() || !value.terms().front().factors.empty() ? 0 : value.terms().front().coefficient;
}

} // namespace

Polynomial uniformPartOf(const Polynomial& value) {
    return coefficientsOf(value)[1];
}

Coordinates::Coordinates(const Polynomial& index, const Writer& writer, const Sizes& sizes,
                         const Perforation& perforation)
    : m_writer(&writer), m_sizes(&sizes), m_perforation(&perforation) {
    Group rest{0, sizes.rank(), inGridThreads(index, writer)};
    for (std::size_t axis = 0; axis + 1 < sizes.rank(); ++axis) {
        if (const auto parts = split(rest.value, axis)) {
            m_groups.push_back({rest.first, axis + 1, parts->first});
            rest = {axis + 1, sizes.rank(), parts->second};
        }
    }
    m_groups.push_back(std::move(rest));
}

std::optional<std::pair<Polynomial, Polynomial>> Coordinates::split(const Polynomial& index, std::size_t axis) const {
    const std::vector<Sample>& samples = m_writer->samples;
    for (const auto& [variable, stride] : coefficientsOf(index)) {
        const auto fits = [&, &stride = stride](const Sample& sample) {
            return valueIn(stride, sample, *m_writer) == m_sizes->strideIn(sample, axis);
        };
        if (variable == 1 || stride == 1 || !fits(samples.front()))
            continue;
        Polynomial whole = quotientOf(index, stride);
        if (const auto number = stride.constant()) {
            // In `768 * y + x + 767` the 767 is a row less one.
            const std::int64_t slack = isUniform(index - whole * stride) ? 0 : std::min<std::int64_t>(*number / 4, 8);
            const std::int64_t offset = constantTermOf(index - whole * stride) + slack;
            whole = whole + (offset / *number - (offset % *number < 0 ? 1 : 0));
        }
        const Polynomial rest = index - whole * stride;
        // A constant may be a macro with another value at the `[timing]` size, but not where it is a block's share.
        const bool mayBeMacro = stride.constant() && !isUniform(rest) && !rest.mentions(builtIn("threadIdx", 0));
        const auto stays = [&, &stride = stride](const Sample& sample) {
            return !fits(sample) || staysInside(rest, stride, sample);
        };
        if ((mayBeMacro || std::ranges::all_of(samples, fits)) && std::ranges::all_of(samples, stays))
            return std::pair(whole, rest);
    }
    return std::nullopt;
}

/// A kernel's own tests keep the rest within one stride. This rules out what plainly runs backwards or on across rows,
/// and an offset that is not known beforehand.
bool Coordinates::staysInside(const Polynomial& rest, const Polynomial& stride, const Sample& sample) const {
    const std::int64_t length = valueIn(stride, sample, *m_writer).value();
    std::int64_t overhang = 0;
    for (const auto& [variable, coefficient] : coefficientsOf(rest)) {
        const auto step = valueIn(coefficient, sample, *m_writer);
        if (!step || *step >= length || (*step != 0 && *step <= -length / 2) || (variable != 1 && *step <= 0))
            return false;
        for (int axis = 0; axis < 3; ++axis)
            if (variable == gridThread(axis))
                overhang += *step * valueIn(builtIn("blockDim", axis), sample, *m_writer).value_or(0);
    }
    return valueIn(rest, sample, *m_writer).value_or(0) < length + 2 * overhang + length / 2;
}

const Group& Coordinates::groupOf(std::size_t axis) const {
    return *std::ranges::find_if(m_groups, [&](const Group& group) { return group.has(axis); });
}

std::vector<Group> Coordinates::deciding() const {
    std::vector<Group> groups;
    for (std::size_t axis = 0; axis < m_sizes->rank(); ++axis)
        if (m_perforation->dependsOn(axis) && (groups.empty() || !groups.back().has(axis)))
            groups.push_back(groupOf(axis));
    return groups;
}

std::string Coordinates::along(std::size_t axis, const std::string& groupValue) const {
    const Group& group = groupOf(axis);
    const Size inner = m_sizes->product(axis + 1, group.end);
    if ((*m_sizes)[axis].isOne())
        return "0";
    if (inner.isOne() && axis == group.first)
        return groupValue;
    return fmt::format("int(unsigned({}){}{})", groupValue, inner.isOne() ? "" : " / " + inner.code,
                       axis == group.first ? "" : " % " + (*m_sizes)[axis].code);
}

std::string Coordinates::along(std::size_t axis) const {
    return along(axis, codeOf(groupOf(axis).value, m_writer->syntax()));
}

std::string Coordinates::point(bool onlyDeciding) const {
    const auto spelled = [&](std::optional<std::size_t> axis) {
        return axis && (!onlyDeciding || m_perforation->dependsOn(*axis)) ? along(*axis) : "0";
    };
    return spelled(m_perforation->yAxis) + ", " + spelled(m_perforation->xAxis);
}

std::string Coordinates::pattern() const {
    std::vector<std::string> extents;
    std::vector<std::string> indices;
    for (std::size_t axis = 0; axis < m_sizes->rank(); ++axis) {
        extents.push_back((*m_sizes)[axis].code);
        indices.push_back(along(axis));
    }
    return patternCode(*m_perforation, extents, indices);
}

std::string Coordinates::isKept() const {
    return fmt::format("{}.keeps({})", pattern(), point(true));
}

std::string Coordinates::flatIndex() const {
    std::vector<std::string> terms;
    terms.reserve(m_groups.size());
    for (const Group& group : m_groups) {
        const Size stride = m_sizes->stride(group.end - 1);
        terms.push_back(codeOf(group.value, m_writer->syntax()) + (stride.isOne() ? "" : " * " + stride.code));
    }
    return fmt::to_string(fmt::join(terms, " + "));
}

} // namespace leeway::perforating
