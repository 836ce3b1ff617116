#include "tests/views/window_driver.h"
#include "views/workload/workload_dialog.h"

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;

class WorkloadStory : public QObject {
    Q_OBJECT

    static views::WorkloadDialog& formOf(WindowDriver& driver) {
        return *dynamic_cast<views::WorkloadDialog*>(&driver.get<QDialog>("workloadDialog"));
    }

    static void settleForm(WindowDriver& driver, bool expectError = false) {
        QTRY_VERIFY_WITH_TIMEOUT(!formOf(driver).isBusy(), 300'000);
        driver.settle(expectError);
        QTRY_VERIFY_WITH_TIMEOUT(!formOf(driver).isBusy(), 300'000);
    }

    static void type(WindowDriver& driver, const QString& field, const QString& text, bool expectError = false) {
        auto& line = driver.get<QLineEdit>(field);
        line.selectAll();
        QTest::keyClicks(&line, text);
        settleForm(driver, expectError);
    }

    static void press(WindowDriver& driver, const QString& button) {
        QVERIFY(driver.get<QPushButton>(button).isEnabled());
        driver.get<QPushButton>(button).click();
        settleForm(driver);
    }

    static constexpr const char* source = R"(
__global__ void clear(float* a) { a[threadIdx.x] = 0; }
__global__ void scale(float* out, const float* in, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float v = in[y * width + x];
    out[y * width + x] = 3 * v;
}
)";

private slots:
    void initTestCase() { qputenv("LEEWAY_NVDISASM", ""); }

    void aBareSourceLeadsToAComparisonAndIsSavedOnlyWhenAsked() {
        WindowDriver driver;
        QDir().mkpath(driver.path("own"));
        driver.write("own/k.cu", source);
        driver.write("own/in.csv", "1,2,3\n4,5,6\n");
        driver.willPickFile(driver.path("own/k.cu"));
        driver.click("open Draft from Source…");
        settleForm(driver);
        QCOMPARE(driver.get<QComboBox>("draftKernel").currentText(), "scale");
        QCOMPARE(driver.get<QLineEdit>("buffers.in.shape").text(), "height, width");
        QCOMPARE(driver.get<QLabel>("guess params.width").text(), "Guess: a size");

        driver.willPickFile(driver.path("own/in.csv"));
        emit driver.get<QComboBox>("buffers.in.data").activated(6);
        settleForm(driver);
        QCOMPARE(driver.get<QLineEdit>("params.width").text(), "3");
        QVERIFY(driver.get<QLabel>("guess params.width").isHidden());
        QCOMPARE(driver.get<QWidget>("dataPreview").accessibleDescription(),
                 "f32, 2 × 3, 24 bytes\nFrom 1 to 6\nStarts 1, 2, 3, 4, 5, 6");
        press(driver, "applyWorkload");
        driver.toggle("scale.v", "precision");
        driver.settle();
        QCOMPARE(driver.workbench().results().variant()->outputs.at("out").at(5), 18.0);
        QCOMPARE(QDir(driver.path("own")).entryList(QDir::Files), QStringList({"in.csv", "k.cu"}));
        QCOMPARE(driver.notice("disk"), "");

        driver.willPickFile(driver.path("moved.toml"));
        press(driver, "saveWorkload");
        QVERIFY(driver.read("moved.toml").contains(R"(source = "own/k.cu")"));
        QVERIFY(driver.read("moved.toml").contains(R"(file = "own/in.csv")"));
        QCOMPARE(driver.variantNames(), QStringList({"exact", "A"}));
        QCOMPARE(driver.workbench().plan().size(), 1U);
    }

    void aHandWrittenFileIsMendedInPlaceAndKeepsTheWork() {
        WindowDriver driver;
        const QString text =
            "\uFEFF# Mine.\r\nformat = 1\r\nsource = 'k.cu'\r\n[params]\r\nn  = 8  # small\r\n"
            "[buffers.out]\r\ntype = 'f32'\r\nshape = ['n']\r\noutput = true\r\nmetric = 'max_abs'\r\n"
            "[buffers.in]\r\ntype = 'f32'\r\nshape = ['n']\r\nfill = 2049\r\n"
            "[[steps]]\r\nkernel = 'scale'\r\ngrid = 1\r\nblock = 32\r\nargs = ['out', 'in', 'm', 1]\r\n";
        driver.write("k.cu", source);
        driver.write("k.toml", text);
        driver.window().open(driver.path("k.toml").toStdString());
        driver.settle(true);
        driver.click("Edit Workload");
        settleForm(driver, true);
        QVERIFY(driver.get<QLabel>("error steps.0.args").text().contains("'m'"));
        type(driver, "steps.0.args.2", "n", true);
        QVERIFY(driver.get<QLabel>("error steps.0.args").isHidden());
        press(driver, "applyWorkload");

        driver.toggle("scale.v", "precision");
        driver.settle();
        const Plan plan = driver.workbench().plan();
        driver.workbench().document().setNotes(plan, "worth keeping");
        // f16 has only even numbers from 2048, and only multiples of four from 4096.
        QCOMPARE(driver.workbench().document().find(plan)->figures.error, 3.0);
        driver.workbench().changePlan({}, "Clear Plan");
        type(driver, "buffers.in.type", "float");
        QVERIFY(driver.get<QLabel>("error buffers.in").text().contains("'f32'"));
        QVERIFY(!driver.get<QPushButton>("applyWorkload").isEnabled());
        type(driver, "buffers.in.type", "f32");
        type(driver, "buffers.in.fill", "4098");
        QVERIFY(QFileInfo(driver.path("k.toml")).size() == text.toUtf8().size());
        press(driver, "saveWorkload");

        const Variant& kept = *driver.workbench().document().find(plan);
        QCOMPARE(kept.figures.error, 6.0);
        QCOMPARE(kept.notes, "worth keeping");
        QVERIFY(!views::isOutdated(kept));
        QFile saved(driver.path("k.toml"));
        QVERIFY(saved.open(QIODevice::ReadOnly));
        QCOMPARE(saved.readAll(), QString(text).replace("'m'", "'n'").replace("2049", "4098").toUtf8());
    }
};

QTEST_MAIN(WorkloadStory)
#include "workload_story_test.moc"
