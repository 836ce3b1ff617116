#include "gpu-backends/emulator/decode/decoder.h"

#include "core/ptx/names.h"
#include "gpu-backends/emulator/instructions/families.h"

#include <algorithm>

namespace leeway::emulator {
namespace {

using Label = Builder::Label;
using Kind = ptx::Operand::Kind;

/// Lays out one function's blocks and decodes its control flow. The families decode the rest.
///
/// A warp runs its earliest lanes first. So that this reconverges them, each block goes after all that lead to it,
/// a loop's blocks stay together, and every way round a loop passes through its end.
class FunctionDecoder {
public:
    FunctionDecoder(const FunctionLayout& function, Layout& layout, Builder& builder, const AfterInstruction& after)
        : m_function(function), m_cfg(function.cfg), m_layout(layout), m_ops(builder), m_after(after) {
        std::generate_n(std::back_inserter(m_blockLabels), m_cfg.blocks.size(), [&] { return m_ops.newLabel(); });
        m_loopEnds.resize(m_cfg.loops.size());
    }

    void decode() {
        std::vector<Piece> pieces;
        arrange({}, pieces);
        m_ops.place(m_function.entry);
        if (m_function.function->isKernel && m_ops.program().localBytes > 0)
            m_ops.move(m_layout.framePointer(), m_ops.constant(regionAddress(Space::Local, 0) + m_layout.stackBytes()));
        if (m_function.stackAtEntry)
            m_ops.move(*m_function.stackAtEntry, m_layout.stackUsed());
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            m_ops.place(pieces[i].label);
            const auto next = pieces[i].isLoopEnd ? m_blockLabels[pieces[i].block] : decodeBlock(pieces[i].block);
            if (next && (i + 1 == pieces.size() || pieces[i + 1].label != *next))
                m_ops.jump(*next);
        }
    }

private:
    struct Piece {
        Label label;
        int block = 0;          ///< For the end of a loop, its header.
        bool isLoopEnd = false; ///< Where the lanes that go round again wait for each other.
    };

    void arrange(std::optional<int> loop, std::vector<Piece>& pieces) {
        for (const int block : m_cfg.reversePostOrder) {
            const std::optional<int> inner = m_cfg.blocks[block].loop;
            if (inner == loop)
                pieces.push_back({m_blockLabels[block], block});
            else if (inner && m_cfg.loops[*inner].header == block && m_cfg.loops[*inner].parent == loop)
                arrange(inner, pieces);
        }
        if (!loop)
            return;
        const ptx::Cfg::Loop& whole = m_cfg.loops[*loop];
        const int last = pieces.back().block;
        if (whole.latches != std::vector{last} || m_cfg.blocks[last].loop != loop) {
            m_loopEnds[*loop] = m_ops.newLabel();
            pieces.push_back({*m_loopEnds[*loop], whole.header, true});
        }
    }

    [[nodiscard]] Label edge(int from, int to) const {
        const std::optional<int> loop = m_cfg.blocks[to].loop;
        const bool goesRound = loop && m_cfg.loops[*loop].header == to && m_cfg.dominates(to, from);
        return goesRound ? m_loopEnds[*loop].value_or(m_blockLabels[to]) : m_blockLabels[to];
    }

    /// Gives where the block falls through to.
    std::optional<Label> decodeBlock(int index) {
        const ptx::Cfg::Block& block = m_cfg.blocks[index];
        for (int i = block.begin; i < block.end; ++i)
            decodeInstruction(m_function.function->instructions[i], index);
        if (block.begin < block.end && !ptx::fallsThrough(m_function.function->instructions[block.end - 1]))
            return {};
        if (index + 1 < std::ssize(m_cfg.blocks))
            return edge(index, index + 1);
        leave();
        return {};
    }

    void decodeInstruction(const ptx::Instruction& instruction, int block) {
        m_ops.beginInstruction(instruction);
        std::vector<Label> targets;
        for (const int target : ptx::branchTargets(*m_function.function, instruction))
            targets.push_back(edge(block, m_cfg.blockAt(target)));
        const auto& guard = instruction.guard;
        if (guard && instruction.mnemonic() == "bra")
            return m_ops.branch(m_function.registers[guard->index], guard->negated, targets.front());

        const Label skip = m_ops.newLabel();
        if (guard)
            m_ops.branch(m_function.registers[guard->index], !guard->negated, skip);
        const Builder::Checkpoint checkpoint = m_ops.checkpoint();
        try {
            Decoding d(instruction, m_function, m_layout, m_ops);
            if (!decodeControl(d, instruction, targets))
                decodeByFamily(d);
            d.checkAllTaken();
            if (m_after)
                m_after(instruction, m_function, m_ops);
        } catch (const Unsupported& unsupported) {
            m_ops.rollBack(checkpoint);
            m_ops.fail("the emulator does not support '" + instruction.opcode + "'" +
                           (unsupported.reason.empty() ? "" : ": " + unsupported.reason),
                       "run this kernel on a GPU; docs/emulator.md lists what is not supported",
                       ErrorKind::BackendFailure);
        }
        if (guard)
            m_ops.place(skip);
    }

    bool decodeControl(Decoding& d, const ptx::Instruction& instruction, std::span<const Label> targets) {
        if (d.mnemonic() == "bra") {
            m_ops.jump(targets.front());
        } else if (d.mnemonic() == "brx") {
            d.take("idx");
            for (std::size_t i = 0; i < targets.size(); ++i)
                m_ops.branch(equals(d.read(0, Type::U64), i), false, targets[i]);
            m_ops.fail("a branch's index is past the end of its table", {}, ErrorKind::KernelFault);
        } else if (d.mnemonic() == "ret") {
            leave();
        } else if (d.mnemonic() == "exit") {
            m_ops.endSegment(Segment::End::Exit);
        } else if (d.mnemonic() == "call") {
            decodeCall(d, instruction);
        } else if (d.mnemonic() == "alloca") {
            allocate(d);
        } else if (d.mnemonic() == "stacksave") {
            d.takeType();
            d.write(m_layout.stackUsed());
        } else if (d.mnemonic() == "stackrestore") {
            m_ops.move(m_layout.stackUsed(), d.read(0, d.takeType()));
        } else {
            return false;
        }
        d.take("uni");
        return true;
    }

    Slot equals(Slot value, U64 number) {
        const Slot result = m_ops.calculate<U64, U64>([](auto a, auto b) { return truth(a == b); }, value,
                                                      m_ops.constant(number, true));
        m_ops.releaseTemporaries();
        return result;
    }

    void allocate(Decoding& d) {
        const Slot size = m_ops.resize(d.read(1, d.takeType()), true);
        const Slot mask = m_ops.constant(std::max<U64>(d.operandCount() > 2 ? d.operand(2).value : 0, 8) - 1);
        const Slot start =
            m_ops.applyPlain([](U32 used, U32 m) { return (used + m) & ~m; }, m_layout.stackUsed(), mask);
        const auto fits = [](U32 from, U64 bytes, U32 room) { return truth(from <= room && bytes <= room - from); };
        const Label done = m_ops.newLabel();
        m_ops.branch(m_ops.applyPlain(fits, start, size, m_ops.constant(m_layout.stackBytes())), false, done);
        m_ops.fail("alloca asks for more than the " + std::to_string(m_layout.stackBytes()) +
                       " bytes that a thread has for it",
                   {}, ErrorKind::KernelFault);
        m_ops.place(done);
        m_ops.move(m_layout.stackUsed(), m_ops.add(start, m_ops.resize(size, false)));
        d.write(m_ops.add(start, m_ops.constant(regionAddress(Space::Local, 0))));
    }

    void leave() {
        if (m_function.stackAtEntry)
            m_ops.move(m_layout.stackUsed(), *m_function.stackAtEntry);
        m_ops.endSegment(m_function.function->isKernel ? Segment::End::Exit : Segment::End::Return,
                         m_function.returnLabel);
    }

    void decodeCall(Decoding& d, const ptx::Instruction& instruction) {
        const Call call = partsOfCall(instruction);
        const std::vector<std::uint32_t> targets = m_layout.targetsOf(instruction);
        if (!call.target)
            throw Unsupported{"an operand is missing"};
        if (call.target->kind == Kind::Function) {
            if (targets.empty())
                return decodeSystemCall(d, m_layout.module().functions[call.target->index].name, call);
            return callFunction(d, call, m_layout.of(targets.front()));
        }
        const Label done = m_ops.newLabel();
        for (const std::uint32_t target : targets) {
            const Label other = m_ops.newLabel();
            m_ops.branch(equals(d.read(*call.target, Type::U64), functionAddress(target)), true, other);
            callFunction(d, call, m_layout.of(target));
            m_ops.jump(done);
            m_ops.place(other);
        }
        m_ops.fail("a call through a pointer that points to no function of that type", {}, ErrorKind::KernelFault);
        m_ops.place(done);
    }

    void callFunction(Decoding& d, const Call& call, const FunctionLayout& callee) {
        const Slot frame = m_layout.framePointer();
        const auto savedAt = [&](std::size_t i) { return Address{frame, m_function.saveOffset + 8 * i, Space::Local}; };
        for (std::size_t i = 0; i < m_function.saved.size(); ++i)
            emitStore(m_ops, savedAt(i), m_function.saved[i]);
        for (std::size_t i = 0; i < call.arguments.size(); ++i)
            pass(d, call.arguments[i], callee, callee.function->parameters[i], true);

        const Label back = m_ops.newLabel();
        m_ops.program().returnLabels.push_back(static_cast<U32>(back));
        m_ops.move(callee.returnLabel, m_ops.constant(static_cast<U32>(back)));
        m_ops.move(frame, m_ops.add(frame, m_ops.constant(m_function.frameBytes)));
        m_ops.jump(callee.entry);
        m_ops.place(back);
        m_ops.move(frame, m_ops.add(frame, m_ops.constant(-m_function.frameBytes)));

        for (std::size_t i = 0; i < m_function.saved.size(); ++i)
            emitLoad(m_ops, savedAt(i), m_function.saved[i]);
        for (std::size_t i = 0; i < call.results.size(); ++i)
            pass(d, call.results[i], callee, callee.function->results[i], false);
    }

    /// Copies between the caller's operand and the callee's parameter or result, while the caller's frame is current.
    void pass(Decoding& d, const ptx::Operand& ours, const FunctionLayout& callee, const ptx::Operand& theirs,
              bool inward) {
        m_ops.releaseTemporaries();
        if (theirs.kind == Kind::Register) {
            if (!callee.saved.empty())
                throw Unsupported{"a recursive function has parameters in registers"};
            const Slot slot = callee.registers[theirs.index];
            return inward ? m_ops.move(slot, d.read(ours, callee.function->registers[theirs.index].type))
                          : d.write(ours, slot);
        }
        const ptx::Variable& variable = m_layout.module().variables[theirs.index];
        Address inner = m_layout.addressOf(theirs.index);
        inner.offset += m_function.frameBytes;
        if (ours.kind != Kind::Variable) {
            if (inward)
                return emitStore(m_ops, inner, d.read(ours, variable.type));
            const Slot value = m_ops.temporary(isWide(variable.type));
            emitLoad(m_ops, inner, value);
            return d.write(ours, value);
        }
        Address outer = m_layout.addressOf(ours.index);
        const U64 size = std::min(variable.sizeBytes, m_layout.module().variables[ours.index].sizeBytes);
        const Slot word = m_ops.temporary(false);
        for (U64 done = 0; done < size; done += 4, inner.offset += 4, outer.offset += 4) {
            emitLoad(m_ops, inward ? outer : inner, word);
            emitStore(m_ops, inward ? inner : outer, word);
        }
    }

    const FunctionLayout& m_function;
    const ptx::Cfg& m_cfg;
    Layout& m_layout;
    Builder& m_ops;
    const AfterInstruction& m_after;
    std::vector<Label> m_blockLabels;
    std::vector<std::optional<Label>> m_loopEnds;
};

} // namespace

Result<Program> decodeKernel(const ptx::Module& module, const ptx::Function& kernel, const DeviceMemory& memory,
                             VectorUnit unit, const AfterInstruction& after) {
    try {
        const auto index = static_cast<std::uint32_t>(&kernel - module.functions.data());
        Builder builder(unit);
        Layout layout(module, index, memory, builder);
        for (const std::uint32_t function : layout.order())
            FunctionDecoder(layout.of(function), layout, builder, after).decode();
        return builder.finish(layout.of(index).entry);
    } catch (const Unsupported& unsupported) {
        return badInput({module.fileName, kernel.line},
                        "the emulator cannot run '" + ptx::sourceName(kernel.name) + "': " + unsupported.reason);
    }
}

} // namespace leeway::emulator
