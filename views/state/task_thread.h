#pragma once

#include <QObject>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace leeway::views {

/// Runs one task at a time off the UI thread. A new task stops the one before, whose answers are then dropped.
/// Destroying it waits for the running task, so declare it after the members that its tasks use.
class TaskThread : public QObject {
public:
    struct Context {
        std::stop_token stop;
        /// Calls a function on the UI thread, unless the task has been stopped by then.
        std::function<void(std::function<void()>)> answer;
    };
    using Task = std::function<void(const Context&)>;

    TaskThread();
    ~TaskThread() override;

    void start(Task task);
    void stop();

private:
    void serve(const std::stop_token& closing);

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::function<void()> m_waiting;
    std::stop_source m_newest;
    std::jthread m_thread;
};

} // namespace leeway::views
