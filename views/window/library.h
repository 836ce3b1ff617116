#pragma once

#include "core/support/error.h"

#include <QStringList>
#include <QUrl>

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

/// Of dropped files and folders, the one exploration, or else the one workload, or else the one source.
[[nodiscard]] Result<QString> fileToOpenAmong(const QList<QUrl>& urls);

/// The newest first. Files that have gone are left out.
[[nodiscard]] QStringList recentFiles();
void addRecentFile(const QString& path);

} // namespace leeway::views
