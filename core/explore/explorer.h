#pragma once

#include "core/explore/exploration.h"
#include "core/source/site.h"
#include "core/technique/technique_info.h"

namespace leeway {

class Builder;
class Evaluator;
class Technique;
class Tuner;
struct Preview;

/// What an explorer works with. The programs fill it in.
struct Environment {
    std::vector<std::shared_ptr<const Technique>> techniques;
    std::shared_ptr<Backend> backend;
    Card card;
    RunOptions runOptions;
    std::optional<std::filesystem::path> cacheFolder; ///< Absent to use no cache.
    std::shared_ptr<Backend> emulator; ///< Beside a GPU's backend, so that the model can stand beside its measurement.
    /// If set, every plan is checked for races in full, under this many schedules, and not only one that drops a
    /// barrier.
    std::optional<int> schedules;

    /// Where to send what only an emulator does: `emulator`, or else the backend itself.
    [[nodiscard]] Backend& emulatingBackend() const { return *(emulator ? emulator : backend); }
};

struct SiteOffers {
    Site site;
    std::vector<Offer> offers;
};

/// What there is to choose from. It does not change while an explorer lives.
struct Inventory {
    std::vector<SourceFile> sources; ///< The main file first.
    std::vector<SiteOffers> sites;   ///< In source order; buffers last.
    std::vector<TechniqueInfo> techniques;
    std::map<std::string, Shape> bufferShapes;
};

struct ExportedPatch {
    std::string text;
    /// What became of the host code, and what nvcc made of the whole patched file, a sentence each.
    std::vector<std::string> findings;
    /// nvcc refused the file or gave other registers or outputs than the variant's, or a launch must be changed by
    /// hand.
    bool differs = false;
};

/// Turns plans for one workload into variants. The window and the command line both work through it.
/// Its calls block, and one thread at a time may make them. Another card or backend takes another explorer.
class Explorer {
public:
    /// Reads a workload and its source. `settings` are the `NAME=VALUE` texts of `--set`.
    [[nodiscard]] static Result<Explorer> open(const std::filesystem::path& workload, std::vector<std::string> settings,
                                               Environment environment, const Control& control = {});
    /// Works on an exploration's own copies of the workload and the source, whatever is on disk now.
    [[nodiscard]] static Result<Explorer> open(const Exploration& saved, Environment environment,
                                               const Control& control = {});
    Explorer(Explorer&&) noexcept;
    Explorer& operator=(Explorer&&) noexcept;
    ~Explorer();

    [[nodiscard]] const Inventory& inventory() const;
    /// The workload and the source as they were opened, with no variants: what to add variants to and save.
    [[nodiscard]] const Exploration& exploration() const;

    /// The plan as `Variant::plan` will spell it, or why it cannot be applied.
    [[nodiscard]] Result<Plan> resolve(const Plan& plan) const;
    enum class CrossCheck { Registers, Outputs };
    /// What the user should know of how the source was loaded, and of how nvcc's baseline differs, a sentence each.
    [[nodiscard]] Result<std::vector<std::string>> reviewLoading(CrossCheck depth, const Control& control = {});
    /// Compiles a plan, and runs nothing.
    [[nodiscard]] Result<std::vector<KernelFigures>> inspectKernels(const Plan& plan = {}, const Control& control = {});
    /// Compiles, runs and scores a plan. The baseline is run when first needed, and kept.
    /// The variant has no name, unless it is the baseline.
    [[nodiscard]] Result<Variant> evaluate(const Plan& plan, const Control& control = {});
    /// The same, but the outputs and the error come first, and go to `onPreview` while the rest is still to do.
    /// The baseline and a variant that is remembered have no preview.
    using OnPreview = std::function<void(const Preview&)>;
    [[nodiscard]] Result<Variant> evaluate(const Plan& plan, const Control& control, const OnPreview& onPreview);
    /// Compiles a plan and gives its time, counters and `performance`, from a sample of the work where that is large.
    /// There are no outputs and no error, so the workload needs no output buffer.
    [[nodiscard]] Result<Variant> profile(const Plan& plan, const Control& control = {});
    /// The plan as a patch to apply in `root`, which is the workload's folder if empty.
    [[nodiscard]] Result<ExportedPatch> exportPatch(const Plan& plan, const std::filesystem::path& root = {},
                                                    const Control& control = {});

    /// What the studies in this folder's sub-folders work with.
    struct Parts {
        const Environment& environment;
        Builder& builder;
        Evaluator& evaluator;
        Tuner& tuner;
    };
    [[nodiscard]] Parts parts();
    /// An error from one of the parts, with its file named as seen from where the user stands.
    [[nodiscard]] Error located(Error error) const;

private:
    struct State;
    explicit Explorer(std::unique_ptr<State> state);
    std::unique_ptr<State> m_state;
};

} // namespace leeway
