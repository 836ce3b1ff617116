#include "views/faults/fault_study.h"

#include "core/explore/faults/fault_campaign.h"
#include "views/state/ui_thread.h"

#include <QPointer>

namespace leeway::views {

FaultStudy::FaultStudy(Workbench& workbench)
    : m_workbench(workbench), m_enquiry(workbench, [this] { emit changed(); }) {
    connect(&workbench, &Workbench::opened, this, [this] {
        m_entries.clear();
        stop();
    });
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        if (m_workbench.isStopped() && isInjecting())
            stop();
    });
}

std::vector<FaultStudy::Key> FaultStudy::keysOnShow() const {
    std::vector<Key> keys{{{}, m_group}};
    if (const Results& results = m_workbench.results(); results.hasChoices())
        keys.emplace_back(results.variant()->plan, m_group);
    return keys;
}

FaultStudy::Entry FaultStudy::entryOf(const Key& key) const {
    const auto found = m_entries.find(key);
    return found == m_entries.end() ? Entry{} : found->second;
}

FaultStudy::Maps FaultStudy::maps() const {
    Maps maps;
    for (const Key& key : keysOnShow()) {
        const Entry entry = entryOf(key);
        if (!entry.map)
            break;
        maps.push_back(entry.map);
    }
    return maps;
}

std::optional<Error> FaultStudy::error() const {
    for (const Key& key : keysOnShow())
        if (const Entry entry = entryOf(key); entry.error)
            return entry.error;
    return std::nullopt;
}

std::uint64_t FaultStudy::leastRuns() const {
    std::optional<std::uint64_t> least;
    for (const Key& key : keysOnShow())
        if (const Entry entry = entryOf(key); !entry.error)
            least = std::min(least.value_or(UINT64_MAX), entry.runs());
    return least.value_or(0);
}

double FaultStudy::progress() const {
    const std::vector<Key> keys = keysOnShow();
    std::uint64_t done = 0;
    for (const Key& key : keys)
        done += std::min(entryOf(key).runs(), m_goal);
    return m_goal == 0 ? 0 : static_cast<double>(done) / static_cast<double>(m_goal * keys.size());
}

void FaultStudy::setGroup(FaultGroup group) {
    m_group = group;
    stop();
}

void FaultStudy::injectUntil(std::uint64_t runs) {
    if (m_workbench.isStopped())
        m_workbench.run();
    m_goal = runs;
    askForNext();
    emit changed();
}

void FaultStudy::stop() {
    m_goal = 0;
    m_enquiry.withdraw();
    emit changed();
}

void FaultStudy::askForNext() {
    if (m_enquiry.isOpen() || !m_workbench.results().exact())
        return;
    std::optional<Key> behind;
    for (const Key& key : keysOnShow()) {
        const Entry entry = entryOf(key);
        if (!entry.map && !entry.error)
            return prepare(key);
        if (entry.map && entry.runs() < (behind ? entryOf(*behind).runs() : m_goal))
            behind = key;
    }
    if (behind)
        inject(*behind);
    else
        m_goal = 0;
}

void FaultStudy::prepare(const Key& key) {
    const auto work = [key](Explorer& explorer, const Control& control) -> Result<Entry> {
        const auto campaign =
            std::make_shared<FaultCampaign>(LEEWAY_TRY(prepareFaults(explorer, key.first, key.second, control)));
        return Entry{std::make_shared<FaultMap>(faultMapOf(*campaign)), {}, campaign};
    };
    m_enquiry.ask<Entry>(work, [this, key](const Result<Entry>& entry) {
        m_entries[key] = entry ? *entry : Entry{.error = entry.error()};
        askForNext();
        emit changed();
    });
}

/// The map is sent apart from the answer, which is dropped after a stop although some jobs may have finished.
/// The workbench outlives the work, but the study may not.
void FaultStudy::inject(const Key& key) {
    const auto work = [study = QPointer(this), workbench = &m_workbench, key, campaign = m_entries.at(key).campaign,
                       goal = m_goal](Explorer& explorer, const Control& control) {
        campaign->extendTo(goal);
        campaign->advance(explorer.parts().environment, control);
        const auto take = [study, key, campaign, map = std::make_shared<FaultMap>(faultMapOf(*campaign))] {
            if (!study || study->entryOf(key).campaign != campaign)
                return;
            study->m_entries[key].map = map;
            emit study->changed();
        };
        callOnUiThread(*workbench, take);
        return true;
    };
    m_enquiry.ask<bool>(work, [this](const Result<bool>&) {
        askForNext();
        emit changed();
    });
}

} // namespace leeway::views
