// A test double of libnvidia-ml.so.1, whose sensor shows the power of the driver double's card. LEEWAY_DOUBLE_SENSOR
// says what kind it is: `counter`, `samples` (which counts no energy), `stuck` (whose counter stands still) or
// `elsewhere` (which knows only another card).

#include "core/support/control.h"
#include "tests/cuda/double/double_device.h"

#include <cmath>
#include <string_view>

namespace {

using namespace leeway;
using driver_double::device;

enum Status { Success = 0, Uninitialised = 1, InvalidArgument = 2, NotSupported = 3, NotFound = 6 };

constexpr double tickSeconds = 0.02;

bool initialised = false;
int handle = 0;

bool isKind(std::string_view kind) {
    return std::getenv("LEEWAY_DOUBLE_SENSOR") == kind;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming): these are NVIDIA's names.
extern "C" {

int nvmlInit_v2() {
    initialised = true;
    return Success;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** found) {
    if (!initialised)
        return Uninitialised;
    *found = &handle;
    return address == driver_double::pciBusId && !isKind("elsewhere") ? Success : NotFound;
}

int nvmlDeviceGetTotalEnergyConsumption(void* card, unsigned long long* millijoules) {
    static const Stopwatch clock;
    static double countedSeconds = 0;
    static double joules = 1e6;
    if (card != &handle || isKind("samples"))
        return card == &handle ? NotSupported : InvalidArgument;
    const double seconds = std::floor(clock.elapsed().count() / tickSeconds) * tickSeconds;
    joules += isKind("stuck") ? 0 : (seconds - countedSeconds) * device.watts;
    countedSeconds = seconds;
    *millijoules = static_cast<unsigned long long>(joules * 1e3);
    return Success;
}

int nvmlDeviceGetPowerUsage(void* card, unsigned* milliwatts) {
    *milliwatts = static_cast<unsigned>(device.watts * 1e3);
    return card == &handle ? Success : InvalidArgument;
}
}
// NOLINTEND(readability-identifier-naming)
