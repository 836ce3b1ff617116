#include "gpu-backends/remote/slurm/lease.h"

#include "core/support/files.h"
#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/slurm/commands.h"

#include <algorithm>
#include <future>
#include <iostream>
#include <thread>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view namePattern = "leeway-XXXXXX";
constexpr Seconds cleaningWaitedFor{1};
constexpr Seconds cleaningTriedFor{300};

Failure cannotUse(const fs::path& folder, const std::error_code& cause) {
    return badInput({folder}, "cannot keep Slurm's files here: " + cause.message(),
                    "name a folder that you can write to, and that the nodes share");
}

} // namespace

Result<std::unique_ptr<Lease>> Lease::begin(const fs::path& parent, const std::vector<std::string>& programs) {
    std::error_code error;
    std::string root = fs::absolute(parent / namePattern, error);
    if (!error)
        fs::create_directories(parent, error);
    if (!error && !mkdtemp(root.data()))
        error.assign(errno, std::generic_category());
    if (error)
        return cannotUse(parent, error);
    Result<ChildProcess> cleaner =
        ChildProcess::start({programFolder() / "leeway-slurm", std::string(cleanUpFlag), root});
    if (!cleaner) {
        fs::remove(root, error);
        return Failure(cleaner.error());
    }
    std::unique_ptr<Lease> lease(new Lease({root}, std::move(*cleaner)));
    LEEWAY_TRY(lease->furnish(programs));
    return lease;
}

Result<void> Lease::furnish(const std::vector<std::string>& programs) const {
    std::error_code error;
    for (const fs::path& part : {m_folder.programs(), m_folder.jobs(), m_folder.queue(), m_folder.taken(),
                                 m_folder.done(), m_folder.results(), m_folder.logs()})
        if (fs::create_directory(part, error); error)
            return cannotUse(part, error);
    for (const std::string& program : programs) {
        if (fs::create_hard_link(programFolder() / program, m_folder.programs() / program, error); error)
            fs::copy_file(programFolder() / program, m_folder.programs() / program, error);
        if (error)
            return cannotUse(m_folder.programs() / program, error);
    }
    return writeFile(m_folder.script(), taskScript());
}

Lease::~Lease() {
    m_cleaner.closeInput();
    std::packaged_task<void()> reap([cleaner = std::move(m_cleaner)]() mutable { cleaner.wait(); });
    const std::future<void> reaped = reap.get_future();
    std::thread(std::move(reap)).detach();
    reaped.wait_for(cleaningWaitedFor);
}

Result<void> Lease::cleanUpWhenOver(const fs::path& root) {
    const SharedFolder folder{root};
    if (folder.name().size() != namePattern.size() || !folder.name().starts_with("leeway-"))
        return badInput({root}, "this is not a folder of the slurm backend");
    std::cin.ignore(std::numeric_limits<std::streamsize>::max());
    // Without its queue a task ends by itself, even if Slurm cannot be reached.
    std::error_code ignored;
    fs::remove_all(folder.queue(), ignored);
    const auto hasEnded = [](const TaskState& task) { return task.stage == TaskState::Stage::Ended; };
    for (const Stopwatch clock; clock.elapsed() < cleaningTriedFor;) {
        const Result<void> cancelled = cancelTasks(folder);
        fs::remove_all(root, ignored);
        const Result<std::vector<TaskState>> tasks = cancelled.and_then([&] { return listTasks(folder, {}); });
        if (tasks ? std::ranges::all_of(*tasks, hasEnded) : !wentUnanswered(tasks.error()))
            break;
        std::this_thread::sleep_for(std::max(clock.elapsed(), Seconds(0.1)));
    }
    // A task may have written more before it ended.
    fs::remove_all(root, ignored);
    return {};
}

} // namespace leeway::remote
