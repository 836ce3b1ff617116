// The instructions on registers of 128 bits, each of which is two wide slots.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"

#include <cstring>

namespace leeway::emulator {
namespace {

using Halves = std::array<Slot, 2>;
using Quadword = std::array<U64, 2>;
enum class Action { Load, Store, Exchange, CompareAndSwap };

/// The slots are the address, the halves of a value, which get what memory held, and those of one to compare with.
template <Action What>
void access(const Op& op, std::byte* registers, Machine& machine) {
    const auto kind = static_cast<Access::Kind>(std::min(What, Action::Exchange));
    forEachAccess<U64>(op, registers, machine, kind, sizeof(Quadword), [&](const Access& located) {
        forEachLane(located.lanes, [&](int lane) {
            const auto half = [&](int slot) -> U64& { return lanesAt<U64>(registers, op.slots[slot])[lane]; };
            std::byte* at = located.region->data + located.offset(lane);
            const Quadword value{half(1), half(2)};
            Quadword old{};
            std::memcpy(old.data(), at, sizeof old);
            if (What == Action::CompareAndSwap ? old == Quadword{half(3), half(4)} : What != Action::Load) {
                std::memcpy(at, value.data(), sizeof value);
                machine.effects += located.region->space == Space::Global && old != value;
            }
            half(1) = old[0];
            half(2) = old[1];
        });
    });
}

Halves copyOf(Decoding& d, const Halves& from) {
    const Halves copy{d.ops.temporary(true), d.ops.temporary(true)};
    d.ops.move(copy[0], from[0]);
    d.ops.move(copy[1], from[1]);
    return copy;
}

/// A register, or `{low, high}`.
Halves readHalves(Decoding& d, std::size_t index) {
    const auto parts = d.elements(index);
    return parts.size() == 2 ? Halves{d.read(parts[0], Type::B64), d.read(parts[1], Type::B64)}
                             : d.halvesOf(d.operand(index));
}

void writeHalves(Decoding& d, const Halves& value) {
    const auto parts = d.elements(0);
    for (std::size_t i = 0; i < value.size(); ++i) {
        if (parts.size() == 2)
            d.write(parts[i], value[i]);
        else if (!d.isUnused(d.operand(0)))
            d.ops.move(d.halvesOf(d.operand(0))[i], value[i]);
    }
}

template <Action What>
Halves emit(Decoding& d, std::size_t addressIndex, const Halves& value, const Halves& compared = {}) {
    const bool isWatched = d.takeMemoryHints() || What >= Action::Exchange;
    const Address address = d.address(d.operand(addressIndex), d.takeSpace());
    const Halves held = copyOf(d, value);
    const std::array slots{held[0], held[1], compared[0], compared[1]};
    emitAccess(d.ops, &access<What>, {d.valueOf(address, true), 0, address.space}, slots).ordered = isWatched;
    d.ops.openSegment().polls |= isWatched && What != Action::Store;
    return held;
}

} // namespace

void decodeQuadword(Decoding& d) {
    d.take("b128");
    const Slot zero = d.ops.constant(0, true);
    if (d.mnemonic() == "mov")
        writeHalves(d, copyOf(d, readHalves(d, 1)));
    else if (d.mnemonic() == "ld" || d.mnemonic() == "ldu")
        writeHalves(d, emit<Action::Load>(d, 1, {zero, zero}));
    else if (d.mnemonic() == "st")
        emit<Action::Store>(d, 0, readHalves(d, 1));
    else if (d.mnemonic() != "atom")
        throw Unsupported{};
    else if (d.requireOneOf({"exch", "cas"}) == 0)
        writeHalves(d, emit<Action::Exchange>(d, 1, readHalves(d, 2)));
    else
        writeHalves(d, emit<Action::CompareAndSwap>(d, 1, readHalves(d, 3), readHalves(d, 2)));
}

} // namespace leeway::emulator
