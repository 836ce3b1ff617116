#include "core/explore/keeping/recovery.h"
#include "core/support/process.h"
#include "tests/keeping/kept.h"
#include "tests/views/window_driver.h"
#include "views/code/code_editor.h"
#include "views/editing/edits.h"
#include "views/window/file_commands.h"
#include "views/workload/workload_dialog.h"

#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace fs = std::filesystem;

/// Each test starts with a small workload on disk, and a window that autosaves.
class KeepingStory : public QObject {
    Q_OBJECT

    static constexpr int patienceMs = 300'000;

    [[nodiscard]] fs::path pathOf(const QString& name) const { return m_ui->path(name).toStdString(); }
    [[nodiscard]] Document& document() const { return m_ui->workbench().document(); }
    [[nodiscard]] static Plan planOf(const std::string& choice) { return {parseChoice(choice).value()}; }

    void open(const QString& name, const Plan& plan = {}) {
        m_ui->window().open(pathOf(name), {}, plan);
        m_ui->settle();
    }

    void openAndSave() {
        open("lab/mean.toml", planOf("perforate-loop:loop@3"));
        m_ui->willPickFile(m_ui->path("x.leeway"));
        m_ui->trigger("Save");
    }

    /// Whether an autosave holds what `holds` looks for.
    [[nodiscard]] bool isAutosaved(const std::function<bool(const Exploration&, const std::string&)>& holds) const {
        std::error_code ignored;
        return std::ranges::any_of(fs::directory_iterator(pathOf("state/leeway/recovery"), ignored),
                                   [&](const fs::path& each) {
                                       const Result<std::string> about = readFile(each / "about");
                                       const Result<Exploration> work = loadExploration(each / "work.leeway");
                                       return about && work && holds(*work, *about);
                                   });
    }

    [[nodiscard]] bool isTypedTextAutosaved() const {
        return isAutosaved(
            [](auto&, const std::string& about) { return about.find("only typed") != std::string::npos; });
    }

    [[nodiscard]] bool isNothingAutosaved() const { return fs::is_empty(pathOf("state/leeway/recovery")); }

    void restartAndRecover() {
        m_ui->restart();
        QTRY_VERIFY(m_ui->notice("recovery").contains("unsaved work"));
        m_ui->click("Recover");
        QTRY_VERIFY(m_ui->workbench().hasFile());
        m_ui->settle();
    }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        prepareApplication();
        qputenv("LEEWAY_NVDISASM", "");
    }

    void init() {
        m_ui = std::make_unique<WindowDriver>();
        m_ui->write("lab/in.csv", "1,2,3,10\n");
        m_ui->write("lab/mean.cu", R"(__global__ void mean(float* out, const float* in) {
    float sum = 0;
    for (int i = 0; i < 4; i++) sum += in[i];
    *out = sum / 4;
})");
        m_ui->write("lab/mean.toml", R"(format = 1
source = "mean.cu"
buffers.in = {type = "f32", file = "in.csv"}
buffers.out = {type = "f32", shape = [1], output = true}
steps = [{kernel = "mean", grid = [1], block = [1], args = ["out", "in"]}]
)");
        m_ui->autosaveIn(pathOf("state/leeway"));
    }

    void cleanup() { m_ui.reset(); }

    void recoversTheWorkOfAKilledProgramAndNotOfALiveOne() {
        const std::string state = pathOf("state");
        fs::create_directories(state);
        std::optional program =
            must(ChildProcess::start({"env", "XDG_STATE_HOME=" + state, "XDG_CONFIG_HOME=" + state, "TMPDIR=" + state,
                                      programFolder() / "leeway-gui", pathOf("lab/mean.toml"), "--backend", "emulator",
                                      "--apply", "perforate-loop:loop@3"}));
        QTRY_VERIFY_WITH_TIMEOUT(isAutosaved([](const Exploration& work, auto&) { return work.variants.size() == 2; }),
                                 patienceMs);
        QVERIFY(abandonedWorkIn(pathOf("state/leeway")).empty());
        program.reset(); // By SIGKILL.

        restartAndRecover();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
        QCOMPARE(document().variants()[1].figures.error, 0.5);
        QVERIFY(m_ui->window().isWindowModified() && !m_ui->workbench().hasUnsavedWorkload());

        m_ui->willPickFile(m_ui->path("x.leeway"));
        m_ui->trigger("Save");
        QTRY_VERIFY_WITH_TIMEOUT(isNothingAutosaved(), patienceMs);
    }

    void recoversNotesAndAnEditedWorkloadAndStillMergesThem() {
        openAndSave();
        const std::string applied = document().exploration().workloadText + "# applied\n";
        m_ui->workbench().applyWorkload(applied, pathOf("lab/mean.toml"), false);
        m_ui->settle();
        document().setNotes({}, "do not lose me");
        m_ui->get<WorkloadDialog>("workloadDialog").edit(applied + "# only typed\n");
        QTRY_VERIFY_WITH_TIMEOUT(isTypedTextAutosaved(), patienceMs);

        restartAndRecover();
        QCOMPARE(document().exploration().workloadText, applied);
        QCOMPARE(document().variants()[0].notes, "do not lose me");
        QVERIFY(m_ui->workbench().hasUnsavedWorkload());
        QCOMPARE(m_ui->get<WorkloadDialog>("workloadDialog").editedText(), applied + "# only typed\n");
        m_ui->trigger("Save");
        QCOMPARE(loadExploration(pathOf("x.leeway")).value().variants[0].notes, "do not lose me");
    }

    void recoversAnEditOfTheSourceThatWasTriedAndOneOnlyTyped() {
        open("lab/mean.toml");
        const SourceFile original = document().exploration().sources.front();
        const SourceFile tried{original.name, original.text + "\n// tried"};
        Edits::of(m_ui->workbench()).type(original, tried.text);
        Edits::of(m_ui->workbench()).tryTyped();
        m_ui->settle();
        Edits::of(m_ui->workbench()).type(tried, tried.text + ", only typed");
        QTRY_VERIFY_WITH_TIMEOUT(isTypedTextAutosaved(), patienceMs);

        restartAndRecover();
        QVERIFY(document().exploration().sources.front() == tried);
        QVERIFY(m_ui->get<CodeEditor>("sourceEditor").text().endsWith("// tried, only typed"));
        QTRY_COMPARE(m_ui->notice("disk"), "");
        QCOMPARE(m_ui->read("lab/mean.cu").toStdString(), original.text);
        m_ui->click("saveEdit");
        QVERIFY(m_ui->read("lab/mean.cu").endsWith("// tried, only typed"));
    }

    void aChangeOnDiskLeavesNotesAndATriedEditUnsaved() {
        const auto changeData = [this](const QString& values) {
            m_ui->write("lab/in.csv", values);
            const std::string hash = contentHash(values.toStdString());
            QTRY_VERIFY_WITH_TIMEOUT(
                document().exploration().dataHashes == (std::map{std::pair{std::string("in.csv"), hash}}), patienceMs);
            m_ui->settle();
        };
        open("lab/mean.toml");
        document().setNotes("only notes");
        changeData("4,4,4,4\n");
        QVERIFY(document().isModified());

        document().setNotes("");
        const SourceFile original = document().exploration().sources.front();
        Edits::of(m_ui->workbench()).type(original, original.text + "\n// tried");
        Edits::of(m_ui->workbench()).tryTyped();
        m_ui->settle();
        changeData("5,5,5,5\n");
        QVERIFY(document().isModified() && document().exploration().sources.front().text.ends_with("// tried"));
    }

    void variantsOutliveAWorkloadThatNamesABrokenOrMissingSource() {
        open("lab/mean.toml", planOf("perforate-loop:loop@3"));
        const QString source = m_ui->read("lab/mean.cu");
        const QString broken = QString(source).replace("sum / 4", "oops / 4");
        m_ui->write("lab/copy.cu", broken);
        m_ui->replaceIn("lab/mean.toml", "mean.cu", "cpoy.cu");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->notice("error").contains("cpoy.cu"), patienceMs);
        m_ui->replaceIn("lab/mean.toml", "cpoy.cu", "copy.cu");
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->notice("error").contains("oops"), patienceMs);

        Edits::of(m_ui->workbench()).type({"copy.cu", broken.toStdString()}, source.toStdString());
        QVERIFY(Edits::of(m_ui->workbench()).save("copy.cu"));
        m_ui->settle();
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A"}));
        QVERIFY(!isOutdated(document().variants()[1]));
    }

    void followsNewDataOnDiskAndEmbedsThat() {
        openAndSave();
        m_ui->trigger("Embed Data");
        m_ui->write("lab/in.csv", "4,4,4,4\n");
        QTRY_VERIFY_WITH_TIMEOUT(document().variants()[1].figures.error == 0, patienceMs);
        m_ui->settle();
        m_ui->trigger("Save");
        QVERIFY(loadExploration(pathOf("x.leeway")).value().embeddedData.value().at("in.csv").text() == "4,4,4,4\n");
    }

    void saysWhenAutosaveFailsAndLeavesNothingOfWorkThatIsDiscarded() {
        m_ui->write("state", "a file where the folder should be");
        open("lab/mean.toml", planOf("perforate-loop:loop@3"));
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->notice("autosave").contains("a crash would lose"), patienceMs);
        QVERIFY(QFile::remove(m_ui->path("state")));
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->notice("autosave"), "", patienceMs);
        QVERIFY(!isNothingAutosaved());

        m_ui->willAnswer(QMessageBox::Discard);
        QVERIFY(m_ui->window().close());
        m_ui->restart();
        QVERIFY(isNothingAutosaved());
    }

    void mergesWhatOthersSavedOrAsks() {
        openAndSave();
        Exploration theirs = loadExploration(pathOf("x.leeway")).value();
        theirs.variants.push_back(listedVariant("theirs", "sum", "from the other window"));
        QVERIFY(saveExploration(pathOf("x.leeway"), theirs));
        document().setNotes({}, "mine");
        m_ui->trigger("Save");
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "Added: theirs.");
        QCOMPARE(m_ui->variantNames(), (QStringList{"exact", "A", "theirs"}));
        QVERIFY(!m_ui->window().isWindowModified());

        theirs.sources[0].text += "// theirs";
        QVERIFY(saveExploration(pathOf("x.leeway"), theirs));
        m_ui->trigger("Save");
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "cannot be merged");
        QVERIFY(loadExploration(pathOf("x.leeway")).value().sources == theirs.sources);
        m_ui->click("Replace Theirs");
        QVERIFY(m_ui->window().files().saver().finish());
        QCOMPARE(loadExploration(pathOf("x.leeway")).value().variants[0].notes, "mine");
    }

    void workDoneWhileSavingIsStillUnsavedAndAFullDiskKeepsTheWindowOpen() {
        openAndSave();
        const std::string wordy(1 << 19, '\n');
        QVERIFY(m_ui->window().files().save());
        document().setNotes({}, wordy);
        QVERIFY(m_ui->window().files().saver().finish());
        QVERIFY(document().isModified() && document().variants()[0].notes == wordy);
        {
            const FileSizeLimit limit(200'000);
            m_ui->willAnswer(QMessageBox::Save);
            QVERIFY(!m_ui->window().close());
            LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "the disk is full");
        }
        m_ui->click("Try Again");
        QVERIFY(m_ui->window().files().saver().finish());
        QVERIFY(loadExploration(pathOf("x.leeway")).value().variants[0].notes == wordy);
    }

    void handsInOneFileAndAReport() {
        openAndSave();
        m_ui->trigger("Embed Data");
        m_ui->trigger("Save");
        fs::remove_all(pathOf("lab"));

        m_ui->restart();
        open("x.leeway");
        QCOMPARE(m_ui->workbench().results().variant()->outputs.at("out").at(0), 2);
        m_ui->trigger("Embed Data");
        LEEWAY_VERIFY_CONTAINS(m_ui->notice("file"), "the only copy here of in.csv");
        document().setNotes({}, "my conclusion");
        m_ui->trigger("Save");
        QCOMPARE(loadExploration(pathOf("x.leeway")).value().embeddedData.value().size(), 1U);

        m_ui->willPickFile(m_ui->path("x.html"));
        m_ui->trigger("Export Report");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->notice("report"), "Wrote x.html.", patienceMs);
        QVERIFY(m_ui->read("x.html").contains("my conclusion") && m_ui->read("x.html").contains("class=\"output\""));
        QCOMPARE(m_ui->notice("disk"), "");
    }
};

QTEST_MAIN(KeepingStory)
#include "keeping_story_test.moc"
