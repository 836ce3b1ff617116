#include "core/explore/conversion_cost.h"

#include "core/technique/launch/changed_job.h"

namespace leeway {

std::optional<ConversionFigure> conversionCostOf(const LaunchChange& change, const Job& declared, const Card& card) {
    ConversionFigure cost;
    for (const std::uint64_t bytes : conversionBytes(change, declared)) {
        cost.bytes += bytes;
        cost.ms += card.rates.launchUs / 1e3 + static_cast<double>(bytes) / (card.rates.dramGbPerS * 1e6);
    }
    return cost.bytes > 0 ? std::optional(cost) : std::nullopt;
}

} // namespace leeway
