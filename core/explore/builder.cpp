#include "core/explore/builder.h"

#include "core/explore/background_compile.h"
#include "core/explore/buffer_study.h"
#include "core/explore/ptx_names.h"
#include "core/explore/stray_costs.h"
#include "core/explore/tuning/retuning.h"
#include "core/source/sites.h"
#include "core/support/files.h"
#include "core/technique/launch/changed_job.h"
#include "core/workload/compile_commands.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway {

namespace {

/// The first result comes first, and a program that ends sooner than this never pays for the cross-check.
constexpr Seconds crossCheckDelay{5};

/// Less is better: local memory first, since one spill costs more than a register saves.
std::pair<int, int> costOf(const Program& program) {
    std::pair<int, int> cost;
    for (const auto& [name, kernel] : program.resources) {
        cost.first += kernel.spillStoreBytes + kernel.spillLoadBytes + kernel.stackBytes;
        cost.second += kernel.registers;
    }
    return cost;
}

std::vector<std::string> macrosThatDiffer(const CompileOptions& one, const CompileOptions& other) {
    std::vector<std::string> names;
    for (const std::string& macro : one.macros)
        if (std::ranges::count(other.macros, macro) == 0)
            names.emplace_back(macroNameOf(macro));
    return names;
}

Workload withAddedKernels(Workload workload, const LaunchChange& change, const SourceModel& source) {
    for (const std::string& name : addedKernels(change, source))
        workload.kernels.push_back({.name = name, .where = workload.sourceWhere});
    return workload;
}

} // namespace

Builder::Builder(Workload workload, const Environment& environment, std::shared_ptr<Compiler> compiler)
    : m_workload(std::move(workload)), m_environment(&environment), m_compiler(std::move(compiler)),
      m_isPtx(m_workload.source.extension() == ".ptx") {}

Result<Builder> Builder::open(const Workload& workload, std::vector<SourceFile> files, const Environment& environment,
                              const Control& control, Origin origin) {
    const Stopwatch clock;
    Builder builder(workload, environment, std::make_shared<Compiler>(environment.cacheFolder));
    LEEWAY_TRY(builder.prepareBaseline(std::move(files), origin, control));
    builder.m_baseline.remarks = std::move(builder.m_loadingRemarks);
    LEEWAY_TRY(builder.startCrossCheck());
    builder.m_baseline.wallMs = clock.elapsedMs();
    return builder;
}

Result<Builder> Builder::reopened(const Workload& workload, const Control& control) const {
    Builder builder(workload, *m_environment, m_compiler);
    builder.m_projectOptions = m_projectOptions;
    for (const Size size : {Size::Quality, Size::Timing}) {
        if (LEEWAY_TRY(builder.optionsAt(size)) == LEEWAY_TRY(optionsAt(size)))
            continue;
        LEEWAY_TRY(builder.prepareBaseline(m_source.files, Origin::Saved, control));
        return builder;
    }
    builder.m_route = m_route;
    builder.m_source = m_source;
    builder.m_sites = m_sites;
    builder.m_baseline = {.patched = m_baseline.patched, .program = m_baseline.program};
    return builder;
}

Result<void> Builder::prepareBaseline(std::vector<SourceFile> files, Origin origin, const Control& control) {
    if (m_isPtx) {
        m_source = {.folder = folderOf(m_workload.path), .files = std::move(files)};
        const SourceFile& ptx = m_source.files.front();
        m_source.kernels = LEEWAY_TRY(findPtxNames(ptx.text, ptx.name, m_workload, {})).kernels;
    } else {
        LEEWAY_TRY(load(std::move(files), origin, control));
    }
    for (const NameUse& buffer : m_workload.buffers)
        m_sites.push_back({.id = buffer.name,
                           .kind = SiteKind::Buffer,
                           .label = buffer.name,
                           .where = {m_workload.path.filename(), buffer.where.line},
                           .lastLine = buffer.where.line});
    LEEWAY_TRY(buildBaseline(control));
    countStrayDoubles(m_sites, m_baseline.program);
    return {};
}

void Builder::setLaunches(std::map<std::string, KernelFacts> facts, const Job& job, const Job* timingJob) {
    m_kernelFacts = std::move(facts);
    m_job = &job;
    m_timingJob = timingJob;
    m_bufferFacts = std::make_shared<const BufferFacts>(bufferFactsOf(m_source, job));
}

Result<CompileOptions> Builder::optionsAt(Size size) const {
    CompileOptions options = laidOver(LEEWAY_TRY(compileOptionsOf(m_workload, size)), m_projectOptions);
    // The headers of another toolkit do not fit this one's compilers.
    std::erase_if(options.includeFolders, [&](const std::filesystem::path& folder) {
        std::error_code ignored;
        return exists(folderOf(m_workload.path) / folder / "cuda_runtime_api.h", ignored);
    });
    return options;
}

Result<void> Builder::load(std::vector<SourceFile> files, Origin origin, const Control& control) {
    const std::filesystem::path folder = folderOf(m_workload.path);
    // The project's options travel as the last of the files, so that an exploration keeps them.
    std::optional<SourceFile> project;
    if (files.back().name == projectOptionsName) {
        project = std::move(files.back());
        files.pop_back();
    } else if (origin == Origin::Disk && files.size() == 1) {
        project = findProjectOptions(folder, files.front().name, m_loadingRemarks);
    }
    if (project)
        m_projectOptions = readProjectOptions(project->text, m_loadingRemarks);

    const CompileOptions options = LEEWAY_TRY(optionsAt(Size::Quality));
    const ParseRequest request{folder,
                               std::move(files),
                               options,
                               m_environment->card.gpu.architecture(),
                               m_workload.kernels,
                               m_workload.symbols,
                               macrosThatDiffer(options, LEEWAY_TRY(optionsAt(Size::Timing)))};
    m_source = LEEWAY_TRY(m_compiler->parse(request, control));
    m_sites = listSites(m_source);
    m_route = options.alwaysNvcc ? Route::Nvcc : Route::Nvrtc;
    if (project) {
        m_source.device.texts.emplace_back();
        m_source.files.push_back(std::move(*project));
    }
    for (const MissingHeader& missing : m_source.device.missingHeaders)
        m_loadingRemarks.push_back(fmt::format("{}:{}: the header '{}' was not found. The kernels compile without it; "
                                               "if it defines a macro that they test, {}.",
                                               missing.where.file, missing.where.line, missing.name, missing.remedy));
    return {};
}

/// Takes the first route on which the baseline compiles.
Result<void> Builder::buildBaseline(const Control& control) {
    const std::optional<Error>& refusal = m_source.device.refusal;
    const auto isRefused = [](const Result<Build>& built) {
        return !built && built.error().kind == ErrorKind::BadInput;
    };
    const auto buildOn = [&](Route route) {
        m_route = route;
        return compile({}, control);
    };

    Result<Build> built = refusal ? Failure(*refusal) : compile({}, control);
    if (isRefused(built) && !m_isPtx && m_route == Route::Nvrtc && !refusal) {
        Error error = built.error();
        if (!hasNvcc()) {
            error.hint =
                fmt::format("NVRTC has little of the host's library, and nvcc, which Leeway would use instead, "
                            "is not installed at {}\ninstall it or set LEEWAY_NVCC, or use <cuda/std/…>",
                            nvccPath().string());
            return Failure(error);
        }
        m_loadingRemarks.push_back(fmt::format(
            "The kernels are compiled with nvcc, which is slower, because NVRTC refuses them: {}.", inOneLine(error)));
        built = buildOn(Route::Nvcc);
    }
    if (isRefused(built) && !m_isPtx && hasNvcc()) {
        const std::string cause = inOneLine(built.error());
        if (Result<Build> whole = buildOn(Route::NvccWhole); !isRefused(whole))
            built = std::move(whole);
        m_loadingRemarks.push_back(
            refusal ? fmt::format("The kernels are compiled with nvcc and cannot be rewritten, because Clang, which "
                                  "finds the sites, refuses them: {}.",
                                  cause)
                    : fmt::format("The host code is compiled too, because nvcc needs it: {}.", cause));
    }
    m_baseline = LEEWAY_TRY(std::move(built));
    return {};
}

Result<std::vector<PreparedChoice>> Builder::prepare(const Plan& plan, const Performance* trace) const {
    if (std::ranges::any_of(plan, isTuning))
        return badInput({}, "this works only on a plan without tuned values",
                        "leave the 'tune' choices out, and give the values with --set or in the workload");
    if (m_isPtx && !plan.empty())
        return badInput(m_workload.sourceWhere, "PTX can be analysed and run, but not rewritten",
                        "name the .cu file as the source");
    return preparePlan(plan, m_environment->techniques, m_sites, facts(trace));
}

Result<std::vector<PreparedChoice>> Builder::withRanges(std::span<const PreparedChoice> choices,
                                                        const Control& control) {
    std::vector<PreparedChoice> complete(choices.begin(), choices.end());
    for (PreparedChoice& choice : complete) {
        if (!choice.technique->readsRanges(choice.resolved))
            continue;
        if (!m_ranges)
            m_ranges = LEEWAY_TRY(m_findRanges(control));
        Facts known = facts();
        known.ranges = &*m_ranges;
        choice.forms = LEEWAY_TRY(choice.technique->rewrite(known, choice.resolved));
    }
    return complete;
}

/// The n-th candidate takes the n-th form of every choice that has so many, which keeps their number small. Choices
/// conflict only if they do so in every candidate.
Result<std::vector<Build>> Builder::composeForms(std::span<const PreparedChoice> choices) const {
    std::size_t count = 1;
    for (const PreparedChoice& choice : choices)
        count = std::max(count, choice.forms.size());
    std::vector<Build> candidates;
    for (std::size_t n = 0; n < count; ++n) {
        std::vector<ChosenForm> forms;
        for (const PreparedChoice& choice : choices)
            forms.push_back({toString(choice.resolved.choice), &choice.forms[std::min(n, choice.forms.size() - 1)]});
        Result<PatchedSource> patched = m_isPtx ? PatchedSource{} : compose(m_source, forms);
        if (!patched && n + 1 == count && candidates.empty())
            return Failure(patched.error());
        if (patched &&
            std::ranges::none_of(candidates, [&](const Build& other) { return other.patched.texts == patched->texts; }))
            candidates.push_back({.patched = std::move(*patched), .form = n});
    }
    return candidates;
}

Result<Plan> Builder::resolve(const Plan& plan) const {
    const std::vector<TunedValue> tuned = LEEWAY_TRY(tunedValuesOf(plan, m_workload));
    const std::vector<PreparedChoice> choices = LEEWAY_TRY(prepare(withoutTuning(plan)));
    LEEWAY_TRY(composeForms(choices));
    Plan resolved;
    for (const PreparedChoice& choice : choices)
        resolved.push_back(choice.resolved.choice);
    std::ranges::transform(tuned, std::back_inserter(resolved), tuneChoiceOf);
    return resolved;
}

Result<CompileRequest> Builder::requestFor(const PatchedSource& patched, Size size, Route route) const {
    CompileRequest request{.architecture = m_environment->card.gpu.architecture()};
    request.options = LEEWAY_TRY(optionsAt(size));
    std::ranges::transform(withAddedKernels(m_workload, patched.launchChange, m_source).kernels,
                           std::back_inserter(request.kernels), &NameUse::name);
    std::ranges::transform(m_workload.symbols, std::back_inserter(request.symbols), &NameUse::name);
    if (!m_isPtx)
        return withTranslationUnit(std::move(request), route, m_source, patched);
    request.tool = Tool::Ptxas;
    request.name = m_source.files.front().name;
    request.text = m_source.files.front().text;
    return request;
}

Result<Program> Builder::compileOne(const PatchedSource& patched, Size size, Route route, const Control& control) {
    const CompileRequest request = LEEWAY_TRY(requestFor(patched, size, route));
    return programOf(LEEWAY_TRY(m_compiler->compile({&request, 1}, control)).front(), patched.launchChange);
}

Result<Program> Builder::programOf(Result<Compiled> compiled, const LaunchChange& change) const {
    if (!compiled)
        return Failure(compiled.error());
    const std::string& name = m_source.files.front().name;
    const Workload workload = withAddedKernels(m_workload, change, m_source);
    if (compiled->loweredNames.empty())
        compiled->loweredNames =
            LEEWAY_TRY(findPtxNames(compiled->ptx, name, workload, m_source.device.mangledNames)).loweredNames;
    Program program{{.ptx = Blob(std::move(compiled->ptx)),
                     .cubin = Blob(std::move(compiled->cubin)),
                     .loweredNames = compiled->loweredNames,
                     .ptxName = m_isPtx ? name : name + " (PTX)"}};
    program.launchChange = change;
    if (!m_isPtx)
        std::ranges::transform(m_source.files, std::back_inserter(program.code.sourceFiles), &SourceFile::name);
    if (program.code.cubin.empty())
        return program;
    for (const NameUse& kernel : workload.kernels) {
        const auto found = compiled->resources.find(compiled->loweredNames[kernel.name]);
        if (found == compiled->resources.end())
            return badInput(kernel.where, fmt::format("ptxas made no code for '{}'", kernel.name));
        program.resources[kernel.name] = found->second;
    }
    return program;
}

Result<Build> Builder::compile(std::span<const PreparedChoice> prepared, const Control& control) {
    const std::vector<PreparedChoice> choices = LEEWAY_TRY(withRanges(prepared, control));
    const Stopwatch clock;
    std::vector<Build> candidates = LEEWAY_TRY(composeForms(choices));
    std::vector<CompileRequest> requests;
    requests.reserve(candidates.size());
    for (const Build& candidate : candidates) {
        requests.push_back(LEEWAY_TRY(requestFor(candidate.patched, Size::Quality, m_route)));
        m_compiled.insert(std::hash<std::string>()(fmt::to_string(fmt::join(candidate.patched.texts, ""))));
    }
    std::vector<Result<Compiled>> compiled = LEEWAY_TRY(m_compiler->compile(requests, control));

    Result<Build> best = cancelled();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        Result<Program> program = programOf(std::move(compiled[i]), candidates[i].patched.launchChange);
        if (program && (!best || costOf(*program) < costOf(best->program)))
            best = Build{.patched = std::move(candidates[i].patched),
                         .program = std::move(*program),
                         .form = candidates[i].form};
        else if (i == 0)
            best = Failure(program.error());
    }
    if (!best && choices.empty())
        return best;
    if (!best)
        return badInput(best.error().where, "the patched source does not compile: " + best.error().message,
                        "drop the choice that changes this line");
    for (const PreparedChoice& choice : choices) {
        best->plan.push_back(choice.resolved.choice);
        std::ranges::copy(choice.forms.front().remarks, std::back_inserter(best->remarks));
        for (std::string& remark : choice.technique->review(facts(), choice.resolved, best->program.resources))
            best->remarks.push_back(std::move(remark));
    }
    if (const auto remark = backgroundRemark())
        best->remarks.push_back(*remark);
    best->wallMs = clock.elapsedMs();
    return best;
}

Result<std::vector<CompileRequest>> Builder::requestsFor(std::span<const PreparedChoice> prepared,
                                                         const Control& control) {
    const std::vector<Build> candidates = LEEWAY_TRY(composeForms(LEEWAY_TRY(withRanges(prepared, control))));
    std::vector<CompileRequest> requests;
    requests.reserve(candidates.size() + 1);
    for (const Build& candidate : candidates)
        requests.push_back(LEEWAY_TRY(requestFor(candidate.patched, Size::Quality, m_route)));
    if (candidates.size() == 1 && LEEWAY_TRY(optionsAt(Size::Timing)) != requests.front().options)
        requests.push_back(LEEWAY_TRY(requestFor(candidates.front().patched, Size::Timing, m_route)));
    return requests;
}

Result<Build> Builder::draft(std::span<const PreparedChoice> prepared, const Control& control) {
    const std::vector<PreparedChoice> choices = LEEWAY_TRY(withRanges(prepared, control));
    Build build = std::move(LEEWAY_TRY(composeForms(choices)).front());
    CompileRequest request = LEEWAY_TRY(requestFor(build.patched, Size::Quality, m_route));
    request.isDraft =
        request.tool == Tool::Nvrtc && !m_environment->backend->gpu() && !m_compiler->findInCache(request);
    build.program = LEEWAY_TRY(
        programOf(LEEWAY_TRY(m_compiler->compile({&request, 1}, control)).front(), build.patched.launchChange));
    for (const PreparedChoice& choice : choices)
        build.plan.push_back(choice.resolved.choice);
    return build;
}

Result<Program> Builder::atTimingSize(const Build& build, const Control& control) {
    if (&builderOf(build, *this) != this)
        return build.program.retuning->builder().atTimingSize(build, control);
    if (LEEWAY_TRY(optionsAt(Size::Timing)) == LEEWAY_TRY(optionsAt(Size::Quality)))
        return build.program;
    Result<Program> program = compileOne(build.patched, Size::Timing, m_route, control);
    // A branch that only this size takes may need more of the host's library than NVRTC was given.
    if (!program && program.error().kind == ErrorKind::BadInput && canCrossCheck())
        program = compileOne(build.patched, Size::Timing, Route::Nvcc, control);
    if (program)
        program->retuning = build.program.retuning;
    return program;
}

Result<Program> Builder::throughNvcc(const Build& build, const Control& control) const {
    if (const Builder& maker = builderOf(build, *this); &maker != this)
        return maker.throughNvcc(build, control);
    control.report("compiling with nvcc");
    const CompileRequest request = LEEWAY_TRY(requestFor(build.patched, Size::Quality, Route::NvccWhole));
    Program program =
        LEEWAY_TRY(programOf(compileWithNvcc(request, HostPass::Compile, control), build.patched.launchChange));
    program.retuning = build.program.retuning;
    return program;
}

bool Builder::canCrossCheck() const {
    return !m_isPtx && m_route == Route::Nvrtc && hasNvcc();
}

Result<std::vector<CompileRequest>> Builder::crossCheckRequests() const {
    std::vector<CompileRequest> requests;
    for (const Route route : {Route::NvccWhole, Route::Nvcc})
        requests.push_back(LEEWAY_TRY(requestFor(m_baseline.patched, Size::Quality, route)));
    return requests;
}

Result<void> Builder::startCrossCheck() {
    if (!canCrossCheck())
        return {};
    std::vector<CompileRequest> requests = LEEWAY_TRY(crossCheckRequests());
    for (const CompileRequest& request : requests) {
        if (std::optional<Compiled> kept = m_compiler->findInCache(request)) {
            if (const Result<Program> program = programOf(std::move(*kept)))
                if (const auto remark = compareRegisters(*program))
                    m_baseline.remarks.push_back(*remark);
            return {};
        }
    }
    m_crossCheck =
        std::make_shared<BackgroundCompile>(std::move(requests), m_environment->cacheFolder, crossCheckDelay);
    return {};
}

/// What the cross-check found, from the moment that it has ended.
std::optional<std::string> Builder::backgroundRemark() {
    if (std::optional<Result<Compiled>> compiled = m_crossCheck ? m_crossCheck->result() : std::nullopt) {
        m_crossCheck.reset();
        if (const Result<Program> program = programOf(std::move(*compiled)))
            m_crossCheckRemark = compareRegisters(*program);
    }
    return m_crossCheckRemark;
}

Result<Program> Builder::baselineThroughNvcc(const Control& control) {
    m_crossCheck.reset();
    return programOf(compileFirstOf(LEEWAY_TRY(crossCheckRequests()), *m_compiler, control));
}

std::optional<std::string> Builder::compareRegisters(const Program& fromNvcc) const {
    std::vector<std::string> differences;
    for (const auto& [kernel, resources] : fromNvcc.resources)
        if (const int own = m_baseline.program.resources.at(kernel).registers; resources.registers != own)
            differences.push_back(fmt::format("'{}' {} registers, not {}", kernel, resources.registers, own));
    if (differences.empty())
        return std::nullopt;
    return fmt::format("In the baseline nvcc gives {}. These figures are NVRTC's; for nvcc's, add --compiler=nvcc to "
                       "the workload's 'options'.",
                       fmt::join(differences, "; "));
}

} // namespace leeway
