#include "gpu-backends/emulator/jit/llvm/emitter.h"

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

template <typename T>
llvm::Value* pointerTo(Emitter& ir, T* target) {
    return ir.CreateIntToPtr(ir.getInt64(reinterpret_cast<std::uintptr_t>(target)), ir.getPtrTy());
}

std::int64_t placeInFrame(std::uint64_t Counters::* counter) {
    static const Frame frame;
    return reinterpret_cast<const std::byte*>(&(frame.counters.*counter)) - reinterpret_cast<const std::byte*>(&frame);
}

void countWholeWarp(Emitter& ir, const SpanCounts& counts) {
    struct Addend {
        std::uint64_t fixed = 0;
        llvm::Value* lookedUp = nullptr;
    };
    std::map<std::int64_t, Addend> addends;
    for (const SpanCounts::Counted& counted : counts.spans()) {
        for (const auto& [part, counter] :
             {std::pair{&SpanSum::total, counted.counter()}, {&SpanSum::conflicts, &Counters::bankConflicts}}) {
            Addend& addend = addends[placeInFrame(counter)];
            if (const std::optional<std::uint32_t> fixed = counted.fixed(part)) {
                addend.fixed += *fixed;
                continue;
            }
            llvm::Value* origin = ir.load(ir.getInt64Ty(), ir.window(counted.index), offsetof(Window, origin));
            llvm::Value* offset = ir.CreateMul(ir.CreateAnd(origin, sectorBytes - 1), ir.getInt64(sizeof(SpanSum)));
            llvm::Value* place = ir.CreatePtrAdd(pointerTo(ir, &(counted.sums.front().*part)), offset);
            llvm::Value* value = ir.CreateZExt(ir.load(ir.getInt32Ty(), place), ir.getInt64Ty());
            addend.lookedUp = addend.lookedUp ? ir.CreateAdd(addend.lookedUp, value) : value;
        }
    }
    for (const auto& [place, addend] : addends) {
        llvm::Value* fixed = ir.getInt64(addend.fixed);
        if (addend.lookedUp || addend.fixed != 0)
            ir.addTo(addend.lookedUp ? ir.CreateAdd(addend.lookedUp, fixed) : fixed, ir.frame, place);
    }
}

} // namespace

void emitCounting(Emitter& emitter, const SpanCounts& counts) {
    if (std::ranges::all_of(counts.spans(), &SpanCounts::Counted::holdsForAnyLanes))
        return countWholeWarp(emitter, counts);
    llvm::BasicBlock* someLanes = emitter.newBlock();
    llvm::BasicBlock* done = emitter.newBlock();
    emitter.require(emitter.CreateICmpEQ(emitter.active(), emitter.getInt32(allLanes)), someLanes);
    countWholeWarp(emitter, counts);
    emitter.CreateBr(done);
    emitter.SetInsertPoint(someLanes);
    auto* type = llvm::FunctionType::get(emitter.getVoidTy(), {emitter.getPtrTy(), emitter.getPtrTy()}, false);
    emitter.CreateCall(type, pointerTo(emitter, &SpanCounts::addForSomeLanes),
                       {pointerTo(emitter, &counts), emitter.frame});
    emitter.CreateBr(done);
    emitter.SetInsertPoint(done);
}

} // namespace leeway::emulator::jit
