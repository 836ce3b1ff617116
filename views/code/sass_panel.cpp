#include "views/code/sass_panel.h"

#include "core/explore/registers/code_diff.h"
#include "views/code/code_editor.h"
#include "views/code/range_strip.h"
#include "views/common/chip.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"

#include <QBoxLayout>

#include <set>

namespace leeway::views {

namespace {

constexpr int commentColumn = 32;
constexpr std::size_t mostChangesNamed = 4;

/// Each instruction, with the variables that it writes.
QStringList annotated(const KernelRegisters& kernel) {
    const HeldCode& code = *kernel.sass;
    std::vector<QStringList> notes(code.analysis.instructions.size());
    for (const HeldCode::Tenure& tenure : code.tenures)
        if (kernel.holders[tenure.holders.front()].kind == Holder::Kind::Variable)
            for (const int write : tenure.writes)
                notes[write] << holdersText(kernel, tenure);
    for (const int spill : code.spills)
        notes[spill] << "spill";
    QStringList lines;
    for (std::size_t at = 0; at < notes.size(); ++at) {

        const QString text = qs(code.analysis.instructions[at].text);
        notes[at].removeDuplicates();
        lines << (notes[at].empty() ? text : text.leftJustified(commentColumn) + " // " + notes[at].join(", "));
    }
    return lines;
}

} // namespace

SassPanel::SassPanel(Workbench& workbench)
    : Panel("SASS", workbench.results()), m_workbench(workbench), m_held(HeldRegisters::of(workbench)),
      m_editor(new CodeEditor("sassEditor", CodeEditor::Language::Sass,
                              [this](int line, const QString& word) { select(line, word); })),
      m_ranges(new RangeStrip(*m_editor, [this](const HeldCode::Tenure& tenure) { select(tenure); })),
      m_caption(new TermLabel("SASSCaption")), m_diff(new Chip("diffSass", "diff", true)) {
    auto* row = new QHBoxLayout;
    row->addWidget(m_editor, 1);
    row->addWidget(m_ranges);
    column().addLayout(row, 1);
    m_caption->setWordWrap(false);
    m_caption->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_diff->setToolTip("Show what the variant removes from the exact kernel's code, and adds. Their order and their "
                       "registers are ignored.");
    QBoxLayout* strip = addStrip(column());
    strip->addWidget(m_caption, 1);
    strip->addWidget(m_diff);
    connect(m_diff, &Chip::clicked, this, &Panel::invalidate);
    connect(&m_held, &HeldRegisters::changed, this, &Panel::invalidate);
    connect(&workbench.selection(), &Selection::changed, this, &Panel::invalidate);
}

bool SassPanel::refresh() {
    if (!results().analysis())
        return false;
    const SharedRegisters shown = m_held.in(results().onSide());
    if (!shown)
        return emptyBecause(m_held.absence(results().onSide()));
    if (!shown->sass)
        return emptyBecause(
            "There is no machine code to show: " + qs(shown->whyNoSass) +
            ". 'leeway doctor' says how to install nvdisasm, and LEEWAY_NVDISASM can name one. Until then "
            "the timeline and the graph show the PTX.");
    SharedRegisters exact = results().showsVariant() ? m_held.in(results().exact()) : nullptr;
    if (exact && !exact->sass)
        exact.reset();
    m_diff->setVisible(results().showsVariant());
    if (const SharedRegisters compared = m_diff->isChecked() ? exact : nullptr;
        shown != m_shown || compared != m_compared) {
        m_shown = shown;
        m_compared = compared;
        showCode();
    }
    showCaption(exact);
    showSelection();
    return true;
}

void SassPanel::showCode() {
    const KernelAnalysis& code = m_shown->sass->analysis;
    std::vector<DiffLine> order;
    if (m_compared)
        order = diffCode(m_compared->sass->analysis, code);
    for (int at = 0; !m_compared && at < std::ssize(code.instructions); ++at)
        order.push_back({at, at});
    std::map<int, QString> labels;
    for (const KernelAnalysis::Block& block : code.blocks)
        if (!block.label.empty())
            labels[block.begin] = qs(block.label) + ':';

    const QStringList own = annotated(*m_shown);
    const QStringList removed = m_compared ? annotated(*m_compared) : QStringList();
    QStringList text;
    m_lines.clear();
    for (const auto& [exact, variant] : order) {
        if (variant && labels.contains(*variant)) {
            text << labels[*variant];
            m_lines.emplace_back();
        }
        text << (!variant ? "- " + removed[*exact] : (exact ? "  " : "+ ") + own[*variant]);
        m_lines.push_back(
            {variant ? m_shown.get() : m_compared.get(), variant.value_or(exact.value_or(0)), !exact || !variant});
    }
    m_editor->showText(text.join('\n'));

    std::map<int, int> liveByLine;
    std::vector<int> instructions;
    for (int line = 1; const auto& [kernel, at, isChanged] : m_lines) {
        const bool isOwn = kernel == m_shown.get();
        instructions.push_back(isOwn ? at : -1);
        if (isOwn)
            liveByLine[line] = code.instructions[at].liveRegisters;
        if (isChanged)
            m_editor->markChange(line, isOwn);
        ++line;
    }
    m_editor->showPressure(liveByLine, m_shown->resources.registers);
    m_ranges->setCode(m_shown, std::move(instructions));
}

void SassPanel::showCaption(const SharedRegisters& exact) {
    const KernelAnalysis& code = m_shown->sass->analysis;
    const auto countOf = [](const KernelAnalysis& one) { return QString::number(one.instructions.size()); };
    QString caption = changeText(countOf(exact ? exact->sass->analysis : code), countOf(code)) + ' ' + term("SASS") +
                      dimmed(" instructions");
    QStringList changes;
    auto counts = mnemonicChanges(exact ? exact->sass->analysis : code, code);
    counts.resize(std::min(counts.size(), mostChangesNamed));
    for (const auto& [mnemonic, gained] : counts)
        changes << (gained > 0 ? "+" : "−") + QString::number(std::abs(gained)) + ' ' + escaped(qs(mnemonic));
    m_caption->setText(changes.empty() ? caption : caption + dimmed(": " + changes.join(", ")));
}

void SassPanel::showSelection() {
    const Selected& selected = m_workbench.selection().current();
    const HeldCode& code = *m_shown->sass;
    // The narrowest meaning that lights anything: registers, then one PTX instruction, then lines of the source.
    std::set<int> named;
    for (const HeldCode::Tenure& tenure : code.tenures)
        if (isSelected(*m_shown, tenure, selected))
            for (const std::vector<int>* uses : {&tenure.writes, &tenure.reads})
                named.insert(uses->begin(), uses->end());
    for (int at = 0; selected.registerName.empty() && at < std::ssize(code.analysis.instructions); ++at)
        if (selected.ptxLine > 0 && code.analysis.instructions[at].ptxLine == selected.ptxLine)
            named.insert(at);
    std::vector<int> lit;
    for (int line = 1; const auto& [kernel, at, isChanged] : m_lines) {
        if (kernel == m_shown.get() &&
            (named.empty() ? selected.covers(code.analysis.instructions[at]) : named.contains(at)))
            lit.push_back(line);
        ++line;
    }
    m_editor->light(lit);
    m_editor->reveal(lit);
    m_ranges->setSelected(selected);
}

void SassPanel::select(int line, const QString& word) {
    if (line > std::ssize(m_lines) || !m_lines[line - 1].kernel)
        return;
    const auto [kernel, at, isChanged] = m_lines[line - 1];
    const KernelAnalysis::Instruction& instruction = kernel->sass->analysis.instructions[at];
    const bool isOwn = kernel == m_shown.get();
    for (const HeldCode::Tenure& tenure : m_shown->sass->tenures)
        if (isOwn && qs(tenure.reg) == word &&
            (std::ranges::binary_search(tenure.writes, at) || std::ranges::binary_search(tenure.reads, at)))
            return select(tenure);
    Selected selected{.ptxLine = isOwn ? instruction.ptxLine : 0};
    if (!instruction.source.empty())
        selected.lines = {instruction.source.front()};
    m_workbench.selection().select(std::move(selected));
}

void SassPanel::select(const HeldCode::Tenure& tenure) {
    Selected selected = selectionOf(m_shown->holders[tenure.holders.front()], m_workbench.inventory());
    selected.registerName = tenure.reg;
    selected.registerWrites = tenure.writes;
    m_workbench.selection().select(std::move(selected));
}

} // namespace leeway::views
