#pragma once

#include "views/common/panel_tabs.h"

class QAbstractButton;
class QComboBox;
class QLineEdit;

namespace leeway::views {

class CodeEditor;
class Results;
class SourcePanel;
class Workbench;
struct Selected;

/// Source, Patch, PTX, SASS and CFG, with the choice of kernel and side that the timeline follows too.
class CodeTabs : public PanelTabs {
public:
    explicit CodeTabs(Workbench& workbench);

    [[nodiscard]] SourcePanel& source() const { return *m_source; }
    void showSource();
    /// Opens a search field over the text on show.
    void startFinding();

private:
    void showChoices();
    void follow(const Selected& selected);
    void findText(bool again);

    Results& m_results;
    SourcePanel* m_source;
    QComboBox* m_kernels;
    QAbstractButton* m_exact;
    QAbstractButton* m_variant;
    QLineEdit* m_search;
    QWidget* m_printed;
    CodeEditor* m_searched = nullptr;
};

} // namespace leeway::views
