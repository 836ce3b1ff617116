#pragma once

#include "views/common/panel.h"

namespace leeway::views {

class CodeEditor;
class Selection;

/// The variant's patch.
class PatchPanel : public Panel {
public:
    explicit PatchPanel(Results& results);

protected:
    bool refresh() override;

private:
    CodeEditor* m_editor;
};

/// The chosen side's PTX, with the instructions of the selected lines lit.
class PtxPanel : public Panel {
public:
    PtxPanel(Results& results, Selection& selection);

protected:
    bool refresh() override;

private:
    void select(int ptxLine, const QString& word);

    Selection& m_selection;
    CodeEditor* m_editor;
};

/// What the chosen side's kernels wrote with printf.
class PrintedPanel : public Panel {
public:
    explicit PrintedPanel(Results& results);

protected:
    bool refresh() override;

private:
    CodeEditor* m_editor;
};

} // namespace leeway::views
