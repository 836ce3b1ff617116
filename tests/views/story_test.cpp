#include "core/support/files.h"
#include "core/support/process.h"
#include "tests/testing.h"
#include "tests/views/window_driver.h"
#include "views/code/cfg_panel.h"
#include "views/code/code_editor.h"
#include "views/lifetimes/timeline.h"
#include "views/output/picture_view.h"
#include "views/plots/plot_panels.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDockWidget>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSignalSpy>
#include <QTest>
#include <QTreeView>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const blurSource = "blur/blur.cu";

/// Empty if the program succeeds, and otherwise what it said.
QString complaintOf(const QString& program, const QStringList& arguments, const QString& folder) {
    Command command{program.toStdString()};
    for (const QString& argument : arguments)
        command.push_back(argument.toStdString());
    const ProcessResult result = must(runProcess(command, folder.toStdString()));
    return result.status == 0 ? "" : program + " failed: " + QString::fromStdString(result.output + result.errorOutput);
}

} // namespace

/// Each test starts at the start page of a new window.
class StoryTest : public QObject {
    Q_OBJECT

    [[nodiscard]] QString rowLoop() const { return QString("loop@%1").arg(m_ui->lineOf(blurSource, "for (int ky")); }
    [[nodiscard]] QString planText() const { return m_ui->get<QPlainTextEdit>("planText").toPlainText(); }
    [[nodiscard]] const Variant& shown() const { return *m_ui->workbench().results().variant(); }
    [[nodiscard]] const Pictures* pictures() const { return m_ui->get<PictureView>("pictures").pictures().get(); }
    [[nodiscard]] double largestError() const { return pictures() ? pictures()->largestError : 0; }

    void apply(const QString& site, const QString& technique) {
        m_ui->toggle(site, technique);
        m_ui->settle();
    }

    void saveBlurWithOneVariant() {
        m_ui->openSample("blur");
        apply("blur.acc", "precision");
        m_ui->willPickFile(m_ui->path("blur/mine"));
        m_ui->trigger("Save");
    }

    void reopen() {
        m_ui->restart();
        m_ui->click("open mine.leeway");
        QSignalSpy opened(&m_ui->workbench(), &Workbench::opened);
        QVERIFY(opened.wait(60'000));
    }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("XDG_CONFIG_HOME", m_settings.path().toUtf8());
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }
    void init() { m_ui = std::make_unique<WindowDriver>(); }
    void cleanup() { m_ui.reset(); }

    void approximatesSavesReopensAndExports() {
        m_ui = std::make_unique<WindowDriver>(WindowDriver::desktop);
        const QAbstractItemModelTester tester(m_ui->get<QTreeView>("variantsTable").model());
        m_ui->openSample("blur");
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});
        QTRY_VERIFY(pictures());
        QCOMPARE(pictures()->exact.front().size(), QSize(768, 512));
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "summary"), "(modelled, h100-sxm)");
        const auto& timeline = m_ui->get<Timeline>("timeline");
        const Figures exact = shown().figures;

        // The sum stays below 13, where f16 has steps of 2^-7, and is rounded 25 times; its divisor is above 11.
        apply("blur.acc", "precision");
        QCOMPARE(planText(), "--apply precision:blur.acc:to=f16:math=wide");
        QTRY_VERIFY(largestError() > 0);
        QVERIFY(largestError() < 25.0 / 256 / 11);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "metrics"), "(emulated)");
        const double roundingError = largestError();

        QTRY_VERIFY(timeline.isEnabled() && timeline.timeline().exactCode);
        const int peakBefore = timeline.timeline().peak;
        apply("blur.w", "merge");
        QTRY_VERIFY(timeline.timeline().peak < peakBefore);

        apply(rowLoop(), "perforate-loop");
        QTRY_VERIFY(largestError() > roundingError);
        const KernelFigures kernel = shown().figures.kernels.front();
        QVERIFY(kernel.occupancy.fraction > exact.kernels.front().occupancy.fraction);
        QTRY_COMPARE(timeline.timeline().allocated, kernel.resources.registers);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "OccupancyCaption"),
                               QString("registers %1 → %2")
                                   .arg(exact.kernels.front().resources.registers)
                                   .arg(kernel.resources.registers));

        m_ui->trigger("Time");
        const auto& times = m_ui->get<TimePanel>("Time");
        QVERIFY(times.positionOf("C")->x() < times.positionOf("B")->x());
        m_ui->trigger("Patch");
        LEEWAY_VERIFY_CONTAINS(m_ui->get<CodeEditor>("patchEditor").text(), "-        float acc = 0.0f;");

        QVERIFY(m_ui->window().isWindowModified());
        m_ui->willPickFile(m_ui->path("blur/mine"));
        m_ui->trigger("Save");
        QVERIFY(!m_ui->window().isWindowModified());
        const QString plan = planText();
        const QString summary = reading(m_ui->window(), "summary");

        reopen();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A", "B", "C"}));
        QCOMPARE(reading(m_ui->window(), "summary"), summary);
        m_ui->settle();
        QCOMPARE(planText(), plan);
        QTRY_VERIFY(largestError() > roundingError);
        QVERIFY(!m_ui->window().isWindowModified());
        QCOMPARE(m_ui->notice("disk"), "");

        m_ui->willPickFile(m_ui->path("fast.patch"));
        m_ui->trigger("Export Patch");
        m_ui->settle();
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "nvcc");
        const QString original = m_ui->read(blurSource);
        QCOMPARE(complaintOf("git", {"apply", m_ui->path("fast.patch")}, m_ui->path("blur")), "");
        QVERIFY(m_ui->read(blurSource) != original);
        if (QString(LEEWAY_NVCC).isEmpty())
            QSKIP("nvcc is not installed");
        QCOMPARE(complaintOf(LEEWAY_NVCC, {"-arch=sm_90", "-c", "blur.cu"}, m_ui->path("blur")), "");
    }

    void reopensAfterTheSourceChangedAndReloads() {
        saveBlurWithOneVariant();
        apply(rowLoop(), "perforate-loop");
        m_ui->trigger("Save");
        const std::optional<double> error = shown().figures.error;
        m_ui->replaceIn(blurSource, "constexpr int RADIUS", "// An edit.\nconstexpr int RADIUS");

        reopen();
        m_ui->settle();
        QTRY_VERIFY(m_ui->notice("disk").contains("blur.cu"));
        QVERIFY(!m_ui->get<CodeEditor>("sourceEditor").text().contains("An edit"));
        QCOMPARE(shown().figures.error, error);

        m_ui->click("Reload from Disk");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->get<CodeEditor>("sourceEditor").text().contains("An edit"), 120'000);
        m_ui->settle();
        LEEWAY_VERIFY_CONTAINS(planText(), rowLoop());
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A", "B"}));
        QCOMPARE(shown().figures.error, error);
        QVERIFY(m_ui->workbench().document().path().empty());
    }

    void showsSavedFiguresWhenNothingCanRun() {
        saveBlurWithOneVariant();
        const QString metrics = reading(m_ui->window(), "metrics");
        m_ui->backend().unavailable = true;
        reopen();
        m_ui->settle(true);
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("error"), "the backend is switched off");
        QCOMPARE(reading(m_ui->window(), "metrics"), metrics);
        QVERIFY(!m_ui->get<Panel>("Occupancy").isEmpty() && !m_ui->get<Panel>("Occupancy").looksStale());
        LEEWAY_VERIFY_CONTAINS(m_ui->get<CodeEditor>("sourceEditor").text(), "__global__ void blur");

        m_ui->backend().unavailable = false;
        m_ui->click("Try Again");
        m_ui->settle();
        QTRY_VERIFY(largestError() > 0);
    }

    void keepsMeasuredFiguresUntilAsked() {
        saveBlurWithOneVariant();
        Exploration fromGpu = m_ui->workbench().document().exploration();
        for (Variant& variant : fromGpu.variants) {
            variant.figures.backend = "cuda";
            variant.figures.time = {.ms = 123, .basis = TimeBasis::Measured};
        }
        QVERIFY(saveExploration(m_ui->path("blur/mine.leeway").toStdString(), fromGpu));
        reopen();
        m_ui->settle();
        m_ui->choose(m_ui->window(), "cardPicker", "rtx-a6000");
        m_ui->settle();
        const Document& document = m_ui->workbench().document();
        QCOMPARE(document.variants().back().figures.time.ms, 123);
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("elsewhere"), "measured on h100-sxm");
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "summary"), "(modelled, rtx-a6000)");

        m_ui->click("Replace Them");
        m_ui->settle();
        QCOMPARE(m_ui->notice("elsewhere"), "");
        m_ui->choose(m_ui->window(), "cardPicker", "h100-sxm");
        m_ui->settle();
        for (const Variant& variant : document.variants())
            QVERIFY(variant.figures.device == "h100-sxm" && variant.figures.time.basis == TimeBasis::Modelled);
    }

    void stopsAndShowsOnlyTheNewestAnswer() {
        BackendSwitches& backend = m_ui->backend();
        backend.hold = true;
        m_ui->click("open blur");
        QTRY_COMPARE_WITH_TIMEOUT(backend.held.load(), 1, 120'000);
        backend.hold = false;
        m_ui->settle();

        backend.hold = true;
        m_ui->toggle("blur.acc", "precision");
        QVERIFY(m_ui->get<Panel>("Output").looksStale());
        QTRY_COMPARE_WITH_TIMEOUT(backend.held.load(), 2, 120'000);
        m_ui->trigger("Stop");
        QTRY_COMPARE(backend.stopped.load(), 1);
        QVERIFY(m_ui->get<Panel>("Output").looksStale());
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "stage"), "Stopped");

        m_ui->trigger("Run");
        QTRY_COMPARE_WITH_TIMEOUT(backend.held.load(), 3, 120'000);
        m_ui->choose(m_ui->get<QWidget>("blur.acc"), "to", "bf16");
        QTRY_COMPARE(backend.stopped.load(), 2);
        backend.hold = false;
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
        QCOMPARE(toString(shown().plan.front()), "precision:blur.acc:to=bf16:math=wide");
        QVERIFY(!m_ui->get<Panel>("Output").looksStale());
    }

    void linksTheSelection() {
        m_ui = std::make_unique<WindowDriver>(WindowDriver::desktop);
        m_ui->openSample("blur");
        const int sum = m_ui->lineOf(blurSource, "acc += ");
        auto& source = m_ui->get<CodeEditor>("sourceEditor");
        auto& timeline = m_ui->get<Timeline>("timeline");
        QTest::mouseClick(&m_ui->get<QWidget>("blur.acc"), Qt::LeftButton, {}, {10, 10});
        QCOMPARE(source.litLines(),
                 (std::vector{m_ui->lineOf(blurSource, "float acc"), sum, m_ui->lineOf(blurSource, "acc / norm")}));
        const auto& rows = timeline.timeline().rows;
        QTRY_VERIFY(!rows.empty());
        for (const int row : timeline.listedRows())
            QCOMPARE(timeline.isLit(row), rows[row].has("blur.acc"));

        m_ui->trigger("PTX");
        const auto& ptx = m_ui->get<CodeEditor>("ptxEditor");
        QCOMPARE(std::ranges::count_if(ptx.litLines(), [&](int line) { return ptx.text(line - 1).contains("fma."); }),
                 25);
        m_ui->trigger("CFG");
        QTRY_VERIFY(!m_ui->get<CfgPanel>("CFG").litBlocks().empty());

        m_ui->trigger("Source");
        const int weight = timeline.listedRows().front();
        timeline.setSelected({.siteId = "blur.w"});
        QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, timeline.rowRect(weight).center());
        QCOMPARE(m_ui->workbench().selection().current().siteId, "blur.w");
        QCOMPARE(source.litLines().front(), m_ui->lineOf(blurSource, "float w["));

        source.setCursorPosition(sum - 1, static_cast<int>(source.text(sum - 1).indexOf("pixel")) + 1);
        QTest::keyClick(&source, Qt::Key_Return);
        QCOMPARE(m_ui->workbench().selection().current().siteId, "blur.pixel");
        m_ui->trigger("Previous Selection");
        QCOMPARE(m_ui->workbench().selection().current().siteId, "blur.w");
    }

    void followsTheSelectionToAnotherFileAndKernel() {
        m_ui->write("two/two.toml", R"(format = 1
source = "two.cu"
buffers.v = {type = "f32", shape = [32], output = true}
steps = [{repeat = 3, steps = [{kernel = "first", grid = [1], block = [32], args = ["v"]}]},
         {kernel = "second", grid = [1], block = [32], args = ["v"]}]
)");
        m_ui->write("two/two.cu", "#include \"second.cuh\"\n__global__ void first(float* v) { v[threadIdx.x] = 3; }\n");
        m_ui->write("two/second.cuh", R"(__global__ void second(float* v) {
    float third = 1 / v[threadIdx.x];
    v[threadIdx.x] = third;
})");
        m_ui->window().open(m_ui->path("two/two.toml").toStdString());
        m_ui->settle();
        QCOMPARE(m_ui->get<QComboBox>("kernelPicker").currentText(), "first");
        apply("second.third", "precision");
        QCOMPARE(m_ui->get<QComboBox>("kernelPicker").currentText(), "second");
        QCOMPARE(m_ui->get<QComboBox>("filePicker").currentText(), "second.cuh");
        QCOMPARE(m_ui->get<CodeEditor>("sourceEditor").litLines(), (std::vector{2, 3}));
        // The f16 nearest to 1/3 is 1365/4096.
        m_ui->click("Worst");
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "readout"), "[0] exact 0.33333334 variant 0.33325195");
    }

    void explainsAConflictInPlace() {
        m_ui->openSample("blur");
        apply("blur.w", "precision");
        m_ui->toggle("blur.w", "merge");
        m_ui->settle(true);
        const int line = m_ui->lineOf(blurSource, "float w[");
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("error"), QString("blur.cu:%1").arg(line));
        QVERIFY(m_ui->get<Panel>("Output").looksStale());
        m_ui->trigger("Patch");
        m_ui->click(QString("Line %1").arg(line));
        const auto& source = m_ui->get<CodeEditor>("sourceEditor");
        QVERIFY(source.isVisible());
        QCOMPARE(source.litLines(), std::vector{line});

        m_ui->click("Undo");
        QVERIFY(!m_ui->workbench().results().isStale());
        QCOMPARE(m_ui->notice("error"), "");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
    }

    void saysWhyASiteIsDeclined() {
        m_ui->replaceIn(blurSource, "float acc = 0.0f;", "volatile float pair[2] = {}; float acc = pair[0];");
        m_ui->openSample("blur");
        const auto& row = m_ui->get<QWidget>("blur.pair");
        QVERIFY(!child<QWidget>(row, "precision").isEnabled());
        m_ui->toggle("blur.pair", "precision");
        QCOMPARE(planText(), "");
        QVERIFY(child<QLabel>(row, "reasons").isVisible());
        LEEWAY_VERIFY_CONTAINS(reading(row, "reasons"), "No precision or merge: ");
    }

    void showsTheLineOfAFileThatCannotBeOpened_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("good");
        QTest::addColumn<QString>("bad");
        QTest::newRow("workload") << "blur/blur.toml" << "output = true" << "outptu = true";
        QTest::newRow("source") << blurSource << "acc / norm" << "acc / nrom";
    }
    void showsTheLineOfAFileThatCannotBeOpened() {
        QFETCH(QString, file);
        QFETCH(QString, good);
        QFETCH(QString, bad);
        m_ui->replaceIn(file, good, bad);
        m_ui->click("open blur");
        m_ui->settle(true);
        const int line = m_ui->lineOf(file, bad);
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("error"), QString("%1:%2").arg(file.section('/', 1)).arg(line));
        const auto& source = m_ui->get<CodeEditor>("sourceEditor");
        QCOMPARE(source.litLines(), std::vector{line});
        LEEWAY_VERIFY_CONTAINS(source.text(line - 1), bad);

        m_ui->replaceIn(file, bad, good);
        m_ui->click("Try Again");
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});
    }

    void managesVariants() {
        auto& table = m_ui->get<QTreeView>("variantsTable");
        const QAbstractItemModelTester tester(table.model());
        m_ui->openSample("blur");
        apply("blur.acc", "precision");
        const QString first = planText();
        apply(rowLoop(), "perforate-loop");
        apply(rowLoop(), "perforate-loop");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A", "B"}));

        QTest::keyClick(&table, Qt::Key_F2);
        QTest::keyClicks(table.findChild<QLineEdit*>(), "<b>half\r");
        QTRY_COMPARE(m_ui->variantNames(), (QStringList{"exact", "<b>half", "B"}));
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "summary"), "<b>half");
        QTest::keyClicks(&m_ui->get<QWidget>("notes"), "good for 0 fewer");

        m_ui->trigger("Trade-off");
        QTest::mouseClick(&m_ui->get<QWidget>("Trade-offPlot"), Qt::LeftButton, {},
                          *m_ui->get<TradeOffPanel>("Trade-off").positionOf("B"));
        LEEWAY_VERIFY_CONTAINS(planText(), "perforate-loop");
        QTest::mouseClick(table.viewport(), Qt::LeftButton, {}, table.visualRect(table.model()->index(1, 1)).center());
        m_ui->click("copyPlan");
        QCOMPARE(QApplication::clipboard()->text(), first);

        table.setFocus();
        QTest::keyClick(&table, Qt::Key_Delete);
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "B"}));
        QCOMPARE(planText(), "");
        m_ui->trigger("Undo");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "<b>half", "B"}));
        QCOMPARE(planText(), first);
        QCOMPARE(m_ui->get<QPlainTextEdit>("notes").toPlainText(), "good for 0 fewer");

        m_ui->willAnswer(QMessageBox::Cancel);
        QVERIFY(!m_ui->window().close());
        m_ui->willAnswer(QMessageBox::Save);
        m_ui->willPickFile(m_ui->path("kept.leeway"));
        QVERIFY(m_ui->window().close());
        QCOMPARE(loadExploration(m_ui->path("kept.leeway").toStdString()).value().variants[1].notes,
                 "good for 0 fewer");
    }

    void refusesADamagedExplorationAndKeepsWhatIsOpen() {
        m_ui->openSample("blur");
        QVERIFY(QFile::copy(m_ui->path(blurSource), m_ui->path("damaged.leeway")));
        m_ui->willPickFile(m_ui->path("damaged.leeway"));
        m_ui->trigger("Open");
        m_ui->settle();
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "damaged.leeway");
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});
    }

    void showsWhereTheTimeGoesInALayoutOfItsOwn() {
        m_ui->write("two/two.toml", R"(format = 1
source = "two.cu"
buffers.v = {type = "f64", shape = [1024], output = true}
steps = [{kernel = "light", grid = [1], block = [1024], args = ["v"]},
         {kernel = "heavy", grid = [1], block = [1024], args = ["v", 300]}]
)");
        m_ui->write("two/two.cu", R"(__global__ void light(double* v) { double one = 1; v[threadIdx.x] = one; }
__global__ void heavy(double* v, int n) {
    double x = v[threadIdx.x];
    for (int i = 0; i < n; i++)
        x = x * x - 1;
    v[threadIdx.x] = x;
})");
        QVERIFY(writeFile(m_settings.filePath("leeway/cards/Mine.csv").toStdString(), "like,rtx-a6000\n"));
        m_ui->restart();
        m_ui->window().open(m_ui->path("two/two.toml").toStdString());
        m_ui->settle();
        m_ui->choose(m_ui->window(), "cardPicker", "mine");
        m_ui->settle();
        QCOMPARE(reading(m_ui->window(), "sentence"), "");

        m_ui->trigger("Performance Layout");
        QVERIFY(!m_ui->get<Panel>("Output").isVisible());
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "totals"), "(modelled, mine)");
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "sentence"), "heavy is limited by fp64 arithmetic");
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "sentence"),
                               "; precision on heavy, or perforate-output on v could help");
        QCOMPARE(m_ui->get<CodeEditor>("sourceEditor").gauges().at(5).fill, 1);
        m_ui->workbench().selection().select({.lines = {{"two.cu", 1}}});
        QVERIFY(m_ui->get<QComboBox>("launchPicker").currentText().startsWith("light"));
        QCOMPARE(m_ui->window().size(), QSize(1366, 768));
        QVERIFY(m_ui->window().minimumSizeHint().width() <= 1366 && m_ui->window().minimumSizeHint().height() <= 680);

        m_ui->get<QDockWidget>("Monitor dock").close();
        m_ui->trigger("Time");
        QVERIFY(m_ui->get<Panel>("Output").isVisible() && !m_ui->get<Panel>("Limits").isVisible());
        m_ui->trigger("Roofline");
        QVERIFY(m_ui->window().close());
        m_ui->restart();
        m_ui->click("open blur");
        QVERIFY(m_ui->get<Panel>("Limits").isVisible() && !m_ui->get<Panel>("Monitor").isVisible());
    }

    void fitsALaptopAndRestoresItsLayout() {
        m_ui->openSample("blur");
        QCOMPARE(m_ui->window().size(), QSize(1366, 768));
        QVERIFY(m_ui->window().minimumSizeHint().width() <= 1366 && m_ui->window().minimumSizeHint().height() <= 680);
        m_ui->get<QDockWidget>("Variants dock").close();
        QVERIFY(m_ui->window().close());
        m_ui->restart();
        m_ui->click("open blur");
        QVERIFY(!m_ui->get<QDockWidget>("Variants dock").isVisible());
        m_ui->trigger("Reset Layout");
        QVERIFY(m_ui->get<QDockWidget>("Variants dock").isVisible());
    }
};

QTEST_MAIN(StoryTest)
#include "story_test.moc"
