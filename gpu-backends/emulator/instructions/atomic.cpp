// atom and red. Lanes take effect in order, and so do blocks: see BlockOrder.

#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/float_math.h"

#include <cstring>

namespace leeway::emulator {
namespace {

/// Applies `Combine`, a lambda that gives the new value from the old and two operands, and returns the old.
template <typename T, typename Combine>
U64 update(std::byte* at, U64 first, U64 second) {
    T old;
    std::memcpy(&old, at, sizeof old);
    const T changed = Combine{}(old, static_cast<T>(first), static_cast<T>(second));
    std::memcpy(at, &changed, sizeof changed);
    return static_cast<U64>(old);
}

/// Does an access's updates at once, and gives the lanes' old values. The slots are the address, the result, and two
/// operands.
template <typename T, typename Combine>
bool updateLanes(const Op& op, std::byte* registers, const Access& access) {
    const auto lanes = [&](int slot) { return lanesAt<WordOf<T>>(registers, op.slots[slot]); };
    std::byte* const data = access.region->data;
    WordOf<T>* const results = lanes(1);
    const WordOf<T>* const first = lanes(2);
    const WordOf<T>* const second = lanes(3);
    bool hasChanged = false;
    forEachLane(access.lanes, [&](int lane) {
        std::byte* at = data + access.offset(lane);
        const U64 old = update<T, Combine>(at, first[lane], second[lane]);
        hasChanged |= std::memcmp(at, &old, sizeof(T)) != 0;
        results[lane] = static_cast<WordOf<T>>(old);
    });
    return hasChanged;
}

/// One operation on one type.
struct Atomic {
    using Lanes = bool (*)(const Op& op, std::byte* registers, const Access& access);
    U32 sizeBytes;
    Update deferred;
    Lanes global; ///< This and the next say whether they changed anything.
    Lanes shared;
};

/// An update whose result is not used may be deferred.
void performAtomic(const Op& op, std::byte* registers, Machine& machine, const Atomic& atomic) {
    forEachAccess<U64>(op, registers, machine, Access::Kind::Atomic, atomic.sizeBytes, [&](const Access& access) {
        const Region& region = *access.region;
        if (region.space != Space::Global) {
            atomic.shared(op, registers, access);
        } else if (op.ordered) {
            machine.effects += atomic.global(op, registers, access);
        } else {
            ++machine.effects;
            forEachLane(access.lanes, [&](int lane) {
                const U64 operand = atomic.sizeBytes == 8 ? lanesAt<U64>(registers, op.slots[2])[lane]
                                                          : lanesAt<U32>(registers, op.slots[2])[lane];
                machine.turn->defer(region, {atomic.deferred, region.data + access.offset(lane), operand});
            });
        }
    });
}

const auto perform = Compiled<&performAtomic>::forUnit(bestVectorUnit());

template <typename T, typename Global, typename Shared = Global>
Handler atomicOf(Global /*combine*/, Shared /*combine*/ = {}) {
    return [](const Op& op, std::byte* registers, Machine& machine) {
        perform(op, registers, machine,
                {sizeof(T), &update<T, Global>, &updateLanes<T, Global>, &updateLanes<T, Shared>});
    };
}

enum class Operation { Add, Min, Max, And, Or, Xor, Exchange, CompareAndSwap, Increment, Decrement };

template <typename T>
Handler integerAtomic(Operation operation) {
    using Unsigned = std::make_unsigned_t<T>;
    switch (operation) {
    case Operation::Add: return atomicOf<Unsigned>([](Unsigned old, Unsigned a, Unsigned) { return old + a; });
    case Operation::Min: return atomicOf<T>([](T old, T a, T) { return std::min(old, a); });
    case Operation::Max: return atomicOf<T>([](T old, T a, T) { return std::max(old, a); });
    case Operation::And: return atomicOf<T>([](T old, T a, T) { return old & a; });
    case Operation::Or: return atomicOf<T>([](T old, T a, T) { return old | a; });
    case Operation::Xor: return atomicOf<T>([](T old, T a, T) { return old ^ a; });
    case Operation::Exchange: return atomicOf<T>([](T, T a, T) { return a; });
    case Operation::CompareAndSwap: return atomicOf<T>([](T old, T a, T b) { return old == a ? b : old; });
    case Operation::Increment: return atomicOf<T>([](T old, T a, T) { return old >= a ? 0 : old + 1; });
    default: return atomicOf<T>([](T old, T a, T) { return old == 0 || old > a ? a : old - 1; });
    }
}

U32 halfSum(U32 a, U32 b) {
    return toHalf(fromHalf(a) + fromHalf(b));
}

U32 bfloatSum(U32 a, U32 b) {
    return toBfloat(fromBfloat(a) + fromBfloat(b));
}

Handler floatAtomic(Type type) {
    using std::bit_cast;
    using U16 = std::uint16_t;
    switch (type) {
    case Type::F16: return atomicOf<U16>([](U16 old, U16 a, U16) { return halfSum(old, a); });
    case Type::BF16: return atomicOf<U16>([](U16 old, U16 a, U16) { return bfloatSum(old, a); });
    case Type::F16x2:
        return atomicOf<U32>([](U32 old, U32 a, U32) { return halfSum(old, a) | halfSum(old >> 16, a >> 16) << 16; });
    case Type::BF16x2:
        return atomicOf<U32>(
            [](U32 old, U32 a, U32) { return bfloatSum(old, a) | bfloatSum(old >> 16, a >> 16) << 16; });
    case Type::F64:
        return atomicOf<U64>(
            [](U64 old, U64 a, U64) { return bitsOf(canonical(bit_cast<double>(old) + bit_cast<double>(a))); });
    default:
        // In global memory, an f32 sum flushes subnormals.
        return atomicOf<U32>(
            [](U32 old, U32 a, U32) {
                return bitsOf(flushed(canonical(flushed(bit_cast<float>(old)) + flushed(bit_cast<float>(a)))));
            },
            [](U32 old, U32 a, U32) { return bitsOf(canonical(bit_cast<float>(old) + bit_cast<float>(a))); });
    }
}

/// The least or the greatest of two 16-bit floats, given the bits of infinity. One NaN loses, and -0 is below +0.
template <bool IsMax, U32 Infinity>
U32 smallExtreme(U32 a, U32 b) {
    const auto isNan = [](U32 x) { return (x & 0x7FFF) > Infinity; };
    const auto rank = [](U32 x) { return (x & 0x8000 ? ~x : x | 0x8000) & 0xFFFF; };
    if (isNan(a) || isNan(b))
        return (!isNan(a) ? a : !isNan(b) ? b : 0x7FFF) & 0xFFFF;
    return ((rank(a) > rank(b)) == IsMax ? a : b) & 0xFFFF;
}

template <bool IsMax, U32 Infinity>
Handler extremeAtomic(bool isPair) {
    using U16 = std::uint16_t;
    if (!isPair)
        return atomicOf<U16>([](U16 old, U16 a, U16) { return smallExtreme<IsMax, Infinity>(old, a); });
    return atomicOf<U32>([](U32 old, U32 a, U32) {
        return smallExtreme<IsMax, Infinity>(old, a) | smallExtreme<IsMax, Infinity>(old >> 16, a >> 16) << 16;
    });
}

template <bool IsMax>
Handler extremeAtomic(Type type) {
    const bool isPair = ptx::bitsOf(type) == 32;
    return type <= Type::F16x2 ? extremeAtomic<IsMax, 0x7C00>(isPair) : extremeAtomic<IsMax, 0x7F80>(isPair);
}

Handler handlerFor(Operation operation, Type type) {
    if (type >= Type::F16 && type <= Type::BF16x2 && (operation == Operation::Min || operation == Operation::Max))
        return operation == Operation::Max ? extremeAtomic<true>(type) : extremeAtomic<false>(type);
    if (ptx::isFloat(type) && operation == Operation::Add && type <= Type::F64)
        return floatAtomic(type);
    if (type == Type::B16 && operation == Operation::CompareAndSwap)
        return integerAtomic<std::uint16_t>(operation);
    if (ptx::isFloat(type) || ptx::bitsOf(type) < 32)
        throw Unsupported{};
    if (isWide(type))
        return ptx::isSigned(type) ? integerAtomic<S64>(operation) : integerAtomic<U64>(operation);
    return ptx::isSigned(type) ? integerAtomic<S32>(operation) : integerAtomic<U32>(operation);
}

void atomic(Decoding& d) {
    const bool hasResult = d.mnemonic() == "atom";
    const bool publishes = d.has("release") || d.has("acq_rel");
    d.takeMemoryHints();
    d.take("noftz");
    d.takeOneOf({"v2", "v4", "v8"});
    const auto operation =
        static_cast<Operation>(d.requireOneOf({"add", "min", "max", "and", "or", "xor", "exch", "cas", "inc", "dec"}));
    const bool swaps = operation == Operation::CompareAndSwap;
    const Type type = d.takeType();
    Address address = d.address(d.operand(hasResult), d.takeSpace());
    if (!address.base.wide)
        address = {d.valueOf(address, true), 0, address.space};

    const auto operands = d.elements(hasResult + 1);
    if (hasResult && d.elements(0).size() != operands.size())
        throw Unsupported{};
    std::vector<Slot> results;
    for (std::size_t i = 0; i < operands.size(); ++i, address.offset += ptx::bitsOf(type) / 8) {
        const bool isUsed = hasResult && !d.isUnused(d.elements(0)[i]);
        const Slot first = d.read(operands[i], type);
        const std::array slots{results.emplace_back(d.ops.temporary(isWide(type))), first,
                               swaps ? d.read(hasResult + 2, type) : first};
        Op& op = emitAccess(d.ops, handlerFor(operation, type), address, slots);
        op.ordered = isUsed || swaps || publishes;
        op.reads = 0b1101;
        op.writes = 0b10;
        d.ops.openSegment().polls |= isUsed;
    }
    for (std::size_t i = 0; hasResult && i < results.size(); ++i)
        d.write(d.elements(0)[i], results[i]);
}

constexpr auto rules = std::to_array<Rule>({{"atom", atomic}, {"red", atomic}});

} // namespace

Rules atomicRules() {
    return rules;
}

} // namespace leeway::emulator
