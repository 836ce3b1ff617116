#include "tests/views/window_driver.h"

#include "app/wiring/wiring.h"
#include "core/model/trace.h"
#include "core/support/files.h"
#include "views/window/file_commands.h"
#include "views/window/notices.h"

#include <QAbstractItemView>
#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>
#include <QTimer>

namespace leeway::testing {

namespace {

constexpr int patienceMs = 300'000;

class HeldBackend : public Backend, Tracer {
public:
    HeldBackend(std::shared_ptr<Backend> real, BackendSwitches& switches)
        : m_real(std::move(real)), m_switches(switches) {}

    [[nodiscard]] std::string name() const override { return m_real->name(); }
    [[nodiscard]] std::optional<GpuDescription> gpu() const override { return m_real->gpu(); }
    [[nodiscard]] Tracer* tracer() override { return this; }
    [[nodiscard]] std::vector<Result<JobResult>> run(std::span<const Job> jobs, const RunOptions& options,
                                                     const Control& control) override {
        m_switches.held += m_switches.hold ? 1 : 0;
        waitWhile(m_switches.hold, control);
        if (!control.stop.stop_requested())
            return m_real->run(jobs, options, control);
        ++m_switches.stopped;
        return {jobs.size(), cancelled()};
    }

private:
    static void waitWhile(const std::atomic<bool>& held, const Control& control) {
        while (held && !control.stop.stop_requested())
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }

    Result<JobTrace> trace(const Job& job, const TraceRequest& request, const RunOptions& options,
                           const Control& control) override {
        waitWhile(m_switches.holdTraces, control);
        if (m_switches.failTraces)
            return failure(ErrorKind::BackendFailure, "the tracer is switched off");
        return m_real->tracer()->trace(job, request, options, control);
    }

    std::shared_ptr<Backend> m_real;
    BackendSwitches& m_switches;
};

template <typename Dialog>
void whenOpen(QObject* owner, const std::function<void(Dialog&)>& answer) {
    auto* timer = new QTimer(owner);
    QObject::connect(timer, &QTimer::timeout, timer, [timer, answer] {
        if (auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget())) {
            timer->stop();
            answer(*dialog);
        }
    });
    timer->start(5);
}

} // namespace

WindowDriver::WindowDriver(QSize size) : m_size(size) {
    std::filesystem::copy(LEEWAY_SOURCE_DIR "/sample-kernels", m_folder.path().toStdString(),
                          std::filesystem::copy_options::recursive);
    QSettings().clear();
    restart();
}

void WindowDriver::restart() {
    const auto make = [this](const views::Target& target, const Control&) -> Result<Environment> {
        if (m_switches.unavailable)
            return failure(ErrorKind::BackendFailure, "the backend is switched off");
        // Always the emulator, so that the tests tell the same story on a computer with a GPU.
        Environment environment = LEEWAY_TRY(makeEnvironment({.backend = "emulator", .device = target.device}));
        environment.backend = std::make_shared<HeldBackend>(environment.backend, m_switches);
        if (m_switches.patient)
            environment.runOptions.timeout = std::chrono::days(1);
        // A cached result would never reach the backend.
        if (m_switches.hold)
            environment.cacheFolder.reset();
        return environment;
    };
    m_window.reset();
    m_window = std::make_unique<views::MainWindow>(views::WindowSetup{
        make, {"emulator"}, {}, m_folder.path().toStdString(), m_stateFolder, {LEEWAY_SOURCE_DIR "/labs"}});
    m_window->resize(m_size);
    m_window->show();
    if (!QTest::qWaitForWindowActive(m_window.get()))
        throw std::runtime_error("the window did not open");
}

void WindowDriver::autosaveIn(const std::filesystem::path& stateFolder) {
    m_stateFolder = stateFolder;
    restart();
}

QString WindowDriver::read(const QString& relative) const {
    QFile file(path(relative));
    return file.open(QIODevice::ReadOnly) ? file.readAll() : "";
}

void WindowDriver::write(const QString& relative, const QString& text) const {
    if (const Result<void> written = writeFile(path(relative).toStdString(), text.toStdString()); !written)
        throw std::runtime_error(toString(written.error()));
}

void WindowDriver::replaceIn(const QString& relative, const QString& from, const QString& to) const {
    if (!read(relative).contains(from))
        throw std::runtime_error("cannot replace " + from.toStdString());
    write(relative, read(relative).replace(from, to));
}

int WindowDriver::lineOf(const QString& relative, const QString& text) const {
    return static_cast<int>(read(relative).section(text, 0, 0).count('\n')) + 1;
}

QString WindowDriver::notice(const QString& topic) const {
    return m_window->notices().textOf(topic);
}

QStringList WindowDriver::variantNames() const {
    const QAbstractItemModel* model = get<QAbstractItemView>("variantsTable").model();
    QStringList names;
    for (int row = 0; row < model->rowCount(); ++row)
        names << model->index(row, 0).data().toString();
    return names;
}

void WindowDriver::openSample(const QString& name) {
    click("open " + name);
    settle();
}

void WindowDriver::click(const QString& button) const {
    for (auto* found : m_window->findChildren<QAbstractButton*>(button))
        if (found->isVisible() && found->isEnabled())
            return QTest::mouseClick(found, Qt::LeftButton);
    throw std::runtime_error("no button to click is named " + button.toStdString());
}

void WindowDriver::toggle(const QString& site, const QString& technique) const {
    QTest::mouseClick(&child<QAbstractButton>(child<QWidget>(get<QWidget>("Sites"), site), technique), Qt::LeftButton);
}

void WindowDriver::choose(QWidget& holder, const QString& combo, const QString& item) const {
    auto& box = child<QComboBox>(holder, combo);
    box.showPopup();
    box.view()->setCurrentIndex(box.model()->index(box.findText(item), 0));
    QTest::keyClick(box.view(), Qt::Key_Return);
}

void WindowDriver::trigger(const QString& action) const {
    if (!get<QAction>(action).isEnabled())
        throw std::runtime_error(action.toStdString() + " is disabled");
    get<QAction>(action).trigger();
    m_window->files().saver().finish();
}

void WindowDriver::willPickFile(const QString& path) const {
    whenOpen<QFileDialog>(m_window.get(), [path](QFileDialog& dialog) {
        child<QLineEdit>(dialog, "fileNameEdit").setText(path);
        static_cast<QDialog&>(dialog).accept();
    });
}

void WindowDriver::willAnswer(QMessageBox::StandardButton button) const {
    whenOpen<QMessageBox>(m_window.get(), [button](QMessageBox& box) { box.button(button)->click(); });
}

void WindowDriver::settle(bool expectError) const {
    if (!QTest::qWaitFor([this] { return !workbench().isBusy(); }, patienceMs))
        throw std::runtime_error("the work did not end");
    if (workbench().error().has_value() != expectError)
        throw std::runtime_error(expectError ? "there is no error" : toString(*workbench().error()));
}

} // namespace leeway::testing
