#include "views/remote/slurm_dialog.h"

#include "views/common/wording.h"
#include "views/remote/remembered.h"

#include <QComboBox>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace leeway::views {

namespace {

enum NodeKind { CpuNodes, GpuNodes };

QLineEdit* lineNamed(const char* name, const QString& placeholder) {
    auto* line = new QLineEdit;
    line->setObjectName(name);
    line->setPlaceholderText(placeholder);
    return line;
}

} // namespace

SlurmDialog::SlurmDialog(Workbench& workbench, QWidget& parent)
    : MachineDialog(workbench, parent,
                    "Runs, searches and fault campaigns go to the cluster as job arrays. This computer must have "
                    "sbatch, and share a folder with the nodes.",
                    "Use Slurm"),
      m_nodes(new QComboBox), m_partition(lineNamed("slurmPartition", "the cluster's default")),
      m_account(lineNamed("slurmAccount", "your default")), m_tasks(new QSpinBox),
      m_folder(lineNamed("slurmFolder", "~/.cache/leeway-slurm")), m_others(new QPlainTextEdit) {
    setObjectName("slurmDialog");
    setWindowTitle("Run on a Slurm Cluster");
    m_nodes->setObjectName("slurmNodes");
    m_nodes->addItems({"CPU: emulated, with modelled times", "GPU: measured"});
    m_tasks->setObjectName("slurmTasks");
    m_tasks->setRange(1, SlurmOptions::mostTasks);
    m_tasks->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Fixed);
    m_tasks->setToolTip("The most array tasks that run or wait at once");
    m_others->setObjectName("slurmOthers");
    m_others->setPlaceholderText("One on each line, such as time=30 or mem=8G");
    m_others->setToolTip("Options of sbatch, by their long names");
    m_others->setTabChangesFocus(true);
    m_others->setFixedHeight(fontMetrics().lineSpacing() * 5);
    m_others->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    form().addRow("&Nodes", m_nodes);
    form().addRow("&Partition", m_partition);
    form().addRow("&Account", m_account);
    form().addRow("Most &tasks", m_tasks);
    form().addRow("Shared &folder", m_folder);
    form().addRow("&Other options", m_others);
}

void SlurmDialog::load() {
    m_saved = rememberedSlurm();
    const SlurmOptions options = m_saved.value_or(SlurmOptions{});
    m_nodes->setCurrentIndex(options.wantsGpus() ? GpuNodes : CpuNodes);
    m_partition->setText(qs(options.partition));
    m_account->setText(qs(options.account));
    m_tasks->setValue(options.tasks);
    m_folder->setText(pathText(options.folder));
    m_others->clear();
    for (const std::string& other : options.others)
        m_others->appendPlainText(qs(other));
}

Result<Target> SlurmDialog::prepare(const Target& before) {
    QString folder = m_folder->text().trimmed();
    if (folder == "~" || folder.startsWith("~/"))
        folder.replace(0, 1, QDir::homePath());
    if (!folder.isEmpty() && QDir::isRelativePath(folder))
        return badInput({}, "the shared folder must start with / or ~/");
    SlurmOptions options{.onGpus = m_nodes->currentIndex() == GpuNodes,
                         .partition = m_partition->text().trimmed().toStdString(),
                         .account = m_account->text().trimmed().toStdString(),
                         .folder = folder.toStdString(),
                         .tasks = m_tasks->value()};
    for (const QString& line : m_others->toPlainText().split('\n'))
        if (!line.trimmed().isEmpty())
            options.others.push_back(line.trimmed().toStdString());
    LEEWAY_TRY(options.sbatchFlags());
    if (options.wantsGpus() && !options.onGpus)
        return badInput({}, "one of the other options asks for a GPU", "choose GPU nodes, or take it out");
    rememberSlurm(options);
    return Target{"slurm", options.onGpus ? "" : before.device};
}

void SlurmDialog::conclude(bool isKept) {
    if (!isKept)
        rememberSlurm(m_saved);
}

} // namespace leeway::views
