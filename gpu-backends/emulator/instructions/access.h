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
[[nodiscard]] bool locateTogether(const Op& op, const Pointer* addresses, const Machine& machine, Access& access) {
    const Pointer first = addresses[std::countr_zero(access.lanes)];
    const Region* region = access.region = regionAt(machine, op.space, static_cast<Pointer>(first + op.immediate));
    const U32 size = access.sizeBytes;
    if (!region || region->sizeBytes < size || (access.kind != Access::Kind::Load && region->space >= Space::Const))
        return false;
    alignas(64) std::array<Pointer, warpSize> filled;
    if (access.lanes != allLanes) {
        filled.fill(first);
        copyLanes(filled.data(), addresses, access.lanes);
        addresses = filled.data();
    }
    const auto origin = static_cast<Pointer>(originOf(*region, op.space) - op.immediate);
    const auto firstOffset = static_cast<U32>(first - origin);
    Pointer allBits = 0;
    U32 highest = 0;
    U32 offUniform = 0;
    U32 offConsecutive = 0;
    for (U32 lane = 0; lane < warpSize; ++lane) {
        const Pointer offset = addresses[lane] - origin;
        const auto narrow = access.offsets[lane] = static_cast<U32>(offset);
        allBits |= offset;
        highest = narrow > highest ? narrow : highest;
        offUniform |= narrow ^ firstOffset;
        offConsecutive |= narrow ^ (firstOffset + lane * size);
    }
    access.pattern = offUniform == 0       ? Access::Pattern::Uniform
                     : offConsecutive == 0 ? Access::Pattern::Consecutive
                                           : Access::Pattern::Scattered;
    return U64{allBits} >> 32 == 0 && (allBits & (size - 1)) == 0 && highest <= region->sizeBytes - size;
}

/// Checks the active lanes' addresses, which are in the op's first slot, and calls `perform` for each region they use.
template <typename Pointer, typename Perform>
void forEachAccess(const Op& op, std::byte* registers, Machine& machine, Access::Kind kind, U32 sizeBytes,
                   Perform perform) {
    const Pointer* addresses = lanesAt<Pointer>(registers, op.slots[0]);
    Access access;
    access.sizeBytes = sizeBytes;
    access.instruction = op.instruction;
    access.kind = kind;
    for (LaneMask left = machine.active; left; left &= ~access.lanes) {
        access.lanes = left;
        if (!locateTogether(op, addresses, machine, access)) [[unlikely]] {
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
        if (machine.observer && region.space <= Space::Shared)
            machine.observer->accessed(access);
        if (region.laneStride) {
            for (U32 lane = 0; lane < warpSize; ++lane)
                access.offsets[lane] += lane * region.laneStride;
            access.pattern = Access::Pattern::Scattered;
        }
        perform(access);
    }
}

/// One lane's bytes, checked, for instructions that are too rare to need speed. No observer hears of it.
[[nodiscard]] std::byte* locateOne(const Op& op, Machine& machine, int lane, Space space, U64 address, U64 sizeBytes,
                                   U32 alignBytes, Access::Kind kind);

/// Emits an op whose first slot is the address.
Op& emitAccess(Builder& ops, Handler handler, const Address& address, std::span<const Slot> values);

} // namespace leeway::emulator
