#include "core/explore/search/search.h"

#include "core/explore/bands.h"
#include "core/explore/occupancy/candidates.h"
#include "core/explore/search/checker.h"
#include "core/explore/search/conflicts.h"
#include "core/explore/search/finalists.h"
#include "core/explore/search/journal.h"
#include "core/explore/search/space_builder.h"
#include "core/quality/outside_metrics.h"
#include "core/remote/waiting.h"
#include "core/technique/proposer.h"
#include "core/workload/copies/data_copies.h"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

namespace leeway::search {

namespace {

constexpr std::size_t plansForAnotherBudget = 15;
constexpr double shareForScreening = 2.0 / 3;
/// A wide backend gets this many full rounds, each of up to so many plans.
constexpr std::size_t wideRounds = 4;
constexpr std::size_t widestRound = 64;
constexpr std::size_t contendersWhenWide = 3;
constexpr std::size_t mostLostInARow = 8;

/// All that an entry depends on, but for its plan.
std::string keyOf(Explorer& explorer, const Goal& goal, const Plan& base) {
    const Exploration& exploration = explorer.exploration();
    const Explorer::Parts parts = explorer.parts();
    const Environment& environment = parts.environment;
    const Prediction exact = parts.evaluator.baseline({})->figures.model.value_or(Prediction{});
    // The modelled time stands for the card's figures, which a user can edit.
    std::vector<std::string> all{
        exploration.workloadText, environment.card.name,
        environment.backend->gpu() ? environment.backend->name() : fmt::to_string(exact.ms),
        fmt::format("{} {} {}", environment.runOptions.seed, goal.seeds, environment.runOptions.timeout.count())};
    for (const std::vector<std::string>& more : {exploration.settings, toStrings(base)})
        all.push_back(fmt::to_string(fmt::join(more, "\n")));
    for (const SourceFile& file : exploration.sources)
        all.push_back(file.text);
    // Data that is not embedded is read from disk, whatever a saved exploration once held.
    for (const std::filesystem::path& file : dataFilesOf(parts.builder.workload()))
        all.push_back(dataHashOf(placeOfData(parts.builder.workload(), file)));
    for (const UnseenInput& input : unseenInputsOf(parts.builder.workload(), 0).value_or(std::vector<UnseenInput>()))
        for (const std::filesystem::path& file : dataFilesOf(input.workload))
            all.push_back(dataHashOf(placeOfData(parts.builder.workload(), file)));
    // On a GPU without a sensor, only a search for energy models it.
    if (environment.backend->gpu() && goal.objective == Objective::Energy)
        all.emplace_back("energy");
    // A plugin can change while Leeway does not, and its metric scores every plan.
    for (const auto& technique : environment.techniques)
        if (const auto* proposer = dynamic_cast<const Proposer*>(technique.get()))
            all.push_back(proposer->fingerprint());
    for (const Metric metric : usableMetrics())
        if (const OutsideMetric* outside = outsideMetricOf(metric))
            all.push_back(outside->fingerprint);
    std::ranges::transform(all, all.begin(), contentHash);
    return contentHash(fmt::to_string(fmt::join(all, "")));
}

} // namespace

class Search::State {
public:
    State(Explorer& explorer, Goal goal)
        : m_explorer(explorer), m_goal(std::move(goal)), m_screener(explorer, m_goal.objective) {
        std::ranges::sort(m_goal.budgets);
        m_goal.budgets.erase(std::ranges::unique(m_goal.budgets).begin(), m_goal.budgets.end());
        findings = {m_goal.objective, m_goal.budgets};
        m_goalText = fmt::format("{} {}", objectiveNames[static_cast<std::size_t>(m_goal.objective)],
                                 fmt::join(m_goal.budgets, " "));
    }

    Result<bool> step(const Control& control, const OnChange& onChange) {
        const Stopwatch clock;
        m_onChange = onChange;
        Result<bool> more = m_journal ? advance(control) : open(control).map([] { return true; });
        m_spent += clock.elapsed();
        if (const std::optional<Error> trouble = std::exchange(m_trouble, std::nullopt))
            more = Failure(*trouble);
        if (more)
            tell();
        return more.map_error([&](Error error) { return m_explorer.located(std::move(error)); });
    }

    [[nodiscard]] Result<void> save() const {
        if (m_goal.savePath.empty() || !findings.baseline)
            return {};
        Exploration exploration = m_explorer.exploration();
        exploration.variants = {*findings.baseline};
        // The window opens the last variant.
        std::vector<const Entry*> kept = findings.keepers();
        std::ranges::stable_partition(
            kept, [&](const Entry* entry) { return entry != findings.winner(m_goal.budgets.back()); });
        for (const Entry* entry : kept)
            if (!entry->plan.empty())
                exploration.variants.push_back(*entry->variant);
        return addToExploration(m_goal.savePath, exploration);
    }

    Findings findings;

private:
    [[nodiscard]] std::size_t width() const { return m_explorer.parts().environment.backend->width(); }

    void tell() const {
        if (m_onChange)
            m_onChange(findings);
    }

    Result<void> open(const Control& control) {
        if (!m_goal.savePath.empty() && !isExplorationPath(m_goal.savePath))
            return badInput({m_goal.savePath}, "the name of an exploration ends in .leeway");
        m_checker.emplace(LEEWAY_TRY(Checker::open(m_explorer, m_screener, m_goal.seeds)));
        findings.pruned.clear();
        m_space = LEEWAY_TRY(buildSpace(m_explorer, m_goal.base, m_goal.techniques, findings.pruned, control));
        Variant baseline = LEEWAY_TRY(m_explorer.evaluate({}, control));
        baseline.outputs.clear();
        findings.baseline = std::make_shared<const Variant>(std::move(baseline));
        findings.combinations = m_space.size();
        findings.unseenInputs = m_checker->inputNames();
        findings.untuned.clear();
        for (const Tunable& tunable : tunablesOf(m_explorer.parts().builder.workload()))
            findings.untuned.push_back({tunable.name, tunable.current});
        noteRemarks();
        LEEWAY_TRY(save());

        Journal journal(keyOf(m_explorer, m_goal, m_space.base), m_explorer.parts().environment.cacheFolder,
                        m_goal.savePath);
        const std::vector<Entry> earlier =
            m_goal.resumes ? journal.read(std::array{m_goal.savePath, m_goal.savedPath}) : std::vector<Entry>();
        LEEWAY_TRY(m_goal.resumes ? journal.write(earlier) : journal.clear());
        std::map<std::string, MoveId> moves;
        for (MoveId move = 0; move < m_space.moves.size(); ++move)
            moves[m_space.moves[move].text()] = move;
        for (const Entry& entry : earlier) {
            Point point;
            for (const std::string& text : entry.moves)
                if (moves.contains(text))
                    point = m_space.with(std::move(point), moves[text]);
            // A plan that was not worth running for another goal may be for this one.
            if (point.size() == entry.moves.size() &&
                (entry.status != Entry::Status::Timed || entry.goal == m_goalText))
                keep(point, entry);
        }
        findings.resumed = findings.entries.size();
        m_journal.emplace(std::move(journal));
        return {};
    }

    void noteRemarks() {
        findings.remarks = m_checker->remarks();
        if (findings.unseenInputs.empty())
            findings.remarks.emplace_back(
                "No winner is checked on an unseen input, since no data is drawn anew and the "
                "workload names none in [[unseen]].");
    }

    [[nodiscard]] Entry* find(const Point& point) {
        const auto found = std::ranges::find(m_points, point);
        return found == m_points.end() ? nullptr : &findings.entries[found - m_points.begin()];
    }

    void keep(const Point& point, Entry entry) {
        if (entry.plan.empty() && !entry.hasFailed()) {
            entry.variant = findings.baseline;
            entry.checked = Cost{findings.baseline->figures.time.ms, 1,
                                 energyOf(findings.baseline->figures).value_or(EnergyFigure{}).joules, 1};
            entry.status = Entry::Status::Checked;
        }
        if (Entry* known = find(point)) {
            *known = std::move(entry);
        } else {
            m_points.push_back(point);
            findings.entries.push_back(std::move(entry));
        }
        markBlind();
    }

    /// A move that skips work and leaves the outputs as they were has skipped nothing at the size of `[params]`. If it
    /// gains at the `[timing]` size, it does so by an error that nobody has seen.
    void markBlind() {
        if (!m_explorer.parts().evaluator.timingJob())
            return;
        std::set<MoveId> blind;
        std::set<MoveId> seen;
        for (std::size_t i = 0; i < m_points.size(); ++i) {
            for (const MoveId move : m_points[i]) {
                Point without = m_points[i];
                std::erase(without, move);
                const Entry& entry = findings.entries[i];
                const Entry* other = m_space.moves[move].guess.skipsWork ? find(without) : nullptr;
                if (!other || !other->ownError || !entry.ownError)
                    continue;
                if (other->outputsHash != entry.outputsHash)
                    seen.insert(move);
                else if (entry.screened->speedup > other->screened->speedup * (1 + priceOfMove))
                    blind.insert(move);
            }
        }
        std::erase_if(blind, [&](MoveId move) { return seen.contains(move); });
        for (std::size_t i = 0; i < m_points.size(); ++i) {
            const auto move = std::ranges::find_first_of(m_points[i], blind);
            if (Entry& entry = findings.entries[i]; move != m_points[i].end() && !entry.hasFailed()) {
                entry.status = Entry::Status::Blind;
                entry.cause = m_space.moves[*move].text() + " changes no output at the size of [params]";
            }
        }
    }

    void record(const Point& point, Entry entry) {
        m_lostInARow = entry.status == Entry::Status::Lost ? m_lostInARow + 1 : 0;
        if (entry.status != Entry::Status::Lost)
            if (const Result<void> written = m_journal->write({&entry, 1}); !written)
                m_trouble = written.error();
        keep(point, std::move(entry));
        tell();
    }

    bool isAllowed(const Point& point) {
        const auto [known, isNew] = m_allowed.try_emplace(point);
        if (isNew) {
            const Plan plan = m_space.planOf(point);
            known->second = m_conflicts.allow(plan);
            if (!known->second)
                addPruned(findings.pruned, "its technique declines it, or its choices conflict", choicesText(plan));
        }
        return known->second;
    }

    [[nodiscard]] std::vector<Observation> observations() const {
        std::vector<Observation> all;
        for (std::size_t i = 0; const Entry& entry : findings.entries) {
            // Screening's gains are used throughout, so that like is compared with like.
            all.push_back({m_points[i++], std::nullopt, entry.error()});
            if (!entry.hasFailed())
                all.back().gain = entry.screened->gain(m_goal.objective);
        }
        return all;
    }

    Result<bool> advance(const Control& control) {
        const std::size_t wide = std::min(width(), widestRound);
        const std::size_t most = m_goal.mostPlans.value_or(
            std::max(usualPlans + plansForAnotherBudget * (m_goal.budgets.size() - 1), wideRounds * wide));
        const auto tried = static_cast<std::size_t>(std::ranges::count(findings.entries, m_goalText, &Entry::goal));
        const bool isLate = m_goal.timeLimit && m_spent > *m_goal.timeLimit * shareForScreening && find({}) != nullptr;
        Round round{m_goal.budgets,
                    most,
                    most - std::min(most, tried),
                    std::max(wide, narrowestRound),
                    m_explorer.parts().environment.runOptions.seed,
                    [&](const Point& point) { return isAllowed(point); }};
        if (std::vector<Proposal> proposals =
                isLate ? std::vector<Proposal>() : propose(m_space, observations(), round);
            !proposals.empty()) {
            // A round is short, so that a time limit and the window get their turn.
            proposals.resize(std::min(proposals.size(), std::max<std::size_t>(width(), 6)));
            LEEWAY_TRY(screen(proposals, static_cast<double>(tried) / static_cast<double>(most), control));
            return true;
        }

        std::vector<const Entry*> finalists = contendersIn(findings, wide > 1 ? contendersWhenWide : 1);
        if (const Entry* start = find({}); start && start->status == Entry::Status::Run)
            finalists = {start};
        const bool isOver = m_goal.timeLimit && m_spent > *m_goal.timeLimit;
        if (isOver && std::ranges::all_of(m_goal.budgets, [&](double budget) {
                return findings.leader(budget) && !findings.leader(budget)->moves.empty();
            }))
            finalists.clear();
        if (finalists.empty() && !isOver && !std::exchange(m_hasFilledGaps, true))
            finalists = gapsIn(findings);
        if (!finalists.empty()) {
            LEEWAY_TRY(check(finalists, control));
            return true;
        }
        findings.ending = isLate                             ? Findings::Ending::TimeLimit
                          : round.plansLeft < narrowestRound ? Findings::Ending::PlanLimit
                                                             : Findings::Ending::NothingPromising;
        LEEWAY_TRY(save());
        return false;
    }

    Result<void> screen(std::span<const Proposal> proposals, double fraction, const Control& control) {
        control.report("trying plans", fraction);
        std::vector<Screener::Request> requests;
        for (const Proposal& proposal : proposals) {
            const Plan plan = m_space.planOf(proposal.point);
            requests.push_back({m_explorer.resolve(plan).value_or(plan), proposal.runsAbove});
        }
        const Control quietly = showingWaits(control, {"trying plans", fraction});
        LEEWAY_TRY(m_screener.screen(requests, quietly, [&](std::size_t index, Entry entry) {
            entry.moves.clear();
            for (const MoveId move : proposals[index].point)
                entry.moves.push_back(m_space.moves[move].text());
            entry.goal = m_goalText;
            entry.timestamp = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
            record(proposals[index].point, std::move(entry));
        }));
        return checkBackend();
    }

    Result<void> check(std::span<const Entry* const> finalists, const Control& control) {
        control.report("checking the best plans");
        std::vector<Entry> entries;
        for (const Entry* entry : finalists)
            entries.push_back(*entry);
        const Control quietly = showingWaits(control, {"checking the best plans"});
        LEEWAY_TRY(m_screener.prepare(quietly));
        LEEWAY_TRY(m_checker->check(std::move(entries), quietly, [&](Entry entry) {
            const auto known = std::ranges::find(findings.entries, entry.moves, &Entry::moves);
            record(Point(m_points[known - findings.entries.begin()]), std::move(entry));
        }));
        noteRemarks();
        return checkBackend();
    }

    /// One lost job costs one plan, but a backend that loses them all would only use up the search.
    Result<void> checkBackend() {
        if (m_lostInARow < std::max(mostLostInARow, 2 * std::min(width(), widestRound)))
            return {};
        const std::string cause =
            std::ranges::find(findings.entries.rbegin(), findings.entries.rend(), Entry::Status::Lost, &Entry::status)
                ->cause;
        return failure(ErrorKind::BackendFailure,
                       fmt::format("the backend lost {} plans in a row: {}", std::exchange(m_lostInARow, 0), cause),
                       "the finished results are kept; search again to go on");
    }

    Explorer& m_explorer;
    Goal m_goal;
    std::string m_goalText;
    Screener m_screener;
    std::optional<Checker> m_checker;
    std::optional<Journal> m_journal; ///< The last thing to be opened.
    Space m_space;
    std::vector<Point> m_points; ///< Of the entries.
    Conflicts m_conflicts{m_explorer.parts().builder};
    std::map<Point, bool> m_allowed;
    OnChange m_onChange;
    Seconds m_spent{};
    std::size_t m_lostInARow = 0;
    bool m_hasFilledGaps = false;
    std::optional<Error> m_trouble;
};

Search::Search(Explorer& explorer, Goal goal) : m_state(std::make_unique<State>(explorer, std::move(goal))) {}
Search::~Search() = default;

Result<bool> Search::step(const Control& control, const OnChange& onChange) {
    return m_state->step(control, onChange);
}

Result<void> Search::finish(const Control& control, const OnChange& onChange) {
    for (bool hasMore = true; hasMore;)
        hasMore = LEEWAY_TRY(step(control, onChange));
    return {};
}

Result<void> Search::save() const {
    return m_state->save();
}

const Findings& Search::findings() const {
    return m_state->findings;
}

} // namespace leeway::search
