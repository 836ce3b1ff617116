#include "tests/views/window_driver.h"
#include "views/gallery/gallery_dialog.h"
#include "views/output/picture_view.h"
#include "views/sites/pattern_preview.h"

#include <QAction>
#include <QApplication>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>
#include <QTest>

#include <cmath>

using namespace leeway;
using namespace leeway::testing;
using namespace leeway::views;

namespace {

constexpr int height = 9;
constexpr int width = 13;

const char* const rampSource = R"(__global__ void ramp(float* picture, int width, int height) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float level = 1 + 2 * y + x;
    if (x < width && y < height) picture[y * width + x] = level;
}
__global__ void squares(float* line, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) line[i] = i * i;
})";

const char* const rampWorkload = R"(format = 1
source = "ramp.cu"
steps = [{kernel = "ramp", grid = [1, 3], block = [16, 4], args = ["picture", 13, 9]},
         {kernel = "squares", grid = [2], block = [32], args = ["vector", 51]}]
[buffers]
picture = {type = "f32", shape = [9, 13], output = true}
vector = {type = "f32", shape = [51], output = true}
)";

/// The NRMSE of the ramp when each of `count` elements is off by `by`.
double rampError(int count, double by) {
    double squares = 0;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            squares += std::pow(1 + 2 * y + x, 2);
    return std::sqrt(count * by * by / squares);
}

} // namespace

/// The tests share one open workload, and each starts with the empty plan.
class PerforationStoryTest : public QObject {
    Q_OBJECT

    [[nodiscard]] QString planText() const { return m_ui->get<QPlainTextEdit>("planText").toPlainText(); }
    [[nodiscard]] QWidget& editor() const {
        return child<QWidget>(m_ui->get<QWidget>("picture"), "perforate-output options");
    }
    [[nodiscard]] GalleryTile& tile(const QString& name) const { return m_ui->get<GalleryTile>(name); }
    [[nodiscard]] QString caption() const { return m_ui->get<QLabel>("galleryCaption").text(); }
    void retype(QWidget& holder, const QString& key, const QString& text) const {
        child<QLineEdit>(holder, key).selectAll();
        QTest::keyClicks(&child<QLineEdit>(holder, key), text);
    }
    void waitForGallery() const {
        QVERIFY(QTest::qWaitFor([this] { return !m_ui->get<QWidget>("stopGallery").isVisible(); }, 300'000));
    }
    void expectPreview(const std::function<bool(int, int)>& keeps) const {
        const PatternCorner& corner = child<PatternPreview>(editor(), "patternPreview").corner();
        QVERIFY(corner.rows > 4 && corner.columns > 4);
        for (int at = 0; at < corner.rows * corner.columns; ++at)
            QCOMPARE(bool(corner.kept[at]), keeps(at / corner.columns, at % corner.columns));
    }

    QTemporaryDir m_settings;
    std::unique_ptr<WindowDriver> m_ui;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        prepareApplication();
        qputenv("LEEWAY_NVDISASM", "");
        m_ui = std::make_unique<WindowDriver>();
        m_ui->write("ramp.cu", rampSource);
        m_ui->write("ramp.toml", rampWorkload);
        // Opened while jobs are held, it uses no cache, so later jobs can be held too.
        m_ui->backend().hold = true;
        m_ui->window().open(m_ui->path("ramp.toml").toStdString());
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->backend().held > 0, 300'000);
        m_ui->backend().hold = false;
        m_ui->settle();
    }
    void cleanup() {
        m_ui->backend().hold = false;
        m_ui->get<QDialog>("gallery").reject();
        m_ui->workbench().changePlan({}, "Clear Plan");
        m_ui->settle();
    }
    void cleanupTestCase() { m_ui.reset(); }

    void thePreviewFollowsTheTypingAndErrorsStayInPlace() {
        m_ui->toggle("picture", "perforate-output");
        expectPreview([](int y, int) { return y % 2 == 0; });
        QCOMPARE(child<QLabel>(editor(), "keptShare").text().left(10), "keeps 55.6"); // 5 rows of 9
        QVERIFY(!child<QWidget>(editor(), "keep").isVisible());
        m_ui->choose(editor(), "scheme", "custom");
        const QString applied = planText();
        const auto& error = child<QLabel>(editor(), "optionError");

        for (const auto& [key, text, fault] : {std::tuple{"keep", "i0 % (2", "'keep'"},
                                               {"keep", "i2 == 0", "names axis 2"},
                                               {"keep", "i0 > 99", "keeps no element"},
                                               {"axes", "<b>", "not '<b>'"}}) {
            retype(editor(), key, text);
            QTest::keyClick(&child<QLineEdit>(editor(), key), Qt::Key_Return);
            QVERIFY(error.isVisible());
            LEEWAY_VERIFY_CONTAINS(error.text(), fault);
            QCOMPARE(planText(), applied);
            editor().actions().front()->trigger(); // Escape
            QVERIFY(!error.isVisible());
        }

        retype(editor(), "keep", "i1 % 3 == 0 || i0 == 2");
        expectPreview([](int y, int x) { return x % 3 == 0 || y == 2; });
        QCOMPARE(planText(), applied);
        QTest::keyClick(&child<QLineEdit>(editor(), "keep"), Qt::Key_Return);
        LEEWAY_VERIFY_CONTAINS(planText(), "keep=i1 % 3 == 0 || i0 == 2");
        m_ui->settle();
        m_ui->trigger("Undo");
        QCOMPARE(planText(), applied);
        m_ui->choose(editor(), "scheme", "rows");
    }

    void theMaskLiesOnTheElementsThatWereFilledIn() {
        QVERIFY(!m_ui->get<QAction>("Perforation Mask").isEnabled());
        m_ui->toggle("picture", "perforate-output");
        m_ui->choose(editor(), "scheme", "checkerboard");
        m_ui->settle();
        m_ui->trigger("Perforation Mask");
        const auto& view = m_ui->get<PictureView>("pictures");
        QTRY_VERIFY(view.pictures() && !view.pictures()->mask.empty());
        for (int y = 0; y < height; ++y)
            for (int x = 0; x < width; ++x)
                QCOMPARE(qAlpha(view.pictures()->mask.front().pixel(x, y)) > 0, (x + y) % 2 == 1);
        const auto& legend = m_ui->get<QLabel>("maskLegend");
        QVERIFY(legend.isVisible());
        LEEWAY_VERIFY_CONTAINS(legend.text(), "49.6"); // 58 of 117

        m_ui->choose(m_ui->window(), "outputPicker", "vector");
        QVERIFY(!legend.isVisible() && !m_ui->get<QAction>("Perforation Mask").isEnabled());
        m_ui->choose(m_ui->window(), "outputPicker", "picture");
        m_ui->click("Mask");
        QTRY_VERIFY(view.pictures()->mask.empty());
        QVERIFY(!legend.isVisible());
    }

    void theGalleryFillsStopsAndApplies() {
        const QStringList listed = m_ui->variantNames();
        m_ui->workbench().selection().select({.siteId = "picture"});
        m_ui->trigger("Perforation Gallery");
        QTRY_VERIFY_WITH_TIMEOUT(tile("columns nearest").tried(), 300'000);
        m_ui->backend().hold = true;
        const int held = m_ui->backend().held;
        QTRY_VERIFY_WITH_TIMEOUT(m_ui->backend().held > held, 300'000);
        m_ui->click("stopGallery");
        m_ui->settle();
        QVERIFY(!tile("custom none").tried());
        LEEWAY_VERIFY_CONTAINS(caption(), " of 20 done");
        m_ui->backend().hold = false;
        m_ui->click("stopGallery");
        waitForGallery();
        QCOMPARE(m_ui->variantNames(), listed);

        const auto errorOf = [&](const QString& name) { return *tile(name).tried()->variant->figures.error; };
        QVERIFY(std::abs(errorOf("rows nearest") - rampError(4 * width, 2)) < 1e-6);
        QVERIFY(std::abs(errorOf("columns nearest") - rampError(6 * height, 1)) < 1e-6);
        QCOMPARE(errorOf("rows linear"), 0.0);
        QCOMPARE(tile("rows nearest").tried()->thumbnails.at("picture").largestError, 2.0);
        LEEWAY_VERIFY_CONTAINS(tile("rows nearest").accessibleDescription(), "emulated");
        LEEWAY_VERIFY_CONTAINS(tile("rows nearest").accessibleDescription(), "modelled");

        const QImage values = tile("rows nearest").grab().toImage();
        m_ui->click("galleryError");
        QVERIFY(tile("rows nearest").grab().toImage() != values);
        QVERIFY(m_ui->get<QWidget>("errorRamp").isVisible());

        m_ui->click("columns stencil");
        m_ui->settle();
        LEEWAY_VERIFY_CONTAINS(planText(), "perforate-output:picture:scheme=columns:k=2:axes=(0,1):fill=stencil");
        QCOMPARE(*m_ui->workbench().results().variant()->figures.error, errorOf("columns stencil"));
        m_ui->click("skip linear");
        QVERIFY(tile("skip linear").isChecked() && !tile("columns stencil").isChecked());
        m_ui->trigger("Undo");
        QVERIFY(tile("columns stencil").isChecked());
        m_ui->click("columns stencil");
        QCOMPARE(planText(), "");
    }

    void aLineHasOneRegularSchemeAndOtherChoicesStay() {
        m_ui->toggle("ramp.level", "precision");
        m_ui->toggle("vector", "perforate-output");
        m_ui->settle(); // The new editor is laid out.
        m_ui->backend().hold = true;
        m_ui->click("openGallery");
        auto& gallery = m_ui->get<QWidget>("gallery");
        QCOMPARE(m_ui->get<GalleryGrid>("galleryGrid").tiles().size(), 8U);
        QVERIFY(tile("regular nearest").isChecked());
        LEEWAY_VERIFY_CONTAINS(caption(), "1 other choice");

        retype(gallery, "axes", "(1)");
        QTest::keyClick(&child<QLineEdit>(gallery, "axes"), Qt::Key_Return);
        LEEWAY_VERIFY_CONTAINS(m_ui->get<QLabel>("galleryFault").text(), "names axis 1");
        QVERIFY(gallery.isVisible() && !tile("regular nearest").isEnabled());
        retype(gallery, "axes", "(0)");
        retype(gallery, "keep", "i0 == 0");
        QTest::keyClick(&child<QLineEdit>(gallery, "keep"), Qt::Key_Return);
        m_ui->backend().hold = false;
        waitForGallery();
        QVERIFY(!tile("custom linear").isEnabled());
        LEEWAY_VERIFY_CONTAINS(tile("custom linear").accessibleDescription(), "cannot be filled");
        // The mean of (i - 1)² and (i + 1)² is i² + 1.
        QCOMPARE(tile("regular linear").tried()->thumbnails.at("vector").largestError, 1.0);
        m_ui->click("regular linear");
        LEEWAY_VERIFY_CONTAINS(planText(), "precision:ramp.level");
    }
};

QTEST_MAIN(PerforationStoryTest)
#include "perforation_story_test.moc"
