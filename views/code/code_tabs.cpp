#include "views/code/code_tabs.h"

#include "views/code/cfg_panel.h"
#include "views/code/code_editor.h"
#include "views/code/sass_panel.h"
#include "views/code/source_panel.h"
#include "views/code/text_panels.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLineEdit>

namespace leeway::views {

CodeTabs::CodeTabs(Workbench& workbench)
    : PanelTabs("codeTabs", {Qt::Horizontal, 720, 3}), m_results(workbench.results()),
      m_source(new SourcePanel(workbench)), m_kernels(new QComboBox), m_exact(new Chip("showExact", "exact", true)),
      m_variant(new Chip("showVariant", "variant", true)), m_search(new QLineEdit(this)),
      m_printed(new PrintedPanel(m_results)) {
    addPage(*m_source, "Source");
    addPage(*new PatchPanel(m_results), "Patch");
    addPage(*new PtxPanel(m_results, workbench.selection()), "PTX", plainTip(explain("PTX")));
    addPage(*new SassPanel(workbench), "SASS", plainTip(explain("SASS")));
    addPage(*new CfgPanel(m_results, workbench.selection(), &HeldRegisters::of(workbench)), "CFG",
            plainTip(explain("CFG")));
    addPage(*m_printed, "Printed");

    auto* corner = new QWidget;
    auto* layout = new QHBoxLayout(corner);
    layout->setContentsMargins(0, 1, 4, 2);
    layout->setSpacing(4);
    m_kernels->setObjectName("kernelPicker");
    m_kernels->setToolTip("The kernel whose code, lifetimes, occupancy and costs are shown");
    for (QComboBox* picker : {m_source->filePicker(), m_kernels}) {
        picker->setFont(smallFont());
        picker->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        picker->setMaximumWidth(130);
        layout->addWidget(picker);
    }
    auto* edit = new Chip("editSource", "Edit", true);
    edit->setToolTip("Edit the file on show (Ctrl+I)");
    connect(edit, &Chip::clicked, &m_source->editAction(), &QAction::trigger);
    connect(&m_source->editAction(), &QAction::changed, edit, [this, edit] {
        edit->setChecked(m_source->editAction().isChecked());
        edit->setEnabled(m_source->editAction().isEnabled());
    });
    layout->addWidget(edit);
    for (QAbstractButton* side : {m_exact, m_variant}) {
        side->setAutoExclusive(true);
        side->setToolTip("Whose live registers, PTX, SASS, graph, lifetimes and costs are shown (Ctrl+T)");
        layout->addWidget(side);
    }
    setCorner(*corner);

    m_search->setObjectName("search");
    m_search->setPlaceholderText("Find; Enter for the next");
    m_search->hide();
    m_search->addAction(new QAction(m_search));
    QAction* close = m_search->actions().front();
    close->setShortcut(Qt::Key_Escape);
    close->setShortcutContext(Qt::WidgetShortcut);
    connect(close, &QAction::triggered, this, [this] {
        m_searched->setFocus();
        m_search->hide();
    });
    connect(m_search, &QLineEdit::textEdited, this, [this] { findText(false); });
    connect(m_search, &QLineEdit::returnPressed, this, [this] { findText(true); });

    connect(this, &PanelTabs::turned, this, [this, edit] {
        for (QWidget* control : std::initializer_list<QWidget*>{m_source->filePicker(), edit})
            control->setVisible(std::ranges::count(pagesInFront(), m_source) > 0);
        m_search->hide();
    });
    connect(m_kernels, &QComboBox::textActivated, this,
            [this](const QString& kernel) { m_results.setKernel(kernel.toStdString()); });
    connect(m_exact, &Chip::clicked, this, [this] { m_results.setSide(Results::Side::Exact); });
    connect(m_variant, &Chip::clicked, this, [this] { m_results.setSide(Results::Side::Variant); });
    connect(&m_results, &Results::changed, this, &CodeTabs::showChoices);
    connect(&workbench.selection(), &Selection::changed, this,
            [this, &workbench] { follow(workbench.selection().current()); });
    showChoices();
}

void CodeTabs::showChoices() {
    m_kernels->clear();
    if (m_results.variant())
        for (const KernelFigures& kernel : m_results.variant()->figures.kernels)
            m_kernels->addItem(qs(kernel.name));
    m_kernels->setCurrentText(qs(m_results.kernel()));
    m_kernels->setVisible(m_kernels->count() > 1);
    m_variant->setEnabled(m_results.hasChoices());
    (m_results.showsVariant() ? m_variant : m_exact)->setChecked(true);
    setListed(*m_printed, m_results.onSide() && !m_results.onSide()->printed.empty());
}

/// Turns to a kernel that has the selected lines, if the one on show has none of them.
void CodeTabs::follow(const Selected& selected) {
    const auto covered = [&](const KernelAnalysis& kernel) {
        return std::ranges::any_of(kernel.instructions,
                                   [&](const auto& instruction) { return selected.covers(instruction); });
    };
    if (!m_results.analysis() || covered(*m_results.analysis()))
        return;
    const std::vector<KernelAnalysis>& kernels = *m_results.onSide()->analyses;
    if (const auto other = std::ranges::find_if(kernels, covered); other != kernels.end())
        m_results.setKernel(other->name);
}

void CodeTabs::startFinding() {
    CodeEditor* editor = nullptr;
    for (QsciScintilla* each : findChildren<QsciScintilla*>())
        if (each->isVisible() && (editor == nullptr || each->hasFocus()))
            editor = static_cast<CodeEditor*>(each);
    if (editor == nullptr)
        return;
    if (!m_search->hasFocus())
        m_searched = editor;
    m_search->setGeometry(
        {m_searched->mapTo(this, QPoint(m_searched->width() - 220, 6)), QSize(200, m_search->sizeHint().height())});
    m_search->show();
    m_search->raise();
    m_search->setFocus();
    m_search->selectAll();
}

void CodeTabs::findText(bool again) {
    const bool found = m_searched->findText(m_search->text(), again) || m_search->text().isEmpty();
    QPalette tinted;
    if (!found)
        tinted.setColor(QPalette::Text, colours().error);
    m_search->setPalette(tinted);
}

void CodeTabs::showSource() {
    bringUp(*m_source);
}

} // namespace leeway::views
