#include "core/explore/registers/holders.h"

#include <algorithm>

namespace leeway {

std::string_view nameOf(Holder::Kind kind) {
    switch (kind) {
    case Holder::Kind::Variable: return "variable";
    case Holder::Kind::Temporary: return "temporary";
    case Holder::Kind::Address: return "address";
    case Holder::Kind::Index: break;
    }
    return "index";
}

std::optional<int> HeldCode::loopAt(int instruction) const {
    const auto block = std::ranges::upper_bound(analysis.blocks, instruction, {}, &KernelAnalysis::Block::end);
    return block == analysis.blocks.end() ? std::nullopt : block->loop;
}

std::vector<Share> sharesAt(const HeldCode& code, int instruction) {
    std::map<int, Share> byHolder;
    for (int i = 0; i < std::ssize(code.tenures); ++i) {
        const HeldCode::Tenure& tenure = code.tenures[i];
        const auto range = std::ranges::lower_bound(tenure.live, instruction, {}, &KernelAnalysis::Range::end);
        if (range == tenure.live.end() || range->begin > instruction)
            continue;
        const double part = static_cast<double>(tenure.words) / static_cast<double>(tenure.holders.size());
        for (const int holder : tenure.holders) {
            Share& share = byHolder[holder];
            share.holder = holder;
            share.registers += part;
            share.floatRegisters += tenure.isFloat ? part : 0;
            share.tenures.push_back(i);
        }
    }
    std::vector<Share> shares;
    shares.reserve(byHolder.size());
    for (auto& [holder, share] : byHolder)
        shares.push_back(std::move(share));
    std::ranges::stable_sort(shares, std::greater(), &Share::registers);
    return shares;
}

Coverage coverageAtPeak(const KernelRegisters& kernel, const HeldCode& code) {
    Coverage coverage;
    for (const Share& share : sharesAt(code, code.peak)) {
        const Holder& holder = kernel.holders[share.holder];
        coverage.floatRegisters += share.floatRegisters;
        coverage.named += holder.kind == Holder::Kind::Variable ? share.floatRegisters : 0;
        coverage.tied += holder.name.empty() ? 0 : share.floatRegisters;
    }
    return coverage;
}

} // namespace leeway
