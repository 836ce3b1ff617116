#include "plugins/swizzle/swizzle.h"

#include "core/ptx/names.h"
#include "plugins/swizzle/layouts.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

using swizzle::Layout;

constexpr DeviceHeader swizzleHeader{
    "leeway_swizzle.cuh",
#include "leeway_swizzle.cuh.inc"
};

/// The accesses to an array in all the baseline's launches.
std::vector<SharedPattern> patternsOf(const Variable& array, const Facts& facts) {
    std::vector<SharedPattern> patterns;
    if (!facts.trace)
        return patterns;
    const std::vector<std::string> kernels = kernelsReaching(array.function, facts.source);
    for (const LaunchPerformance& launch : facts.trace->launches)
        for (const SharedVariableUse& use : launch.sharedVariables)
            if (std::ranges::count(kernels, launch.shape.kernel) > 0 && ptx::unqualifiedName(use.ptxName) == array.name)
                for (const SharedPattern& pattern : use.patterns)
                    patterns.emplace_back(pattern).accesses *= static_cast<double>(launch.launches);
    return patterns;
}

std::vector<Layout> layoutsFor(const std::string& hash, const SharedArray& array, int spareBytes) {
    std::vector<Layout> layouts;
    // Longer rows cost no instruction, and the xor no memory.
    const std::vector<Layout> padded = hash == "xor" ? std::vector<Layout>() : swizzle::paddedLayouts(array);
    const std::vector<Layout> xored = hash == "pad" ? std::vector<Layout>() : swizzle::xorLayouts(array);
    for (const auto* some : !padded.empty() && padded.front().kind == Layout::Kind::PaddedRows
                                ? std::array{&padded, &xored}
                                : std::array{&xored, &padded})
        layouts.insert(layouts.end(), some->begin(), some->end());
    std::erase_if(layouts, [&](const Layout& layout) { return layout.extraBytes(array) > spareBytes; });
    // Of equals the first is kept, so a hash that the user names is applied unless it would do harm.
    layouts.emplace(hash == "auto" ? layouts.begin() : layouts.end());
    return layouts;
}

/// Returns what the layout is, for a remark.
std::string arrange(VariableId id, const Layout& layout, Form& form) {
    if (layout.kind == Layout::Kind::PaddedRows) {
        form.rewrites.emplace_back(ArrangeArray{id, static_cast<int>(layout.amount)});
        return fmt::format("Padding each row by {}", layout.amount);
    }
    const bool isXor = layout.kind == Layout::Kind::Xor;
    form.headers = {swizzleHeader};
    form.rewrites.emplace_back(
        ArrangeArray{id, 0, "leeway::swizzled<",
                     fmt::format(", leeway::{}_hash<{}, {}>>", isXor ? "xor" : "pad", layout.shift, layout.amount)});
    return isXor ? fmt::format("The hash i ^ (i >> {} & {})", layout.shift, layout.amount)
                 : fmt::format("A gap of {} after every {} elements", layout.amount, 1 << layout.shift);
}

class Swizzle : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {
            "swizzle",
            "Moves a shared array's elements so that a warp's accesses fall in different banks. Results are exact.",
            {{.key = "hash",
              .help = "xor costs instructions and pad costs memory; auto takes whichever suits the kernel's accesses",
              .words = {"auto", "xor", "pad"},
              .byDefault = "auto"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Array || !facts.source.variables[site.node].shared)
            return std::nullopt;
        const auto& obstacle = facts.source.variables[site.node].shared->obstacle;
        return obstacle ? declined(site, *obstacle) : Offer{};
    }

    [[nodiscard]] bool readsTrace() const override { return true; }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        Form form;
        for (const Site* site : choice.sites) {
            const Variable& variable = facts.source.variables[site->node];
            const SharedArray& array = *variable.shared;
            const std::vector<Layout> layouts =
                layoutsFor(choice.word("hash"), array, spareSharedBytes(variable.function, facts));
            const std::vector<SharedPattern> patterns = patternsOf(variable, facts);
            std::vector<double> passes;
            std::ranges::transform(layouts, std::back_inserter(passes),
                                   [&](const Layout& layout) { return passesOf(patterns, layout, array); });
            const auto least = std::ranges::min_element(passes);
            const Layout& best = layouts[least - passes.begin()];
            const double before = swizzle::passesOf(patterns, {}, array);
            if (best.kind == Layout::Kind::Plain)
                form.remarks.push_back(
                    fmt::format("'{}' is left as it is: no layout that was tried has fewer bank conflicts.", site->id));
            else
                form.remarks.push_back(
                    fmt::format("{0} leaves {2:.0f} % of the passes through shared memory that '{1}' took.",
                                arrange(site->node, best, form), site->id, before > 0 ? 100 * *least / before : 100));
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makeSwizzle() {
    return std::make_shared<Swizzle>();
}

} // namespace leeway
