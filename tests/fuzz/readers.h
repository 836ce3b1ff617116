#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace leeway::testing {

/// A reader of users' files, as scripts/fuzz and the tests drive it.
struct FuzzedReader {
    std::string_view name;
    /// Reads any bytes, and uses what it read as the program would. True if they were accepted. Throws or crashes
    /// only if the reader is at fault.
    bool (*read)(std::string_view bytes);
    /// Inputs to start from, made of the repository's files.
    std::vector<std::string> (*seeds)();
};

extern const FuzzedReader workloadReader;
extern const FuzzedReader explorationReader;
extern const FuzzedReader npyReader;

/// The contents of each file with an extension, or with any, below some of the repository's folders.
[[nodiscard]] std::vector<std::string> filesBelow(const std::vector<std::string>& folders, std::string_view extension);

/// Where inputs are written. It lasts as long as the process.
[[nodiscard]] const std::filesystem::path& inputFolder();

/// Throws, if a reader has broken a promise.
void promised(bool isKept, const char* promise);

} // namespace leeway::testing
