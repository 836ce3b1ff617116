#include "core/explore/search/findings.h"

#include "core/explore/bands.h"
#include "core/explore/search/strategy/observation.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace leeway::search {

namespace {

using Status = Entry::Status;

/// Of two that score nearly the same, the one with less error.
template <typename Accepts>
const Entry* bestChecked(const Findings& findings, double budget, Accepts accepts) {
    const auto rankOf = [&](const Entry& entry) {
        return scoreOf(findings.gainOf(entry), entry.moves.size()) -
               (budget > 0 ? priceOfMove * *entry.error() / budget : 0);
    };
    const Entry* best = nullptr;
    for (const Entry& entry : findings.entries)
        if (entry.variant && entry.isWithin(budget) && accepts(entry) && (!best || rankOf(entry) > rankOf(*best)))
            best = &entry;
    return best;
}

void sortByError(std::vector<const Entry*>& entries, const Findings& findings) {
    std::ranges::stable_sort(entries, {}, [&](const Entry* entry) {
        return std::pair(*entry->error(), -scoreOf(findings.gainOf(*entry), entry->moves.size()));
    });
}

std::string gainInWords(const Findings& findings, const Entry& entry) {
    const Figures& figures = entry.variant->figures;
    const bool isTime = findings.objective == Objective::Time;
    return fmt::format("{:.2f}× {} ({}, {})", findings.gainOf(entry), isTime ? "as fast" : "less energy",
                       nameOf(isTime ? figures.time.basis : energyOf(figures).value_or(EnergyFigure{}).basis),
                       figures.device);
}

} // namespace

std::optional<double> Entry::error() const {
    std::optional<double> worst = ownError;
    for (const UnseenError& other : unseen)
        worst = std::max(worst.value_or(0), other.error);
    return worst;
}

void Entry::fail(const Error& error) {
    status = error.kind == ErrorKind::BadInput      ? Status::Refused
             : error.kind == ErrorKind::KernelFault ? Status::Faulted
             : error.kind == ErrorKind::Timeout     ? Status::Hung
                                                    : Status::Lost;
    cause = inOneLine(error);
}

std::string_view nameOf(Entry::Status status) {
    return statusNames[static_cast<std::size_t>(status)];
}

bool Findings::isClearGain(const Entry& entry) const {
    return entry.variant && gainOf(entry) > speedupBandOf(entry.variant->figures).value_or(1);
}

const Entry* Findings::leader(double budget) const {
    return bestChecked(*this, budget, [](const Entry&) { return true; });
}

const Entry* Findings::winner(double budget) const {
    return bestChecked(*this, budget, [&](const Entry& entry) { return entry.moves.empty() || isClearGain(entry); });
}

std::vector<const Entry*> Findings::front(Among among) const {
    std::vector<const Entry*> all;
    for (const Entry& entry : entries)
        if (entry.isWithin(std::numeric_limits<double>::max()) && (entry.variant || among == Among::AllThatRan))
            all.push_back(&entry);
    sortByError(all, *this);
    std::vector<const Entry*> kept;
    for (const Entry* entry : all)
        if (kept.empty() ||
            (gainOf(*entry) > gainOf(*kept.back()) &&
             scoreOf(gainOf(*entry), entry->moves.size()) > scoreOf(gainOf(*kept.back()), kept.back()->moves.size())))
            kept.push_back(entry);
    return kept;
}

std::vector<const Entry*> Findings::keepers() const {
    std::vector<const Entry*> kept = front(Among::Checked);
    for (const double budget : budgets)
        if (const Entry* best = winner(budget); best && std::ranges::count(kept, best) == 0)
            kept.push_back(best);
    sortByError(kept, *this);
    return kept;
}

std::size_t Findings::prunedCount() const {
    return std::transform_reduce(pruned.begin(), pruned.end(), std::size_t{0}, std::plus(),
                                 [](const Pruned& one) { return one.points.size(); });
}

std::size_t Findings::count(Entry::Status status) const {
    return std::ranges::count(entries, status, &Entry::status);
}

std::string errorInWords(std::optional<double> error) {
    return !error ? "" : std::isfinite(*error) ? fmt::format("{:.3g} %", *error * 100) : "not finite";
}

std::string adviceFor(const Findings& findings, double budget) {
    const std::string within = "Within " + errorInWords(budget);
    const Entry* best = findings.winner(budget);
    const Entry* leader = findings.leader(budget);
    if (!best || best->moves.empty()) {
        if (findings.ending == Findings::Ending::Unfinished)
            return within + ", no checked plan gains yet.";
        if (leader && leader != best)
            return fmt::format("{}, no plan gains clearly. The best is {}, which is inside its error band.", within,
                               gainInWords(findings, *leader));
        return within + (best ? ", no plan that was tried gains." : " lies no plan, not even the one to start from.");
    }
    std::string text = fmt::format("{}, the best plan {} {}, with an error of {}", within,
                                   findings.objective == Objective::Time ? "is" : "takes", gainInWords(findings, *best),
                                   errorInWords(best->error()));
    if (!best->unseen.empty())
        text += fmt::format(", the worst of the workload's input and {} unseen", best->unseen.size());
    return text + ".";
}

std::string summaryOf(const Findings& findings) {
    const auto ran = std::ranges::count_if(findings.entries, [](const Entry& one) { return one.ownError.has_value(); });
    std::string text =
        fmt::format("Of {:.3g} combinations, {} {} compiled{}, {} run and {} checked in full; {} pruned.",
                    findings.combinations, findings.entries.size(), findings.entries.size() == 1 ? "was" : "were",
                    findings.resumed > 0 ? fmt::format(" ({} by an earlier search)", findings.resumed) : "", ran,
                    findings.count(Status::Checked), findings.prunedCount());
    std::vector<std::string> failures;
    for (const auto& [status, words] : {std::pair{Status::Faulted, "faulted"},
                                        {Status::Hung, "hung"},
                                        {Status::Raced, "raced"},
                                        {Status::Refused, "could not be built"},
                                        {Status::Blind, "skipped work only where no error is taken"},
                                        {Status::Lost, "lost by the backend"}})
        if (const std::size_t count = findings.count(status); count > 0)
            failures.push_back(fmt::format("{} {}", count, words));
    if (!failures.empty())
        text += fmt::format(" Ruled out: {}.", fmt::join(failures, ", "));
    constexpr std::array endings{"", " No other plan looks promising.", " The limit on plans ended the search.",
                                 " The time limit ended the search."};
    return text + endings[static_cast<std::size_t>(findings.ending)];
}

} // namespace leeway::search
