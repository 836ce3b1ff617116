#include "core/plugin/plugins.h"

#include "core/install/folders.h"
#include "core/plugin/guarded.h"
#include "core/plugin/outside_technique.h"
#include "core/plugin/plugin_file.h"
#include "core/quality/outside_metrics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>

namespace leeway {

namespace fs = std::filesystem;

namespace {

/// JSON puts these beside an output's metrics.
constexpr std::array reservedMetricNames{"metric",     "error",      "psnr",         "ssim",
                                         "mismatches", "non_finite", "worst_element"};

Result<OutsideMetric> adoptMetric(const std::shared_ptr<const plugin::Metric>& metric, const std::string& fingerprint) {
    OutsideMetric adopted =
        LEEWAY_TRY(guarded([&] { return OutsideMetric{metric->name(), metric->summary(), fingerprint}; }));
    if (!isPlainName(adopted.name, '_'))
        return badInput({}, fmt::format("a metric cannot be named '{}'", adopted.name),
                        "use small letters, digits and underscores");
    adopted.measure = [metric](const Shape& shape, std::span<const double> baseline, std::span<const double> variant) {
        return guarded([&] { return metric->measure({shape, baseline, variant}); }).value_or(NAN);
    };
    return adopted;
}

class PluginLoader {
public:
    explicit PluginLoader(std::span<const std::string> takenTechniqueNames) {
        for (const std::string& name : takenTechniqueNames)
            m_owners.emplace(Name{"technique", name}, "Leeway");
        for (const std::string_view name : metricNames)
            m_owners.emplace(Name{"metric", name}, "Leeway");
        for (const char* name : reservedMetricNames)
            m_owners.emplace(Name{"metric", name}, "Leeway");
    }

    void loadFolder(const fs::path& folder) {
        std::error_code error;
        std::set<fs::path> files;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
            if (entry.path().extension() == ".so" && m_fileNames.insert(entry.path().filename()).second)
                files.insert(entry.path());
        if (error && (error != std::errc::no_such_file_or_directory || isNamedByUser(folder)))
            plugins.refused.push_back({.where = {folder}, .message = "cannot read plugins here: " + error.message()});
        for (const fs::path& file : files)
            if (const Result<void> loaded = load(file); !loaded)
                plugins.refused.push_back({.where = {file},
                                           .message = "the plugin is not loaded: " + loaded.error().message,
                                           .hint = loaded.error().hint});
    }

    Plugins plugins;

private:
    using Name = std::pair<std::string_view, std::string>; ///< Of a technique or of a metric.

    static bool isNamedByUser(const fs::path& folder) {
        return std::ranges::any_of(foldersInVariable("LEEWAY_PLUGIN_PATH"), [&](const fs::path& named) {
            std::error_code ignored;
            return fs::absolute(named, ignored) == folder;
        });
    }

    Result<void> load(const fs::path& file) {
        const OpenedPlugin opened = LEEWAY_TRY(openPlugin(file));
        const auto& [contents, fingerprint] = opened;
        if (std::ranges::count(contents.techniques, nullptr) + std::ranges::count(contents.metrics, nullptr) > 0)
            return badInput({}, "one of its techniques or metrics is null");
        std::map<Name, std::string> owners = m_owners;
        const auto claim = [&](const Name& name) -> Result<void> {
            if (const auto [owner, isFree] = owners.emplace(name, file); !isFree)
                return badInput({},
                                fmt::format("{} already has a {} named '{}'", owner->second, name.first, name.second),
                                "rename it, or remove the plugin");
            return {};
        };
        Plugins::Loaded loaded{file};
        std::vector<std::shared_ptr<const Technique>> techniques;
        for (const auto& technique : contents.techniques) {
            techniques.push_back(LEEWAY_TRY(adoptTechnique(technique, fingerprint)));
            LEEWAY_TRY(claim({"technique", loaded.techniques.emplace_back(techniques.back()->info().name)}));
        }
        std::vector<OutsideMetric> metrics;
        for (const auto& metric : contents.metrics) {
            metrics.push_back(LEEWAY_TRY(adoptMetric(metric, fingerprint)));
            LEEWAY_TRY(claim({"metric", loaded.metrics.emplace_back(metrics.back().name)}));
        }

        m_owners = std::move(owners);
        plugins.loaded.push_back(std::move(loaded));
        plugins.techniques.insert(plugins.techniques.end(), techniques.begin(), techniques.end());
        for (OutsideMetric& metric : metrics)
            addOutsideMetric(std::move(metric));
        return {};
    }

    std::map<Name, std::string> m_owners;
    std::set<fs::path> m_fileNames;
};

} // namespace

std::vector<fs::path> pluginFolders() {
    if (const char* named = std::getenv("LEEWAY_PLUGIN_PATH"); named && !*named)
        return {};
    std::vector<fs::path> folders;
    for (std::error_code ignored; const fs::path& folder : foldersInVariable("LEEWAY_PLUGIN_PATH"))
        folders.push_back(fs::absolute(folder, ignored));
    for (const fs::path& folder : dataFolders())
        folders.push_back(folder / "plugins");
    return folders;
}

Plugins loadPlugins(std::span<const fs::path> folders, std::span<const std::string> takenTechniqueNames) {
    PluginLoader loader(takenTechniqueNames);
    for (const fs::path& folder : folders)
        loader.loadFolder(folder);
    return std::move(loader.plugins);
}

} // namespace leeway
