#include "views/compare/compare_dialog.h"

#include "core/explore/compare/comparison.h"
#include "views/code/code_editor.h"
#include "views/common/chip.h"
#include "views/common/theme.h"
#include "views/common/wording.h"
#include "views/compare/figure_table.h"
#include "views/help/manual.h"
#include "views/output/output_panel.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QHideEvent>
#include <QLabel>
#include <QSplitter>
#include <QTreeWidget>

namespace leeway::views {

class CompareDialog::SourceDiff : public Panel {
public:
    explicit SourceDiff(Results& results)
        : Panel("Source difference", results), m_editor(new CodeEditor("compareEditor", CodeEditor::Language::Diff)) {
        column().addWidget(m_editor);
    }
    /// From the next results on.
    void setText(QString text) { m_text = std::move(text); }

protected:
    bool refresh() override {
        m_editor->showText(m_text);
        return results().variant() && (!m_text.isEmpty() || emptyBecause("Both have the same source."));
    }

private:
    CodeEditor* m_editor;
    QString m_text;
};

namespace {

QString asTabbedText(const QTreeWidget& table) {
    QString text;
    for (int row = -1; row < table.topLevelItemCount(); ++row) {
        QStringList cells;
        for (int column = 0; column < table.columnCount(); ++column)
            cells << spreadsheetCell((row < 0 ? table.headerItem() : table.topLevelItem(row))->text(column));
        text += cells.join('\t') + '\n';
    }
    return text;
}

} // namespace

CompareDialog::CompareDialog(Workbench& workbench, QWidget& parent)
    : QDialog(&parent), m_workbench(workbench), m_pickers{new QComboBox, new QComboBox}, m_figures(new QTreeWidget),
      m_output(new OutputPanel(m_results)), m_diff(new SourceDiff(m_results)), m_enquiry(workbench, [this] { ask(); }) {
    giveManualPage(*this, "panels/variants.md#comparing-two");
    setObjectName("compareDialog");
    setWindowTitle("Compare Variants");
    auto* swap = new Chip("swapVariants", "Swap", false);
    auto* copy = new Chip("copyComparison", "Copy Table", false);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    QBoxLayout* strip = addStrip(*layout);
    for (const auto& [picker, name, label] :
         {std::tuple{m_pickers[0], "firstVariant", "&From"}, {m_pickers[1], "secondVariant", "&to"}}) {
        picker->setObjectName(name);
        picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        picker->setMinimumContentsLength(16);
        auto* caption = new QLabel(label);
        caption->setBuddy(picker);
        strip->addWidget(caption);
        strip->addWidget(picker);
        connect(picker, &QComboBox::activated, this, &CompareDialog::pick);
    }
    strip->addWidget(swap);
    strip->addStretch();
    strip->addWidget(copy);

    m_figures->setObjectName("comparedFigures");
    m_figures->setColumnCount(4);
    m_figures->setRootIsDecorated(false);
    m_figures->setAlternatingRowColors(true);
    m_figures->setFrameShape(QFrame::NoFrame);
    m_figures->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_figures->header()->setMaximumSectionSize(fontMetrics().horizontalAdvance('0') * 32);
    m_figures->header()->setStretchLastSection(false);
    for (const int side : {1, 2})
        m_figures->header()->setSectionResizeMode(side, QHeaderView::Stretch);
    auto* left = new QSplitter(Qt::Vertical);
    left->addWidget(m_figures);
    left->addWidget(m_diff);
    left->setSizes({10'000, 8'000});
    auto* both = new QSplitter;
    both->addWidget(left);
    both->addWidget(m_output);
    both->setSizes({12'000, 8'000});
    layout->addWidget(both, 1);
    resize(parent.window()->size() * 0.92);

    connect(swap, &Chip::clicked, this, [this] { compare(Plan(m_plans[1]), Plan(m_plans[0])); });
    connect(copy, &Chip::clicked, this, [this] { QApplication::clipboard()->setText(asTabbedText(*m_figures)); });
    connect(&workbench, &Workbench::opened, this, [this] {
        if (m_workbench.isReady())
            ask();
    });
    connect(&workbench.document(), &Document::changed, this, [this] {
        if (isVisible())
            listVariants();
    });
}

/// The panels refer to the results, which as a member would go before them.
CompareDialog::~CompareDialog() {
    delete m_output;
    delete m_diff;
}

void CompareDialog::compare(const Plan& first, const Plan& second) {
    m_plans = {first, second};
    show();
    raise();
    activateWindow();
    listVariants();
    ask();
}

void CompareDialog::hideEvent(QHideEvent* event) {
    if (event->spontaneous())
        return;
    m_enquiry.withdraw();
    m_results.show(nullptr, nullptr);
}

void CompareDialog::listVariants() {
    const Document& document = m_workbench.document();
    QStringList names;
    for (const Variant& variant : document.variants())
        names << qs(variant.name);
    for (std::size_t side = 0; side < m_plans.size(); ++side) {
        const Variant* listed = document.find(m_plans[side]);
        if (!listed)
            return hide();
        m_pickers[side]->clear();
        m_pickers[side]->addItems(names);
        m_pickers[side]->setCurrentIndex(static_cast<int>(listed - document.variants().data()));
    }
    showFigures();
}

void CompareDialog::pick() {
    for (std::size_t side = 0; side < m_plans.size(); ++side)
        m_plans[side] = m_workbench.document().variants()[m_pickers[side]->currentIndex()].plan;
    showFigures();
    ask();
}

void CompareDialog::showFigures() {
    const Variant& first = *m_workbench.document().find(m_plans[0]);
    const Variant& second = *m_workbench.document().find(m_plans[1]);
    m_figures->clear();
    m_figures->setHeaderLabels({"", qs(first.name), qs(second.name), "Change"});
    for (const FigureRow& row : figureRows(first, second)) {
        auto* item = new QTreeWidgetItem(m_figures, {row.name, row.first, row.second, row.change});
        for (int column = 0; column < item->columnCount(); ++column)
            item->setToolTip(column, item->text(column).isEmpty() ? "" : plainTip(item->text(column)));
        item->setFont(3, bold(font()));
    }
}

void CompareDialog::ask() {
    if (!isVisible())
        return;
    m_results.setState(true, m_workbench.isReady() && !m_workbench.isStopped() && !m_workbench.error()
                                 ? "Working…"
                                 : "Outputs are compared once the window can run them.");
    const auto work = [plans = m_plans](Explorer& explorer, const Control& control) {
        return compareVariants(explorer, plans[0], plans[1], control);
    };
    m_enquiry.ask<Comparison>(work, [this](Result<Comparison> comparison) {
        if (!comparison) {
            m_results.show(nullptr, nullptr);
            return m_results.setState(false, qs(toString(comparison.error())));
        }
        m_diff->setText(qs(comparison->sourceDiff));
        const auto nameIn = [this](const QComboBox* picker) {
            return fontMetrics().elidedText(picker->currentText(), Qt::ElideRight, 90);
        };
        m_output->setSideNames({nameIn(m_pickers[0]), nameIn(m_pickers[1])});
        m_results.show(std::make_shared<Variant>(std::move(comparison->first)),
                       std::make_shared<Variant>(std::move(comparison->second)));
        m_results.setState(false, {});
    });
}

} // namespace leeway::views
