#include "core/explore/occupancy/kernel_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace leeway {

void addPruned(std::vector<Pruned>& pruned, const std::string& reason, std::string point) {
    const auto known = std::ranges::find(pruned, reason, &Pruned::reason);
    (known == pruned.end() ? pruned.emplace_back(Pruned{reason}) : *known).points.push_back(std::move(point));
}

const KernelFigures& KernelSearch::figuresIn(const Variant& variant) const {
    return *std::ranges::find(variant.figures.kernels, kernel, &KernelFigures::name);
}

std::vector<const Variant*> KernelSearch::variants() const {
    std::vector<const Variant*> all{&start};
    for (const std::optional<Variant>* merge : {&milder, &merged})
        if (*merge)
            all.push_back(&**merge);
    for (const Variant& rival : rivals)
        all.push_back(&rival);
    return all;
}

int KernelSearch::prunedCount() const {
    return std::transform_reduce(pruned.begin(), pruned.end(), 0, std::plus(),
                                 [](const Pruned& one) { return static_cast<int>(one.points.size()); });
}

int KernelSearch::sharedSpillBytes(const Variant& variant) const {
    const KernelFigures& own = figuresIn(variant);
    return std::max(0, own.resources.staticSharedBytes - figuresIn(start).resources.staticSharedBytes) /
           own.blockThreads;
}

std::string KernelSearch::spillText(const Variant& variant) const {
    const int shared = sharedSpillBytes(variant);
    return fmt::format("{} B{}", figuresIn(variant).resources.spillStoreBytes,
                       shared > 0 ? fmt::format(" + {} B shared", shared) : "");
}

const Variant& recommendedOf(std::span<const KernelSearch> searches) {
    return std::ranges::max_element(searches, {},
                                    [](const KernelSearch& one) { return one.recommended.figures.speedup; })
        ->recommended;
}

} // namespace leeway
