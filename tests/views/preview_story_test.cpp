// What the window shows between a variant's outputs and the rest of it.

#include "tests/views/window_driver.h"
#include "views/common/panel.h"
#include "views/output/picture_view.h"

#include <QApplication>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const source = R"(__global__ void scale(float* data) {
    const int at = blockIdx.x * 32 + threadIdx.x;
    const float value = data[at];
    const float half = 0.5f * value;
    data[at] = half;
})";

/// From 2048 up, f16 has steps of 2 and bf16 of 16, so the halves are off by up to 0.5 and 2.
const char* const workload = R"(format = 1
source = "scale.cu"
steps = [{kernel = "scale", grid = [16], block = [32], args = ["data"]}]
buffers.data = {type = "f32", shape = [16, 32], expr = "2048 + i % 5", output = true}
)";

} // namespace

class PreviewStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

    [[nodiscard]] std::shared_ptr<const Pictures> pictures() const {
        return m_ui->get<PictureView>("pictures").pictures();
    }
    [[nodiscard]] bool isFaded(const QString& panel) const { return m_ui->get<Panel>(panel).looksStale(); }
    [[nodiscard]] QString text(const QString& label) const { return reading(m_ui->window(), label); }

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }

    /// Ends with a toggle whose diff is on show, and whose model is held.
    void init() {
        m_ui = std::make_unique<WindowDriver>(WindowDriver::desktop);
        m_ui->write("scale.cu", source);
        m_ui->write("scale.toml", workload);
        m_ui->window().open(m_ui->path("scale.toml").toStdString());
        m_ui->settle();
        m_ui->backend().holdTraces = true;
        m_ui->toggle("scale.value", "precision");
        QTRY_VERIFY_WITH_TIMEOUT(pictures() && pictures()->largestError == 0.5, 120'000);
    }

    void cleanup() { m_ui.reset(); }

    void showsTheDiffFirstAndDoesNotDrawItAgain() {
        QVERIFY(!isFaded("Output") && isFaded("Occupancy") && isFaded("Lifetimes"));
        LEEWAY_VERIFY_CONTAINS(text("metrics"), "SSIM ‒.‒‒‒‒ max abs 0.5");
        LEEWAY_VERIFY_CONTAINS(text("summary"), "(emulated) · waiting for time and registers");
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});

        const auto drawn = pictures();
        int refreshes = 0;
        const QObject listener;
        connect(&m_ui->workbench().results(), &Results::scoredChanged, &listener, [&] { ++refreshes; });
        m_ui->backend().holdTraces = false;
        m_ui->settle();
        QCOMPARE(refreshes, 0);
        QCOMPARE(pictures(), drawn);
        QVERIFY(!isFaded("Output") && !isFaded("Occupancy"));
        LEEWAY_VERIFY_CONTAINS(text("summary"), "occupancy");
        LEEWAY_VERIFY_CONTAINS(text("metrics"), "SSIM 0.9");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
    }

    void fadesTheDiffUntilTheNextTakesItsPlace() {
        m_ui->backend().hold = true;
        m_ui->choose(m_ui->get<QWidget>("scale.value"), "to", "bf16");
        QVERIFY(isFaded("Output"));
        LEEWAY_VERIFY_CONTAINS(text("metrics"), "max abs 0.5");
        m_ui->backend().hold = false;
        QTRY_COMPARE_WITH_TIMEOUT(pictures()->largestError, 2, 120'000);
        QVERIFY(!isFaded("Output"));
        m_ui->backend().holdTraces = false;
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
        QCOMPARE(toString(m_ui->workbench().document().variants().back().plan.front()),
                 "precision:scale.value:to=bf16:math=wide");
    }

    void undoTakesItBack() {
        m_ui->trigger("Undo");
        QTRY_VERIFY(!pictures()->variantValues);
        m_ui->settle();
        QVERIFY(!isFaded("Output") && !isFaded("Occupancy"));
        LEEWAY_VERIFY_CONTAINS(text("metrics"), "The exact kernel's output");
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});
    }

    void stopKeepsItAndSavesNoHalfVariant() {
        m_ui->trigger("Stop");
        QVERIFY(!isFaded("Output") && isFaded("Occupancy"));
        QCOMPARE(text("stage"), "Stopped; the faded panels show earlier results");
        LEEWAY_VERIFY_CONTAINS(text("summary"), "no time or registers");
        m_ui->willPickFile(m_ui->path("early.leeway"));
        m_ui->trigger("Save");
        QCOMPARE(loadExploration(m_ui->path("early.leeway").toStdString()).value().variants.size(), 1);

        m_ui->backend().holdTraces = false;
        m_ui->trigger("Run");
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
    }

    void aFailureOfTheRestIsShownBesideIt() {
        m_ui->backend().failTraces = true;
        m_ui->backend().holdTraces = false;
        m_ui->settle(true);
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("error"), "the tracer is switched off");
        QCOMPARE(text("stage"), "Failed; the faded panels show earlier results");
        QVERIFY(!isFaded("Output") && isFaded("Occupancy"));
        QCOMPARE(m_ui->variantNames(), QStringList{"exact"});
    }

    void anotherCardMakesItStale() {
        m_ui->backend().hold = true;
        m_ui->choose(m_ui->window(), "cardPicker", "rtx-a6000");
        QVERIFY(isFaded("Output"));
    }
};

QTEST_MAIN(PreviewStoryTest)
#include "preview_story_test.moc"
