#include "tests/views/window_driver.h"
#include "views/errors/lowering_bars.h"
#include "views/window/notices.h"

#include <QApplication>
#include <QComboBox>
#include <QPlainTextEdit>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const growthSource = R"(__global__ void grow(const float* from, float* to) {
    float huge = 1e6f;
    float next = from[threadIdx.x] * 1.01f;
    float two = 2;
    to[threadIdx.x] = next * two * (huge / 2e6f);
})";

const char* const growthWorkload = R"(format = 1
source = "grow.cu"
steps = [{repeat = 20, steps = [{kernel = "grow", grid = [1], block = [32], args = ["a", "b"]}, {swap = ["a", "b"]}]}]
[buffers]
a = {type = "f32", shape = [32], expr = "i + 1", output = true}
b = {type = "f32", shape = [32]}
)";

} // namespace

/// Each test starts with a small repeated kernel open.
class ErrorsStoryTest : public QObject {
    Q_OBJECT

    void open(const QString& source) {
        m_ui->write("grow.cu", source);
        m_ui->write("grow.toml", growthWorkload);
        m_ui->window().open(m_ui->path("grow.toml").toStdString());
        m_ui->settle();
    }
    [[nodiscard]] QString planText() const { return m_ui->get<QPlainTextEdit>("planText").toPlainText(); }
    [[nodiscard]] const std::vector<Variant>& listed() const { return m_ui->workbench().document().variants(); }
    [[nodiscard]] QComboBox& picker() const { return m_ui->get<QComboBox>("referencePicker"); }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }
    void init() { m_ui = std::make_unique<WindowDriver>(); }
    void cleanup() { m_ui.reset(); }

    void flagsASiteAndShowsWhereTheErrorComesFrom() {
        open(growthSource);
        const auto& badges = child<QWidget>(m_ui->get<QWidget>("grow.huge"), "badges");
        QVERIFY(badges.isVisible());
        LEEWAY_VERIFY_CONTAINS(badges.toolTip(), "f16 ends at 65504");
        QVERIFY(!child<QWidget>(m_ui->get<QWidget>("grow.next"), "badges").isVisible());
        m_ui->toggle("grow.huge", "precision");
        m_ui->settle();
        LEEWAY_VERIFY_CONTAINS(planText(), "precision:grow.huge:to=bf16");
        m_ui->trigger("Clear Plan");

        m_ui->backend().hold = true;
        m_ui->trigger("By variable");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->backend().held, 1, 60'000);
        m_ui->click("stopLowering");
        m_ui->settle();
        QTRY_COMPARE(m_ui->backend().stopped, 1);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "loweringCaption"), "0 of ");
        m_ui->backend().hold = false;
        m_ui->click("stopLowering");
        auto& bars = m_ui->get<LoweringBars>("loweringBars");
        QTRY_VERIFY_WITH_TIMEOUT(bars.rows().back().isKnown, 120'000);
        QCOMPARE(bars.item(0)->text(), "grow.huge not finite");
        QCOMPARE(bars.rows().back().lowering.site(), "grow.two");

        QListWidgetItem* next = bars.findItems("grow.next", Qt::MatchStartsWith).value(0);
        QTest::mouseClick(bars.viewport(), Qt::LeftButton, {}, bars.visualItemRect(next).center());
        QCOMPARE(m_ui->workbench().selection().current().siteId, "grow.next");
        m_ui->click("applyLowering");
        m_ui->settle();
        QCOMPARE(listed().back().figures.error, bars.selectedRow()->lowering.error);

        m_ui->trigger("Iterations");
        QTRY_VERIFY_WITH_TIMEOUT(reading(m_ui->window(), "IterationsCaption").contains("after 20"), 60'000);
        m_ui->trigger("Histogram");
        QTRY_VERIFY(reading(m_ui->window(), "HistogramCaption").startsWith("exact 0 %"));
    }

    void changesTheReferenceAndKeepsIt() {
        open(growthSource);
        m_ui->toggle("grow.two", "precision");
        m_ui->settle();
        m_ui->workbench().document().setNotes(listed().back().plan, "mine");
        m_ui->trigger("Clear Plan");
        QCOMPARE(listed().back().figures.error, 0.0);

        m_ui->choose(m_ui->window(), "referencePicker", "vs fp64");
        QTRY_VERIFY_WITH_TIMEOUT(listed().front().figures.error > 0, 120'000);
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
        QCOMPARE(listed().back().notes, "mine");
        QCOMPARE(listed().back().figures.error, listed().front().figures.error);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "metrics"), "against fp64");

        m_ui->willPickFile(m_ui->path("mine"));
        m_ui->trigger("Save");
        m_ui->restart();
        m_ui->click("open mine.leeway");
        m_ui->settle();
        QCOMPARE(picker().currentText(), "vs fp64");
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("remarks"), "against an fp64 run");
    }

    void staysWithTheBaselineWhereDoublesWouldMislead() {
        open(QString(growthSource).replace("1e6f", "__int_as_float(0x49742400)"));
        m_ui->trigger("Errors against an fp64 Run");
        const auto& notices = m_ui->get<NoticeBar>("referenceNotices");
        QTRY_VERIFY_WITH_TIMEOUT(notices.textOf("reference").startsWith("grow.cu:2: there can be no fp64"), 60'000);
        QCOMPARE(picker().currentText(), "vs exact");
        QVERIFY(!m_ui->workbench().error());
    }
};

QTEST_MAIN(ErrorsStoryTest)
#include "errors_story_test.moc"
