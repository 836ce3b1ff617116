#include "views/window/command_finder.h"

#include "views/common/theme.h"

#include <QApplication>
#include <QBoxLayout>
#include <QDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMainWindow>
#include <QMenuBar>
#include <QPointer>
#include <QRegularExpression>
#include <QTreeWidget>

namespace leeway::views {

namespace {

class CommandFinder : public QDialog {
public:
    explicit CommandFinder(QMainWindow& window) : QDialog(&window), m_words(new QLineEdit), m_list(new QTreeWidget) {
        setObjectName("commandFinder");
        setWindowTitle("Commands and Keys");
        setAttribute(Qt::WA_DeleteOnClose);
        m_words->setObjectName("commandWords");
        m_words->setPlaceholderText("Type a few letters of a command");
        m_list->setObjectName("commandList");
        m_list->setColumnCount(2);
        m_list->setHeaderHidden(true);
        m_list->setRootIsDecorated(false);
        m_list->setFocusPolicy(Qt::NoFocus);
        m_list->header()->setStretchLastSection(false);
        m_list->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        m_list->setColumnWidth(1, fontMetrics().horizontalAdvance("Ctrl+Shift+Backtab"));
        auto* layout = new QVBoxLayout(this);
        layout->addWidget(m_words);
        layout->addWidget(m_list);
        resize(fontMetrics().horizontalAdvance('0') * 75, fontMetrics().height() * 28);
        list(window.menuBar()->actions(), {});
        narrow({});
        connect(m_words, &QLineEdit::textChanged, this, &CommandFinder::narrow);
        connect(m_words, &QLineEdit::returnPressed, this, &CommandFinder::pick);
        connect(m_list, &QTreeWidget::itemClicked, this, &CommandFinder::pick);
    }

protected:
    void keyPressEvent(QKeyEvent* event) override {
        const int key = event->key();
        if (key != Qt::Key_Up && key != Qt::Key_Down)
            return QDialog::keyPressEvent(event);
        QTreeWidgetItem* item = m_list->currentItem();
        do
            item = key == Qt::Key_Up ? m_list->itemAbove(item) : m_list->itemBelow(item);
        while (item != nullptr && item->isDisabled());
        if (item != nullptr)
            m_list->setCurrentItem(item);
    }

private:
    void list(const QList<QAction*>& actions, const QString& path) {
        static const QRegularExpression mnemonic("&(.)");
        for (QAction* action : actions) {
            const QString text = path + action->text().replace(mnemonic, "\\1");
            if (QMenu* menu = action->menu()) {
                emit menu->aboutToShow();
                list(menu->actions(), text + " ▸ ");
            } else if (!action->isSeparator()) {
                auto* item = new QTreeWidgetItem(m_list, {text, action->shortcut().toString(QKeySequence::NativeText)});
                item->setForeground(1, colours().dim);
                item->setDisabled(!action->isEnabled());
                m_actions.emplace_back(action);
            }
        }
    }

    void narrow(const QString& typed) {
        const QStringList words = typed.split(' ', Qt::SkipEmptyParts);
        QTreeWidgetItem* first = nullptr;
        for (int row = m_list->topLevelItemCount() - 1; row >= 0; --row) {
            QTreeWidgetItem* item = m_list->topLevelItem(row);
            const QString text = item->text(0) + ' ' + item->text(1);
            item->setHidden(!std::ranges::all_of(
                words, [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); }));
            first = item->isHidden() || item->isDisabled() ? first : item;
        }
        m_list->setCurrentItem(first);
    }

    void pick() {
        QTreeWidgetItem* item = m_list->currentItem();
        if (item == nullptr || item->isDisabled())
            return;
        accept();
        if (QAction* action = m_actions[m_list->indexOfTopLevelItem(item)])
            QMetaObject::invokeMethod(action, &QAction::trigger, Qt::QueuedConnection);
    }

    QLineEdit* m_words;
    QTreeWidget* m_list;
    std::vector<QPointer<QAction>> m_actions; ///< One for each row.
};

} // namespace

void findCommand(QMainWindow& window) {
    (new CommandFinder(window))->open();
}

} // namespace leeway::views
