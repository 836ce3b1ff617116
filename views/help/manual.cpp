#include "views/help/manual.h"

#include "core/install/folders.h"
#include "views/common/panel.h"
#include "views/help/page_style.h"
#include "views/help/page_view.h"

#include <QBoxLayout>
#include <QFileInfo>
#include <QLineEdit>
#include <QScreen>
#include <QToolBar>

namespace leeway::views {

namespace {

QUrl urlOfPage(const QString& page) {
    return QUrl::fromLocalFile(QString::fromStdString(shippedPath("docs")) + '/').resolved(page);
}

class ManualWindow : public QWidget {
public:
    explicit ManualWindow(QWidget& window)
        : QWidget(&window, Qt::Window), m_view(new PageView), m_words(new QLineEdit) {
        setObjectName("manual");
        auto* bar = new QToolBar;
        QAction* back = bar->addAction("Back", QKeySequence::Back, m_view, &PageView::backward);
        QAction* forward = bar->addAction("Forward", QKeySequence::Forward, m_view, &PageView::forward);
        bar->addAction("Contents", Qt::Key_F1, this, [this] { turnTo("README.md"); });
        for (QAction* action : bar->actions())
            action->setToolTip(action->text() + " (" + action->shortcut().toString(QKeySequence::NativeText) + ')');
        back->setEnabled(false);
        forward->setEnabled(false);
        m_words->setObjectName("manualSearch");
        m_words->setPlaceholderText("Find on this page; Enter for the next");
        bar->addWidget(m_words);
        addAction("Find", QKeySequence::Find, this, [this] {
            m_words->setFocus();
            m_words->selectAll();
        });
        addAction("Close", this, &QWidget::close)->setShortcuts({Qt::Key_Escape, Qt::CTRL | Qt::Key_W});
        auto* column = new QVBoxLayout(this);
        column->setContentsMargins({});
        column->setSpacing(0);
        column->addWidget(bar);
        column->addWidget(m_view);
        resize((screen()->availableSize() * 0.9).boundedTo({1000, 1000}));

        connect(m_view, &PageView::backwardAvailable, back, &QAction::setEnabled);
        connect(m_view, &PageView::forwardAvailable, forward, &QAction::setEnabled);
        connect(m_view, &QWidget::windowTitleChanged, this,
                [this](const QString& title) { setWindowTitle(title + " – Manual"); });
        connect(m_words, &QLineEdit::textEdited, this, [this] { findFrom(m_view->textCursor().selectionStart()); });
        connect(m_words, &QLineEdit::returnPressed, this, [this] { findFrom(m_view->textCursor().selectionEnd()); });
    }

    void turnTo(const QString& page) {
        m_view->follow(urlOfPage(page));
        m_view->setFocus();
    }

private:
    void findFrom(int position) {
        for (const int start : {position, 0})
            if (const QTextCursor found = m_view->document()->find(m_words->text(), start); !found.isNull())
                return m_view->setTextCursor(found);
    }

    PageView* m_view;
    QLineEdit* m_words;
};

} // namespace

void showManual(QWidget& window, const QString& page) {
    auto* manual = dynamic_cast<ManualWindow*>(window.findChild<QWidget*>("manual", Qt::FindDirectChildrenOnly));
    if (manual == nullptr)
        manual = new ManualWindow(window);
    manual->show();
    manual->turnTo(page);
    manual->raise();
    manual->activateWindow();
}

void giveManualPage(QWidget& dialog, const QString& page) {
    // The dialog has a manual of its own, since a modal one would block the main window's.
    dialog.addAction("Help", Qt::Key_F1, &dialog, [&dialog, page] { showManual(dialog, page); });
}

QString manualPageFor(const QWidget* widget) {
    for (; widget != nullptr; widget = widget->parentWidget()) {
        const QString page = "panels/" + anchorOf(widget->objectName()) + ".md";
        if (dynamic_cast<const Panel*>(widget) != nullptr && QFileInfo::exists(urlOfPage(page).toLocalFile()))
            return page;
    }
    return "window.md";
}

} // namespace leeway::views
