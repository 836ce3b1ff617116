#pragma once

#include "tests/views/widgets.h"
#include "views/window/main_window.h"

#include <QMessageBox>

#include <atomic>

class QAbstractButton;

namespace leeway::testing {

/// Sits between the window and the emulator.
struct BackendSwitches {
    std::atomic<bool> hold = false;        ///< Jobs wait while this is set.
    std::atomic<bool> unavailable = false; ///< No environment can be made.
    std::atomic<int> held = 0;             ///< Runs that have had to wait.
    std::atomic<int> stopped = 0;          ///< Those of them that were told to stop.
    std::atomic<bool> holdTraces = false;  ///< The model's traces wait while this is set.
    std::atomic<bool> failTraces = false;
    std::atomic<bool> patient = false; ///< A run has a day, so that a draft is the same on a busy computer.
};

/// The real window over the real explorer and emulator, on its own copy of the samples, worked as a user would.
class WindowDriver {
public:
    static constexpr QSize laptop{1366, 768};
    /// It has room for the lifetimes beside the output.
    static constexpr QSize desktop{1920, 1080};

    explicit WindowDriver(QSize size = laptop);

    /// Closes the window without asking, and starts another.
    void restart();
    /// Restarts. Until then no window autosaves.
    void autosaveIn(const std::filesystem::path& stateFolder);
    [[nodiscard]] views::MainWindow& window() const { return *m_window; }
    [[nodiscard]] views::Workbench& workbench() const { return m_window->workbench(); }
    [[nodiscard]] BackendSwitches& backend() { return m_switches; }
    /// In the copy of the samples.
    [[nodiscard]] QString path(const QString& relative) const { return m_folder.filePath(relative); }
    [[nodiscard]] QString read(const QString& relative) const;
    void write(const QString& relative, const QString& text) const;
    void replaceIn(const QString& relative, const QString& from, const QString& to) const;
    /// The number of the first line of a file that holds `text`.
    [[nodiscard]] int lineOf(const QString& relative, const QString& text) const;

    template <typename T>
    [[nodiscard]] T& get(const QString& name) const {
        return child<T>(*m_window, name);
    }
    [[nodiscard]] QString notice(const QString& topic) const;
    [[nodiscard]] QStringList variantNames() const;

    /// Clicks a sample on the start page, and waits for its baseline.
    void openSample(const QString& name);
    void click(const QString& button) const;
    void toggle(const QString& site, const QString& technique) const;
    void choose(QWidget& holder, const QString& combo, const QString& item) const;
    void trigger(const QString& action) const;
    /// These say how to answer the next dialog, which a later call must open.
    void willPickFile(const QString& path) const;
    void willAnswer(QMessageBox::StandardButton button) const;
    /// Waits until no work is left. Unless an error is expected, one ends the test.
    void settle(bool expectError = false) const;

private:
    QSize m_size;
    QTemporaryDir m_folder;
    std::filesystem::path m_stateFolder;
    BackendSwitches m_switches;
    std::unique_ptr<views::MainWindow> m_window;
};

} // namespace leeway::testing
