#include "gpu-backends/cuda/runner/power_sensor.h"

#include <dlfcn.h>

#include <thread>

namespace leeway::cuda {

namespace {

/// The energy counter moves in ticks, which are up to this far apart, and the first may still be of the earlier load.
constexpr Seconds counterLag{0.1};
constexpr Seconds longestTick{1};
/// On recent cards, a power reading is the mean of the last second.
constexpr Seconds readingLag{1.1};
constexpr std::chrono::milliseconds pollInterval{1};

template <typename Function>
bool findInNvml(void* library, const char* name, Function& function) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    return function != nullptr;
}

} // namespace

std::optional<PowerSensor> PowerSensor::open(const char* pciBusId) {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    int (*initialise)() = nullptr;
    int (*findDevice)(const char*, void**) = nullptr;
    PowerSensor sensor;
    if (!library || !findInNvml(library, "nvmlInit_v2", initialise) ||
        !findInNvml(library, "nvmlDeviceGetHandleByPciBusId_v2", findDevice) || initialise() != 0 ||
        findDevice(pciBusId, &sensor.m_device) != 0)
        return std::nullopt;
    if (unsigned long long millijoules = 0;
        findInNvml(library, "nvmlDeviceGetTotalEnergyConsumption", sensor.m_getMillijoules) &&
        sensor.m_getMillijoules(sensor.m_device, &millijoules) == 0)
        return sensor;
    sensor.m_getMillijoules = nullptr;
    if (unsigned milliwatts = 0; findInNvml(library, "nvmlDeviceGetPowerUsage", sensor.m_getMilliwatts) &&
                                 sensor.m_getMilliwatts(sensor.m_device, &milliwatts) == 0)
        return sensor;
    return std::nullopt;
}

std::optional<double> PowerSensor::watts(Seconds span, const std::stop_token& stop) const {
    return m_getMillijoules ? fromCounter(span, stop) : fromSamples(span, stop);
}

std::optional<PowerSensor::Tick> PowerSensor::nextTick(const Stopwatch& clock) const {
    std::optional<unsigned long long> before;
    for (const Stopwatch waited; waited.elapsed() < longestTick; std::this_thread::sleep_for(pollInterval)) {
        unsigned long long now = 0;
        if (m_getMillijoules(m_device, &now) != 0)
            break;
        if (before && now != *before)
            return Tick{clock.elapsed(), now};
        before = now;
    }
    return std::nullopt;
}

/// From one tick to another, so that the counter's coarseness is no part of the result.
std::optional<double> PowerSensor::fromCounter(Seconds span, const std::stop_token& stop) const {
    const Stopwatch clock;
    std::this_thread::sleep_for(counterLag);
    const std::optional<Tick> first = nextTick(clock);
    std::optional<Tick> last = first;
    while (last && last->time - first->time < span)
        last = stop.stop_requested() ? std::nullopt : nextTick(clock);
    if (!last || last->millijoules <= first->millijoules)
        return std::nullopt;
    return static_cast<double>(last->millijoules - first->millijoules) / 1e3 / (last->time - first->time).count();
}

std::optional<double> PowerSensor::fromSamples(Seconds span, const std::stop_token& stop) const {
    std::this_thread::sleep_for(readingLag);
    double sum = 0;
    int count = 0;
    for (const Stopwatch clock; count == 0 || clock.elapsed() < span; std::this_thread::sleep_for(10 * pollInterval)) {
        unsigned milliwatts = 0;
        if (stop.stop_requested() || m_getMilliwatts(m_device, &milliwatts) != 0)
            return std::nullopt;
        sum += milliwatts / 1e3;
        ++count;
    }
    return sum / count;
}

} // namespace leeway::cuda
