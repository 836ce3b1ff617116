#include "core/ptx/values.h"

#include <algorithm>
#include <utility>

namespace leeway::ptx {
namespace {

constexpr int undefined = Values::undefined;

struct Mention {
    int instruction = 0;
    int position = 0;
    bool isWrite = false;
};

/// Follows one register through the blocks that name it or that it is live in, and through no others.
class RegisterWalk {
public:
    RegisterWalk(std::span<const Step> steps, std::span<const Cfg::Block> blocks, std::span<const int> blockOf,
                 std::span<const Mention> mentions)
        : m_steps(steps), m_blocks(blocks) {
        for (const Mention& mention : mentions) {
            Passage& passage = m_passages[blockOf[mention.instruction]];
            passage.mentions.push_back(mention);
            passage.isLiveIn |= !passage.isOverwritten && !mention.isWrite;
            passage.isOverwritten |= mention.isWrite && !steps[mention.instruction].isConditional;
        }
    }

    void addTo(Values& result, std::uint32_t reg) {
        spreadLiveness();
        addWrites(result, reg);
        addJoins(result, reg);
        for (const auto& [block, passage] : m_passages)
            addRanges(result, m_blocks[block], passage);
    }

private:
    struct Passage {
        std::vector<Mention> mentions; ///< An instruction's reads come before its writes.
        bool isOverwritten = false;
        bool isLiveIn = false;
        bool isLiveOut = false;
        int entering = undefined;
        int lastWritten = undefined;
        bool joins = false;
    };

    void spreadLiveness() {
        std::vector<int> pending;
        for (const auto& [block, passage] : m_passages)
            if (passage.isLiveIn)
                pending.push_back(block);
        while (!pending.empty()) {
            const int block = pending.back();
            pending.pop_back();
            for (const int from : m_blocks[block].predecessors) {
                Passage& before = m_passages[from];
                before.isLiveOut = true;
                if (!before.isOverwritten && !std::exchange(before.isLiveIn, true))
                    pending.push_back(from);
            }
        }
    }

    void addWrites(Values& result, std::uint32_t reg) {
        for (auto& [block, passage] : m_passages)
            for (const Mention& mention : passage.mentions)
                if (mention.isWrite) {
                    passage.lastWritten = static_cast<int>(result.values.size());
                    result.written[mention.instruction][mention.position] = passage.lastWritten;
                    result.values.push_back({.reg = reg, .at = mention.instruction});
                }
    }

    [[nodiscard]] std::vector<int> arrivingAt(int block) const {
        std::vector<int> arriving;
        for (const int from : m_blocks[block].predecessors) {
            const Passage& before = m_passages.at(from);
            const int value = before.lastWritten != undefined ? before.lastWritten : before.entering;
            if (value != undefined && std::ranges::count(arriving, value) == 0)
                arriving.push_back(value);
        }
        return arriving;
    }

    /// Every block starts with a join of its own, and one at which a single value arrives gives way to that value.
    void addJoins(Values& result, std::uint32_t reg) {
        int provisional = undefined;
        for (auto& [block, passage] : m_passages) {
            passage.joins = passage.isLiveIn;
            if (passage.joins)
                passage.entering = --provisional;
        }
        for (bool changed = true; changed;) {
            changed = false;
            for (auto& [block, passage] : m_passages) {
                if (!passage.joins)
                    continue;
                std::vector<int> arriving = arrivingAt(block);
                std::erase(arriving, passage.entering);
                if (arriving.size() > 1)
                    continue;
                replace(passage.entering, arriving.empty() ? undefined : arriving.front());
                passage.joins = false;
                changed = true;
            }
        }
        for (auto& [block, passage] : m_passages)
            if (passage.joins) {
                replace(passage.entering, static_cast<int>(result.values.size()));
                result.values.push_back({.reg = reg, .at = m_blocks[block].begin, .isJoin = true});
            }
        for (const auto& [block, passage] : m_passages)
            if (passage.joins) {
                result.values[passage.entering].joined = arrivingAt(block);
                std::erase(result.values[passage.entering].joined, passage.entering);
            }
    }

    void replace(int value, int by) {
        for (auto& [block, passage] : m_passages)
            if (passage.entering == value)
                passage.entering = by;
    }

    static void extend(Values& result, int value, int begin, int end) {
        if (value == undefined || end < begin)
            return;
        std::vector<Liveness::Range>& live = result.values[value].live;
        if (live.empty() || live.back().end + 1 < begin)
            live.push_back({begin, end});
        live.back().end = std::max(live.back().end, end);
    }

    void addRanges(Values& result, const Cfg::Block& block, const Passage& passage) const {
        // Whether each mention leaves a value that is read later.
        std::vector<bool> isNeeded(passage.mentions.size());
        bool needed = passage.isLiveOut;
        for (std::size_t i = passage.mentions.size(); i-- > 0;) {
            isNeeded[i] = needed;
            const Mention& mention = passage.mentions[i];
            needed = !mention.isWrite || (needed && m_steps[mention.instruction].isConditional);
        }
        int value = passage.entering;
        int since = block.begin;
        for (std::size_t i = 0; i < passage.mentions.size(); ++i) {
            const auto [instruction, position, isWrite] = passage.mentions[i];
            const bool survives = isWrite && isNeeded[i] && m_steps[instruction].isConditional;
            if (value != undefined && (!isWrite || survives))
                extend(result, value, since, instruction - 1);
            if (isWrite) {
                const int old = std::exchange(value, result.written[instruction][position]);
                since = instruction;
                if (survives && old != undefined)
                    result.values[value].joined.push_back(old);
            } else if (value != undefined) {
                result.read[instruction][position] = value;
                result.values[value].reads.push_back(instruction);
            }
        }
        if (passage.isLiveOut)
            extend(result, value, since, block.end - 1);
    }

    std::span<const Step> m_steps;
    std::span<const Cfg::Block> m_blocks;
    std::map<int, Passage> m_passages;
};

} // namespace

Values findValues(std::span<const Step> steps, std::span<const Cfg::Block> blocks) {
    std::vector<int> blockOf(steps.size());
    for (int block = 0; block < std::ssize(blocks); ++block)
        std::fill(blockOf.begin() + blocks[block].begin, blockOf.begin() + blocks[block].end, block);
    Values result;
    std::map<std::uint32_t, std::vector<Mention>> mentions;
    for (int i = 0; i < std::ssize(steps); ++i) {
        const RegisterUse& use = steps[i].use;
        for (int position = 0; position < std::ssize(use.reads); ++position)
            mentions[use.reads[position]].push_back({i, position, false});
        for (int position = 0; position < std::ssize(use.writes); ++position)
            mentions[use.writes[position]].push_back({i, position, true});
        result.read.emplace_back(use.reads.size(), undefined);
        result.written.emplace_back(use.writes.size(), undefined);
    }
    for (const auto& [reg, ofRegister] : mentions)
        RegisterWalk(steps, blocks, blockOf, ofRegister).addTo(result, reg);
    return result;
}

} // namespace leeway::ptx
