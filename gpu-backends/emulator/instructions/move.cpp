// Moves, packing, and conversions of addresses.

#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

namespace leeway::emulator {
namespace {

Slot pack(Builder& ops, std::span<const Slot> parts, int bits) {
    if (parts.size() == 1)
        return parts.front();
    const Slot low = pack(ops, parts.first(parts.size() / 2), bits / 2);
    const Slot high = pack(ops, parts.subspan(parts.size() / 2), bits / 2);
    if (bits == 64)
        return ops.calculate<U32, U32>([](auto l, auto h) { return as<U64>(h) << 32 | l; }, low, high);
    return bits == 32 ? packHalves(ops, low, high)
                      : ops.calculate<U32, U32>([](auto l, auto h) { return (l & 0xFF) | h << 8; }, low, high);
}

Slot bitsFrom(Builder& ops, Slot whole, U32 first) {
    if (whole.wide)
        whole =
            first < 32 ? ops.resize(whole, false) : ops.calculate<U64>([](auto x) { return as<U32>(x >> 32); }, whole);
    return first % 32 ? ops.calculate<U32, U32>([](auto x, auto n) { return x >> n; }, whole, ops.constant(first % 32))
                      : whole;
}

void move(Decoding& d) {
    const Type type = d.takeType();
    const auto results = d.elements(0);
    std::vector<Slot> sources;
    for (const ptx::Operand& source : d.elements(1))
        sources.push_back(d.read(source, d.elements(1).size() == 1 ? type : Type::B32));
    const Slot whole = pack(d.ops, sources, ptx::bitsOf(type));
    for (std::size_t i = 0; i < results.size(); ++i)
        d.write(results[i],
                results.size() == 1 ? whole : bitsFrom(d.ops, whole, i * ptx::bitsOf(type) / results.size()));
}

void convertAddress(Decoding& d) {
    const bool fromGeneric = d.take("to");
    const Space space = d.takeSpace();
    const Slot address = d.read(1, d.takeType());
    if (space == Space::Global)
        return d.write(address);
    const Slot inSpace = d.ops.resize(d.ops.resize(address, false), true);
    d.write(fromGeneric ? inSpace : d.ops.add(inSpace, d.ops.constant(windowOf(space), true)));
}

void testSpace(Decoding& d) {
    const auto meaning = [](U64 address, U32 space) {
        return truth(spaceOfGeneric(address) == static_cast<Space>(space));
    };
    d.write(d.ops.applyPlain(meaning, d.read(1, Type::U64), d.ops.constant(static_cast<U32>(d.takeSpace()))));
}

/// In a cluster of one block, all shared memory is that of the block with rank 0.
void locateInCluster(Decoding& d) {
    d.requireNoClusters();
    d.takeSpace();
    const Slot address = d.read(1, d.takeType());
    d.write(d.mnemonic() == "mapa" ? address : d.ops.constant(0));
}

constexpr auto rules = std::to_array<Rule>({
    {"mov", move},
    {"cvta", convertAddress},
    {"isspacep", testSpace},
    {"mapa", locateInCluster},
    {"getctarank", locateInCluster},
});

} // namespace

Rules moveRules() {
    return rules;
}

} // namespace leeway::emulator
