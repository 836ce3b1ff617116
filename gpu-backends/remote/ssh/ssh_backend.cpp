#include "gpu-backends/remote/ssh/ssh_backend.h"

#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "core/support/stopping.h"
#include "gpu-backends/remote/common.h"
#include "gpu-backends/remote/ssh/connection.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <thread>

namespace leeway::remote {

namespace fs = std::filesystem;

namespace {

/// How long a stop waits for the server to confirm it, before it closes the connection, which stops the batch too.
constexpr Seconds stopPatience{0.5};

/// This end's copy of a batch. It outlives connections.
struct LocalBatch {
    ScratchFolder scratch;
    std::string name;
    BatchOrder order;

    static Result<LocalBatch> of(std::span<const Job> jobs, Seconds timeout) {
        std::random_device random;
        LocalBatch batch{
            LEEWAY_TRY(ScratchFolder::create()), fmt::format("{:08x}{:08x}", random(), random()), {timeout}};
        for (const Job& job : jobs) {
            batch.order.jobs.push_back({std::to_string(batch.order.jobs.size()), isTimed(job)});
            LEEWAY_TRY(writeJob(batch.jobs(), batch.order.jobs.back().name, job));
        }
        return batch;
    }

    [[nodiscard]] fs::path jobs() const { return scratch.path() / "jobs"; }
    [[nodiscard]] fs::path results() const { return scratch.path() / "results"; }

    [[nodiscard]] BatchOrder unfinished() const {
        return order.without([&](const std::string& job) {
            std::error_code ignored;
            return fs::exists(resultPath(results(), job), ignored);
        });
    }
};

class SshBackend final : public Backend {
public:
    SshBackend(const SshAddress& address, std::span<const Seconds> pauses)
        : m_address(address), m_pauses(pauses.begin(), pauses.end()), m_connection(address) {}

    Result<void> open(const Control& control) {
        // A first failure is more likely a wrong address than a passing fault, so it is reported at once.
        LEEWAY_TRY(m_connection.open(control));
        const LocalBatch batch = LEEWAY_TRY(LocalBatch::of({}, {}));
        LEEWAY_TRY(finish(batch, control));
        m_gpu = LEEWAY_TRY(readGpu(batch.results()));
        return {};
    }

    [[nodiscard]] std::string name() const override { return m_address.text(); }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_gpu; }

    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                     const Control& control) override {
        std::vector<std::optional<Result<JobResult>>> arrived(jobs.size());
        const Result<void> outcome = LocalBatch::of(jobs, options.timeout).and_then([&](const LocalBatch& batch) {
            Result<void> finished = finish(batch, control);
            // Several machines may answer to one name.
            if (const Result<GpuDescription> card = readGpu(batch.results()); card && card->name != m_gpu.name)
                return Result<void>(failure(
                    ErrorKind::BackendFailure,
                    fmt::format("the card of {} was a {}, and is now a {}", m_address.host, m_gpu.name, card->name),
                    "their times cannot be compared: choose the backend again"));
            const BatchOrder missing = batch.unfinished();
            for (std::size_t index = 0; index < jobs.size(); ++index)
                if (const std::string& job = batch.order.jobs[index].name;
                    std::ranges::count(missing.jobs, job, &BatchOrder::Entry::name) == 0)
                    arrived[index] = readResult(batch.results(), job);
            return finished;
        });
        return completed(std::move(arrived), outcome);
    }

private:
    Result<void> finish(const LocalBatch& batch, const Control& control) {
        if (control.stop.stop_requested())
            return cancelled();
        Result<void> outcome = attempt(batch, control);
        for (const Seconds pause : m_pauses) {
            if (outcome || outcome.error().kind == ErrorKind::Cancelled || m_connection.isOpen() ||
                !m_connection.mayRecover())
                break;
            control.report("reconnecting to " + m_address.host);
            outcome = pauseFor(pause, control).and_then([&] { return attempt(batch, control); });
        }
        if (outcome)
            std::ignore = m_connection.send({Message::Kind::Drop, batch.name}, control);
        else if (m_connection.isOpen())
            abandon(batch);
        return outcome;
    }

    Result<void> attempt(const LocalBatch& batch, const Control& control) {
        if (!m_connection.isOpen())
            LEEWAY_TRY(m_connection.open(control));
        LEEWAY_TRY(
            m_connection.send({Message::Kind::Offer, batch.name, joinNames(namesIn(batch.jobs() / "blobs"))}, control));
        while (true) {
            const Message message = LEEWAY_TRY(m_connection.receive(control));
            if (message.kind == Message::Kind::Want) {
                LEEWAY_TRY(upload(batch, splitNames(message.body), control));
                LEEWAY_TRY(m_connection.send({Message::Kind::Run, batch.name, batch.unfinished().encode()}, control));
                control.report("running");
            } else if (message.kind == Message::Kind::Working) {
                control.report(message.name == "waiting" ? "waiting for the card" : "running");
            } else if (message.kind == Message::Kind::File) {
                LEEWAY_TRY(writeFile(batch.results() / message.name, message.body));
            } else if (message.kind == Message::Kind::Done) {
                return message.body.empty() ? Result<void>() : serverFailure(message.body);
            }
        }
    }

    Result<void> upload(const LocalBatch& batch, const std::vector<std::string>& wanted, const Control& control) {
        std::vector<std::string> files;
        for (const std::string& hash : namesIn(batch.jobs() / "blobs"))
            if (std::ranges::count(wanted, hash) != 0)
                files.push_back("blobs/" + hash);
        for (const std::string& file : namesIn(batch.jobs()))
            if (file != "blobs")
                files.push_back(file);
        double total = 0;
        std::error_code ignored;
        for (const std::string& file : files)
            total += static_cast<double>(fs::file_size(batch.jobs() / file, ignored));
        double sent = 0;
        const auto report = [&](std::size_t bytes) {
            sent += static_cast<double>(bytes);
            control.report("sending", sent / total);
        };
        for (const std::string& file : files)
            LEEWAY_TRY(m_connection.send({Message::Kind::File, file, LEEWAY_TRY(readFile(batch.jobs() / file))},
                                         control, report));
        return {};
    }

    /// Stops a batch. What the server was still sending must not be taken for the next one's.
    void abandon(const LocalBatch& batch) {
        std::stop_source late;
        const Control bounded{late.get_token()};
        const std::jthread timer([&](const std::stop_token& over) {
            if (pauseFor(stopPatience, {over}))
                late.request_stop();
        });
        Result<void> dropped = m_connection.send({Message::Kind::Drop, batch.name}, bounded);
        while (dropped) {
            const Result<Message> message = m_connection.receive(bounded);
            if (message && message->kind == Message::Kind::Dropped && message->name == batch.name)
                return;
            dropped = message.map([](const Message&) {});
        }
        m_connection.close();
    }

    /// `text` is an error as `toString` gives it.
    [[nodiscard]] Failure serverFailure(std::string_view text) const {
        const std::size_t end = std::min(text.find('\n'), text.size());
        const std::size_t hint = std::min(text.find_first_not_of("\n ", end), text.size());
        return failure(ErrorKind::BackendFailure,
                       fmt::format("on {}, {}", m_address.host, lastWordsOf(text.substr(0, end))),
                       lastWordsOf(text.substr(hint)));
    }

    SshAddress m_address;
    std::vector<Seconds> m_pauses;
    Connection m_connection;
    GpuDescription m_gpu;
};

} // namespace

} // namespace leeway::remote

namespace leeway {

Result<std::shared_ptr<Backend>> makeSshBackend(const SshAddress& address, const Control& control,
                                                std::span<const Seconds> pauses) {
    auto backend = std::make_shared<remote::SshBackend>(address, pauses);
    LEEWAY_TRY(backend->open(control));
    return backend;
}

} // namespace leeway
