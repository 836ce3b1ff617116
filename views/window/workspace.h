#pragma once

#include "views/window/layouts.h"

#include <QMainWindow>

#include <map>

namespace leeway::views {

class CodeTabs;
class ErrorTabs;
class GalleryDialog;
class OutputPanel;
class Panel;
class SitesPanel;
class VariantsPanel;
class Workbench;

/// The panels, docked around the code in one of the layouts. Each layout keeps what the user makes of it, once for a
/// small window and once for a large one.
class Workspace : public QMainWindow {
    Q_OBJECT
public:
    explicit Workspace(Workbench& workbench);

    [[nodiscard]] const Layout& currentLayout() const { return *m_layout; }
    void switchTo(const Layout& layout);
    void resetLayout();
    void saveLayout();
    /// Brings a panel's tab and dock to the front, in another layout if that is the dock's home and it is not here.
    void reveal(QWidget& panel);
    /// The same by the panel's name. Returns whether there is one.
    bool reveal(const QString& name);
    /// Gives the keyboard to the next panel on show, or to the one before.
    void focusNextPanel(bool forward);
    void injectFaults();

    [[nodiscard]] CodeTabs& code() const { return *m_code; }
    [[nodiscard]] SitesPanel& sites() const { return *m_sites; }
    [[nodiscard]] VariantsPanel& variants() const { return *m_variants; }
    [[nodiscard]] OutputPanel& output() const { return *m_output; }
    [[nodiscard]] GalleryDialog& gallery() const { return *m_gallery; }
    [[nodiscard]] const std::vector<QDockWidget*>& docks() const { return m_docks; }
    /// Null if there is none of that name.
    [[nodiscard]] Panel* panelNamed(const QString& name) const;

signals:
    void layoutChanged();

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool focusNextPrevChild(bool next) override;

private:
    [[nodiscard]] QDockWidget* dockTitled(const QString& title) const;
    /// The code and the docks on show, from the left.
    [[nodiscard]] std::vector<QWidget*> areas() const;
    [[nodiscard]] std::span<const Layout::Place> places() const;
    [[nodiscard]] QString stateKey() const;
    void addErrorActions(const ErrorTabs& errors);
    void leaveLayout();
    void enterLayout();
    void shareOut();
    void keepShares(QSize oldSize);

    CodeTabs* m_code;
    SitesPanel* m_sites;
    VariantsPanel* m_variants;
    OutputPanel* m_output;
    GalleryDialog* m_gallery;
    std::vector<QDockWidget*> m_docks;
    struct Share {
        QDockWidget* dock = nullptr;
        Qt::Orientation along = Qt::Horizontal;
        double fraction = 0;
        int pixels = 0; ///< As last set. Any other size is the user's doing.
    };
    std::vector<Share> m_shares;
    const Layout* m_layout;
    Room m_room = Room::Tight;
    std::map<QString, QByteArray> m_states; ///< Of the layouts that have been left, by their keys in the settings.
    bool m_laidOut = false;
};

} // namespace leeway::views
