#pragma once

#include "core/explore/search/screener.h"

namespace leeway::search {

/// Makes whole variants of finalists, as `leeway run` would, and runs their very code on unseen inputs. That takes in
/// the model with machine code, races under several schedules, and on a GPU a new timing in turn with the baseline.
class Checker {
public:
    /// Loads the unseen inputs, so that a bad one is refused before the search starts. The explorer and the screener
    /// must outlive its calls.
    [[nodiscard]] static Result<Checker> open(Explorer& explorer, const Screener& screener, int seeds);

    [[nodiscard]] std::vector<std::string> inputNames() const;
    /// On inputs that had to be left out.
    [[nodiscard]] const std::vector<std::string>& remarks() const { return m_remarks; }

    /// Each goes to `done`, checked or failed.
    [[nodiscard]] Result<void> check(std::vector<Entry> entries, const Control& control,
                                     const std::function<void(Entry)>& done);

private:
    struct Input {
        UnseenInput unseen;
        Job job;
        Yardsticks yardsticks;
        bool isSettled = false; ///< It has its yardsticks, or the baseline fails on it.
    };
    struct Finalist {
        Entry entry;
        Build build;
        std::vector<Result<JobResult>> results; ///< On the unseen inputs, and then on the emulator its own.
    };

    Checker(Explorer& explorer, const Screener& screener, int seeds)
        : m_explorer(explorer), m_parts(explorer.parts()), m_screener(screener), m_seeds(seeds) {}

    [[nodiscard]] Result<void> addReferences(Batches& batches, const Control& control);
    [[nodiscard]] Result<std::vector<Job>> jobsFor(const Build& build) const;
    [[nodiscard]] Result<void> finish(Finalist& finalist, const Control& control);

    Explorer& m_explorer;
    Explorer::Parts m_parts;
    const Screener& m_screener;
    int m_seeds;
    std::vector<Input> m_inputs;
    std::vector<std::string> m_remarks;
};

} // namespace leeway::search
