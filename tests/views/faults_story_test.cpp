#include "tests/views/window_driver.h"
#include "views/code/code_editor.h"
#include "views/common/panel.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QApplication>
#include <QProgressBar>
#include <QSpinBox>
#include <QTest>
#include <QTreeView>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const pickSource = R"(__global__ void pick(const float* from, float* to, int second) {
    float kept = from[threadIdx.x];
    float unused = from[threadIdx.x + 32];
    to[threadIdx.x] = kept + (second ? unused : -0.0f);
    if (second == 2)
        to[0] = unused;
})";

const char* const pickWorkload = R"(format = 1
source = "pick.cu"
steps = [{kernel = "pick", grid = [1], block = [32], args = ["a", "b", 0]}]
[buffers]
a = {type = "f32", shape = [64], uniform = [1, 2]}
b = {type = "f32", shape = [32], output = true}
)";

} // namespace

/// Each test starts in the Faults layout, with a kernel that stores one value that it loads and drops another.
class FaultsStoryTest : public QObject {
    Q_OBJECT

    [[nodiscard]] QString caption() const { return reading(m_ui->window(), "faultsCaption"); }
    [[nodiscard]] QString buttonText() const { return m_ui->get<QAbstractButton>("injectFaults").text(); }
    [[nodiscard]] QTreeView& table() const { return m_ui->get<QTreeView>("faultSites"); }
    [[nodiscard]] QString cell(int row, int column) const {
        return table().model()->index(row, column).data().toString();
    }
    [[nodiscard]] double heatOf(int line) const { return m_ui->get<CodeEditor>("sourceEditor").gauges().at(line).fill; }
    void waitFor(const QString& part) const {
        QTRY_VERIFY2_WITH_TIMEOUT(caption().contains(part), qPrintable(caption()), 60'000);
    }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        prepareApplication();
    }
    void init() {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->write("pick.cu", pickSource);
        m_ui->write("pick.toml", pickWorkload);
        m_ui->window().open(m_ui->path("pick.toml").toStdString());
        m_ui->settle();
        m_ui->trigger("Faults Layout");
        new QAbstractItemModelTester(table().model(), &table());
        waitFor("Exact: predicted");
        m_ui->get<QSpinBox>("faultRuns").setValue(100);
    }
    void cleanup() { m_ui.reset(); }

    void mapsFaultsOntoTheSourceAndComparesAVariant() {
        QVERIFY(m_ui->window().minimumSizeHint().width() <= 1366 && m_ui->window().minimumSizeHint().height() <= 680);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "SourceCaption"), "not masked (exact, predicted)");
        m_ui->choose(m_ui->window(), "faultGroup", "loads");
        m_ui->click("injectFaults");
        waitFor("Exact: 100 faults emulated over 64 results");
        QCOMPARE(heatOf(2), 1);
        QCOMPARE(heatOf(3), 0);
        m_ui->choose(m_ui->window(), "faultHeat", "crashed");
        QCOMPARE(heatOf(2), 0);

        QCOMPARE(cell(0, 0), "kept");
        table().setCurrentIndex(table().model()->index(1, 0));
        QCOMPARE(m_ui->workbench().selection().current().siteId, "pick.unused");
        m_ui->click("faultLines");
        m_ui->workbench().selection().select({.lines = {{"pick.cu", 2}}});
        QCOMPARE(table().currentIndex().data().toString(), "pick.cu:2");

        // In f16 most of the low bits of what is loaded are rounded away.
        m_ui->choose(m_ui->window(), "faultHeat", "corrupted");
        m_ui->toggle("pick.kept", "precision");
        waitFor("Variant: predicted");
        m_ui->trigger("Inject Faults");
        waitFor("Variant: 100 faults");
        LEEWAY_VERIFY_CONTAINS(caption(), "Exact: 100 faults");
        QCOMPARE(cell(1, 0).trimmed(), "variant");
        QVERIFY(heatOf(2) > 0.4 && heatOf(2) < 0.9);
        m_ui->click("showExact");
        QCOMPARE(heatOf(2), 1);
    }

    void stopsAndKeepsWhatIsDone() {
        m_ui->click("injectFaults");
        waitFor("100 faults");
        QTRY_COMPARE(buttonText(), "Inject More");
        for (const bool fromPanel : {true, false}) {
            const int held = m_ui->backend().held;
            m_ui->backend().hold = true;
            m_ui->click("injectFaults");
            QTRY_VERIFY(m_ui->backend().held > held);
            QCOMPARE(m_ui->get<QProgressBar>("faultProgress").value(), 500);
            fromPanel ? m_ui->click("injectFaults") : m_ui->trigger("Stop");
            QTRY_COMPARE(m_ui->backend().stopped.load(), held + 1);
            QCOMPARE(buttonText(), "Inject More");
            QVERIFY(!m_ui->get<QProgressBar>("faultProgress").isVisible());
            LEEWAY_VERIFY_CONTAINS(caption(), "100 faults");
        }
        m_ui->backend().hold = false;
        m_ui->click("injectFaults");
        waitFor("200 faults");
    }
};

QTEST_MAIN(FaultsStoryTest)
#include "faults_story_test.moc"
