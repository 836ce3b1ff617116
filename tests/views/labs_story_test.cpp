#include "core/labs/lab.h"
#include "tests/views/window_driver.h"
#include "views/common/panel.h"
#include "views/labs/lab_text.h"
#include "views/window/file_commands.h"
#include "views/window/layouts.h"
#include "views/window/workspace.h"

#include <QApplication>
#include <QDirIterator>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

const char* const thirdsSource = R"(__global__ void thirds(float* out) {
    const float third = (threadIdx.x + 1) / 3.0f;
    out[threadIdx.x] = third;
})";

const char* const thirdsWorkload = R"(format = 1
source = "thirds.cu"
params.n = 32
steps = [{kernel = "thirds", grid = [1], block = ["n"], args = ["out"]}]
buffers.out = {type = "f32", shape = ["n"], output = true}
)";

const char* const thirdsLab = R"(format = 1
title = "Thirds"
workload = "thirds.toml"
card = "t4"

[[steps]]
title = "Round"
name = "rounded"
panel = "Limits"
text = "A block has {{exact_block_threads}} threads."
hints = ["Change *to*."]
apply = ["precision:third:to=bf16"]
questions = [
  {ask = "Exact?", predict = true, choices = [
    {text = "Yes", why = "A third has no end."}, {text = "No", right = "error_percent > 0", why = "Indeed."}]},
  {ask = "Threads?", answer = "block_threads"},
]

[[steps]]
title = "Grow"
set = {n = 96}
text = "Another size."
questions = [{ask = "How many more?", answer = "block_threads - rounded_block_threads"}]

[[steps]]
title = "Explain"
set = {}
text = "Back again."
questions = [{ask = "Why?", why = "Because."}]
)";

void typeAndEnter(const QString& text, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClicks(QApplication::focusWidget(), text);
    QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return, modifiers);
}

} // namespace

class LabsStoryTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_settings;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        qputenv("XDG_DATA_HOME", m_settings.path().toUtf8());
        qputenv("LEEWAY_NVDISASM", "");
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        prepareApplication();
    }

    void textLoadsNothingAndLeadsNowhere() {
        const QString html = labHtml("![a](a.png) <img src='b.png'> [c](file:c.txt) [Memory](panel:) **d** `e < f`");
        QVERIFY2(!html.contains("<img"), qPrintable(html));
        QCOMPARE(html.count("href="), 1);
        LEEWAY_VERIFY_CONTAINS(html, "href=\"panel:Memory\"");
        QCOMPARE(QTextDocumentFragment::fromHtml(html).toPlainText().simplified(),
                 "<img src='b.png'> c (file:c.txt) Memory d e < f");
    }

    void worksThroughALabOverTwoSittingsAndHandsItIn() {
        WindowDriver ui;
        const auto feedback = [&](int question) {
            return reading(ui.get<QWidget>(QString("question %1").arg(question)), "feedback");
        };
        const auto press = [&](Qt::Key key, Qt::KeyboardModifiers modifiers) {
            QTest::keyClick(QApplication::focusWidget(), key, modifiers);
            ui.settle();
        };
        // With no window manager, a dialog or a list that closes leaves the window without the keyboard.
        const auto goToQuestion = [&] {
            ui.trigger("Go to the Question");
            QTRY_VERIFY(ui.get<QWidget>("Lab").isAncestorOf(QApplication::focusWidget()));
        };
        QVERIFY(ui.get<QWidget>("open Occupancy and lifetimes").isVisible());
        ui.write("thirds.cu", thirdsSource);
        ui.write("thirds.toml", thirdsWorkload);
        ui.write("thirds.lab.toml", QString(thirdsLab).replace("hints", "hnits"));
        ui.window().open(ui.path("thirds.lab.toml").toStdString());
        LEEWAY_VERIFY_CONTAINS(ui.notice("file"), "did you mean 'hints'?");

        ui.write("thirds.lab.toml", thirdsLab);
        ui.willPickFile(ui.path("thirds.lab.toml"));
        ui.trigger("Open");
        ui.settle();
        QTRY_COMPARE_WITH_TIMEOUT(reading(ui.window(), "stepText"), "A block has 32 threads.", 60'000);
        QCOMPARE(ui.workbench().target().device, "t4");
        QVERIFY(ui.get<Panel>("Limits").isVisible());
        for (const std::string_view name : labs::panelNames) {
            QVERIFY2(ui.window().workspace().reveal(QString::fromUtf8(name.data(), name.size())), name.data());
            QCoreApplication::processEvents();
            QVERIFY(ui.get<QWidget>("Lab").isVisible());
            QCOMPARE(ui.window().size(), QSize(1366, 768));
            const QRect merge = child<QWidget>(ui.get<QWidget>("thirds.third"), "merge").geometry();
            QVERIFY2(QRegion(merge).subtracted(ui.get<QWidget>("thirds.third").visibleRegion()).isEmpty(), name.data());
        }
        ui.window().workspace().switchTo(layouts().front());
        ui.window().workspace().reveal("Output");

        // The prediction, by the keyboard alone.
        QVERIFY(!ui.get<QWidget>("question 2").isVisible());
        goToQuestion();
        typeAndEnter(" ");
        QCOMPARE(feedback(1), "Noted. Now try it.");
        ui.toggle("thirds.third", "precision");
        ui.settle();
        const auto& goal = ui.get<QWidget>("goal 1");
        QTRY_COMPARE_WITH_TIMEOUT(child<QLabel>(goal, "detail").text(), "to is f16, not bf16", 60'000);
        ui.click("lab Hint");
        QCOMPARE(reading(ui.window(), "hint 1"), "Hint. Change to.");
        ui.choose(ui.get<QWidget>("thirds.third"), "to", "bf16");
        QTRY_COMPARE_WITH_TIMEOUT(goal.accessibleName(), "Met", 60'000);
        QCOMPARE(feedback(1), "Not as you predicted. A third has no end.");
        goToQuestion();
        typeAndEnter("3");
        LEEWAY_VERIFY_CONTAINS(feedback(2), "Not yet.");
        typeAndEnter("2");
        QCOMPARE(feedback(2), "Right.");

        // A crash now would cost the lab none of its variants.
        const auto variantsKept = [&] {
            QDirIterator files(m_settings.filePath("leeway/lab-progress"), {"*.leeway"}, QDir::Files,
                               QDirIterator::Subdirectories);
            return loadExploration(files.next().toStdString()).value_or(Exploration()).variants.size();
        };
        QTRY_COMPARE_WITH_TIMEOUT(variantsKept(), 3, 60'000);

        // Enter goes on, to another workload, and nothing asks about saving.
        press(Qt::Key_Return, {});
        QCOMPARE(ui.get<QLabel>("stepTitle").text(), "2. Grow");
        QCOMPARE(ui.variantNames(), QStringList{"exact"});
        QTRY_VERIFY_WITH_TIMEOUT(ui.get<QLineEdit>("number").isEnabled(), 60'000);
        press(Qt::Key_F12, {});
        typeAndEnter("96 - 32");
        press(Qt::Key_Period, Qt::ControlModifier);
        QCOMPARE(ui.variantNames(), (QStringList{"exact", "A", "B"}));
        press(Qt::Key_F12, {});
        QTest::keyClicks(QApplication::focusWidget(), "Few");
        ui.workbench().document().setNotes({}, "On the baseline.");

        ui.restart();
        ui.click("open thirds.lab.toml");
        ui.settle();
        QCOMPARE(ui.get<QWidget>("stepMarks").accessibleName(), "2 of 3 steps are done");
        QCOMPARE(ui.variantNames(), (QStringList{"exact", "A", "B"}));
        press(Qt::Key_F12, {});
        press(Qt::Key_End, {});
        typeAndEnter(" bits.", Qt::ControlModifier);
        QCOMPARE(feedback(1), "Kept. Compare it with this: Because.");
        ui.willPickFile(ui.path("mine.leeway"));
        ui.click("lab Hand In");
        QVERIFY(ui.window().files().saver().finish());
        const Exploration handedIn = loadExploration(ui.path("mine.leeway").toStdString()).value();
        QCOMPARE(handedIn.variants.size(), 3);
        QCOMPARE(handedIn.variants[0].notes, "On the baseline.");
        for (const char* part : {"Lab: Thirds\n3 of 3 steps are done.", "1. Round: done, with 1 of 1 hints",
                                 "32 (right, at try 2)", "96 - 32 (right, at try 1)", "Few bits. (not marked)"})
            LEEWAY_VERIFY_CONTAINS(QString::fromStdString(handedIn.notes), part);

        // An exploration that is opened meanwhile may be someone else's.
        ui.window().open(ui.path("mine.leeway").toStdString());
        ui.settle();
        ui.get<QPlainTextEdit>("written").setPlainText("Changed.");
        QCOMPARE(ui.workbench().document().exploration().notes, handedIn.notes);
        ui.click("lab Return");
        ui.settle();
        LEEWAY_VERIFY_CONTAINS(QString::fromStdString(ui.workbench().document().exploration().notes), "Changed.");
        ui.trigger("Close Lab");
        QVERIFY(!ui.get<QWidget>("Lab").isVisible());
    }
};

QTEST_MAIN(LabsStoryTest)
#include "labs_story_test.moc"
