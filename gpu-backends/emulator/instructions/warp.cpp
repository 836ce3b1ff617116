// Barriers, and instructions that work across the lanes of a warp.
//
// The lanes that take part may come from different branches. So each puts what it offers in an exchange slot and waits,
// and when all are there, the ops that read the slot run for all of them before any goes on.

#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

/// What one lane sees of the others.
template <typename Word>
struct Group {
    const Word* offers;
    LaneMask members;
    int lane;
};

/// The slots are the result, the exchange, the members, and two operands.
template <typename Word, typename Meaning>
void runAcrossLanes(const Op& op, std::byte* registers, Machine& machine) {
    const auto lanes = [&](int slot) { return lanesAt<U32>(registers, op.slots[slot]); };
    forEachLane(machine.active, [&](int lane) {
        const Group<Word> group{lanesAt<Word>(registers, op.slots[1]), lanes(2)[lane] & machine.alive, lane};
        lanes(0)[lane] = Meaning{}(group, lanes(3)[lane], lanes(4)[lane]);
    });
}

/// Emits the wait. Ops between this and `finish` see the others' offers.
class Collective {
public:
    Collective(Decoding& d, std::optional<Slot> offer)
        : m_ops(d.ops), m_members(d.read(d.operandCount() - 1, Type::B32)) {
        d.requireOneOf({"sync"});
        m_exchange = offer && offer->wide ? m_ops.wideExchange() : m_ops.program().exchange;
        if (offer)
            m_ops.move(m_exchange, *offer);
        m_ops.endSegment(Segment::End::Collective, m_members);
    }

    template <typename Word = U32, typename Meaning>
    Slot apply(Meaning /*meaning*/, Slot a = {}, Slot b = {}) {
        const Slot result = m_ops.temporary(false);
        Op& op = m_ops.emit(&runAcrossLanes<Word, Meaning>, {result, m_exchange, m_members, a, b});
        op.reads = 0b11110;
        op.writes = 1;
        return result;
    }

    void finish() { m_ops.endSegment(Segment::End::Jump); }

private:
    Builder& m_ops;
    Slot m_members;
    Slot m_exchange;
};

enum class ShuffleMode : U32 { Up, Down, Butterfly, Index };

/// The lane to read, with the top bit set if it is within the limits.
constexpr auto shuffleSource = [](auto lane, auto b, auto c, auto mode) {
    using enum ShuffleMode;
    const auto is = [&](ShuffleMode how) { return mode == static_cast<U32>(how); };
    const auto delta = b & 31;
    const auto segment = c >> 8 & 31;
    const auto limit = (lane & segment) | (c & 31 & ~segment);
    const auto relative = pick(is(Up), lane - delta, lane + delta);
    const auto absolute = pick(is(Butterfly), lane ^ delta, (lane & segment) | (delta & ~segment));
    const auto source = pick(is(Up) || is(Down), relative, absolute);
    const auto margin = pick(is(Up), source - limit, limit - source);
    return pick(margin >= 0, source | 1U << 31, lane);
};

void shuffle(Decoding& d) {
    const Slot mode = d.ops.constant(d.requireOneOf({"up", "down", "bfly", "idx"}));
    const Type type = d.takeType();
    const Slot source = d.ops.calculate<S32, S32, S32, U32>(shuffleSource, d.ops.special(Special::Lane),
                                                            d.read(2, type), d.read(3, type), mode);
    Collective collective(d, d.read(1, type));
    // What a lane reads from one that takes no part is undefined. Zero keeps a run repeatable.
    const Slot value =
        collective.apply([](const Group<U32>& group, U32 from,
                            U32) { return group.members >> (from & 31) & 1 ? group.offers[from & 31] : 0; },
                         source);
    d.write(d.elements(0).front(), value);
    if (d.elements(0).size() > 1 && !d.isUnused(d.elements(0)[1]))
        d.write(d.elements(0)[1], d.ops.calculate<S32>([](auto from) { return from >> 31; }, source));
    collective.finish();
}

void vote(Decoding& d) {
    const Slot mode = d.ops.constant(d.requireOneOf({"all", "any", "uni", "ballot"}));
    d.takeType();
    Collective collective(d, d.read(1, Type::Pred));
    const auto meaning = [](const Group<U32>& group, U32 how, U32) {
        const LaneMask yes = lanesWhere(group.offers) & group.members;
        return std::array{truth(yes == group.members), truth(yes != 0), truth(yes == 0 || yes == group.members),
                          yes}[how];
    };
    d.write(collective.apply(meaning, mode));
    collective.finish();
}

template <typename Word>
U32 matchingLanes(const Group<Word>& group, U32 needsAll) {
    LaneMask same = 0;
    forEachLane(group.members,
                [&](int other) { same |= group.offers[other] == group.offers[group.lane] ? laneBits[other] : 0; });
    return needsAll && same != group.members ? 0 : same;
}

void match(Decoding& d) {
    const Slot needsAll = d.ops.constant(d.requireOneOf({"any", "all"}));
    const Type type = d.takeType();
    Collective collective(d, d.read(1, type));
    const Slot lanes = withBits(type, [&]<typename T>(T) {
        return collective.apply<T>([](const Group<T>& group, U32 all, U32) { return matchingLanes(group, all); },
                                   needsAll);
    });
    d.write(d.elements(0).front(), lanes);
    if (d.elements(0).size() > 1)
        d.write(d.elements(0)[1], d.ops.applyPlain([](U32 same) { return truth(same != 0); }, lanes));
    collective.finish();
}

void reduce(Decoding& d) {
    const Slot operation = d.ops.constant(d.requireOneOf({"add", "min", "max", "and", "or", "xor"}));
    const Type type = d.takeType();
    if (ptx::isFloat(type))
        throw Unsupported{};
    Collective collective(d, d.read(1, type));
    // Flipping the top bit makes signed values order as unsigned ones.
    const auto meaning = [](const Group<U32>& group, U32 how, U32 flip) {
        U32 total = group.offers[group.lane];
        forEachLane(group.members & ~laneBits[group.lane], [&](int other) {
            const U32 offer = group.offers[other];
            const bool isLess = (offer ^ flip) < (total ^ flip);
            total = std::array{total + offer, isLess ? offer : total, isLess ? total : offer,
                               total & offer, total | offer,          total ^ offer}[how];
        });
        return total;
    };
    d.write(collective.apply(meaning, operation, d.ops.constant(ptx::isSigned(type) ? 1U << 31 : 0)));
    collective.finish();
}

void elect(Decoding& d) {
    if (d.elements(0).size() != 2)
        throw Unsupported{};
    Collective collective(d, {});
    const Slot leader =
        collective.apply([](const Group<U32>& group, U32, U32) -> U32 { return std::countr_zero(group.members); });
    d.write(d.elements(0)[0], leader);
    d.write(d.elements(0)[1],
            d.ops.applyPlain([](U32 a, U32 b) { return truth(a == b); }, leader, d.ops.special(Special::Lane)));
    collective.finish();
}

void activeMask(Decoding& d) {
    d.takeType();
    const Slot mask = d.ops.temporary(false);
    const Handler handler = [](const Op& op, std::byte* registers, Machine& machine) {
        forEachLane(machine.active, [&](int lane) { lanesAt<U32>(registers, op.slots[0])[lane] = machine.active; });
    };
    d.ops.emit(handler, {mask}).reads = 0;
    d.write(mask);
}

/// The cluster is the block, and its threads meet where they wait.
void clusterBarrier(Decoding& d) {
    d.requireNoClusters();
    d.takeMemoryHints();
    d.take("aligned");
    if (d.requireOneOf({"arrive", "wait"}) == 0)
        return;
    d.ops.openSegment().threadCount = d.ops.constant(0).offset;
    d.ops.endSegment(Segment::End::Barrier, d.ops.constant(0));
}

void barrier(Decoding& d) {
    if (d.take("cluster"))
        return clusterBarrier(d);
    if (d.take("warp"))
        return Collective(d, {}).finish();
    d.take("cta");
    d.take("aligned");
    auto kind = static_cast<BarrierKind>(d.requireOneOf({"sync", "arrive", "red"}));
    const bool reduces = kind == BarrierKind::Count;
    if (reduces) {
        kind =
            std::array{BarrierKind::Count, BarrierKind::All, BarrierKind::Any}[d.requireOneOf({"popc", "and", "or"})];
        d.takeType();
        d.ops.move(d.ops.program().exchange, d.read(d.operandCount() - 1, Type::Pred));
    }
    const Slot number = d.read(reduces, Type::U32);
    const Slot count = d.operandCount() == (reduces ? 4U : 2U) ? d.read(reduces + 1, Type::U32) : d.ops.constant(0);
    d.ops.openSegment().barrier = kind;
    d.ops.openSegment().threadCount = count.offset;
    d.ops.endSegment(Segment::End::Barrier, number);
    if (reduces)
        d.write(d.ops.program().exchange);
}

constexpr auto rules = std::to_array<Rule>({
    {"shfl", shuffle},
    {"vote", vote},
    {"match", match},
    {"redux", reduce},
    {"elect", elect},
    {"activemask", activeMask},
    {"bar", barrier},
    {"barrier", barrier},
});

} // namespace

Rules warpRules() {
    return rules;
}

} // namespace leeway::emulator
