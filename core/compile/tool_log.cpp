#include "core/compile/tool_log.h"

#include "core/support/user_files/advice.h"

#include <charconv>
#include <regex>
#include <sstream>

namespace leeway {

namespace {

/// The number in the last "N bytes stack frame" or the like.
int numberBefore(std::string_view line, std::string_view unit) {
    const std::size_t end = line.rfind(unit);
    if (end == std::string_view::npos || end == 0)
        return 0;
    int number = 0;
    std::from_chars(line.data() + line.rfind(' ', end - 1) + 1, line.data() + end, number);
    return number;
}

} // namespace

std::map<std::string, KernelResources> readResources(const std::string& log) {
    constexpr std::string_view entryMark = "Compiling entry function '";
    std::map<std::string, KernelResources> resources;
    KernelResources* current = nullptr;
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        if (const std::size_t at = line.find(entryMark); at != std::string::npos) {
            const std::size_t name = at + entryMark.size();
            current = &resources[line.substr(name, line.find('\'', name) - name)];
        } else if (current && line.find(" bytes stack frame") != std::string::npos) {
            // Functions that were not inlined follow their kernel, and their spills are its own.
            current->stackBytes += numberBefore(line, " bytes stack frame");
            current->spillStoreBytes += numberBefore(line, " bytes spill stores");
            current->spillLoadBytes += numberBefore(line, " bytes spill loads");
        } else if (current && line.find(": Used ") != std::string::npos) {
            current->registers = numberBefore(line, " registers");
            current->barriers = numberBefore(line, " barriers");
            current->staticSharedBytes = numberBefore(line, " bytes smem");
        }
    }
    return resources;
}

Error readFirstError(const std::string& log, const std::string& file) {
    static const std::regex located(
        R"(^(?:ptxas )?(.+?)(?:\((\d+)\)|:(\d+)(?::\d+)?|, line (\d+))[:;] +(?:catastrophic |fatal )?(?:error|fatal)[^:]*: *)");
    static const std::regex unlocated(R"(^\S+ *:? +(?:error|fatal) *: *)");
    constexpr std::size_t longestPrefix = 1000; // std::regex recurses once for each character.
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
        const std::string start = line.substr(0, longestPrefix);
        std::smatch match;
        if (std::regex_search(start, match, located))
            return {.where = {match[1], std::stoi(match[2].str() + match[3].str() + match[4].str())},
                    .message = line.substr(match.length()),
                    .hint = line.find("character") == std::string::npos
                                ? ""
                                : adviceOnLookalikes(line.substr(match.length()))};
        if (std::regex_search(start, match, unlocated))
            return {.where = {file}, .message = line.substr(match.length())};
    }
    return {.where = {file}, .message = "it does not compile", .hint = log.substr(0, longestPrefix)};
}

} // namespace leeway
