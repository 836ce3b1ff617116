#include "views/state/task_thread.h"

#include "views/state/ui_thread.h"

#include <utility>

namespace leeway::views {

TaskThread::TaskThread() : m_thread([this](const std::stop_token& closing) { serve(closing); }) {}

TaskThread::~TaskThread() {
    stop();
}

void TaskThread::start(Task task) {
    stop();
    m_newest = {};
    const std::stop_token token = m_newest.get_token();
    // Tasks are stopped on the UI thread too, so nothing can come between the check and the call.
    const auto answer = [this, token](const std::function<void()>& deliver) {
        const auto deliverIfWanted = [token, deliver] {
            if (!token.stop_requested())
                deliver();
        };
        callOnUiThread(*this, deliverIfWanted);
    };
    const std::scoped_lock lock(m_mutex);
    m_waiting = [task = std::move(task), context = Context{token, answer}] { task(context); };
    m_wake.notify_one();
}

void TaskThread::stop() {
    m_newest.request_stop();
    const std::scoped_lock lock(m_mutex);
    m_waiting = nullptr;
}

void TaskThread::serve(const std::stop_token& closing) {
    while (true) {
        std::unique_lock lock(m_mutex);
        if (!m_wake.wait(lock, closing, [this] { return m_waiting != nullptr; }))
            return;
        const std::function<void()> work = std::exchange(m_waiting, nullptr);
        lock.unlock();
        work();
    }
}

} // namespace leeway::views
