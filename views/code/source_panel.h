#pragma once

#include "core/source/source_file.h"
#include "views/common/panel.h"

class QComboBox;
class QLabel;

namespace leeway::views {

class CodeEditor;
class RaceStrip;
class Workbench;

/// The unpatched source and the workload, with costs or live registers, the plan's choices, races and the error beside
/// their lines.
class SourcePanel : public Panel {
public:
    enum class Margin { LiveRegisters, TimeShare };

    explicit SourcePanel(Workbench& workbench);
    /// For the owner to place.
    [[nodiscard]] QComboBox* filePicker() const { return m_picker; }
    [[nodiscard]] Margin margin() const { return m_margin; }
    void setMargin(Margin margin);

protected:
    bool refresh() override;

private:
    void listFiles();
    [[nodiscard]] int indexOf(const std::string& file) const;
    [[nodiscard]] const std::string& shownFile() const;
    void showPressure();
    void showCosts();
    void revealDearestLine();
    void showNotes();
    void showRaces();
    void showSelection();

    Workbench& m_workbench;
    QComboBox* m_picker;
    CodeEditor* m_editor;
    QLabel* m_caption;
    RaceStrip* m_races;
    Margin m_margin = Margin::LiveRegisters;
    std::vector<SourceFile> m_files;
    std::string m_errorText;
    std::string m_costedKernel; ///< Whose dearest line was last scrolled to.
    bool m_toReveal = false;
};

} // namespace leeway::views
