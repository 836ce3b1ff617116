#include "views/state/enquiry.h"

#include <utility>

namespace leeway::views {

Enquiry::Enquiry(Workbench& workbench, std::function<void()> retry) : m_workbench(workbench) {
    connect(&workbench, &Workbench::statusChanged, this, [this, retry = std::move(retry)] {
        if (canAsk() && std::exchange(m_wantsRetry, false))
            retry();
    });
}

void Enquiry::withdraw() {
    m_wantsRetry = false;
    if (std::exchange(m_open, false))
        m_workbench.ask<bool>(this, [](Explorer&, const Control&) { return true; }, [](const Result<bool>&) {});
}

} // namespace leeway::views
