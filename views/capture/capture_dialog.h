#pragma once

#include "core/capture/capture.h"
#include "views/state/explorer_thread.h"
#include "views/window/notices.h"

#include <QDialog>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace leeway::views {

class ErrorLabel;
class Workbench;

/// Builds and runs the user's program when they press its button, and shows what the compiler and the program say.
class CaptureDialog : public QDialog {
public:
    /// `captured` is called once the workload is written.
    CaptureDialog(const Workbench& workbench, EnvironmentFactory makeEnvironment,
                  std::function<void(const capture::Report&)> captured, QWidget& parent);

    /// Closing it stops the program.
    void reject() override;

private:
    QLineEdit* addField(const QString& label, const char* name, const QString& placeholder,
                        const std::function<void()>& browse = {});
    void chooseSources();
    void showDefaults();
    [[nodiscard]] Result<capture::Request> request() const;
    void start();
    void stop();
    void finish(const Result<capture::Report>& report);
    void showOutput(capture::Stream stream, const QString& text);
    void setRunning(bool running);

    const Workbench& m_workbench;
    EnvironmentFactory m_makeEnvironment;
    std::function<void(const capture::Report&)> m_captured;
    QWidget* m_fields;
    QFormLayout* m_form;
    QLineEdit* m_sources;
    QLineEdit* m_flags;
    QLineEdit* m_arguments;
    QLineEdit* m_folder;
    QLineEdit* m_kernels;
    QLineEdit* m_launches;
    QLineEdit* m_workload;
    ErrorLabel* m_error;
    QPlainTextEdit* m_log;
    QProgressBar* m_progress;
    QLabel* m_status;
    QPushButton* m_button;
    bool m_running = false;
    std::filesystem::path m_replaceable; ///< The user has been told that this workload exists.
    TaskThread m_thread;
};

/// How a capture went, for the window that has opened its workload.
[[nodiscard]] Notice captureNotice(capture::Report report);

} // namespace leeway::views
