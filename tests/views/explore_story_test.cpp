#include "tests/views/window_driver.h"
#include "views/search/explore_dialog.h"
#include "views/search/front_plot.h"

#include <QAbstractButton>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const meanSource = R"(__global__ void mean(float* out, const float* in, int rows) {
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < 64; ++k)
        sum += in[k * rows + row];
    out[row] = sum;
})";

const char* const meanWorkload = R"(format = 1
source = "mean.cu"
params = { rows = 256, threads = 128 }
timing = { rows = 262144 }
tune = { threads = [64, 128] }
buffers.in = { type = "f32", shape = [64, "rows"], uniform = [1, 2] }
buffers.out = { type = "f32", shape = ["rows"], output = true }
steps = [{ kernel = "mean", grid = ["rows / threads"], block = ["threads"], args = ["out", "in", "rows"] }]
)";

} // namespace

class ExploreStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        // A search that the cache remembers would be over at once.
        qputenv("LEEWAY_CACHE_DIR", m_settings.filePath("cache").toUtf8());
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }

    void searchesStopsResumesAndLoadsAPoint() {
        WindowDriver user;
        user.write("mean.cu", meanSource);
        user.write("mean.toml", meanWorkload);
        user.willPickFile(user.path("mean.toml"));
        user.trigger("Open");
        user.settle();
        user.trigger("Explore");
        auto& dialog = static_cast<ExploreDialog&>(user.get<QDialog>("explore"));
        user.get<QDoubleSpinBox>("searchBudget").setValue(5);
        user.get<QSpinBox>("searchPlans").setValue(10);
        user.click("searchButton");
        QTRY_VERIFY_WITH_TIMEOUT(dialog.findings() && dialog.findings()->entries.size() >= 2, 300'000);

        user.click("searchButton");
        user.settle();
        QCOMPARE(user.get<QAbstractButton>("searchButton").text(), "&Resume");
        const std::size_t before = dialog.findings()->entries.size();
        user.click("searchButton");
        QTRY_VERIFY_WITH_TIMEOUT(!dialog.isSearching(), 300'000);
        user.settle();
        QVERIFY(dialog.findings()->entries.size() > before);
        const search::Entry& best = *dialog.findings()->winner(0.05);
        QVERIFY(best.variant->figures.speedup > 1.5);
        QVERIFY(samePlan(user.workbench().plan(), best.plan));
        QVERIFY(user.workbench().document().find(best.plan));

        auto& plot = user.get<QWidget>("searchPlot");
        QTest::mouseClick(&plot, Qt::LeftButton, {}, *static_cast<FrontPlot*>(plot.parentWidget())->positionOf(0));
        QVERIFY(user.workbench().plan().empty());
        dialog.exportTo(user.path("all.csv"));
        QCOMPARE(user.read("all.csv").count('\n'), dialog.findings()->entries.size() + 1);

        dialog.close();
        user.choose(user.window(), "tune:threads", "64");
        user.settle();
        QCOMPARE(user.workbench().results().variant()->figures.kernels.front().blockThreads, 64);
        user.trigger("Copy Plan");
        QCOMPARE(QApplication::clipboard()->text(), "--apply tune:threads:value=64");
    }
};

QTEST_MAIN(ExploreStoryTest)
#include "explore_story_test.moc"
