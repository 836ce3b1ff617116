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

    /// Offers another way to start from one's own files.
    void addStart(QString title, QString detail, std::function<void()> act);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Start {
        QString title;
        QString detail;
        std::function<void()> act;
    };

    std::vector<Start> m_starts;
    std::vector<Sample> m_samples;
    std::function<void(const QString&)> m_open;
};

} // namespace leeway::views
