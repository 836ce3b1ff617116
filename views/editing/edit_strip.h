#pragma once

#include "core/source/source_file.h"

#include <QWidget>

#include <functional>

class QAbstractButton;
class QAction;
class QLabel;

namespace leeway::views {

class CodeEditor;
class Edits;

/// Makes the source's editor take typing, says what has become of the edit, and offers what can be done with it.
class EditStrip : public QWidget {
public:
    /// `shown` gives the file in the editor as it is without what is typed, or null.
    EditStrip(Edits& edits, CodeEditor& editor, std::function<const SourceFile*()> shown);

    /// Checked while the editor takes typing.
    [[nodiscard]] QAction& editAction() const { return *m_edit; }
    void showState();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void save();
    void saveCopy();

    Edits& m_edits;
    CodeEditor& m_editor;
    std::function<const SourceFile*()> m_shown;
    QAction* m_edit;
    QLabel* m_state;
    QAbstractButton* m_try;
    QAbstractButton* m_save;
    QAbstractButton* m_saveCopy;
    QAbstractButton* m_revert;
    QAbstractButton* m_done;
    QString m_refusal; ///< Of the last attempt to save.
};

} // namespace leeway::views
