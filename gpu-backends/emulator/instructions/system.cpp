// printf, assert, malloc, traps, and instructions that need nothing done here.

#include "core/ptx/names.h"
#include "gpu-backends/emulator/instructions/access.h"
#include "gpu-backends/emulator/instructions/families.h"
#include "gpu-backends/emulator/instructions/printf.h"

#include <cstring>

namespace leeway::emulator {
namespace {

std::string stringAt(const Op& op, Machine& machine, int lane, U64 address) {
    std::string text;
    while (const auto c =
               static_cast<char>(*locateOne(op, machine, lane, Space::Generic, address++, 1, 1, Access::Kind::Load)))
        text += c;
    return text;
}

/// The slots are the count of arguments that it used, the format, and the packed arguments.
void print(const Op& op, std::byte* registers, Machine& machine) {
    forEachLane(machine.active, [&](int lane) {
        U32& count = lanesAt<U32>(registers, op.slots[0])[lane] = 0;
        U64 cursor = lanesAt<U64>(registers, op.slots[2])[lane];
        const auto next = [&](U32 size) {
            cursor = (cursor + size - 1) / size * size + size;
            U64 value = 0;
            std::memcpy(&value,
                        locateOne(op, machine, lane, Space::Generic, cursor - size, size, size, Access::Kind::Load),
                        size);
            ++count;
            return value;
        };
        const auto string = [&](U64 address) { return stringAt(op, machine, lane, address); };
        machine.turn->print(formatPrintf(string(lanesAt<U64>(registers, op.slots[1])[lane]), {next, string}));
    });
}

void failAssertion(const Op& op, std::byte* registers, Machine& machine) {
    const int lane = machine.firstLane();
    const std::string condition = stringAt(op, machine, lane, lanesAt<U64>(registers, op.slots[0])[lane]);
    throw Fault{op.instruction, lane, "the assertion '" + condition + "' failed"};
}

/// The slots are the result, the size and the alignment.
void allocate(const Op& op, std::byte* registers, Machine& machine) {
    machine.turn->await();
    Heap* heap = machine.memory->heap();
    forEachLane(machine.active, [&](int lane) {
        const auto value = [&](int slot) -> U64& { return lanesAt<U64>(registers, op.slots[slot])[lane]; };
        value(0) = heap ? heap->allocate(value(1), value(2)) : 0;
        machine.effects += value(0) != 0;
    });
}

void release(const Op& op, std::byte* registers, Machine& machine) {
    machine.turn->await();
    Heap* heap = machine.memory->heap();
    forEachLane(machine.active, [&](int lane) {
        const U64 address = lanesAt<U64>(registers, op.slots[0])[lane];
        if (address != 0 && !(heap && heap->release(address)) && !machine.forgiving)
            throw Fault{op.instruction, lane, "free of a pointer that malloc did not return, or that is free already"};
        machine.effects += address != 0;
    });
}

void trap(Decoding& d) {
    d.ops.fail("the kernel trapped", {}, ErrorKind::KernelFault);
}

void nothing(Decoding& d) {
    d.takeAll();
}

/// Every access takes effect at once and in order, so only an observer has any use for a fence.
void fence(Decoding& d) {
    d.takeAll();
    d.ops.emit([](const Op&, std::byte*, Machine& machine) {
        if (machine.observer)
            machine.observer->fenced();
    });
}

void sleep(Decoding& d) {
    d.takeAll();
    d.ops.openSegment().polls = true;
}

void makeCachePolicy(Decoding& d) {
    d.takeAll();
    d.write(d.ops.constant(0, true));
}

constexpr auto rules = std::to_array<Rule>({
    {"trap", trap},
    {"brkpt", trap},
    {"nanosleep", sleep},
    {"createpolicy", makeCachePolicy},
    {"membar", fence},
    {"fence", fence},
    {"prefetch", nothing},
    {"prefetchu", nothing},
    {"applypriority", nothing},
    {"discard", nothing},
    {"pmevent", nothing},
    {"griddepcontrol", nothing},
    {"setmaxnreg", nothing},
});

} // namespace

void decodeSystemCall(Decoding& d, const std::string& name, const Call& call) {
    const auto pointer = [&](std::size_t index) {
        const ptx::Operand& argument = call.arguments[index];
        if (argument.kind != ptx::Operand::Kind::Variable)
            return d.read(argument, Type::U64);
        const Slot value = d.ops.temporary(true);
        emitLoad(d.ops, d.address(argument, Space::Param), value);
        return value;
    };
    const auto giveBack = [&](Slot value) {
        for (const ptx::Operand& result : call.results) {
            if (result.kind == ptx::Operand::Kind::Variable)
                emitStore(d.ops, d.address(result, Space::Param), value);
            else
                d.write(result, value);
        }
    };
    const bool isAligned = name == "__cuda_syscall_aligned_malloc";
    if (name == "vprintf" && call.arguments.size() == 2) {
        const Slot count = d.ops.temporary(false);
        d.ops.emit(&print, {count, pointer(0), pointer(1)});
        giveBack(count);
    } else if ((name == "malloc" || isAligned) && call.arguments.size() == 1U + isAligned) {
        const Slot address = d.ops.temporary(true);
        d.ops.emit(&allocate, {address, pointer(0), isAligned ? pointer(1) : d.ops.constant(1, true)}).ordered = true;
        giveBack(address);
    } else if (name == "free" && call.arguments.size() == 1) {
        d.ops.emit(&release, {pointer(0)}).ordered = true;
    } else if (name == "__assertfail" && !call.arguments.empty()) {
        d.ops.emit(&failAssertion, {pointer(0)});
    } else {
        throw Unsupported{"'" + ptx::sourceName(name) + "' is not defined in the PTX"};
    }
}

Rules systemRules() {
    return rules;
}

} // namespace leeway::emulator
