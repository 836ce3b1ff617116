#pragma once

#include "core/access/touches.h"
#include "core/source/syntax.h"

#include <map>
#include <memory>

namespace leeway {

/// An integer or an address, as far as it can be told without data.
struct WalkedValue {
    std::optional<std::int64_t> number; ///< Of an address, the bytes from the start of its buffer.
    std::optional<BufferIndex> buffer;
    const std::map<std::string, WalkedValue>* members = nullptr; ///< Of a struct that the kernel was passed.
};

/// Follows single threads through a kernel's source, working out their integers and addresses. What is loaded, and all
/// floating point, is unknown: both sides of a branch on it are taken, and a loop that depends on it runs once.
class ThreadWalker {
public:
    /// By buffer, and by whether it is written: why some of its places are not known.
    using Doubts = std::map<std::pair<BufferIndex, bool>, std::string>;
    struct Limits {
        std::uint64_t trips = 0; ///< Each loop ends after so many.
        std::uint64_t steps = 0; ///< The thread gives up after so many nodes.
    };

    /// The syntax, the job and the arguments' members must outlive it.
    ThreadWalker(const Syntax& syntax, const Job& job, InstanceId kernel, const LaunchShape& shape,
                 std::vector<WalkedValue> arguments);
    ~ThreadWalker();

    /// Adds what a thread of a block touches, both by flat index, under the number `as`. False if it gave up.
    bool walk(std::uint64_t block, std::uint32_t thread, Limits limits, LaunchTouches& touches, std::size_t as);

    [[nodiscard]] const Doubts& doubts() const;
    void forgetDoubts();

private:
    class Walk;
    std::unique_ptr<Walk> m_walk;
};

} // namespace leeway
