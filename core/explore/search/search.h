#pragma once

#include "core/explore/search/findings.h"
#include "core/explore/search/strategy/strategy.h"

namespace leeway::search {

struct Goal {
    std::vector<double> budgets{0.01}; ///< Of error. One search serves them all.
    Objective objective = Objective::Time;
    Plan base;                           ///< What every plan starts from.
    std::vector<std::string> techniques; ///< Empty for all.
    /// The most plans to try for this goal, those of an earlier search included. By default `usualPlans`, or more for
    /// several budgets or on a backend that is wide.
    std::optional<std::size_t> mostPlans;
    /// New plans are started for two thirds of it. The best of each budget is then checked, however long that takes.
    std::optional<Seconds> timeLimit;
    int seeds = 2; ///< How many times random data is drawn anew to check winners on.
    bool resumes = true;
    std::filesystem::path savePath;  ///< An exploration that takes each result as it comes, and at the end the front.
    std::filesystem::path savedPath; ///< One whose results are only read.
};

/// A search for the plans that gain most within budgets of error. docs/search.md describes how it goes.
class Search {
public:
    using OnChange = std::function<void(const Findings&)>;

    /// The explorer must outlive the calls of `step`.
    Search(Explorer& explorer, Goal goal);
    Search(const Search&) = delete;
    Search& operator=(const Search&) = delete;
    ~Search();

    /// Does one round, and says whether there are more. After a stop, what was finished is kept and the next call goes
    /// on from there. `onChange` hears of each result, on this thread.
    [[nodiscard]] Result<bool> step(const Control& control, const OnChange& onChange = {});
    /// All the rounds that are left.
    [[nodiscard]] Result<void> finish(const Control& control = {}, const OnChange& onChange = {});
    /// Adds the winners and the front so far to the goal's exploration, if it has one.
    [[nodiscard]] Result<void> save() const;

    [[nodiscard]] const Findings& findings() const;

private:
    class State;
    std::unique_ptr<State> m_state;
};

} // namespace leeway::search
