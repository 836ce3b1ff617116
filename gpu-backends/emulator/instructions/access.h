#pragma once

// Turns the addresses in a warp's registers into checked offsets.

#include "gpu-backends/emulator/decode/decoding.h"
#include "gpu-backends/emulator/observer.h"
#include "gpu-backends/emulator/run/block_order.h"

namespace leeway::emulator {

/// The region whose range of addresses holds this one, which may still be out of its bounds.
[[nodiscard]] inline const Region* regionAt(const Machine& machine, Space space, U64 address) {
    if (space == Space::Generic) {
        space = spaceOfGeneric(address);
        address -= windowOf(space);
    }
    const auto regions = machine.regions[static_cast<std::size_t>(space)];
    const U64 index = (address >> regionShift(space)) - 1;
    return index < regions.size() ? &regions[index] : nullptr;
}

/// Where a region starts, as an instruction with this space names it.
[[nodiscard]] inline U64 originOf(const Region& region, Space space) {
    return region.address + (space == Space::Generic ? windowOf(region.space) : 0);
}

/// The slow way, lane by lane. It keeps those of `access.lanes` that are in the first one's region, or throws a Fault.
/// If the machine forgives the first lane's bad address, the access is left with no region.
void locateByLane(const Op& op, const std::byte* addresses, bool wide, Machine& machine, Access& access);

/// The quick way, which works if all the lanes are inside one region.
template <typename Pointer>
[[nodiscard]] bool locateTogether(const Op& op, const Machine& machine, Access& access) {
    const Footprint& footprint = *access.footprint;
    const U64 first = static_cast<Pointer>(footprint.first + op.immediate);
    const Region* region = access.region = regionAt(machine, op.space, first);
    if (!region || !footprint.isCompact || (access.kind != Access::Kind::Load && region->space >= Space::Const))
        return false;
    const auto offset = static_cast<S64>(first - originOf(*region, op.space));
    access.firstOffset = static_cast<U32>(offset);
    return offset + footprint.lowest >= 0 &&
           offset + footprint.highest + access.sizeBytes <= static_cast<S64>(region->sizeBytes) &&
           ((offset | footprint.anyBits) & (access.sizeBytes - 1)) == 0;
}

/// Points an access to local memory at each lane's own copy.
void spreadOverLanes(Machine& machine, Access& access);

/// Checks the active lanes' addresses, which are in the op's first slot, and calls `perform` for each region they use.
template <typename Pointer, typename Perform>
void forEachAccess(const Op& op, std::byte* registers, Machine& machine, Access::Kind kind, U32 sizeBytes,
                   Perform perform) {
    LaneMask left = machine.active;
    Footprint& footprint = machine.footprints[op.footprint];
    if (!op.isMeasured)
        footprint.measure(lanesAt<Pointer>(registers, op.slots[0]), left);
    Access access{nullptr, &footprint, 0, left, sizeBytes, op.instruction, kind, &op, registers};
    const bool isTogether = locateTogether<Pointer>(op, machine, access);
    do {
        if (!isTogether) [[unlikely]] {
            access.lanes = left;
            locateByLane(op, registers + op.slots[0], sizeof(Pointer) == 8, machine, access);
            if (!access.region)
                continue;
        }
        const Region& region = *access.region;
        if (region.space == Space::Global) {
            if (op.ordered || (kind != Access::Kind::Atomic && machine.turn->mayHaveDeferred(region))) [[unlikely]]
                machine.turn->await();
            machine.effects += kind == Access::Kind::Store;
        }
        if (machine.observer &&
            (region.space <= Space::Shared || (machine.observer->followsWarps && region.space <= Space::Const)))
            machine.observer->accessed(access);
        if (region.laneStride)
            spreadOverLanes(machine, access);
        perform(access);
    } while (left &= ~access.lanes);
}

/// One lane's bytes, checked, for instructions that are too rare to need speed. No observer hears of it.
[[nodiscard]] std::byte* locateOne(const Op& op, Machine& machine, int lane, Space space, U64 address, U64 sizeBytes,
                                   U32 alignBytes, Access::Kind kind);

/// Emits an op whose first slot is the address.
Op& emitAccess(Builder& ops, Handler handler, const Address& address, std::span<const Slot> values);

} // namespace leeway::emulator
