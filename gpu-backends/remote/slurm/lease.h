#pragma once

#include "core/support/process.h"
#include "gpu-backends/remote/shared_folder.h"

#include <memory>

namespace leeway::remote {

/// A new shared folder, and the Slurm jobs that bear its name. When the lease ends, the jobs are cancelled and the
/// folder is removed. A child process does that, so it happens even if this one is killed, and nobody waits for a slow
/// controller.
class Lease {
public:
    /// The argument of `leeway-slurm` that makes it that child. The shared folder follows it.
    static constexpr std::string_view cleanUpFlag = "--clean-up";

    /// The folder is made in `parent`, with copies of these programs from beside the running one.
    [[nodiscard]] static Result<std::unique_ptr<Lease>> begin(const std::filesystem::path& parent,
                                                              const std::vector<std::string>& programs);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    /// Waits a moment for the cleaning, which otherwise goes on by itself.
    ~Lease();

    [[nodiscard]] const SharedFolder& folder() const { return m_folder; }

    /// The child's side: waits for the end of standard input, and cleans up.
    [[nodiscard]] static Result<void> cleanUpWhenOver(const std::filesystem::path& root);

private:
    Lease(SharedFolder folder, ChildProcess cleaner) : m_folder(std::move(folder)), m_cleaner(std::move(cleaner)) {}
    [[nodiscard]] Result<void> furnish(const std::vector<std::string>& programs) const;

    SharedFolder m_folder;
    ChildProcess m_cleaner;
};

} // namespace leeway::remote
