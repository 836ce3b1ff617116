#include "core/explore/faults/fault_map.h"

#include "core/explore/faults/fault_campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leeway {
namespace {

/// Gathers one FaultFigures.
class Tally {
public:
    void add(const FaultSubject::Target& target, const OutcomeRates& predicted) {
        m_figures.share += target.share;
        for (std::size_t outcome = 0; outcome < predicted.size(); ++outcome)
            m_figures.predicted[outcome] += target.share * predicted[outcome];
    }

    void add(const Injection& injection) {
        ++m_figures.counts[static_cast<std::size_t>(injection.outcome)];
        if (injection.outcome == FaultOutcome::Corrupted)
            m_errors.push_back(injection.error);
    }

    [[nodiscard]] FaultFigures finish() {
        for (double& rate : m_figures.predicted)
            rate /= m_figures.share;
        std::ranges::sort(m_errors);
        const auto percentile = [&](std::size_t percent) { return m_errors[(m_errors.size() * percent - 1) / 100]; };
        if (!m_errors.empty())
            m_figures.sizes = {percentile(50), percentile(90),
                               static_cast<std::uint64_t>(std::ranges::count(m_errors, HUGE_VAL))};
        return m_figures;
    }

private:
    FaultFigures m_figures;
    std::vector<double> m_errors;
};

std::optional<Metric> commonMetric(const FaultOrder& order) {
    const auto differs = [](const auto& one, const auto& other) { return one.metric != other.metric; };
    if (order.measures.empty() || std::ranges::adjacent_find(order.measures, differs) != order.measures.end())
        return std::nullopt;
    return metricNamed(order.measures.front().metric);
}

} // namespace

std::string_view nameOf(FaultOutcome outcome) {
    return faultOutcomeNames[static_cast<std::size_t>(outcome)];
}

ObservedRate observedRate(std::uint64_t count, std::uint64_t runs) {
    if (runs == 0)
        return {};
    constexpr double z = 1.959964;
    const auto n = static_cast<double>(runs);
    const double p = static_cast<double>(count) / n;
    const double middle = (p + z * z / (2 * n)) / (1 + z * z / n);
    const double half = z * std::sqrt(p * (1 - p) / n + z * z / (4 * n * n)) / (1 + z * z / n);
    return {p, count == 0 ? 0 : middle - half, count == runs ? 1 : middle + half};
}

std::uint64_t FaultFigures::runs() const {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

double FaultFigures::harm() const {
    return share * (1 - (runs() > 0 ? rate(FaultOutcome::Masked).value : prediction(FaultOutcome::Masked)));
}

std::string FaultSite::label() const {
    if (kind == Kind::Variable)
        return siteId.empty() ? name : siteId;
    return where.line > 0 ? fmt::format("{}:{}", where.file, where.line) : "(library code)";
}

bool FaultSite::isSameAs(const FaultSite& other) const {
    return kind == other.kind && name == other.name && where == other.where;
}

const FaultSite* FaultMap::find(const FaultSite& same) const {
    const auto found = std::ranges::find_if(sites, [&](const FaultSite& site) { return site.isSameAs(same); });
    return found == sites.end() ? nullptr : &*found;
}

FaultMap faultMapOf(const FaultCampaign& campaign) {
    const FaultSubject& subject = campaign.subject();
    Tally whole;
    std::vector<Tally> variables(subject.variables.size());
    std::map<Location, Tally> lines;
    const auto add = [&](const FaultSubject::Target& target, const auto&... what) {
        whole.add(what...);
        lines[target.where].add(what...);
        for (const std::size_t variable : target.variables)
            variables[variable].add(what...);
    };
    for (const auto& [result, target] : subject.targets)
        add(target, target, predictOutcomes(target.features, trainedFaultPredictor().weights));
    for (const auto& [number, injection] : campaign.injections())
        add(subject.targets.at({injection.at, injection.reg}), injection);

    const FaultOrder& order = *subject.job.faults;
    FaultMap map{subject.plan,    order.group,        subject.instructions, campaign.asked(),
                 campaign.lost(), campaign.trouble(), commonMetric(order),  whole.finish()};
    for (std::size_t index = 0; index < variables.size(); ++index) {
        const Holder& holder = subject.variables[index];
        map.sites.push_back(
            {FaultSite::Kind::Variable, holder.name, holder.site, holder.where, variables[index].finish()});
    }
    for (auto& [where, tally] : lines)
        map.sites.push_back({.where = where, .figures = tally.finish()});
    std::ranges::stable_sort(map.sites, {},
                             [](const FaultSite& site) { return std::pair(site.kind, -site.figures.harm()); });
    return map;
}

std::vector<const FaultSite*> sitesOfBoth(const FaultMap& baseline, const FaultMap& variant, FaultSite::Kind kind) {
    std::vector<const FaultSite*> sites;
    for (const FaultSite& site : baseline.sites)
        if (site.kind == kind)
            sites.push_back(&site);
    for (const FaultSite& site : variant.sites)
        if (site.kind == kind && !baseline.find(site))
            sites.push_back(&site);
    std::ranges::stable_sort(sites, std::greater(), [](const FaultSite* site) { return site->figures.harm(); });
    return sites;
}

std::string rateText(double rate) {
    return fmt::format("{:.1f} %", 100 * rate);
}

std::string intervalText(const ObservedRate& rate) {
    return fmt::format("{:.1f}–{:.1f}", 100 * rate.low, 100 * rate.high);
}

std::string siteRateText(const FaultFigures& site, FaultOutcome outcome, const FaultMap& map) {
    if (site.runs() == 0)
        return map.whole.runs() == 0 ? fmt::format("~{:.0f}", 100 * site.prediction(outcome)) : "-";
    const ObservedRate rate = site.rate(outcome);
    return fmt::format("{:.0f} ({:.0f}–{:.0f})", 100 * rate.value, 100 * rate.low, 100 * rate.high);
}

std::string corruptionText(double error) {
    return std::isfinite(error) ? fmt::format("{:.2g}", error) : "not finite";
}

std::string corruptionsSentence(const FaultMap& map) {
    if (!map.whole.sizes)
        return {};
    const FaultFigures::Sizes& sizes = *map.whole.sizes;
    return fmt::format(
        "A corrupted run's {} is {} at the median and {} at the 90th percentile; {} of {} gained a NaN or "
        "an infinity, or made the metric divide by zero.",
        map.metric ? nameOf(*map.metric) : "error", corruptionText(sizes.median), corruptionText(sizes.ninetieth),
        sizes.nonFinite, map.whole.count(FaultOutcome::Corrupted));
}

std::string predictorSentence() {
    const FaultPredictor& predictor = trainedFaultPredictor();
    const auto points = [](const OutcomeRates& error) {
        return fmt::format("{:.1f}, {:.1f}, {:.1f} and {:.1f}", 100 * error[0], 100 * error[1], 100 * error[2],
                           100 * error[3]);
    };
    return fmt::format(
        "On each of {} workloads left out of its training, the predictor's four rates for a whole run were "
        "off by a mean of {} points; guessing the average was off by {}.",
        predictor.workloads, points(predictor.error), points(predictor.errorOfGuess));
}

} // namespace leeway
