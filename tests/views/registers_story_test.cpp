#include "core/sass/disassembler.h"
#include "tests/views/window_driver.h"
#include "views/code/cfg_panel.h"
#include "views/code/code_editor.h"
#include "views/common/wording.h"
#include "views/lifetimes/timeline.h"

#include <QAbstractButton>
#include <QRegularExpression>
#include <QTest>
#include <QTreeWidget>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

constexpr int patienceMs = 120'000;

const char* const source = R"(__device__ __noinline__ float twice(float v) { return v + v; }
__device__ float damped(float v) { return v * (1.5f - v); }
__global__ void k(float* out, const float* in, int n) {
    const float mu = in[threadIdx.x] * 0.25f;
    const float vol = in[threadIdx.x + 32] * 0.75f;
    float sum = 0;
#pragma unroll 1
    for (int i = 0; i < n; i++)
        sum += in[i] * mu + damped(in[i + 1] * vol);
    out[threadIdx.x] = twice(sum);
}
)";

const char* const workload = R"(format = 1
source = "k.cu"
buffers.in = {type = "f32", shape = [64], uniform = [0, 1]}
buffers.out = {type = "f32", shape = [32], output = true}
steps = [{kernel = "k", grid = [1], block = [32], args = ["out", "in", 8]}]
)";

} // namespace

class RegistersStoryTest : public QObject {
    Q_OBJECT

    [[nodiscard]] Timeline& timeline() const { return m_ui->get<Timeline>("timeline"); }
    [[nodiscard]] int rowOf(const QString& label) const {
        for (const int row : timeline().listedRows())
            if (timeline().timeline().rows[row].label == label)
                return row;
        return -1;
    }
    void clickRow(const QString& label, Qt::KeyboardModifiers keys = {}) const {
        timeline().setSelected({.siteId = "k." + label.section(' ', 0, 0).toStdString()});
        QTest::mouseClick(timeline().viewport(), Qt::LeftButton, keys, timeline().rowRect(rowOf(label)).center());
    }
    void showTab(const QString& name) const { m_ui->trigger(name); }
    void openKernel() {
        m_ui->restart();
        m_ui->write("k.cu", source);
        m_ui->write("k.toml", workload);
        m_ui->willPickFile(m_ui->path("k.toml"));
        m_ui->trigger("Open");
        m_ui->trigger("Registers Layout");
        QTRY_VERIFY_WITH_TIMEOUT(rowOf("mu") >= 0, patienceMs);
    }

    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() { m_ui = std::make_unique<WindowDriver>(); }
    void cleanupTestCase() { m_ui.reset(); }

    void mergesTwoVariablesInTheTimeline() {
        openKernel();
        const auto& merge = m_ui->get<QAbstractButton>("mergeMarked");
        clickRow("mu");
        QCOMPARE(m_ui->workbench().selection().current().siteId, "k.mu");
        QVERIFY(!merge.isEnabled());
        clickRow("vol", Qt::ControlModifier);
        m_ui->click("mergeMarked");
        QTRY_VERIFY_WITH_TIMEOUT(rowOf("mu + vol") >= 0, patienceMs);
        QCOMPARE(applyFlags(m_ui->workbench().plan()), "--apply merge:k.mu,k.vol:as=f16");
        QCOMPARE(timeline().timeline().rows[rowOf("mu + vol")].exact.size(), 2U);
        QCOMPARE(merge.text(), "Unmerge");

        if (sass::findDisassembler()) {
            showTab("SASS");
            m_ui->click("diffSass");
            const QString diff = m_ui->get<CodeEditor>("sassEditor").text();
            QVERIFY2(diff.contains(QRegularExpression(R"(\+ (F2FP|PRMT).*// (mu \+ vol|vol \+ mu))")),
                     qPrintable(diff));
        }
        m_ui->workbench().history().undo();
        QTRY_VERIFY_WITH_TIMEOUT(rowOf("mu") >= 0, patienceMs);
        QVERIFY(m_ui->workbench().plan().empty());
    }

    void mergesAsBf16WhatWouldOverflow() {
        WindowDriver ui;
        ui.write("k.cu", QString(source).replace("0.75f", "1e9f").toUtf8().constData());
        ui.write("k.toml", workload);
        ui.willPickFile(ui.path("k.toml"));
        ui.trigger("Open");
        ui.trigger("Registers Layout");
        auto& rows = ui.get<Timeline>("timeline");
        QTRY_VERIFY_WITH_TIMEOUT(!rows.listedRows().empty(), patienceMs);
        for (const int row : std::vector(rows.listedRows()))
            if (const QString label = rows.timeline().rows[row].label; label == "mu" || label == "vol")
                Q_EMIT rows.rowPicked(row, true);
        QTRY_COMPARE_WITH_TIMEOUT(ui.get<QAbstractButton>("mergeMarked").text(), "Merge as bf16", patienceMs);
        ui.click("mergeMarked");
        QCOMPARE(ui.workbench().plan().at(0).options.at(0).value, "bf16");
    }

    void reachesTheNextStepAndLoadsARival() {
        WindowDriver ui;
        ui.openSample("neurons");
        ui.trigger("Reach the Next Occupancy Step");
        auto& plans = ui.get<QTreeWidget>("plannerPlans");
        QTRY_VERIFY_WITH_TIMEOUT(plans.topLevelItemCount() > 0, 3 * patienceMs);
        QCOMPARE(ui.workbench().plan().at(0).technique, "merge");
        LEEWAY_VERIFY_CONTAINS(reading(ui.window(), "plannerAdvice"), "from 75 % to 100 % occupancy, with no spills");
        QVERIFY(ui.get<QTreeWidget>("plannerPruned").topLevelItemCount() > 0);

        plans.setCurrentItem(plans.findItems("launch bounds", Qt::MatchStartsWith).at(0));
        QCOMPARE(ui.workbench().plan().at(0).technique, "launch-bounds");
        ui.workbench().history().undo();
        LEEWAY_VERIFY_CONTAINS(plans.currentItem()->text(0), "merge ");
    }

    void listsWhoHoldsAPointOfTheCurve() {
        const TimelineData& data = timeline().timeline();
        const int inLoop = (data.loops.at(0).begin + data.loops.at(0).end) / 2;
        QTest::mouseClick(timeline().viewport(), Qt::LeftButton, {},
                          {qRound(timeline().xOf(inLoop)), timeline().curveRect().center().y()});
        QVERIFY(data.loops[0].begin <= timeline().point() && timeline().point() < data.loops[0].end);
        for (const char* name : {"mu", "vol", "sum"})
            QCOMPARE(data.rows[rowOf(name)].track.at(timeline().point()), 1);
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "lifetimesCaption"), "live");
    }

    void linksTheMachineCodeToSourceAndPtx() {
        if (!sass::findDisassembler())
            QSKIP("nvdisasm is not installed");
        showTab("SASS");
        auto& code = m_ui->get<CodeEditor>("sassEditor");
        QVERIFY(code.findText("0.75", false));
        QTest::keyClick(&code, Qt::Key_Return);
        QCOMPARE(m_ui->workbench().selection().current().lines.front().line, m_ui->lineOf("k.cu", "vol ="));
        LEEWAY_VERIFY_CONTAINS(code.text(code.litLines().at(0) - 1), "// vol");
        showTab("PTX");
        const auto& ptx = m_ui->get<CodeEditor>("ptxEditor");
        QCOMPARE(ptx.litLines().size(), 1U);
        LEEWAY_VERIFY_CONTAINS(ptx.text(ptx.litLines().front() - 1), "0f3F400000");

        showTab("CFG");
        const auto& graph = m_ui->get<CfgPanel>("CFG");
        QTRY_VERIFY_WITH_TIMEOUT(!graph.isEmpty(), patienceMs);
        QVERIFY(reading(m_ui->window(), "CFGCaption").startsWith("SASS"));
        QVERIFY(graph.functions().contains("calls twice") && graph.functions().contains("inlines damped"));
    }

    void showsThePtxWithoutNvdisasm() {
        qputenv("LEEWAY_NVDISASM", "");
        openKernel();
        LEEWAY_VERIFY_CONTAINS(reading(m_ui->window(), "lifetimesCaption"),
                               "live in the PTX (nvdisasm is not installed)");
        showTab("SASS");
        LEEWAY_VERIFY_CONTAINS(m_ui->get<Panel>("SASS").placeholder(), "nvdisasm is not installed");
        showTab("CFG");
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->get<Panel>("CFG").isEmpty(), patienceMs);
        QVERIFY(reading(m_ui->window(), "CFGCaption").startsWith("PTX"));
        QVERIFY(m_ui->get<CfgPanel>("CFG").functions().contains("calls twice"));
    }
};

QTEST_MAIN(RegistersStoryTest)
#include "registers_story_test.moc"
