#include "core/draft/init/bounds.h"
#include "core/draft/init/guesses.h"
#include "core/workload/struct_fields.h"

#include <algorithm>
#include <cmath>

namespace leeway::draft {

namespace {

using Touch = KernelUses::Touch;

constexpr std::int64_t usualTrips = 8;
constexpr double mostSharedBytes = 48 << 10;

class BufferGuesser {
public:
    BufferGuesser(const KernelUses& uses, const Subject& subject, Sketch& sketch)
        : m_uses(uses), m_syntax(subject.source.syntax.get()), m_sketch(sketch), m_numbers(sketch.numbers()),
          m_ranges{uses, m_numbers} {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            m_ranges.counts[builtInOn("threadIdx", axis)] = sketch.block[axis];
            m_ranges.counts[builtInOn("blockIdx", axis)] = sketch.grid[axis];
        }
        double largest = 0;
        for (const SketchedParam& param : sketch.params)
            if (param.isSize && param.value > largest)
                std::tie(m_mainSize, largest) = std::pair(paramNamed(param.name), param.value);
    }

    void guess(const HostShape& host) {
        findIntegerRanges();
        m_sketch.buffers.clear();
        m_sketch.limits = {{m_sketch.grid[1], 65535}, {m_sketch.grid[2], 65535}};
        for (const Input& input : m_sketch.inputs)
            if (input.kind >= Input::Kind::Pointer)
                m_sketch.buffers.push_back(input.kind == Input::Kind::Texture ? textureFor(input) : bufferFor(input));
        sizeTheRest();
        limitArrays(host);
        estimateWork();
    }

private:
    [[nodiscard]] double valueOf(const Polynomial& size) const { return numberOf(size, m_numbers); }

    [[nodiscard]] const Syntax::Name* arrayOf(const Atom& root) const {
        const Syntax::Name& name = m_syntax->names[*root.name];
        return root.text.empty() && name.type.isArray() ? &name : nullptr;
    }

    /// An offset with its counters at their first values, which shows the loads that those come from.
    [[nodiscard]] Polynomial withStarts(Polynomial offset) const {
        for (const Atom& atom : varyingIn(offset))
            if (const auto start = m_uses.starts.find(atom); start != m_uses.starts.end())
                offset = offset.with(atom, start->second);
        return offset;
    }

    /// How many values a loaded index can take without leaving its row, or its array.
    [[nodiscard]] std::optional<Polynomial> roomFor(const Atom& load, const Touch& touch) const {
        const Polynomial step = touch.offsetBytes.slope(load).value_or(0);
        if (!isFixed(step) || valueOf(step) <= 0)
            return std::nullopt;
        std::vector<Polynomial> spans;
        if (const Syntax::Name* array = arrayOf(touch.root); array && array->type.bytes > 0)
            spans.emplace_back(static_cast<std::int64_t>(array->type.bytes));
        for (const Atom& atom : varyingIn(touch.offsetBytes))
            if (const Polynomial row = touch.offsetBytes.slope(atom).value_or(0); isFixed(row) && !row.constant())
                spans.push_back(row);
        std::optional<Polynomial> least;
        for (const Polynomial& span : spans)
            if (const auto room = exactQuotient(span, step);
                room && valueOf(*room) > 1 && (!least || valueOf(*room) < valueOf(*least)))
                least = room;
        return least;
    }

    void findIntegerRanges() {
        for (const auto& [load, source] : m_uses.loads) {
            const Syntax::Type& type = (*m_syntax)[load.node].type;
            const double most = std::exp2(8.0 * type.bytes - (nameOf(type.scalar).starts_with('i') ? 1 : 0));
            const auto allow = [&, &origin = source](IntegerRange range) {
                range.limit = valueOf(range.limit) > most ? static_cast<std::int64_t>(most) : range.limit;
                IntegerRange& known = m_integers.emplace(origin, range).first->second;
                known = valueOf(range.limit) < valueOf(known.limit) ? range : known;
            };
            if (m_uses.rangeStarts.contains(source)) {
                m_integers[source] = {IntegerRange::Use::RangeStart, m_mainSize * 4 + 1};
                continue;
            }
            for (const Touch& touch : m_uses.touches)
                if (touch.offsetBytes.mentions(load) || withStarts(touch.offsetBytes).mentions(load))
                    allow(
                        {IntegerRange::Use::Index, roomFor(load, touch).value_or(type.bytes == 1 ? 256 : m_mainSize)});
        }
        for (const auto& [load, source] : m_uses.loads)
            for (const KernelUses::Loop& loop : m_uses.loops)
                if (loop.length && loop.length->mentions(load))
                    m_integers.emplace(source, IntegerRange{IntegerRange::Use::Count, usualTrips});
        for (const auto& [load, source] : m_uses.loads)
            if (const auto range = m_integers.find(source); range != m_integers.end())
                m_ranges.counts[load] = range->second.limit;
    }

    /// One past the last byte that is reached.
    [[nodiscard]] std::optional<Bound> reachOf(const Atom& root) const {
        // Of the touches that differ only by a constant, the furthest stands for all.
        std::map<std::pair<Polynomial, Guards>, std::int64_t> ends;
        bool isFollowed = true;
        for (const Touch& touch : m_uses.touches) {
            if (touch.root != root)
                continue;
            const std::vector<Polynomial::Term>& terms = touch.offsetBytes.terms();
            const std::int64_t constant = !terms.empty() && terms[0].factors.empty() ? terms[0].coefficient : 0;
            std::int64_t& end = ends.try_emplace({touch.offsetBytes - constant, touch.guards}, INT64_MIN).first->second;
            end = std::max(end, constant + static_cast<std::int64_t>(touch.bytes));
            isFollowed &= touch.isFollowed;
        }
        std::optional<Bound> reach;
        for (const auto& [place, end] : ends) {
            const Bound own = mostOf(place.first + end, place.second, m_ranges);
            const bool isFurther = !reach || valueOf(own.most) > valueOf(reach->most);
            reach = {isFurther ? own.most : reach->most, own.isSure && isFollowed && (!reach || reach->isSure)};
        }
        return reach;
    }

    /// The steps, in elements, by which the indices move: the longest first.
    [[nodiscard]] std::vector<Polynomial> stridesOf(const Atom& root, const Polynomial& count,
                                                    std::int64_t elementBytes) const {
        std::vector<Polynomial> strides;
        for (const Touch& touch : m_uses.touches) {
            for (const Atom& atom : touch.root == root ? varyingIn(touch.offsetBytes) : std::vector<Atom>()) {
                const auto stride = touch.offsetBytes.slope(atom).value_or(0).dividedBy(elementBytes);
                if (!stride || !isFixed(*stride) || valueOf(*stride) <= 1 || stride->terms().size() > 2)
                    continue;
                // A block's or a tile's share of a row is no axis. A constant length shows in the count of rows.
                const auto countsRows = [&](const Polynomial::Term& term) {
                    return term.factors.size() == 1 && isParam(term.factors.front()) &&
                           term.coefficient >= *stride->constant();
                };
                const bool isBlock = atom.text.starts_with("blockIdx");
                const bool isRow = !stride->constant()
                                       ? !isBlock || stride->terms().back().coefficient == 1
                                       : !isBlock && valueOf(*stride) >= 64 &&
                                             (count.constant() ? atom.text == "threadIdx.y"
                                                               : std::ranges::any_of(count.terms(), countsRows));
                if (isRow && std::ranges::find(strides, *stride) == strides.end())
                    strides.push_back(*stride);
            }
        }
        std::ranges::sort(strides, std::greater(), [&](const Polynomial& stride) { return valueOf(stride); });
        return strides;
    }

    /// In place of an extent that nobody would want to read, a product of its params that is about as large, if there
    /// is one. The trial shows whether that is enough.
    [[nodiscard]] Polynomial plainer(const Polynomial& extent) const {
        constexpr std::size_t longestText = 28;
        constexpr std::size_t mostParams = 10;
        const std::vector<std::string> names = paramsIn(extent);
        if (names.empty() || names.size() > mostParams ||
            std::get<std::string>(written(extent).held).size() <= longestText)
            return extent;
        Polynomial best = extent;
        double leastGap = 0.05 * valueOf(extent) + 1.5;
        for (std::size_t subset = 1; subset < std::size_t{1} << names.size(); ++subset) {
            Polynomial product = 1;
            for (std::size_t index = 0; index < names.size(); ++index)
                product = (subset >> index & 1) != 0 ? product * paramNamed(names[index]) : product;
            if (const double gap = std::abs(valueOf(product) - valueOf(extent)); gap < leastGap)
                std::tie(best, leastGap) = std::pair(product, gap);
        }
        return best;
    }

    [[nodiscard]] std::vector<Polynomial> shapeOf(const Polynomial& count,
                                                  const std::vector<Polynomial>& strides) const {
        // From the shortest up, each a multiple of the one before by more than a number.
        std::vector<Polynomial> shape;
        Polynomial row = 1;
        for (const Polynomial& stride : strides | std::views::reverse) {
            const std::optional<Polynomial> extent = exactQuotient(stride, row);
            if (!extent || (extent->constant() && !shape.empty()) || valueOf(stride) >= valueOf(count) ||
                shape.size() == 3)
                continue;
            shape.insert(shape.begin(), *extent);
            row = stride;
        }
        const auto [rows, rest] = divided(count, row);
        const auto more = static_cast<std::int64_t>(std::ceil(valueOf(rest) / valueOf(row)));
        shape.insert(shape.begin(), plainer(std::abs(more) <= 2 ? rows + more : ceilOf(count, row)));
        return shape;
    }

    [[nodiscard]] SketchedBuffer bufferFor(const Input& input) const {
        const Parameter& pointer = *input.parameter;
        const Parameter* pointee = pointeeOf(pointer);
        SketchedBuffer buffer{.input = input, .structType = pointee && !pointee->isVector ? pointee : nullptr};
        std::optional<ScalarType> type = pointer.type;
        bool isTouched = false;
        for (const Touch& touch : m_uses.touches) {
            if (touch.root != input.atom)
                continue;
            isTouched = true;
            type = type ? type : touch.type;
            buffer.isRead |= touch.reads || !touch.isFollowed;
            buffer.isOutput |= touch.writes;
        }
        buffer.type = type.value_or(ScalarType::U8);
        buffer.isRead |= !isTouched || !buffer.isOutput;
        for (const auto& [source, range] : m_integers)
            if (source.first == input.atom)
                buffer.ranges[buffer.structType ? source.second : ""] = range;

        const std::int64_t lanes = pointee && pointee->isVector ? pointee->sizeBytes / buffer.elementBytes() : 1;
        if (input.symbol) {
            buffer.shape.assign(input.symbol->extents.begin(), input.symbol->extents.end());
            buffer.shape.resize(std::max<std::size_t>(buffer.shape.size(), 1), 1);
        } else if (const std::optional<Bound> reach = reachOf(input.atom)) {
            const std::int64_t bytes = buffer.elementBytes() * lanes;
            const Polynomial count = ceilOf(tidied(reach->most, m_numbers), bytes);
            buffer.shape = shapeOf(valueOf(count) >= 1 ? count : 1, stridesOf(input.atom, count, bytes));
            buffer.shapeGuess = reach->isSure ? "from the indices" : "an index could not be followed";
        } else {
            buffer.shape = {0};
            buffer.shapeGuess = "no index could be followed";
        }
        if (lanes > 1)
            buffer.shape.emplace_back(lanes);
        return buffer;
    }

    [[nodiscard]] SketchedBuffer textureFor(const Input& input) const {
        const auto found = m_uses.textures.find(input.atom);
        const KernelUses::TextureRead read = found == m_uses.textures.end() ? KernelUses::TextureRead{} : found->second;
        SketchedBuffer buffer{.input = input,
                              .type = read.type,
                              .shapeGuess = "a texture can be read past its edges",
                              .isRead = true,
                              .texture = Texture{.dimensions = read.dimensions, .channels = read.channels}};
        buffer.shape.assign(std::max(read.dimensions, 1U), read.dimensions == 3 ? 32 : m_mainSize);
        if (read.channels > 1)
            buffer.shape.emplace_back(read.channels);
        return buffer;
    }

    /// A buffer of which nothing is known is taken to be like the largest.
    void sizeTheRest() {
        Polynomial largest = 0;
        for (const SketchedBuffer& buffer : m_sketch.buffers)
            largest =
                !buffer.input.symbol && valueOf(buffer.elements()) > valueOf(largest) ? buffer.elements() : largest;
        for (SketchedBuffer& buffer : m_sketch.buffers)
            if (buffer.shape.front() == 0)
                buffer.shape.front() = m_uses.unread.contains(buffer.input.atom) ? 1
                                       : largest == 0                            ? tidied(m_sketch.threads(), m_numbers)
                                                                                 : largest;
    }

    void limitArrays(const HostShape& host) {
        std::set<Atom> arrays;
        for (const Touch& touch : m_uses.touches)
            if (arrayOf(touch.root))
                arrays.insert(touch.root);
        std::optional<Polynomial> needed;
        for (const Atom& root : arrays) {
            const Bound reach = *reachOf(root);
            const Polynomial bytes = tidied(reach.most, m_numbers);
            if (const std::uint64_t room = arrayOf(root)->type.bytes; room > 0 && reach.isSure)
                m_sketch.limits.emplace_back(bytes, room);
            else if (room == 0 && (!needed || valueOf(bytes) > valueOf(*needed)))
                needed = bytes;
        }
        const bool isGiven = host.sharedBytes && valueOf(*host.sharedBytes) > 0;
        m_sketch.sharedBytes = isGiven ? host.sharedBytes : needed;
        m_sketch.sharedNote.guess = isGiven ? "" : "from the indices";
        if (m_sketch.sharedBytes)
            m_sketch.limits.emplace_back(*m_sketch.sharedBytes, mostSharedBytes);
    }

    void estimateWork() {
        std::vector<Polynomial> trips;
        Polynomial nodes = static_cast<std::int64_t>(m_uses.nodes) + 1;
        for (const KernelUses::Loop& loop : m_uses.loops) {
            Polynomial own = usualTrips;
            if (loop.length && isFixed(loop.step))
                if (const Bound length = mostOf(*loop.length, loop.guards, m_ranges); length.isSure)
                    own = operate("max", {ceilOf(length.most, loop.step), 1});
            trips.push_back(loop.parent ? trips[*loop.parent] * own : own);
            nodes = nodes + trips.back() * static_cast<std::int64_t>(loop.nodes);
        }
        m_sketch.work = m_sketch.threads() * nodes;
    }

    const KernelUses& m_uses;
    const Syntax* m_syntax;
    Sketch& m_sketch;
    Numbers m_numbers;
    AtomRanges m_ranges;
    Polynomial m_mainSize = 64;
    std::map<KernelUses::Source, IntegerRange> m_integers;
};

} // namespace

void guessBuffers(const KernelUses& uses, const HostShape& host, const Subject& subject, Sketch& sketch) {
    BufferGuesser(uses, subject, sketch).guess(host);
}

} // namespace leeway::draft
