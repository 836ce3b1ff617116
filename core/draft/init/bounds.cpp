#include "core/draft/init/bounds.h"

#include <algorithm>

namespace leeway::draft {

namespace {

/// Takes the varying atoms out one by one, inner ones first, trying each guard that limits the atom.
class Maximiser {
public:
    explicit Maximiser(const AtomRanges& ranges) : m_ranges(ranges) {}

    Bound most(const Polynomial& polynomial, const Guards& guards) {
        const std::vector<Atom> atoms = varyingIn(polynomial);
        if (atoms.empty())
            return {polynomial};
        if (++m_steps > lastStep)
            return {mapAtoms(polynomial, [](const Atom& atom) { return isParam(atom) ? Polynomial(atom) : 0; }), false};
        const Atom atom = std::ranges::max(atoms, {}, urgencyOf);
        const std::optional<Polynomial> slope = polynomial.slope(atom);
        const bool rises = !slope || numberOf(*slope, m_ranges.params) >= 0;
        Guards others = guards;
        std::erase_if(others, [&](const Polynomial& guard) { return guard.slope(atom) != Polynomial(0); });

        std::optional<Bound> best;
        const auto consider = [&](Bound bound) {
            if (!best || (bound.isSure == best->isSure ? sizeOf(bound) < sizeOf(*best) : bound.isSure))
                best = std::move(bound);
        };
        for (const Polynomial& guard : guards) {
            if (best && best->isSure && m_steps > lastCarefulStep)
                return *best;
            const Polynomial against = guard.slope(atom).value_or(0) * (rises ? -1 : 1);
            if (!slope || !isFixed(against) || numberOf(against, m_ranges.params) <= 0)
                continue;
            if (const std::optional<Polynomial> times = exactQuotient(*slope * (rises ? 1 : -1), against))
                consider(most(polynomial + *times * guard, others));
            else if (rises)
                consider(most(polynomial.with(atom, operate("/", {guard + against * atom, against})), others));
        }
        if (!best || !best->isSure || m_steps <= lastCarefulStep)
            consider(atom.kind == Atom::Kind::Operation ? withOperation(polynomial, atom, rises, others)
                                                        : withLeaf(polynomial, atom, rises, others));
        return *best;
    }

private:
    static constexpr int lastCarefulStep = 150;
    static constexpr int lastStep = 500;

    /// An operation comes before its operands, and a counter before those of the loops around it.
    static std::pair<int, std::size_t> urgencyOf(const Atom& atom) {
        std::size_t size = 0;
        std::ignore = Polynomial(atom).mentions([&](const Atom&) { return ++size == 0; });
        switch (atom.kind) {
        case Atom::Kind::Operation: return {4, size};
        case Atom::Kind::Counter: return {3, atom.node};
        case Atom::Kind::BuiltIn: return {0, atom.text.starts_with("thread") ? 1 : 0};
        default: return {2, atom.name.value_or(0)};
        }
    }

    [[nodiscard]] double sizeOf(const Bound& bound) const { return numberOf(bound.most, m_ranges.params); }

    Bound withLeaf(const Polynomial& polynomial, const Atom& atom, bool rises, const Guards& guards) {
        if (const auto count = m_ranges.counts.find(atom); count != m_ranges.counts.end())
            return most(polynomial.with(atom, rises ? count->second - 1 : 0), guards);
        const auto start = m_ranges.uses.starts.find(atom);
        const bool starts = start != m_ranges.uses.starts.end() && !start->second.mentions(atom);
        Bound bound = most(polynomial.with(atom, starts && rises ? start->second : 0), guards);
        bound.isSure &= !rises;
        return bound;
    }

    Bound withOperation(const Polynomial& polynomial, const Atom& atom, bool rises, const Guards& guards) {
        const Polynomial& a = atom.operands.front();
        const Polynomial& b = atom.operands.back();
        const auto as = [&](const Polynomial& value) { return most(polynomial.with(atom, value), guards); };
        if (atom.text == "/" || atom.text == "ceil")
            return withQuotient(polynomial, atom, rises, guards);
        if (atom.text == "%")
            return rises ? either(as(b - 1), as(a), false) : as(0);
        if (atom.text == "min" || atom.text == "max")
            return either(as(a), as(b), (atom.text == "max") == rises);
        if (atom.text == "abs")
            return rises ? either(as(a), as(a * -1), true) : as(0);
        if (atom.text == "?") {
            std::array sides{guards, guards};
            addGuards(a, true, sides[0]);
            addGuards(a, false, sides[1]);
            return either(most(polynomial.with(atom, atom.operands[1]), sides[0]),
                          most(polynomial.with(atom, b), sides[1]), true);
        }
        if (atom.text == "2^" && rises) {
            const Bound power = most(a, guards);
            return power.isSure && sizeOf(power) < 24 ? as(operate("<<", {1, power.most})) : Bound{as(1).most, false};
        }
        return as(rises ? 1 : 0);
    }

    Bound withQuotient(const Polynomial& polynomial, const Atom& atom, bool rises, const Guards& guards) {
        const Polynomial& dividend = atom.operands.front();
        const Polynomial& divisor = atom.operands.back();
        const Polynomial slope = polynomial.slope(atom).value_or(1);
        if (!isFixed(divisor) || !rises) {
            // `i - i / n * n` is the remainder.
            if (const std::optional<Polynomial> times = rises ? std::nullopt : exactQuotient(slope, divisor))
                return most(polynomial - slope * atom + *times * (dividend - divisor + 1), guards);
            return most(polynomial.with(atom, rises ? dividend : 0), guards);
        }
        const Bound top = most(dividend, guards);
        Bound bound = most(polynomial.with(atom, ceilOf(top.most + 1, divisor) - 1), guards);
        bound.isSure &= top.isSure;
        return bound;
    }

    /// The larger of two bounds if both cases can arise, and else the better.
    [[nodiscard]] Bound either(const Bound& one, const Bound& other, bool needsBoth) const {
        if (needsBoth)
            return {(sizeOf(one) >= sizeOf(other) ? one : other).most, one.isSure && other.isSure};
        return (one.isSure == other.isSure ? sizeOf(one) <= sizeOf(other) : one.isSure) ? one : other;
    }

    const AtomRanges& m_ranges;
    int m_steps = 0;
};

} // namespace

Bound mostOf(const Polynomial& polynomial, const Guards& guards, const AtomRanges& ranges) {
    return Maximiser(ranges).most(polynomial, guards);
}

} // namespace leeway::draft
