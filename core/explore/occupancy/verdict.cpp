#include "core/explore/occupancy/verdict.h"

#include "core/explore/bands.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

/// A plan must be faster by this much to be worth its error, or its edit.
constexpr double worthwhile = 1.02;

bool isClearlyFaster(const Variant& one, const Variant& other) {
    return one.figures.speedup > other.figures.speedup * worthwhile;
}

/// The choices that a variant adds to the start's.
std::string ownChoicesOf(const Variant& variant, const KernelSearch& search) {
    Plan own = variant.plan;
    std::erase_if(own, [&](const Choice& choice) { return std::ranges::count(search.start.plan, choice) > 0; });
    return choicesText(own);
}

std::string gainOf(const Variant& variant, const KernelSearch& search) {
    const KernelFigures& before = search.figuresIn(search.start);
    const KernelFigures& after = search.figuresIn(variant);
    std::string text = fmt::format("'{}' from {} to {} registers", search.kernel, before.resources.registers,
                                   after.resources.registers);
    if (after.occupancy.fraction > before.occupancy.fraction)
        text += fmt::format(" and from {:.3g} % to {:.3g} % occupancy", before.occupancy.fraction * 100,
                            after.occupancy.fraction * 100);
    return text + (after.resources.spillStoreBytes == 0 ? ", with no spills" : ", with fewer spills");
}

std::string recommendationOf(const KernelSearch& search, const Variant* fastestRival) {
    const Variant& chosen = search.recommended;
    const std::string_view basis = nameOf(chosen.figures.time.basis);
    if (chosen.plan == search.start.plan)
        return fmt::format("Keep the kernel as it is: by {} time, none of these plans is faster.", basis);
    const auto over = [&](const Variant& other) { return chosen.figures.speedup / other.figures.speedup; };
    std::string text = fmt::format("Recommended: {}", ownChoicesOf(chosen, search));
    const bool isMerge = std::ranges::count(search.rivals, chosen.plan, &Variant::plan) == 0;
    if (isMerge && !search.milder)
        text = "Recommended: the merge";
    else if (!isMerge)
        text += search.merged ? ", which is exact and as good as the merge" : ", which is exact";
    text += fmt::format(". It is {:.2f}× as fast as the kernel was", over(search.start));
    if (isMerge && fastestRival)
        text += fmt::format(", and {:.2f}× as fast as the best exact rival", over(*fastestRival));
    const Variant& nearest =
        isMerge && fastestRival && isClearlyFaster(*fastestRival, search.start) ? *fastestRival : search.start;
    return text + fmt::format(" ({}{}).", basis,
                              isSurelyNoSlower(chosen.figures, nearest.figures) ? "" : ", and within the error band");
}

} // namespace

bool gainsOn(const KernelFigures& kernel, const KernelFigures& other) {
    const int spills = kernel.resources.spillStoreBytes;
    const int before = other.resources.spillStoreBytes;
    return kernel.occupancy.fraction > other.occupancy.fraction
               ? spills <= before
               : kernel.occupancy.fraction == other.occupancy.fraction && spills < before;
}

void judge(KernelSearch& search, const std::string& obstacle) {
    const Variant* best = &search.start;
    const Variant* fastestRival = nullptr;
    for (const Variant& rival : search.rivals) {
        if (search.sharedSpillBytes(rival) == 0 && gainsOn(search.figuresIn(rival), search.figuresIn(*best)))
            best = &rival;
        if (!fastestRival || rival.figures.speedup > fastestRival->figures.speedup)
            fastestRival = &rival;
    }
    const Variant* recommended =
        fastestRival && isClearlyFaster(*fastestRival, search.start) ? fastestRival : &search.start;
    const Variant* exact = best;
    if (search.merged && gainsOn(search.figuresIn(*search.merged), search.figuresIn(*best)))
        best = &*search.merged;
    for (const std::optional<Variant>* merge : {&search.milder, &search.merged})
        if (*merge && isClearlyFaster(**merge, *recommended))
            recommended = &**merge;
    search.best = *best;
    search.recommended = *recommended;

    search.advice = search.merged ? fmt::format("Merging takes {}, at an error of {:.2g} %.",
                                                gainOf(*search.merged, search), *search.merged->figures.error * 100)
                                  : fmt::format("Merging gains no step for '{}': {}.", search.kernel, obstacle);
    if (best == exact && exact != &search.start)
        search.advice +=
            fmt::format(" {} takes {} and no error.", ownChoicesOf(*exact, search), gainOf(*exact, search));
    if (search.merged || fastestRival)
        search.advice += " " + recommendationOf(search, fastestRival);
}

} // namespace leeway
