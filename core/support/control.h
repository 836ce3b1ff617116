#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

namespace leeway {

struct Progress {
    std::string stage; ///< "parsing", "compiling", "running", …
    std::optional<double> fraction;
};

/// How a caller watches and stops long work. `onProgress` is called on the thread that does the work.
struct Control {
    std::stop_token stop;
    std::function<void(const Progress&)> onProgress;

    void report(std::string stage, std::optional<double> fraction = {}) const {
        if (onProgress)
            onProgress({std::move(stage), fraction});
    }
};

using Seconds = std::chrono::duration<double>;

class Stopwatch {
public:
    [[nodiscard]] Seconds elapsed() const { return std::chrono::steady_clock::now() - m_start; }
    [[nodiscard]] double elapsedMs() const { return elapsed().count() * 1e3; }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

} // namespace leeway
