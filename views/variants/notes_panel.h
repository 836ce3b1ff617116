#pragma once

#include "views/common/panel.h"

class QPlainTextEdit;

namespace leeway::views {

class Workbench;

/// The exploration's own notes.
class NotesPanel : public Panel {
public:
    explicit NotesPanel(Workbench& workbench);

protected:
    bool refresh() override;

private:
    Workbench& m_workbench;
    QPlainTextEdit* m_text;
};

} // namespace leeway::views
