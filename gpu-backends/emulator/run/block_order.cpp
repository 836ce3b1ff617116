#include "gpu-backends/emulator/run/block_order.h"

namespace leeway::emulator {
namespace {

constexpr std::size_t maxQueuedUpdates = 1 << 20;
/// The size of a card's printf buffer. What comes after it is dropped.
constexpr std::size_t maxPrintedBytes = 1 << 20;

void apply(std::span<const DeferredUpdate> updates) {
    for (const DeferredUpdate& deferred : updates)
        deferred.update(deferred.at, deferred.operand, 0);
}

void append(std::string& printed, const std::string& text) {
    printed.append(text, 0, maxPrintedBytes - printed.size());
}

} // namespace

void BlockOrder::awaitTurn(std::uint64_t batch) {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] { return hasTurn(batch) || isAbandoned(batch); });
    if (isAbandoned(batch))
        throw Abandoned{};
}

void BlockOrder::finish(std::uint64_t batch, Effects effects) {
    std::unique_lock lock(m_mutex);
    m_changed.wait(lock, [&] { return m_queuedUpdates < maxQueuedUpdates || hasTurn(batch) || isAbandoned(batch); });
    if (isAbandoned(batch))
        throw Abandoned{};
    m_queuedUpdates += effects.updates.size();
    m_queued.emplace(batch, std::move(effects));
    while (const auto next = m_queued.extract(m_done)) {
        apply(next.mapped().updates);
        append(m_printed, next.mapped().printed);
        m_queuedUpdates -= next.mapped().updates.size();
        ++m_done;
    }
    m_changed.notify_all();
}

void BlockOrder::fail(std::uint64_t batch, Error error) {
    const std::scoped_lock lock(m_mutex);
    if (batch < m_failed) {
        m_failed = batch;
        m_error = std::move(error);
    }
    m_changed.notify_all();
}

void Turn::await() {
    if (m_isOurs)
        return;
    m_order.awaitTurn(m_batch);
    apply(m_effects.updates);
    m_effects.updates.clear();
    m_deferredRegions = 0;
    m_isOurs = true;
}

void Turn::defer(const Region& region, const DeferredUpdate& update) {
    if (m_isOurs)
        return apply({&update, 1});
    m_effects.updates.push_back(update);
    m_deferredRegions |= std::uint64_t{1} << region.index % 64;
    if (m_effects.updates.size() >= maxQueuedUpdates)
        await();
}

void Turn::print(const std::string& text) {
    append(m_effects.printed, text);
}

} // namespace leeway::emulator
