#include "views/faults/fault_heat.h"

#include "core/advice/units.h"
#include "views/common/colour_map.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/faults/fault_sites_model.h"

#include <QColor>

namespace leeway::views {

namespace {

QString heatScale() {
    QString cells;
    for (int level = 0; level < 256; level += 17)
        cells += QString("<span style='background:%1'>&nbsp;&nbsp;</span>").arg(QColor(magma()[level]).name());
    return dimmed("0&nbsp;") + cells + dimmed("&nbsp;100&nbsp;%");
}

} // namespace

SourceHeat heatOf(const FaultMap& map, std::optional<FaultOutcome> outcome) {
    const bool isInjected = map.whole.runs() > 0;
    const FaultOutcome counted = outcome.value_or(FaultOutcome::Masked);
    SourceHeat heat;
    for (const FaultSite& site : map.sites) {
        if (site.kind != FaultSite::Kind::Line || (isInjected && site.figures.runs() == 0))
            continue;
        const double rate = isInjected ? site.figures.rate(counted).value : site.figures.prediction(counted);
        const double shown = outcome ? rate : 1 - rate;
        heat.lines.push_back({site.where, shown, qs(shareText(shown)).remove(' '), faultSiteTip(site)});
    }
    heat.legend = dimmed(outcome ? "Each line's faults: " : "Each line's faults: not ") + term(qs(nameOf(counted))) +
                  dimmed(map.plan.empty() ? " (exact, " : " (variant, ") + term(isInjected ? "emulated" : "predicted") +
                  dimmed(")&nbsp;&nbsp; ") + heatScale();
    return heat;
}

} // namespace leeway::views
