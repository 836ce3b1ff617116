#include "core/draft/init/guesses.h"

#include <algorithm>
#include <bit>

namespace leeway::draft {

namespace {

/// A guard as it stands when its loops begin, with `i / 32 < n` turned into `i < 32 * n`.
Polynomial atEntry(Polynomial guard, const KernelUses& uses) {
    constexpr int mostRounds = 6;
    for (int round = 0; round < mostRounds; ++round) {
        for (const Atom& atom : varyingIn(guard)) {
            if (const auto start = uses.starts.find(atom); start != uses.starts.end())
                guard = guard.with(atom, start->second);
            else if (atom.text == "/" && isFixed(atom.operands.back()) && guard.slope(atom) == Polynomial(-1))
                guard = (guard + atom + 1) * atom.operands.back() - 1 - atom.operands.front();
        }
    }
    return guard;
}

std::set<Polynomial> extentGuardsOf(const KernelUses& uses) {
    std::set<Polynomial> guards;
    for (const Polynomial& guard : uses.guards)
        guards.insert(atEntry(guard, uses));
    return guards;
}

class GridGuesser {
public:
    GridGuesser(const KernelUses& uses, Sketch& sketch)
        : m_uses(uses), m_sketch(sketch), m_guards(extentGuardsOf(uses)) {}

    /// The most blocks that a guard lets do anything.
    [[nodiscard]] std::optional<Polynomial> fromGuards(std::size_t axis) const {
        const Atom index = builtInOn("blockIdx", axis);
        const Numbers numbers = m_sketch.numbers();
        std::optional<Polynomial> best;
        for (const Polynomial& guard : m_guards) {
            const Polynomial step = guard.slope(index).value_or(0) * -1;
            Polynomial room = guard + step * index + 1;
            for (std::size_t other = 0; other < 3; ++other)
                room = room.with(builtInOn("threadIdx", other), 0);
            for (const Atom& atom : varyingIn(room))
                room = atom.kind == Atom::Kind::Operation ? room.with(atom, 0) : room;
            if (!isFixed(step) || !isFixed(room) || numberOf(step, numbers) <= 0)
                continue;
            const Polynomial blocks = ceilOf(room, step);
            const auto merit = [&](const Polynomial& each) {
                return std::tuple(!each.constant(), numberOf(each, numbers), -std::ssize(each.terms()));
            };
            if (numberOf(blocks, numbers) > (blocks.constant() ? 1 : 0) && (!best || merit(blocks) > merit(*best)))
                best = blocks;
        }
        return best;
    }

    /// In `a[y * width + x]`, `x` runs up to `width`.
    [[nodiscard]] std::optional<Polynomial> fromRowLength(std::size_t axis) const {
        const Numbers numbers = m_sketch.numbers();
        std::optional<Polynomial> best;
        for (const KernelUses::Touch& touch : m_uses.touches) {
            const Polynomial step = touch.offsetBytes.slope(builtInOn("blockIdx", axis)).value_or(0);
            if (step.constant().value_or(0) <= 0)
                continue;
            for (const Atom& atom : varyingIn(touch.offsetBytes)) {
                const Polynomial row = touch.offsetBytes.slope(atom).value_or(0);
                const std::optional<Polynomial> length = row.dividedBy(static_cast<std::int64_t>(touch.bytes));
                if (!length || !isFixed(row) || row.constant() || numberOf(row, numbers) <= 0)
                    continue;
                const Polynomial blocks = ceilOf(*length, step.dividedBy(touch.bytes).value_or(1));
                if (!best || numberOf(blocks, numbers) < numberOf(*best, numbers))
                    best = blocks;
            }
        }
        return best;
    }

    /// An integer that the kernel ignores is likely to be the count that it trusts the grid to cover.
    std::optional<Polynomial> fromIdleParam(std::size_t axis) {
        for (const Input& input : m_sketch.inputs) {
            if (input.kind != Input::Kind::Integer || !input.value.atom() || !isParam(*input.value.atom()) ||
                !m_uses.unread.contains(input.atom))
                continue;
            SketchedParam& param = m_sketch.param(input.value.atom()->text);
            if (param.isSize || param.hostValue)
                continue;
            param = {.name = param.name, .value = 1024, .isSize = true, .guess = "a size"};
            return ceilOf(input.value, countsThreads(axis) ? m_sketch.block[axis] : 1);
        }
        return std::nullopt;
    }

    Polynomial fromNewParam(std::size_t axis, std::optional<double> hostValue) {
        const bool isFlat = !m_uses.builtIns.contains("blockIdx.y");
        const std::string name = m_sketch.takeName(isFlat ? "blocks" : std::string("blocks_") + "xyz"[axis]);
        m_sketch.params.push_back({.name = name,
                                   .value = hostValue.value_or(isFlat     ? 256
                                                               : axis < 2 ? 16
                                                                          : 2),
                                   .hostValue = hostValue,
                                   .isSize = true,
                                   .guess = hostValue ? "" : "nothing in the kernel limits the grid"});
        return paramNamed(name);
    }

private:
    [[nodiscard]] bool countsThreads(std::size_t axis) const {
        return std::ranges::any_of(m_uses.touches, [&](const KernelUses::Touch& touch) {
            const Polynomial step = touch.offsetBytes.slope(builtInOn("threadIdx", axis)).value_or(0);
            return step != 0 && touch.offsetBytes.slope(builtInOn("blockIdx", axis)) == step * m_sketch.block[axis];
        });
    }

    const KernelUses& m_uses;
    Sketch& m_sketch;
    std::set<Polynomial> m_guards;
};

/// `TILE` in `blockIdx.x * TILE + threadIdx.x`, or 0.
std::int64_t tileOn(std::size_t axis, const KernelUses& uses) {
    std::int64_t least = 0;
    for (const KernelUses::Touch& touch : uses.touches) {
        const Polynomial index = atEntry(touch.offsetBytes, uses);
        const std::optional<Polynomial> tile = exactQuotient(index.slope(builtInOn("blockIdx", axis)).value_or(0),
                                                             index.slope(builtInOn("threadIdx", axis)).value_or(0));
        if (const std::int64_t width = tile.value_or(0).constant().value_or(0); width > 1)
            least = least == 0 ? width : std::min(least, width);
    }
    return least;
}

} // namespace

void guessBlock(const KernelUses& uses, const HostShape& host, const Subject& subject, const Approach& approach,
                Sketch& sketch) {
    if (host.block) {
        sketch.block = *host.block;
        sketch.blockNote.guess = host.blockIsGuessed ? "the program decides it as it runs" : "";
        return;
    }
    const bool isKnown = subject.source.syntax != nullptr;
    const auto isUsed = [&](std::size_t axis) { return uses.builtIns.contains(builtInOn("threadIdx", axis).text); };
    const bool isTiled = isUsed(1) && uses.tileExtents[1] > 0;
    sketch.block = isUsed(2)   ? std::array<std::int64_t, 3>{8, 8, 4}
                   : isTiled   ? std::array<std::int64_t, 3>{16, 16, 1}
                   : isUsed(1) ? std::array<std::int64_t, 3>{32, 8, 1}
                               : std::array<std::int64_t, 3>{256, 1, 1};
    sketch.blockNote.guess = "a usual size";
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::int64_t extent = tileOn(axis, uses);
        if (const std::int64_t shared = uses.tileExtents[axis]; shared >= 8 && (extent == 0 || shared < extent))
            extent = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(shared)));
        // A kernel that reads the block's size copes with one below its tile's.
        const bool adapts = uses.builtIns.contains(builtInOn("blockDim", axis).text);
        if (extent > 0 && extent <= 1024 && !(adapts && extent > sketch.block[axis])) {
            sketch.block[axis] = extent;
            sketch.blockNote.guess = "from the kernel's tiles";
        }
        if (isKnown && !isUsed(axis) && (axis > 0 || uses.builtIns.contains("blockIdx.x")))
            sketch.block[axis] = 1;
    }
    std::int64_t most = subject.kernel.mostThreads > 0 ? std::min(subject.kernel.mostThreads, 1024U) : 1024;
    if (approach.threads > 0 && sketch.block[1] == 1)
        sketch.block[0] = approach.threads;
    most = approach.threads > 0 ? std::min(most, approach.threads) : most;
    while (sketch.block[0] * sketch.block[1] * sketch.block[2] > most)
        *std::ranges::max_element(sketch.block) /= 2;
}

void guessGrid(const KernelUses& uses, const HostShape& host, Sketch& sketch) {
    GridGuesser guesser(uses, sketch);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::optional<Polynomial> given = host.grid[axis];
        if (given && numberOf(*given, sketch.numbers()) < 1)
            given.reset();
        std::optional<Polynomial> found = guesser.fromGuards(axis);
        const std::vector<std::string> needed = paramsIn(found.value_or(0));
        // The host may take its grid and the kernel's size from one constant, which the draft's size no longer is.
        const std::vector<std::string> offered = paramsIn(given.value_or(0));
        const bool follows =
            given && (needed.empty() || *given == 1 || std::ranges::find_first_of(needed, offered) != needed.end());
        if (follows) {
            // As a param it can shrink, if the whole grid is too much work.
            const bool isFree = needed.empty() && given->constant().value_or(0) > 16;
            sketch.grid[axis] = isFree ? guesser.fromNewParam(axis, numberOf(*given, {})) : *given;
            continue;
        }
        if (!uses.builtIns.contains(builtInOn("blockIdx", axis).text))
            continue;
        const bool isGuarded = found.has_value();
        found = found ? found : guesser.fromRowLength(axis);
        found = found ? found : guesser.fromIdleParam(axis);
        sketch.grid[axis] = found ? *found : guesser.fromNewParam(axis, std::nullopt);
        if (sketch.gridNote.guess.empty() || !isGuarded)
            sketch.gridNote.guess =
                isGuarded ? "it covers what the kernel's bounds allow" : "the kernel has no bound for it";
    }
}

} // namespace leeway::draft
