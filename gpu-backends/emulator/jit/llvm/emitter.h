#pragma once

// Only the files in this folder see LLVM.

#include "gpu-backends/emulator/jit/kernel.h"

#include <llvm/IR/IRBuilder.h>

namespace leeway::emulator::jit {

/// Writes into the function that is being made.
struct Emitter : llvm::IRBuilder<> {
    explicit Emitter(llvm::Function& function);

    llvm::Function& function;
    llvm::Value* frame;
    llvm::Value* registers;

    [[nodiscard]] llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(getContext(), "", &function); }
    /// A vector if there is more than one lane.
    [[nodiscard]] llvm::Type* typeOf(Number type, int lanes = 1);
    [[nodiscard]] llvm::Value* at(llvm::Value* base, std::int64_t bytes) { return CreatePtrAdd(base, getInt64(bytes)); }
    [[nodiscard]] llvm::Value* load(llvm::Type* type, llvm::Value* base, std::int64_t bytes = 0);
    llvm::StoreInst* store(llvm::Value* value, llvm::Value* base, std::int64_t bytes = 0);
    void addTo(llvm::Value* addend, llvm::Value* base, std::int64_t bytes);
    [[nodiscard]] llvm::Value* active() { return load(getInt32Ty(), frame, offsetof(Frame, active)); }
    [[nodiscard]] llvm::Value* window(std::size_t span) {
        return at(load(getPtrTy(), frame, offsetof(Frame, windows)), static_cast<std::int64_t>(span * sizeof(Window)));
    }
    [[nodiscard]] llvm::Constant* vectorOf(Number type, std::span<const std::uint64_t> lanes);
    /// A block that returns.
    [[nodiscard]] llvm::BasicBlock* exitFor(Exit exit, std::uint32_t index);
    /// Goes on if the condition holds, which it usually does.
    void require(llvm::Value* condition, llvm::BasicBlock* otherwise);
    /// The operands are all vectors or none, as is the result.
    [[nodiscard]] llvm::Value* apply(Primitive primitive, llvm::Type* type, std::span<llvm::Value* const> operands);
};

/// `counts` may be null.
void emitStretch(Emitter& emitter, const Stretch& stretch, std::uint32_t index, const SpanCounts* counts);

/// Adds to the frame's counters, once a stretch's windows have their origins.
void emitCounting(Emitter& emitter, const SpanCounts& counts);

/// Adds the kernel's Entry.
llvm::Function* emitKernel(const Kernel& kernel, llvm::Module& module);

} // namespace leeway::emulator::jit
