// How long a user waits for the real window, drawn off screen, on the emulator and with an empty cache. Each time is
// also given as a ratio to one run of nvcc on the same file, which is the least that trying a hand edit costs.
//
//   diff        the new output, its difference and the error have been painted
//   figures     so have registers, time, the model and races
//   everything  no panel of the default layout waits for anything

#include "app/wiring/wiring.h"
#include "core/support/files.h"
#include "core/support/process.h"
#include "tests/testing.h"
#include "tests/views/widgets.h"
#include "views/output/picture_view.h"
#include "views/window/library.h"
#include "views/window/main_window.h"

#include <QApplication>
#include <benchmark/benchmark.h>

#include <fstream>

namespace {

using namespace leeway;
using namespace leeway::views;
using leeway::testing::child;
using leeway::testing::must;
using leeway::testing::sourcePath;
namespace fs = std::filesystem;

constexpr int repeats = 3;

struct Toggle {
    std::string name;
    std::vector<std::string> choices;
};

const std::vector<Toggle> blurToggles{
    {"precision", {"precision:acc"}},
    {"merge", {"merge:w"}},
    {"perforate", {"perforate-loop:loop@34"}},
    {"cap", {"register-cap:blur:max=40"}},
    {"all_three", {"precision:acc", "merge:w", "perforate-loop:loop@34"}},
};

/// The first row of the table in a sample's README, which is: | `choice` `choice` | error | remark |
std::vector<std::string> suggestedChoices(const fs::path& readme) {
    for (const QString& line : QString::fromStdString(readFile(readme).value_or("")).split('\n')) {
        if (!line.startsWith("| `") || line.startsWith("| `--apply`"))
            continue;
        std::vector<std::string> choices;
        for (const QString& piece : line.section('|', 1, 1).split('`'))
            if (piece != " ")
                choices.push_back(piece.toStdString());
        return choices;
    }
    return {};
}

double nvccSeconds(const fs::path& source) {
    static std::map<fs::path, double> known;
    if (!known.contains(source)) {
        const Command command{LEEWAY_NVCC, "-c", "-arch=sm_90", "-o", "/dev/null", source};
        if (known.empty())
            must(runProcess(command));
        const Stopwatch clock;
        if (const ProcessResult run = must(runProcess(command)); run.status != 0)
            throw std::runtime_error(run.errorOutput);
        known[source] = clock.elapsed().count();
    }
    return known.at(source);
}

/// The peak resident memory of a process plus that of each of its children.
double peakMegabytes(const fs::path& process) {
    double megabytes = 0;
    std::ifstream status(process / "status");
    for (std::string word; status >> word;)
        if (word == "VmHWM:" && status >> megabytes)
            megabytes *= 1024e-6;
    for (const fs::directory_entry& thread : fs::directory_iterator(process / "task")) {
        std::ifstream children(thread.path() / "children");
        for (std::string child; children >> child;)
            megabytes += peakMegabytes("/proc/" + child);
    }
    return megabytes;
}

/// A window with a cache of its own, which times what follows a user's action.
class TimedWindow {
public:
    explicit TimedWindow(benchmark::State& state) : m_state(state) {
        m_window.resize(1920, 1080);
        m_window.show();
    }

    void open(const fs::path& workload) {
        m_workload = workload;
        m_window.open(workload);
    }

    /// Waits for all that follows opening, nvcc's check of the baseline included, which would run in the background.
    void settle() {
        waitUntil([&] { return isIdle(); });
        bool isChecked = false;
        workbench().ask<std::vector<std::string>>(
            this,
            [](Explorer& explorer, const Control& control) {
                return explorer.reviewLoading(Explorer::CrossCheck::Registers, control);
            },
            [&](const auto&) { isChecked = true; });
        waitUntil([&] { return isChecked && isIdle(); });
    }

    void time(const std::function<void()>& action) {
        const Stopwatch clock;
        const auto reach = [&](const std::function<bool()>& condition) {
            waitUntil(condition);
            // What has asked to be painted is painted here.
            QApplication::processEvents();
            return clock.elapsed().count();
        };
        action();
        const std::map<std::string, double> seconds{
            {"diff", reach([&] { return showsDiff(); })},
            {"figures", reach([&] { return !workbench().results().isStale(); })},
            {"everything", reach([&] { return isIdle(); })}};
        m_state.SetIterationTime(seconds.at("diff"));
        m_state.counters["peak_MB"] = peakMegabytes("/proc/self");
        const double nvcc = nvccSeconds(m_workload.parent_path() / workbench().inventory().sources.front().name);
        m_state.counters["nvcc_s"] = nvcc;
        for (const auto& [name, time] : seconds) {
            m_state.counters[name + "_s"] += time / repeats;
            m_state.counters[name + "_vs_nvcc"] += time / nvcc / repeats;
        }
    }

    Workbench& workbench() { return m_window.workbench(); }

private:
    void waitUntil(const std::function<bool()>& condition) {
        while (!condition()) {
            if (const std::optional<Error>& error = workbench().error())
                throw std::runtime_error(toString(*error));
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
    }

    /// A panel's question starts with an event of its own.
    bool isIdle() {
        QApplication::sendPostedEvents();
        return !workbench().isBusy();
    }

    bool showsDiff() {
        const Results& results = workbench().results();
        if (!results.scored() || results.isScoredStale())
            return false;
        // A vector is plotted at once, and a picture is made on another thread.
        const auto& view = child<PictureView>(m_window, "pictures");
        if (!view.isVisible())
            return true;
        return view.pictures() && std::ranges::any_of(results.scored()->outputs, [&](const auto& output) {
                   const Array& shown = view.pictures()->variantValues.value_or(view.pictures()->exactValues);
                   return shown.data.bytes().data() == output.second.data.bytes().data();
               });
    }

    [[nodiscard]] Result<Environment> environment() const {
        Environment made = LEEWAY_TRY(makeEnvironment({.backend = "emulator"}));
        made.cacheFolder = m_cache.path();
        return made;
    }

    benchmark::State& m_state;
    fs::path m_workload;
    ScratchFolder m_cache = must(ScratchFolder::create());
    MainWindow m_window{{[this](const Target&, const Control&) { return environment(); }, {"emulator"}, {}, {}}};
};

void addBenchmark(const std::string& name, const std::function<void(TimedWindow&)>& act) {
    const auto run = [act](benchmark::State& state) {
        for ([[maybe_unused]] auto pass : state) {
            try {
                TimedWindow window(state);
                act(window);
            } catch (const std::runtime_error& error) {
                state.SkipWithError(error.what());
                break;
            }
        }
    };
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->UseManualTime()
        ->Iterations(repeats)
        ->Unit(benchmark::kMillisecond);
}

void addToggle(const std::string& group, const fs::path& workload, const Toggle& toggle) {
    addBenchmark(group + '/' + toggle.name, [=](TimedWindow& window) {
        if (toggle.choices.empty())
            throw std::runtime_error("its README suggests no choice");
        window.open(workload);
        window.settle();
        window.time([&] { window.workbench().changePlan(must(parsePlan(toggle.choices)), "Toggle"); });
    });
}

} // namespace

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QTemporaryDir settings;
    leeway::testing::keepSettingsIn(settings);
    prepareApplication();

    const fs::path blur = sourcePath("benchmarks/blur_1080p.toml");
    addBenchmark("1080p/open", [=](TimedWindow& window) { window.time([&] { window.open(blur); }); });
    for (const Toggle& toggle : blurToggles)
        addToggle("1080p", blur, toggle);
    for (const Sample& sample : samplesIn(sourcePath("sample-kernels"))) {
        const fs::path workload = sample.workload.toStdString();
        addToggle("sample", workload, {workload.stem(), suggestedChoices(workload.parent_path() / "README.md")});
    }
    benchmark::RunSpecifiedBenchmarks();
}
