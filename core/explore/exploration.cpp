#include "core/explore/exploration.h"

#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"
#include "core/workload/compile_commands.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

bool isExplorationPath(const std::filesystem::path& path) {
    return path.extension() == ".leeway";
}

std::string dataHashOf(const std::filesystem::path& path) {
    return readFile(path).map(contentHash).value_or("");
}

std::vector<std::string> changesOnDisk(const Exploration& exploration) {
    std::vector<std::string> changes;
    const auto check = [&](const std::string& name, const std::string& savedHash, std::string_view consequence) {
        const std::string hash = dataHashOf(exploration.workloadPath.parent_path() / name);
        // One that embeds its data is made to go where the files are not.
        if (hash != savedHash && !(hash.empty() && exploration.embeddedData))
            changes.push_back(fmt::format("{} has {} since this exploration read it; {}.", name,
                                          hash.empty() ? "gone" : "changed", consequence));
    };
    constexpr std::string_view usesCopy = "its own copy is used";
    if (!isUnsavedWorkload(exploration.workloadPath))
        check(exploration.workloadPath.filename(), contentHash(exploration.workloadText), usesCopy);
    for (const SourceFile& file : exploration.sources)
        if (file.name != projectOptionsName)
            check(file.name, contentHash(file.text), usesCopy);
    for (const auto& [name, hash] : exploration.dataHashes)
        check(name, hash,
              exploration.embeddedData && exploration.embeddedData->contains(name)
                  ? usesCopy
                  : "its figures are for the old data");
    return changes;
}

std::string unusedVariantName(std::span<const Variant> variants) {
    for (unsigned number = 1;; ++number) {
        std::string name;
        for (unsigned rest = number; rest > 0; rest = (rest - 1) / 26)
            name.insert(name.begin(), static_cast<char>('A' + (rest - 1) % 26));
        if (std::ranges::count(variants, name, &Variant::name) == 0)
            return name;
    }
}

Result<void> keepVariant(Exploration& exploration, Variant variant) {
    std::vector<Variant>& variants = exploration.variants;
    const auto kept = std::ranges::find_if(variants, [&](const Variant& other) {
        if (!variant.name.empty())
            return other.name == variant.name;
        return other.plan == variant.plan && other.figures.device == variant.figures.device &&
               other.figures.backend == variant.figures.backend;
    });
    if (kept == variants.end()) {
        if (variant.name.empty())
            variant.name = unusedVariantName(variants);
        variants.push_back(std::move(variant));
        return {};
    }
    if (kept->plan != variant.plan)
        return badInput({}, fmt::format("there is already a variant named '{}', with another plan", variant.name),
                        "give this one another name");
    variant.name = kept->name;
    variant.notes = kept->notes;
    *kept = std::move(variant);
    return {};
}

} // namespace leeway
