#include "core/explore/keeping/embedded_data.h"

#include "core/explore/exploration_database.h"
#include "core/support/files.h"
#include "core/workload/copies/data_copies.h"

#include <fmt/core.h>

namespace leeway {

namespace fs = std::filesystem;

namespace {

Result<Workload> parsedWorkloadOf(const Exploration& exploration) {
    return parseWorkload(exploration.workloadText, exploration.workloadPath, exploration.settings);
}

Result<Blob> copyFromDisk(const Exploration& exploration, const std::string& name, std::uint64_t room) {
    const fs::path file = exploration.workloadPath.parent_path() / name;
    if (std::error_code error; fs::file_size(file, error) > room && !error)
        return badInput(
            {file},
            fmt::format("cannot embed the data: with this file it is over the limit of {} MiB", maxEmbeddedBytes >> 20),
            "use smaller data, or save without embedding and pass the files on beside the exploration");
    Result<std::string> bytes = readFile(file, room);
    if (!bytes)
        return badInput({file}, "cannot embed the data: " + bytes.error().message,
                        "put the file back, or save without embedding");
    Blob copy(std::move(*bytes));
    if (const auto saved = exploration.dataHashes.find(name);
        saved != exploration.dataHashes.end() && saved->second != copy.hash())
        return badInput({file}, "cannot embed the data: this file has changed since the variants were run",
                        "put the old file back, or open the workload again");
    return copy;
}

} // namespace

Result<Workload> workloadOf(const Exploration& exploration) {
    Workload workload = LEEWAY_TRY(parsedWorkloadOf(exploration));
    if (!exploration.embeddedData || exploration.embeddedData->empty())
        return workload;
    return withDataCopies(std::move(workload), *exploration.embeddedData);
}

Result<Exploration> withDataEmbedded(Exploration exploration) {
    const Workload workload = LEEWAY_TRY(parsedWorkloadOf(exploration));
    const auto held = exploration.embeddedData.value_or(std::map<std::string, Blob>());
    std::map<std::string, Blob> copies;
    std::uint64_t room = maxEmbeddedBytes;
    // What is held comes first, so that it is a new file that is found to be too much.
    for (const bool isHeld : {true, false}) {
        for (const fs::path& name : allDataFilesOf(workload)) {
            if (held.contains(name) != isHeld)
                continue;
            copies[name] = isHeld ? held.at(name) : LEEWAY_TRY(copyFromDisk(exploration, name, room));
            room -= std::min<std::uint64_t>(room, copies[name].size());
        }
    }
    exploration.embeddedData = std::move(copies);
    return exploration;
}

Result<void> embedDataIn(const fs::path& path) {
    const auto embed = [&](std::optional<Exploration> saved) -> Result<Exploration> {
        if (!saved)
            return badInput({path}, "cannot embed the data: the exploration has gone");
        return withDataEmbedded(std::move(*saved));
    };
    LEEWAY_TRY(updateExploration(path, embed));
    return {};
}

std::vector<std::string> onlyCopiesIn(const Exploration& exploration) {
    std::vector<std::string> names;
    if (exploration.embeddedData)
        for (const auto& [name, copy] : *exploration.embeddedData)
            if (dataHashOf(exploration.workloadPath.parent_path() / name) != copy.hash())
                names.push_back(name);
    return names;
}

std::optional<std::string> missingCopyIn(const Exploration& exploration) {
    if (exploration.embeddedData)
        for (const fs::path& name : parsedWorkloadOf(exploration).map(allDataFilesOf).value_or(std::vector<fs::path>()))
            if (!exploration.embeddedData->contains(name))
                return name.string();
    return std::nullopt;
}

} // namespace leeway
