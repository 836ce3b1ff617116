// A recovery folder holds `work.leeway` and `saved.leeway`, with a hash in place of each PTX and with no data;
// `parts/`, where those lie under their hashes; and `about`, in CBOR, which is written last.

#include "core/explore/keeping/recovery.h"

#include "core/explore/unsaved_workload.h"
#include "core/support/files.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <fcntl.h>
#include <set>
#include <sys/file.h>
#include <unistd.h>

namespace leeway {

namespace fs = std::filesystem;

namespace {

using About = nlohmann::json;

/// An exploration must have a source, and a workload that has just been edited may have none yet.
constexpr std::string_view noSourceName = "<not read yet>";

fs::path recoveryFoldersIn(const fs::path& stateFolder) {
    return stateFolder / "recovery";
}

Failure cannotKeepIn(const fs::path& folder, std::error_code cause) {
    return badInput({folder}, "cannot write to the folder: " + cause.message());
}

/// The large parts of some work, each in a file that its hash names.
class Parts {
public:
    explicit Parts(const fs::path& folder) : m_folder(folder / "parts") {}

    Result<std::string> keep(const Blob& part) {
        std::string hash = part.hash();
        if (std::error_code ignored;
            m_kept.insert(hash).second && fs::file_size(m_folder / hash, ignored) != part.size())
            LEEWAY_TRY(writeFile(m_folder / hash, part.text()));
        return hash;
    }

    [[nodiscard]] std::optional<Blob> find(std::string_view hash) const {
        const Blob part(readFile(m_folder / fs::path(hash).filename()).value_or(""));
        return part.hash() == hash ? std::optional(part) : std::nullopt;
    }

    void removeOthers() const {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(m_folder, ignored))
            if (!m_kept.contains(entry.path().filename()))
                fs::remove(entry, ignored);
    }

private:
    fs::path m_folder;
    std::set<std::string> m_kept;
};

/// All that a merge looks at.
Exploration outlineOf(Exploration exploration) {
    exploration.embeddedData.reset();
    for (Variant& variant : exploration.variants) {
        variant.ptx = {};
        variant.patch.clear();
    }
    return exploration;
}

About recordOf(const UnsavedEdits::Edit& edit) {
    return About::array({edit.name, edit.original, edit.text});
}

UnsavedEdits editsIn(const About& about) {
    const auto editIn = [](const About& record) {
        return UnsavedEdits::Edit{record.at(0), record.at(1), record.at(2)};
    };
    UnsavedEdits edits;
    std::ranges::transform(about.at("tried"), std::back_inserter(edits.tried), editIn);
    if (about.contains("typed"))
        edits.typed = editIn(about["typed"]);
    if (about.contains("form"))
        edits.form = about["form"].get<std::string>();
    return edits;
}

About aboutOf(const UnsavedWork& work) {
    const Exploration& exploration = work.exploration;
    const fs::path& workload = exploration.workloadPath;
    const fs::path name = !work.path.empty()            ? work.path.filename()
                          : isUnsavedWorkload(workload) ? workload.stem()
                                                        : workload.filename();
    About about{{"name", name.string()},
                {"variants", std::max<std::size_t>(exploration.variants.size(), 1) - 1},
                {"when", std::chrono::system_clock::to_time_t(std::chrono::system_clock::now())},
                {"path", work.path.empty() ? "" : (folderOf(work.path) / work.path.filename()).string()},
                {"saved_embeds", work.saved->embeddedData.has_value()},
                {"plan", toStrings(work.plan)}};
    about["tried"] = About::array();
    for (const UnsavedEdits::Edit& edit : work.edits.tried)
        about["tried"].push_back(recordOf(edit));
    if (work.edits.typed)
        about["typed"] = recordOf(*work.edits.typed);
    if (work.edits.form)
        about["form"] = *work.edits.form;
    return about;
}

/// A power cut can cost `about`, which is not flushed to disk as the work is. The variants and notes do without it.
Result<About> aboutIn(const fs::path& folder) {
    if (About about = About::from_cbor(readFile(folder / "about").value_or(""), true, false); about.is_object())
        return about;
    About about = aboutOf({.exploration = LEEWAY_TRY(loadExploration(folder / "work.leeway")),
                           .saved = std::make_shared<const Exploration>()});
    std::error_code ignored;
    const fs::file_time_type written = fs::last_write_time(folder / "work.leeway", ignored);
    about["when"] = std::chrono::system_clock::to_time_t(fs::file_time_type::clock::to_sys(written));
    return about;
}

} // namespace

class RecoveryFolder::Lock {
public:
    Lock(const fs::path& folder, int how)
        : m_descriptor(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
        if (m_descriptor < 0 || flock(m_descriptor, how) != 0)
            m_error = {errno, std::generic_category()};
    }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock() {
        if (m_descriptor >= 0)
            close(m_descriptor);
    }

    [[nodiscard]] std::error_code error() const { return m_error; }

private:
    int m_descriptor;
    std::error_code m_error;
};

std::optional<fs::path> defaultStateFolder() {
    for (const auto& [variable, below] : {std::pair{"XDG_STATE_HOME", "leeway"}, {"HOME", ".local/state/leeway"}})
        if (const char* folder = std::getenv(variable); folder && *folder)
            return fs::path(folder) / below;
    return std::nullopt;
}

RecoveryFolder::RecoveryFolder(fs::path path, std::shared_ptr<Lock> lock)
    : m_path(std::move(path)), m_lock(std::move(lock)) {}

Result<RecoveryFolder> RecoveryFolder::create(const fs::path& stateFolder) {
    const fs::path parent = recoveryFoldersIn(stateFolder);
    std::error_code error;
    fs::create_directories(parent, error);
    std::string folder = parent / "XXXXXX";
    if (!error && !mkdtemp(folder.data()))
        error = {errno, std::generic_category()};
    if (error)
        return cannotKeepIn(parent, error);
    RecoveryFolder made(folder, std::make_shared<Lock>(folder, LOCK_EX));
    if (!made.m_lock->error())
        return made;
    made.remove();
    return cannotKeepIn(parent, made.m_lock->error());
}

Result<RecoveryFolder> RecoveryFolder::claim(const fs::path& folder) {
    const auto lock = std::make_shared<Lock>(folder, LOCK_EX | LOCK_NB);
    if (lock->error() == std::errc::operation_would_block || lock->error() == std::errc::no_such_file_or_directory)
        return badInput({}, "another window has recovered or discarded this work");
    if (lock->error())
        return cannotKeepIn(folder, lock->error());
    return RecoveryFolder(folder, lock);
}

Result<void> RecoveryFolder::write(UnsavedWork work) {
    About about = aboutOf(work);
    Exploration& exploration = work.exploration;
    Parts parts(m_path);
    for (Variant& variant : exploration.variants)
        variant.ptx = Blob(LEEWAY_TRY(parts.keep(variant.ptx)));
    if (const auto data = std::exchange(exploration.embeddedData, std::nullopt)) {
        about["data"] = About::object();
        for (const auto& [name, copy] : *data)
            about["data"][name] = LEEWAY_TRY(parts.keep(copy));
    }
    if (exploration.sources.empty())
        exploration.sources.push_back({std::string(noSourceName), {}});
    // Or a write that is cut short would leave this work to be saved over another's file.
    if (std::error_code ignored; aboutIn(m_path).value_or(about).value("path", About()) != about["path"])
        fs::remove(m_path / "about", ignored);
    // The work goes first: a merge loses nothing by a base that is too old.
    LEEWAY_TRY(saveExploration(m_path / "work.leeway", exploration));
    if (!work.path.empty() && m_saved.lock() != work.saved) {
        LEEWAY_TRY(saveExploration(m_path / "saved.leeway", outlineOf(*work.saved)));
        m_saved = work.saved;
    }
    std::string bytes;
    About::to_cbor(about, bytes);
    LEEWAY_TRY(writeFile(m_path / "about", bytes));
    parts.removeOthers();
    return {};
}

Result<UnsavedWork> RecoveryFolder::read() const try {
    const About about = LEEWAY_TRY(aboutIn(m_path));
    UnsavedWork work{.exploration = LEEWAY_TRY(loadExploration(m_path / "work.leeway")),
                     .path = about.at("path").get<std::string>(),
                     .plan = LEEWAY_TRY(parsePlan(about.at("plan").get<std::vector<std::string>>()))};
    Exploration& exploration = work.exploration;
    const Parts parts(m_path);
    for (Variant& variant : exploration.variants)
        variant.ptx = parts.find(variant.ptx.text()).value_or(Blob());
    if (about.contains("data")) {
        exploration.embeddedData.emplace();
        for (const auto& [name, hash] : about["data"].items())
            if (const std::optional<Blob> copy = parts.find(hash.get<std::string>()))
                exploration.embeddedData->emplace(name, *copy);
    }
    if (exploration.sources.front().name == noSourceName)
        exploration.sources.clear();
    work.edits = editsIn(about);

    Exploration saved = loadExploration(m_path / "saved.leeway").value_or(Exploration());
    if (about.at("saved_embeds").get<bool>())
        saved.embeddedData.emplace();
    work.saved = std::make_shared<const Exploration>(work.path.empty() ? Exploration() : std::move(saved));
    return work;
} catch (const About::exception& error) {
    return badInput({m_path}, std::string("the recovered work is damaged: ") + error.what());
}

bool RecoveryFolder::exists() const {
    std::error_code ignored;
    return fs::exists(m_path / "lock", ignored);
}

void RecoveryFolder::remove() const {
    std::error_code ignored;
    fs::remove(m_path / "work.leeway", ignored); // First, so that half of it is never offered.
    fs::remove_all(m_path, ignored);
}

std::vector<AbandonedWork> abandonedWorkIn(const fs::path& stateFolder) {
    std::vector<AbandonedWork> found;
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(recoveryFoldersIn(stateFolder), ignored)) {
        const bool hasWork = fs::exists(entry.path() / "work.leeway", ignored);
        // One with nothing in it yet may be just about to be locked.
        if (!hasWork && fs::file_time_type::clock::now() - entry.last_write_time(ignored) < std::chrono::hours(1))
            continue;
        const Result<RecoveryFolder> folder = RecoveryFolder::claim(entry);
        if (folder && !hasWork)
            folder->remove();
        if (!folder || !hasWork)
            continue;
        try {
            if (const Result<About> about = aboutIn(entry))
                found.push_back({entry, about->at("name"), about->at("variants"),
                                 std::chrono::system_clock::from_time_t(about->at("when"))});
        } catch (const About::exception&) {
            continue;
        }
    }
    std::ranges::sort(found, std::greater(), &AbandonedWork::when);
    return found;
}

} // namespace leeway
