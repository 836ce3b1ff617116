#include "tests/testing.h"
#include "tests/views/window_driver.h"

#include <QAbstractButton>
#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

class CaptureStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("LEEWAY_NVDISASM", "");
        prepareApplication();
    }

    void aProgramFailsIsStoppedAndThenOpens() {
        constexpr int patienceMs = 300'000;
        WindowDriver ui;
        const QString source = QString::fromStdString(must(readFile(sourcePath("tests/capture/programs/host.cu"))));
        ui.write("host.cu", source + "oops");
        const auto type = [&](const char* field, const QString& text) { ui.get<QLineEdit>(field).setText(text); };
        const auto error = [&] { return ui.get<QLabel>("captureError").text(); };
        const auto log = [&] { return ui.get<QPlainTextEdit>("captureLog").toPlainText(); };
        ui.click("open Capture from Program…");
        ui.click("captureButton");
        LEEWAY_VERIFY_CONTAINS(error(), "Choose the program's source files");

        type("captureSources", '"' + ui.path("host.cu") + '"');
        type("captureArguments", "wait");
        ui.click("captureButton");
        QTRY_VERIFY_WITH_TIMEOUT(!error().isEmpty(), patienceMs);
        LEEWAY_VERIFY_CONTAINS(error(), QString("host.cu:%1: ").arg(ui.lineOf("host.cu", "oops")));
        LEEWAY_VERIFY_CONTAINS(log(), "error");

        ui.write("host.cu", source);
        ui.click("captureButton");
        QTRY_COMPARE_WITH_TIMEOUT(log(), "waiting\n", patienceMs);
        ui.click("captureButton");
        QCOMPARE(ui.get<QLabel>("captureStatus").text(), "Stopped.");
        QVERIFY(!ui.workbench().hasFile());

        ui.write("host.toml", "# mine");
        type("captureArguments", "flag");
        ui.click("captureButton");
        LEEWAY_VERIFY_CONTAINS(error(), "host.toml already");
        QCOMPARE(ui.read("host.toml"), "# mine");
        ui.click("captureButton");
        QTRY_VERIFY_WITH_TIMEOUT(ui.workbench().hasFile(), patienceMs);
        ui.settle();
        QVERIFY(!ui.get<QDialog>("capture").isVisible());
        QCOMPARE(ui.workbench().results().exact()->outputs.at("values").at(31), 94.0 / 128);
        LEEWAY_VERIFY_CONTAINS(ui.notice("capture"), "the very bytes that the program got back");
        LEEWAY_VERIFY_CONTAINS(ui.notice("capture"), "read 'busy' back");
    }
};

QTEST_MAIN(CaptureStoryTest)
#include "capture_story_test.moc"
