#pragma once

#include <QMainWindow>

#include <array>

namespace leeway::views {

class CodeTabs;
class ErrorTabs;
class GalleryDialog;
class OutputPanel;
class Panel;
class SitesPanel;
class VariantsPanel;
class Workbench;

/// The panels, docked around the code in one of three layouts, each of which keeps what the user makes of it.
class Workspace : public QMainWindow {
    Q_OBJECT
public:
    enum class Layout { Accuracy, Performance, Faults };

    explicit Workspace(Workbench& workbench);

    [[nodiscard]] Layout currentLayout() const { return m_layout; }
    void switchTo(Layout layout);
    void resetLayout();
    void saveLayout();
    /// Brings a panel's tab and dock to the front, in another layout if that is the dock's home and it is not here.
    void reveal(QWidget& panel);
    void injectFaults();

    [[nodiscard]] CodeTabs& code() const { return *m_code; }
    [[nodiscard]] SitesPanel& sites() const { return *m_sites; }
    [[nodiscard]] VariantsPanel& variants() const { return *m_variants; }
    [[nodiscard]] OutputPanel& output() const { return *m_output; }
    [[nodiscard]] GalleryDialog& gallery() const { return *m_gallery; }
    [[nodiscard]] const std::vector<QDockWidget*>& docks() const { return m_docks; }
    /// The code's tabs and the variants' plots; the model's views; and those that can be exported as pictures.
    [[nodiscard]] std::vector<Panel*> tabbedPanels() const;
    [[nodiscard]] std::vector<Panel*> modelPanels() const;
    [[nodiscard]] std::vector<Panel*> picturePanels() const;

signals:
    void layoutChanged();

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] std::vector<Panel*> panelsNamed(std::initializer_list<const char*> names) const;
    void addErrorActions(const ErrorTabs& errors);
    void enterLayout();

    CodeTabs* m_code;
    SitesPanel* m_sites;
    VariantsPanel* m_variants;
    OutputPanel* m_output;
    GalleryDialog* m_gallery;
    std::vector<QDockWidget*> m_docks;
    struct Share {
        int dock = 0;
        Qt::Orientation along = Qt::Horizontal;
        double fraction = 0;
        int pixels = 0; ///< As last set. Any other size is the user's doing.
    };
    std::vector<Share> m_shares;
    Layout m_layout = Layout::Accuracy;
    std::array<QByteArray, 3> m_states; ///< Of each layout, when it was last left.
    bool m_laidOut = false;
};

} // namespace leeway::views
