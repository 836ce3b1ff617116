#include "core/explore/cross_check.h"

#include "core/explore/evaluator.h"

#include <fmt/core.h>

namespace leeway {

namespace {

Result<void> compareBuilds(Builder& builder, Evaluator* evaluator, const Control& control,
                           std::vector<std::string>& findings) {
    const Program program = LEEWAY_TRY(builder.baselineThroughNvcc(control));
    if (const auto registers = builder.compareRegisters(program))
        findings.push_back(*registers);
    if (!evaluator)
        return {};
    const Variant baseline = LEEWAY_TRY(evaluator->baseline(control));
    if (const auto error = LEEWAY_TRY(evaluator->differenceFrom(baseline, program, control)))
        findings.push_back(
            fmt::format("The outputs of nvcc's code differ from the baseline's, with an error of {:.3g}. "
                        "To explore nvcc's, add --compiler=nvcc to the workload's 'options'.",
                        *error));
    return {};
}

} // namespace

Result<std::vector<std::string>> crossCheckBaseline(Builder& builder, Evaluator* evaluator, const Control& control) {
    std::vector<std::string> findings;
    if (!builder.canCrossCheck())
        return findings;
    const Result<void> compared = compareBuilds(builder, evaluator, control, findings);
    if (!compared && compared.error().kind == ErrorKind::Cancelled)
        return cancelled();
    if (!compared)
        findings.push_back("The baseline could not be compared with nvcc's: " + toString(compared.error()));
    return findings;
}

} // namespace leeway
