#include "views/window/target_pickers.h"

#include "core/model/card_file.h"
#include "views/common/wording.h"
#include "views/remote/remembered.h"
#include "views/remote/server_dialog.h"
#include "views/remote/slurm_dialog.h"
#include "views/state/workbench.h"

#include <QAbstractItemView>
#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>

namespace leeway::views {

TargetPickers::TargetPickers(Workbench& workbench, const std::vector<std::string>& backends)
    : m_workbench(workbench), m_localBackends(backends), m_backend(new QComboBox), m_card(new QComboBox) {
    m_backend->setObjectName("backendPicker");
    m_backend->setToolTip(plainTip("Where kernels run. The emulator needs no GPU and models the time; cuda measures it "
                                   "on this computer's GPU. A server or a cluster can do the work too."));
    m_backend->setPlaceholderText("auto");
    // As wide as the backend in use, and not as the longest server's address.
    m_backend->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_backend->setIconSize({0, 0});
    for (const auto& [name, dialog] :
         {std::pair<QString, MachineDialog*>{"GPU Ser&ver", new ServerDialog(workbench, *this)},
          {"Slurm &Cluster", new SlurmDialog(workbench, *this)}}) {
        QAction* action = addAction("Use a " + name + "…", dialog, &MachineDialog::setUp);
        action->setIconText(QString(name).remove('&') + "…");
        connect(dialog, &QDialog::finished, this, &TargetPickers::listBackends);
    }
    m_card->setObjectName("cardPicker");
    m_card->setToolTip(plainTip(
        "The card to compile for and to model. Your own card files, such as those of leeway calibrate, come first."));
    m_card->setPlaceholderText("default");
    for (const std::string& name : userCardNames())
        m_card->addItem(qs(asCardName(name)));
    if (m_card->count() > 0)
        m_card->insertSeparator(m_card->count());
    for (const Card& card : knownCards())
        if (m_card->findText(qs(card.name)) < 0)
            m_card->addItem(qs(card.name));

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(6, 0, 6, 0);
    for (const auto& [title, picker] : {std::pair{"Backend", m_backend}, {" Card", m_card}}) {
        auto* label = new QLabel(title);
        label->setForegroundRole(QPalette::PlaceholderText);
        picker->setAccessibleName(title);
        picker->setFocusPolicy(Qt::TabFocus);
        layout->addWidget(label);
        layout->addWidget(picker);
    }
    connect(m_backend, &QComboBox::activated, this, &TargetPickers::pickBackend);
    connect(m_card, &QComboBox::textActivated, this, [this](const QString& card) {
        if (card != qs(m_workbench.target().device))
            m_workbench.setTarget({m_workbench.target().backend, card.toStdString()});
    });
    connect(&workbench, &Workbench::statusChanged, this, &TargetPickers::showTarget);
    listBackends();
}

void TargetPickers::listBackends() {
    m_backend->clear();
    for (const std::string& backend : m_localBackends)
        m_backend->addItem(qs(backend));
    m_backend->addItems(rememberedServers());
    if (rememberedSlurm())
        m_backend->addItem("slurm");
    m_backend->insertSeparator(m_backend->count());
    for (QAction* action : actions())
        m_backend->addItem(action->iconText(), QVariant::fromValue(action));
    m_backend->view()->setMinimumWidth(m_backend->view()->sizeHintForColumn(0) + fontMetrics().height());
    showTarget();
}

void TargetPickers::pickBackend(int index) {
    const QString backend = m_backend->itemText(index);
    if (auto* action = m_backend->itemData(index).value<QAction*>()) {
        showTarget();
        action->trigger();
    } else if (backend != qs(m_workbench.target().backend)) {
        // A real card is the one that the backend has, so another backend starts from its own.
        m_workbench.setTarget({.backend = backend.toStdString()});
    }
}

void TargetPickers::showTarget() {
    const Target& target = m_workbench.target();
    // A card file that was given by its path.
    if (m_workbench.isReady() && !m_workbench.measures() && m_card->findText(qs(target.device)) < 0)
        m_card->insertItem(0, qs(target.device));
    for (const auto& [picker, value] : {std::pair{m_backend, qs(target.backend)}, {m_card, qs(target.device)}}) {
        // Progress must not move the highlight of a list that the user has open.
        if (picker->currentText() == value)
            continue;
        picker->setPlaceholderText(value.isEmpty() ? "default" : value);
        picker->setCurrentIndex(picker->findText(value));
    }
    m_backend->setMinimumContentsLength(static_cast<int>(std::clamp<std::size_t>(target.backend.size(), 7, 16)));
    m_card->setEnabled(!m_workbench.measures());
}

} // namespace leeway::views
