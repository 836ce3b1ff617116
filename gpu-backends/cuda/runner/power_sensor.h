#pragma once

#include "core/support/control.h"

namespace leeway::cuda {

/// A card's power sensor, through NVIDIA's management library, which comes with the driver and needs no privileges.
class PowerSensor {
public:
    /// Absent if there is no `libnvidia-ml.so.1`, or it does not know the card at this PCI address or its power.
    [[nodiscard]] static std::optional<PowerSensor> open(const char* pciBusId);

    /// The whole card's mean power over `span`. It first waits for the sensor to forget what came before the call, so
    /// the load must stay as it is until this returns. Absent if the sensor fails or stands still, or on a stop.
    [[nodiscard]] std::optional<double> watts(Seconds span, const std::stop_token& stop) const;

private:
    struct Tick {
        Seconds time;
        unsigned long long millijoules = 0;
    };

    PowerSensor() = default;
    [[nodiscard]] std::optional<Tick> nextTick(const Stopwatch& clock) const;
    [[nodiscard]] std::optional<double> fromCounter(Seconds span, const std::stop_token& stop) const;
    [[nodiscard]] std::optional<double> fromSamples(Seconds span, const std::stop_token& stop) const;

    // NVML's functions return 0 for success, and a device is an opaque pointer.
    void* m_device = nullptr;
    int (*m_getMillijoules)(void*, unsigned long long*) = nullptr; ///< Null where the card counts no energy.
    int (*m_getMilliwatts)(void*, unsigned*) = nullptr;
};

} // namespace leeway::cuda
