#include "views/state/selection.h"

#include <QRegularExpression>

#include <algorithm>

namespace leeway::views {

namespace {

bool sameLine(const Location& a, const Location& b) {
    return a.line == b.line && a.file == b.file;
}

bool holdsValues(const Site& site) {
    return site.kind == SiteKind::Variable || site.kind == SiteKind::Array;
}

using WritesByLine = std::map<std::pair<std::string, int>, std::map<int, const Site*>>;

/// Of the assignments on a line, the last one that starts at or before the column.
const Site* assignedAt(const WritesByLine& writes, const Location& where) {
    const auto line = writes.find({where.file, where.line});
    if (line == writes.end())
        return nullptr;
    const auto after = line->second.upper_bound(where.column);
    return (after == line->second.begin() ? after : std::prev(after))->second;
}

const Site* variableOf(const KernelAnalysis::Register& reg, const KernelAnalysis& analysis,
                       const WritesByLine& writes) {
    using Kind = KernelAnalysis::Register::Kind;
    // Variables that are sites hold floats, so a line's tests, indices and addresses are not theirs.
    static const QRegularExpression integerArithmetic(
        R"(^(@\S+\s+)?((add|sub|mul|mad|min|max|div|rem)\S*\.[su]\d+|shl\S*)\s)");
    if (reg.kind == Kind::Predicate || (reg.kind == Kind::Integer && reg.bits == 64))
        return nullptr;
    for (const int write : reg.writes) {
        const KernelAnalysis::Instruction& instruction = analysis.instructions[write];
        if (integerArithmetic.match(QString::fromStdString(instruction.text)).hasMatch())
            return nullptr;
        for (const Location& where : instruction.source)
            if (const Site* site = assignedAt(writes, where))
                return site;
    }
    return nullptr;
}

} // namespace

Selected Selected::of(const Site& site) {
    Selected selected{.siteId = site.id};
    if (site.where.line > 0)
        selected.lines.push_back(site.where);
    if (site.kind == SiteKind::Loop)
        for (int line = site.where.line + 1; line <= site.lastLine; ++line)
            selected.lines.push_back({site.where.file, line});
    selected.lines.insert(selected.lines.end(), site.writes.begin(), site.writes.end());
    selected.lines.insert(selected.lines.end(), site.reads.begin(), site.reads.end());
    return selected;
}

bool Selected::covers(const Location& where) const {
    return std::ranges::any_of(lines, [&](const Location& line) { return sameLine(line, where); });
}

bool Selected::covers(const KernelAnalysis::Instruction& instruction) const {
    return std::ranges::any_of(instruction.source, [&](const Location& where) { return covers(where); });
}

void Selection::select(Selected selected) {
    if (selected != current()) {
        m_history.resize(++m_position);
        m_history.push_back(std::move(selected));
    }
    emit changed();
}

void Selection::goBack() {
    m_position -= canGoBack() ? 1 : 0;
    emit changed();
}

void Selection::goForward() {
    m_position += canGoForward() ? 1 : 0;
    emit changed();
}

void Selection::reset() {
    m_history = {Selected{}};
    m_position = 0;
    emit changed();
}

Selected selectedAt(const Inventory& inventory, const Location& where, std::string_view word) {
    const Site* startsHere = nullptr;
    for (const auto& [site, offers] : inventory.sites) {
        if (!holdsValues(site)) {
            if (!startsHere && sameLine(site.where, where))
                startsHere = &site;
        } else if (site.label.substr(0, site.label.find('[')) == word) {
            if (Selected selected = Selected::of(site); selected.covers(where))
                return selected;
        }
    }
    return startsHere ? Selected::of(*startsHere) : Selected{.lines = {{where.file, where.line}}};
}

std::vector<const Site*> variablesOfRegisters(const Inventory& inventory, const KernelAnalysis& analysis) {
    WritesByLine writes;
    for (const auto& [site, offers] : inventory.sites)
        if (holdsValues(site))
            for (const Location& write : site.writes)
                writes[{write.file, write.line}][write.column] = &site;
    std::vector<const Site*> variables;
    variables.reserve(analysis.registers.size());
    for (const KernelAnalysis::Register& reg : analysis.registers)
        variables.push_back(variableOf(reg, analysis, writes));
    return variables;
}

} // namespace leeway::views
