#include "app/cli/report.h"

#include "app/cli/launch_report.h"
#include "core/advice/costs.h"
#include "core/explore/bands.h"
#include "core/explore/figures_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace leeway::cli {

using Json = nlohmann::ordered_json;

Json variantJson(const Variant& variant) {
    Json json{{"plan", toStrings(variant.plan)}};
    json.update(toJson(variant.figures));
    if (!variant.plan.empty())
        json["verdict"] = nameOf(verdictOf(variant.figures));
    json["remarks"] = variant.remarks;
    if (!variant.printed.empty())
        json["printed"] = variant.printed;
    return json;
}

namespace {

Json sideOf(const Comparison& comparison, const Variant& variant) {
    Json json = variantJson(variant);
    for (const char* key : {"backend", "device"})
        json.erase(key);
    if (const LaunchPerformance* busiest = busiestLaunch(variant))
        json["advice"] = adviceJson(variant, *busiest, comparison.inventory);
    if (comparison.of == Comparison::Of::Performance) {
        for (const char* key : {"error", "outputs"})
            json.erase(key);
        json["launches"] = launchesJson(variant, comparison.inventory);
    }
    return json;
}

Json toJson(std::span<const BufferAccess> accesses) {
    const auto named = [](std::optional<AccessPattern> pattern) { return pattern ? Json(nameOf(*pattern)) : Json(); };
    Json list = Json::array();
    for (const BufferAccess& access : accesses)
        list.push_back({{"kernel", access.kernel},
                        {"direction", access.writes ? "write" : "read"},
                        {"pattern", named(access.pattern())},
                        {"source", named(access.fromSource)},
                        {"trace", named(access.traced)},
                        {"basis", basisOf(access)}});
    return list;
}

Json toJson(const SiteOffers& entry) {
    const Site& site = entry.site;
    Json json{{"id", site.id},
              {"kind", nameOf(site.kind)},
              {"file", site.where.file},
              {"line", site.where.line},
              {"type", site.type},
              {"label", site.label},
              {"techniques", Json::array()},
              {"declined", Json::object()},
              {"suggested", Json::object()}};
    for (const Offer& offer : entry.offers) {
        if (offer.declined)
            json["declined"][offer.technique] = *offer.declined;
        else
            json["techniques"].push_back(offer.technique);
        for (const auto& [key, value] : offer.suggested)
            json["suggested"][offer.technique][key] = value;
    }
    return json;
}

void addValues(Json& site, const SiteValues& values) {
    site["range"] = nullptr;
    if (const std::optional<SeenValues>& range = values.range)
        site["range"] = {{"min", range->minimum},
                         {"max", range->maximum},
                         {"smallest_magnitude", range->smallestMagnitude},
                         {"non_finite", range->nonFinite > 0}};
    else
        site["no_range"] = values.whyNoRange;
    site["flags"] = Json::object();
    for (const ValueFlag& flag : values.flags) {
        Json& entry = site["flags"][std::string(nameOf(flag.kind))] = {{"cause", explain(flag, values)}};
        if (flag.where.line > 0)
            entry.update({{"file", flag.where.file}, {"line", flag.where.line}});
    }
    site["needs_bf16"] = values.needsBf16();
}

} // namespace

std::string commandJson(const Json& body, std::span<const std::string> warnings) {
    Json json{{"format", 1}};
    json.update(body);
    json["warnings"] = std::vector(warnings.begin(), warnings.end());
    return toText(json, 2) + "\n";
}

std::string asJson(const Inspection& inspection, std::span<const std::string> warnings) {
    Json json{{"device", inspection.device}, {"sites", Json::array()}, {"kernels", Json::array()}};
    const Ranges* ranges = inspection.ranges;
    for (const SiteOffers& site : inspection.inventory.sites) {
        json["sites"].push_back(toJson(site));
        if (inspection.buffers && site.site.kind == SiteKind::Buffer)
            json["sites"].back()["access"] = toJson(accessesTo(site.site.id, inspection.buffers->accesses));
        if (ranges && ranges->sites.contains(site.site.id))
            addValues(json["sites"].back(), ranges->sites.at(site.site.id));
    }
    if (ranges)
        json["ranges"] = {{"basis", "emulated"},
                          {"failure", ranges->runFailure ? Json(toString(*ranges->runFailure)) : Json()}};
    json["reference"] = nameOf(inspection.reference);
    for (const KernelFigures& kernel : inspection.kernels)
        json["kernels"].push_back(toJson(kernel));
    for (const Variant& variant : inspection.savedVariants) {
        json["variants"].push_back({{"name", variant.name}, {"notes", variant.notes}});
        json["variants"].back().update(variantJson(variant));
    }
    return commandJson(json, warnings);
}

std::string asJson(const Comparison& comparison, std::span<const std::string> warnings) {
    const Figures& baseline = comparison.baseline.figures;
    Json json{{"backend", baseline.backend},
              {"device", baseline.device},
              {"baseline", sideOf(comparison, comparison.baseline)}};
    for (const char* key : {"plan", "speedup"})
        json["baseline"].erase(key);
    for (const char* key : {"error", "outputs"})
        if (comparison.reference == Reference::Baseline)
            json["baseline"].erase(key);
    if (comparison.of == Comparison::Of::Outputs)
        json["reference"] = nameOf(comparison.reference);
    if (comparison.variant)
        json["variant"] = sideOf(comparison, *comparison.variant);
    return commandJson(json, warnings);
}

std::string asJson(const Plan& plan, const ExportedPatch& patch, std::span<const std::string> warnings) {
    return commandJson(
        {{"plan", toStrings(plan)}, {"patch", patch.text}, {"findings", patch.findings}, {"differs", patch.differs}},
        warnings);
}

std::string asJson(const Calibration& calibration) {
    Json json{{"device", calibration.card.name}, {"file", calibration.file}, {"figures", Json::object()}};
    for (const CardFigure& figure : cardFigures()) {
        const auto entry = std::ranges::find(calibration.entries, figure.name, &CardEntry::figure);
        json["figures"][std::string(figure.name)] = {
            {"value", figure.get(calibration.card)},
            {"basis", entry == calibration.entries.end() ? "estimate" : entry->basis}};
    }
    return commandJson(json, {});
}

} // namespace leeway::cli
