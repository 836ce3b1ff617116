#include "core/draft/init/guesses.h"
#include "core/workload/text.h"

#include <fmt/core.h>

#include <cmath>

namespace leeway::draft {

namespace {

/// What an integer is for. Of several, the last counts.
enum class Role { Plain, Trips, Size, Divisor, Tile, Radius, Shift };

class RoleFinder {
public:
    RoleFinder(const KernelUses& uses, const HostShape& host) : m_uses(uses) {
        for (const KernelUses::Touch& touch : uses.touches) {
            noteOperations(touch.offsetBytes);
            for (const Atom& atom : varyingIn(touch.offsetBytes))
                assign(touch.offsetBytes.slope(atom).value_or(0), Role::Size);
        }
        for (const Polynomial& guard : uses.guards)
            noteGuard(guard);
        for (const auto& [counter, start] : uses.starts) {
            noteOperations(start);
            if (isFixed(start) && numberOf(start, {}) < 0 && start.terms().size() == 1)
                assign(start, Role::Radius);
        }
        for (const std::optional<Polynomial>& extent : host.grid)
            assign(positivePart(extent.value_or(0)), Role::Size);
    }

    [[nodiscard]] Role roleOf(const std::string& name) const {
        return m_roles.contains(name) ? m_roles.at(name) : Role::Plain;
    }

private:
    /// The terms that rise with their params, and of a quotient only the dividend.
    static Polynomial positivePart(const Polynomial& polynomial) {
        Polynomial part;
        for (const auto& [factors, coefficient] : polynomial.terms())
            for (const Atom& factor : factors)
                if (coefficient > 0 && isFixed(factor))
                    part = part + (factor.text == "/" || factor.text == "ceil" ? positivePart(factor.operands.front())
                                                                               : Polynomial(factor));
        return part;
    }

    void assign(const Polynomial& where, Role role) {
        for (const std::string& name : paramsIn(where))
            m_roles[name] = std::max(m_roles[name], role);
    }

    void noteOperations(const Polynomial& polynomial) {
        std::ignore = polynomial.mentions([&](const Atom& atom) {
            if (atom.kind != Atom::Kind::Operation)
                return false;
            const Polynomial& last = atom.operands.back();
            if (atom.text == "2^")
                assign(last, Role::Shift);
            else if (atom.text == "/" && isFixed(atom) && !atom.operands.front().constant() && last.atom())
                assign(last, Role::Divisor);
            else if (atom.text == "/" || atom.text == "%" || atom.text == "min")
                for (const Polynomial& operand : atom.operands)
                    assign(isFixed(operand) ? positivePart(operand) : 0, Role::Size);
            return false;
        });
    }

    void noteGuard(const Polynomial& guard) {
        noteOperations(guard);
        Polynomial fixed = guard;
        bool limitsThreads = false;
        bool limitsTrips = false;
        for (const Atom& atom : varyingIn(guard)) {
            const Polynomial slope = guard.slope(atom).value_or(0);
            fixed = fixed.with(atom, 0);
            if (numberOf(slope, {}) >= 0)
                continue;
            const bool indexes = std::ranges::any_of(
                m_uses.touches, [&](const KernelUses::Touch& touch) { return touch.offsetBytes.mentions(atom); });
            (indexes || atom.kind == Atom::Kind::BuiltIn || atom.kind == Atom::Kind::Operation ? limitsThreads
                                                                                               : limitsTrips) = true;
        }
        if (limitsThreads || limitsTrips)
            assign(positivePart(fixed), limitsThreads ? Role::Size : Role::Trips);
        // In `blockIdx.y * rows + k < height`, `rows` is the share of one block.
        Polynomial entry = guard;
        for (const Atom& atom : varyingIn(guard))
            entry = m_uses.starts.contains(atom) ? entry.with(atom, m_uses.starts.at(atom)) : entry;
        for (std::size_t axis = 0; axis < 3; ++axis)
            for (const std::string& name : paramsIn(entry.slope(builtInOn("blockIdx", axis)).value_or(0)))
                if (!paramsIn(fixed).empty() && !fixed.mentions(*paramNamed(name).atom()))
                    m_roles[name] = std::max(m_roles[name], Role::Tile);
    }

    const KernelUses& m_uses;
    std::map<std::string, Role> m_roles;
};

/// Halves the largest sizes that a figure rises with. False if none is above `least`.
bool halveFor(const Polynomial& figure, double least, Sketch& sketch) {
    const Numbers now = sketch.numbers();
    const auto halved = [](double value) {
        return std::fmod(value, 32) == 0 ? value / 2 : std::exp2(std::ceil(std::log2(value)) - 1);
    };
    std::vector<SketchedParam*> causes;
    double largest = 0;
    for (SketchedParam& param : sketch.params) {
        if (!param.isSize || param.value <= least)
            continue;
        Numbers smaller = now;
        smaller[param.name] = halved(param.value);
        if (numberOf(figure, smaller) >= numberOf(figure, now))
            continue;
        causes.push_back(&param);
        largest = std::max(largest, param.value);
    }
    // Sizes that are equal may have to be.
    for (SketchedParam& param : sketch.params)
        if (param.isSize && param.value == largest && !causes.empty())
            param.value = halved(param.value);
    return !causes.empty();
}

} // namespace

void guessParams(const KernelUses& uses, const HostShape& host, const Approach& approach, Sketch& sketch) {
    const RoleFinder roles(uses, host);
    const std::pair<double, const char*> defaults[] = {{static_cast<double>(approach.plainValue), "any value"},
                                                       {16, "a loop's count"},
                                                       {65536, "a size"},
                                                       {4, "it divides a size"},
                                                       {8, "one block's share"},
                                                       {2, "a loop's reach"},
                                                       {2, "a shift"}};
    for (SketchedParam& param : sketch.params) {
        const Role role = roles.roleOf(param.name);
        param.isSize = !param.isReal && (role == Role::Size || role == Role::Trips);
        if (param.isSize && param.value <= 0)
            param.hostValue.reset();
        if (param.hostValue) {
            // What looks like a block's share may be a row's length, and the host's may be long.
            param.isSize |= !param.isReal && role == Role::Tile;
        } else if (param.isReal) {
            const bool isTiny = text::lowerCase(param.name).starts_with("eps");
            std::tie(param.value, param.guess) = std::pair(isTiny ? 1e-5 : 0.5, "any value");
        } else {
            std::tie(param.value, param.guess) = defaults[static_cast<int>(role)];
        }
        if (param.isSize)
            param.value = std::min(param.value, approach.mostSize);
    }
}

void shrinkToFit(Sketch& sketch) {
    constexpr double mostWork = 1e9;
    constexpr double mostBytes = 16 << 20;
    const auto shrink = [&](const Polynomial& figure, double most, std::initializer_list<double> floors) {
        for (const double least : floors)
            while (numberOf(figure, sketch.numbers()) > most && halveFor(figure, least, sketch)) {
            }
    };
    for (const auto& [figure, most] : sketch.limits)
        shrink(figure, most, {16, 1});
    shrink(sketch.bytes(), mostBytes, {64, 16});
    shrink(sketch.work, mostWork, {64, 16, 2});
    for (SketchedParam& param : sketch.params)
        if (param.hostValue && param.value != *param.hostValue)
            param.guess = fmt::format("the program has {}; less keeps the run short", *param.hostValue);
}

bool scaleForTiming(Sketch& sketch) {
    constexpr double enoughThreads = 1 << 20;
    constexpr double mostBytes = 256 << 20;
    constexpr double mostWork = 1e12;
    const auto fits = [&](const Numbers& numbers) {
        return numberOf(sketch.bytes(), numbers) <= mostBytes && numberOf(sketch.work, numbers) <= mostWork &&
               std::ranges::all_of(sketch.limits,
                                   [&](const auto& limit) { return numberOf(limit.first, numbers) <= limit.second; });
    };
    const std::vector<std::string> spread = paramsIn(sketch.threads());
    Numbers numbers = sketch.numbers();
    while (true) {
        Numbers larger = numbers;
        for (const SketchedParam& param : sketch.params) {
            if (param.isSize && param.hostValue)
                larger[param.name] = std::min(2 * numbers[param.name], *param.hostValue);
            else if (param.isSize && std::ranges::count(spread, param.name) > 0 &&
                     numberOf(sketch.threads(), numbers) < enoughThreads && numbers[param.name] < 1 << 24)
                larger[param.name] *= 2;
        }
        if (larger == numbers || !fits(larger))
            break;
        numbers = std::move(larger);
    }
    for (SketchedParam& param : sketch.params)
        if (numbers[param.name] != param.value)
            param.timingValue = numbers[param.name];
    return numbers != sketch.numbers();
}

} // namespace leeway::draft
