#pragma once

#include <QStringList>

#include <filesystem>
#include <vector>

namespace leeway::views {

struct Sample {
    QString name;
    QString summary; ///< The first sentence of its README, as plain text.
    QString workload;
};

/// Each `NAME/NAME.toml` in a folder, by name.
[[nodiscard]] std::vector<Sample> samplesIn(const std::filesystem::path& folder);

/// The newest first. Files that have gone are left out.
[[nodiscard]] QStringList recentFiles();
void addRecentFile(const QString& path);

} // namespace leeway::views
