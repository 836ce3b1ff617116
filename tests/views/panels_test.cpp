#include "tests/views/widgets.h"
#include "views/code/cfg_panel.h"
#include "views/common/picture_export.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/lifetimes/merging.h"
#include "views/lifetimes/timeline.h"
#include "views/output/output_panel.h"
#include "views/output/picture_view.h"
#include "views/plots/plot_panels.h"
#include "views/sites/choice_editor.h"
#include "views/state/document.h"
#include "views/state/results.h"
#include "views/variants/variants_model.h"
#include "views/window/main_window.h"

#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QComboBox>
#include <QSemaphore>
#include <QSignalSpy>
#include <QSpinBox>
#include <QTest>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

/// Element `i` is `i`, except where `changes` says otherwise.
Array ramp(const Shape& shape, const std::map<std::uint64_t, double>& changes = {}) {
    std::vector<float> values(elementCount(shape));
    std::iota(values.begin(), values.end(), 0.0F);
    for (const auto& [index, value] : changes)
        values[index] = static_cast<float>(value);
    return {ScalarType::F32, shape, Blob(std::string(reinterpret_cast<const char*>(values.data()), values.size() * 4))};
}

Variant variantOf(const std::string& site, double speedup, std::optional<double> error) {
    Variant variant{.name = site.empty() ? "exact" : ""};
    if (!site.empty())
        variant.plan = {{"precision", {site}, {}}};
    variant.figures = {
        .backend = "emulator", .device = "card", .time = {.ms = 1 / speedup}, .speedup = speedup, .error = error};
    variant.figures.kernels = {{.name = "k",
                                .resources = {.registers = 40},
                                .occupancy = {.fraction = 0.75},
                                .occupancySteps = {{32, 1}, {40, 0.75}, {255, 0.5}}}};
    return variant;
}

void showOutputs(Results& results, const Shape& shape, std::uint64_t worst, double value) {
    Variant exact = variantOf("", 1, 0);
    Variant variant = variantOf("x", 1, 0.5);
    exact.outputs["out"] = ramp(shape);
    variant.outputs["out"] = ramp(shape, {{worst, value}});
    variant.figures.outputs["out"] = {.error = 0.5, .metrics = {{Metric::Nrmse, 0.5}}, .worstElement = worst};
    results.show(std::make_shared<Variant>(exact), std::make_shared<Variant>(variant));
}

/// A chain of one-instruction blocks, each a line of its own that writes a register which the next one reads.
/// Every third block also skips the next, and blocks 1 and 2 are a loop.
KernelAnalysis chainOf(int length) {
    KernelAnalysis analysis{.name = "k", .loops = {{.header = 1, .blocks = {1, 2}, .source = {"k.cu", 2}}}};
    for (int index = 0; index < length; ++index) {
        analysis.instructions.push_back({index + 1, "add.f32", {{"k.cu", index + 1}}, 1 + index % 7});
        analysis.blocks.push_back({.begin = index, .end = index + 1});
        if (index + 1 == length)
            break;
        analysis.blocks.back().successors = {index + 1};
        if (index % 3 == 0 && index > 0 && index + 2 < length)
            analysis.blocks.back().successors.push_back(index + 2);
        analysis.registers.push_back({"%f" + std::to_string(index),
                                      KernelAnalysis::Register::Kind::Float,
                                      32,
                                      {{index, index + 1}},
                                      {index},
                                      {index + 1}});
    }
    analysis.blocks[2].successors.push_back(1);
    analysis.blocks[1].loop = analysis.blocks[2].loop = 0;
    return analysis;
}

/// The chain, with a variable `vN` in each register. `shared` has two that are in one register too.
SharedRegisters heldChain(int length, std::vector<int> shared = {}) {
    KernelRegisters kernel{.name = "k", .resources = {.registers = 40}, .ptx = {.analysis = chainOf(length)}};
    for (int index = 0; index + 1 < length; ++index) {
        const std::string name = 'v' + std::to_string(index);
        kernel.holders.push_back({.name = name, .site = name, .where = {"k.cu", index + 1}});
        kernel.ptx.tenures.push_back({"%f" + name, 1, true, {index}, {{index, index}}, {index}, {index + 1}});
    }
    if (!shared.empty())
        kernel.ptx.tenures.push_back({"%r1", 1, true, std::move(shared), {{0, length - 1}}});
    return std::make_shared<KernelRegisters>(std::move(kernel));
}

int rowOf(const Timeline& timeline, const QString& label) {
    const auto& rows = timeline.timeline().rows;
    return static_cast<int>(std::ranges::find(rows, label, &TimelineData::Row::label) - rows.begin());
}

void showChain(Results& results, int length) {
    auto exact = std::make_shared<Variant>(variantOf("", 1, 0));
    exact->analyses = std::make_shared<std::vector<KernelAnalysis>>(1, chainOf(length));
    results.show(exact, exact);
}

} // namespace

class PanelsTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;

private slots:
    void initTestCase() {
        keepSettingsIn(m_folder);
        prepareApplication();
    }

    void dropsTheAnswerOfATaskThatWasReplaced() {
        QSemaphore answered;
        QStringList answers;
        TaskThread thread;
        thread.start([&](const TaskThread::Context& context) {
            context.answer([&] { answers << "old"; });
            answered.release();
        });
        answered.acquire();
        thread.start([&](const TaskThread::Context& context) { context.answer([&] { answers << "new"; }); });
        QTRY_COMPARE(answers, QStringList{"new"});
    }

    void writesFiguresAndFlags() {
        QCOMPARE(timeText(0.0123), "12.3\u00a0µs");
        QCOMPARE(timeText(0.9999), "1\u00a0ms");
        QCOMPARE(percentText(12.5), "1250\u00a0%");
        QCOMPARE(rawText(ramp({1}, {{0, 0.1}}), 0), "0.1");
        QCOMPARE(applyFlags({{"register-cap", {"reduce<float, 256>"}, {{"max", "32"}}}}),
                 "--apply 'register-cap:reduce<float, 256>:max=32'");
        QCOMPARE(shellWord("it's"), R"('it'\''s')");
    }

    void buildsAnEditorFromATechniquesDescription() {
        const TechniqueInfo technique{
            .name = "new",
            .options = {{.key = "mode", .words = {"a", "b"}, .byDefault = "b"}, {.key = "n", .least = 2, .most = 9}}};
        using Options = std::vector<Choice::Option>;
        const Options start = startingOptions(technique, {.suggested = {{"n", "5"}}});
        QVERIFY(start == (Options{{"mode", "b"}, {"n", "5"}}));
        std::vector<Options> edits;
        ChoiceEditor editor(technique, [&](Options options) { edits.push_back(std::move(options)); });
        editor.setOptions(start);
        QTest::keyClick(&child<QSpinBox>(editor, "n"), Qt::Key_Up);
        QTest::keyClick(&child<QComboBox>(editor, "mode"), Qt::Key_Up);
        QVERIFY(edits == (std::vector<Options>{{{"mode", "b"}, {"n", "6"}}, {{"mode", "a"}, {"n", "6"}}}));
    }

    void listsEachPlanOnceAndLabelsItsFigures() {
        Document document;
        VariantsModel model(document);
        const QAbstractItemModelTester tester(&model);
        for (const Variant& variant : {variantOf("", 1, 0), variantOf("a", 2, 0.01), variantOf("b", 1.5, 0.02),
                                       variantOf("c", 3, {}), variantOf("a", 2, 0.015)})
            document.record(variant);
        QCOMPARE(model.rowCount(), 4);
        QCOMPARE(model.headerData(VariantsModel::Speedup, Qt::Horizontal, Qt::DisplayRole), "Speed-up\nmodelled");
        QCOMPARE(model.index(1, VariantsModel::Error).data(), "1.5\u00a0%");
        QCOMPARE(model.index(3, VariantsModel::Error).data(), "not finite");
        QVERIFY(!document.isOutdone(document.variants()[1]) && document.isOutdone(document.variants()[2]));

        const QSignalSpy refusals(&model, &VariantsModel::renameRefused);
        QVERIFY(!model.setData(model.index(1, 0), "exact", Qt::EditRole));
        QCOMPARE(refusals.at(0).at(0), "Another variant is named 'exact'.");
        QVERIFY(model.setData(model.index(1, 0), "=1+1", Qt::EditRole));
        LEEWAY_VERIFY_CONTAINS(model.asText(), "'=1+1\tcard\t0.5\t2\tmodelled\t0.015\temulated\tprecision:a\t");

        Variant measured = variantOf("b", 1.5, 0.02);
        measured.figures.backend = "cuda";
        measured.figures.time.basis = TimeBasis::Measured;
        document.record(measured);
        QCOMPARE(model.index(2, VariantsModel::Speedup).data(), "1.50× measured, card");
        QVERIFY(!document.isOutdone(document.variants()[2]));
        document.remove([&](const Plan& plan) { return plan == measured.plan; });
        QCOMPARE(model.rowCount(), 3);
    }

    void keepsOneBadPixelInSightAtEveryZoom() {
        const QRgb overlay = qRgb(1, 2, 3);
        const Pictures pictures =
            preparePictures(ramp({300, 500}), ramp({300, 500}, {{0, 8}, {149'999, NAN}}), 0, overlay);
        QCOMPARE(pictures.largestError, 8);
        QVERIFY(pictures.error.size() > 2);
        for (const QImage& level : pictures.error) {
            QCOMPARE(level.pixel(0, 0), qRgb(0xfc, 0xfd, 0xbf));
            QCOMPARE(level.pixel(level.rect().bottomRight()), overlay);
            QVERIFY(qGray(level.pixel(level.rect().center())) < 4);
        }
        QCOMPARE(pictures.variant.front().pixel(499, 299), overlay);
    }

    void jumpsToTheWorstElement_data() {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<bool>("picture");
        QTest::addColumn<QString>("readout");
        QTest::newRow("vector") << Shape{500} << false << "[203] exact 203 variant 200.5 error -2.5";
        QTest::newRow("columns") << Shape{100, 3} << false
                                 << "[67] exact 201 202 203 variant 201 202 200.5 error 0 0 -2.5";
        QTest::newRow("field") << Shape{20, 30, 1} << true << "[6][23][0] exact 203 variant 200.5 error -2.5";
        QTest::newRow("colour") << Shape{20, 30, 3} << true << "[2][7] exact 201 202 203 variant 201 202 200.5";
        QTest::newRow("slices") << Shape{2, 3, 6, 7} << true << "[1][1][5][0] exact 203 variant 200.5";
    }
    void jumpsToTheWorstElement() {
        QFETCH(Shape, shape);
        QFETCH(bool, picture);
        QFETCH(QString, readout);
        Results results;
        OutputPanel panel(results);
        panel.resize(600, 400);
        panel.show();
        showOutputs(results, shape, 203, 200.5);
        QCOMPARE(child<QWidget>(panel, "pictures").isVisible(), picture);
        QCOMPARE(reading(panel, "metrics"), "NRMSE 50 % NaN or inf 0 (emulated)");
        QTRY_VERIFY(!picture || child<PictureView>(panel, "pictures").pictures());
        child<QAbstractButton>(panel, "Worst").click();
        QTRY_VERIFY2(reading(panel, "readout").startsWith(readout), qPrintable(reading(panel, "readout")));
        QVERIFY(!panel.grab().isNull());
    }

    void flipsExactAndVariant() {
        Results results;
        OutputPanel panel(results);
        panel.resize(900, 300);
        panel.show();
        showOutputs(results, {5, 5}, 12, INFINITY);
        auto& view = child<PictureView>(panel, "pictures");
        QTRY_VERIFY(view.pictures());
        const auto isOverlay = [&](PictureView::Pane pane) {
            return view.grab().toImage().pixelColor(view.paneRect(pane).center()) == colours().nonFinite;
        };
        QVERIFY(!isOverlay(PictureView::ExactPane) && isOverlay(PictureView::VariantPane) &&
                isOverlay(PictureView::ErrorPane));
        child<QAbstractButton>(panel, "Flip").click();
        QVERIFY(isOverlay(PictureView::ExactPane) && !isOverlay(PictureView::VariantPane));
    }

    void scrollsALongTimelineToTheSelection() {
        Timeline timeline;
        timeline.resize(600, 300);
        timeline.show();
        timeline.setTimeline(prepareTimeline(heldChain(10'000), nullptr, Level::Best));
        QCOMPARE(timeline.timeline().loops.size(), 1U);
        timeline.setSelected({.lines = {{"k.cu", 9'001}}});
        const int row = rowOf(timeline, "v9000");
        QVERIFY(timeline.isLit(row) && !timeline.isLit(rowOf(timeline, "v8999")));
        QVERIFY(timeline.viewport()->rect().contains(timeline.rowRect(row)));
        const QSignalSpy picks(&timeline, &Timeline::rowPicked);
        QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, timeline.rowRect(rowOf(timeline, "v8998")).center());
        QCOMPARE(picks.at(0).at(0), rowOf(timeline, "v8998"));

        timeline.setPoint(1234);
        QCOMPARE(timeline.listedRows().front(), rowOf(timeline, "v1234"));
        QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {},
                          {8, timeline.rowRect(rowOf(timeline, "v1234")).center().y()});
        QCOMPARE(timeline.listedRows().at(1), rowOf(timeline, "%fv1234"));
        QVERIFY(!timeline.grab().isNull());
    }

    void givesVariablesThatShareAWordOneRowOverTheirTwo() {
        const TimelineData data = prepareTimeline(heldChain(6, {1, 3}), heldChain(6), Level::Best);
        const auto row = std::ranges::find(data.rows, "v1 + v3", &TimelineData::Row::label);
        QVERIFY(row != data.rows.end());
        QCOMPARE(row->exact.size(), 2U);
        QCOMPARE(row->track.at(0), 1);
        QCOMPARE(row->track.at(3), 2);
        QCOMPARE(data.roots.size(), 4U);
    }

    void linesUpTheLoopsOfTheTwoSides() {
        const auto looping = [](int before, int body, int after) {
            const int end = before + body;
            return KernelAnalysis{
                .instructions = std::vector<KernelAnalysis::Instruction>(end + after),
                .blocks = {{.end = before}, {.begin = before, .end = end}, {.begin = end, .end = end + after}},
                .loops = {{.header = 1, .blocks = {1}, .source = {"k.cu", 5}}}};
        };
        const Alignment alignment(looping(30, 40, 10), looping(10, 20, 10));
        QCOMPARE(alignment.toShown(10), 30);
        QCOMPARE(alignment.toShown(20), 50);
        QCOMPARE(alignment.toOther(75), 35);
    }

    void mergesOnlyWhatCanBePaired() {
        const auto site = [](const char* id, std::optional<std::string> declined = {}) {
            return SiteOffers{{.id = id, .type = "f32"}, {{"merge", std::move(declined)}}};
        };
        const Inventory inventory{
            .sites = {site("a"), site("b"), site("c"), site("d", "its address is taken")},
            .techniques = {{.name = "merge", .options = {{.key = "as", .byDefault = "f16"}}, .groupsSites = true}}};
        using Ids = std::vector<std::string>;
        LEEWAY_VERIFY_CONTAINS(whyNotMerge(inventory, Ids{"a"}), "two floating-point variables");
        QCOMPARE(whyNotMerge(inventory, Ids{"a", "d"}), "d cannot be merged: its address is taken.");
        const Plan merged = withMerge({{"precision", {"a"}, {}}}, inventory, Ids{"a", "b"});
        QCOMPARE(applyFlags(merged), "--apply merge:a,b:as=f16");
        QCOMPARE(applyFlags(withMerge(merged, inventory, Ids{"b", "c"}, "bf16")), "--apply merge:b,c:as=bf16");
    }

    void laysOutABigGraphInTheBackground() {
        Results results;
        Selection selection;
        CfgPanel panel(results, selection);
        panel.show();
        showChain(results, 600);
        QCOMPARE(panel.placeholder(), "Laying out 600 blocks…");
        QTRY_VERIFY_WITH_TIMEOUT(!panel.isEmpty(), 120'000);
        selection.select({.lines = {{"k.cu", 500}}});
        QCOMPARE(panel.litBlocks(), std::vector{499});
        showChain(results, 2'001);
        QCOMPARE(panel.placeholder(), "This kernel has 2,001 blocks, and the graph shows at most 2,000 blocks.");
    }

    void drawsTheLongestOfManyLongEdgesAsStubs() {
        constexpr int last = 799;
        std::vector<GraphEdge> edges;
        for (int node = 0; node + 1 < last; ++node)
            edges.insert(edges.end(), {{node, node + 1}, {node, last}});
        const GraphLayout layout = layOutGraph(std::vector(last + 1, QSizeF(100, 40)), edges).value();
        QVERIFY(layout.edges[1].isStub && !layout.edges[0].isStub && !layout.edges.back().isStub);
        for (int node = 1; node < last; ++node)
            QVERIFY(layout.nodes[node].top() > layout.nodes[node - 1].bottom());
    }

    void exportsPictures() {
        Results results;
        OccupancyPanel panel(results);
        panel.resize(500, 300);
        panel.show();
        showChain(results, 4);
        const auto exported = [&](const QString& name) {
            const Result<void> written = exportPicture(panel, m_folder.filePath(name).toStdString());
            QFile file(m_folder.filePath(name));
            return written && file.open(QIODevice::ReadOnly) ? file.readAll()
                                                             : QByteArray(written.error().message.c_str());
        };
        QCOMPARE(QImage::fromData(exported("plot.png")).size(), panel.pictureSize() * 2);
        QVERIFY(exported("plot.svg").contains("registers per thread"));
        QVERIFY(exported("plot.pdf").startsWith("%PDF"));
        QCOMPARE(exported("plot.bmp"), "a picture's name must end in .png, .svg or .pdf");
    }
};

QTEST_MAIN(PanelsTest)
#include "panels_test.moc"
