#include "tests/views/widgets.h"
#include "views/code/cfg_panel.h"
#include "views/common/picture_export.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/lifetimes/register_origins.h"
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
        document.remove(measured.plan);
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
        const KernelFigures kernel = variantOf("", 1, 0).figures.kernels.front();
        timeline.setTimeline(
            prepareTimeline(std::make_shared<KernelAnalysis>(chainOf(10'000)), kernel, {}, RowOrder::FirstWrite));
        QCOMPARE(timeline.timeline().peak, 7);
        QCOMPARE(timeline.timeline().nextStep->maxRegisters, 32);
        QCOMPARE(timeline.timeline().loops.size(), 1U);
        timeline.setSelected({.lines = {{"k.cu", 9'001}}});
        QVERIFY(timeline.isLit(9'000) && !timeline.isLit(8'999));
        const QSignalSpy picks(&timeline, &Timeline::rowPicked);
        QVERIFY(timeline.viewport()->rect().contains(timeline.rowRect(9'000)));
        QTest::mouseClick(timeline.viewport(), Qt::LeftButton, {}, timeline.rowRect(9'002).center());
        QCOMPARE(picks.at(0).at(0), 9'002);
    }

    void namesRegistersAfterTheAssignmentThatFillsThem() {
        const Inventory inventory{
            .sites = {{{.id = "p", .writes = {{"k.cu", 1}}}, {}}, {{.id = "sum", .writes = {{"k.cu", 2}}}, {}}}};
        using Kind = KernelAnalysis::Register::Kind;
        const KernelAnalysis analysis{.instructions = {{1, "mov.f32 %f1, 0f00000000;", {{"k.cu", 1}}},
                                                       {2, "add.s32 %r1, %r1, 1;", {{"k.cu", 2}}},
                                                       {3, "add.f32 %f2, %f1, %f1;", {{"k.cu", 2}}},
                                                       {4, "mov.f32 %f1, %f2;", {{"k.cu", 1}}}},
                                      .registers = {{"%f1", Kind::Float, 32, {}, {0, 3}, {2}},
                                                    {"%r1", Kind::Integer, 32, {}, {1}, {1}},
                                                    {"%f2", Kind::Float, 32, {}, {2}, {3}}}};
        QStringList labels;
        for (const RegisterOrigin& origin : originsOfRegisters(inventory, analysis))
            labels << QString::number(origin.where.line) + (origin.variable ? qs(origin.variable->id) : "");
        QCOMPARE(labels, (QStringList{"2sum", "2", "2sum"}));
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
