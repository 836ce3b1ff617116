#pragma once

#include "core/explore/explorer.h"
#include "core/job/kernel.h"
#include "views/state/task_thread.h"

namespace leeway::views {

/// Where to run, as `--backend` and `--device` spell it.
struct Target {
    std::string backend = "auto";
    std::string device;

    bool operator==(const Target&) const = default;
};

/// Called off the UI thread.
using EnvironmentFactory = std::function<Result<Environment>(const Target&, const Control&)>;

/// An explorer behind calls that return at once. Each call stops the one before, and only the newest is answered.
class ExplorerThread {
public:
    struct Signatures {
        std::vector<KernelSignature> kernels;
        std::vector<Parameter> symbols;
    };
    struct Opened {
        Exploration exploration;
        Inventory inventory;
        Target target;         ///< With `auto` and the default card settled.
        bool measures = false; ///< A real card runs the jobs.
        Signatures signatures;
    };
    template <typename T>
    using Answer = std::function<void(Result<T>)>;

    ExplorerThread(EnvironmentFactory makeEnvironment, std::function<void(const Progress&)> onProgress);

    /// Works on the exploration's own copies if it has any, and otherwise reads its workload from disk.
    void open(const Exploration& exploration, const Target& target, const Answer<Opened>& done);
    /// `resolved` gets the plan in full before the long work starts. With no `previewed`, no preview is made.
    /// This and `exportPatch` need an `open` that worked.
    void evaluate(const Plan& plan, const std::function<void(const Plan&)>& resolved,
                  const Explorer::OnPreview& previewed, const Answer<Variant>& done);
    void exportPatch(const Plan& plan, const Answer<ExportedPatch>& done);
    /// Other work with the open explorer. It returns what is then to be called on the UI thread.
    using Work = std::function<std::function<void()>(Explorer&, const Control&)>;
    void ask(const Work& work, const Answer<std::function<void()>>& done);
    void stop() { m_thread.stop(); }

private:
    template <typename T>
    void start(std::function<Result<T>(const Control&, const TaskThread::Context&)> work, const Answer<T>& done);

    EnvironmentFactory m_makeEnvironment;
    std::function<void(const Progress&)> m_onProgress;
    std::optional<Explorer> m_explorer; ///< Only tasks touch it.
    TaskThread m_thread;
};

} // namespace leeway::views
