#pragma once

#include "views/state/explorer_thread.h"

#include <QDialog>

class QDialogButtonBox;
class QFormLayout;
class QLabel;

namespace leeway::views {

class Workbench;

/// A form that sets up a backend on another machine. It has the workbench open that backend, shows how that goes, and
/// closes once it has worked. Cancel goes back to the backend of before.
class MachineDialog : public QDialog {
public:
    void setUp();
    void accept() override;
    void reject() override;

protected:
    MachineDialog(Workbench& workbench, QWidget& parent, const QString& about, const QString& verb);

    [[nodiscard]] QFormLayout& form() const { return *m_form; }
    [[nodiscard]] QDialogButtonBox& buttons() const { return *m_buttons; }

    /// Fills the fields from what is remembered.
    virtual void load() = 0;
    /// The target that the fields name, made ready to open. `before` is the one that was in use, with no real card.
    [[nodiscard]] virtual Result<Target> prepare(const Target& before) = 0;
    /// Called once the target has opened, or the user has given up on it.
    virtual void conclude(bool isKept) = 0;

private:
    void follow();
    void showState(const QString& text, bool isError, bool isTrying);

    Workbench& m_workbench;
    QWidget* m_fields;
    QFormLayout* m_form;
    QLabel* m_state;
    QDialogButtonBox* m_buttons;
    Target m_before;
    bool m_hasSwitched = false;
    bool m_isTrying = false;
};

} // namespace leeway::views
