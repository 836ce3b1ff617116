#pragma once

#include "core/draft/edit/fields.h"
#include "core/job/kernel.h"

#include <QScrollArea>

#include <functional>

class QBoxLayout;

namespace leeway::views {

class ErrorLabel;
class FormField;

/// The fields of a workload. Each edit goes straight into its text. A field's object name is its path, as
/// `buffers.a.shape`.
class WorkloadForm : public QScrollArea {
    Q_OBJECT
public:
    WorkloadForm();

    /// Data files are named from the folder of `path`.
    void load(std::optional<draft::TomlEditor> editor, std::filesystem::path path);
    /// Gives the arguments their names.
    void setKernels(std::vector<KernelSignature> kernels);
    [[nodiscard]] const std::optional<draft::TomlEditor>& editor() const { return m_editor; }
    /// Whether a field holds something that could not go into the text.
    [[nodiscard]] bool hasRefusal() const { return m_refusal.has_value(); }
    /// Shows an error of the workload beside its field. False if it has none.
    bool showError(const std::optional<Error>& error);

signals:
    void edited();
    void bufferChosen(const QString& name);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    using Edit = std::function<Result<void>(draft::TomlEditor&)>;
    /// Where the errors at or under a path are shown.
    struct Spot {
        draft::Path path;
        FormField* field = nullptr;
        ErrorLabel* label = nullptr;
    };

    void rebuild();
    void addHeading(const QString& title, const std::function<void(const QString&)>& add = {});
    void addRow(const draft::Path& path, int indent = 0);
    FormField* addField(const draft::Path& path, const QString& caption, draft::FieldKind kind, int stretch,
                        bool isOptional = false);
    void addButton(const QString& name, const QString& text, const QString& tip, const std::function<void()>& act);
    void addRemover(const draft::Path& path);
    void addNamedValues(const std::string& table, const QString& title);
    void addBuffer(const std::string& name);
    void addStructFields(const draft::Path& table, const QString& prefix);
    void addData(const draft::Path& buffer);
    void pickFile(const draft::Path& buffer);
    void addSteps(const draft::Path& steps, int indent);
    void addArguments(const draft::Path& launch, int indent);
    void fillRow(std::size_t fields, bool haveRemovers);

    /// While one field is typed in, each edit replaces the one before, so that no passing state costs a comment.
    void type(const draft::Path& path, const Edit& edit);
    /// An edit that adds or removes fields.
    void restructure(const draft::Path& path, const Edit& edit);
    void showMarks();

    std::optional<draft::TomlEditor> m_editor;
    std::optional<std::pair<draft::Path, draft::TomlEditor>> m_beforeTyping;
    std::optional<std::pair<draft::Path, Error>> m_refusal;
    std::optional<std::pair<draft::Path, Error>> m_error;
    std::filesystem::path m_path;
    std::vector<KernelSignature> m_kernels;
    std::vector<Spot> m_spots;
    QBoxLayout* m_column = nullptr;
    QBoxLayout* m_row = nullptr;
};

} // namespace leeway::views
