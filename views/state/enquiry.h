#pragma once

#include "views/state/workbench.h"

namespace leeway::views {

/// A view's one open question to the explorer. It must live as long as the window.
class Enquiry : public QObject {
public:
    /// `retry` is called when a question was cancelled or could not be put, and the workbench can answer again.
    Enquiry(Workbench& workbench, std::function<void()> retry);

    [[nodiscard]] bool isOpen() const { return m_open; }

    /// Takes the place of an open question. `done` never hears of a cancellation.
    template <typename T>
    void ask(std::function<Result<T>(Explorer&, const Control&)> work, ExplorerThread::Answer<T> done) {
        m_open = canAsk();
        m_wantsRetry = !m_open;
        if (!m_open)
            return;
        m_workbench.ask<T>(this, std::move(work), [this, done = std::move(done)](Result<T> result) {
            m_open = false;
            m_wantsRetry = !result && result.error().kind == ErrorKind::Cancelled;
            if (!m_wantsRetry)
                done(std::move(result));
        });
    }
    /// Stops the work on an open question, and forgets it.
    void withdraw();

private:
    [[nodiscard]] bool canAsk() const { return m_workbench.isReady() && !m_workbench.isStopped(); }

    Workbench& m_workbench;
    bool m_open = false;
    bool m_wantsRetry = false;
};

} // namespace leeway::views
