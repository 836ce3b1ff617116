#pragma once

#include <QTabWidget>

class QAbstractButton;
class QComboBox;
class QLineEdit;

namespace leeway::views {

class Results;
class SourcePanel;
class Workbench;
struct Selected;

/// Source, Patch, PTX, SASS and CFG, with the choice of kernel and side that the timeline follows too.
class CodeTabs : public QTabWidget {
public:
    explicit CodeTabs(Workbench& workbench);

    [[nodiscard]] SourcePanel& source() const { return *m_source; }
    void showSource() { setCurrentIndex(0); }
    /// Opens a search field over the text on show.
    void startFinding();

protected:
    void resizeEvent(QResizeEvent* event) override;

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
    int m_printedTab = 0;
};

} // namespace leeway::views
