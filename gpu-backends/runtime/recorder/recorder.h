#pragma once

#include "gpu-backends/runtime/recorder/memory_map.h"

#include <deque>
#include <functional>

namespace leeway::recorder {

/// Follows a program's calls, and writes the recording. It trusts memory, and not the calls: around each launch it
/// reads all that the launch can reach, so it notices a change whoever made it. The calls only say why.
class Recorder {
public:
    Recorder();

    void addKernel(void** module, const void* function, const char* loweredName);
    /// A `__managed__` variable's shadow is a pointer to it.
    void addSymbol(void** module, const void* shadow, const char* loweredName, std::size_t sizeBytes, bool isManaged);
    /// The variable's address, or null. It must be asked for before the program writes the variable.
    [[nodiscard]] char* locate(const void* shadow);
    /// Has the runtime's handle of a kernel stand for the host's function.
    void addHandle(const void* handle, const void* function);

    void allocated(capture::Allocated allocation, const void* pointer);
    void freed(const void* pointer);
    [[nodiscard]] MemoryMap& memory() { return m_memory; }

    // `perform` makes the program's call.
    using Perform = std::function<cudaError_t()>;
    /// `from` is null for a memset. `sizeBytes` leaves out the gaps between rows.
    cudaError_t copy(void* to, const void* from, std::size_t sizeBytes, const Perform& perform);
    cudaError_t launch(const void* function, LaunchShape shape, void** arguments, const Perform& perform);

private:
    struct Kernel {
        void** module = nullptr;
        std::string loweredName;
        bool isPicked = false;
        bool wasLeftOut = false;
        std::optional<std::vector<std::size_t>> parameterBytes;
        const void* function = nullptr;
    };
    struct Symbol {
        void** module = nullptr;
        std::string loweredName;
        std::size_t sizeBytes = 0;
        bool isManaged = false;
        std::optional<AllocationId> id;
    };

    static void measureParameters(Kernel& kernel);
    cudaError_t leaveOut(Kernel& kernel, const Perform& perform);
    /// Brings the recording up to date with these, and with all that they point at. Gives them all.
    std::set<AllocationId> update(std::set<AllocationId> reached);
    void update(Memory& memory);
    void tellOf(Memory& memory);
    void noteWrites(const std::set<AllocationId>& reached, capture::Launched& launch);
    void readBack(const Memory& memory);
    void keepInput(const capture::Content& content, std::string_view bytes);
    void keepResult(const capture::Content& content, std::string_view bytes);
    void add(const capture::Event& event);
    [[noreturn]] void stop(std::string reason);

    std::filesystem::path m_folder;
    capture::RecordingWriter m_writer;
    std::vector<std::string> m_pickedNames; ///< Empty for all.
    std::uint64_t m_firstLaunch;
    std::uint64_t m_lastLaunch; ///< 0 for no end.

    MemoryMap m_memory;
    std::map<const void*, Kernel> m_kernels;
    std::map<const void*, Symbol> m_symbols;
    std::uint64_t m_launches = 0; ///< Of the kernels that were picked.
    std::uint64_t m_recorded = 0;
    std::uint64_t m_skips = 0;
    bool m_hostHasResults = false;
    std::set<capture::Content> m_inputs;
    std::uint64_t m_inputBytes = 0;
    std::deque<capture::Content> m_results; ///< Those that are kept, the oldest first.
};

} // namespace leeway::recorder
