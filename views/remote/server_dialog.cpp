#include "views/remote/server_dialog.h"

#include "core/remote/ssh_address.h"
#include "views/common/wording.h"
#include "views/remote/remembered.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>

namespace leeway::views {

ServerDialog::ServerDialog(Workbench& workbench, QWidget& parent)
    : MachineDialog(workbench, parent,
                    "Kernels run and are timed on the server's card, in turn with other people's. The server needs "
                    "only NVIDIA's driver, and ssh must reach it without asking for a password.",
                    "Connect"),
      m_address(new QComboBox) {
    setObjectName("serverDialog");
    setWindowTitle("Run on a GPU Server");
    m_address->setObjectName("serverAddress");
    m_address->setEditable(true);
    m_address->setInsertPolicy(QComboBox::NoInsert);
    m_address->setCompleter(nullptr);
    m_address->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_address->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    m_address->lineEdit()->setPlaceholderText("user@host:port, or a Host of ~/.ssh/config");
    m_address->setToolTip(plainTip("[USER@]HOST[:PORT][/FOLDER]. The folder is where Leeway keeps its files on the "
                                   "server, by default ~/.cache."));
    form().addRow("&Server", m_address);

    QPushButton* forget = buttons().addButton("&Forget", QDialogButtonBox::ResetRole);
    forget->setObjectName("forgetServer");
    forget->setToolTip("Takes this server off the list");
    forget->setEnabled(false);
    connect(m_address, &QComboBox::currentTextChanged, forget,
            [this, forget] { forget->setEnabled(rememberedServers().contains(typedBackend())); });
    connect(forget, &QPushButton::clicked, this, [this] {
        forgetServer(typedBackend());
        load();
    });
}

void ServerDialog::load() {
    m_address->clear();
    for (const QString& backend : rememberedServers())
        m_address->addItem(backend.mid(SshAddress::scheme.size()));
    m_address->lineEdit()->selectAll();
}

QString ServerDialog::typedBackend() const {
    const QString typed = m_address->currentText().trimmed();
    return typed.startsWith(qs(SshAddress::scheme)) ? typed : qs(SshAddress::scheme) + typed;
}

Result<Target> ServerDialog::prepare(const Target&) {
    m_tried = qs(LEEWAY_TRY(SshAddress::parse(typedBackend().toStdString())).text());
    return Target{.backend = m_tried.toStdString()};
}

void ServerDialog::conclude(bool isKept) {
    if (isKept)
        rememberServer(m_tried);
}

} // namespace leeway::views
