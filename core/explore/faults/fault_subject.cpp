#include "core/explore/faults/fault_subject.h"

#include "core/explore/registers/find_holders.h"
#include "core/explore/tuner.h"
#include "core/ptx/liveness.h"
#include "core/ptx/parser.h"
#include "core/quality/outside_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace leeway {
namespace {

/// What each code of a narrow output stands for, if the type that carries it does not say.
std::optional<Array> decodingOf(const std::string& output, const Program& program, const Job& declared) {
    const StoredFormat* format = program.launchChange.formatOf(output);
    if (!format || isFloat(carrierOf(format->type)))
        return std::nullopt;
    const ScalarType carrier = carrierOf(format->type);
    const std::size_t count = std::size_t{1} << 8 * sizeOf(carrier);
    std::string codes(count * sizeOf(carrier), '\0');
    for (std::size_t code = 0; code < count; ++code)
        std::memcpy(&codes[code * sizeOf(carrier)], &code, sizeOf(carrier));
    return toDeclared({carrier, {count}, Blob(std::move(codes))}, *format, declared.bufferNamed(output).type);
}

Result<std::vector<FaultOrder::Measure>> measuresOf(const Explorer::Parts& parts, const Program& program) {
    const Job& declared = parts.evaluator.job();
    std::vector<FaultOrder::Measure> measures;
    for (const auto& [name, scoring] : LEEWAY_TRY(scoringsOf(parts.builder.workload(), declared))) {
        // The emulator sizes faults in a process of its own, perhaps on another machine, and loads no plugins.
        const Metric metric = outsideMetricOf(scoring.metric) ? Metric::Nrmse : scoring.metric;
        measures.push_back({name, std::string(nameOf(metric)), scoring.floor, {}, decodingOf(name, program, declared)});
        for (const Scoring::Range& range : scoring.region)
            measures.back().region.push_back({range.begin, range.end});
    }
    return measures;
}

/// Code that the compiler has merged has no line, so it takes that of the nearest instruction before it, or else after.
Location lineOf(InstructionId at, const ptx::Module& module, const JobCode& code) {
    const std::vector<ptx::Instruction>& instructions = module.functions[at.function].instructions;
    for (std::size_t tried = 0; tried < instructions.size() && !code.sourceFiles.empty(); ++tried) {
        const std::size_t index = tried <= at.instruction ? at.instruction - tried : tried;
        if (const auto chain = module.sourceOf(instructions[index], code.sourceFiles); !chain.empty())
            return {chain.front().file, chain.front().line};
    }
    return code.sourceFiles.empty() ? Location{code.ptxName, instructions[at.instruction].line} : Location{};
}

std::size_t indexOfVariable(const Holder& holder, std::vector<Holder>& variables) {
    const auto known = std::ranges::find_if(
        variables, [&](const Holder& other) { return other.name == holder.name && other.where == holder.where; });
    if (known != variables.end())
        return known - variables.begin();
    variables.push_back(holder);
    return variables.size() - 1;
}

void nameTargets(FaultSubject& subject, const ptx::Module& module, const KernelRegisters& kernel) {
    const ptx::Function& function = *module.findKernel(subject.job.code.loweredNames.at(kernel.name));
    const auto index = static_cast<std::uint32_t>(&function - module.functions.data());
    for (const HeldCode::Tenure& tenure : kernel.ptx.tenures) {
        for (const int write : tenure.writes) {
            for (const std::uint32_t reg : ptx::registersUsed(function.instructions[write]).writes) {
                const auto target = subject.targets.find({{index, static_cast<std::uint32_t>(write)}, reg});
                if (target == subject.targets.end() || function.registers[reg].name != tenure.reg)
                    continue;
                for (const int holder : tenure.holders)
                    if (kernel.holders[holder].kind == Holder::Kind::Variable)
                        target->second.variables.push_back(indexOfVariable(kernel.holders[holder], subject.variables));
            }
        }
    }
}

Result<void> addTargets(FaultSubject& subject, const ptx::Module& module, const FaultOutcomes& outcomes) {
    for (const FaultOutcomes::Executed& executed : outcomes.profile) {
        const auto [function, instruction] = executed.at;
        if (function >= module.functions.size() || instruction >= module.functions[function].instructions.size())
            return failure(ErrorKind::BackendFailure, "the profile that came back is not of this code");
        subject.instructions += executed.targets;
    }
    const FeaturesByResult features = faultFeaturesOf(subject.job, module, outcomes.profile);
    for (const FaultOutcomes::Executed& executed : outcomes.profile) {
        if (executed.targets == 0)
            continue;
        const std::vector<std::uint32_t> results =
            ptx::registersUsed(module.functions[executed.at.function].instructions[executed.at.instruction]).writes;
        const double share = static_cast<double>(executed.targets) / static_cast<double>(subject.instructions);
        for (const std::uint32_t reg : results)
            subject.targets[{executed.at, reg}] = {.share = share / static_cast<double>(results.size()),
                                                   .where = lineOf(executed.at, module, subject.job.code),
                                                   .features = features.at({executed.at, reg})};
    }
    return {};
}

Result<FaultSubject> prepareSubject(Explorer& explorer, const Plan& plan, FaultGroup group, const Control& control) {
    const Explorer::Parts parts = explorer.parts();
    const Environment& environment = parts.environment;
    const Build build = plan.empty() ? parts.builder.baseline() : LEEWAY_TRY(parts.tuner.build(plan, control));
    FaultSubject subject{build.plan, LEEWAY_TRY(parts.evaluator.jobFor(build.program, Size::Quality, JobGoal::Faults))};
    subject.job.code.cubin = {};
    subject.job.faults = std::make_shared<FaultOrder>(FaultOrder{
        .group = group, .seed = environment.runOptions.seed, .measures = LEEWAY_TRY(measuresOf(parts, build.program))});

    control.report("profiling");
    Backend& backend = environment.emulatingBackend();
    const JobResult profiled = LEEWAY_TRY(backend.run({&subject.job, 1}, environment.runOptions, control).front());
    const ptx::Module module = LEEWAY_TRY(ptx::parse(subject.job.code.ptx.text(), subject.job.code.ptxName));
    LEEWAY_TRY(addTargets(subject, module, profiled.faults ? *profiled.faults : FaultOutcomes{}));
    if (subject.instructions == 0)
        return badInput({explorer.exploration().workloadPath},
                        fmt::format("the run has no instruction of the group '{}' for a fault to strike",
                                    faultGroupNames[static_cast<std::size_t>(group)]),
                        group == FaultGroup::All ? "check that the steps launch a kernel" : "choose another group");
    for (const KernelRegisters& kernel : LEEWAY_TRY(findHolders(parts, build, CodeLevel::Ptx, control)))
        nameTargets(subject, module, kernel);
    return subject;
}

} // namespace

Result<FaultSubject> prepareFaults(Explorer& explorer, const Plan& plan, FaultGroup group, const Control& control) {
    return prepareSubject(explorer, plan, group, control).map_error([&](Error error) {
        return explorer.located(std::move(error));
    });
}

} // namespace leeway
