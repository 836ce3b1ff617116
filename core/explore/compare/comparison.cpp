#include "core/explore/compare/comparison.h"

#include "core/explore/tuning/retuning.h"

#include <algorithm>

namespace leeway {

namespace {

Result<std::vector<FileChange>> patchedFiles(const Explorer::Parts& parts, const Plan& plan, const Control& control) {
    if (plan.empty())
        return {};
    return changesOf(LEEWAY_TRY(parts.tuner.build(plan, control)), parts.builder);
}

/// The headers that patches bring along are left out: they are Leeway's, and bury what differs in the user's code.
std::vector<FileChange> changesBetween(const std::vector<FileChange>& first, const std::vector<FileChange>& second) {
    std::map<std::filesystem::path, FileChange> byPath;
    for (const FileChange& change : first)
        if (change.before)
            byPath[change.path] = {change.path, change.after, *change.before};
    for (const FileChange& change : second)
        if (change.before)
            byPath.try_emplace(change.path, change).first->second.after = change.after;
    std::vector<FileChange> changes;
    for (auto& [path, change] : byPath)
        if (change.before != change.after)
            changes.push_back(std::move(change));
    return changes;
}

void scoreAgainst(const Variant& first, Variant& second) {
    // The baseline has no qualities, and so no yardsticks to say how the workload scores its outputs.
    const std::map<std::string, Quality> own = (second.figures.outputs.empty() ? first : second).figures.outputs;
    second.figures.outputs.clear();
    second.figures.error = 0.0;
    for (const auto& [name, quality] : own) {
        Scoring scoring = quality.yardstick->scoring;
        scoring.matchNonFinite = true; // Unlike a baseline, the first may have overflowed.
        const Quality& between = second.figures.outputs[name] =
            compare(first.outputs.at(name), second.outputs.at(name), scoring);
        std::optional<double>& worst = second.figures.error;
        worst = worst && between.error ? std::optional(std::max(*worst, *between.error)) : std::nullopt;
    }
}

} // namespace

Result<Comparison> compareVariants(Explorer& explorer, const Plan& first, const Plan& second, const Control& control) {
    Comparison comparison{LEEWAY_TRY(explorer.evaluate(first, control))};
    comparison.second = LEEWAY_TRY(explorer.evaluate(second, control));
    scoreAgainst(comparison.first, comparison.second);
    const Explorer::Parts parts = explorer.parts();
    const auto located = [&](const Error& error) { return explorer.located(error); };
    const std::vector<FileChange> before = LEEWAY_TRY(patchedFiles(parts, first, control).map_error(located));
    const std::vector<FileChange> after = LEEWAY_TRY(patchedFiles(parts, second, control).map_error(located));
    comparison.sourceDiff = unifiedDiff(changesBetween(before, after), parts.builder.source().folder);
    return comparison;
}

} // namespace leeway
