#include "tests/explore/made_up.h"
#include "tests/views/widgets.h"
#include "views/code/cfg_panel.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/picture_export.h"
#include "views/model_plots/model_plots.h"
#include "views/performance/limits_panel.h"
#include "views/performance/memory_panel.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/state/selection.h"
#include "views/variants/variants_model.h"
#include "views/window/main_window.h"

#include <QComboBox>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

QString plain(const QString& richText) {
    return QTextDocumentFragment::fromHtml(richText).toPlainText().simplified();
}

/// Twice as fast as the exact kernel, with three times the warps and half the DRAM reads.
Variant improved() {
    LaunchPerformance launch = madeUpLaunch(Bound::DramBandwidth);
    launch.ms /= 2;
    launch.transit.warps = 48;
    launch.memory.dramReadBytes /= 2;
    launch.memory.l2.hitRate = 0.7;
    launch.memory.l2.misses.compulsory = 0.3;
    return madeUpVariant({launch}, "x", 2);
}

} // namespace

class ModelViewsTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;
    std::unique_ptr<Results> m_results;

    void showIn(Panel& panel, const Variant& exact, const Variant& variant) {
        panel.resize(480, 340);
        panel.show();
        m_results->show(std::make_shared<Variant>(exact), std::make_shared<Variant>(variant));
    }
    void showIn(Panel& panel) { showIn(panel, madeUpVariant({madeUpLaunch(Bound::Latency)}), improved()); }

    /// All the text of its exported picture.
    QString drawnIn(Panel& panel) {
        QApplication::processEvents();
        QFile file(m_folder.filePath("picture.svg"));
        if (!exportPicture(panel, file.fileName().toStdString()) || !file.open(QIODevice::ReadOnly))
            return {};
        return QString(file.readAll()).replace(QRegularExpression("<[^>]*>"), " ").simplified();
    }

private slots:
    void initTestCase() {
        keepSettingsIn(m_folder);
        prepareApplication();
    }
    void init() { m_results = std::make_unique<Results>(); }

    void declaresNoWinnerInsideTheBand() {
        Document document;
        const VariantsModel model(document);
        const std::vector launches{madeUpLaunch(Bound::Latency)};
        for (const auto& [site, speedup] : {std::pair{"", 1.0}, {"a", 1.05}, {"b", 0.97}, {"c", 0.8}})
            document.record(madeUpVariant(launches, site, speedup));
        QCOMPARE(model.index(1, VariantsModel::Speedup).data(), "1.05× unclear");
        QCOMPARE(model.index(3, VariantsModel::Speedup).data().toString().simplified(), "0.80× ±10 %");
        QVERIFY(!document.isOutdone(document.variants()[2]) && document.isOutdone(document.variants()[3]));
        QCOMPARE(plain(speedupAndVerdict(document.variants()[1])), "speed-up 1.05× ±10 %: no clear difference");
    }

    void putsAMeasurementFirstAndInventsNoBand() {
        Figures figures = improved().figures;
        QCOMPARE(plain(timeAndEnergy(figures)), "500 µs ±20 %, 150 mJ ±25 % (modelled, card)");
        figures.time = {.ms = 0.4, .basis = TimeBasis::Measured};
        QCOMPARE(plain(timeAndEnergy(figures)),
                 "400 µs (measured, card; modelled 500 µs ±20 %), 150 mJ ±25 % (modelled)");
        figures.measuredJoules = 0.1;
        QCOMPARE(plain(timeAndEnergy(figures)), "400 µs, 100 mJ (measured, card; modelled 500 µs ±20 %)");
        QCOMPARE(plain(timeAndEnergy({.device = "card", .time = {.ms = 2}})), "2 ms (modelled, card, no error band)");
    }

    void explainsEveryLimit() {
        for (int bound = 0; bound <= static_cast<int>(Bound::LaunchOverhead); ++bound)
            QVERIFY(!explain(static_cast<Bound>(bound)).isEmpty());
    }

    void saysWhatLimitsThePickedLaunch() {
        Selection selection;
        const Inventory inventory = madeUpInventory({"swizzle"});
        LimitsPanel panel(*m_results, selection, inventory);
        std::vector launches{madeUpLaunch(Bound::BankConflicts), madeUpLaunch(Bound::Fp64),
                             madeUpLaunch(Bound::Spills)};
        launches[1].shape = {"other", {1}, {32}};
        launches[1].launches = 20;
        launches[2].shape.grid = {7};
        showIn(panel, madeUpVariant(launches), madeUpVariant(launches));
        auto& picker = child<QComboBox>(panel, "launchPicker");
        QCOMPARE(picker.currentText().simplified(), "other, 1 block of 32 · 20 × 100 µs · 50 % of the run");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "fp64 arithmetic 90 % instruction issue 40 %");

        QTest::keyClick(&picker, Qt::Key_Down);
        QCOMPARE(m_results->kernel(), "k");
        LEEWAY_VERIFY_CONTAINS(reading(panel, "sentence"), "k is limited by spills");
        QTest::keyClick(&picker, Qt::Key_Home);
        LEEWAY_VERIFY_CONTAINS(reading(panel, "sentence"), "passes); swizzle on k.tile could help. (modelled)");
        LEEWAY_VERIFY_CONTAINS(child<QLabel>(panel, "sentence").text(), "<a href='#1'>k.tile</a>");
        emit child<QLabel>(panel, "sentence").linkActivated("#1");
        QCOMPARE(selection.current().siteId, "k.tile");
    }

    void drawsTheMemoryHierarchy() {
        MemoryPanel panel(*m_results);
        showIn(panel);
        const QString drawn = drawnIn(panel);
        for (const char* part : {"L1 128 KiB hit rate 50 %", "hit rate 38 % → 70 %", "DRAM 4 TB/s", "6 M conflicts",
                                 "read 200 MB → 100 MB written 100 MB", "first use 45 % 30 % capacity 5 % –"})
            LEEWAY_VERIFY_CONTAINS(drawn, part);
        LEEWAY_VERIFY_CONTAINS(reading(panel, "MemoryCaption"), "(modelled; time ±20 %)");
    }

    void saysWhetherMoreWarpsWouldHelp() {
        TransitPanel panel(*m_results);
        showIn(panel);
        LEEWAY_VERIFY_CONTAINS(reading(panel, "TransitCaption"),
                               "would not help. An SM has 48, and it takes 40 to keep memory busy.");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "supply demand exact variant");
        m_results->setSide(Results::Side::Exact);
        LEEWAY_VERIFY_CONTAINS(reading(panel, "TransitCaption"), "would help. An SM has 16, and it takes 40");
    }

    void placesTheLaunchUnderItsRoofs() {
        RooflinePanel panel(*m_results);
        showIn(panel);
        // 6e8 operations in 50 µs, on 200 MB.
        LEEWAY_VERIFY_CONTAINS(reading(panel, "RooflineCaption"),
                               "12 Top/s, 20 % of the fp32 roof, at an intensity of 3 ");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "DRAM 3 TB/s L2 6 TB/s");
    }

    void marksTheCachesOnTheReuseDistances() {
        ReusePanel panel(*m_results);
        showIn(panel);
        // One of L1's 20 million sectors is reused after 128 to 256 KiB.
        LEEWAY_VERIFY_CONTAINS(reading(panel, "ReuseCaption"), "5 % of L1's reads and 0 % of L2's");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "L1 holds 128 KiB L2 holds 32 MiB");
    }

    void monitorsTheCardAndEachSm() {
        MonitorPanel panel(*m_results);
        showIn(panel);
        QCOMPARE(reading(panel, "MonitorCaption"),
                 "power 300 W: static 100, cores 120, caches 30, DRAM 50 (modelled ±25 %)");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "instructions per cycle, mean SM");
        panel.resize(370, 340);
        QVERIFY(drawnIn(panel).contains(QRegularExpression("instructions per[^(]*… hit rate")));
        auto& scope = child<QComboBox>(panel, "monitorScope");
        QTest::keyClick(&scope, Qt::Key_Down);
        QVERIFY(!drawnIn(panel).contains("power (W)"));
        QTest::mouseClick(&child<QWidget>(panel, "MonitorPlot"), Qt::LeftButton, {}, {200, 60});
        QCOMPARE(scope.currentText(), "SM 1");
        LEEWAY_VERIFY_CONTAINS(drawnIn(panel), "power (W)");
    }

    void countsTheRunsOfEachBlock() {
        Selection selection;
        CfgPanel panel(*m_results, selection);
        showIn(panel);
        QTRY_VERIFY(!panel.isEmpty());
        QCOMPARE(panel.countsOf(1), "1 M warp runs · 80 % of the time");
        QCOMPARE(panel.countsOf(2), "never runs");
    }

    void saysWhyAViewIsEmpty() {
        RooflinePanel panel(*m_results);
        LaunchPerformance copying = madeUpLaunch(Bound::DramBandwidth);
        copying.roofline.operations = 0;
        Variant variant = madeUpVariant({copying});
        showIn(panel, variant, variant);
        LEEWAY_VERIFY_CONTAINS(panel.placeholder(), "does no arithmetic");
        m_results->setKernel("other");
        QCOMPARE(panel.placeholder(), "other is never launched at the size that is timed.");
        variant.performance.reset();
        showIn(panel, variant, variant);
        QVERIFY(panel.isEmpty());
        LEEWAY_VERIFY_CONTAINS(panel.placeholder(), "The model has no figures");
    }
};

QTEST_MAIN(ModelViewsTest)
#include "model_views_test.moc"
