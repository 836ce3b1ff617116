#pragma once

#include "core/labs/attempt.h"
#include "views/labs/lab_store.h"
#include "views/state/enquiry.h"

#include <QTimer>

#include <future>

namespace leeway::views {

/// The open lab. It puts each step's workload and card on the workbench, shows the attempt the results as they come,
/// keeps the progress, and writes the record into the exploration's notes.
class LabSession : public QObject {
    Q_OBJECT
public:
    /// `mayDiscard` offers to save what is on the workbench, and returns false if the user would rather stay.
    LabSession(Workbench& workbench, std::function<bool()> mayDiscard);
    ~LabSession() override;

    /// Null while no lab is open.
    [[nodiscard]] const labs::Attempt* attempt() const { return m_open ? &m_open->attempt : nullptr; }
    /// Whether the workbench has the current step's workload and card.
    [[nodiscard]] bool isOnStep() const;
    /// Whether the current step has a result, and that is not the plan on show.
    [[nodiscard]] bool showsOtherPlan() const;
    /// Why the progress or the results could not be had, if so.
    [[nodiscard]] const std::optional<Error>& trouble() const { return m_trouble; }

    /// Goes on where the user left off. False if they would rather stay with what is open.
    [[nodiscard]] Result<bool> open(const std::filesystem::path& path);
    void close();

    // These need an open lab.

    void goTo(std::size_t step);
    /// Puts the current step's workload and card on the workbench.
    void takeUpStep();
    [[nodiscard]] Result<void> answer(const labs::Question& question, const QString& text);
    void draft(const labs::Question& question, const QString& text);
    void showHint();
    /// Makes sure that the exploration's notes hold the record. False if it is not the lab's, or is still being opened.
    [[nodiscard]] bool prepareHandIn();
    /// Forgets the answers and the ticks. The variants stay.
    void startAgain();

signals:
    /// What refers to the current step must go now.
    void stepEnding();
    /// Another step, another lab, or none.
    void stepChanged();
    void changed();

private:
    struct OpenLab {
        labs::Attempt attempt;
        LabStore store;
        labs::LabProgress saved;
        labs::LabProgress noted; ///< As it was when last looked at.
        /// What the lab opened, while the workbench still has it: as it was parsed, and with the work done since.
        std::optional<Exploration> fresh;
        std::optional<Exploration> worked;
        bool ownsWorkbench = false;
        bool wasOnStep = false;
    };

    [[nodiscard]] bool hasWorkloadOf(const labs::Setup& setup) const;
    [[nodiscard]] bool mayLeave();
    void leaveStep();
    void openWorkload();
    void followStartingOver();
    void followOpening();
    void followDocument();
    void storeVariantsMeanwhile();
    [[nodiscard]] Result<void> storeVariants();
    /// Stores them for the last time.
    void keepVariants();
    void look();
    void noteProgress();
    void writeRecord();
    void saveProgress();

    Workbench& m_workbench;
    std::function<bool()> m_mayDiscard;
    std::optional<OpenLab> m_open;
    Enquiry m_enquiry;
    SharedVariant m_lookedAt;
    std::optional<Error> m_trouble;
    std::future<Result<void>> m_storing;
    QTimer m_saveSoon;
    QTimer m_keepSoon; ///< So that a lab has its variants after a crash too.
};

} // namespace leeway::views
