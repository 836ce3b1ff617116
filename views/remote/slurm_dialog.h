#pragma once

#include "core/remote/slurm_options.h"
#include "views/remote/machine_dialog.h"

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QSpinBox;

namespace leeway::views {

/// Asks for the options of the slurm backend. The program reads them with `rememberedSlurm`.
class SlurmDialog : public MachineDialog {
public:
    SlurmDialog(Workbench& workbench, QWidget& parent);

private:
    void load() override;
    Result<Target> prepare(const Target& before) override;
    void conclude(bool isKept) override;

    QComboBox* m_nodes;
    QLineEdit* m_partition;
    QLineEdit* m_account;
    QSpinBox* m_tasks;
    QLineEdit* m_folder;
    QPlainTextEdit* m_others;
    std::optional<SlurmOptions> m_saved;
};

} // namespace leeway::views
