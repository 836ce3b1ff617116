#pragma once

#include "core/source/source_file.h"
#include "views/code/source_heat.h"
#include "views/common/panel.h"

class QComboBox;
class QLabel;

namespace leeway::views {

class CodeEditor;
class EditStrip;
class RaceStrip;
class Workbench;

/// The unpatched source and the workload, with costs or live registers, the plan's choices, races and the error beside
/// their lines.
class SourcePanel : public Panel {
public:
    enum class Margin { LiveRegisters, TimeShare, Heat };

    explicit SourcePanel(Workbench& workbench);
    /// For the owner to place.
    [[nodiscard]] QComboBox* filePicker() const { return m_picker; }
    [[nodiscard]] QAction& editAction() const;
    [[nodiscard]] Margin margin() const { return m_margin; }
    void setMargin(Margin margin);
    /// What Margin::Heat shows.
    void setHeat(SourceHeat heat);

protected:
    bool refresh() override;

private:
    /// Returns whether they have changed.
    bool listFiles();
    [[nodiscard]] int indexOf(const std::string& file) const;
    [[nodiscard]] const std::string& shownFile() const;
    void showPressure();
    void showCosts();
    void showHeat();
    void revealDearestLine();
    void showNotes();
    void showRaces();
    void showSelection();

    Workbench& m_workbench;
    QComboBox* m_picker;
    CodeEditor* m_editor;
    QLabel* m_caption;
    RaceStrip* m_races;
    EditStrip* m_editing;
    Margin m_margin = Margin::LiveRegisters;
    SourceHeat m_heat;
    std::vector<SourceFile> m_files;
    std::string m_lastShown; ///< The file whose place is kept when its text changes.
    std::string m_errorText;
    std::string m_costedKernel; ///< Whose dearest line was last scrolled to.
    bool m_toReveal = false;
};

} // namespace leeway::views
