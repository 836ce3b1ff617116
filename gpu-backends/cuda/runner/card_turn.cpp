#include "gpu-backends/cuda/runner/card_turn.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace leeway::cuda {

namespace {

/// The file appears with its permissions in place, whatever the umask. False if this user can make no file there.
bool makeLockFile(const std::string& path) {
    std::string draft = path + ".XXXXXX";
    const int file = mkostemp(draft.data(), O_CLOEXEC);
    if (file < 0)
        return false;
    const bool isThere =
        fchmod(file, S_IRUSR | S_IRGRP | S_IROTH) == 0 && (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST);
    unlink(draft.c_str());
    close(file);
    return isThere;
}

bool isStillAt(int file, const std::string& path) {
    struct stat opened{};
    struct stat named{};
    return fstat(file, &opened) == 0 && lstat(path.c_str(), &named) == 0 && opened.st_dev == named.st_dev &&
           opened.st_ino == named.st_ino;
}

Failure cannotLock(const std::string& path) {
    return failure(ErrorKind::BackendFailure,
                   fmt::format("cannot take a turn on the card: {}: {}", path, std::generic_category().message(errno)),
                   "it must be a file that every user can read; or name another folder in LEEWAY_LOCK_DIR");
}

} // namespace

Result<CardTurn> CardTurn::take(const std::string& card, const std::function<void()>& onWait) {
    const char* chosen = std::getenv("LEEWAY_LOCK_DIR");
    const bool isChosen = chosen && *chosen;
    const std::string path = fmt::format("{}/leeway-card-{}.lock", isChosen ? chosen : "/tmp", card);
    while (true) {
        // Never with O_CREAT, which Linux refuses for another user's file in /tmp.
        CardTurn turn(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
        if (turn.m_file < 0) {
            if (errno != ENOENT)
                return cannotLock(path);
            if (makeLockFile(path))
                continue;
            // A container with no /tmp to write to has no other user to take turns with.
            return isChosen ? Result<CardTurn>(cannotLock(path)) : std::move(turn);
        }
        if (flock(turn.m_file, LOCK_EX | LOCK_NB) != 0) {
            onWait();
            while (flock(turn.m_file, LOCK_EX) != 0)
                if (errno != EINTR)
                    return cannotLock(path);
        }
        // Whatever tidies /tmp may have removed it meanwhile.
        if (isStillAt(turn.m_file, path))
            return turn;
    }
}

CardTurn::CardTurn(CardTurn&& other) noexcept : m_file(std::exchange(other.m_file, -1)) {}

CardTurn::~CardTurn() {
    if (m_file >= 0)
        close(m_file);
}

} // namespace leeway::cuda
