#include "gpu-backends/remote/common.h"

#include <algorithm>
#include <deque>
#include <sstream>

namespace leeway::remote {

namespace fs = std::filesystem;

bool isTimed(const Job& job) {
    return job.goal == JobGoal::Time || job.goal == JobGoal::OutputsAndTime;
}

std::vector<std::string> namesIn(const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error))
        if (entry->path().extension() != ".tmp")
            names.push_back(entry->path().filename());
    std::ranges::sort(names);
    return names;
}

std::string lastWordsOf(std::string_view text) {
    constexpr std::size_t mostBytes = 2000;
    constexpr std::size_t mostLines = 3;
    std::istringstream stream{std::string(text.substr(text.size() - std::min(text.size(), mostBytes)))};
    std::deque<std::string> lines;
    for (std::string line; std::getline(stream, line);) {
        std::erase_if(line, [](unsigned char letter) { return letter < ' '; });
        if (!line.empty())
            lines.push_back(line);
        if (lines.size() > mostLines)
            lines.pop_front();
    }
    std::string words;
    for (const std::string& line : lines)
        words += (words.empty() ? "" : "\n") + line;
    return words;
}

std::vector<Result<JobResult>> completed(std::vector<std::optional<Result<JobResult>>> arrived,
                                         const Result<void>& outcome) {
    Error rest = outcome ? Error{ErrorKind::BackendFailure, {}, "no result came back"} : outcome.error();
    if (rest.kind != ErrorKind::Cancelled)
        rest.kind = ErrorKind::BackendFailure;
    std::vector<Result<JobResult>> results;
    results.reserve(arrived.size());
    for (std::optional<Result<JobResult>>& result : arrived)
        results.push_back(std::move(result).value_or(Failure(rest)));
    return results;
}

} // namespace leeway::remote
