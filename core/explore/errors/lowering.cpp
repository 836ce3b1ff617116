#include "core/explore/errors/lowering.h"

#include "core/explore/evaluator.h"
#include "core/explore/tuner.h"

#include <algorithm>
#include <cmath>

namespace leeway {

std::vector<Choice> loweringChoicesOf(const Inventory& inventory, std::string_view to) {
    std::vector<Choice> choices;
    for (const auto& [site, offers] : inventory.sites) {
        const bool isBuffer = site.kind == SiteKind::Buffer;
        if (isBuffer ? site.type != "f32" && site.type != "f64" : !site.isVariable())
            continue;
        const auto offer = std::ranges::find(offers, isBuffer ? "storage" : "precision", &Offer::technique);
        if (offer == offers.end() || offer->declined)
            continue;
        const bool holdsDoubles =
            site.type == "f64" ||
            std::ranges::count(offer->suggested, std::pair<std::string, std::string>("to", "f32")) > 0;
        if (holdsDoubles || to != "f32")
            choices.push_back({offer->technique,
                               {site.id},
                               {{"to", !to.empty()    ? std::string(to)
                                       : holdsDoubles ? "f32"
                                                      : "f16"}}});
    }
    return choices;
}

Result<Lowering> lowerAlone(Explorer::Parts parts, const Choice& choice, const Control& control) {
    const Yardsticks yardsticks = LEEWAY_TRY(parts.evaluator.yardsticks(control));
    const auto outputs = parts.tuner.build({choice}, control).and_then([&](const Build& build) {
        return parts.evaluator.outputsOf(build.program, control);
    });
    if (outputs)
        return Lowering{choice, worstErrorOf(scoreAgainst(yardsticks, *outputs))};
    if (outputs.error().kind == ErrorKind::Cancelled)
        return cancelled();
    return Lowering{.choice = choice, .failure = outputs.error()};
}

bool isWorse(const Lowering& one, const Lowering& other) {
    const auto harmOf = [](const Lowering& lowering) {
        return std::pair(lowering.failure.has_value(), lowering.error.value_or(HUGE_VAL));
    };
    return harmOf(one) > harmOf(other);
}

} // namespace leeway
