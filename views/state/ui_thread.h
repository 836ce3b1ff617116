#pragma once

#include <functional>

class QObject;

namespace leeway::views {

/// Has the UI thread make a call for another thread, unless `receiver` has gone by then.
void callOnUiThread(QObject& receiver, std::function<void()> call);

} // namespace leeway::views
