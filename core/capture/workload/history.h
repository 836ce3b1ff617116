#pragma once

#include "core/capture/recording/recording.h"
#include "core/capture/workload/folding.h"
#include "core/capture/workload/parameters.h"
#include "core/source/source_model.h"

namespace leeway::capture {

/// A workload's buffers cannot start with pointers in them, so a kernel of this name puts them there.
inline constexpr const char* pointerSetter = "leewaySetPointer";

/// A recording in a workload's terms: buffers and what is done to them, before types, shapes and repeats are found.
struct History {
    /// Bytes from the host.
    struct Data {
        Content content;
        std::vector<std::uint64_t> pointers; ///< The offsets of those in it, which are to be zero.
        auto operator<=>(const Data&) const = default;
    };

    /// The first launch that gave a buffer to one pointer.
    struct Use {
        Parameter pointer;
        const Launched* launch = nullptr;     ///< Null unless the pointer is in an argument.
        std::size_t kernel = 0;               ///< Among the model's.
        std::optional<std::size_t> parameter; ///< If the pointer is one itself.
        std::string place;                    ///< The same for all uses by one pointer.
    };

    struct Buffer {
        std::string name; ///< Others may have it too.
        Allocated allocation;
        std::string symbol;
        std::optional<std::uint32_t> initial; ///< Among the data.
        std::vector<Use> uses;
        std::uint64_t offsetDivisor = 0; ///< The greatest of all its pointers' offsets, in bytes.
        std::optional<Launched::TextureObject> texture;
    };

    /// What is fixed of one slot of a launch. Numbers and buffers are the action's, in order, after the seven numbers
    /// of the grid, the block and shared memory.
    struct Value {
        enum class Kind { Whole, Bytes, Null, Pointer, Texture }; ///< A pointer has a buffer and an offset in bytes.
        Kind kind = Kind::Whole;
        std::string bytes;
        Texture texture;
        auto operator<=>(const Value&) const = default;
    };
    struct Form {
        std::optional<std::size_t> kernel; ///< Absent for `pointerSetter`, which has no values.
        std::vector<Value> values;
        auto operator<=>(const Form&) const = default;
    };

    /// What a buffer should hold after the last action.
    struct Outcome {
        BufferId buffer = 0;
        Content content;
        bool wasGotBack = false; ///< The host read it. Otherwise it was left on the device.
        bool isOutput = true;
    };

    std::vector<Buffer> buffers;
    std::vector<Data> data;
    std::vector<Form> forms;
    std::vector<Action> actions;
    std::vector<Outcome> outcomes;
    std::uint64_t firstLaunch = 0;
    std::uint64_t launches = 0;
    std::vector<std::string> warnings;
};

/// The PTX names of the kernels that a recording launches, and of the variables that it changes, each once.
[[nodiscard]] std::vector<std::string> kernelsIn(const Recording& recording);
[[nodiscard]] std::vector<std::string> symbolsIn(const Recording& recording);

/// The model has those kernels and symbols, in that order. It takes at most `launchLimit` launches. If the recording is
/// only a part of the program's work, all that the launches wrote is an outcome, whether or not it was read back.
[[nodiscard]] Result<History> historyOf(const Recording& recording, const SourceModel& model, std::uint64_t launchLimit,
                                        bool isPart);

} // namespace leeway::capture
