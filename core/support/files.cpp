#include "core/support/files.h"

#include <fmt/core.h>

#include <atomic>
#include <fstream>
#include <unistd.h>
#include <utility>

namespace leeway {

namespace fs = std::filesystem;

namespace {

std::error_code lastError() {
    return {errno, std::generic_category()};
}

Failure cannot(std::string_view verb, const fs::path& path, std::error_code cause) {
    return badInput({path.string()}, fmt::format("cannot {} the file: {}", verb, cause.message()));
}

constexpr std::string_view scratchPrefix = "leeway-";

/// A temporary folder that is full is no fault of the input, and the name of a file in it would tell the user nothing.
Failure cannotWrite(const fs::path& path, std::error_code cause) {
    Failure failed = cannot("write", path, cause);
    if (cause.value() != ENOSPC && cause.value() != EDQUOT && cause.value() != EFBIG)
        return failed;
    std::error_code ignored;
    const fs::path temporary = fs::temp_directory_path(ignored);
    if (path.string().starts_with((temporary / scratchPrefix).string()))
        return failure(ErrorKind::BackendFailure,
                       fmt::format("cannot write to the temporary folder {}: {}", temporary.string(), cause.message()),
                       "make room there, or set TMPDIR to another folder");
    failed.value().hint = "what was there has not been changed; make room, or write to another disk";
    return failed;
}

} // namespace

Result<std::string> readFile(const fs::path& path, std::uintmax_t maxBytes) {
    std::error_code error;
    const std::uintmax_t size = fs::file_size(path, error);
    if (error)
        return cannot("read", path, error);
    if (size > maxBytes)
        return badInput({path.string()}, fmt::format("the file has {} bytes, and the limit is {}", size, maxBytes));
    std::string bytes(size, '\0');
    std::ifstream stream(path, std::ios::binary);
    if (!stream.read(bytes.data(), std::ssize(bytes)))
        return cannot("read", path, lastError());
    return bytes;
}

Result<void> writeFile(const fs::path& path, std::string_view bytes) {
    std::error_code error;
    if (path.has_parent_path())
        fs::create_directories(path.parent_path(), error);
    if (error)
        return cannotWrite(path, error);

    // A device or a pipe, such as /dev/stdout, is written to and not replaced. A link keeps pointing at its file.
    const fs::file_status old = fs::status(path, error);
    const bool inPlace = fs::is_other(old);
    const fs::path target = !inPlace && fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
    static std::atomic<unsigned> counter;
    const fs::path draft =
        inPlace ? target : fs::path(fmt::format("{}.{}-{}.tmp", target.string(), getpid(), counter++));
    std::ofstream stream(draft, std::ios::binary);
    // A private file stays private, and one that a group works on stays open to it.
    if (stream && fs::is_regular_file(old))
        fs::permissions(draft, old.permissions() & fs::perms::all, error);
    stream << bytes;
    stream.close();
    error = stream ? std::error_code() : lastError();
    if (!error && !inPlace)
        fs::rename(draft, target, error);
    if (!error)
        return {};
    std::error_code ignored;
    if (!inPlace)
        fs::remove(draft, ignored);
    return cannotWrite(path, error);
}

fs::path folderOf(const fs::path& file) {
    std::error_code error;
    const fs::path folder = fs::absolute(file, error).parent_path();
    const fs::path real = fs::weakly_canonical(folder, error);
    return error ? folder.lexically_normal() : real;
}

fs::path programFolder() {
    return fs::read_symlink("/proc/self/exe").parent_path();
}

Result<ScratchFolder> ScratchFolder::create() {
    std::error_code error;
    std::string pattern = (fs::temp_directory_path(error) / scratchPrefix).string() + "XXXXXX";
    if (!error && !mkdtemp(pattern.data()))
        error = lastError();
    if (error)
        return failure(ErrorKind::BackendFailure, "cannot make a temporary folder: " + error.message(),
                       "set TMPDIR to a folder that you can write to");
    return ScratchFolder(pattern);
}

ScratchFolder::ScratchFolder(ScratchFolder&& other) noexcept : m_path(std::exchange(other.m_path, {})) {}

ScratchFolder& ScratchFolder::operator=(ScratchFolder&& other) noexcept {
    std::swap(m_path, other.m_path);
    return *this;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    if (!m_path.empty())
        fs::remove_all(m_path, ignored);
}

} // namespace leeway
