// How long the UI thread is kept from the user, with a 4K picture, a kernel of 10,000 instructions and 500 variants.
// The real window is drawn off screen. After each action the event loop turns until all work has ended, and the longest
// turn is that action's stall. It is given beside the time that the action's work took in all, and as a ratio to the
// limit of 100 ms. The exit status goes by the thread's processor time, which other programs hardly disturb.
//
//   stall_benchmark [WIDTH HEIGHT]

#include "app/wiring/wiring.h"
#include "benchmarks/stalls/large_case.h"
#include "core/explore/keeping/recovery.h"
#include "core/support/files.h"
#include "tests/testing.h"
#include "tests/views/widgets.h"
#include "views/code/code_editor.h"
#include "views/common/wording.h"
#include "views/lifetimes/timeline.h"
#include "views/window/main_window.h"
#include "views/window/workspace.h"

#include <QAbstractButton>
#include <QAction>
#include <QApplication>
#include <QDialog>
#include <QTest>
#include <fmt/core.h>

namespace {

using namespace leeway;
using namespace leeway::views;
using leeway::testing::child;
using leeway::testing::must;

constexpr double limitMs = 100;
constexpr std::size_t variantCount = 500;
/// Pictures, graphs and files are made on threads that the workbench does not know of.
constexpr double quietMs = 400;

double processorMs(clockid_t clock) {
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) * 1e-6;
}

class WatchedWindow {
public:
    explicit WatchedWindow(QSize size) {
        m_window.resize(size);
        m_window.show();
        std::ignore = QTest::qWaitForWindowActive(&m_window);
    }

    [[nodiscard]] MainWindow& window() { return m_window; }
    [[nodiscard]] Workbench& workbench() { return m_window.workbench(); }
    [[nodiscard]] double worstMs() const { return m_worstMs; }

    /// `isDone` ends the wait in place of the workbench's having nothing left to do.
    void watch(const std::string& name, const std::function<void()>& action, const std::function<bool()>& isDone = {}) {
        double wallMs = 0;
        double ownMs = 0;
        const auto turn = [&](const std::function<void()>& work) {
            const Stopwatch wall;
            const double before = processorMs(CLOCK_THREAD_CPUTIME_ID);
            work();
            wallMs = std::max(wallMs, wall.elapsedMs());
            ownMs = std::max(ownMs, processorMs(CLOCK_THREAD_CPUTIME_ID) - before);
        };
        const Stopwatch whole;
        turn(action);
        double busyUntilMs = whole.elapsedMs();
        while (whole.elapsedMs() < busyUntilMs + quietMs) {
            const double before = processorMs(CLOCK_PROCESS_CPUTIME_ID);
            turn([] {
                QApplication::processEvents();
                QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
            });
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            if (const std::optional<Error>& error = workbench().error())
                throw std::runtime_error(toString(*error));
            if (isDone ? !isDone() : workbench().isBusy() || processorMs(CLOCK_PROCESS_CPUTIME_ID) > before + 2)
                busyUntilMs = whole.elapsedMs();
        }
        m_worstMs = std::max(m_worstMs, ownMs);
        fmt::print("| {} | {:.0f} | {:.0f} | {:.0f} | {:.2f} |\n", name, busyUntilMs, wallMs, ownMs, ownMs / limitMs);
        std::fflush(stdout);
    }

    void trigger(const QString& action) {
        watch(action.toStdString(), [&] { child<QAction>(m_window, action).trigger(); });
    }
    void press(const std::string& name, const QString& widget, Qt::Key key) {
        watch(name, [&] { QTest::keyClick(&child<QWidget>(m_window, widget), key); });
    }
    void select(const std::string& site) {
        const auto& sites = workbench().inventory().sites;
        const auto found = std::ranges::find(sites, site, [](const SiteOffers& each) { return each.site.id; });
        watch("Select " + site, [&] { workbench().selection().select(Selected::of(found->site)); });
    }
    void apply(const std::string& choice) {
        watch("Apply " + choice, [&] { workbench().changePlan(must(parsePlan(std::vector{choice})), "Toggle"); });
    }

private:
    MainWindow m_window{{[](const Target&, const Control&) { return makeEnvironment({.backend = "emulator"}); },
                         {"emulator"},
                         {},
                         {},
                         *defaultStateFolder()}};
    double m_worstMs = 0;
};

void openLargeExploration(WatchedWindow& ui, const std::filesystem::path& folder) {
    const std::filesystem::path workload = stalls::writeLargeWorkload(folder);
    ui.watch("Open the workload", [&] { ui.window().open(workload); });
    ui.apply("precision:shade.light");
    Exploration exploration = ui.workbench().document().exploration();
    stalls::fillUp(exploration, variantCount);
    must(saveExploration(folder / "large.leeway", exploration));
    ui.workbench().document().reset({}, {});
    ui.watch("Open 500 variants", [&] { ui.window().open(folder / "large.leeway"); });
    ui.watch("Choose the long kernel", [&] { ui.workbench().results().setKernel("lengthy"); });
}

void lookAtEverything(WatchedWindow& ui) {
    ui.press("Zoom the picture", "pictures", Qt::Key_Plus);
    for (const char* action : {"Histogram", "Values", "Time", "Trade-off", "Patch", "PTX", "SASS", "CFG"})
        ui.trigger(action);
    int value = 0;
    for (const char* panel : {"CFG", "SASS", "PTX", "Source"}) {
        ui.trigger(panel);
        ui.select(fmt::format("lengthy.v{}", ++value));
        ui.trigger("Exact or Variant Code");
    }
    ui.trigger("Registers Layout");
    if (child<Timeline>(ui.window(), "timeline").listedRows().empty())
        throw std::runtime_error("the lifetimes are not on show");
    ui.select("lengthy.v100");
    ui.press("Zoom the lifetimes", "timeline", Qt::Key_Plus);
    for (const char* action :
         {"Performance Layout", "Reuse", "Transit", "Roofline", "Faults Layout", "Approximate Layout", "Dark", "Light"})
        ui.trigger(action);
}

void workOnVariants(WatchedWindow& ui) {
    ui.trigger("Trade-off");
    ui.press("Type a note", "notes", Qt::Key_A);
    ui.apply("precision:lengthy.v100");
    ui.trigger("Undo");
    ui.trigger("Compare Variants");
    ui.watch("Close the comparison", [&] { child<QDialog>(ui.window(), "compareDialog").close(); });
    ui.trigger("Save");
    ui.trigger("Delete Outdone Variants");
    ui.trigger("Undo");
    ui.trigger("Edit Source");
    ui.press("Type in the source", "sourceEditor", Qt::Key_Return);
    // All the variants would run again after the current one.
    ui.watch(
        "Try the edit", [&] { child<QAbstractButton>(ui.window(), "tryEdit").click(); },
        [&] {
            return ui.workbench().isReady() && !ui.workbench().results().isStale() &&
                   ui.workbench().results().analysis();
        });
    ui.trigger("Stop");
}

} // namespace

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QTemporaryDir folder;
    leeway::testing::keepSettingsIn(folder);
    qputenv("XDG_STATE_HOME", folder.path().toUtf8());
    prepareApplication();
    const QStringList arguments = QApplication::arguments();
    WatchedWindow ui({arguments.value(1, "1920").toInt(), arguments.value(2, "1080").toInt()});

    fmt::print("| Action | Its work, ms | Longest stall, ms | In processor time, ms | Ratio to the limit "
               "|\n|---|--:|--:|--:|--:|\n");
    openLargeExploration(ui, folder.path().toStdString());
    const std::size_t instructions = ui.workbench().results().analysis()->instructions.size();
    lookAtEverything(ui);
    workOnVariants(ui);
    fmt::print("\nWith {} PTX instructions in the kernel, the longest stall is {:.2f} of the limit.\n", instructions,
               ui.worstMs() / limitMs);
    return ui.worstMs() < limitMs ? 0 : 1;
}
