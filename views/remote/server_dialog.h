#pragma once

#include "views/remote/machine_dialog.h"

class QComboBox;

namespace leeway::views {

/// Asks for a GPU server's address, and remembers those that work.
class ServerDialog : public MachineDialog {
public:
    ServerDialog(Workbench& workbench, QWidget& parent);

private:
    void load() override;
    Result<Target> prepare(const Target& before) override;
    void conclude(bool isKept) override;
    [[nodiscard]] QString typedBackend() const;

    QComboBox* m_address;
    QString m_tried;
};

} // namespace leeway::views
