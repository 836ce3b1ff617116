// A stretch becomes three parts: what is done once for the warp, with all the checks; a loop over chunks of its lanes,
// whose values fit the processor's registers; and the effects that happen once.

#include "gpu-backends/emulator/jit/llvm/emitter.h"
#include "gpu-backends/emulator/jit/plan/spans.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>

#include <algorithm>

namespace leeway::emulator::jit {
namespace {

using Role = Node::Role;

/// Up to so many nodes that vary are cheaper to repeat than to loop over.
constexpr int mostUnrolled = 6;
constexpr std::size_t mostPrefetches = 20;
constexpr int cacheLineBytes = 64;

/// Whether each chunk's distances are those of the one before it, plus one step.
bool repeatsEvery(const Offsets& distances, int lanes) {
    for (int lane = lanes; lane < warpSize; ++lane)
        if (distances[lane] - distances[lane - lanes] != distances[lanes] - distances[0])
            return false;
    return true;
}

/// Distances that lie a cache line or more apart, and leave no access as far from one.
std::vector<std::int64_t> linesOf(const Span& span) {
    std::vector<std::int64_t> all;
    for (const Span::Access& access : span.accesses)
        all.insert(all.end(), access.distances.begin(), access.distances.end());
    std::ranges::sort(all);
    std::vector<std::int64_t> lines;
    for (const std::int64_t distance : all)
        if (lines.empty() || distance - lines.back() >= cacheLineBytes)
            lines.push_back(distance);
    return lines;
}

int chunkLanesOf(const Stretch& stretch) {
    const auto works = [](const Node& node) { return node.isInLoop && !node.is(Primitive::Reinterpret); };
    const auto count = std::ranges::count_if(stretch.nodes, works);
    int lanes = count <= mostUnrolled ? warpSize : count <= 6 * mostUnrolled ? 2 * groupLanes : groupLanes;
    const auto fits = [&](const Node& node) {
        return (node.role != Role::Load && node.role != Role::Store) || repeatsEvery(stretch.tables[node.bits], lanes);
    };
    while (!std::ranges::all_of(stretch.nodes, fits))
        lanes *= 2;
    return lanes;
}

class StretchEmitter {
public:
    StretchEmitter(Emitter& emitter, const Stretch& stretch, std::uint32_t index, const SpanCounts* counts)
        : m_ir(emitter), m_stretch(stretch), m_nodes(stretch.nodes), m_index(index), m_counts(counts),
          m_once(m_nodes.size()), m_inChunk(m_nodes.size()) {}

    void emit() {
        m_active = m_ir.active();
        m_chunk = m_ir.getInt64(0);
        for (NodeId id = 0; id < m_nodes.size(); ++id)
            if (!m_nodes[id].varies && m_nodes[id].role < Role::Store)
                m_once[id] = computeOnce(m_nodes[id]);
        check();
        if (std::ranges::any_of(m_nodes, &Node::isInLoop))
            emitChunks();
        for (const Node& node : m_nodes) {
            if (!node.varies && node.role == Role::Write)
                m_ir.store(m_once[node.operands[0]], m_ir.registers, static_cast<std::int64_t>(node.bits));
            else if (!node.varies && node.role == Role::Store)
                storeOne(node, m_once[node.operands[1]], m_once[node.operands[0]], distanceOf(node, 0));
        }
        const auto isGlobalStore = [](const Span& span) { return span.isStore && span.space == ptx::Space::Global; };
        if (std::ranges::any_of(m_stretch.spans, isGlobalStore))
            m_ir.store(m_ir.getInt32(1), m_ir.frame, offsetof(Frame, hasStored));
        if (m_counts)
            emitCounting(m_ir, *m_counts);
    }

private:
    [[nodiscard]] std::int64_t distanceOf(const Node& access, int lane) const {
        return static_cast<std::int64_t>(m_stretch.tables[access.bits][lane]);
    }

    template <typename OperandOf>
    llvm::Value* calculate(const Node& node, int lanes, OperandOf operandOf) {
        std::array<llvm::Value*, 3> operands{};
        const auto used = std::span(operands).first(arityOf(node.primitive));
        std::ranges::transform(std::span(node.operands).first(used.size()), used.begin(), operandOf);
        return m_ir.apply(node.primitive, m_ir.typeOf(node.type, lanes), used);
    }

    llvm::Value* computeOnce(const Node& node) {
        llvm::Type* type = m_ir.typeOf(node.type);
        const auto offset = static_cast<std::int64_t>(node.bits);
        switch (node.role) {
        case Role::Read: return m_ir.load(type, m_ir.registers, offset);
        case Role::Parameter:
            return m_ir.load(type, m_ir.load(m_ir.getPtrTy(), m_ir.frame, offsetof(Frame, parameters)), offset);
        case Role::Assume: demand(m_assumed, m_once[node.operands[0]]); return nullptr;
        case Role::Match: return match(node);
        case Role::Locate: return locate(node.bits, m_once[node.operands[0]]);
        case Role::Load: check(); return loadOne(node, m_once[node.operands[0]], distanceOf(node, 0));
        default: break;
        }
        if (node.is(Primitive::Constant))
            return m_ir.CreateBitCast(m_ir.getIntN(widthOf(node.type), node.bits), type);
        return calculate(node, 1, [&](NodeId id) { return m_once[id]; });
    }

    void demand(llvm::Value*& all, llvm::Value* condition) { all = all ? m_ir.CreateAnd(all, condition) : condition; }

    /// A wrong assumption may be why an address is wrong, so assumptions come first.
    void check() {
        if (m_assumed)
            m_ir.require(std::exchange(m_assumed, nullptr), m_ir.exitFor(Exit::Misjudged, m_index));
        if (m_allowed) {
            m_refused = m_refused ? m_refused : m_ir.exitFor(Exit::Interpret, m_index);
            m_ir.require(std::exchange(m_allowed, nullptr), m_refused);
        }
    }

    llvm::Value* match(const Node& node) {
        const Offsets& table = m_stretch.tables[node.bits];
        llvm::Value* lanes = lanesOf(node.operands[0]);
        // If lane 0 is inactive it may hold anything, and the match then fails.
        llvm::Value* root = m_ir.CreateExtractElement(lanes, std::uint64_t{0});
        llvm::Value* expected = m_ir.CreateAdd(m_ir.CreateVectorSplat(warpSize, root), m_ir.vectorOf(node.type, table));
        llvm::Value* wrong = m_ir.CreateBitCast(m_ir.CreateICmpNE(lanes, expected), m_ir.getInt32Ty());
        demand(m_assumed, m_ir.CreateIsNull(m_ir.CreateAnd(wrong, m_active)));
        return root;
    }

    /// Where a span's origin is in the host's memory. It may be used after the next `check`.
    llvm::Value* locate(std::size_t index, llvm::Value* origin) {
        const Span& span = m_stretch.spans[index];
        llvm::Type* word = m_ir.getInt64Ty();
        llvm::Value* window = m_ir.window(m_stretch.firstSpan + index);
        llvm::Value* address = m_ir.CreateZExt(origin, word);
        m_ir.store(address, window, offsetof(Window, origin));
        // The window counts aligned origins, and rotating makes any other a large number.
        llvm::Value* from = m_ir.CreateSub(address, m_ir.load(word, window, offsetof(Window, first)));
        llvm::Value* place = m_ir.CreateIntrinsic(llvm::Intrinsic::fshr, {word},
                                                  {from, from, m_ir.getInt64(std::countr_zero(span.alignment))});
        demand(m_allowed, m_ir.CreateICmpULT(place, m_ir.load(word, window, offsetof(Window, count))));
        if (span.needsAllLanes)
            demand(m_allowed, m_ir.CreateICmpEQ(m_active, m_ir.getInt32(allLanes)));
        llvm::Value* host = m_ir.CreateAdd(address, m_ir.load(word, window, offsetof(Window, toHost)));
        if (span.space == ptx::Space::Local)
            return m_ir.CreatePtrAdd(m_ir.registers, host);
        host = m_ir.CreateIntToPtr(host, m_ir.getPtrTy());
        if (span.space == ptx::Space::Global)
            prefetch(index, address, host);
        return host;
    }

    /// A warp does too much between its accesses for the processor to look ahead to the next, so that is done for it:
    /// a span is expected to move on as it has since this warp, or the one in its place in the last block, was here.
    void prefetch(std::size_t index, llvm::Value* address, llvm::Value* host) {
        const Span& span = m_stretch.spans[index];
        const std::vector<std::int64_t> lines = linesOf(span);
        const auto& distances = span.accesses.front().distances;
        if ((lines.size() == 1 && distances.front() == distances.back()) || lines.size() > mostPrefetches)
            return;
        llvm::Value* last = m_ir.at(m_ir.load(m_ir.getPtrTy(), m_ir.frame, offsetof(Frame, lastOrigins)),
                                    8 * (m_stretch.firstSpan + index));
        llvm::Value* step = m_ir.CreateSub(address, m_ir.load(m_ir.getInt64Ty(), last));
        m_ir.store(address, last);
        llvm::Value* ahead = m_ir.CreatePtrAdd(host, m_ir.CreateShl(step, 1));
        for (const std::int64_t line : lines)
            m_ir.CreateIntrinsic(llvm::Intrinsic::prefetch, {m_ir.getPtrTy()},
                                 {m_ir.at(ahead, line), m_ir.getInt32(0), m_ir.getInt32(3), m_ir.getInt32(1)});
    }

    llvm::Value* loadOne(const Node& load, llvm::Value* base, std::int64_t distance) {
        return m_ir.CreateZExt(m_ir.load(m_ir.getIntNTy(8 * load.bytes), base, distance), m_ir.typeOf(load.type));
    }

    void storeOne(const Node& store, llvm::Value* value, llvm::Value* base, std::int64_t distance) {
        m_ir.store(m_ir.CreateTrunc(value, m_ir.getIntNTy(8 * store.bytes)), base, distance);
    }

    void emitChunks() {
        m_lanes = chunkLanesOf(m_stretch);
        std::ranges::fill(m_inChunk, nullptr);
        llvm::PHINode* counter = nullptr;
        if (m_lanes < warpSize) {
            llvm::BasicBlock* before = m_ir.GetInsertBlock();
            m_ir.SetInsertPoint(m_ir.CreateBr(m_ir.newBlock())->getSuccessor(0));
            counter = m_ir.CreatePHI(m_ir.getInt64Ty(), 2);
            counter->addIncoming(std::exchange(m_chunk, counter), before);
        }
        for (NodeId id = 0; id < m_nodes.size(); ++id)
            if (m_nodes[id].isInLoop)
                m_inChunk[id] = computeInChunk(m_nodes[id]);
        if (counter) {
            llvm::Value* next = m_ir.CreateAdd(counter, m_ir.getInt64(1));
            counter->addIncoming(next, m_ir.GetInsertBlock());
            llvm::BasicBlock* after = m_ir.newBlock();
            m_ir.CreateCondBr(m_ir.CreateICmpEQ(next, m_ir.getInt64(warpSize / m_lanes)), after, counter->getParent());
            m_ir.SetInsertPoint(after);
        }
    }

    llvm::Value* chunkOf(llvm::Value* base, std::int64_t bytesForEach) {
        return m_ir.CreatePtrAdd(base, m_ir.CreateMul(m_chunk, m_ir.getInt64(bytesForEach)));
    }

    llvm::Value* chunkOf(const Node& access) {
        return chunkOf(m_once[access.operands[0]], distanceOf(access, m_lanes % warpSize) - distanceOf(access, 0));
    }

    /// A uniform load is done again, since a broadcast from memory is free and a register to keep it in is not.
    llvm::Value* lanesOf(NodeId id) {
        const Node& node = m_nodes[id];
        if (m_inChunk[id])
            return m_inChunk[id];
        if (node.varies)
            return m_inChunk[id] = computeInChunk(node);
        if (node.is(Primitive::Reinterpret))
            return m_inChunk[id] = m_ir.CreateBitCast(lanesOf(node.operands[0]), m_ir.typeOf(node.type, m_lanes));
        llvm::Value* one =
            node.role == Role::Load ? loadOne(node, m_once[node.operands[0]], distanceOf(node, 0)) : m_once[id];
        return m_inChunk[id] = m_ir.CreateVectorSplat(m_lanes, one);
    }

    llvm::Value* computeInChunk(const Node& node) {
        llvm::Type* type = m_ir.typeOf(node.type, m_lanes);
        const int chunkBytes = m_lanes * widthOf(node.type) / 8;
        const auto offset = static_cast<std::int64_t>(node.bits);
        switch (node.role) {
        case Role::Read: return m_ir.load(type, chunkOf(m_ir.registers, chunkBytes), offset);
        case Role::Write:
            // Were a blend's store not volatile, it would become a masked one, which is far slower on some processors.
            m_ir.store(lanesOf(node.operands[0]), chunkOf(m_ir.registers, chunkBytes), offset)
                ->setVolatile(m_nodes[node.operands[0]].is(Primitive::Pick));
            return nullptr;
        case Role::Table: return tableOf(node.type, m_stretch.tables[node.bits]);
        case Role::Active: return activeLanes();
        case Role::Load: check(); return m_ir.CreateZExt(loadLanes(node), type);
        case Role::Store: storeLanes(node); return nullptr;
        default: return calculate(node, m_lanes, [&](NodeId id) { return lanesOf(id); });
        }
    }

    llvm::Value* tableOf(Number type, const Offsets& table) {
        if (std::equal(table.begin() + m_lanes, table.end(), table.begin()))
            return m_ir.vectorOf(type, std::span(table).first(m_lanes));
        llvm::Constant* all = m_ir.vectorOf(type, table);
        auto* stored = new llvm::GlobalVariable(*m_ir.function.getParent(), all->getType(), true,
                                                llvm::GlobalValue::PrivateLinkage, all);
        stored->setAlignment(llvm::Align(64));
        return m_ir.load(m_ir.typeOf(type, m_lanes), chunkOf(stored, m_lanes * widthOf(type) / 8));
    }

    llvm::Value* activeLanes() {
        Offsets bits{};
        std::ranges::copy(laneBits, bits.begin());
        llvm::Value* own = tableOf(Number::I32, bits);
        return m_ir.CreateICmpEQ(m_ir.CreateAnd(m_ir.CreateVectorSplat(m_lanes, m_active), own), own);
    }

    /// Inactive lanes load too: their addresses have been checked.
    llvm::Value* loadLanes(const Node& load) {
        llvm::Type* element = m_ir.getIntNTy(8 * load.bytes);
        auto* type = llvm::FixedVectorType::get(element, groupLanes);
        llvm::Value* base = chunkOf(load);
        llvm::SmallVector<llvm::Value*, 4> groups;
        for (int first = 0; first < m_lanes; first += groupLanes) {
            const std::int64_t start = distanceOf(load, first);
            bool isSame = true;
            bool follows = true;
            for (int lane = 0; lane < groupLanes; ++lane) {
                isSame &= distanceOf(load, first + lane) == start;
                follows &= distanceOf(load, first + lane) == start + lane * load.bytes;
            }
            llvm::Value* group = follows  ? m_ir.load(type, base, start)
                                 : isSame ? m_ir.CreateVectorSplat(groupLanes, m_ir.load(element, base, start))
                                          : llvm::PoisonValue::get(type);
            for (int lane = 0; !follows && !isSame && lane < groupLanes; ++lane)
                group = m_ir.CreateInsertElement(group, m_ir.load(element, base, distanceOf(load, first + lane)), lane);
            groups.push_back(group);
        }
        return groups.size() == 1 ? groups.front() : llvm::concatenateVectors(m_ir, groups);
    }

    void storeLanes(const Node& store) {
        llvm::Value* base = chunkOf(store);
        llvm::Value* values = lanesOf(store.operands[1]);
        if (!isContiguous(m_stretch.tables[store.bits], store.bytes)) {
            for (int lane = 0; lane < m_lanes; ++lane)
                storeOne(store, m_ir.CreateExtractElement(values, lane), base, distanceOf(store, lane));
            return;
        }
        values = m_ir.CreateTrunc(values, llvm::FixedVectorType::get(m_ir.getIntNTy(8 * store.bytes), m_lanes));
        const auto groupOf = [&](llvm::Value* lanes, int first) {
            return m_ir.CreateShuffleVector(lanes, llvm::createSequentialMask(first, groupLanes, 0));
        };
        llvm::BasicBlock* partial = m_ir.newBlock();
        llvm::BasicBlock* done = m_ir.newBlock();
        m_ir.require(m_ir.CreateICmpEQ(m_active, m_ir.getInt32(allLanes)), partial);
        for (int first = 0; first < m_lanes; first += groupLanes)
            m_ir.store(groupOf(values, first), base, distanceOf(store, first));
        m_ir.CreateBr(done);
        m_ir.SetInsertPoint(partial);
        llvm::Value* active = activeLanes();
        for (int first = 0; first < m_lanes; first += groupLanes)
            m_ir.CreateMaskedStore(groupOf(values, first), m_ir.at(base, distanceOf(store, first)), llvm::Align(1),
                                   groupOf(active, first));
        m_ir.CreateBr(done);
        m_ir.SetInsertPoint(done);
    }

    Emitter& m_ir;
    const Stretch& m_stretch;
    const std::vector<Node>& m_nodes;
    std::uint32_t m_index;
    const SpanCounts* m_counts;
    int m_lanes = warpSize; ///< In a chunk. What a `Match` needs is computed for all at once, before the loop.
    std::vector<llvm::Value*> m_once;
    std::vector<llvm::Value*> m_inChunk;
    llvm::Value* m_assumed = nullptr; ///< Since the last check, as is the next.
    llvm::Value* m_allowed = nullptr;
    llvm::BasicBlock* m_refused = nullptr;
    llvm::Value* m_active = nullptr;
    llvm::Value* m_chunk = nullptr;
};

} // namespace

void emitStretch(Emitter& emitter, const Stretch& stretch, std::uint32_t index, const SpanCounts* counts) {
    StretchEmitter(emitter, stretch, index, counts).emit();
}

} // namespace leeway::emulator::jit
