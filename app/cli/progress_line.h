#pragma once

#include "core/explore/time_left.h"

namespace leeway::cli {

/// One line on standard error that shows how far long work has come. It writes only to a terminal.
class ProgressLine {
public:
    ProgressLine() = default;
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine() { clear(); }

    void show(const Progress& progress);
    /// Call it before printing anything else.
    void clear();

private:
    void replaceWith(const std::string& text);

    Stopwatch m_clock;
    TimeLeft m_timeLeft;
    std::string m_shown;
};

} // namespace leeway::cli
