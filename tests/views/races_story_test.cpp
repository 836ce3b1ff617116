#include "tests/views/window_driver.h"
#include "views/code/code_editor.h"

#include <QAbstractButton>
#include <QApplication>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const mirrorSource = R"(__global__ void mirror(float* data) {
    __shared__ float tile[64];
    const int t = threadIdx.x;
    tile[t] = data[t];
    __syncthreads();
    const float other = tile[63 - t];
    data[t] = other;
    __syncthreads();
})";

const char* const mirrorWorkload = R"(format = 1
source = "mirror.cu"
steps = [{kernel = "mirror", grid = [1], block = [64], args = ["data"]}]
buffers.data = {type = "f32", shape = [64], expr = "i + 1", output = true}
)";

} // namespace

class RacesStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }

    void dropsBarriersAndFollowsARaceToItsLines() {
        WindowDriver ui;
        ui.write("mirror.cu", mirrorSource);
        ui.write("mirror.toml", mirrorWorkload);
        ui.window().open(ui.path("mirror.toml").toStdString());
        ui.settle();
        QVERIFY(!ui.get<QWidget>("races").isVisible());

        ui.toggle("sync@8", "elide-sync");
        ui.settle();
        LEEWAY_VERIFY_CONTAINS(reading(ui.window(), "raceHeadline"), "No race in the variant (emulated, every block)");
        QCOMPARE(reading(ui.window(), "verdict on sync@8"), "guards nothing on this input");

        ui.toggle("sync@5", "elide-sync");
        ui.settle();
        QCOMPARE(reading(ui.window(), "verdict on sync@5"), "is needed");
        QCOMPARE(reading(ui.window(), "verdict on sync@8"), "guards nothing on this input");
        QCOMPARE(reading(ui.window(), "race 1"), "shared 'tile', between warps");
        LEEWAY_VERIFY_CONTAINS(reading(ui.window(), "summary"), "1 race");
        auto& editor = ui.get<CodeEditor>("sourceEditor");
        LEEWAY_VERIFY_CONTAINS(editor.annotation(4 - 1), "writes shared 'tile' while line 6 reads it");
        LEEWAY_VERIFY_CONTAINS(editor.annotation(6 - 1), "reads shared 'tile' while line 4 writes it");
        QTRY_VERIFY(ui.get<QAbstractButton>("race 1 first").isVisible());
        ui.click("race 1 first");
        QCOMPARE(editor.litLines(), std::vector{4});
        ui.click("race 1 second");
        QCOMPARE(editor.litLines(), std::vector{6});

        ui.click("showExact");
        QVERIFY(!ui.get<QWidget>("races").isVisible());
        QCOMPARE(editor.annotation(4 - 1), "");
        ui.click("showVariant");

        // A race of the user's own shows with no choice made.
        ui.replaceIn("mirror.cu", "__syncthreads();\n    const", "\n    const");
        ui.restart();
        ui.window().open(ui.path("mirror.toml").toStdString());
        ui.settle();
        LEEWAY_VERIFY_CONTAINS(reading(ui.window(), "raceHeadline"), "1 race in the exact kernel");
        QVERIFY(ui.get<QWidget>("races").isVisible());
    }
};

QTEST_MAIN(RacesStoryTest)
#include "races_story_test.moc"
