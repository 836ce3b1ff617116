#include "gpu-backends/remote/far/ssh_agent.h"

#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "core/support/stopping.h"
#include "gpu-backends/cuda/runner_client.h"
#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/far/server_store.h"

#include <dirent.h>
#include <future>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

constexpr Seconds signOfLifeEvery{2};
/// A context holds memory on the card, and a class has many.
constexpr Seconds contextKeptFor{120};

void reply(const Message& message) {
    for (const std::string header = message.header(); const std::string* part : {&header, &message.body})
        std::fwrite(part->data(), 1, part->size(), stdout);
    std::fflush(stdout);
}

/// Runs a batch on a thread of its own, so that a slow connection never keeps the card from others.
class RunningBatch {
public:
    RunningBatch(cuda::RunnerClient& client, fs::path folder, BatchOrder order)
        : m_folder(std::move(folder)), m_results(m_folder / "results"), m_order(std::move(order)),
          m_outcome(std::async(std::launch::async, [this, &client] { return run(client); })) {}
    RunningBatch(const RunningBatch&) = delete;
    RunningBatch& operator=(const RunningBatch&) = delete;
    ~RunningBatch() { m_stop.request_stop(); }

    /// Sends what is new. True once that is everything.
    bool report() {
        const bool isOver = m_outcome.wait_for(Seconds(0)) == std::future_status::ready;
        Result<void> outcome = isOver ? m_outcome.get() : Result<void>();
        if (isOver)
            std::ignore = send("gpu.json");
        // A timed job's result may still change, as its energy is added.
        for (const BatchOrder::Entry& job : m_order.jobs)
            if (!job.isTimed || (isOver && outcome))
                sendResult(job.name);
        if (isOver) {
            reply({Message::Kind::Done, m_folder.filename(), outcome ? "" : toString(outcome.error())});
        } else if (m_isWaiting != m_saidWaiting || m_sinceSaid.elapsed() > signOfLifeEvery) {
            m_saidWaiting = m_isWaiting;
            m_sinceSaid = {};
            reply({Message::Kind::Working, m_saidWaiting ? "waiting" : "running"});
        }
        return isOver;
    }

private:
    [[nodiscard]] bool hasResult(const std::string& job) const {
        std::error_code ignored;
        return fs::exists(resultPath(m_results, job), ignored);
    }

    Result<void> run(cuda::RunnerClient& client) {
        const Control control{m_stop.get_token(),
                              [&](const Progress& progress) { m_isWaiting = progress.stage == cuda::waitingStage; }};
        // The runner of a connection that was lost may not know yet, and still be at work on this batch.
        const std::unique_ptr<DIR, int (*)(DIR*)> lock(opendir(m_folder.c_str()), &closedir);
        while (lock && flock(dirfd(lock.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            LEEWAY_TRY(pauseFor(Seconds(0.05), control));
        if (m_order.jobs.empty())
            return client.describe(m_results, control).map([](const GpuDescription&) {});
        cuda::RunnerRequest request{m_folder, m_results, m_order.timeout};
        const BatchOrder rest = m_order.without([&](const std::string& name) { return hasResult(name); });
        for (const BatchOrder::Entry& job : rest.jobs)
            request.jobs.push_back(job.name);
        return client.runBatch(request, control);
    }

    /// A result's blobs were written before it, and go before it.
    void sendResult(const std::string& job) {
        const std::string file = resultPath({}, job);
        if (m_sent.contains(file) || !hasResult(job))
            return;
        for (const std::string& hash : namesIn(m_results / "blobs"))
            if (!send("blobs/" + hash))
                return;
        std::ignore = send(file);
    }

    Result<void> send(const std::string& file) {
        if (!m_sent.contains(file))
            reply({Message::Kind::File, file, LEEWAY_TRY(readFile(m_results / file))});
        m_sent.insert(file);
        return {};
    }

    fs::path m_folder;
    fs::path m_results;
    BatchOrder m_order;
    std::set<std::string> m_sent;
    std::atomic<bool> m_isWaiting = false;
    bool m_saidWaiting = false;
    Stopwatch m_sinceSaid;
    std::stop_source m_stop;
    std::future<Result<void>> m_outcome; ///< Last, since its destructor waits for the thread.
};

class Agent {
public:
    explicit Agent(const fs::path& folder) : m_store(folder) {}

    Result<void> serve() {
        std::fwrite(agentGreeting.data(), 1, agentGreeting.size(), stdout);
        std::fflush(stdout);
        m_store.trim();
        while (receive()) {
            while (const std::optional<Message> message = LEEWAY_TRY(Message::takeFrom(m_received)))
                LEEWAY_TRY(answer(*message));
            if (m_running) {
                m_sinceWork = {};
                if (m_running->report())
                    m_running.reset();
            } else if (m_sinceWork.elapsed() > contextKeptFor) {
                m_client.reset();
            }
        }
        return {};
    }

private:
    /// Waits a moment for input. False at its end.
    bool receive() {
        pollfd input{STDIN_FILENO, POLLIN, 0};
        if (poll(&input, 1, m_running ? 10 : 1000) <= 0)
            return true;
        std::array<char, 1 << 16> chunk;
        const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
        m_received.append(chunk.data(), std::max<ssize_t>(count, 0));
        return count > 0 || (count < 0 && errno == EINTR);
    }

    Result<void> answer(const Message& message) {
        using enum Message::Kind;
        m_running.reset();
        if (message.kind == Offer) {
            m_batch = LEEWAY_TRY(m_store.openBatch(message.name));
            reply({Want, message.name, joinNames(m_store.lacking(splitNames(message.body)))});
        } else if (message.kind == Drop) {
            m_store.dropBatch(message.name);
            reply({Dropped, message.name});
        } else if (message.kind == File && !m_batch.empty()) {
            LEEWAY_TRY(writeFile(m_batch / message.name, message.body));
        } else if (message.kind == Run && !m_batch.empty()) {
            if (!m_client)
                m_client.emplace(programFolder() / "leeway-cuda-runner");
            m_running.emplace(*m_client, m_batch, BatchOrder::decode(message.body));
        } else {
            return badInput({}, "the runner got a message that it did not expect");
        }
        return {};
    }

    ServerStore m_store;
    std::string m_received;
    fs::path m_batch;
    Stopwatch m_sinceWork;
    std::optional<cuda::RunnerClient> m_client;
    std::optional<RunningBatch> m_running;
};

} // namespace

Result<void> serveSsh(const fs::path& folder) {
    return Agent(folder).serve();
}

} // namespace leeway::remote
