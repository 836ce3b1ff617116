#pragma once

#include "core/labs/progress.h"

namespace leeway::labs {

struct GoalState {
    bool isMet = false;
    std::string detail; ///< Plain text: the figures that decide it, or what to change.
};

/// What is said about an answer.
struct Mark {
    enum class Kind {
        None,
        Kept, ///< A written answer, or a prediction that has not been put to the test.
        Right,
        Wrong,
    };
    Kind kind = Kind::None;
    std::string why; ///< Markdown.
};

/// One student's way through a lab: it checks results and answers, and keeps the progress.
/// The window and `leeway lab` both work through it. Steps are counted from 0.
class Attempt {
public:
    explicit Attempt(Lab lab, LabProgress progress = {});

    [[nodiscard]] const Lab& lab() const { return m_lab; }
    [[nodiscard]] const LabProgress& progress() const { return m_progress; }
    [[nodiscard]] const StepProgress& progressOf(std::size_t step) const;
    [[nodiscard]] bool isDone(std::size_t step) const;
    [[nodiscard]] std::size_t doneCount() const;
    /// Whether anything has been answered, or any goal met.
    [[nodiscard]] bool hasBegun() const;
    /// Whether one variant has met all of the step's goals. A step may have none.
    [[nodiscard]] bool hasMetGoals(std::size_t step) const;

    [[nodiscard]] std::size_t current() const { return m_current; }
    [[nodiscard]] const Step& step() const { return m_lab.steps[m_current]; }
    void goTo(std::size_t step);

    // These are about the current step.

    /// Takes the variant on show, or nothing while there is none.
    void see(std::optional<Observation> seen);
    [[nodiscard]] GoalState stateOf(const Goal& goal) const;
    /// Nothing if it takes an answer now, and otherwise why not, as a sentence.
    [[nodiscard]] std::optional<std::string> whyClosed(const Question& question) const;
    /// Fails, and counts no try, if the question is closed or the text is not the kind of answer that it takes.
    [[nodiscard]] Result<void> answer(const Question& question, const std::string& text);
    /// Keeps what has been typed so far of a written answer.
    void draft(const Question& question, const std::string& text);
    void showHint();

    [[nodiscard]] const Answer& answerTo(std::size_t step, const Question& question) const;
    [[nodiscard]] Mark markOf(std::size_t step, const Question& question) const;
    /// Absent while one of its figures is not known.
    [[nodiscard]] std::optional<double> valueOf(std::size_t step, const Formula& formula) const;
    /// Markdown, with `…` for a value that is not known.
    [[nodiscard]] std::string filled(std::size_t step, const Prose& prose) const;
    /// The formula's figures with their values, as a phrase.
    [[nodiscard]] std::string figuresIn(std::size_t step, const Formula& formula) const;

private:
    [[nodiscard]] const Observation* observationOf(std::size_t step) const;
    [[nodiscard]] std::optional<double> valueOf(const Observation* own, const Variable& variable) const;
    [[nodiscard]] std::optional<double> valueOf(const Observation* own, const Formula& formula) const;
    [[nodiscard]] GoalState stateOf(const Observation& seen, const Goal& goal) const;
    [[nodiscard]] std::optional<std::string> whyUnknown(const Formula& formula) const;
    [[nodiscard]] Mark judge(std::size_t step, const Question& question, const std::string& text) const;

    Lab m_lab;
    LabProgress m_progress;
    std::size_t m_current = 0;
    std::optional<Observation> m_seen;
};

} // namespace leeway::labs
