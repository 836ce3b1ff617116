#include "tests/views/window_driver.h"
#include "views/code/code_editor.h"
#include "views/common/panel.h"
#include "views/common/wording.h"
#include "views/output/picture_view.h"
#include "views/window/workspace.h"

#include <QApplication>
#include <QDockWidget>
#include <QDropEvent>
#include <QLineEdit>
#include <QMenuBar>
#include <QMimeData>
#include <QPlainTextEdit>
#include <QSaveFile>
#include <QTest>
#include <QTreeWidget>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

constexpr int patienceMs = 120'000;

// With a byte that is no UTF-8, and Windows' line ends.
const QByteArray source = "// caf\xe9\r\n"
                          "__global__ void k(float* out, const float* in, int n) {\r\n"
                          "    float sum = 0;\r\n"
                          "    for (int i = 0; i < n; i++)\r\n"
                          "        sum += in[threadIdx.x + i];\r\n"
                          "    out[threadIdx.x] = sum;\r\n"
                          "}\r\n";

const char* const workload = R"(format = 1
source = "k.cu"
buffers.in = {type = "f32", shape = [128], expr = "i"}
buffers.out = {type = "f32", shape = [8, 8], output = true}
steps = [{kernel = "k", grid = [1], block = [64], args = ["out", "in", 4]}]
)";

void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
}

void listShortcuts(const QList<QAction*>& actions, QStringList& keys) {
    for (const QAction* action : actions) {
        for (const QKeySequence& key : action->shortcuts())
            keys << key.toString();
        if (action->menu() != nullptr)
            listShortcuts(action->menu()->actions(), keys);
    }
}

} // namespace

/// The window as a whole: layouts, keys, drops, edits of the source, notes and comparisons.
class DeskStoryTest : public QObject {
    Q_OBJECT

    void writeSource(const QByteArray& bytes) const {
        // As editors do it: a new file takes the old one's place.
        QSaveFile file(m_ui->path("own/k.cu"));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() && file.commit());
    }
    [[nodiscard]] QByteArray sourceOnDisk() const {
        QFile file(m_ui->path("own/k.cu"));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : "";
    }
    void open() const {
        m_ui->window().open(m_ui->path("own/k.toml").toStdString());
        m_ui->settle();
    }
    void apply(const QString& site, const QString& technique) const {
        m_ui->toggle(site, technique);
        m_ui->settle();
    }
    [[nodiscard]] const std::vector<Variant>& listed() const { return m_ui->workbench().document().variants(); }
    [[nodiscard]] CodeEditor& editor() const { return m_ui->get<CodeEditor>("sourceEditor"); }
    /// 0 + 1 + 2 + 3 in the source as it starts. NaN while there is none.
    [[nodiscard]] double firstExactSum() const {
        const SharedVariant& exact = m_ui->workbench().results().exact();
        return exact && !exact->outputs.empty() ? exact->outputs.at("out").at(0) : NAN;
    }
    void drop(const QStringList& paths) const {
        QList<QUrl> urls;
        for (const QString& path : paths)
            urls << QUrl::fromLocalFile(m_ui->path(path));
        QMimeData data;
        data.setUrls(urls);
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_ui->window(), &enter);
        QDropEvent fall({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
        QApplication::sendEvent(&m_ui->window(), &fall);
    }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        prepareApplication();
    }
    void init() {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->write("own/k.toml", workload);
        writeSource(source);
    }
    void cleanup() { m_ui.reset(); }

    void everyLayoutFitsALaptopAndSpreadsOnALargeScreen() {
        open();
        for (const Layout& layout : layouts()) {
            m_ui->trigger(layout.name + QString(" Layout"));
            m_ui->settle();
            QVERIFY2(m_ui->window().minimumSizeHint().boundedTo({1366, 680}) == m_ui->window().minimumSizeHint(),
                     layout.name);
        }
        m_ui->trigger("Approximate Layout");
        const auto panelsOnShow = [&] {
            return std::ranges::count_if(std::array{"Source", "Patch", "PTX", "Output", "Histogram", "Occupancy",
                                                    "Time", "Trade-off", "Lifetimes"},
                                         [&](const char* name) { return m_ui->get<Panel>(name).isVisible(); });
        };
        QCOMPARE(panelsOnShow(), 3);
        m_ui->window().resize(3840, 2160);
        QTRY_VERIFY(panelsOnShow() >= 8);
        m_ui->window().resize(1366, 768);
        QTRY_COMPARE(panelsOnShow(), 3);
        QCOMPARE(m_ui->window().size(), QSize(1366, 768));
    }

    void needsNoMouse() {
        QStringList keys;
        listShortcuts(m_ui->window().menuBar()->actions(), keys);
        QCOMPARE(keys.removeDuplicates(), 0);
        QCOMPARE(QApplication::focusWidget()->objectName(), "open Open…");
        open();
        press(Qt::Key_K, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "sum");
        press(Qt::Key_Down);
        QCOMPARE(m_ui->workbench().selection().current().siteId, "k.sum");
        press(Qt::Key_Space);
        m_ui->settle();
        QCOMPARE(applyFlags(m_ui->workbench().plan()), "--apply precision:k.sum:to=f16:math=wide");
        press(Qt::Key_Tab);
        QCOMPARE(QApplication::focusWidget()->objectName(), "merge");

        QStringList visited;
        for (int panel = 0; panel < 3; ++panel) {
            press(Qt::Key_Tab, Qt::ControlModifier);
            visited << QApplication::focusWidget()->objectName();
        }
        QCOMPARE(visited, (QStringList{"variantsTable", "sourceEditor", "pictures"}));

        press(Qt::Key_P, Qt::ControlModifier | Qt::ShiftModifier);
        auto& words = m_ui->get<QLineEdit>("commandWords");
        QTest::keyClicks(&words, "plan clear");
        QTest::keyClick(&words, Qt::Key_Return);
        QTRY_VERIFY(m_ui->workbench().plan().empty());
    }

    void filtersSitesByTechnique() {
        open();
        auto& filter = m_ui->get<QLineEdit>("siteFilter");
        const auto isShown = [&](const char* name) { return m_ui->get<QWidget>(name).isVisible(); };
        filter.setText("precision");
        QVERIFY(isShown("k.sum") && !isShown("noSiteMatches"));
        filter.setText("tensor-core");
        QVERIFY(!isShown("k.sum") && isShown("noSiteMatches"));

        // The loop's first toggle is precision.
        filter.setText("perforate-l");
        QTest::keyClick(&filter, Qt::Key_Return);
        QCOMPARE(QApplication::focusWidget()->objectName(), "perforate-loop");
    }

    void fillsTheMarginWhereverKeysScroll() {
        CodeEditor code("code", CodeEditor::Language::Plain);
        code.showText(QString("x\n").repeated(299) + 'x');
        code.showPressure({{1, 3}, {300, 7}}, 8);
        code.show();
        QVERIFY(QTest::qWaitForWindowExposed(&code));
        QTest::keyClick(&code, Qt::Key_End, Qt::ControlModifier);
        QTRY_VERIFY(code.markersAtLine(299) != 0);
    }

    void opensWhatIsDropped() {
        drop({"scene/harbour.png"});
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("drop"), "harbour.png: this is nothing that Leeway opens");
        drop({"own/k.toml", "blur/blur.toml"});
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("drop"), "2 .toml files");
        drop({"own"});
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 6, patienceMs);
    }

    void editsInPlaceAndKeepsTheFilesBytes() {
        open();
        apply("loop@4", "perforate-loop");
        m_ui->workbench().document().setNotes(listed().back().plan, "mine");
        m_ui->trigger("Edit Source");
        editor().setCursorPosition(2, 18);
        press(Qt::Key_Return);
        // F, W, M and 0 are keys of the window too.
        QTest::keyClicks(&editor(), "sum = 10.0f; // wm");
        const QByteArray edited = QByteArray(source).replace("= 0;\r\n", "= 0;\r\n    sum = 10.0f; // wm\r\n");
        press(Qt::Key_Return, Qt::ControlModifier);
        m_ui->settle();
        QCOMPARE(firstExactSum(), 16);
        QCOMPARE(sourceOnDisk(), source);
        QCOMPARE(listed().back().plan.front().sites.front(), "loop@5");
        QVERIFY(listed().size() == 2 && listed().back().notes == "mine" && !isOutdated(listed().back()));
        QCOMPARE(m_ui->notice("disk"), "");

        press(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(sourceOnDisk(), edited);
        m_ui->settle();

        QTest::keyClicks(&editor(), " more");
        writeSource(source);
        QTRY_VERIFY(m_ui->notice("disk").contains("k.cu"));
        press(Qt::Key_S, Qt::ControlModifier);
        LEEWAY_VERIFY_CONTAINS(m_ui->get<QLabel>("editState").text(), "not the text that this edit began from");
        QCOMPARE(sourceOnDisk(), source);
        LEEWAY_VERIFY_CONTAINS(editor().text(), "wm more");
        m_ui->willAnswer(QMessageBox::Cancel);
        QVERIFY(!m_ui->window().close());
    }

    void followsAnotherEditorThroughAMistake() {
        open();
        apply("loop@4", "perforate-loop");
        writeSource("\r\n" + QByteArray(source).replace("= 0;", "= nought;"));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->notice("error").contains("k.cu:4"), patienceMs);
        QTRY_COMPARE(m_ui->get<QLabel>("stage").text(), "Failed; the figures are from before the edit");
        writeSource("\r\n\r\n" + QByteArray(source).replace("= 0;", "= 1;"));
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 7, patienceMs);
        m_ui->settle();
        QCOMPARE(m_ui->workbench().plan().front().sites.front(), "loop@6");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));

        writeSource(QByteArray(source).replace("    for (int i = 0; i < n; i++)\r\n", "").replace("+ i]", "+ 2]"));
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 2, patienceMs);
        m_ui->settle();
        QVERIFY(m_ui->workbench().plan().empty());
        QVERIFY(isStale(listed().back()) && !listed().back().patch.empty());

        writeSource(source);
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 6, patienceMs);
        m_ui->settle();
        QCOMPARE(listed().back().plan.front().sites.front(), "loop@4");
        QVERIFY(listed().size() == 2 && !isOutdated(listed().back()));
    }

    void keepsChoicesThroughAFileThatIsEmptyForAMoment() {
        open();
        apply("loop@4", "perforate-loop");
        QVERIFY(QFile::resize(m_ui->path("own/k.cu"), 0));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->notice("error").contains("no kernel"), patienceMs);
        writeSource("\r\n" + source);
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 6, patienceMs);
        m_ui->settle();
        QVERIFY(!m_ui->workbench().plan().empty());
        QCOMPARE(m_ui->workbench().plan().front().sites.front(), "loop@5");
        QVERIFY(listed().size() == 2 && !isOutdated(listed().back()));
    }

    void opensOnceTheSourceIsMended() {
        writeSource(QByteArray(source).replace("= 0;", "= nought;"));
        m_ui->window().open(m_ui->path("own/k.toml").toStdString());
        m_ui->settle(true);
        writeSource(source);
        QTRY_COMPARE_WITH_TIMEOUT(firstExactSum(), 6, patienceMs);
    }

    void undoesNotesAndNames() {
        open();
        apply("k.sum", "precision");
        QTest::keyClicks(&m_ui->get<QPlainTextEdit>("notes"), "good");
        QAbstractItemModel& names = *m_ui->get<QTreeView>("variantsTable").model();
        QVERIFY(names.setData(names.index(1, 0), "half"));
        m_ui->trigger("Notes");
        QTest::keyClicks(QApplication::focusWidget(), "all");
        QCOMPARE(m_ui->workbench().document().exploration().notes, "all");
        m_ui->trigger("Undo");
        QCOMPARE(m_ui->get<QPlainTextEdit>("explorationNotes").toPlainText(), "");
        m_ui->trigger("Undo");
        QVERIFY(listed().back().name == "A" && listed().back().notes == "good");
        m_ui->trigger("Undo");
        QCOMPARE(listed().back().notes, "");
        m_ui->trigger("Redo");
        QCOMPARE(m_ui->get<QPlainTextEdit>("notes").toPlainText(), "good");
    }

    void comparesTheLastTwoVariants() {
        open();
        for (const char* choice :
             {"perforate-loop:loop@4:scheme=head:rescale=false", "perforate-loop:loop@4:scheme=tail:rescale=false"}) {
            m_ui->workbench().changePlan({*parseChoice(choice)}, "Toggle");
            m_ui->settle();
        }
        m_ui->trigger("Compare Variants");
        const auto& dialog = m_ui->get<QWidget>("compareDialog");
        const auto& table = child<QTreeWidget>(dialog, "comparedFigures");
        QCOMPARE(table.headerItem()->text(1) + table.headerItem()->text(2), "AB");
        QCOMPARE(table.findItems("perforate-loop:loop@4", Qt::MatchExactly).value(0)->text(3), "changed");
        // One adds t + 2 and t + 3, and the other t and t + 1.
        const auto& view = child<PictureView>(dialog, "pictures");
        QTRY_VERIFY_WITH_TIMEOUT(view.pictures(), patienceMs);
        QCOMPARE(view.pictures()->largestError, 4);
        QCOMPARE(view.pictures()->exactValues.at(0), 5);
        m_ui->click("swapVariants");
        QTRY_COMPARE_WITH_TIMEOUT(view.pictures()->exactValues.at(0), 1, patienceMs);
        LEEWAY_VERIFY_CONTAINS(child<CodeEditor>(dialog, "compareEditor").text(), "+++ b/k.cu");
    }
};

QTEST_MAIN(DeskStoryTest)
#include "desk_story_test.moc"
