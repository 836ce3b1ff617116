#pragma once

#include "core/draft/init/drafter.h"
#include "views/state/explorer_thread.h"
#include "views/workload/data_preview.h"

#include <QDialog>
#include <QTimer>

class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;

namespace leeway::views {

class ErrorLabel;
class Workbench;
class WorkloadForm;

/// The form for the open workload, and the place where one is drafted from a bare source. It writes a file only when
/// the user saves.
class WorkloadDialog : public QDialog {
public:
    /// `mayDiscard` asks about unsaved work before a draft of another kernel takes its place.
    WorkloadDialog(Workbench& workbench, EnvironmentFactory makeEnvironment, std::function<bool()> mayDiscard,
                   QWidget& parent);

    /// Shows the form, with any edits that have not been applied.
    void edit();
    /// Drafts a workload, opens it, and shows it. `settings` and `plan` are those of `--set` and `--apply`.
    void draftFrom(const std::filesystem::path& source, std::vector<std::string> settings = {}, Plan plan = {});
    [[nodiscard]] bool isBusy() const { return m_isDrafting || m_isChecking; }
    /// Whether the form holds edits that have not been applied.
    [[nodiscard]] bool isEdited() const;
    /// Their text, if it does.
    [[nodiscard]] std::optional<std::string> editedText() const;
    /// Shows the form with such a text in it.
    void edit(const std::string& text);
    /// Writes the workload and applies it. If that is refused or fails, the form is shown with the reason.
    bool save();
    void dropEdits();

    void reject() override;

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void addLayouts();
    void startDrafting(const std::string& kernel, std::vector<std::string> settings, Plan plan);
    void finishDrafting(const Result<draft::Drafted>& drafted, std::vector<std::string> settings, Plan plan);
    void followWorkbench();
    void load();
    void check();
    void showState();
    void showPreview();
    void apply();

    Workbench& m_workbench;
    EnvironmentFactory m_makeEnvironment;
    std::function<bool()> m_mayDiscard;
    WorkloadForm* m_form;
    DataPreview* m_preview;
    QWidget* m_kernelRow;
    QComboBox* m_kernels;
    QLineEdit* m_options;
    QLabel* m_status;
    QProgressBar* m_progress;
    ErrorLabel* m_errorLabel;
    QPushButton* m_apply;
    QPushButton* m_save;
    QPushButton* m_revert;

    std::filesystem::path m_source; ///< Of the draft, if the open workload is one.
    std::filesystem::path m_path;
    std::filesystem::path m_openPath; ///< That of the workbench. It differs from `m_path` during drafting.
    std::string m_loadedText;
    std::optional<std::string> m_savedText; ///< What the file at `m_path` held when it was read or written.
    std::optional<Error> m_error;
    std::vector<DataSummary> m_summaries;
    QString m_previewed;
    QString m_verdict; ///< What is amiss with a draft that runs.
    bool m_isDrafting = false;
    bool m_isChecking = false;
    bool m_hasNewWork = false; ///< The open exploration has changed since drafting began.
    QTimer m_checkTimer;
    TaskThread m_checkThread;
    TaskThread m_draftThread;
};

} // namespace leeway::views
