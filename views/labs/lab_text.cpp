#include "views/labs/lab_text.h"

#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QPainter>
#include <QTextBlock>
#include <QTextList>

namespace leeway::views {

namespace {

constexpr QLatin1String panelScheme("panel:");
constexpr QLatin1String termScheme("term:");

QString linkHtml(const QString& target, const QString& words, const QString& html) {
    const auto link = [&](const QString& href, const QString& style) {
        return "<a href=\"" + href.toHtmlEscaped() + "\" style='" + style + "'>" + html + "</a>";
    };
    if (target == panelScheme)
        return link(panelScheme + words, "text-decoration:none; font-weight:bold; color:" + colours().variant.name());
    if (target.startsWith(termScheme)) {
        const QString name = target == termScheme ? words : target.mid(termScheme.size());
        return explain(name).isEmpty() ? html : link(name, "color:" + colours().text.name());
    }
    return target == words ? html : html + " (" + target.toHtmlEscaped() + ')';
}

QString fragmentHtml(const QTextFragment& fragment) {
    const QTextCharFormat format = fragment.charFormat();
    if (format.isImageFormat())
        return {};
    QString html = fragment.text().toHtmlEscaped();
    if (format.fontFixedPitch() || format.hasProperty(QTextFormat::FontFamilies))
        html = "<span style=\"font-family:'" + codeFont().family() + "'\">" + html + "</span>";
    if (format.fontItalic())
        html = "<i>" + html + "</i>";
    if (format.fontWeight() > QFont::Normal)
        html = "<b>" + html + "</b>";
    return format.anchorHref().isEmpty() ? html : linkHtml(format.anchorHref(), fragment.text(), html);
}

QString htmlWithLead(std::string_view markdown, QString lead) {
    // It is never laid out, which is when a document would load its pictures.
    QTextDocument document;
    document.setMarkdown(qs(markdown), QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectCommonMark) |
                                           QTextDocument::MarkdownNoHTML);
    QString html;
    bool wasCode = false;
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QString line = std::exchange(lead, {});
        for (auto each = block.begin(); !each.atEnd(); ++each)
            line += fragmentHtml(each.fragment());
        if (line.isEmpty())
            continue;
        const bool isCode = block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
        QString style = html.isEmpty() || (isCode && wasCode) ? "margin:0" : "margin:7px 0 0 0";
        if (isCode)
            style += "; white-space:pre-wrap";
        if (const QTextList* list = block.textList()) {
            const bool isNumbered = list->format().style() == QTextListFormat::ListDecimal;
            line.prepend((isNumbered ? list->itemText(block) : "•") + "&nbsp;");
            style += "; margin-left:11px; text-indent:-11px";
        }
        html += "<p style='" + style + "'>" + line + "</p>";
        wasCode = isCode;
    }
    return html;
}

} // namespace

QString labHtml(std::string_view markdown) {
    return htmlWithLead(markdown, {});
}

LabText::LabText(const QString& name, PanelShower showPanel) : TermLabel(name) {
    setMinimumWidth(1);
    hide();
    connect(this, &QLabel::linkActivated, this, [showPanel = std::move(showPanel)](const QString& link) {
        if (link.startsWith(panelScheme))
            showPanel(link.mid(panelScheme.size()));
    });
}

void LabText::setMarkdown(std::string_view markdown, const QString& lead) {
    const QString html = htmlWithLead(markdown, lead);
    if (std::exchange(m_shown, html) == html)
        return;
    setText(html);
    const bool leadsToPanel = html.contains("href=\"" + panelScheme);
    setTextInteractionFlags(textInteractionFlags().setFlag(Qt::LinksAccessibleByKeyboard, leadsToPanel));
    setFocusPolicy(leadsToPanel ? Qt::TabFocus : Qt::NoFocus);
    setVisible(!html.isEmpty());
}

void LabText::setTint(const QColor& tint) {
    m_tint = tint;
    setContentsMargins(9, 5, 5, 5);
    update();
}

void LabText::paintEvent(QPaintEvent* event) {
    if (m_tint.isValid()) {
        QPainter painter(this);
        painter.fillRect(rect(), blend(colours().base, m_tint, 0.1));
        painter.fillRect(0, 0, 3, height(), m_tint);
    }
    TermLabel::paintEvent(event);
}

} // namespace leeway::views
