#include "core/ptx/cfg.h"

#include <algorithm>
#include <set>

namespace leeway::ptx {
namespace {

bool endsBlock(const Instruction& instruction) {
    constexpr std::array<std::string_view, 5> jumps{"bra", "brx", "ret", "exit", "trap"};
    return std::ranges::count(jumps, instruction.mnemonic()) > 0;
}

void findBlocks(const Function& function, Cfg& cfg) {
    const int count = static_cast<int>(function.instructions.size());
    std::set<int> starts{0};
    for (int i = 0; i < count; ++i) {
        for (const int target : branchTargets(function, function.instructions[i]))
            starts.insert(target);
        if (endsBlock(function.instructions[i]) && i + 1 < count)
            starts.insert(i + 1);
    }
    for (const int start : starts) {
        if (!cfg.blocks.empty())
            cfg.blocks.back().end = start;
        cfg.blocks.push_back({.begin = start, .end = count});
    }
    // A debug build has other labels at the same places, so a block takes the name that a branch uses.
    for (const Instruction& instruction : function.instructions) {
        if (instruction.mnemonic() == "bra") {
            const Label& label = function.labels[instruction.operands.back().index];
            cfg.blocks[cfg.blockAt(static_cast<int>(label.instruction))].label = label.name;
        }
    }
}

void findEdges(const Function& function, Cfg& cfg) {
    const int count = static_cast<int>(cfg.blocks.size());
    for (int from = 0; from < count; ++from) {
        Cfg::Block& block = cfg.blocks[from];
        if (block.begin == block.end)
            continue;
        const Instruction& last = function.instructions[block.end - 1];
        std::set<int> successors;
        if (fallsThrough(last) && from + 1 < count)
            successors.insert(from + 1);
        for (const int target : branchTargets(function, last))
            successors.insert(cfg.blockAt(target));
        block.successors.assign(successors.begin(), successors.end());
        for (const int to : successors)
            cfg.blocks[to].predecessors.push_back(from);
    }
}

/// Later successors are visited first, which keeps the order close to that of the text.
void orderBlocks(Cfg& cfg) {
    std::vector<bool> seen(cfg.blocks.size());
    std::vector<std::pair<int, std::size_t>> path{{0, cfg.blocks[0].successors.size()}};
    seen[0] = true;
    while (!path.empty()) {
        auto& [block, left] = path.back();
        if (left == 0) {
            cfg.reversePostOrder.push_back(block);
            path.pop_back();
        } else if (const int next = cfg.blocks[block].successors[--left]; !seen[next]) {
            seen[next] = true;
            path.emplace_back(next, cfg.blocks[next].successors.size());
        }
    }
    std::ranges::reverse(cfg.reversePostOrder);
}

/// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
void findDominators(Cfg& cfg) {
    std::vector<std::size_t> rank(cfg.blocks.size());
    for (std::size_t i = 0; i < cfg.reversePostOrder.size(); ++i)
        rank[cfg.reversePostOrder[i]] = i;
    const auto meet = [&](int a, int b) {
        while (a != b) {
            int& later = rank[a] > rank[b] ? a : b;
            later = *cfg.blocks[later].dominator;
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (const int index : std::span(cfg.reversePostOrder).subspan(1)) {
            std::optional<int> common;
            for (const int from : cfg.blocks[index].predecessors)
                if (from == 0 || cfg.blocks[from].dominator)
                    common = meet(from, common.value_or(from));
            changed |= common != cfg.blocks[index].dominator;
            cfg.blocks[index].dominator = common;
        }
    }
}

void findLoops(Cfg& cfg) {
    for (const int header : cfg.reversePostOrder) {
        Cfg::Loop loop{.header = header, .parent = cfg.blocks[header].loop};
        std::ranges::copy_if(cfg.blocks[header].predecessors, std::back_inserter(loop.latches),
                             [&](int from) { return cfg.dominates(header, from); });
        if (loop.latches.empty())
            continue;
        std::set<int> body{header};
        for (std::vector<int> pending = loop.latches; !pending.empty();) {
            const int block = pending.back();
            pending.pop_back();
            if (cfg.blocks[block].dominator && body.insert(block).second)
                std::ranges::copy(cfg.blocks[block].predecessors, std::back_inserter(pending));
        }
        loop.blocks.assign(body.begin(), body.end());
        loop.depth = loop.parent ? cfg.loops[*loop.parent].depth + 1 : 1;
        for (const int block : body)
            cfg.blocks[block].loop = static_cast<int>(cfg.loops.size());
        cfg.loops.push_back(std::move(loop));
    }
}

} // namespace

int Cfg::blockAt(int instruction) const {
    return static_cast<int>(std::ranges::upper_bound(blocks, instruction, {}, &Block::begin) - blocks.begin()) - 1;
}

bool Cfg::dominates(int dominator, int block) const {
    std::optional<int> at = block;
    while (at && *at != dominator)
        at = blocks[*at].dominator;
    return at.has_value();
}

std::vector<int> branchTargets(const Function& function, const Instruction& instruction) {
    std::vector<int> targets;
    if (instruction.mnemonic() == "bra")
        targets.push_back(static_cast<int>(function.labels[instruction.operands.back().index].instruction));
    else if (instruction.mnemonic() == "brx")
        for (const std::uint32_t label : function.labels[instruction.operands.back().index].targets)
            targets.push_back(static_cast<int>(function.labels[label].instruction));
    return targets;
}

bool fallsThrough(const Instruction& instruction) {
    return instruction.guard || !endsBlock(instruction);
}

Cfg buildCfg(const Function& function) {
    Cfg cfg;
    findBlocks(function, cfg);
    findEdges(function, cfg);
    orderBlocks(cfg);
    findDominators(cfg);
    findLoops(cfg);
    return cfg;
}

} // namespace leeway::ptx
