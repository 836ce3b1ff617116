#pragma once

#include "core/explore/faults/fault_map.h"
#include "views/state/enquiry.h"

namespace leeway::views {

/// The fault campaigns of the plans that have been looked at, kept until another file or target is chosen.
/// It works on those of the exact kernel and of the variant on show, a batch at a time.
class FaultStudy : public QObject {
    Q_OBJECT
public:
    using Maps = std::vector<std::shared_ptr<const FaultMap>>;

    explicit FaultStudy(Workbench& workbench);

    /// The exact kernel's and then the variant's, as far as they are known.
    [[nodiscard]] Maps maps() const;
    /// Why one of them cannot be made.
    [[nodiscard]] std::optional<Error> error() const;
    [[nodiscard]] bool isInjecting() const { return m_goal > 0; }
    /// The fewest runs, done or lost, that either has.
    [[nodiscard]] std::uint64_t leastRuns() const;
    /// Towards the goal, from 0 to 1.
    [[nodiscard]] double progress() const;

    void setGroup(FaultGroup group);
    /// Profiles what has no map yet.
    void predict() { askForNext(); }
    /// Goes on until both have so many runs.
    void injectUntil(std::uint64_t runs);
    void stop();

signals:
    void changed();

private:
    struct Entry {
        std::shared_ptr<const FaultMap> map;
        std::optional<Error> error;
        /// Only the explorer's thread looks inside.
        std::shared_ptr<FaultCampaign> campaign;

        [[nodiscard]] std::uint64_t runs() const { return map ? map->whole.runs() + map->lost : 0; }
    };
    using Key = std::pair<Plan, FaultGroup>;

    [[nodiscard]] std::vector<Key> keysOnShow() const;
    [[nodiscard]] Entry entryOf(const Key& key) const;
    void askForNext();
    void prepare(const Key& key);
    void inject(const Key& key);

    Workbench& m_workbench;
    Enquiry m_enquiry;
    std::map<Key, Entry> m_entries;
    FaultGroup m_group = FaultGroup::All;
    std::uint64_t m_goal = 0;
};

} // namespace leeway::views
