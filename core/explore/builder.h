#pragma once

#include "core/compile/compiler.h"
#include "core/compile/translation_unit.h"
#include "core/explore/explorer.h"
#include "core/technique/patch.h"
#include "core/technique/resolver.h"

#include <set>

namespace leeway {

class BackgroundCompile;
class Retuning;

/// A compiled module, under the workload's names.
struct Program {
    JobCode code;
    ResourcesByKernel resources;
    LaunchChange launchChange;          ///< How the workload's job must change for it.
    std::shared_ptr<Retuning> retuning; ///< The workload that it is for, if its plan has tuned values.
};

/// A plan, carried as far as it goes without running.
struct Build {
    Plan plan;
    PatchedSource patched;
    Program program;
    std::vector<std::string> remarks;
    double wallMs = 0;
    std::size_t form = 0; ///< Which of each choice's forms was kept; the last, for one that has fewer.
};

/// Holds a workload's source, and compiles plans for it.
class Builder {
public:
    /// Whether the files come from an exploration, which must not be changed by what lies on the disk now.
    enum class Origin { Disk, Saved };

    /// `files` holds the main file at least. The environment must outlive the builder.
    [[nodiscard]] static Result<Builder> open(const Workload& workload, std::vector<SourceFile> files,
                                              const Environment& environment, const Control& control,
                                              Origin origin = Origin::Disk);

    /// Another builder, for the same files and the workload with other params or macros.
    [[nodiscard]] Result<Builder> reopened(const Workload& workload, const Control& control) const;

    [[nodiscard]] const Workload& workload() const { return m_workload; }
    [[nodiscard]] const Environment& environment() const { return *m_environment; }
    [[nodiscard]] const SourceModel& source() const { return m_source; }
    [[nodiscard]] const std::vector<Site>& sites() const { return m_sites; }
    [[nodiscard]] const Build& baseline() const { return m_baseline; }
    [[nodiscard]] Facts facts(const Performance* trace = nullptr) const {
        return {m_source, m_environment->card.gpu, m_kernelFacts, m_job, trace,
                nullptr,  m_bufferFacts.get(),     m_timingJob};
    }
    /// Tells the techniques how the jobs launch the kernels. The jobs must outlive the builder's use.
    void setLaunches(std::map<std::string, KernelFacts> facts, const Job& job, const Job* timingJob);

    /// It is called once, when the first choice that reads the buffers' ranges is compiled.
    using FindRanges = std::function<Result<BufferRanges>(const Control&)>;
    void setRangeFinder(FindRanges find) { m_findRanges = std::move(find); }

    [[nodiscard]] Result<Plan> resolve(const Plan& plan) const;
    [[nodiscard]] Result<std::vector<PreparedChoice>> prepare(const Plan& plan,
                                                              const Performance* trace = nullptr) const;
    /// Compiles each of the choices' forms, and keeps the best.
    [[nodiscard]] Result<Build> compile(std::span<const PreparedChoice> prepared, const Control& control);
    /// What `compile` and `atTimingSize` would ask of the compiler, for a caller that fills the cache ahead of them.
    [[nodiscard]] Result<std::vector<CompileRequest>> requestsFor(std::span<const PreparedChoice> prepared,
                                                                  const Control& control);
    /// The quickest way to something that gives the choices' results: the first form of each and, for the emulator,
    /// perhaps only its PTX. The build has a plan and a program, whose cubin and resources may be empty.
    [[nodiscard]] Result<Build> draft(std::span<const PreparedChoice> prepared, const Control& control);
    /// How many different texts it has compiled, or found in the cache.
    [[nodiscard]] std::size_t compilations() const { return m_compiled.size(); }
    /// The same code with the macros of the `[timing]` size, if those differ.
    [[nodiscard]] Result<Program> atTimingSize(const Build& build, const Control& control);
    /// The whole patched source, through nvcc.
    [[nodiscard]] Result<Program> throughNvcc(const Build& build, const Control& control) const;

    /// Whether nvcc is there to give a second opinion on a baseline that NVRTC compiled.
    [[nodiscard]] bool canCrossCheck() const;
    /// The baseline from the whole source or, if nvcc refuses the host code, from the device code alone.
    [[nodiscard]] Result<Program> baselineThroughNvcc(const Control& control);
    /// A sentence on how the registers of such a program differ from the baseline's, if they do.
    [[nodiscard]] std::optional<std::string> compareRegisters(const Program& fromNvcc) const;

private:
    Builder(Workload workload, const Environment& environment, std::shared_ptr<Compiler> compiler);

    [[nodiscard]] Result<void> prepareBaseline(std::vector<SourceFile> files, Origin origin, const Control& control);
    [[nodiscard]] Result<CompileOptions> optionsAt(Size size) const;
    [[nodiscard]] Result<void> load(std::vector<SourceFile> files, Origin origin, const Control& control);
    [[nodiscard]] Result<void> buildBaseline(const Control& control);
    [[nodiscard]] Result<std::vector<CompileRequest>> crossCheckRequests() const;
    [[nodiscard]] Result<void> startCrossCheck();
    [[nodiscard]] std::optional<std::string> backgroundRemark();

    [[nodiscard]] Result<std::vector<PreparedChoice>> withRanges(std::span<const PreparedChoice> choices,
                                                                 const Control& control);
    [[nodiscard]] Result<std::vector<Build>> composeForms(std::span<const PreparedChoice> choices) const;
    [[nodiscard]] Result<CompileRequest> requestFor(const PatchedSource& patched, Size size, Route route) const;
    [[nodiscard]] Result<Program> compileOne(const PatchedSource& patched, Size size, Route route,
                                             const Control& control);
    [[nodiscard]] Result<Program> programOf(Result<Compiled> compiled, const LaunchChange& change = {}) const;

    Workload m_workload;
    const Environment* m_environment;
    std::shared_ptr<Compiler> m_compiler;
    bool m_isPtx = false;
    Route m_route = Route::Nvrtc; ///< The same for all variants, so that they can be compared.
    CompileOptions m_projectOptions;
    SourceModel m_source;
    std::vector<Site> m_sites;
    std::map<std::string, KernelFacts> m_kernelFacts;
    const Job* m_job = nullptr;
    std::shared_ptr<const BufferFacts> m_bufferFacts;
    const Job* m_timingJob = nullptr;
    FindRanges m_findRanges;
    std::optional<BufferRanges> m_ranges;
    Build m_baseline;
    std::set<std::size_t> m_compiled; ///< Hashes.
    std::vector<std::string> m_loadingRemarks;
    std::shared_ptr<BackgroundCompile> m_crossCheck; ///< Null unless one is under way.
    std::optional<std::string> m_crossCheckRemark;
};

} // namespace leeway
