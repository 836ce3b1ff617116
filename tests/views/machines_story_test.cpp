// Choosing another machine in the window, with a real sshd and a real Slurm.

#include "app/wiring/wiring.h"
#include "tests/remote/servers/slurm_cluster.h"
#include "tests/remote/servers/ssh_server.h"
#include "tests/remote/small_workload.h"
#include "tests/views/widgets.h"
#include "views/remote/remembered.h"
#include "views/window/main_window.h"

#include <QComboBox>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>

namespace leeway::testing {

class MachinesStory : public QObject {
    Q_OBJECT

    static constexpr int patienceMs = 300'000;

    void start(const std::filesystem::path& file, const std::string& backend = "emulator") {
        const auto make = [](const views::Target& target, const Control& control) {
            return makeEnvironment({.backend = target.backend,
                                    .device = target.device,
                                    .slurm = views::rememberedSlurm().value_or(SlurmOptions{})},
                                   control);
        };
        m_window = std::make_unique<views::MainWindow>(views::WindowSetup{make, {"emulator"}, {backend}, {}});
        m_window->show();
        m_window->open(file);
        settle();
    }

    void settle() const {
        if (!QTest::qWaitFor([&] { return !m_window->workbench().isBusy(); }, patienceMs))
            throw std::runtime_error("the window is still at work");
    }

    [[nodiscard]] QComboBox& picker() const { return child<QComboBox>(*m_window, "backendPicker"); }

    void pick(const QString& item) const {
        if (picker().findText(item) < 0)
            throw std::runtime_error("the picker has no " + item.toStdString());
        picker().setCurrentText(item);
        emit picker().activated(picker().currentIndex());
    }

    [[nodiscard]] const Figures& figures() const { return m_window->workbench().results().exact()->figures; }

    QTemporaryDir m_settings;
    std::unique_ptr<Lab> m_lab;
    std::unique_ptr<views::MainWindow> m_window;

private slots:
    void initTestCase() {
        keepSettingsIn(m_settings);
        views::prepareApplication();
    }

    void init() { m_lab = std::make_unique<Lab>(); }

    void cleanup() {
        m_window.reset();
        m_lab.reset();
    }

    void aServerIsTriedInPlaceAndRemembered() {
        const SshServer server(*m_lab);
        const std::filesystem::path workload = writeSmallWorkload(m_lab->folder());
        start(workload);
        pick("GPU Server…");
        auto& dialog = child<QDialog>(*m_window, "serverDialog");
        const auto connectTo = [&](const QString& address) {
            child<QComboBox>(dialog, "serverAddress").setCurrentText(address);
            dialog.accept();
            settle();
        };
        connectTo("-oProxyCommand=x");
        LEEWAY_VERIFY_CONTAINS(reading(dialog, "machineState"), "is not a host name");
        QCOMPARE(server.connections(), 0);
        connectTo("nobody@ada");
        LEEWAY_VERIFY_CONTAINS(reading(dialog, "machineState"), "ssh-copy-id");
        QVERIFY(dialog.isVisible() && views::rememberedServers().isEmpty());
        connectTo("ada");
        QVERIFY(!dialog.isVisible());
        QCOMPARE(picker().currentText(), "ssh://ada");
        QCOMPARE(figures().time.basis, TimeBasis::Measured);

        start(workload);
        const std::shared_ptr<void> card = m_lab->holdCard();
        pick("ssh://ada");
        QTRY_COMPARE_WITH_TIMEOUT(reading(*m_window, "stage"), "waiting for the card…", patienceMs);
        pick("emulator");
        settle();
        QCOMPARE(figures().backend, "emulator");
    }

    void slurmIsSetUpAndCancelGoesBack() {
        const SlurmCluster cluster(*m_lab);
        start(writeSmallWorkload(m_lab->folder()));
        pick("Slurm Cluster…");
        auto& dialog = child<QDialog>(*m_window, "slurmDialog");
        child<QLineEdit>(dialog, "slurmFolder").setText((m_lab->folder() / "shared").c_str());
        child<QLineEdit>(dialog, "slurmPartition").setText("typo");
        dialog.accept();
        settle();
        LEEWAY_VERIFY_CONTAINS(reading(dialog, "machineState"), "invalid partition specified: typo");
        child<QLineEdit>(dialog, "slurmPartition").setText("lab");
        child<QPlainTextEdit>(dialog, "slurmOthers").setPlainText(" --time=9 \n\n");
        dialog.accept();
        settle();
        QVERIFY(!dialog.isVisible());
        QCOMPARE(figures().backend, "slurm");
        QCOMPARE(cluster.tasks("%P %l", "all"), "lab 9:00\n");
        const std::filesystem::path saved = m_lab->folder() / "saved.leeway";
        QVERIFY(addToExploration(saved, m_window->workbench().document().exploration()));

        pick("emulator");
        pick("Slurm Cluster…");
        QCOMPARE(child<QLineEdit>(dialog, "slurmPartition").text(), "lab");
        child<QLineEdit>(dialog, "slurmPartition").setText("closed");
        child<QComboBox>(dialog, "slurmNodes").setCurrentText("GPU: measured");
        dialog.accept();
        QTRY_VERIFY_WITH_TIMEOUT(reading(dialog, "machineState").contains("Slurm's queue"), patienceMs);
        dialog.reject();
        settle();
        QCOMPARE(picker().currentText(), "emulator");
        QCOMPARE(views::rememberedSlurm()->partition, "lab");
        await("the jobs to be cancelled", [&] { return cluster.tasks("%i").empty(); });

        // Opening a file submits nothing, wherever its figures were made.
        start(saved, "auto");
        QCOMPARE(picker().currentText(), "emulator");
    }
};

} // namespace leeway::testing

QTEST_MAIN(leeway::testing::MachinesStory)
#include "machines_story_test.moc"
