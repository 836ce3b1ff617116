#pragma once

#include "views/window/library.h"

#include <QScrollArea>

#include <functional>

namespace leeway::views {

/// The samples and the recent files.
class StartPage : public QScrollArea {
public:
    /// `open` gets a file's path, or nothing if the user wants to look for one.
    StartPage(std::vector<Sample> samples, std::function<void(const QString&)> open);

protected:
    void showEvent(QShowEvent* event) override;

private:
    std::vector<Sample> m_samples;
    std::function<void(const QString&)> m_open;
};

} // namespace leeway::views
