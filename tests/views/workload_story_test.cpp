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

    static QString workloadOf(int launches) {
        return "format = 1\nsource = 'k.cu'\n[params]\nn = 8\n[buffers.a]\ntype = 'f32'\nshape = ['n']\noutput = "
               "true\n" +
               QString("[[steps]]\nkernel = 'clear'\ngrid = 1\nblock = 4\nargs = ['a']\n").repeated(launches);
    }

    static void openForm(WindowDriver& driver, const QString& workload) {
        driver.write("k.cu", source);
        driver.write("k.toml", workload);
        driver.window().open(driver.path("k.toml").toStdString());
        driver.settle();
        formOf(driver).edit();
        settleForm(driver);
    }

private slots:
    void initTestCase() { qputenv("LEEWAY_NVDISASM", ""); }

    void aBareSourceLeadsToAComparisonAndIsSavedOnlyWhenAsked() {
        WindowDriver driver;
        driver.backend().patient = true;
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
        QCoreApplication::processEvents();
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

    void editsThatWereNotAppliedAreOfferedForSaving() {
        WindowDriver driver;
        openForm(driver, workloadOf(1));
        type(driver, "params.n", "16");
        formOf(driver).reject();
        driver.willAnswer(QMessageBox::Cancel);
        QVERIFY(!driver.window().close());
        QCOMPARE(driver.get<QLineEdit>("params.n").text(), "16");

        driver.willAnswer(QMessageBox::Discard);
        driver.window().open(driver.path("k.toml").toStdString());
        settleForm(driver);
        QCOMPARE(driver.get<QLineEdit>("params.n").text(), "8");
        QCOMPARE(driver.read("k.toml"), workloadOf(1));

        type(driver, "params.n", "32");
        driver.willAnswer(QMessageBox::Save);
        QVERIFY(driver.window().close());
        QCOMPARE(driver.read("k.toml"), workloadOf(1).replace("n = 8", "n = 32"));
    }

    void workDoneDuringDraftingIsOfferedForSaving() {
        WindowDriver driver;
        driver.backend().patient = true;
        openForm(driver, workloadOf(1));
        driver.window().open(driver.path("k.cu").toStdString());
        driver.workbench().document().setNotes({}, "worth keeping");
        driver.willAnswer(QMessageBox::Cancel);
        settleForm(driver);
        QCOMPARE(driver.workbench().document().find({})->notes, "worth keeping");
    }

    void anExplorationOfADraftExpectsNoWorkloadFile() {
        WindowDriver driver;
        driver.backend().patient = true;
        QDir().mkpath(driver.path("own"));
        driver.write("own/k.cu", source);
        driver.window().open(driver.path("own/k.cu").toStdString());
        settleForm(driver);
        driver.willPickFile(driver.path("own/x.leeway"));
        driver.trigger("Save");
        QVERIFY(QFile::rename(driver.path("own/x.leeway"), driver.path("x.leeway")));
        const std::filesystem::path saved = driver.path("x.leeway").toStdString();
        QVERIFY(changesOnDisk(loadExploration(saved).value()).empty());

        driver.restart();
        driver.window().open(saved);
        driver.settle();
        formOf(driver).edit();
        settleForm(driver);
        driver.willPickFile(driver.path("own/k.toml"));
        press(driver, "saveWorkload");
        driver.trigger("Save");
        QVERIFY(QFile::remove(driver.path("own/k.toml")));
        QCOMPARE(changesOnDisk(loadExploration(saved).value()).size(), 1U);
    }

    void aSourceThatCannotBeReadDoesNotSpoilASavedExploration() {
        WindowDriver driver;
        openForm(driver, workloadOf(1));
        driver.willPickFile(driver.path("x.leeway"));
        driver.trigger("Save");
        type(driver, "source", "missing.cu");
        driver.get<QPushButton>("applyWorkload").click();
        settleForm(driver, true);
        driver.trigger("Save");
        QVERIFY(driver.notice("file").contains("has not been read"));
        QCOMPARE(loadExploration(driver.path("x.leeway").toStdString()).value().workloadText,
                 workloadOf(1).toStdString());
    }

    void onlyTheFirstOfManyStepsGetFields() {
        WindowDriver driver;
        openForm(driver, workloadOf(100));
        const qsizetype shown = formOf(driver).findChildren<QLineEdit*>(QRegularExpression("kernel$")).size();
        QVERIFY(shown > 20);
        QVERIFY(driver.get<QLabel>("more steps").text().startsWith(QString("And %1 more").arg(100 - shown)));
    }
};

QTEST_MAIN(WorkloadStory)
#include "workload_story_test.moc"
