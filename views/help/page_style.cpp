#include "views/help/page_style.h"

#include "views/common/theme.h"

#include <QRegularExpression>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextTable>

namespace leeway::views {

namespace {

constexpr int paragraphGap = 10;

bool isCodeLine(const QTextBlock& block) {
    return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

void formatText(const QTextBlock& block, int from, int length, const QTextCharFormat& format) {
    QTextCursor cursor(block);
    cursor.setPosition(from);
    cursor.setPosition(from + length, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(format);
}

void styleWords(const QTextBlock& block) {
    std::vector<QTextLayout::FormatRange> changes;
    for (auto each = block.begin(); !each.atEnd(); ++each) {
        const QTextFragment words = each.fragment();
        QTextCharFormat format;
        if (isCodeLine(block) || words.charFormat().hasProperty(QTextFormat::FontFamilies)) {
            format.setFontFamilies({codeFont().family()});
            format.setFontPointSize(block.document()->defaultFont().pointSizeF() * 0.94);
        }
        if (block.blockFormat().stringProperty(QTextFormat::BlockCodeLanguage) == "diff")
            format.setForeground(block.text().startsWith('+')   ? colours().variant
                                 : block.text().startsWith('-') ? colours().error
                                                                : colours().text);
        changes.push_back({words.position(), words.length(), format});
    }
    for (const auto& [from, length, format] : changes)
        formatText(block, from, length, format);
}

void spaceOut(const QTextBlock& block) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const bool isInTable = cursor.currentTable() != nullptr;
    const bool goesOn = isCodeLine(block) && isCodeLine(block.previous());
    format.setTopMargin(isInTable || goesOn || block.position() == 0 || block.text().isEmpty() ? 0
                        : format.headingLevel() > 0                                            ? 2 * paragraphGap
                        : block.textList() != nullptr                                          ? paragraphGap / 2
                                                                                               : paragraphGap);
    format.setBottomMargin(0);
    if (isCodeLine(block)) {
        format.setBackground(colours().window);
        format.setNonBreakableLines(false);
    }
    cursor.setBlockFormat(format);
}

void styleTable(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(1);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderBrush(colours().line);
    format.setCellSpacing(0);
    format.setCellPadding(5);
    format.setTopMargin(paragraphGap);
    table.setFormat(format);
    for (int column = 0; column < table.columns(); ++column) {
        QTextTableCell cell = table.cellAt(0, column);
        QTextCharFormat tinted = cell.format();
        tinted.setBackground(colours().window);
        cell.setFormat(tinted);
    }
    // A cell's bars are escaped, and in code Qt leaves the backslash there.
    const QTextDocument& page = *table.document();
    for (QTextCursor bar = page.find("\\|", table.firstPosition()); bar.currentTable() == &table;
         bar = page.find("\\|", bar))
        bar.insertText("|");
}

} // namespace

QString anchorOf(const QString& heading) {
    static const QRegularExpression punctuation(R"([^\w\- ])", QRegularExpression::UseUnicodePropertiesOption);
    return heading.toLower().remove(punctuation).replace(' ', '-');
}

void stylePage(QTextDocument& page) {
    QTextCursor edit(&page);
    edit.beginEditBlock();
    page.setIndentWidth(2 * paragraphGap + 4);
    for (QTextBlock block = page.begin(); block.isValid(); block = block.next()) {
        styleWords(block);
        spaceOut(block);
        if (block.blockFormat().headingLevel() > 0) {
            QTextCharFormat anchor;
            anchor.setAnchor(true);
            anchor.setAnchorNames({anchorOf(block.text())});
            formatText(block, block.position(), 1, anchor);
        }
    }
    for (QTextFrame* frame : page.rootFrame()->childFrames())
        if (auto* table = qobject_cast<QTextTable*>(frame))
            styleTable(*table);
    edit.endEditBlock();
}

} // namespace leeway::views
