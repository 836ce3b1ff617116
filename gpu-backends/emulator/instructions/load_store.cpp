// ld and st, in every space.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"

#include <cstring>

namespace leeway::emulator {
namespace {

template <typename T>
T loaded(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// Loads a run of lanes whose addresses are all one, or follow each other.
template <typename T, int Lanes>
void loadRun(WordOf<T>* __restrict to, const std::byte* __restrict from, bool isUniform) {
    if (isUniform)
        std::fill_n(to, Lanes, loaded<T>(from));
    else
        for (int lane = 0; lane < Lanes; ++lane)
            to[lane] = loaded<T>(from + lane * sizeof(T));
}

template <typename T>
void gather(WordOf<T>* __restrict to, const std::byte* __restrict data, const Access& access) {
    const Footprint& footprint = *access.footprint;
    if (footprint.stride == 0 || footprint.stride == sizeof(T)) {
        loadRun<T, warpSize>(to, data + access.firstOffset, footprint.stride == 0);
    } else if (footprint.groupStride == 0 || footprint.groupStride == sizeof(T)) {
        for (int lane = 0; lane < warpSize; lane += Footprint::groupLanes)
            loadRun<T, Footprint::groupLanes>(to + lane, data + access.offset(lane), footprint.groupStride == 0);
    } else {
        for (int lane = 0; lane < warpSize; ++lane)
            to[lane] = loaded<T>(data + access.offset(lane));
    }
}

template <typename Pointer, typename T>
void load(const Op& op, std::byte* registers, Machine& machine) {
    forEachAccess<Pointer>(op, registers, machine, Access::Kind::Load, op.count * sizeof(T), [&](const Access& access) {
        const bool isWhole = machine.covers(access.lanes);
        for (int element = 0; element < op.count; ++element) {
            auto* result = lanesAt<WordOf<T>>(registers, op.slots[element + 1]);
            auto* to = isWhole ? result : reinterpret_cast<WordOf<T>*>(machine.scratch.data());
            gather<T>(to, access.region->data + element * sizeof(T), access);
            if (!isWhole)
                copyLanes(result, to, access.lanes);
        }
    });
}

template <typename Pointer, typename T>
void store(const Op& op, std::byte* registers, Machine& machine) {
    forEachAccess<Pointer>(
        op, registers, machine, Access::Kind::Store, op.count * sizeof(T), [&](const Access& access) {
            for (int element = 0; element < op.count; ++element) {
                const auto* from = lanesAt<WordOf<T>>(registers, op.slots[element + 1]);
                std::byte* data = access.region->data + element * sizeof(T);
                if (access.footprint->stride == sizeof(T) && sizeof(T) == sizeof *from)
                    std::memcpy(data + access.offset(0), from, warpSize * sizeof *from);
                else
                    forEachLane(access.lanes,
                                [&](int lane) { std::memcpy(data + access.offset(lane), from + lane, sizeof(T)); });
            }
        });
}

/// A kernel's parameter, by name. Its bounds were checked when it was decoded.
template <typename Word>
void loadParameter(const Op& op, std::byte* registers, Machine& machine) {
    const std::byte* parameters = machine.regions[static_cast<std::size_t>(Space::Param)].front().data;
    const Word value = loaded<Word>(parameters + op.immediate);
    Word* result = lanesAt<Word>(registers, op.slots[0]);
    if (machine.covers(machine.active))
        std::fill_n(result, warpSize, value);
    else
        forEachLane(machine.active, [&](int lane) { result[lane] = value; });
}

template <typename T>
Handler handlerFor(const Builder& ops, bool isLoad, bool isPointerWide) {
    if (isLoad)
        return isPointerWide ? ops.vectorised<&load<U64, T>>() : ops.vectorised<&load<U32, T>>();
    return isPointerWide ? ops.vectorised<&store<U64, T>>() : ops.vectorised<&store<U32, T>>();
}

std::span<const ptx::Operand> takeElements(Decoding& d, std::size_t index) {
    const auto vector = d.takeOneOf({"v2", "v4"});
    if (d.elements(index).size() != (vector ? 2U << *vector : 1U))
        throw Unsupported{};
    return d.elements(index);
}

/// Most threads read all their kernel's parameters, so this is worth a way round the checks.
bool loadNamedParameter(Decoding& d, const Address& address, Type type) {
    const auto& parameters = d.ops.program().parameters;
    const U64 size = ptx::bitsOf(type) / 8;
    if (address.space != Space::Param || address.base != d.ops.constant(regionAddress(Space::Param, 0)) || size < 4 ||
        d.elements(0).size() != 1 || parameters.empty() ||
        address.offset / size >= (parameters.back().offsetBytes + parameters.back().sizeBytes) / size ||
        address.offset % size != 0)
        return false;
    const auto direct = d.slotOf(d.operand(0), isWide(type));
    const Slot value = direct ? *direct : d.ops.temporary(isWide(type));
    Op& op = d.ops.emit(value.wide ? d.ops.vectorised<&loadParameter<U64>>() : d.ops.vectorised<&loadParameter<U32>>(),
                        {value});
    op.immediate = address.offset;
    op.kind = Op::Kind::Parameter;
    op.reads = 0;
    d.ops.forgetFootprint(value);
    if (!direct)
        d.write(d.elements(0).front(), value, ptx::isSigned(type));
    return true;
}

void decodeLoad(Decoding& d) {
    const bool isWatched = d.takeMemoryHints();
    const Address address = d.address(d.operand(1), d.takeSpace());
    const Type type = d.takeType();
    const auto results = takeElements(d, 0);
    if (loadNamedParameter(d, address, type))
        return;
    const bool extendsSign = ptx::isSigned(type) && ptx::bitsOf(type) < 32;
    std::vector<Slot> values;
    for (const ptx::Operand& result : results) {
        const auto direct = extendsSign ? std::nullopt : d.slotOf(result, isWide(type));
        values.push_back(direct ? *direct : d.ops.temporary(isWide(type)));
    }
    emitTransfer(d.ops, true, ptx::bitsOf(type), address, values).ordered = isWatched;
    d.ops.openSegment().polls |= isWatched;
    for (std::size_t i = 0; i < results.size(); ++i)
        if (d.slotOf(results[i], isWide(type)) != values[i])
            d.write(results[i], extendsSign ? d.extend(values[i], type) : values[i], ptx::isSigned(type));
}

void decodeStore(Decoding& d) {
    const bool isWatched = d.takeMemoryHints();
    const Address address = d.address(d.operand(0), d.takeSpace());
    const Type type = d.takeType();
    std::vector<Slot> values;
    for (const ptx::Operand& source : takeElements(d, 1))
        values.push_back(d.read(source, type));
    emitTransfer(d.ops, false, ptx::bitsOf(type), address, values).ordered = isWatched;
}

constexpr auto rules = std::to_array<Rule>({{"ld", decodeLoad}, {"ldu", decodeLoad}, {"st", decodeStore}});

} // namespace

Op& emitTransfer(Builder& ops, bool isLoad, int bits, const Address& address, std::span<const Slot> values) {
    const bool wide = address.base.wide;
    const Handler handler = bits == 64   ? handlerFor<U64>(ops, isLoad, wide)
                            : bits == 32 ? handlerFor<U32>(ops, isLoad, wide)
                            : bits == 16 ? handlerFor<std::uint16_t>(ops, isLoad, wide)
                                         : handlerFor<std::uint8_t>(ops, isLoad, wide);
    Op& op = emitAccess(ops, handler, address, values);
    op.kind = isLoad ? Op::Kind::Load : Op::Kind::Store;
    op.elementBytes = static_cast<std::uint8_t>(bits / 8);
    if (isLoad)
        op.reads = 1;
    else
        op.writes = 0;
    for (const Slot value : isLoad ? values : values.first(0))
        ops.forgetFootprint(value);
    return op;
}

void emitLoad(Builder& ops, const Address& address, Slot to) {
    emitTransfer(ops, true, to.wide ? 64 : 32, address, {&to, 1});
}

void emitStore(Builder& ops, const Address& address, Slot from) {
    emitTransfer(ops, false, from.wide ? 64 : 32, address, {&from, 1});
}

Rules loadStoreRules() {
    return rules;
}

} // namespace leeway::emulator
