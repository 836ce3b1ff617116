#include "views/capture/capture_dialog.h"

#include "core/capture/program/build_words.h"
#include "views/common/error_label.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/state/workbench.h"

#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScrollBar>

#include <ranges>
#include <semaphore>

namespace leeway::views {

namespace {

constexpr int logLines = 5000;
constexpr int progressSteps = 1000;

Result<std::vector<std::string>> wordsIn(const QLineEdit& field) {
    return capture::splitWords(field.text().toStdString());
}

/// Passes a program's output to the UI thread one piece at a time, so that a flood of it cannot bury a click on Stop.
capture::Listener listenerFor(const TaskThread::Context& context,
                              const std::function<void(capture::Stream, const QString&)>& show) {
    const auto shown = std::make_shared<std::binary_semaphore>(0);
    return [context, show, shown](capture::Stream stream, std::string_view text) {
        context.answer([show, shown, stream, piece = qs(text)] {
            show(stream, piece);
            shown->release();
        });
        while (!shown->try_acquire_for(std::chrono::milliseconds(20)) && !context.stop.stop_requested()) {
        }
    };
}

} // namespace

Notice captureNotice(capture::Report report) {
    constexpr std::size_t mostWarnings = 2;
    report.workload = report.workload.filename();
    QStringList sentences;
    for (const std::string& text : report.summary())
        sentences << qs(text);
    QStringList lines{sentences.join(' ')};
    for (const std::string& warning : report.warnings | std::views::take(mostWarnings))
        lines << qs(warning);
    if (report.warnings.size() > mostWarnings)
        lines << QString("All %1 warnings are at the top of the workload's file.").arg(report.warnings.size());
    const bool isPlain = report.warnings.empty() && report.replaysExactly();
    return {isPlain ? Notice::Level::Note : Notice::Level::Warning, lines.join('\n')};
}

CaptureDialog::CaptureDialog(const Workbench& workbench, EnvironmentFactory makeEnvironment,
                             std::function<void(const capture::Report&)> captured, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_makeEnvironment(std::move(makeEnvironment)),
      m_captured(std::move(captured)), m_fields(new QWidget), m_form(new QFormLayout(m_fields)),
      m_error(new ErrorLabel("captureError")), m_log(new QPlainTextEdit), m_progress(new QProgressBar),
      m_status(new QLabel), m_button(new QPushButton) {
    giveManualPage(*this, "capture.md");
    setObjectName("capture");
    setWindowTitle("Capture from Program");
    resize(780, 600);
    m_form->setContentsMargins({});
    m_sources = addField("&Sources", "captureSources", "main.cu util.c", [this] { chooseSources(); });
    m_flags = addField("nvcc &flags", "captureFlags", "None. For example: -Iinc -DN=256 -O2");
    m_arguments = addField("&Arguments", "captureArguments", "None. A small size makes every later comparison quick");
    m_folder = addField("Run &in", "captureFolder", {}, [this] {
        if (const QString folder = QFileDialog::getExistingDirectory(this, "Run In"); !folder.isEmpty())
            m_folder->setText(folder);
    });
    m_kernels = addField("&Kernels", "captureKernels", "All");
    m_launches = addField("&Launches", "captureLaunches", "All. With a range such as 1-20, the program stops after it");
    m_workload = addField("&Workload", "captureWorkload", {}, [this] {
        const QString path =
            QFileDialog::getSaveFileName(this, "Workload", m_workload->placeholderText(), "Workloads (*.toml)");
        if (path.isEmpty())
            return;
        m_workload->setText(path);
        m_replaceable = path.toStdString();
    });

    auto* about = new QLabel("Leeway builds your program with nvcc, runs it, and records its launches and data as a "
                             "workload. It needs no GPU. The program runs with all your rights, so capture only code "
                             "that you trust.");
    about->setWordWrap(true);
    m_error->setFont(font());
    m_log->setObjectName("captureLog");
    m_log->setReadOnly(true);
    m_log->setFont(codeFont());
    m_log->setMaximumBlockCount(logLines);
    m_log->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_log->setPlaceholderText("What the compiler and the program print appears here.");
    m_progress->setTextVisible(false);
    m_progress->setFixedSize(120, 8);
    m_status->setObjectName("captureStatus");
    m_status->setTextFormat(Qt::PlainText);
    m_button->setObjectName("captureButton");
    m_button->setDefault(true);
    auto* close = new QPushButton("Close");
    close->setAutoDefault(false);

    auto* bottom = new QHBoxLayout;
    bottom->addWidget(m_progress);
    bottom->addWidget(m_status, 1);
    bottom->addWidget(m_button);
    bottom->addWidget(close);
    auto* column = new QVBoxLayout(this);
    column->setSpacing(10);
    column->addWidget(about);
    column->addWidget(m_fields);
    column->addWidget(m_error);
    column->addWidget(m_log, 1);
    column->addLayout(bottom);

    connect(m_button, &QPushButton::clicked, this, [this] { m_running ? stop() : start(); });
    connect(close, &QPushButton::clicked, this, &CaptureDialog::reject);
    showDefaults();
    setRunning(false);
}

QLineEdit* CaptureDialog::addField(const QString& label, const char* name, const QString& placeholder,
                                   const std::function<void()>& browse) {
    auto* field = new QLineEdit;
    field->setObjectName(name);
    field->setPlaceholderText(placeholder);
    connect(field, &QLineEdit::textChanged, this, [this] {
        m_replaceable.clear();
        showDefaults();
        setRunning(false);
    });
    auto* row = new QHBoxLayout;
    row->addWidget(field);
    if (browse) {
        auto* button = new QPushButton("Choose…");
        button->setObjectName(QString(name) + "Choose");
        button->setAutoDefault(false);
        connect(button, &QPushButton::clicked, this, browse);
        row->addWidget(button);
    }
    auto* title = new QLabel(label);
    title->setBuddy(field);
    m_form->addRow(title, row);
    return field;
}

void CaptureDialog::chooseSources() {
    const QStringList files = QFileDialog::getOpenFileNames(this, "The Program's Sources", m_folder->text(),
                                                            "Sources (*.cu *.c *.cc *.cpp *.cxx)");
    if (files.isEmpty())
        return;
    const QDir folder = QFileInfo(files.front()).absoluteDir();
    QStringList words;
    for (const QString& file : files)
        words << shellWord(folder.relativeFilePath(file));
    m_folder->setText(folder.path());
    m_sources->setText(words.join(' '));
}

void CaptureDialog::showDefaults() {
    const Result<capture::Request> asked = request();
    m_folder->setPlaceholderText(asked ? pathText(asked->program.folder) : "The first source's folder");
    m_workload->setPlaceholderText(asked ? pathText(asked->workload) : "Beside the first source");
}

Result<capture::Request> CaptureDialog::request() const {
    capture::Request request;
    capture::UserProgram& program = request.program;
    program.buildWords = LEEWAY_TRY(wordsIn(*m_sources));
    if (program.buildWords.empty())
        return badInput({}, "choose the program's source files");
    const std::filesystem::path first = program.buildWords.front();
    program.folder = m_folder->text().trimmed().toStdString();
    if (program.folder.empty())
        program.folder = first.is_absolute() ? first.parent_path().string() : QDir::currentPath().toStdString();
    std::ranges::move(LEEWAY_TRY(wordsIn(*m_flags)), std::back_inserter(program.buildWords));
    program.arguments = LEEWAY_TRY(wordsIn(*m_arguments));
    request.picks.kernels = LEEWAY_TRY(wordsIn(*m_kernels));
    LEEWAY_TRY(request.picks.setLaunches(m_launches->text().toStdString()));
    const std::filesystem::path typed = m_workload->text().trimmed().toStdString();
    request.workload =
        program.folder / (typed.empty() ? std::filesystem::path(first).replace_extension(".toml") : typed);
    request.replaces = request.workload == m_replaceable;
    return request;
}

void CaptureDialog::start() {
    const Result<capture::Request> asked = request();
    m_status->clear();
    if (!asked)
        return finish(Failure(asked.error()));
    if (!asked->replaces && QFile::exists(pathText(asked->workload))) {
        m_replaceable = asked->workload;
        return finish(badInput({}, "there is a workload named " + asked->workload.filename().string() + " already",
                               "give another name, or replace it"));
    }
    m_error->showError({}, {});
    m_log->clear();
    setRunning(true);
    // A program runs on this machine, wherever the window's kernels do.
    Target target = m_workbench.target();
    if (target.backend != "auto" && target.backend != "cuda")
        target.backend = "emulator";
    m_thread.start([this, asked, target](const TaskThread::Context& context) {
        const auto showProgress = [this, &context](const Progress& progress) {
            context.answer([this, progress] {
                m_status->setText(sentence(progress.stage).chopped(1) + "…");
                m_progress->setRange(0, progress.fraction ? progressSteps : 0);
                m_progress->setValue(static_cast<int>(progress.fraction.value_or(0) * progressSteps));
            });
        };
        const Control control{context.stop, showProgress};
        const capture::Listener listener =
            listenerFor(context, [this](capture::Stream stream, const QString& text) { showOutput(stream, text); });
        const Result<capture::Report> report =
            m_makeEnvironment(target, control).and_then([&](const Environment& made) {
                return captureProgram(*asked, made, listener, control);
            });
        context.answer([this, report] { finish(report); });
    });
}

void CaptureDialog::stop() {
    m_thread.stop();
    setRunning(false);
    m_status->setText("Stopped.");
}

void CaptureDialog::reject() {
    if (m_running)
        stop();
    QDialog::reject();
}

void CaptureDialog::finish(const Result<capture::Report>& report) {
    m_status->clear();
    if (report)
        m_replaceable.clear();
    setRunning(false);
    if (report) {
        accept();
        m_captured(*report);
        return;
    }
    const auto& [kind, where, message, hint] = report.error();
    QStringList lines{where.file.empty() ? sentence(message) : qs(toString({kind, where, message}))};
    for (const QString& line : qs(hint).split('\n', Qt::SkipEmptyParts))
        lines << sentence(line.toStdString());
    m_error->setText(lines.join('\n'));
    m_error->show();
}

void CaptureDialog::showOutput(capture::Stream stream, const QString& text) {
    QScrollBar* bar = m_log->verticalScrollBar();
    const bool follows = bar->value() == bar->maximum();
    QTextCharFormat format;
    if (stream != capture::Stream::Output)
        format.setForeground(stream == capture::Stream::Build ? colours().dim : colours().warning);
    QTextCursor end(m_log->document());
    end.movePosition(QTextCursor::End);
    end.insertText(text, format);
    if (follows)
        bar->setValue(bar->maximum());
}

void CaptureDialog::setRunning(bool running) {
    m_running = running;
    m_fields->setEnabled(!running);
    m_progress->setRange(0, 0);
    m_progress->setVisible(running);
    m_button->setText(running ? "S&top" : m_replaceable.empty() ? "Build and &Run" : "Build, &Run and Replace");
}

} // namespace leeway::views
