#pragma once

#include "core/ptx/cfg.h"
#include "gpu-backends/emulator/decode/builder.h"

namespace leeway::emulator {

/// An address as a slot and a number to add to it.
struct Address {
    Slot base;
    U64 offset = 0;
    ptx::Space space = ptx::Space::Generic;
};

/// Where one function keeps its registers and variables. Its `.local` and `.param` variables make a frame in local
/// memory. Its registers are its own, so only a function that can call itself has to save them.
struct FunctionLayout {
    const ptx::Function* function = nullptr;
    ptx::Cfg cfg;
    std::vector<Slot> registers;               ///< Those that are never live together share a slot.
    std::map<std::uint32_t, Slot> upperHalves; ///< Of the registers of 128 bits.
    std::vector<bool> isRead;
    std::vector<const ptx::Instruction*>
        soleWriters; ///< Null for a register with several, or that is live at the start.
    std::vector<std::uint32_t> callees;
    Builder::Label entry{};
    Slot returnLabel;
    std::optional<Slot> stackAtEntry; ///< If it uses `alloca`.
    std::vector<Slot> saved;          ///< Round a call; they go at `saveOffset` in the frame, 8 bytes each.
    U64 saveOffset = 0;
    U64 frameBytes = 0;
};

/// Where everything that a kernel can reach is kept.
class Layout {
public:
    /// Fills in the program's parameters and the sizes of its memories.
    Layout(const ptx::Module& module, std::uint32_t kernel, const DeviceMemory& memory, Builder& builder);

    [[nodiscard]] const ptx::Module& module() const { return m_module; }
    /// Callees come before their callers, as far as recursion allows.
    [[nodiscard]] const std::vector<std::uint32_t>& order() const { return m_order; }
    [[nodiscard]] const FunctionLayout& of(std::uint32_t function) const { return m_functions.at(function); }
    /// The defined functions that a call may go to.
    [[nodiscard]] std::vector<std::uint32_t> targetsOf(const ptx::Instruction& call) const;
    /// The local address of the running function's frame.
    [[nodiscard]] Slot framePointer() const { return m_framePointer; }
    /// What `alloca` has handed out of the first `stackBytes()` of local memory, which come before the frames.
    [[nodiscard]] Slot stackUsed() const { return m_stackUsed; }
    [[nodiscard]] U32 stackBytes() const { return m_stackBytes; }
    [[nodiscard]] Address addressOf(std::uint32_t variable);
    /// Shared memory that the driver sets aside, which cooperative groups use.
    [[nodiscard]] U64 reservedSharedAddress();

private:
    void visit(std::uint32_t function);
    void assignSlots(FunctionLayout& layout);
    void layOutFrame(std::uint32_t function);
    [[nodiscard]] bool isRecursive(std::uint32_t function) const;
    U64 sharedAddress(std::uint32_t key, Program::SharedVariable variable);

    const ptx::Module& m_module;
    const DeviceMemory& m_memory;
    Builder& m_builder;
    std::vector<bool> m_addressTaken;
    std::vector<std::uint32_t> m_order;
    std::map<std::uint32_t, FunctionLayout> m_functions;
    std::map<std::uint32_t, U64> m_frameOffsets;
    std::map<std::uint32_t, U64> m_parameterOffsets;
    std::map<std::uint32_t, U64> m_sharedAddresses;
    Slot m_framePointer;
    Slot m_stackUsed;
    U32 m_stackBytes = 0;
};

/// The parts of `call (results), target, (arguments), prototype`.
struct Call {
    std::span<const ptx::Operand> results;
    const ptx::Operand* target = nullptr; ///< Null if the instruction is malformed.
    std::span<const ptx::Operand> arguments;
};

[[nodiscard]] Call partsOfCall(const ptx::Instruction& instruction);

} // namespace leeway::emulator
