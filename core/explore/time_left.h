#pragma once

#include "core/support/control.h"

#include <deque>

namespace leeway {

/// Follows the reports of long work, and estimates what is left of its present stage from the recent pace.
class TimeLeft {
public:
    /// `now` is on any steady clock. Another stage, or a fraction that falls, starts the estimate afresh.
    void note(const Progress& progress, Seconds now);

    [[nodiscard]] const Progress& progress() const { return m_progress; }
    /// Absent until the stage has advanced for long enough to tell.
    [[nodiscard]] std::optional<Seconds> estimate() const;
    /// `running, 42 %, about 15 s left`, as far as that is known.
    [[nodiscard]] std::string text() const;

private:
    struct Sample {
        Seconds time;
        double fraction = 0;
    };
    Progress m_progress;
    std::deque<Sample> m_samples;
};

} // namespace leeway
