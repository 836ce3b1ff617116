#pragma once

#include "core/explore/time_left.h"
#include "views/state/document.h"
#include "views/state/explorer_thread.h"
#include "views/state/results.h"
#include "views/state/selection.h"

#include <QUndoStack>

#include <deque>

namespace leeway {
struct UnsavedWork;
}

namespace leeway::views {

/// Holds the current plan, and keeps the results and the document in step with it.
///
/// Every change of state ends in `advance`, which starts the first of these that is due: opening, the baseline, an
/// export, the current plan, the views' questions, and listed variants that are to get new figures.
class Workbench : public QObject {
    Q_OBJECT
public:
    Workbench(EnvironmentFactory makeEnvironment, Target target);

    [[nodiscard]] Document& document() { return m_document; }
    [[nodiscard]] Results& results() { return m_results; }
    [[nodiscard]] Selection& selection() { return m_selection; }
    [[nodiscard]] QUndoStack& history() { return m_history; }

    [[nodiscard]] bool hasFile() const { return !m_document.exploration().workloadPath.empty(); }
    /// Empty until the source has been parsed.
    [[nodiscard]] const Inventory& inventory() const { return m_inventory; }
    using Signatures = ExplorerThread::Signatures;
    /// Those of the source as it was last parsed.
    [[nodiscard]] const Signatures& signatures() const { return m_signatures; }
    /// The workload was drafted or edited here, and its file does not hold that.
    [[nodiscard]] bool hasUnsavedWorkload() const { return m_hasUnsavedWorkload; }
    [[nodiscard]] const Plan& plan() const { return m_plan; }
    [[nodiscard]] const Target& target() const { return m_target; }
    /// Whether plans can be run, and then whether on a real card.
    [[nodiscard]] bool isReady() const { return m_ready; }
    [[nodiscard]] bool measures() const { return m_ready && m_measures; }
    [[nodiscard]] bool isBusy() const { return m_activity != Activity::Idle || m_isReading; }
    [[nodiscard]] bool isStopped() const { return m_stopped; }
    [[nodiscard]] const TimeLeft& timeLeft() const { return m_timeLeft; }
    /// Its file is named from the workload's folder, as those of sites are.
    [[nodiscard]] const std::optional<Error>& error() const { return m_error; }
    /// The listed variants whose figures are from another backend or card, and are not about to be replaced.
    [[nodiscard]] std::vector<const Variant*> variantsFromElsewhere() const;

    /// Opens a workload.
    void open(const std::filesystem::path& path, std::vector<std::string> settings = {}, Plan plan = {});
    /// Reads an exploration off the UI thread. What is open stays open; opening anything, or Stop, drops the answer.
    void read(const std::filesystem::path& path, const ExplorerThread::Answer<Exploration>& done);
    /// With no plan it shows the last variant.
    void openSaved(Exploration saved, const std::filesystem::path& path, Plan plan = {});
    void recover(UnsavedWork work);
    /// Opens a workload that has a text and a path, but no file yet.
    void openDraft(Exploration draft, Plan plan = {});
    /// Goes on with another text of the workload. The plan, the variants and their notes stay, and all are run again.
    void applyWorkload(const std::string& text, const std::filesystem::path& path, bool isSaved);
    /// The same for other texts of some of the sources or the workload, and for the data as it is on disk. Choices
    /// follow their lines. Measured figures stay, as outdated, until `refreshAll`.
    void applyFiles(const std::vector<SourceFile>& files, bool areSaved);
    /// Starts a new exploration of the files as they are on disk, with the choices whose sites are still there.
    void reload();
    /// Modelled figures follow the new target. Measured ones stay until `refreshAll`.
    void setTarget(const Target& target);
    /// Can be undone, under the name `what`.
    void changePlan(const Plan& plan, const QString& what);
    /// Can be undone. The baseline is never deleted.
    void deleteVariants(const std::vector<Plan>& plans);
    void run();
    void refreshAll();
    void stop();
    void exportPatch(ExplorerThread::Answer<ExportedPatch> done);
    /// Calls `work` off the UI thread once the current plan has run, and `done` with its result on the UI thread.
    /// A change of plan puts it off, and it starts again. A later question of the same asker takes its place. Stop, or
    /// another file or target, answers it as cancelled. The asker must live as long as the window.
    template <typename T>
    void ask(const void* asker, std::function<Result<T>(Explorer&, const Control&)> work,
             const ExplorerThread::Answer<T>& done) {
        const auto answer = [work = std::move(work), done](Explorer& explorer, const Control& control) {
            const auto result = std::make_shared<Result<T>>(work(explorer, control));
            return std::function<void()>([done, result] { done(std::move(*result)); });
        };
        enqueue({asker, answer, [done] { done(cancelled()); }});
    }

signals:
    /// Another exploration, or the same one with its inventory.
    void opened();
    /// Comes before `opened` for another exploration.
    void startedOver();
    void failed();
    void planChanged();
    void statusChanged();
    void choicesDropped(const QStringList& choices);

private:
    enum class Activity { Idle, Opening, RunningExact, RunningPlan, Answering, Refreshing, Exporting };
    struct Question {
        const void* asker = nullptr;
        ExplorerThread::Work work;
        std::function<void()> cancel;
    };

    void startOver(Exploration exploration, const std::filesystem::path& path, Plan plan);
    void stopReading();
    void chooseTargetFor(const Exploration& saved);
    void setPlan(const Plan& plan);
    void reopen(Exploration edited, bool isSaved);
    void refreshModelled();
    void closeExplorer();
    void interrupt();
    void resume();
    void advance();
    void startOpening();
    void startEvaluating(Activity activity, const Plan& plan);
    void enqueue(Question question);
    void startAnswering();
    void cancelQuestions();
    void keepSurvivingChoices();
    void fail(Error error);
    void finishEvaluating(Activity activity, const Plan& plan, Result<Variant> variant);
    void accept(Variant variant);
    void present();
    [[nodiscard]] SharedVariant evaluated(const Plan& plan) const;
    [[nodiscard]] bool isToRefresh(const Plan& plan) const;

    Document m_document;
    Results m_results;
    Selection m_selection;
    QUndoStack m_history;

    Target m_chosenTarget; ///< What the user asked for. An exploration may fill in what they left open.
    Target m_target;
    Inventory m_inventory;
    Signatures m_signatures;
    std::optional<Inventory> m_beforeReload;
    Plan m_plan;
    SharedVariant m_exact;
    std::shared_ptr<const Preview> m_preview; ///< The newest, until a variant follows it.
    std::deque<SharedVariant> m_recent;       ///< With outputs, the newest first.
    std::vector<Plan> m_toRefresh;
    std::function<void()> m_export;
    std::deque<Question> m_questions;

    Activity m_activity = Activity::Idle;
    bool m_ready = false;
    bool m_isReading = false;
    bool m_measures = false;
    bool m_stopped = false;
    bool m_runAgain = false;
    bool m_hasUnsavedWorkload = false;
    bool m_isReopening = false; ///< With an edited workload or source.
    Stopwatch m_clock;
    TimeLeft m_timeLeft;
    std::optional<Error> m_error;
    ExplorerThread m_explorer;
    TaskThread m_reader;
};

} // namespace leeway::views
