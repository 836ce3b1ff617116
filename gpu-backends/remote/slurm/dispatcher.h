#pragma once

#include "gpu-backends/remote/slurm/commands.h"

namespace leeway::remote {

/// Gets parcels run: queues them, keeps enough tasks in Slurm, and queues again what a task took with it when it ended.
/// Tasks outlast a call, so that the next finds them ready.
class Dispatcher {
public:
    /// How often a parcel is handed out, and how many arrays in a row may be submitted with nothing coming of them.
    static constexpr int mostTries = 3;

    struct Listener {
        /// Reads a parcel's result folder. An error says that it is not all there.
        std::function<Result<void>(std::size_t parcel, const std::filesystem::path& results)> collect;
        std::function<void(std::size_t parcel, const Error& why)> giveUp;
    };

    /// `order.tasks` is the most to have at once.
    Dispatcher(SharedFolder folder, ArrayOrder order) : m_folder(std::move(folder)), m_order(std::move(order)) {}

    /// Returns when each parcel has been collected or given up. After an error, some may still be queued or running.
    [[nodiscard]] Result<void> run(std::span<const Parcel> parcels, const Listener& listener, const Control& control);

private:
    class Round;

    SharedFolder m_folder;
    ArrayOrder m_order;
    std::uint64_t m_parcelsNamed = 0;
    std::vector<TaskState> m_tasks; ///< As last heard of.
    std::optional<Stopwatch> m_sinceAsked;
};

} // namespace leeway::remote
