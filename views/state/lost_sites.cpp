#include "views/state/lost_sites.h"

#include "core/explore/editing/site_mover.h"
#include "views/state/workbench.h"

#include <algorithm>
#include <set>

namespace leeway::views {

namespace {

std::set<std::string> sitesChosenIn(Workbench& workbench) {
    std::set<std::string> sites;
    const auto add = [&](const Plan& plan) {
        for (const Choice& choice : plan)
            sites.insert(choice.sites.begin(), choice.sites.end());
    };
    add(workbench.plan());
    for (const Variant& variant : workbench.document().variants())
        add(variant.plan);
    return sites;
}

std::string movedSite(const SiteMover& mover, const std::string& site) {
    return mover.moved(Plan{{.sites = {site}}}).front().sites.front();
}

bool namesNothing(const std::string& site) {
    return site.starts_with("deleted(");
}

} // namespace

LostSites& LostSites::of(Workbench& workbench) {
    auto* lost = workbench.findChild<LostSites*>();
    return lost != nullptr ? *lost : *new LostSites(workbench);
}

LostSites::LostSites(Workbench& workbench) : QObject(&workbench), m_workbench(workbench) {
    connect(&workbench, &Workbench::startedOver, this, [this] { m_origins.clear(); });
}

void LostSites::noteEdit(std::span<const SourceFile> after) {
    const std::vector<SourceFile>& before = m_workbench.document().exploration().sources;
    std::vector<SourceFile> files;
    for (const SourceFile& file : before)
        if (files.empty() || std::ranges::count(after, file) == 0)
            files.push_back(file);
    const SiteMover mover(before, after);
    const std::set<std::string> sites = sitesChosenIn(m_workbench);
    for (const std::string& site : sites) {
        const std::string name = movedSite(mover, site);
        if (namesNothing(site) || !namesNothing(name))
            continue;
        // Two that were lost from one line at different times cannot be told apart.
        if (sites.contains(name))
            m_origins.erase(name);
        else
            m_origins[name] = {site, files};
    }
    findIn(after);
}

void LostSites::findIn(std::span<const SourceFile> sources) {
    const auto isThere = [&](const SourceFile& file) {
        return std::ranges::count(sources, file.name, &SourceFile::name) > 0;
    };
    m_found.clear();
    for (const auto& [name, origin] : m_origins)
        if (std::ranges::all_of(origin.files, isThere))
            m_found[name] = movedSite(SiteMover(origin.files, sources), origin.site);
}

Plan LostSites::restored(Plan plan) const {
    for (Choice& choice : plan)
        for (std::string& site : choice.sites)
            if (const auto found = m_found.find(site); found != m_found.end())
                site = found->second;
    return plan;
}

} // namespace leeway::views
