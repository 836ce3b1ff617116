#include "core/explore/registers/find_holders.h"

#include "core/explore/kernel_figures.h"
#include "core/explore/registers/sass_holders.h"
#include "core/explore/tuning/retuning.h"
#include "core/ptx/graph_analysis.h"
#include "core/ptx/names.h"
#include "core/ptx/parser.h"
#include "core/sass/disassembler.h"
#include "core/sass/registers.h"

#include <algorithm>

namespace leeway {
namespace {

using namespace registers;

struct RegisterName {
    std::string name;
    int words = 1;
};

void tidy(HeldCode::Tenure& tenure) {
    std::ranges::sort(tenure.live, {}, &KernelAnalysis::Range::begin);
    std::vector<KernelAnalysis::Range> joined;
    for (const KernelAnalysis::Range range : tenure.live) {
        if (joined.empty() || joined.back().end + 1 < range.begin)
            joined.push_back(range);
        joined.back().end = range.end;
    }
    tenure.live = std::move(joined);
    std::ranges::sort(tenure.writes);
    std::ranges::sort(tenure.reads);
}

/// Gathers the values that one register holds for the same holders, and counts what is live.
template <typename ClaimOf, typename NameOf>
void addTenures(HeldCode& code, const ptx::Values& values, const PtxHolders& ptx, ClaimOf claimOf, NameOf nameOf) {
    std::map<std::pair<std::uint32_t, std::vector<int>>, std::size_t> known;
    for (int i = 0; i < std::ssize(values.values); ++i) {
        const ptx::Values::Value& value = values.values[i];
        const Claim& claim = claimOf(i);
        if (claim.holders.empty() || value.live.empty())
            continue;
        const auto [entry, isNew] = known.try_emplace({value.reg, claim.holders}, code.tenures.size());
        if (const RegisterName reg = nameOf(value.reg); isNew)
            code.tenures.push_back({reg.name, reg.words, claim.isFloat, claim.holders});
        HeldCode::Tenure& tenure = code.tenures[entry->second];
        for (const auto [begin, end] : value.live) {
            tenure.live.push_back({begin, end});
            for (int at = begin; at <= end; ++at)
                code.analysis.instructions[at].liveRegisters += tenure.words;
        }
        if (claim.ptxValue && &values != &ptx.flow().values) {
            const std::string& name = ptx.function().registers[ptx.flow().values.values[*claim.ptxValue].reg].name;
            if (std::ranges::count(tenure.ptxRegisters, name) == 0)
                tenure.ptxRegisters.push_back(name);
        }
        if (!value.isJoin)
            tenure.writes.push_back(value.at);
        tenure.reads.insert(tenure.reads.end(), value.reads.begin(), value.reads.end());
    }
    std::ranges::for_each(code.tenures, tidy);
}

/// Of the instructions before `end`.
int peakOf(const HeldCode& code, int end) {
    const auto instructions = std::views::iota(0, end);
    const auto peak = std::ranges::max_element(instructions, {}, [&](int at) {
        const std::optional<int> loop = code.loopAt(at);
        return std::pair(code.analysis.instructions[at].liveRegisters, loop ? code.analysis.loops[*loop].depth : 0);
    });
    return instructions.empty() ? 0 : *peak;
}

bool isWithin(const Location& place, const Location& first, int lastLine) {
    return place.file == first.file && first.line <= place.line && place.line <= lastLine;
}

/// Completes code that has its instructions and its tenures. From `ownEnd` on come the routines that it calls.
void describe(HeldCode& code, const ptx::Cfg& cfg, int ownEnd, const Builder& builder) {
    ptx::describeGraph(cfg, code.analysis);
    code.peak = peakOf(code, ownEnd);
    for (const KernelAnalysis::Loop& loop : code.analysis.loops) {
        std::string& id = code.loopSites.emplace_back();
        for (const Site& site : builder.sites())
            if (site.kind == SiteKind::Loop && isWithin(loop.source, site.where, site.lastLine))
                id = site.id;
    }
    for (const KernelAnalysis::Instruction& instruction : code.analysis.instructions) {
        std::string& name = code.inlinedFrom.emplace_back();
        for (const Function& function : builder.source().functions)
            if (instruction.source.size() > 1 && !function.kernel &&
                isWithin(instruction.source.front(), function.where, function.lastLine))
                name = function.name;
    }
}

HeldCode heldPtx(const PtxHolders& holders, const ptx::Module& module) {
    const ptx::Function& function = holders.function();
    HeldCode code;
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        const ptx::Instruction& instruction = function.instructions[i];
        code.analysis.instructions.push_back({instruction.line, instruction.text, holders.flow().places[i]});
        for (const ptx::Operand& operand : instruction.operands)
            if (instruction.mnemonic() == "call" && operand.kind == ptx::Operand::Kind::Function)
                code.calls.push_back({i, ptx::sourceName(module.functions[operand.index].name)});
    }
    addTenures(
        code, holders.flow().values, holders, [&](int value) -> const Claim& { return holders.claimOf(value); },
        [&](std::uint32_t reg) {
            return RegisterName{function.registers[reg].name, (ptx::bitsOf(function.registers[reg].type) + 31) / 32};
        });
    return code;
}

/// A routine's label is `$kernel$function`, or `$__internal_0_$function` for one of ptxas' own.
std::string targetOf(const sass::Instruction& jump) {
    const std::string& label = jump.operands.back().text;
    const std::size_t begin = label.find_last_of("$(") + 1;
    return ptx::sourceName(label.substr(begin, label.find(')', begin) - begin));
}

void addLabels(KernelAnalysis& analysis, const sass::Function& function) {
    for (const sass::Instruction& jump : function.instructions)
        if (jump.targets.size() == 1 && jump.targets[0] < std::ssize(function.instructions))
            analysis.blocks[function.cfg.blockAt(jump.targets[0])].label = targetOf(jump);
}

HeldCode heldSass(const sass::Function& function, PtxHolders& holders, const ptx::Module& module, int architecture) {
    HeldCode code;
    const std::vector<std::optional<int>> from = ptxInstructionsOf(function, holders.function());
    for (int i = 0; i < std::ssize(function.instructions); ++i) {
        const sass::Instruction& instruction = function.instructions[i];
        code.analysis.instructions.push_back({from[i] ? instruction.ptxLine : 0, instruction.text(),
                                              from[i] ? holders.flow().places[*from[i]] : std::vector<Location>()});
        if (sass::callsRoutine(instruction))
            code.calls.push_back({i, targetOf(instruction)});
        if (isSpill(instruction, from[i] ? &holders.function().instructions[*from[i]] : nullptr))
            code.spills.push_back(i);
    }
    const ptx::Values values = sass::findValues(function);
    const std::vector<Claim> claims = claimsOf(function, values, module, architecture, holders);
    addTenures(
        code, values, holders, [&](int value) -> const Claim& { return claims[value]; },
        [](std::uint32_t reg) { return RegisterName{'R' + std::to_string(reg)}; });
    return code;
}

Result<sass::Listing> machineCodeOf(const Build& build, const Environment& environment, const Control& control) {
    const auto disassembler = sass::findDisassembler();
    if (!disassembler)
        return failure(ErrorKind::BackendFailure, "nvdisasm is not installed");
    std::optional<Cache> cache(environment.cacheFolder);
    return listingOf(*disassembler, build.program.code.cubin, cache ? &*cache : nullptr, control);
}

Result<std::vector<KernelRegisters>> holdersIn(const Build& build, std::span<const KernelFigures> planned,
                                               const Builder& builder, const Environment& environment, CodeLevel level,
                                               const Control& control) {
    const JobCode& compiled = build.program.code;
    const ptx::Module module = LEEWAY_TRY(ptx::parse(compiled.ptx.text(), compiled.ptxName));
    const Result<sass::Listing> listing = level == CodeLevel::Sass
                                              ? machineCodeOf(build, environment, control)
                                              : failure(ErrorKind::BackendFailure, "it was not asked for");
    const SourceModel& source = builder.source();
    const Statements statements(source, builder.sites());
    std::vector<KernelRegisters> kernels;
    for (const KernelFigures& figures : planned) {
        if (control.stop.stop_requested())
            return cancelled();
        const std::string& lowered = compiled.loweredNames.at(figures.name);
        const ptx::Function* function = module.findKernel(lowered);
        if (!function)
            return badInput({compiled.ptxName}, "there is no kernel '" + figures.name + "' in the PTX");
        KernelRegisters& kernel = kernels.emplace_back(
            KernelRegisters{figures.name, figures.resources, figures.occupancy.fraction, nextStepOf(figures)});
        const Flow flow = findFlow(module, *function, figures.name, source, statements);
        PtxHolders holders(flow, *function, figures.name, statements, kernel.holders);
        kernel.ptx = heldPtx(holders, module);
        kernel.ptx.analysis.name = kernel.name;
        describe(kernel.ptx, flow.cfg, static_cast<int>(function->instructions.size()), builder);
        if (const sass::Function* machine = listing ? listing->find(lowered) : nullptr) {
            kernel.sass = heldSass(*machine, holders, module, environment.card.gpu.architecture());
            kernel.sass->analysis.name = kernel.name;
            describe(*kernel.sass, machine->cfg, sass::endOfKernel(*machine), builder);
            addLabels(kernel.sass->analysis, *machine);
        } else {
            kernel.whyNoSass = listing ? "nvdisasm lists no such kernel" : listing.error().message;
        }
    }
    return kernels;
}

} // namespace

Result<std::vector<KernelRegisters>> findHolders(const Explorer::Parts& parts, const Build& build, CodeLevel level,
                                                 const Control& control) {
    return holdersIn(build, parts.evaluator.plannedFigures(build.program), builderOf(build, parts.builder),
                     parts.environment, level, control);
}

Result<std::vector<KernelRegisters>> findHolders(Explorer& explorer, const Plan& plan, const Control& control) {
    const Explorer::Parts parts = explorer.parts();
    const Result<Build> build = plan.empty() ? parts.builder.baseline() : parts.tuner.build(plan, control);
    return build.and_then([&](const Build& built) { return findHolders(parts, built, CodeLevel::Sass, control); })
        .map_error([&](Error error) { return explorer.located(std::move(error)); });
}

} // namespace leeway
