#include "views/workload/workload_dialog.h"

#include "core/explore/keeping/embedded_data.h"
#include "core/support/files.h"
#include "core/workload/limits.h"
#include "core/workload/workload.h"
#include "views/common/error_label.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/state/workbench.h"
#include "views/window/library.h"
#include "views/workload/workload_form.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QFileDialog>
#include <QKeyEvent>
#include <QLineEdit>
#include <QProcess>
#include <QProgressBar>
#include <QPushButton>
#include <QScreen>

namespace leeway::views {

namespace fs = std::filesystem;

namespace {

constexpr int checkDelayMs = 250;

struct FormCheck {
    std::optional<Error> error;
    std::vector<DataSummary> summaries;
};

/// All that can be checked without compiling. Arguments are checked if the kernels are those that are open.
FormCheck checkWorkload(const Exploration& edited, const Workbench::Signatures& known) {
    const Result<Workload> workload = workloadOf(edited);
    if (!workload)
        return {workload.error()};
    FormCheck check;
    const bool isKnown = std::ranges::all_of(workload->kernels, [&](const NameUse& kernel) {
        return std::ranges::count(known.kernels, kernel.name, &KernelSignature::name) > 0;
    });
    Result<std::vector<JobBuffer>> buffers = cancelled();
    if (isKnown) {
        Result<Job> job = makeJob(*workload, Size::Quality, known.kernels, known.symbols);
        if (const auto scorings = job.and_then([&](const Job& made) { return scoringsOf(*workload, made); }); !scorings)
            check.error = scorings.error();
        if (job)
            buffers = std::move(job->buffers);
    }
    if (!buffers)
        buffers = makeBuffers(*workload, Size::Quality, known.kernels, known.symbols);
    if (buffers)
        std::ranges::transform(*buffers, std::back_inserter(check.summaries), DataSummary::of);
    // Only the source can tell what a struct is.
    else if (!check.error && edited.workloadText.find("struct ") == std::string::npos)
        check.error = buffers.error();
    return check;
}

QPushButton* formButton(const QString& text, const char* name) {
    auto* button = new QPushButton(text);
    button->setObjectName(name);
    button->setAutoDefault(false);
    return button;
}

} // namespace

WorkloadDialog::WorkloadDialog(Workbench& workbench, EnvironmentFactory makeEnvironment,
                               std::function<bool()> mayDiscard, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_makeEnvironment(std::move(makeEnvironment)),
      m_mayDiscard(std::move(mayDiscard)), m_form(new WorkloadForm), m_preview(new DataPreview),
      m_kernelRow(new QWidget), m_kernels(new QComboBox), m_options(new QLineEdit), m_status(new QLabel),
      m_progress(new QProgressBar), m_errorLabel(new ErrorLabel("workloadError")),
      m_apply(formButton("&Apply", "applyWorkload")), m_save(formButton("&Save Workload", "saveWorkload")),
      m_revert(formButton("&Revert", "revertWorkload")) {
    giveManualPage(*this, "drafting.md#the-form");
    setObjectName("workloadDialog");
    resize((screen()->availableSize() - QSize(120, 110)).boundedTo({1120, 780}));
    addLayouts();
    m_checkTimer.setSingleShot(true);
    connect(&m_checkTimer, &QTimer::timeout, this, &WorkloadDialog::check);
    connect(m_form, &WorkloadForm::edited, this, [this] {
        m_isChecking = true;
        m_checkThread.stop();
        m_checkTimer.start(checkDelayMs);
        showState();
    });
    connect(m_form, &WorkloadForm::bufferChosen, this, [this](const QString& name) {
        m_previewed = name;
        showPreview();
    });
    const auto draftAgain = [this] {
        if (m_mayDiscard())
            startDrafting(m_kernels->currentText().toStdString(), {}, {});
    };
    connect(m_kernels, &QComboBox::activated, this, draftAgain);
    connect(m_options, &QLineEdit::returnPressed, this, draftAgain);
    connect(m_apply, &QPushButton::clicked, this, &WorkloadDialog::apply);
    connect(m_save, &QPushButton::clicked, this, &WorkloadDialog::save);
    connect(m_revert, &QPushButton::clicked, this, &WorkloadDialog::load);
    connect(&workbench, &Workbench::opened, this, &WorkloadDialog::followWorkbench);
    connect(&workbench.document(), &Document::changed, this, [this] { m_hasNewWork = true; });
    connect(&workbench, &Workbench::statusChanged, this, [this] {
        if (isVisible())
            showState();
    });
}

void WorkloadDialog::addLayouts() {
    m_kernels->setObjectName("draftKernel");
    m_kernels->setEditable(true);
    m_kernels->setCompleter(nullptr);
    m_kernels->setMinimumWidth(300);
    m_kernels->setToolTip(
        plainTip("Picks the kernel to draft for. For another instance of a template, type its name."));
    auto* label = new QLabel("Draft for &kernel");
    label->setBuddy(m_kernels);
    auto* kernelRow = new QHBoxLayout(m_kernelRow);
    kernelRow->setContentsMargins(0, 0, 0, 4);
    kernelRow->addWidget(label);
    kernelRow->addWidget(m_kernels);
    m_options->setObjectName("draftOptions");
    m_options->setPlaceholderText("If the source needs -I or -D, type them here and press Enter");
    kernelRow->addWidget(m_options, 1);
    m_kernelRow->hide();
    m_status->setObjectName("workloadStatus");
    m_status->setTextFormat(Qt::PlainText);
    m_status->setWordWrap(true);
    m_progress->setRange(0, 0);
    m_progress->setFixedSize(90, 10);
    m_errorLabel->setFont(font());

    auto* middle = new QHBoxLayout;
    middle->addWidget(m_form, 1);
    middle->addWidget(m_preview);
    QPushButton* close = formButton("Close", "closeWorkload");
    connect(close, &QPushButton::clicked, this, &WorkloadDialog::reject);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(m_progress);
    buttons->addWidget(m_status, 1);
    for (QPushButton* button : {m_revert, m_save, m_apply, close})
        buttons->addWidget(button);
    auto* column = new QVBoxLayout(this);
    column->addWidget(m_kernelRow);
    column->addLayout(middle, 1);
    column->addWidget(m_errorLabel);
    column->addLayout(buttons);
}

void WorkloadDialog::edit() {
    if (!m_isDrafting && !isEdited())
        load();
    show();
    raise();
    activateWindow();
}

void WorkloadDialog::draftFrom(const fs::path& source, std::vector<std::string> settings, Plan plan) {
    m_source = source;
    m_kernels->clear();
    m_options->clear();
    m_kernelRow->show();
    startDrafting({}, std::move(settings), std::move(plan));
    edit();
}

void WorkloadDialog::startDrafting(const std::string& kernel, std::vector<std::string> settings, Plan plan) {
    draft::DraftRequest request{m_source, draft::unusedWorkloadPath(m_source), kernel};
    for (const QString& option : QProcess::splitCommand(m_options->text()))
        request.options.push_back(option.toStdString());
    m_path = request.workload;
    m_savedText.reset();
    m_isDrafting = true;
    m_hasNewWork = false;
    m_isChecking = false;
    m_checkTimer.stop();
    m_checkThread.stop();
    m_error.reset();
    m_summaries.clear();
    m_form->load(std::nullopt, m_path);
    setWindowTitle("Draft from " + pathText(m_source.filename()));
    m_status->setText("Drafting a workload…");
    showPreview();
    showState();
    const Target target{"emulator", m_workbench.target().device};
    m_draftThread.start([=, this, settings = std::move(settings),
                         plan = std::move(plan)](const TaskThread::Context& context) {
        const auto report = [&](const Progress& progress) {
            context.answer([this, progress] { m_status->setText("Drafting a workload: " + qs(progress.stage) + "…"); });
        };
        const Result<draft::Drafted> drafted =
            m_makeEnvironment(target, {context.stop}).and_then([&](const Environment& environment) {
                return draftWorkload(request, environment, {context.stop, report});
            });
        context.answer([=, this] { finishDrafting(drafted, settings, plan); });
    });
}

void WorkloadDialog::finishDrafting(const Result<draft::Drafted>& drafted, std::vector<std::string> settings,
                                    Plan plan) {
    if (drafted && m_hasNewWork && !m_mayDiscard())
        return reject();
    m_isDrafting = false;
    if (!drafted) {
        m_error = drafted.error();
        return showState();
    }
    m_kernels->clear();
    for (const draft::KernelChoice& kernel : drafted->kernels)
        m_kernels->addItem(qs(kernel.name));
    m_kernels->setCurrentIndex(m_kernels->findText(qs(drafted->kernel)));
    m_kernels->setEditText(qs(drafted->kernel));
    m_workbench.openDraft({.workloadPath = m_path, .workloadText = drafted->text, .settings = std::move(settings)},
                          std::move(plan));
    load();
    m_form->setFocus();
    if (drafted->verdict != draft::Verdict::Runs && drafted->verdict != draft::Verdict::Fails)
        m_verdict = qs(describe(*drafted));
}

void WorkloadDialog::followWorkbench() {
    const Exploration& open = m_workbench.document().exploration();
    if (std::exchange(m_openPath, open.workloadPath) != open.workloadPath && open.workloadPath != m_path) {
        m_draftThread.stop();
        m_isDrafting = false;
        m_source.clear();
        m_savedText.reset();
        m_kernelRow->hide();
    }
    if (m_isDrafting)
        return;
    if (open.workloadPath != m_path || (!open.workloadText.empty() && open.workloadText != m_loadedText)) {
        m_savedText.reset();
        m_form->load(std::nullopt, m_path);
        if (isVisible())
            load();
    } else if (m_workbench.isReady() && m_form->editor()) {
        m_form->setKernels(m_workbench.signatures().kernels);
        check();
    }
}

void WorkloadDialog::load() {
    const Exploration& open = m_workbench.document().exploration();
    m_path = open.workloadPath;
    setWindowTitle("Workload " + pathText(m_path.filename()));
    // A workload that could not be opened is not in the document.
    const Result<std::string> text =
        open.workloadText.empty() ? readFile(m_path, limits::workloadBytes) : open.workloadText;
    Result<draft::TomlEditor> editor =
        text.and_then([&](const std::string& each) { return draft::TomlEditor::open(each, m_path); });
    m_loadedText = text.value_or("");
    if (!m_workbench.hasUnsavedWorkload())
        m_savedText = m_loadedText;
    m_error = editor ? std::nullopt : std::optional(editor.error());
    m_verdict.clear();
    m_form->setKernels(m_workbench.signatures().kernels);
    m_form->load(editor ? std::optional(std::move(*editor)) : std::nullopt, m_path);
    m_summaries.clear();
    showPreview();
    check();
}

void WorkloadDialog::check() {
    m_checkTimer.stop();
    m_isChecking = m_form->editor().has_value();
    showState();
    if (!m_isChecking)
        return;
    const Exploration& open = m_workbench.document().exploration();
    const Exploration edited{.workloadPath = m_path,
                             .workloadText = m_form->editor()->text(),
                             .settings = open.settings,
                             .embeddedData = open.embeddedData};
    m_checkThread.start([this, edited, known = m_workbench.signatures()](const TaskThread::Context& context) {
        context.answer([this, found = checkWorkload(edited, known)] {
            m_isChecking = false;
            m_error = found.error;
            if (!found.error || !found.summaries.empty())
                m_summaries = found.summaries;
            showPreview();
            showState();
        });
    });
}

bool WorkloadDialog::isEdited() const {
    return m_form->editor() && m_form->editor()->text() != m_loadedText;
}

std::optional<std::string> WorkloadDialog::editedText() const {
    return isEdited() ? std::optional(m_form->editor()->text()) : std::nullopt;
}

void WorkloadDialog::edit(const std::string& text) {
    load();
    if (Result<draft::TomlEditor> editor = draft::TomlEditor::open(text, m_path))
        m_form->load(std::move(*editor), m_path);
    edit();
    check();
}

void WorkloadDialog::showPreview() {
    auto shown = std::ranges::find(m_summaries, m_previewed, &DataSummary::name);
    if (shown == m_summaries.end())
        shown =
            std::ranges::max_element(m_summaries, {}, [](const DataSummary& each) { return each.least < each.most; });
    m_preview->setSummary(shown == m_summaries.end() ? std::nullopt : std::optional(*shown));
    m_preview->setVisible(m_form->editor().has_value());
}

void WorkloadDialog::showState() {
    const bool hasForm = m_form->editor().has_value();
    std::optional<Error> error = m_error;
    if (!error && hasForm && !isEdited())
        error = m_workbench.error();
    // The lines of an error are those of the text that was checked.
    if (!m_isChecking) {
        const bool isOurs = error && fs::path(error->where.file).filename() == m_path.filename();
        const bool isPlaced = m_form->showError(isOurs ? error : std::nullopt);
        if (error)
            error->message = toString({.where = error->where, .message = error->message});
        m_errorLabel->showError(isPlaced ? std::nullopt : error, {});
        if (error && !isPlaced)
            m_errorLabel->setText(qs(error->message + (error->hint.empty() ? "" : '\n' + error->hint)));
    }
    const bool isSound = hasForm && !m_form->hasRefusal() && (m_isChecking || !m_error);
    m_apply->setEnabled(isSound && isEdited());
    m_revert->setEnabled(isEdited() || m_form->hasRefusal());
    m_save->setEnabled(hasForm && !m_form->hasRefusal() && m_form->editor()->text() != m_savedText);
    m_progress->setVisible(m_isDrafting || (hasForm && m_workbench.isBusy()));
    if (m_isDrafting)
        return;
    QStringList sentences;
    if (hasForm)
        sentences << (error || m_form->hasRefusal() ? "There is an error to mend."
                      : isEdited()                  ? "Apply runs the changes, and keeps your variants."
                      : m_workbench.isBusy()        ? "Running…"
                      : !m_verdict.isEmpty()        ? m_verdict
                      : m_workbench.plan().empty()  ? "It runs. Close this, and switch on a site to compare."
                                                    : "It runs.");
    if (hasForm && m_workbench.hasUnsavedWorkload())
        sentences << "Not saved yet.";
    for (const std::string& setting : m_workbench.document().exploration().settings)
        if (hasForm && !setting.starts_with('-'))
            sentences << "--set " + qs(setting) + " still holds.";
    m_status->setText(sentences.join(' '));
}

void WorkloadDialog::apply() {
    m_loadedText = m_form->editor()->text();
    m_verdict.clear();
    m_workbench.applyWorkload(m_loadedText, m_path, m_loadedText == m_savedText);
}

bool WorkloadDialog::save() {
    if (m_form->hasRefusal()) {
        edit();
        return false;
    }
    draft::TomlEditor editor = *m_form->editor();
    // An exploration may name any file as its workload, and an editor may have changed the file since it was read.
    const Result<std::string> onDisk = readFile(m_path, limits::workloadBytes);
    fs::path path = m_path;
    if (m_path.extension() != ".toml" || !onDisk || *onDisk != m_savedText) {
        QFileDialog dialog(this, "Save Workload", pathText(folderOf(m_path)), "Workloads (*.toml)");
        dialog.setAcceptMode(QFileDialog::AcceptSave);
        dialog.setDefaultSuffix("toml");
        dialog.selectFile(pathText(m_path.stem()) + ".toml");
        if (dialog.exec() != QDialog::Accepted)
            return false;
        path = dialog.selectedFiles().front().toStdString();
    }
    const Result<void> saved =
        moveWorkload(editor, m_path, path).and_then([&] { return writeFile(path, editor.text()); });
    if (!saved) {
        show();
        m_errorLabel->showError(saved.error(), {});
        return false;
    }
    m_path = path;
    m_savedText = m_loadedText = editor.text();
    addRecentFile(pathText(path));
    m_workbench.applyWorkload(m_loadedText, m_path, true);
    load();
    return true;
}

void WorkloadDialog::dropEdits() {
    if (isEdited())
        load();
}

void WorkloadDialog::reject() {
    m_draftThread.stop();
    // The form goes back to the open workload, which is not a draft of this source.
    if (std::exchange(m_isDrafting, false) && m_path != m_openPath)
        m_kernelRow->hide();
    QDialog::reject();
}

void WorkloadDialog::keyPressEvent(QKeyEvent* event) {
    const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
    if (isEnter && focusWidget() && !focusWidget()->objectName().startsWith("add "))
        m_apply->click();
    else if (event->matches(QKeySequence::Save))
        m_save->click();
    else
        QDialog::keyPressEvent(event);
}

} // namespace leeway::views
