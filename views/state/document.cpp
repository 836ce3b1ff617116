#include "views/state/document.h"

#include "core/explore/bands.h"

#include <algorithm>
#include <cmath>

namespace leeway::views {

namespace {

/// Saved explorations hold these very words.
constexpr std::string_view outdatedRemark = "These figures are from before the workload was changed.";
constexpr std::string_view staleRemark =
    "Since an edit, this plan cannot be applied. Its patch is for the earlier source.";

} // namespace

bool isOutdated(const Variant& variant) {
    return std::ranges::count(variant.remarks, outdatedRemark) > 0;
}

bool isStale(const Variant& variant) {
    return std::ranges::count(variant.remarks, staleRemark) > 0;
}

bool samePlan(const Plan& a, const Plan& b) {
    return std::ranges::is_permutation(a, b, [](const Choice& one, const Choice& other) {
        return one.technique == other.technique && std::ranges::is_permutation(one.sites, other.sites) &&
               std::ranges::is_permutation(one.options, other.options);
    });
}

bool comparable(const Figures& a, const Figures& b) {
    return a.backend == b.backend && a.device == b.device;
}

Document::Document() {
    connect(this, &Document::changed, this, [this] { ++m_revision; });
}

Exploration Document::withoutVariants() const {
    return {.workloadPath = m_exploration.workloadPath,
            .workloadText = m_exploration.workloadText,
            .settings = m_exploration.settings,
            .sources = m_exploration.sources,
            .dataHashes = m_exploration.dataHashes,
            .notes = m_exploration.notes,
            .embeddedData = m_exploration.embeddedData};
}

const Variant* Document::find(const Plan& plan) const {
    const auto found = std::ranges::find_if(variants(), [&](const Variant& v) { return samePlan(v.plan, plan); });
    return found == variants().end() ? nullptr : &*found;
}

bool Document::isOutdone(const Variant& variant) const {
    const Figures& own = variant.figures;
    const double ownError = own.error.value_or(INFINITY);
    return !variant.plan.empty() && !isOutdated(variant) && std::ranges::any_of(variants(), [&](const Variant& rival) {
        const Figures& other = rival.figures;
        const double otherError = other.error.value_or(INFINITY);
        return otherError <= ownError && other.speedup >= own.speedup &&
               (other.speedup > own.speedup || otherError < ownError) && isSurelyNoSlower(other, own) &&
               comparable(own, other) && !isOutdated(rival);
    });
}

void Document::reset(Exploration exploration, std::filesystem::path path, bool isModified) {
    m_exploration = std::move(exploration);
    m_path = std::move(path);
    m_modified = isModified;
    emit changed();
}

void Document::replaceWorkload(Exploration exploration, bool isWork) {
    exploration.variants = std::move(m_exploration.variants);
    exploration.notes = std::move(m_exploration.notes);
    exploration.embeddedData = std::move(m_exploration.embeddedData);
    m_exploration = std::move(exploration);
    const bool hasNotes = !m_exploration.notes.empty() || (!variants().empty() && !variants().front().notes.empty());
    m_modified = isWork || hasNotes || variants().size() > 1 || !m_path.empty();
    emit changed();
}

void Document::markOutdated() {
    for (Variant& variant : m_exploration.variants) {
        std::erase(variant.remarks, staleRemark);
        if (!isOutdated(variant))
            variant.remarks.emplace_back(outdatedRemark);
    }
}

void Document::markStale(const Plan& plan) {
    if (const auto listed = locate(plan); listed != m_exploration.variants.end() && !isStale(*listed)) {
        listed->remarks.emplace_back(staleRemark);
        touch();
    }
}

void Document::respell(const std::function<Plan(const Plan&)>& spelling) {
    for (Variant& variant : m_exploration.variants)
        variant.plan = spelling(variant.plan);
}

void Document::forgetPath() {
    m_path.clear();
}

void Document::setEmbeddedData(std::optional<std::map<std::string, Blob>> copies) {
    m_exploration.embeddedData = std::move(copies);
    touch();
}

void Document::record(Variant variant) {
    list(std::move(variant));
    emit changed();
}

void Document::record(std::vector<Variant> variants) {
    for (Variant& variant : variants)
        list(std::move(variant));
    emit changed();
}

void Document::list(Variant variant, std::size_t position) {
    variant.outputs.clear();
    variant.analyses.reset();
    variant.performance.reset();
    variant.printed.clear();
    std::vector<Variant>& list = m_exploration.variants;
    if (const auto listed = locate(variant.plan); listed != list.end()) {
        variant.name = listed->name;
        variant.notes = listed->notes;
        *listed = std::move(variant);
    } else if (variant.plan.empty()) {
        list.insert(list.begin(), std::move(variant));
    } else {
        if (variant.name.empty() || isTaken(variant.name))
            variant.name = unusedVariantName(list);
        list.insert(list.begin() + std::min(position, list.size()), std::move(variant));
    }
    // A workload's baseline alone is not work that anyone would miss.
    m_modified = m_modified || list.size() > 1 || !m_path.empty();
}

Document::Removed Document::remove(const std::function<bool(const Plan&)>& isDoomed) {
    Removed removed;
    std::vector<Variant> all = std::exchange(m_exploration.variants, {});
    for (std::size_t position = 0; position < all.size(); ++position) {
        if (isDoomed(all[position].plan))
            removed.emplace(position, std::move(all[position]));
        else
            m_exploration.variants.push_back(std::move(all[position]));
    }
    if (!removed.empty())
        touch();
    return removed;
}

void Document::restore(Removed removed) {
    for (auto& [position, variant] : removed) {
        // It may have been run again since, and listed without its name and notes.
        if (const auto again = locate(variant.plan); again != m_exploration.variants.end())
            m_exploration.variants.erase(again);
        list(std::move(variant), position);
    }
    touch();
}

Result<void> Document::rename(const Plan& plan, const std::string& name) {
    const auto listed = locate(plan);
    if (listed == m_exploration.variants.end() || listed->name == name)
        return {};
    if (name.empty())
        return badInput({}, "a variant needs a name");
    if (isTaken(name))
        return badInput({}, "another variant is named '" + name + "'");
    listed->name = name;
    touch();
    return {};
}

void Document::setNotes(const Plan& plan, const std::string& notes) {
    if (const auto listed = locate(plan); listed != m_exploration.variants.end() && listed->notes != notes) {
        listed->notes = notes;
        touch();
    }
}

void Document::setNotes(const std::string& notes) {
    if (std::exchange(m_exploration.notes, notes) != notes)
        touch();
}

std::vector<Variant>::iterator Document::locate(const Plan& plan) {
    const Variant* listed = find(plan);
    return m_exploration.variants.begin() + (listed ? listed - variants().data() : std::ssize(variants()));
}

bool Document::isTaken(const std::string& name) const {
    return std::ranges::find(variants(), name, &Variant::name) != variants().end();
}

void Document::touch() {
    m_modified = true;
    emit changed();
}

} // namespace leeway::views
