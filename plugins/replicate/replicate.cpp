#include "plugins/replicate/replicate.h"

#include <fmt/core.h>

#include <numeric>

namespace leeway {

namespace {

constexpr DeviceHeader replicateHeader{
    "leeway_replicate.cuh",
#include "leeway_replicate.cuh.inc"
};

/// With one for each lane, no two votes of a warp can meet.
constexpr int maxCopies = 32;

/// The most copies of all these histograms that static shared memory has room for.
int roomFor(std::span<const Site* const> sites, const Facts& facts) {
    int bytes = 0;
    int spareBytes = std::numeric_limits<int>::max();
    for (const Site* site : sites) {
        const Variable& histogram = facts.source.variables[site->node];
        const std::vector<std::uint32_t>& extents = histogram.shared->extents;
        bytes += static_cast<int>(
            std::reduce(extents.begin(), extents.end(), histogram.shared->elementBytes, std::multiplies()));
        spareBytes = std::min(spareBytes, spareSharedBytes(histogram.function, facts));
    }
    return std::min(1 + spareBytes / bytes, maxCopies);
}

Form formFor(std::span<const Site* const> sites, int copies, const SourceModel& source) {
    Form form{.headers = {replicateHeader}, .setting = fmt::format("copies={}", copies)};
    for (const Site* site : sites) {
        const Variable& histogram = source.variables[site->node];
        form.rewrites.emplace_back(ArrangeArray{site->node, 0, "leeway::replicated<", fmt::format(", {}>", copies)});
        for (const Span read : histogram.shared->reads)
            form.rewrites.emplace_back(WrapExpression{histogram.function, read, "leeway::total(", ")"});
        if (histogram.element == Variable::Element::Number)
            form.remarks.push_back(fmt::format(
                "'{}' holds floating-point sums, whose last bits change with the order of the votes.", site->id));
    }
    return form;
}

class Replicate : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {"replicate",
                "Keeps several copies of a shared histogram, so that fewer votes wait for each other. Whole counts are "
                "exact.",
                {{.key = "copies",
                  .help = "how many; auto times several numbers and keeps the fastest",
                  .words = {"auto", "2", "4", "8", "16", "32"},
                  .least = 2,
                  .most = maxCopies,
                  .byDefault = "auto"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Array || !facts.source.variables[site.node].shared)
            return std::nullopt;
        const SharedArray& array = *facts.source.variables[site.node].shared;
        if (array.obstacle)
            return declined(site, *array.obstacle);
        if (!array.takesVotes)
            return declined(site, {site.where, "it is no histogram: no atomic adds to it"});
        if (array.sumObstacle)
            return declined(site, *array.sumObstacle);
        if (roomFor(std::array{&site}, facts) < 2)
            return declined(site, {site.where, "a second copy would pass 48 KiB of static shared memory"});
        return Offer{};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const int room = roomFor(choice.sites, facts);
        const bool sweeps = choice.word("copies") == "auto";
        const int least = sweeps ? 2 : choice.number("copies");
        if (least > room)
            return badInput(choice.sites.front()->where,
                            fmt::format("replicate: {} copies would pass 48 KiB of static shared memory", least),
                            fmt::format("there is room for {}", room));
        std::vector<Form> forms;
        for (int copies = least; copies <= (sweeps ? room : least); copies *= 2)
            forms.push_back(formFor(choice.sites, copies, facts.source));
        return forms;
    }
};

} // namespace

std::shared_ptr<const Technique> makeReplicate() {
    return std::make_shared<Replicate>();
}

} // namespace leeway
