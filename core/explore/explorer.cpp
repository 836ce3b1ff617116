#include "core/explore/explorer.h"

#include "core/compile/toolkit.h"
#include "core/explore/cross_check.h"
#include "core/explore/keeping/embedded_data.h"
#include "core/explore/races/race_check.h"
#include "core/explore/tuning/retuning.h"
#include "core/support/files.h"
#include "core/support/user_files/advice.h"
#include "core/workload/copies/data_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace leeway {

namespace fs = std::filesystem;

namespace {

constexpr std::uintmax_t maxTextBytes = 16U << 20;
/// Emulated variants whose outputs stay in memory, so that going back to one costs nothing.
constexpr std::size_t recentVariantCount = 6;

/// Inside, files go by their names relative to the workload. A user needs them as seen from where they stand.
Error seenFromOutside(Error error, const fs::path& workload) {
    std::error_code ignored;
    if (!error.where.file.empty() && error.where.file != workload &&
        fs::exists(workload.parent_path() / error.where.file, ignored))
        error.where.file = (workload.parent_path() / error.where.file).lexically_normal();
    return error;
}

} // namespace

struct Explorer::State {
    Environment environment;
    Exploration exploration;
    std::optional<Builder> builder;
    std::optional<Evaluator> evaluator;
    std::optional<Tuner> tuner;
    Inventory inventory;
    std::deque<Variant> recent;

    Result<void> open(const Control& control) {
        const fs::path& path = exploration.workloadPath;
        const Workload workload = LEEWAY_TRY(workloadOf(exploration));
        const auto origin = exploration.sources.empty() ? Builder::Origin::Disk : Builder::Origin::Saved;
        if (origin == Builder::Origin::Disk) {
            auto text = readFile(path.parent_path() / workload.source, maxTextBytes);
            if (!text)
                return badInput(workload.sourceWhere, toString(text.error()),
                                adviceOnMissingFile(path.parent_path() / workload.source));
            const fs::path folder = folderOf(path);
            exploration.sources = {{(folder / workload.source).lexically_normal().lexically_relative(folder), *text}};
        }
        builder.emplace(LEEWAY_TRY(Builder::open(workload, exploration.sources, environment, control, origin)));
        control.report("loading data");
        evaluator.emplace(LEEWAY_TRY(Evaluator::open(workload, *builder, environment)));
        joinParts(*builder, *evaluator);
        tuner.emplace(*builder, *evaluator);

        inventory.sources = exploration.sources = builder->source().files;
        for (const fs::path& file : dataFilesOf(workload))
            exploration.dataHashes.emplace(file, dataHashOf(placeOfData(workload, file)));
        for (const auto& technique : environment.techniques)
            inventory.techniques.push_back(technique->info());
        for (const Site& site : builder->sites())
            inventory.sites.push_back({site, offersFor(site, environment.techniques, builder->facts())});
        for (const JobBuffer& buffer : evaluator->job().buffers)
            inventory.bufferShapes.emplace(buffer.name, buffer.shape);
        for (auto& [site, offers] : inventory.sites)
            if (site.kind == SiteKind::Buffer)
                site.type = evaluator->job().bufferNamed(site.id).typeName();
        return {};
    }

    Result<Variant> evaluate(const Plan& plan, const Control& control, const OnPreview& onPreview) {
        if (plan.empty())
            return evaluator->baseline(control);
        if (const Variant* kept = findRecent(LEEWAY_TRY(builder->resolve(plan))))
            return *kept;
        std::optional<Evaluator::FirstRun> first;
        if (onPreview)
            first = LEEWAY_TRY(runFirst(plan, control));
        if (first)
            onPreview(first->preview);
        return run(LEEWAY_TRY(tuner->build(plan, control)), control, first ? &*first : nullptr);
    }

    /// Nothing for a draft that is refused: another form may compile, or fit the card, and if none does the whole
    /// build says why.
    Result<std::optional<Evaluator::FirstRun>> runFirst(const Plan& plan, const Control& control) {
        evaluator->stopModelling();
        Result<Evaluator::FirstRun> first = tuner->draft(plan, control).and_then([&](const Build& draft) {
            return evaluator->runFirst(draft, control);
        });
        if (!first && first.error().kind == ErrorKind::BadInput)
            return std::nullopt;
        return LEEWAY_TRY(std::move(first));
    }

    Result<Variant> profile(const Plan& plan, const Control& control) {
        if (plan.empty())
            return evaluator->profile(builder->baseline(), control);
        const Build build = LEEWAY_TRY(tuner->build(plan, control));
        Variant variant = LEEWAY_TRY(evaluator->profile(build, control));
        variant.patch = patchOf(build);
        return variant;
    }

    [[nodiscard]] std::string patchOf(const Build& build) const {
        return unifiedDiff(changesOf(build, *builder), builder->source().folder);
    }

    [[nodiscard]] const Variant* findRecent(const Plan& resolved) const {
        const auto kept = std::ranges::find(recent, resolved, &Variant::plan);
        return kept == recent.end() ? nullptr : &*kept;
    }

    Result<Variant> run(const Build& build, const Control& control, const Evaluator::FirstRun* first = nullptr) {
        Variant variant = LEEWAY_TRY(evaluator->evaluate(build, control, first));
        variant.patch = patchOf(build);
        if (!environment.backend->gpu()) {
            recent.push_front(variant);
            recent.resize(std::min(recent.size(), recentVariantCount));
        }
        return variant;
    }

    Result<ExportedPatch> exportPatch(const Plan& plan, const fs::path& root, const Control& control) {
        if (plan.empty())
            return badInput({}, "the plan is empty, so there is nothing to export",
                            "choose an approximation with --apply, or a saved one with --variant");
        const Build build = LEEWAY_TRY(tuner->build(plan, control));
        const std::vector<FileChange> changes = changesOf(build, *builder);
        const fs::path folder = root.empty() ? builder->source().folder : folderOf(root / "patch");
        for (const FileChange& change : changes)
            if (*change.path.lexically_relative(folder).begin() == "..")
                return badInput(
                    {}, fmt::format("the patch changes {}, which is outside {}", change.path.string(), folder.string()),
                    "export it for a folder that holds all of the source, with --root");
        ExportedPatch patch{unifiedDiff(changes, folder), build.patched.findings};
        if (hasNvcc())
            LEEWAY_TRY(checkWithNvcc(build, patch, control));
        else
            patch.findings.emplace_back("nvcc is not installed, so the whole patched file was not compiled.");
        patch.differs |= !build.patched.isComplete;
        return patch;
    }

    /// What goes wrong here is a finding about the patch, and no reason to withhold it.
    Result<void> checkWithNvcc(const Build& build, ExportedPatch& patch, const Control& control) {
        const auto find = [&](std::string finding) {
            patch.findings.push_back(std::move(finding));
            patch.differs = true;
            return control.stop.stop_requested() ? Result<void>(cancelled()) : Result<void>();
        };
        const Result<Program> program = builder->throughNvcc(build, control);
        if (!program)
            return find(fmt::format("nvcc does not compile the patched file{}: {}",
                                    builder->throughNvcc(builder->baseline(), control) ? "" : ", nor the unpatched one",
                                    toString(program.error())));
        for (const auto& [kernel, resources] : program->resources)
            if (const int own = build.program.resources.at(kernel).registers; resources.registers != own)
                LEEWAY_TRY(find(fmt::format("nvcc gives '{}' {} registers, where the variant has {}.", kernel,
                                            resources.registers, own)));
        const Variant* kept = findRecent(build.plan);
        const Result<Variant> ran = kept ? Result<Variant>(*kept) : run(build, control);
        const auto difference = ran.and_then([&](Variant variant) -> Result<std::optional<double>> {
            // nvcc's code runs under the ordinary schedule, so it is not held against the worst.
            if (variant.figures.races && variant.figures.races->givesError)
                variant.outputs = LEEWAY_TRY(evaluator->outputsOf(build.program, control));
            return evaluator->differenceFrom(variant, *program, control);
        });
        if (!difference)
            return find("nvcc compiles the patched file, but the outputs could not be compared: " +
                        toString(difference.error()));
        if (*difference)
            return find(fmt::format("The outputs of nvcc's code differ from the variant's, with an error of {:.3g}.",
                                    **difference));
        patch.findings.emplace_back(patch.differs ? "The outputs of nvcc's code are the same, bit for bit."
                                                  : "nvcc compiles the whole patched file to the same register counts "
                                                    "and the same outputs, bit for bit.");
        return {};
    }

    template <typename T>
    [[nodiscard]] Result<T> located(Result<T> result) const {
        if (!result)
            return Failure(seenFromOutside(result.error(), exploration.workloadPath));
        return result;
    }
};

Explorer::Explorer(std::unique_ptr<State> state) : m_state(std::move(state)) {}
Explorer::Explorer(Explorer&&) noexcept = default;
Explorer& Explorer::operator=(Explorer&&) noexcept = default;
Explorer::~Explorer() = default;

Result<Explorer> Explorer::open(const fs::path& workload, std::vector<std::string> settings, Environment environment,
                                const Control& control) {
    if (workload.extension() == ".cu" || workload.extension() == ".ptx")
        return badInput({workload}, "this is a source file, and Leeway opens the workload that says how to run it",
                        workload.extension() == ".cu"
                            ? "draft one with leeway init " + workload.string() + " -o W.toml; see docs/drafting.md"
                            : "write a .toml file that names it as its 'source'; see docs/workloads.md");
    const std::string text = LEEWAY_TRY(readFile(workload, maxTextBytes));
    return open({.workloadPath = workload, .workloadText = text, .settings = std::move(settings)},
                std::move(environment), control);
}

Result<Explorer> Explorer::open(const Exploration& saved, Environment environment, const Control& control) {
    auto state = std::make_unique<State>(State{std::move(environment), saved});
    state->exploration.variants.clear();
    LEEWAY_TRY(state->located(state->open(control)));
    return Explorer(std::move(state));
}

const Inventory& Explorer::inventory() const {
    return m_state->inventory;
}

const Exploration& Explorer::exploration() const {
    return m_state->exploration;
}

Explorer::Parts Explorer::parts() {
    return {m_state->environment, *m_state->builder, *m_state->evaluator, *m_state->tuner};
}

Error Explorer::located(Error error) const {
    return seenFromOutside(std::move(error), m_state->exploration.workloadPath);
}

Result<Plan> Explorer::resolve(const Plan& plan) const {
    return m_state->located(m_state->builder->resolve(plan));
}

Result<std::vector<KernelFigures>> Explorer::inspectKernels(const Plan& plan, const Control& control) {
    const Build build = plan.empty() ? m_state->builder->baseline()
                                     : LEEWAY_TRY(m_state->located(m_state->tuner->build(plan, control)));
    return m_state->evaluator->plannedFigures(build.program);
}

Result<std::vector<std::string>> Explorer::reviewLoading(CrossCheck depth, const Control& control) {
    Evaluator* evaluator = depth == CrossCheck::Outputs ? &*m_state->evaluator : nullptr;
    std::vector<std::string> remarks = m_state->builder->baseline().remarks;
    for (std::string& finding : LEEWAY_TRY(crossCheckBaseline(*m_state->builder, evaluator, control)))
        if (std::ranges::count(remarks, finding) == 0)
            remarks.push_back(std::move(finding));
    return remarks;
}

Result<Variant> Explorer::evaluate(const Plan& plan, const Control& control) {
    return evaluate(plan, control, {});
}

Result<Variant> Explorer::evaluate(const Plan& plan, const Control& control, const OnPreview& onPreview) {
    return m_state->located(m_state->evaluate(plan, control, onPreview));
}

Result<Variant> Explorer::profile(const Plan& plan, const Control& control) {
    return m_state->located(m_state->profile(plan, control));
}

Result<ExportedPatch> Explorer::exportPatch(const Plan& plan, const fs::path& root, const Control& control) {
    return m_state->located(m_state->exportPatch(plan, root, control));
}

} // namespace leeway
