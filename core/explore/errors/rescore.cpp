#include "core/explore/errors/rescore.h"

#include "core/explore/races/race_checker.h"
#include "core/explore/tuner.h"

namespace leeway {

Result<Exploration> withReference(Explorer::Parts parts, Exploration exploration, Reference reference,
                                  const Control& control) {
    const Yardsticks yardsticks = LEEWAY_TRY(parts.evaluator.makeYardsticks(reference, control));
    for (Variant& variant : exploration.variants) {
        const Build build =
            variant.plan.empty() ? parts.builder.baseline() : LEEWAY_TRY(parts.tuner.build(variant.plan, control));
        variant.figures.outputs.clear();
        if (!variant.plan.empty() || reference != Reference::Baseline)
            variant.figures.outputs =
                scoreAgainst(yardsticks, LEEWAY_TRY(parts.evaluator.outputsOf(build.program, control)));
        variant.figures.error = worstErrorOf(variant.figures.outputs);
        LEEWAY_TRY(parts.evaluator.raceChecker().addSchedules(parts.evaluator, build, yardsticks, variant, control));
        noteReference(variant, reference);
    }
    chooseReference(exploration, reference);
    return exploration;
}

Reference referenceOf(const Exploration& exploration) {
    const auto workload = parseWorkload(exploration.workloadText, exploration.workloadPath, exploration.settings);
    return workload ? workload->reference : Reference::Baseline;
}

void chooseReference(Exploration& exploration, Reference reference) {
    for (const Reference any : {Reference::Baseline, Reference::F64})
        std::erase(exploration.settings, settingFor(any));
    if (referenceOf(exploration) != reference)
        exploration.settings.push_back(settingFor(reference));
}

void noteReference(Variant& variant, Reference reference) {
    constexpr std::string_view remark = "Errors are against an fp64 run of the kernels, not against the baseline.";
    std::erase(variant.remarks, remark);
    if (reference == Reference::F64)
        variant.remarks.emplace_back(remark);
}

std::string_view againstText(Reference reference) {
    return reference == Reference::F64 ? "against an fp64 run" : "against the baseline";
}

} // namespace leeway
