#include "gpu-backends/cuda/runner/server.h"

#include "core/job/job_folder.h"
#include "core/support/files.h"
#include "core/support/worker.h"
#include "gpu-backends/cuda/runner/captured_output.h"
#include "gpu-backends/cuda/runner/card_turn.h"
#include "gpu-backends/cuda/runner/resident_job.h"
#include "gpu-backends/cuda/runner_request.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <csignal>
#include <list>
#include <poll.h>
#include <unistd.h>

namespace leeway::cuda {

namespace {

constexpr std::size_t maxPrintedBytes = 1U << 20;
constexpr std::size_t maxAssertionBytes = 1000;
/// An idle card takes this long to reach its clock.
constexpr Seconds warmUp{0.03};
/// Jobs time out by themselves. These bound the wait for a driver that has stopped answering.
constexpr Seconds startAllowance{60};
constexpr double runsOfASlowJob = 6;
constexpr Seconds lastReplyAllowance{5};

/// A report to a client that is suspended would soon block, with the card in hand. Standard input is its socket.
bool clientIsReading() {
    pollfd client{STDIN_FILENO, POLLOUT, 0};
    return poll(&client, 1, 0) != 0;
}

/// Quick jobs are repeated more often.
bool enoughRepeats(std::size_t repeats, Seconds spentOnEachJob) {
    return repeats >= 21 || (repeats >= 5 && spentOnEachJob > Seconds(0.25)) ||
           (repeats >= 3 && spentOnEachJob > Seconds(5));
}

MeasuredTime summarise(std::vector<double> ms) {
    std::ranges::sort(ms);
    const auto quantile = [&](double fraction) {
        const double place = fraction * static_cast<double>(ms.size() - 1);
        const auto below = static_cast<std::size_t>(place);
        return std::lerp(ms[below], ms[std::min(below + 1, ms.size() - 1)], place - std::floor(place));
    };
    return {
        .medianMs = quantile(0.5), .spreadMs = quantile(0.75) - quantile(0.25), .repeats = static_cast<int>(ms.size())};
}

/// The power that each job drew, by the hash of its file, which names its code and data by theirs. Reading the sensor
/// is slow, and the baseline is in every batch.
using WattsByJob = std::map<std::size_t, std::optional<double>>;

/// Runs each job once, then times in turn those that want it, and reads their power. It ends early if a job leaves the
/// card unusable.
class Batch {
public:
    Batch(Gpu& gpu, WattsByJob& watts, const RunnerRequest& request, const Control& control)
        : m_gpu(gpu), m_watts(watts), m_request(request), m_control(control) {}

    Result<void> run() {
        for (const std::string& name : m_request.jobs)
            if (m_gpu.usable())
                LEEWAY_TRY(runOnce(name));
        for (const Stopwatch clock; isTiming() && clock.elapsed() < warmUp;)
            LEEWAY_TRY(timeEach());
        for (Timed& timed : m_timed)
            timed.ms.clear();
        for (const Stopwatch clock;
             isTiming() && !enoughRepeats(m_timed.front().ms.size(), clock.elapsed() / m_timed.size());)
            LEEWAY_TRY(timeEach());
        if (!m_gpu.usable())
            return {};
        for (Timed& timed : m_timed) {
            timed.result.time = summarise(timed.ms);
            LEEWAY_TRY(writeResult(m_request.resultFolder, timed.name, timed.result));
        }
        // The times are written by now, so that whatever happens here costs only the energy.
        for (Timed& timed : m_timed)
            if (m_gpu.usable() && m_gpu.hasPowerSensor())
                LEEWAY_TRY(addEnergy(timed));
        return {};
    }

private:
    struct Timed {
        std::string name;
        std::unique_ptr<ResidentJob> job;
        JobResult result;
        std::vector<double> ms;
    };

    [[nodiscard]] bool isTiming() const { return m_gpu.usable() && !m_timed.empty(); }

    Result<void> runOnce(const std::string& name) {
        m_control.report(name);
        const Stopwatch clock;
        Result<Job> job = readJob(m_request.jobFolder, name);
        if (job && job->goal == JobGoal::Faults)
            job = badInput({}, "faults are injected only in the emulator, and this job was sent to a GPU",
                           "use --backend emulator");
        if (!job)
            return writeResult(m_request.resultFolder, name, Failure(job.error()));
        auto resident = std::make_unique<ResidentJob>(m_gpu, std::move(*job), m_request.timeout);
        const CapturedOutput printed(STDOUT_FILENO);
        const CapturedOutput assertions(STDERR_FILENO);
        Result<JobResult> result = resident->run();
        if (!result) {
            if (const std::string text = assertions.text(maxAssertionBytes); !text.empty())
                result.error().hint = text.substr(0, text.find('\n'));
            return writeResult(m_request.resultFolder, name, result);
        }
        result->printed = printed.text(maxPrintedBytes);
        if (m_request.sampleSize != 0)
            for (auto& entry : result->outputs)
                entry.second = sampleOf(entry.second, m_request.sampleSize);
        result->wallMs = clock.elapsedMs();
        if (!resident->wantsTime())
            return writeResult(m_request.resultFolder, name, result);
        m_timed.push_back({name, std::move(resident), std::move(*result)});
        return {};
    }

    Result<void> timeEach() {
        const CapturedOutput discarded(STDOUT_FILENO);
        for (auto timed = m_timed.begin(); timed != m_timed.end() && m_gpu.usable();) {
            if (clientIsReading())
                m_control.report(timed->name);
            const Stopwatch clock;
            if (const Result<double> ms = timed->job->timeOnce()) {
                timed->ms.push_back(*ms);
                timed->result.wallMs += clock.elapsedMs();
                ++timed;
            } else {
                LEEWAY_TRY(writeResult(m_request.resultFolder, timed->name, Failure(ms.error())));
                timed = m_timed.erase(timed);
            }
        }
        return {};
    }

    Result<void> addEnergy(Timed& timed) {
        MeasuredTime& time = *timed.result.time;
        const std::string job = LEEWAY_TRY(readFile(m_request.jobFolder / (timed.name + ".job.json")));
        const auto [known, isNew] = m_watts.try_emplace(std::hash<std::string>()(job));
        if (isNew) {
            m_control.report(timed.name);
            const CapturedOutput discarded(STDOUT_FILENO);
            const CapturedOutput assertions(STDERR_FILENO);
            known->second = timed.job->watts(time.medianMs);
        }
        if (!known->second)
            return {};
        time.joules = *known->second * time.medianMs / 1e3;
        return writeResult(m_request.resultFolder, timed.name, timed.result);
    }

    Gpu& m_gpu;
    WattsByJob& m_watts;
    const RunnerRequest& m_request;
    const Control& m_control;
    std::list<Timed> m_timed;
};

/// Ends the process when the time is up, and with it the turn on the card, even if the client is suspended.
void giveUpAfter(Seconds limit) {
    std::signal(SIGALRM, [](int) {
        constexpr std::string_view reason = "the driver has stopped answering\n";
        std::ignore = write(STDERR_FILENO, reason.data(), reason.size());
        _exit(3);
    });
    alarm(static_cast<unsigned>(std::min<double>(std::ceil(limit.count()), INT_MAX)));
}

class Server {
public:
    std::string answer(const RunnerRequest& request, const Control& control) {
        if (const Result<void> done = runInTurn(request, control); !done || !*m_gpu || !(*m_gpu)->usable()) {
            // A kernel that hangs keeps the card busy until the process ends, so the turn lasts as long. The client
            // ends it at once, unless it is suspended.
            giveUpAfter(lastReplyAllowance);
            return done ? std::string(restartReply) : toString(done.error());
        }
        m_turn.reset();
        alarm(0);
        return {};
    }

private:
    Result<void> runInTurn(const RunnerRequest& request, const Control& control) {
        giveUpAfter(startAllowance);
        if (!m_driver)
            m_driver = Driver::load();
        if (*m_driver) {
            const std::string card = Gpu::address(**m_driver).value_or("unknown");
            alarm(0);
            m_turn.emplace(LEEWAY_TRY(CardTurn::take(card, [&] { control.report(std::string(waitingStage)); })));
        }
        giveUpAfter(startAllowance + (startAllowance + runsOfASlowJob * request.timeout) * request.jobs.size());
        // Making a context is work for the card too.
        if (!m_gpu)
            m_gpu = m_driver->and_then(&Gpu::open);
        LEEWAY_TRY(writeGpu(request.resultFolder, m_gpu->map([](const Gpu& opened) { return opened.description(); })));
        return *m_gpu ? Batch(**m_gpu, m_watts, request, control).run() : Result<void>();
    }

    std::optional<Result<Driver>> m_driver;
    std::optional<Result<Gpu>> m_gpu;
    std::optional<CardTurn> m_turn;
    WattsByJob m_watts;
};

} // namespace

int serveRunnerRequests() {
    Server server;
    return serveRequests([&](std::string_view request, const Control& control) {
        return server.answer(RunnerRequest::decode(request), control);
    });
}

} // namespace leeway::cuda
