#pragma once

#include <QMainWindow>

namespace leeway::views {

class CodeTabs;
class OutputPanel;
class Panel;
class SitesPanel;
class VariantsPanel;
class Workbench;

/// The panels, docked around the code.
class Workspace : public QMainWindow {
public:
    explicit Workspace(Workbench& workbench);

    void resetLayout();
    void saveLayout() const;
    /// Brings a panel's dock and tab to the front.
    static void reveal(QWidget& panel);

    [[nodiscard]] CodeTabs& code() const { return *m_code; }
    [[nodiscard]] SitesPanel& sites() const { return *m_sites; }
    [[nodiscard]] VariantsPanel& variants() const { return *m_variants; }
    [[nodiscard]] OutputPanel& output() const { return *m_output; }
    [[nodiscard]] const std::vector<QDockWidget*>& docks() const { return m_docks; }
    /// The panels that are in tabs, and those that can be exported as pictures.
    [[nodiscard]] std::vector<Panel*> tabbedPanels() const;
    [[nodiscard]] std::vector<Panel*> picturePanels() const;

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    CodeTabs* m_code;
    SitesPanel* m_sites;
    VariantsPanel* m_variants;
    OutputPanel* m_output;
    std::vector<QDockWidget*> m_docks;
    struct Share {
        int dock = 0;
        Qt::Orientation along = Qt::Horizontal;
        double fraction = 0;
        int pixels = 0; ///< As last set. Any other size is the user's doing.
    };
    std::vector<Share> m_shares;
    bool m_laidOut = false;
};

} // namespace leeway::views
