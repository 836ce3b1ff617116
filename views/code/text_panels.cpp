#include "views/code/text_panels.h"

#include "views/code/code_editor.h"
#include "views/common/wording.h"
#include "views/state/results.h"
#include "views/state/selection.h"

#include <QBoxLayout>

namespace leeway::views {

PatchPanel::PatchPanel(Results& results)
    : Panel("Patch", results), m_editor(new CodeEditor("patchEditor", CodeEditor::Language::Diff)) {
    column().addWidget(m_editor);
}

bool PatchPanel::refresh() {
    if (!results().variant())
        return false;
    if (!results().hasChoices())
        return emptyBecause("The plan is empty, so there is no patch. Switch on a technique in Sites.");
    m_editor->showText(qs(results().variant()->patch));
    return true;
}

PtxPanel::PtxPanel(Results& results, Selection& selection)
    : Panel("PTX", results), m_selection(selection),
      m_editor(new CodeEditor("ptxEditor", CodeEditor::Language::Ptx,
                              [this](int line, const QString& word) { select(line, word); })) {
    m_editor->setTabWidth(2);
    column().addWidget(m_editor);
    connect(&selection, &Selection::changed, this, &Panel::invalidate);
}

bool PtxPanel::refresh() {
    if (!results().onSide())
        return false;
    m_editor->showText(qs(results().onSide()->ptx.text()));
    const auto analysis = results().analysis();
    if (!analysis)
        return true;

    const Selected& selected = m_selection.current();
    std::map<int, int> liveByLine;
    std::vector<int> lit;
    int peak = 0;
    for (const KernelAnalysis::Instruction& instruction : analysis->instructions) {
        liveByLine[instruction.ptxLine] = instruction.liveRegisters;
        peak = std::max(peak, instruction.liveRegisters);
        if (selected.ptxLine > 0 ? selected.ptxLine == instruction.ptxLine : selected.covers(instruction))
            lit.push_back(instruction.ptxLine);
    }
    const auto reg = std::ranges::find_if(
        analysis->registers, [&](const auto& each) { return selected.isRegister(each.name, each.writes); });
    if (reg != analysis->registers.end()) {
        lit.clear();
        for (const auto* uses : {&reg->writes, &reg->reads})
            for (const int instruction : *uses)
                lit.push_back(analysis->instructions[instruction].ptxLine);
    }
    m_editor->showPressure(liveByLine, peak);
    m_editor->light(lit);
    if (lit.empty())
        for (const auto& [line, live] : liveByLine)
            lit.push_back(line);
    m_editor->reveal(lit);
    return true;
}

void PtxPanel::select(int ptxLine, const QString& word) {
    const auto analysis = results().analysis();
    if (!analysis)
        return;
    const auto instruction = std::ranges::find(analysis->instructions, ptxLine, &KernelAnalysis::Instruction::ptxLine);
    if (instruction == analysis->instructions.end())
        return;
    Selected selected{.ptxLine = ptxLine};
    if (!instruction->source.empty())
        selected.lines = {instruction->source.front()};
    if (const std::string name = '%' + word.toStdString();
        std::ranges::count(analysis->registers, name, &KernelAnalysis::Register::name) > 0)
        selected.registerName = name;
    m_selection.select(std::move(selected));
}

PrintedPanel::PrintedPanel(Results& results)
    : Panel("Printed", results), m_editor(new CodeEditor("printedEditor", CodeEditor::Language::Plain)) {
    column().addWidget(m_editor);
}

bool PrintedPanel::refresh() {
    if (!results().onSide())
        return false;
    m_editor->showText(qs(results().onSide()->printed));
    return true;
}

} // namespace leeway::views
