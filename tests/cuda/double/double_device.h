#pragma once

// The card behind the driver's test double. Kernels run in the emulator, and work is really asynchronous: nothing
// happens until the stream is polled or waited for.

#include "core/job/job_result.h"
#include "core/job/texture.h"
#include "core/ptx/module.h"

#include <cuda.h>

#include <atomic>
#include <functional>
#include <future>
#include <list>

namespace leeway::driver_double {

/// Appends a line to the file that LEEWAY_DOUBLE_LOG names.
void log(const std::string& line);
/// Logs a call that the API forbids, which fails the test.
CUresult misuse(const std::string& what);
/// Whether LEEWAY_DOUBLE_TROUBLE asks for this: `no-card`, `old-card` or `old-driver`; `crash:KERNEL` when it is
/// launched; or `flaky:KERNEL`, which faults when it is launched in a graph.
bool hasTrouble(const std::string& trouble);

/// One, or 5,000 with a power sensor, so that a few operations fill the time that it needs.
double operationUs();

inline constexpr std::string_view pciBusId = "0007:D0:1F.0";

struct LoadedModule;

struct Kernel {
    const LoadedModule* module = nullptr;
    std::string name;
    std::vector<std::size_t> parameterBytes;
    int maxThreads = 1024;
    int maxDynamicSharedBytes = 48 * 1024;
};

struct LoadedModule {
    Blob ptx;
    std::map<std::string, Kernel> kernels;
    std::map<std::string, CUdeviceptr> variables;
};

struct TextureObject {
    CUdeviceptr allocation = 0; ///< An array is one too.
    ScalarType type = ScalarType::F32;
    Texture texture;
};

using Operation = std::function<CUresult()>;

class Device {
public:
    /// New memory holds rubbish. Gives 0 if there is too little.
    CUdeviceptr allocate(std::size_t bytes);
    bool free(CUdeviceptr address) { return m_memory.erase(address) == 1; }
    /// Null unless the bytes lie in one allocation.
    char* find(CUdeviceptr address, std::size_t bytes);
    [[nodiscard]] std::size_t sizeOf(CUdeviceptr allocation) const { return m_memory.at(allocation).size(); }

    /// Null unless `image` is PTX.
    LoadedModule* load(const char* image);
    bool unload(const LoadedModule* module);
    [[nodiscard]] bool holds(const Kernel* kernel) const;
    CUresult execute(const Kernel& kernel, const LaunchShape& shape,
                     const std::vector<std::vector<std::uint8_t>>& arguments);

    std::map<CUtexObject, TextureObject> textures;

    /// An operation takes `operationUs` on a clock that only they move.
    void enqueue(Operation operation) { m_queue.push_back(std::move(operation)); }
    /// The first fault stays, as it does on a card.
    CUresult poll();
    CUresult synchronize();
    [[nodiscard]] bool idle() const { return m_queue.empty() && !m_running.valid(); }
    [[nodiscard]] CUresult fault() const { return m_fault; }
    [[nodiscard]] double clockUs() const { return m_clockUs; }

    std::atomic<double> watts = 0; ///< 50 for each letter in the name of the last graph's first kernel.

private:
    std::map<CUdeviceptr, std::string>::iterator allocationAt(CUdeviceptr address);

    std::map<CUdeviceptr, std::string> m_memory;
    CUdeviceptr m_nextAddress = 0x7e5700000000;
    std::list<LoadedModule> m_modules;
    std::vector<Operation> m_queue;
    std::future<CUresult> m_running;
    CUresult m_fault = CUDA_SUCCESS;
    double m_clockUs = 0;
};

// What the files of the API share.

extern Device& device;

enum class Capture { Allowed, Forbidden };

/// Checks that a function may be called now, and gives the card's fault if it has one.
CUresult enter(const char* function, Capture capture = Capture::Forbidden);
/// Queues a copy, or adds it to the graph that is being captured.
CUresult copy(void* to, const void* from, std::size_t bytes, CUstream stream);

} // namespace leeway::driver_double

#define ENTER(...)                                                                                                     \
    if (const CUresult status = enter(__func__ __VA_OPT__(, ) __VA_ARGS__); status != CUDA_SUCCESS)                    \
    return status
#define REQUIRE(condition)                                                                                             \
    if (!(condition))                                                                                                  \
    return misuse(std::string(__func__) + " needs " #condition)
