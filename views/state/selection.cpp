#include "views/state/selection.h"

#include "core/explore/registers/holders.h"

#include <algorithm>

namespace leeway::views {

namespace {

bool sameLine(const Location& a, const Location& b) {
    return a.line == b.line && a.file == b.file;
}

bool holdsValues(const Site& site) {
    return site.kind == SiteKind::Variable || site.kind == SiteKind::Array;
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

bool Selected::is(const Holder& holder) const {
    if (!holder.site.empty())
        return holder.site == siteId;
    return !holderName.empty() && holder.name == holderName && !lines.empty() && sameLine(lines.front(), holder.where);
}

bool Selected::isRegister(const std::string& name, const std::vector<int>& writes) const {
    return name == registerName && (name.starts_with('%') || writes == registerWrites);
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

} // namespace leeway::views
