#pragma once

#include "core/job/job_result.h"
#include "core/job/texture.h"

#include <filesystem>
#include <fstream>
#include <variant>

/// What the recorder, inside a user's program, tells the capture that started it.
namespace leeway::capture {

namespace limits {
inline constexpr std::uint64_t allocationBytes = 1ULL << 30; ///< As for a workload's data file.
inline constexpr std::uint64_t dataBytes = 4ULL << 30;       ///< Of all that the host gives the launches.
inline constexpr std::uint64_t launches = 200'000;
} // namespace limits

using AllocationId = std::uint32_t;
/// The `contentHash` of an allocation's bytes, which also names their file where they were kept.
using Content = std::string;

/// Memory is told of once a recorded launch may reach it.
struct Allocated {
    AllocationId id = 0;
    std::uint64_t address = 0; ///< 0 for texels that no pointer can reach.
    std::uint64_t sizeBytes = 0;
    std::uint64_t pitchBytes = 0;  ///< If it was allocated in rows.
    bool isSharedWithHost = false; ///< The host reads and writes it without a call.
    std::string symbol;            ///< The PTX name of the variable that it is.
};

struct Freed {
    AllocationId id = 0;
};

/// What an allocation holds before a launch, if no recorded launch or copy explains that. The bytes are kept.
struct Changed {
    enum class Cause {
        Initialiser, ///< A variable is as its declaration left it.
        Host,        ///< A copy from the host, or a memset, replaced all of it.
        Part,        ///< A part was set, or it was copied to from the device.
        OtherKernel,
        Unseen, ///< No call shows it: the host's write to managed memory, say.
    };
    AllocationId id = 0;
    Content content;
    Cause cause = Cause::Unseen;
    bool followsResults = false; ///< By then the host could have seen what a recorded launch made.
};

/// All of one allocation was copied to another of its size.
struct Copied {
    AllocationId from = 0;
    AllocationId to = 0;
};

struct Launched {
    struct Written {
        AllocationId id = 0;
        Content content;
    };
    struct TextureObject {
        std::uint64_t handle = 0;
        AllocationId id = 0;
        Texture texture;
        ScalarType type = ScalarType::F32;
    };
    std::uint64_t number = 0; ///< From 1, among the launches of the kernels that were picked.
    LaunchShape shape;        ///< With the kernel's PTX name.
    std::vector<std::string> arguments;
    std::vector<TextureObject> textures; ///< Those whose handles the arguments may hold.
    std::vector<AllocationId> symbols;
    std::vector<Written> written; ///< What it changed.
};

/// The host copied some or all of an allocation back. The bytes of the last few are kept.
struct ReadBack {
    AllocationId id = 0;
    Content content;
};

/// The first launch of a kernel that is not recorded.
struct LeftOut {
    std::string kernel; ///< As C++ spells it.
};

/// The recorder stopped the program before a launch.
struct Stopped {
    std::string reason; ///< As a clause. Empty if the launches that were asked for are over.
};

/// The program was ended, since it cannot go on.
struct Failed {
    Error error;
};

using Event = std::variant<Allocated, Freed, Changed, Copied, Launched, ReadBack, LeftOut, Stopped, Failed>;

/// Adds to the recording in a folder. Each event is in the file when `add` returns, so a crash loses none.
class RecordingWriter {
public:
    explicit RecordingWriter(const std::filesystem::path& folder);
    [[nodiscard]] Result<void> add(const Event& event);

private:
    std::filesystem::path m_path;
    std::ofstream m_file;
};

struct Recording {
    std::filesystem::path folder;
    std::vector<Event> events;

    [[nodiscard]] Result<Blob> bytesOf(const Content& content) const;
};

/// As much as the program wrote, which may be nothing.
[[nodiscard]] Recording readRecording(const std::filesystem::path& folder);

} // namespace leeway::capture
