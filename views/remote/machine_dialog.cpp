#include "views/remote/machine_dialog.h"

#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/help/manual.h"
#include "views/state/workbench.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

namespace leeway::views {

namespace {

constexpr int dialogWidth = 520;

QLabel* paragraph(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setText(text);
    return label;
}

/// A hint ends with what to do. Before that may come another program's own words, which stay as they are.
QString refusalText(Error error) {
    QStringList lines = qs(std::exchange(error.hint, {})).split('\n', Qt::SkipEmptyParts);
    if (!lines.isEmpty() && !lines.back().section(' ', 0, 0).endsWith(':'))
        lines.back() = sentence(lines.back().toStdString());
    lines.prepend(error.where.file.empty() ? sentence(error.message) : qs(toString(error)));
    return lines.join('\n');
}

} // namespace

MachineDialog::MachineDialog(Workbench& workbench, QWidget& parent, const QString& about, const QString& verb)
    : QDialog(&parent), m_workbench(workbench), m_fields(new QWidget), m_form(new QFormLayout(m_fields)),
      m_state(paragraph("")), m_buttons(new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel)) {
    giveManualPage(*this, "remote.md");
    setModal(true);
    m_form->setContentsMargins(0, 6, 0, 6);
    m_state->setObjectName("machineState");
    m_state->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_buttons->button(QDialogButtonBox::Ok)->setText(verb);
    for (QAbstractButton* button : m_buttons->buttons())
        button->setIcon({});
    auto* column = new QVBoxLayout(this);
    column->addStrut(dialogWidth);
    column->addWidget(paragraph(about));
    column->addWidget(m_fields);
    column->addWidget(m_state);
    column->addStretch();
    column->addWidget(m_buttons);
    connect(m_buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(m_buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(&workbench, &Workbench::statusChanged, this, &MachineDialog::follow);
}

void MachineDialog::setUp() {
    m_before = m_workbench.target();
    if (m_workbench.measures())
        m_before.device.clear();
    m_hasSwitched = false;
    load();
    showState("", false, false);
    show();
}

void MachineDialog::accept() {
    const Result<Target> target = prepare(m_before);
    if (!target) {
        showState(refusalText(target.error()), true, false);
        return;
    }
    m_hasSwitched = m_isTrying = true;
    m_workbench.setTarget(*target);
}

void MachineDialog::reject() {
    m_isTrying = false;
    conclude(false);
    if (m_hasSwitched)
        m_workbench.setTarget(m_before);
    QDialog::reject();
}

void MachineDialog::follow() {
    if (!m_isTrying)
        return;
    // With no file open there is nothing to try it with, and the first one will.
    if (m_workbench.isReady() || !m_workbench.hasFile()) {
        m_isTrying = false;
        conclude(true);
        QDialog::accept();
    } else if (m_workbench.error()) {
        showState(refusalText(*m_workbench.error()), true, false);
    } else {
        const QString stage = qs(m_workbench.timeLeft().text());
        showState(stage.left(1).toUpper() + stage.mid(1), false, true);
    }
}

void MachineDialog::showState(const QString& text, bool isError, bool isTrying) {
    m_isTrying = isTrying;
    QPalette inks = palette();
    inks.setColor(QPalette::WindowText, isError ? colours().error : inks.color(QPalette::PlaceholderText));
    m_state->setPalette(inks);
    m_state->setText(text);
    m_fields->setEnabled(!isTrying);
    m_buttons->button(QDialogButtonBox::Ok)->setEnabled(!isTrying);
    if (!isTrying && !m_fields->isAncestorOf(focusWidget()))
        m_form->itemAt(0, QFormLayout::FieldRole)->widget()->setFocus();
    const int wide = isVisible() ? width() : layout()->minimumSize().width();
    resize(wide, std::max(isVisible() ? height() : 0, layout()->totalHeightForWidth(wide)));
}

} // namespace leeway::views
