#include "gpu-backends/remote/slurm/dispatcher.h"

#include "core/support/files.h"
#include "core/support/stopping.h"
#include "gpu-backends/remote/common.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

/// The controller serves a whole cluster, so it is asked the less often the longer nothing happens.
constexpr Seconds leastBetweenQuestions{2};
constexpr Seconds mostBetweenQuestions{30};
/// A controller that restarts keeps its jobs, so its silence is borne for this long.
constexpr Seconds controllerPatience{300};

bool isAlive(const TaskState& task) {
    return task.stage == TaskState::Stage::Pending || task.stage == TaskState::Stage::Running;
}

bool isRefusal(const Result<void>& submitted) {
    return !submitted && submitted.error().kind != ErrorKind::Cancelled && !wentUnanswered(submitted.error());
}

} // namespace

/// One call of `run`.
class Dispatcher::Round {
public:
    Round(Dispatcher& owner, std::span<const Parcel> parcels, const Listener& listener, const Control& control)
        : m_owner(owner), m_folder(owner.m_folder), m_parcels(parcels), m_listener(listener), m_control(control),
          m_tries(parcels.size()) {}

    Result<void> run() {
        Result<void> outcome = work();
        // A command of Slurm's can take minutes to fail or be stopped, and tasks finish parcels meanwhile.
        if (!outcome)
            std::ignore = collectDone();
        return outcome;
    }

private:
    Result<void> work() {
        for (std::size_t parcel = 0; parcel < m_parcels.size(); ++parcel)
            LEEWAY_TRY(enqueue(parcel));
        while (true) {
            LEEWAY_TRY(collectDone());
            if (m_open.empty())
                return {};
            if (isTimeToAsk())
                LEEWAY_TRY(review());
            LEEWAY_TRY(topUp());
            report();
            LEEWAY_TRY(pauseFor(lookAgainAfter(m_quiet.elapsed()), m_control));
        }
    }

    Result<void> collectDone() {
        for (const std::string& name : namesIn(m_folder.done()))
            LEEWAY_TRY(settle(m_folder.done() / name, name, nullptr));
        return {};
    }

    /// Each try has a name of its own, so that a task that was taken for dead can spoil nothing.
    Result<void> enqueue(std::size_t parcel) {
        const std::string name = fmt::format("{:09}", m_owner.m_parcelsNamed++);
        m_open[name] = parcel;
        ++m_tries[parcel];
        return writeFile(m_folder.queue() / name, m_parcels[parcel].encode());
    }

    /// Collects a parcel that is done, or whose task has ended, or else queues it again.
    Result<void> settle(const fs::path& file, const std::string& name, const std::string* endedTask) {
        if (const auto open = m_open.extract(name)) {
            const std::size_t parcel = open.mapped();
            const Result<void> collected = m_listener.collect(parcel, m_folder.results() / name);
            if (!collected && m_tries[parcel] < mostTries)
                LEEWAY_TRY(enqueue(parcel));
            else if (!collected)
                m_listener.giveUp(parcel, endedTask ? lossOf(*endedTask) : collected.error());
            // A task that took a parcel shows that tasks can start.
            m_barrenArrays = 0;
            m_sinceSbatchFailed.reset();
            m_quiet = {};
        }
        std::error_code ignored;
        fs::remove(file, ignored);
        fs::remove_all(m_folder.results() / name, ignored);
        return {};
    }

    [[nodiscard]] bool isTimeToAsk() const {
        return m_owner.m_sinceAsked &&
               m_owner.m_sinceAsked->elapsed() >
                   std::clamp(m_quiet.elapsed() / 2, leastBetweenQuestions, mostBetweenQuestions);
    }

    Result<void> review() {
        // Listed first, so that each of these tasks had started when Slurm was asked.
        const std::vector<std::string> claims = namesIn(m_folder.taken());
        Result<std::vector<TaskState>> tasks = listTasks(m_folder, m_control);
        m_owner.m_sinceAsked.emplace();
        if (!tasks) {
            const bool givesUp = tasks.error().kind == ErrorKind::Cancelled ||
                                 std::min(m_sinceAnswered.elapsed(), m_quiet.elapsed()) > controllerPatience;
            return givesUp ? Failure(tasks.error()) : Result<void>();
        }
        m_sinceAnswered = {};
        m_isArrayInDoubt = false;
        m_owner.m_tasks = std::move(*tasks);
        for (const std::string& claim : claims) {
            const std::string name = claim.substr(claim.find('@') + 1);
            if (const TaskState* task = find(name); !task || !isAlive(*task))
                LEEWAY_TRY(settle(m_folder.taken() / claim, claim.substr(0, claim.find('@')), &name));
        }
        return {};
    }

    Result<void> topUp() {
        std::vector<TaskState>& tasks = m_owner.m_tasks;
        const auto alive = static_cast<std::size_t>(std::ranges::count_if(tasks, isAlive));
        ArrayOrder order = m_owner.m_order;
        order.tasks = std::min(order.tasks, m_open.size());
        if (m_isArrayInDoubt || alive >= order.tasks || namesIn(m_folder.queue()).empty())
            return {};
        if (alive > 0 && (m_isRefused || m_barrenArrays >= mostTries))
            return {};
        if (m_barrenArrays >= mostTries)
            return Failure(barrenness());
        order.tasks -= alive;
        Result<void> submitted = submitArray(m_folder, order, m_control);
        // A cluster limits the size of an array, and the number of a user's jobs.
        while (alive == 0 && order.tasks > 1 && isRefusal(submitted)) {
            order.tasks /= 2;
            submitted = submitArray(m_folder, order, m_control);
        }
        if (!submitted && wentUnanswered(submitted.error())) {
            m_isArrayInDoubt = true;
            m_owner.m_sinceAsked.emplace();
            m_sinceSbatchFailed = m_sinceSbatchFailed.value_or(Stopwatch());
            return alive == 0 && m_sinceSbatchFailed->elapsed() > controllerPatience ? submitted : Result<void>();
        }
        // A limit on the user's jobs may refuse more while those that there are do the work.
        m_isRefused = !submitted;
        if (!submitted)
            return alive > 0 && isRefusal(submitted) ? Result<void>() : submitted;
        m_sinceSbatchFailed.reset();
        ++m_barrenArrays;
        tasks.resize(tasks.size() + order.tasks);
        m_owner.m_sinceAsked.emplace();
        return {};
    }

    void report() const {
        const auto total = static_cast<double>(m_parcels.size());
        const double fraction = (total - static_cast<double>(m_open.size())) / total;
        const std::vector<TaskState>& tasks = m_owner.m_tasks;
        const auto pending = std::ranges::find(tasks, TaskState::Stage::Pending, &TaskState::stage);
        const bool runs = std::ranges::count(tasks, TaskState::Stage::Running, &TaskState::stage) != 0 ||
                          !namesIn(m_folder.taken()).empty();
        if (!runs && m_isArrayInDoubt)
            m_control.report("waiting for Slurm to answer");
        else if (runs || pending == tasks.end())
            m_control.report("running on Slurm", m_parcels.size() > 1 ? std::optional(fraction) : std::nullopt);
        else
            m_control.report("waiting in Slurm's queue" + (pending->why.empty() ? "" : " (" + pending->why + ')'));
    }

    [[nodiscard]] const TaskState* find(const std::string& name) const {
        const auto found = std::ranges::find(m_owner.m_tasks, name, &TaskState::name);
        return found == m_owner.m_tasks.end() ? nullptr : &*found;
    }

    [[nodiscard]] std::string logOf(const std::string& task) const {
        return lastWordsOf(readFile(m_folder.logs() / task).value_or(""));
    }

    [[nodiscard]] Error lossOf(const std::string& name) const {
        const TaskState* task = find(name);
        const std::string log = logOf(name);
        return {ErrorKind::BackendFailure,
                {},
                fmt::format("{} Slurm tasks ended while they ran this job; the last was {}{}", mostTries, name,
                            task ? " (" + task->why + ')' : ""),
                log.empty() ? "ask for more with the options time and mem, or see that the shared folder has room"
                            : log};
    }

    [[nodiscard]] Error barrenness() const {
        const auto number = [](const TaskState& task) { return std::strtoull(task.name.c_str(), nullptr, 10); };
        const auto last = std::ranges::max_element(m_owner.m_tasks, {}, number);
        const bool isKnown = last != m_owner.m_tasks.end();
        const std::string log = isKnown ? logOf(last->name) : "";
        return {ErrorKind::BackendFailure,
                {},
                fmt::format("{} Slurm job arrays ended without starting on the work{}", mostTries,
                            isKnown ? fmt::format("; the last task was {} ({})", last->name, last->why) : ""),
                log.empty() ? fmt::format("see that the nodes share {}, or name a folder that they do",
                                          m_folder.root.parent_path().string())
                            : log};
    }

    Dispatcher& m_owner;
    const SharedFolder& m_folder;
    std::span<const Parcel> m_parcels;
    const Listener& m_listener;
    const Control& m_control;
    std::map<std::string, std::size_t> m_open; ///< The parcels that are out, by their names in the folder.
    std::vector<int> m_tries;
    int m_barrenArrays = 0;
    bool m_isRefused = false;
    bool m_isArrayInDoubt = false; ///< sbatch got no answer, so only squeue can say whether the array is there.
    std::optional<Stopwatch> m_sinceSbatchFailed;
    Stopwatch m_quiet;
    Stopwatch m_sinceAnswered;
};

Result<void> Dispatcher::run(std::span<const Parcel> parcels, const Listener& listener, const Control& control) {
    return Round(*this, parcels, listener, control).run();
}

} // namespace leeway::remote
