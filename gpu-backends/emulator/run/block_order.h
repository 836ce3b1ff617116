#pragma once

#include "gpu-backends/emulator/memory.h"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace leeway::emulator {

/// Changes the value at an address, given up to two operands, and returns what it was.
using Update = std::uint64_t (*)(std::byte* at, std::uint64_t first, std::uint64_t second);

struct DeferredUpdate {
    Update update;
    std::byte* at;
    std::uint64_t operand;
};

/// Thrown in a block whose work no longer matters, because an earlier one has failed.
struct Abandoned {};

/// Makes a launch come out as if its blocks ran one after another, while batches of them run at once.
///
/// A batch has the turn when all before it are done. Until then it queues its printing and the atomics whose results it
/// does not use, and they are applied in order later. For anything else that other blocks could see or change it waits.
/// The error that counts is that of the earliest batch.
class BlockOrder {
public:
    struct Effects {
        std::vector<DeferredUpdate> updates;
        std::string printed;
    };

    explicit BlockOrder(std::string& printed) : m_printed(printed) {}

    [[nodiscard]] bool hasTurn(std::uint64_t batch) const { return m_done.load(std::memory_order_acquire) == batch; }
    [[nodiscard]] bool isAbandoned(std::uint64_t batch) const {
        return m_failed.load(std::memory_order_relaxed) < batch;
    }
    /// Throws Abandoned.
    void awaitTurn(std::uint64_t batch);
    /// Throws Abandoned, since it waits for the turn if too much is queued.
    void finish(std::uint64_t batch, Effects effects);
    void fail(std::uint64_t batch, Error error);
    [[nodiscard]] const std::optional<Error>& error() const { return m_error; }

private:
    std::string& m_printed;
    std::mutex m_mutex;
    std::condition_variable m_changed;
    std::atomic<std::uint64_t> m_done = 0;
    std::atomic<std::uint64_t> m_failed = UINT64_MAX;
    std::map<std::uint64_t, Effects> m_queued;
    std::size_t m_queuedUpdates = 0;
    std::optional<Error> m_error;
};

/// One running batch's side of the order.
class Turn {
public:
    Turn(BlockOrder& order, std::uint64_t batch) : m_order(order), m_batch(batch), m_isOurs(order.hasTurn(batch)) {}

    /// Waits for the earlier batches, then applies what this one has queued.
    void await();
    void defer(const Region& region, const DeferredUpdate& update);
    /// A block must see its own atomics, so it waits before it touches a region for which this holds.
    [[nodiscard]] bool mayHaveDeferred(const Region& region) const {
        return m_deferredRegions >> region.index % 64 & 1;
    }
    [[nodiscard]] std::uint64_t deferredRegions() const { return m_deferredRegions; }
    void print(const std::string& text);
    [[nodiscard]] bool isAbandoned() const { return m_order.isAbandoned(m_batch); }
    void finish() { m_order.finish(m_batch, std::move(m_effects)); }

private:
    BlockOrder& m_order;
    std::uint64_t m_batch;
    bool m_isOurs;
    std::uint64_t m_deferredRegions = 0;
    BlockOrder::Effects m_effects;
};

} // namespace leeway::emulator
