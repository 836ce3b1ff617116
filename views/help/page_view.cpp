#include "views/help/page_view.h"

#include "views/help/page_style.h"

#include <QDesktopServices>
#include <QEvent>
#include <QFileInfo>
#include <QScrollBar>
#include <QTextBlock>

namespace leeway::views {

PageView::PageView() {
    setObjectName("manualPage");
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    // One that came and went would change the pictures' width, and so the need for it.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    document()->setDocumentMargin(20);
    connect(this, &QTextBrowser::anchorClicked, this, &PageView::follow);
    connect(this, &QTextBrowser::sourceChanged, this, &PageView::finishPage);
}

void PageView::follow(const QUrl& link) {
    QUrl target = source().resolved(link);
    if (QFileInfo::exists(target.toLocalFile() + "/README.md") && target.isLocalFile())
        target.setPath(target.path() + "/README.md", QUrl::DecodedMode);
    if (target.isLocalFile() && target.fileName().endsWith(".md"))
        setSource(target, QTextDocument::MarkdownResource);
    else
        QDesktopServices::openUrl(target);
}

QVariant PageView::loadResource(int type, const QUrl& name) {
    const QVariant found = QTextBrowser::loadResource(type, name);
    return found.isValid() || type == QTextDocument::ImageResource
               ? found
               : "# Not found\n\nThis page of the manual cannot be read:\n\n    " + name.toLocalFile();
}

void PageView::finishPage(const QUrl& page) {
    m_page = page;
    stylePage(*document());
    fitPictures();
    setWindowTitle(document()->begin().text());
    scrollToAnchor(page.fragment());
}

/// Qt would scale a picture by dropping pixels, which leaves the text in it unreadable.
void PageView::fitPictures() {
    const int room = viewport()->width() - 2 * qRound(document()->documentMargin());
    std::vector<std::pair<int, QTextImageFormat>> pictures;
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
        for (auto each = block.begin(); !each.atEnd(); ++each)
            if (const QTextFragment part = each.fragment(); part.charFormat().isImageFormat())
                pictures.emplace_back(part.position(), part.charFormat().toImageFormat());
    for (auto& [position, format] : pictures) {
        const QUrl file = m_page.resolved(format.name());
        const QImage picture(file.toLocalFile());
        const int width = std::min(picture.width(), room);
        if (width <= 0)
            continue;
        document()->addResource(QTextDocument::ImageResource, file,
                                picture.scaledToWidth(qRound(width * devicePixelRatio()), Qt::SmoothTransformation));
        format.setName(file.toString());
        format.setWidth(width);
        QTextCursor cursor(document());
        cursor.setPosition(position);
        cursor.setPosition(position + 1, QTextCursor::KeepAnchor);
        cursor.setCharFormat(format);
    }
}

void PageView::resizeEvent(QResizeEvent* event) {
    QTextBrowser::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        fitPictures();
}

void PageView::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() != QEvent::PaletteChange || source().isEmpty())
        return;
    const int place = verticalScrollBar()->value();
    reload();
    verticalScrollBar()->setValue(place);
}

} // namespace leeway::views
