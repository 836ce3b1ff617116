// cp.async and mbarrier. A copy completes at once, which is one of the schedules that PTX allows.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"

#include <cstring>

namespace leeway::emulator {
namespace {

/// The 8 bytes of an mbarrier, whose layout PTX leaves open.
struct MemoryBarrier {
    U64 phase : 1;
    U64 expected : 20;
    S64 pending : 21;
    S64 pendingBytes : 22;
};
static_assert(sizeof(MemoryBarrier) == 8);

enum class Action { Init, Arrive, ArriveAndDrop, ExpectBytes, CompleteBytes, Test };

/// The slots are the address, the result and an operand, both wide. A state is the phase that an arrival was in.
template <Action What>
void actOnBarrier(const Op& op, std::byte* registers, Machine& machine) {
    forEachAccess<U64>(op, registers, machine, Access::Kind::Atomic, sizeof(MemoryBarrier), [&](const Access& access) {
        forEachLane(access.lanes, [&](int lane) {
            std::byte* at = access.region->data + access.offset(lane);
            MemoryBarrier barrier;
            std::memcpy(&barrier, at, sizeof barrier);
            const auto operand = static_cast<S64>(lanesAt<U64>(registers, op.slots[2])[lane]);
            U64& result = lanesAt<U64>(registers, op.slots[1])[lane];
            if constexpr (What == Action::Test) {
                result = truth(barrier.phase != (static_cast<U64>(operand) & 1));
                return;
            }
            result = barrier.phase;
            if constexpr (What == Action::Init)
                barrier = {0, static_cast<U64>(operand) & 0xFFFFF, operand & 0xFFFFF, 0};
            else if constexpr (What >= Action::ExpectBytes)
                barrier.pendingBytes += What == Action::ExpectBytes ? operand : -operand;
            else
                barrier.pending -= operand;
            if constexpr (What == Action::ArriveAndDrop)
                barrier.expected -= operand;
            if (barrier.pending == 0 && barrier.pendingBytes == 0) {
                barrier.phase ^= 1;
                barrier.pending = barrier.expected;
            }
            std::memcpy(at, &barrier, sizeof barrier);
        });
    });
}

template <Action What>
Slot emitAction(Decoding& d, const Address& address, Slot operand) {
    const std::array slots{d.ops.temporary(true), d.ops.resize(operand, true)};
    emitAccess(d.ops, &actOnBarrier<What>, {d.valueOf(address, true), 0, address.space}, slots);
    return slots[0];
}

void memoryBarrier(Decoding& d) {
    d.takeMemoryHints();
    d.takeType();
    const Space space = d.takeSpace();
    if (const auto arrival = d.takeOneOf({"arrive", "arrive_drop"})) {
        d.take("noComplete");
        const Address address = d.address(d.operand(1), space);
        Slot count = d.operandCount() > 2 ? d.read(2, Type::U32) : d.ops.constant(1);
        if (d.take("expect_tx"))
            emitAction<Action::ExpectBytes>(d, address, std::exchange(count, d.ops.constant(1)));
        d.write(arrival == 0 ? emitAction<Action::Arrive>(d, address, count)
                             : emitAction<Action::ArriveAndDrop>(d, address, count));
    } else if (d.takeOneOf({"test_wait", "try_wait"})) {
        d.take("parity");
        d.ops.openSegment().polls = true;
        d.write(emitAction<Action::Test>(d, d.address(d.operand(1), space), d.read(2, Type::U32)));
    } else if (d.take("init")) {
        emitAction<Action::Init>(d, d.address(d.operand(0), space), d.read(1, Type::U32));
    } else if (d.take("expect_tx")) {
        emitAction<Action::ExpectBytes>(d, d.address(d.operand(0), space), d.read(1, Type::U32));
    } else if (d.take("complete_tx")) {
        emitAction<Action::CompleteBytes>(d, d.address(d.operand(0), space), d.read(1, Type::U32));
    } else {
        d.requireOneOf({"inval"});
    }
}

/// The slots are the global source, the shared destination, and how many of the `count` bytes to read: the rest are
/// zeros, and a lane that reads none may have any source.
void copyToShared(const Op& op, std::byte* registers, Machine& machine) {
    const U32* readBytes = lanesAt<U32>(registers, op.slots[2]);
    std::array<std::array<std::byte, 16>, warpSize> staged{};
    LaneMask whole = 0;
    forEachLane(machine.active, [&](int lane) {
        const U64 source = lanesAt<U64>(registers, op.slots[0])[lane];
        if (readBytes[lane] >= op.count)
            whole |= laneBits[lane];
        else if (readBytes[lane] > 0)
            std::memcpy(staged[lane].data(),
                        locateOne(op, machine, lane, op.space, source, readBytes[lane], op.count, Access::Kind::Load),
                        readBytes[lane]);
    });
    const LaneMask active = std::exchange(machine.active, whole);
    if (whole)
        forEachAccess<U64>(op, registers, machine, Access::Kind::Load, op.count, [&](const Access& access) {
            forEachLane(access.lanes, [&](int lane) {
                std::memcpy(staged[lane].data(), access.region->data + access.offset(lane), op.count);
            });
        });
    machine.active = active;
    const Op store{.slots = {op.slots[1]}, .instruction = op.instruction, .space = Space::Shared};
    forEachAccess<U32>(store, registers, machine, Access::Kind::Store, op.count, [&](const Access& access) {
        forEachLane(access.lanes, [&](int lane) {
            std::memcpy(access.region->data + access.offset(lane), staged[lane].data(), op.count);
        });
    });
}

/// The slots are the destination and the source, both generic, and the size.
void copyBulk(const Op& op, std::byte* registers, Machine& machine) {
    constexpr U32 unit = 16;
    forEachLane(machine.active, [&](int lane) {
        const U32 size = lanesAt<U32>(registers, op.slots[2])[lane];
        const auto locate = [&](int slot, Access::Kind kind) {
            const U64 address = lanesAt<U64>(registers, op.slots[slot])[lane];
            std::byte* data = locateOne(op, machine, lane, Space::Generic, address, size, unit, kind);
            // An observer hears of it as of a warp that moves a unit in each lane.
            Footprint footprint = Footprint::unknown();
            Access access{regionAt(machine, Space::Generic, address), &footprint, 0, 0, unit, op.instruction, kind};
            for (U32 done = 0; machine.observer && done < size; done += warpSize * unit) {
                access.firstOffset = static_cast<U32>(data - access.region->data) + done;
                const U32 units = (size - done + unit - 1) / unit;
                access.lanes = units < warpSize ? laneBits[units] - 1 : allLanes;
                for (U32 part = 0; part < warpSize; ++part)
                    footprint.distances[part] = static_cast<S32>(part < units ? part * unit : 0);
                machine.observer->accessed(access);
            }
            return data;
        };
        const std::byte* from = locate(1, Access::Kind::Load);
        std::memmove(locate(0, Access::Kind::Store), from, size);
    });
    ++machine.effects;
}

void bulkCopy(Decoding& d) {
    const auto generic = [&](std::size_t index) {
        const Address address = d.address(d.operand(index), d.takeSpace());
        return d.ops.add(d.valueOf(address, true), d.ops.constant(windowOf(address.space), true));
    };
    const Slot to = generic(0);
    const Slot from = generic(1);
    const Slot size = d.read(2, Type::U32);
    d.ops.emit(&copyBulk, {to, from, size});
    if (d.requireOneOf({"mbarrier::complete_tx::bytes", "bulk_group"}) == 0)
        emitAction<Action::CompleteBytes>(d, d.address(d.operand(3), Space::Shared), size);
}

void smallCopy(Decoding& d) {
    const Slot to = d.valueOf(d.address(d.operand(0), d.takeSpace()), false);
    const Slot from = d.valueOf(d.address(d.operand(1), d.takeSpace()), true);
    const U64 size = d.operand(2).value;
    if (size != 4 && size != 8 && size != 16)
        throw Unsupported{};
    Slot readBytes = d.ops.constant(size);
    if (d.operandCount() > (d.has("L2::cache_hint") ? 4U : 3U))
        readBytes = d.isPredicate(d.operand(3)) ? d.ops.applyPlain([](U32 all, U32 ignores) { return all & ~ignores; },
                                                                   readBytes, d.read(3, Type::Pred))
                                                : d.read(3, Type::U32);
    Op& op = d.ops.emit(&copyToShared, {from, to, readBytes});
    op.space = Space::Global;
    op.count = static_cast<std::uint8_t>(size);
}

void copy(Decoding& d) {
    d.requireOneOf({"async"});
    d.takeMemoryHints();
    const bool isBulk = d.take("bulk");
    if (d.takeOneOf({"commit_group", "wait_group", "wait_all"})) {
        d.take("read");
    } else if (d.take("mbarrier")) {
        // Without `.noinc` it raises the pending count first, and the two cancel.
        d.requireOneOf({"arrive"});
        d.takeType();
        const Address address = d.address(d.operand(0), d.takeSpace());
        if (d.take("noinc"))
            emitAction<Action::Arrive>(d, address, d.ops.constant(1));
    } else if (d.take("prefetch")) {
        d.takeAll();
    } else if (isBulk) {
        bulkCopy(d);
    } else {
        smallCopy(d);
    }
}

constexpr auto rules = std::to_array<Rule>({{"cp", copy}, {"mbarrier", memoryBarrier}});

} // namespace

Rules asyncRules() {
    return rules;
}

} // namespace leeway::emulator
