#include "views/labs/lab_store.h"

#include "core/install/folders.h"
#include "core/support/blob.h"

#include <algorithm>

namespace leeway::views {

namespace {

constexpr const char* progressFile = "progress.json";

std::string shortHashOf(const std::string& text) {
    return contentHash(text).substr(0, 12);
}

} // namespace

bool haveSameTexts(const Exploration& a, const Exploration& b) {
    return a.workloadText == b.workloadText &&
           std::ranges::equal(a.sources, b.sources, {}, &SourceFile::text, &SourceFile::text);
}

LabStore::LabStore(const labs::Lab& lab)
    : m_folder(userDataFolder().value_or(".leeway") / "lab-progress" /
               (lab.path.stem().stem().string() + '-' + shortHashOf(lab.title))) {}

Result<labs::LabProgress> LabStore::loadProgress() const {
    return labs::loadProgress(m_folder / progressFile);
}

Result<void> LabStore::saveProgress(const labs::LabProgress& progress) const {
    return labs::saveProgress(m_folder / progressFile, progress);
}

std::filesystem::path LabStore::fileFor(const Exploration& exploration) const {
    std::string key = exploration.workloadText;
    for (const std::string& setting : exploration.settings)
        key += '\n' + setting;
    return m_folder / (shortHashOf(key) + ".leeway");
}

Result<void> LabStore::keep(const Exploration& exploration) const {
    std::error_code ignored;
    create_directories(m_folder, ignored);
    return saveExploration(fileFor(exploration), exploration);
}

std::optional<Exploration> LabStore::keptFor(const Exploration& opened) const {
    Result<Exploration> kept = loadExploration(fileFor(opened));
    if (!kept || !haveSameTexts(*kept, opened) || kept->dataHashes != opened.dataHashes)
        return std::nullopt;
    return *std::move(kept);
}

} // namespace leeway::views
