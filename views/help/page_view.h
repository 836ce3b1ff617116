#pragma once

#include <QTextBrowser>

namespace leeway::views {

/// Shows pages of Markdown, with their pictures no wider than itself, and follows their links. A link to a folder leads
/// to its README; one to anything that is no page goes to the desktop.
class PageView : public QTextBrowser {
public:
    PageView();

    void follow(const QUrl& link);

protected:
    QVariant loadResource(int type, const QUrl& name) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void finishPage(const QUrl& page);
    void fitPictures();

    QUrl m_page; ///< While a page is being loaded, `source()` is still the one before.
};

} // namespace leeway::views
