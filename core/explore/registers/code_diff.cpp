#include "core/explore/registers/code_diff.h"

#include <algorithm>
#include <deque>

namespace leeway {
namespace {

std::string_view opcodeOf(const KernelAnalysis::Instruction& instruction) {
    std::string_view text = instruction.text;
    if (text.starts_with('@'))
        text.remove_prefix(text.find(' ') + 1);
    return text.substr(0, text.find(' '));
}

} // namespace

std::vector<DiffLine> diffCode(const KernelAnalysis& exact, const KernelAnalysis& variant) {
    const auto keyOf = [](const KernelAnalysis::Instruction& instruction) {
        return std::pair(opcodeOf(instruction), instruction.source.empty() ? 0 : instruction.source.front().line);
    };
    std::map<std::pair<std::string_view, int>, std::deque<int>> unpaired;
    std::vector<DiffLine> kept;
    for (int at = 0; at < std::ssize(variant.instructions); ++at) {
        unpaired[keyOf(variant.instructions[at])].push_back(at);
        kept.push_back({.variant = at});
    }
    // One that is removed stays behind the one that it followed.
    std::vector<std::vector<DiffLine>> removedBefore(kept.size() + 1);
    for (int at = 0, place = 0; at < std::ssize(exact.instructions); ++at) {
        if (std::deque<int>& same = unpaired[keyOf(exact.instructions[at])]; same.empty()) {
            removedBefore[place].push_back({.exact = at});
        } else {
            kept[same.front()].exact = at;
            place = same.front() + 1;
            same.pop_front();
        }
    }
    std::vector<DiffLine> lines = std::move(removedBefore.front());
    for (std::size_t at = 0; at < kept.size(); ++at) {
        lines.push_back(kept[at]);
        lines.insert(lines.end(), removedBefore[at + 1].begin(), removedBefore[at + 1].end());
    }
    return lines;
}

std::vector<std::pair<std::string, int>> mnemonicChanges(const KernelAnalysis& exact, const KernelAnalysis& variant) {
    std::map<std::string, int> gained;
    for (const auto& [code, sign] : {std::pair(&exact, -1), std::pair(&variant, 1)})
        for (const KernelAnalysis::Instruction& instruction : code->instructions) {
            const std::string_view opcode = opcodeOf(instruction);
            gained[std::string(opcode.substr(0, opcode.find('.')))] += sign;
        }
    std::erase_if(gained, [](const auto& entry) { return entry.second == 0; });
    std::vector<std::pair<std::string, int>> changes(gained.begin(), gained.end());
    std::ranges::stable_sort(changes, std::greater(), [](const auto& change) { return std::abs(change.second); });
    return changes;
}

} // namespace leeway
