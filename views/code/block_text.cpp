#include "views/code/block_text.h"

#include "core/advice/units.h"
#include "views/common/wording.h"

#include <set>

namespace leeway::views {

namespace {

constexpr int instructionsAtEachEnd = 2;
constexpr int longestInstruction = 38;

QString abridged(const std::string& instruction) {
    const QString text = qs(instruction).simplified();
    return text.size() > longestInstruction ? text.left(longestInstruction - 1) + "…" : text;
}

QStringList functionsOf(const HeldCode& code, const KernelAnalysis::Block& block) {
    std::set<std::string> called;
    for (const HeldCode::Call& call : code.calls)
        if (block.begin <= call.instruction && call.instruction < block.end)
            called.insert(call.callee);
    std::set<std::string> inlined(code.inlinedFrom.begin() + block.begin, code.inlinedFrom.begin() + block.end);
    inlined.erase("");
    QStringList lines;
    for (const auto& [verb, names] : {std::pair("calls ", &called), std::pair("inlines ", &inlined)}) {
        std::string listed;
        for (const std::string& name : *names)
            listed += (listed.empty() ? "" : ", ") + name;
        if (!listed.empty())
            lines << verb + abridged(listed);
    }
    return lines;
}

} // namespace

QString blockName(const KernelAnalysis& analysis, int block) {
    const std::string& label = analysis.blocks[block].label;
    return !label.empty() ? qs(label) : block == 0 ? "entry" : QString("block %1").arg(block);
}

BlockText describeBlock(const KernelAnalysis& analysis, const HeldCode* code, int block) {
    const KernelAnalysis::Block& own = analysis.blocks[block];
    const int count = own.end - own.begin;
    BlockText text{.title = blockName(analysis, block)};
    if (own.loop && analysis.loops[*own.loop].header == block) {
        const int line = analysis.loops[*own.loop].source.line;
        text.title += line > 0 ? QString("  ↻ loop at line %1").arg(line) : "  ↻ loop";
    }

    if (code)
        text.functions = functionsOf(*code, own);

    std::set<int> lines;
    int peak = 0;
    for (int index = own.begin; index < own.end; ++index) {
        const KernelAnalysis::Instruction& instruction = analysis.instructions[index];
        peak = std::max(peak, instruction.liveRegisters);
        if (!instruction.source.empty())
            lines.insert(instruction.source.back().line);
        const int fromEnd = std::min(index - own.begin, own.end - 1 - index);
        if (fromEnd < instructionsAtEachEnd || count <= 2 * instructionsAtEachEnd + 1)
            text.instructions << abridged(instruction.text);
        else if (index - own.begin == instructionsAtEachEnd)
            text.instructions << "⋮";
    }
    text.summary = counted(count, "instruction") + QString(" · %1 live").arg(peak);
    if (lines.size() == 1)
        text.summary += QString(" · line %1").arg(*lines.begin());
    else if (!lines.empty())
        text.summary += QString(" · lines %1–%2").arg(*lines.begin()).arg(*lines.rbegin());
    return text;
}

QString describeCost(const BlockCost& cost) {
    if (cost.runs <= 0)
        return "never runs";
    return qs(quantityText(cost.runs)) + (cost.runs == 1 ? " warp run · " : " warp runs · ") +
           qs(shareText(cost.timeShare)) + " of the time";
}

} // namespace leeway::views
