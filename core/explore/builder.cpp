#include "core/explore/builder.h"

#include "core/compile/toolkit.h"
#include "core/compile/translation_unit.h"
#include "core/explore/ptx_names.h"
#include "core/source/sites.h"
#include "core/support/files.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

int architectureOf(const Card& card) {
    return card.gpu.computeMajor * 10 + card.gpu.computeMinor;
}

/// Less is better: local memory first, since one spill costs more than a register saves.
std::pair<int, int> costOf(const Program& program) {
    std::pair<int, int> cost;
    for (const auto& [name, kernel] : program.resources) {
        cost.first += kernel.spillStoreBytes + kernel.spillLoadBytes;
        cost.second += kernel.registers;
    }
    return cost;
}

} // namespace

Builder::Builder(Workload workload, const Environment& environment)
    : m_workload(std::move(workload)), m_environment(&environment), m_compiler(environment.cacheFolder),
      m_isPtx(m_workload.source.extension() == ".ptx") {}

Result<Builder> Builder::open(const Workload& workload, std::vector<SourceFile> files, const Environment& environment,
                              const Control& control) {
    const Stopwatch clock;
    Builder builder(workload, environment);
    const std::filesystem::path folder = folderOf(workload.path);
    if (builder.m_isPtx) {
        builder.m_source = {.folder = folder, .files = std::move(files)};
        const SourceFile& ptx = builder.m_source.files.front();
        builder.m_source.kernels = LEEWAY_TRY(findPtxNames(ptx.text, ptx.name, workload)).kernels;
    } else {
        const CompileOptions options = LEEWAY_TRY(compileOptionsOf(workload, Size::Quality));
        const ParseRequest request{folder,           std::move(files), options, architectureOf(environment.card),
                                   workload.kernels, workload.symbols};
        builder.m_source = LEEWAY_TRY(builder.m_compiler.parse(request, control));
        builder.m_sites = listSites(builder.m_source);
    }
    for (const NameUse& buffer : workload.buffers)
        builder.m_sites.push_back({.id = buffer.name,
                                   .kind = SiteKind::Buffer,
                                   .label = buffer.name,
                                   .where = {workload.path.filename(), buffer.where.line},
                                   .lastLine = buffer.where.line});
    builder.m_baseline = LEEWAY_TRY(builder.build({}, control));
    builder.m_baseline.wallMs = clock.elapsedMs();
    for (const Obstacle& missing : builder.m_source.device.missingHeaders)
        builder.m_baseline.remarks.push_back(
            fmt::format("{}:{}: {}. The kernels compile without it; if it defines a macro that they test, add its "
                        "folder to 'options' with -I.",
                        missing.where.file, missing.where.line, missing.reason));
    return builder;
}

Result<std::vector<PreparedChoice>> Builder::prepare(const Plan& plan) const {
    if (m_isPtx && !plan.empty())
        return badInput(m_workload.sourceWhere, "PTX can be analysed and run, but not rewritten",
                        "name the .cu file as the source");
    return preparePlan(plan, m_environment->techniques, m_sites, facts());
}

/// The n-th candidate takes the n-th form of every choice that has so many, which keeps their number small.
Result<std::vector<PatchedSource>> Builder::composeForms(std::span<const PreparedChoice> choices) const {
    std::size_t count = 1;
    for (const PreparedChoice& choice : choices)
        count = std::max(count, choice.forms.size());
    std::vector<PatchedSource> candidates;
    for (std::size_t n = 0; n < count; ++n) {
        std::vector<ChosenForm> forms;
        for (const PreparedChoice& choice : choices)
            forms.push_back({toString(choice.resolved.choice), &choice.forms[std::min(n, choice.forms.size() - 1)]});
        PatchedSource patched = m_isPtx ? PatchedSource{} : LEEWAY_TRY(compose(m_source, forms));
        if (std::ranges::count(candidates, patched.texts, &PatchedSource::texts) == 0)
            candidates.push_back(std::move(patched));
    }
    return candidates;
}

Result<Plan> Builder::resolve(const Plan& plan) const {
    const std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(plan));
    LEEWAY_TRY(composeForms(choices));
    Plan resolved;
    for (const PreparedChoice& choice : choices)
        resolved.push_back(choice.resolved.choice);
    return resolved;
}

Result<CompileRequest> Builder::requestFor(const PatchedSource& patched, Size size) const {
    CompileRequest request{.name = m_source.files.front().name,
                           .text = m_isPtx ? m_source.files.front().text : makeTranslationUnit(m_source, patched),
                           .isPtx = m_isPtx,
                           .architecture = architectureOf(m_environment->card)};
    request.options = LEEWAY_TRY(compileOptionsOf(m_workload, size));
    std::ranges::transform(m_workload.kernels, std::back_inserter(request.kernels), &NameUse::name);
    std::ranges::transform(m_workload.symbols, std::back_inserter(request.symbols), &NameUse::name);
    return request;
}

Result<Program> Builder::programOf(Result<Compiled> compiled) const {
    if (!compiled)
        return Failure(compiled.error());
    const std::string& name = m_source.files.front().name;
    if (compiled->loweredNames.empty())
        compiled->loweredNames = LEEWAY_TRY(findPtxNames(compiled->ptx, name, m_workload)).loweredNames;
    Program program{{.ptx = Blob(std::move(compiled->ptx)),
                     .cubin = Blob(std::move(compiled->cubin)),
                     .loweredNames = compiled->loweredNames,
                     .ptxName = m_isPtx ? name : name + " (PTX)"}};
    if (!m_isPtx)
        std::ranges::transform(m_source.files, std::back_inserter(program.code.sourceFiles), &SourceFile::name);
    for (const NameUse& kernel : m_workload.kernels) {
        const auto found = compiled->resources.find(compiled->loweredNames[kernel.name]);
        if (found == compiled->resources.end())
            return badInput(kernel.where, fmt::format("ptxas made no code for '{}'", kernel.name));
        program.resources[kernel.name] = found->second;
    }
    return program;
}

Result<Build> Builder::build(const Plan& plan, const Control& control) {
    const Stopwatch clock;
    const std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(plan));
    std::vector<PatchedSource> candidates = LEEWAY_TRY(composeForms(choices));
    std::vector<CompileRequest> requests;
    requests.reserve(candidates.size());
    for (const PatchedSource& patched : candidates)
        requests.push_back(LEEWAY_TRY(requestFor(patched, Size::Quality)));
    std::vector<Result<Compiled>> compiled = LEEWAY_TRY(m_compiler.compile(requests, control));

    Result<Build> best = cancelled();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        Result<Program> program = programOf(std::move(compiled[i]));
        if (program && (!best || costOf(*program) < costOf(best->program)))
            best = Build{.patched = std::move(candidates[i]), .program = std::move(*program)};
        else if (i == 0)
            best = Failure(program.error());
    }
    if (!best && plan.empty())
        return badInput(best.error().where, best.error().message,
                        m_isPtx || best.error().where.line == 0
                            ? best.error().hint
                            : "device code is compiled with NVRTC, which has little of the host's library; "
                              "<cuda/std/…> has the rest");
    if (!best)
        return badInput(best.error().where, "the patched source does not compile: " + best.error().message,
                        "drop the choice that changes this line");
    for (const PreparedChoice& choice : choices) {
        best->plan.push_back(choice.resolved.choice);
        for (std::string& remark : choice.technique->review(facts(), choice.resolved, best->program.resources))
            best->remarks.push_back(std::move(remark));
    }
    best->wallMs = clock.elapsedMs();
    return best;
}

Result<Program> Builder::atTimingSize(const Build& build, const Control& control) {
    const CompileRequest request = LEEWAY_TRY(requestFor(build.patched, Size::Timing));
    if (request.options == LEEWAY_TRY(compileOptionsOf(m_workload, Size::Quality)))
        return build.program;
    return programOf(LEEWAY_TRY(m_compiler.compile({&request, 1}, control)).front());
}

Result<Program> Builder::throughNvcc(const Build& build, const Control& control) const {
    control.report("compiling with nvcc");
    const CompileRequest request = LEEWAY_TRY(requestFor(build.patched, Size::Quality));
    return programOf(compileWithNvcc(m_source, fileChangesOf(m_source, build.patched), request, control));
}

} // namespace leeway
