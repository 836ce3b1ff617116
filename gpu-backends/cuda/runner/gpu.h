#pragma once

#include "core/job/backend.h"
#include "gpu-backends/cuda/runner/driver.h"
#include "gpu-backends/cuda/runner/power_sensor.h"

namespace leeway::cuda {

struct DeviceRange {
    CUdeviceptr address = 0;
    std::uint64_t bytes = 0;
};

/// The first card, with one stream that all work goes through. Its context lasts as long as the process.
/// Copies and fills are only queued, unless they say otherwise.
class Gpu {
public:
    /// Its PCI address, if the driver gives one. Asking does not disturb the card.
    [[nodiscard]] static std::optional<std::string> address(const Driver& driver);
    [[nodiscard]] static Result<Gpu> open(const Driver& driver);

    [[nodiscard]] const Driver& driver() const { return m_driver; }
    [[nodiscard]] const GpuDescription& description() const { return m_description; }
    [[nodiscard]] CUstream stream() const { return m_stream; }
    /// False after a fault, which spoils the context, and while a kernel hangs. Only a new process recovers.
    [[nodiscard]] bool usable() const { return m_usable; }

    Result<void> copy(CUdeviceptr from, DeviceRange to);
    Result<void> fill(DeviceRange range, std::span<const std::byte> element);
    Result<void> zero(DeviceRange range);
    /// These two return when they are done.
    Result<void> upload(std::span<const std::byte> from, CUdeviceptr to);
    Result<void> download(CUdeviceptr from, std::span<std::byte> to);
    /// Writes over more memory than L2 holds.
    Result<void> flushL2() { return zero(m_flushed); }

    /// Waits for the stream. If it faults, or `clock` passes `timeout`, the message starts with `subject`.
    Result<void> wait(std::string_view subject, const Stopwatch& clock, Seconds timeout);
    /// Queues the work that `enqueue` puts on the stream as one graph between two events, so that the card never waits
    /// for the host in between, and gives the milliseconds that it took.
    Result<double> time(const std::function<Result<void>()>& enqueue, const Stopwatch& clock, Seconds timeout);

    struct Draw {
        std::optional<double> watts;
        double ms = 0; ///< Of the last graph.
    };
    [[nodiscard]] bool hasPowerSensor() const { return m_sensor.has_value(); }
    /// Runs the graph of `enqueue`'s work over and over, each time after `prepare`'s, until the sensor has watched it
    /// for `span`. `timeout` is for each time.
    Result<Draw> draw(const std::function<Result<void>()>& prepare, const std::function<Result<void>()>& enqueue,
                      Seconds span, Seconds timeout);

private:
    explicit Gpu(const Driver& driver) : m_driver(driver) {}
    Result<void> describe(CUdevice device);
    Result<CUgraphExec> capture(const std::function<Result<void>()>& enqueue);
    /// Hands `run` a graph that is ready to launch, and gives the time of its last launch.
    Result<double> withGraph(const std::function<Result<void>()>& enqueue,
                             const std::function<Result<void>(CUgraphExec)>& run);
    Result<void> launch(CUgraphExec graph);

    Driver m_driver;
    std::optional<PowerSensor> m_sensor;
    GpuDescription m_description;
    CUstream m_stream = nullptr;
    CUevent m_start = nullptr;
    CUevent m_end = nullptr;
    DeviceRange m_flushed;
    bool m_usable = true;
};

} // namespace leeway::cuda
