// The control flow of a kernel: what Warp::follow does, for the cases that the plan covers.

#include "gpu-backends/emulator/jit/llvm/emitter.h"
#include "gpu-backends/emulator/run/warp.h"

#include <llvm/IR/Module.h>

namespace leeway::emulator::jit {
namespace {

using End = Segment::End;

class KernelEmitter {
public:
    KernelEmitter(const Kernel& kernel, llvm::Function& function)
        : m_kernel(kernel), m_plan(kernel.plan), m_ir(function), m_word(m_ir.getInt32Ty()) {}

    void emit() {
        m_ir.SetInsertPoint(m_ir.newBlock());
        m_pending = m_ir.load(m_ir.getPtrTy(), m_ir.frame, offsetof(Frame, pending));
        m_finished = m_ir.exitFor(Exit::Finished, 0);
        m_entries = m_ir.CreateSwitch(m_ir.function.getArg(2), m_finished);
        for (std::uint32_t index = 0; index < m_plan.plans.size(); ++index) {
            const SegmentPlan& plan = m_plan.plans[index];
            m_starts.push_back(plan.isCompiled  ? m_ir.newBlock()
                               : plan.isReached ? m_ir.exitFor(Exit::Left, index)
                                                : nullptr);
            if (plan.isReached)
                m_entries->addCase(m_ir.getInt32(index), m_starts.back());
        }
        for (m_at = 0; m_at < m_plan.plans.size(); ++m_at)
            if (m_plan.plans[m_at].isCompiled)
                emitSegment(m_plan.segments[m_at], m_plan.plans[m_at]);
    }

private:
    struct Going {
        std::uint32_t target;
        llvm::Value* lanes;
    };

    llvm::Value* field(std::int64_t offset) { return m_ir.load(m_word, m_ir.frame, offset); }

    void emitSegment(const Segment& segment, const SegmentPlan& plan) {
        m_ir.SetInsertPoint(m_starts[m_at]);
        emitStart(segment, plan);
        for (std::uint32_t index = plan.firstStretch; index < plan.endStretch; ++index) {
            const Stretch& stretch = m_plan.stretches[index];
            llvm::BasicBlock* after = m_ir.newBlock();
            if (!stretch.spans.empty()) {
                m_ir.SetInsertPoint(m_ir.CreateBr(m_ir.newBlock())->getSuccessor(0));
                m_entries->addCase(m_ir.getInt32(entryAt(m_plan, index, false)), m_ir.GetInsertBlock());
            }
            if (!stretch.isInterpreted)
                emitStretch(m_ir, stretch, index, m_kernel.counts.empty() ? nullptr : &m_kernel.counts[index]);
            m_ir.CreateBr(stretch.isInterpreted ? m_ir.exitFor(Exit::Interpret, index) : after);
            m_entries->addCase(m_ir.getInt32(entryAt(m_plan, index, true)), after);
            m_ir.SetInsertPoint(after);
        }
        if (segment.end == End::Branch) {
            emitBranch(segment, plan);
        } else if (segment.end == End::Barrier) {
            spreadAll(plan.transfers.front().edges.front());
            m_ir.CreateBr(m_ir.exitFor(Exit::AtBarrier, m_at));
        } else if (segment.end == End::Exit) {
            m_ir.store(m_ir.CreateXor(field(offsetof(Frame, alive)), m_ir.active()), m_ir.frame,
                       offsetof(Frame, alive));
            emitTransfer(plan.transfers.front(), {});
        } else {
            emitTransfer(plan.transfers.front(), {{{segment.next, m_ir.active()}}});
        }
    }

    /// The interpreter runs the trip that may end a go, and a wait that some lanes have yet to reach.
    void emitStart(const Segment& segment, const SegmentPlan& plan) {
        llvm::Value* mayRun = nullptr;
        if (segment.end == End::Barrier || segment.end == End::Collective) {
            if (!plan.pending.empty())
                mayRun = m_ir.CreateICmpEQ(m_ir.active(), field(offsetof(Frame, alive)));
        } else if (segment.end != End::Exit &&
                   (segment.next <= m_at || (segment.end == End::Branch && segment.taken <= m_at))) {
            mayRun = m_ir.CreateICmpULT(field(offsetof(Frame, jumps)), m_ir.getInt32(jumpsForEachGo - 1));
            if (std::ranges::any_of(m_plan.segments, &Segment::polls))
                mayRun = m_ir.CreateAnd(
                    mayRun, m_ir.CreateICmpULT(field(offsetof(Frame, polls)), m_ir.getInt32(pollsBeforeGivingWay - 1)));
        }
        if (mayRun)
            m_ir.require(mayRun, m_ir.exitFor(Exit::Left, m_at));
        if (segment.polls)
            m_ir.addTo(m_ir.getInt32(1), m_ir.frame, offsetof(Frame, polls));
        llvm::Value* counts = m_ir.load(m_ir.getPtrTy(), m_ir.frame, offsetof(Frame, counts));
        const std::int64_t own = m_at * sizeof(SegmentCount);
        m_ir.addTo(m_ir.getInt64(1), counts, own + offsetof(SegmentCount, warps));
        if (!m_kernel.counts.empty()) {
            llvm::Value* threads = m_ir.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, m_ir.active());
            m_ir.addTo(m_ir.CreateZExt(threads, m_ir.getInt64Ty()), counts, own + offsetof(SegmentCount, threads));
        }
    }

    void emitBranch(const Segment& segment, const SegmentPlan& plan) {
        llvm::Value* active = m_ir.active();
        if (plan.transfers.size() == 2) {
            const std::array sides{m_ir.newBlock(), m_ir.newBlock()};
            m_ir.CreateCondBr(m_ir.CreateIsNeg(m_ir.load(m_word, m_ir.registers, segment.operand)), sides[0], sides[1]);
            for (std::size_t side = 0; side < sides.size(); ++side) {
                m_ir.SetInsertPoint(sides[side]);
                emitTransfer(plan.transfers[side], {{{side == 0 ? segment.taken : segment.next, active}}});
            }
        } else if (plan.takenLanes == allLanes || plan.takenLanes == 0U) {
            emitTransfer(plan.transfers.front(), {{{plan.takenLanes == 0U ? segment.next : segment.taken, active}}});
        } else {
            llvm::Value* holds = plan.takenLanes ? m_ir.getInt32(*plan.takenLanes) : lanesWhere(segment.operand);
            llvm::Value* taken = m_ir.CreateAnd(active, holds);
            emitTransfer(plan.transfers.front(),
                         {{{segment.taken, taken}, {segment.next, m_ir.CreateXor(active, taken)}}});
        }
    }

    llvm::Value* lanesWhere(std::uint32_t predicate) {
        llvm::Value* lanes = m_ir.load(m_ir.typeOf(Number::I32, warpSize), m_ir.registers, predicate);
        return m_ir.CreateBitCast(m_ir.CreateIsNeg(lanes), m_word);
    }

    void noteJump(std::span<const Going> going) {
        llvm::Value* back = nullptr;
        for (const auto& [target, lanes] : going)
            if (target <= m_at)
                back = back ? m_ir.CreateOr(back, lanes) : lanes;
        if (!back)
            return;
        llvm::BasicBlock* done = m_ir.newBlock();
        if (going.size() > 1)
            m_ir.require(m_ir.CreateIsNotNull(back), done);
        m_ir.addTo(m_ir.getInt32(1), m_ir.frame, offsetof(Frame, jumps));
        m_ir.store(m_ir.getInt32(m_at), m_ir.frame, offsetof(Frame, jumpSegment));
        m_ir.store(m_ir.active(), m_ir.frame, offsetof(Frame, jumpLanes));
        m_ir.CreateBr(done);
        m_ir.SetInsertPoint(done);
    }

    /// Some lane goes somewhere, so the last edge needs no test, unless the lanes have exited.
    void emitTransfer(const Transfer& transfer, llvm::ArrayRef<Going> going) {
        noteJump(going);
        const std::vector<std::uint32_t>& pending = m_plan.plans[m_at].pending;
        const auto lanesFor = [&](std::uint32_t place) {
            llvm::Value* all =
                std::ranges::binary_search(pending, place) ? m_ir.load(m_word, m_pending, 4 * place) : nullptr;
            for (const auto& [target, lanes] : going)
                if (target == place)
                    all = all ? m_ir.CreateOr(all, lanes) : lanes;
            return all;
        };
        for (const Transfer::Edge& edge : transfer.edges) {
            llvm::Value* lanes = lanesFor(edge.target);
            llvm::BasicBlock* otherwise = nullptr;
            if (going.empty() || &edge != &transfer.edges.back()) {
                llvm::BasicBlock* chosen = m_ir.newBlock();
                otherwise = m_ir.newBlock();
                m_ir.CreateCondBr(m_ir.CreateIsNotNull(lanes), chosen, otherwise);
                m_ir.SetInsertPoint(chosen);
            }
            if (going.size() != 1 || lanes != going.front().lanes)
                m_ir.store(lanes, m_ir.frame, offsetof(Frame, active));
            if (std::ranges::binary_search(pending, edge.target))
                m_ir.store(m_ir.getInt32(0), m_pending, 4 * edge.target);
            for (const Going& later : going)
                if (later.target > edge.target)
                    m_ir.store(lanesFor(later.target), m_pending, 4 * later.target);
            spreadAll(edge);
            m_ir.CreateBr(m_starts[edge.target]);
            if (!otherwise)
                return;
            m_ir.SetInsertPoint(otherwise);
        }
        m_ir.CreateBr(m_finished);
    }

    void spreadAll(const Transfer::Edge& edge) {
        for (const PatternSlot& slot : edge.spread) {
            const Pattern& pattern = m_plan.patterns[slot.pattern];
            const Number type = pattern.width == 64 ? Number::I64 : Number::I32;
            llvm::Value* lanes = m_ir.vectorOf(type, pattern.offsets);
            if (pattern.zeros < pattern.width) {
                llvm::Value* first = m_ir.load(m_ir.typeOf(type), m_ir.registers, slot.offset);
                llvm::Value* root = m_ir.CreateSub(first, m_ir.getIntN(pattern.width, pattern.offsets[0]));
                lanes = m_ir.CreateAdd(m_ir.CreateVectorSplat(warpSize, root), lanes);
            }
            m_ir.store(lanes, m_ir.registers, slot.offset);
        }
    }

    const Kernel& m_kernel;
    const KernelPlan& m_plan;
    Emitter m_ir;
    llvm::Type* m_word;
    llvm::Value* m_pending = nullptr;
    llvm::SwitchInst* m_entries = nullptr;
    llvm::BasicBlock* m_finished = nullptr;
    std::vector<llvm::BasicBlock*> m_starts; ///< Of the segments.
    std::uint32_t m_at = 0;
};

} // namespace

llvm::Function* emitKernel(const Kernel& kernel, llvm::Module& module) {
    llvm::Type* word = llvm::Type::getInt32Ty(module.getContext());
    llvm::Type* pointer = llvm::PointerType::get(module.getContext(), 0);
    llvm::Function* function = llvm::Function::Create(llvm::FunctionType::get(word, {pointer, pointer, word}, false),
                                                      llvm::GlobalValue::ExternalLinkage, "run", module);
    function->setDoesNotThrow();
    function->addParamAttr(1, llvm::Attribute::NoAlias);
    KernelEmitter(kernel, *function).emit();
    return function;
}

} // namespace leeway::emulator::jit
