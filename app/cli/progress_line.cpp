#include "app/cli/progress_line.h"

#include <unistd.h>

#include <iostream>
#include <utility>

namespace leeway::cli {

namespace {

/// Work that is over by then shows nothing.
constexpr Seconds patience{1};

} // namespace

void ProgressLine::show(const Progress& progress) {
    m_timeLeft.note(progress, m_clock.elapsed());
    if (m_clock.elapsed() >= patience && isatty(STDERR_FILENO) != 0)
        replaceWith(m_timeLeft.text());
}

void ProgressLine::clear() {
    replaceWith("");
}

void ProgressLine::replaceWith(const std::string& text) {
    if (text != m_shown)
        std::cerr << '\r' + std::string(std::exchange(m_shown, text).size(), ' ') + '\r' + text;
}

} // namespace leeway::cli
