#include "views/code/code_editor.h"

#include "core/technique/diff/line_diff.h"
#include "views/common/colour_map.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolTip>
#include <Qsci/qscicommand.h>
#include <Qsci/qscicommandset.h>
#include <Qsci/qscilexercpp.h>
#include <Qsci/qscilexerdiff.h>

namespace leeway::views {

namespace {

enum Margin { LineMargin, NoteMargin, CountMargin, BarMargin, MarginCount };
enum Marker { LitMarker, AddedMarker, RemovedMarker, ChoiceMarker, ErrorMarker, FirstBarMarker };
enum Style { CountStyle = 200, ChoiceStyle, ErrorStyle };
constexpr int barLevels = 20; ///< Markers from 25 up are Scintilla's own.
constexpr int barWidth = 30;

class KeywordLexer : public QsciLexerCPP {
public:
    KeywordLexer(QObject* parent, CodeEditor::Language language)
        : QsciLexerCPP(parent), m_ptx(language == CodeEditor::Language::Ptx),
          m_sass(language == CodeEditor::Language::Sass) {}

    [[nodiscard]] const char* keywords(int set) const override {
        if (m_sass && set == 1)
            return "LD LDG LDS LDL LDC LDSM LDGSTS ST STG STS STL ATOM ATOMG ATOMS RED REDG TEX TLD FADD FMUL FFMA "
                   "FMNMX "
                   "FSEL FSETP FCHK FRND MUFU DADD DMUL DFMA DSETP HADD2 HMUL2 HFMA2 HMMA IMMA DMMA F2F F2FP F2I I2F "
                   "I2FP "
                   "IADD IADD3 IMAD IABS IMNMX VIADD VIMNMX VIADDMNMX ISETP LEA LOP3 PLOP3 SHF PRMT SEL MOV S2R CS2R "
                   "SHFL VOTE "
                   "ULDC UMOV UIADD3 UIMAD ULEA ULOP3 USHF UISETP S2UR R2UR";
        if (m_sass && set == 2)
            return "BRA BRX CALL RET EXIT BAR BSSY BSYNC WARPSYNC";
        if (m_ptx && set == 1)
            return "ld ldu st atom red add sub mul mad fma div rem abs neg min max rcp sqrt rsqrt sin cos ex2 lg2 tanh "
                   "and or xor not shl shr shf lop3 prmt bfe bfi mov cvt cvta setp selp shfl vote";
        if (set == 2)
            return m_ptx ? "bra brx call ret exit bar barrier entry func"
                         : "__global__ __device__ __host__ __shared__ __constant__ __restrict__ __forceinline__ "
                           "__launch_bounds__ __syncthreads threadIdx blockIdx blockDim gridDim constexpr";
        return QsciLexerCPP::keywords(set);
    }

private:
    bool m_ptx;
    bool m_sass;
};

void colourCode(QsciLexer& lexer, const Colours& c) {
    using Cpp = QsciLexerCPP;
    for (const int style : {Cpp::Comment, Cpp::CommentLine, Cpp::CommentDoc, Cpp::CommentLineDoc,
                            Cpp::CommentDocKeyword, Cpp::CommentDocKeywordError, Cpp::PreProcessorComment})
        lexer.setColor(blend(c.base, c.text, 0.55), style);
    for (const int style : {Cpp::Number, Cpp::DoubleQuotedString, Cpp::SingleQuotedString})
        lexer.setColor(c.number, style);
    lexer.setColor(c.keyword, Cpp::Keyword);
    lexer.setColor(c.loop, Cpp::KeywordSet2);
    lexer.setColor(c.dim, Cpp::PreProcessor);
}

} // namespace

CodeEditor::CodeEditor(const QString& name, Language language, Clicked clicked)
    : m_language(language), m_clicked(std::move(clicked)) {
    setObjectName(name);
    setUtf8(true);
    setReadOnly(true);
    setFrameShape(QFrame::NoFrame);
    setTabWidth(4);
    setScrollWidth(1);
    setScrollWidthTracking(true);
    setExtraAscent(1);
    setExtraDescent(1);
    setAnnotationDisplay(AnnotationIndented);
    setAcceptDrops(false);
    if (language == Language::Diff) {
        setLexer(new QsciLexerDiff(this));
    } else if (language != Language::Plain) {
        setLexer(new KeywordLexer(this, language));
        // The lexer does not know the compiler's macros, so it cannot tell which branch of an #if is live.
        SendScintilla(SCI_SETPROPERTY, "lexer.cpp.track.preprocessor", "0");
    }
    // Scintilla's editing keys would swallow the window's shortcuts.
    for (QsciCommand* command : standardCommands()->commands()) {
        const int key = command->key() & ~static_cast<int>(Qt::KeyboardModifierMask);
        const bool moves = key >= Qt::Key_Home && key <= Qt::Key_PageDown && (command->key() & Qt::AltModifier) == 0;
        if (!moves && command->command() != QsciCommand::SelectionCopy &&
            command->command() != QsciCommand::SelectAll) {
            command->setKey(0);
            command->setAlternateKey(0);
        }
    }
    setMargins(MarginCount);
    for (int margin = 0; margin < MarginCount; ++margin) {
        setMarginType(margin, margin == LineMargin    ? NumberMargin
                              : margin == CountMargin ? TextMarginRightJustified
                                                      : SymbolMargin);
        setMarginMarkerMask(margin, 0);
        setMarginWidth(margin, 0);
    }
    setMarginMarkerMask(NoteMargin, 1 << ChoiceMarker | 1 << ErrorMarker);
    setMarginMarkerMask(BarMargin, ((1 << barLevels) - 1) << FirstBarMarker);
    setMarginWidth(NoteMargin, 12);
    for (const int marker : {LitMarker, AddedMarker, RemovedMarker})
        markerDefine(Background, marker);
    for (const int marker : {ChoiceMarker, ErrorMarker})
        markerDefine(Circle, marker);
    // The scroll bar sends no signal when Scintilla itself scrolls, as for a key or a search.
    connect(this, &CodeEditor::SCN_UPDATEUI, this, &CodeEditor::drawGaugesInSight, Qt::QueuedConnection);
    applyColours();
}

void CodeEditor::applyColours() {
    const Colours c = colours();
    if (QsciLexer* styles = lexer()) {
        styles->setDefaultPaper(c.base);
        styles->setDefaultColor(c.text);
        styles->setDefaultFont(codeFont());
        styles->setPaper(c.base);
        styles->setColor(c.text);
        styles->setFont(codeFont());
        if (m_language == Language::Diff) {
            styles->setColor(c.keyword, QsciLexerDiff::Header);
            styles->setColor(c.dim, QsciLexerDiff::Position);
        } else {
            colourCode(*styles, c);
        }
    } else {
        setFont(codeFont());
        setPaper(c.base);
        setColor(c.text);
    }
    SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, c.base);
    setMarginsFont(codeFont());
    setMarginsBackgroundColor(c.base);
    setMarginsForegroundColor(blend(c.base, c.text, 0.42));
    setCaretForegroundColor(c.text);
    setSelectionBackgroundColor(blend(c.base, c.variant, 0.35));
    setSelectionForegroundColor(c.text);
    setMarkerBackgroundColor(c.selectedFill, LitMarker);
    setMarkerBackgroundColor(blend(c.base, c.variant, 0.16), AddedMarker);
    setMarkerBackgroundColor(blend(c.base, c.error, 0.16), RemovedMarker);
    for (const auto& [marker, colour] : {std::pair{ChoiceMarker, c.variant}, {ErrorMarker, c.error}}) {
        setMarkerForegroundColor(colour, marker);
        setMarkerBackgroundColor(colour, marker);
    }
    for (const auto& [style, colour] :
         {std::pair{CountStyle, m_gaugesStale ? c.line : c.dim}, {ChoiceStyle, c.variant}, {ErrorStyle, c.error}}) {
        SendScintilla(SCI_STYLESETFONT, style, codeFont().family().toUtf8().constData());
        SendScintilla(SCI_STYLESETSIZEFRACTIONAL, style, std::lround(smallFont().pointSizeF() * 100));
        SendScintilla(SCI_STYLESETFORE, style, colour);
        SendScintilla(SCI_STYLESETBACK, style, blend(c.base, colour, style == CountStyle ? 0 : 0.1));
    }
    for (int level = 0; level < barLevels; ++level) {
        QImage bar(barWidth, 8, QImage::Format_ARGB32);
        bar.fill(c.grid);
        QPainter(&bar).fillRect(0, 0, barWidth * (level + 1) / barLevels, bar.height(),
                                m_gaugesStale ? c.line : c.other);
        if (m_bars == Bars::Heat) {
            bar = bar.scaled(barWidth, textHeight(0));
            bar.fill(blend(c.base, magma()[(2 * level + 1) * 128 / barLevels], m_gaugesStale ? 0.3 : 1));
        }
        markerDefine(bar, FirstBarMarker + level);
    }
}

std::string CodeEditor::bytes() const {
    return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)),
            static_cast<std::size_t>(length())};
}

void CodeEditor::setEditable(bool isEditable) {
    using Command = QsciCommand;
    const std::pair<Command::Command, QKeyCombination> keys[] = {
        {Command::Newline, Qt::Key_Return},
        {Command::Tab, Qt::Key_Tab},
        {Command::Backtab, Qt::SHIFT | Qt::Key_Tab},
        {Command::Delete, Qt::Key_Delete},
        {Command::DeleteBack, Qt::Key_Backspace},
        {Command::DeleteWordLeft, Qt::CTRL | Qt::Key_Backspace},
        {Command::DeleteWordRight, Qt::CTRL | Qt::Key_Delete},
        {Command::SelectionCut, Qt::CTRL | Qt::Key_X},
        {Command::Paste, Qt::CTRL | Qt::Key_V},
        {Command::Undo, Qt::CTRL | Qt::Key_Z},
        {Command::Redo, Qt::CTRL | Qt::SHIFT | Qt::Key_Z}};
    for (const auto& [command, key] : keys)
        standardCommands()->find(command)->setKey(isEditable ? key.toCombined() : 0);
    standardCommands()->find(Command::Redo)->setAlternateKey(isEditable ? (Qt::CTRL | Qt::Key_Y).toCombined() : 0);
    // Typing must not begin somewhere out of sight.
    const long caret = SendScintilla(SCI_LINEFROMPOSITION, SendScintilla(SCI_GETCURRENTPOS));
    const long row = SendScintilla(SCI_VISIBLEFROMDOCLINE, caret) - firstVisibleLine();
    if (isEditable && (row < 0 || row >= SendScintilla(SCI_LINESONSCREEN)))
        SendScintilla(SCI_GOTOLINE, SendScintilla(SCI_DOCLINEFROMVISIBLE, firstVisibleLine()));
    setAutoIndent(isEditable);
    setCaretWidth(isEditable ? 2 : 1);
    setReadOnly(!isEditable);
}

void CodeEditor::showBytes(const std::string& text) {
    if (text != bytes()) {
        const QScopedValueRollback showing(m_isShowingText, true);
        const bool wasReadOnly = isReadOnly();
        clearAnnotations();
        SendScintilla(SCI_SETREADONLY, false);
        SendScintilla(SCI_SETUNDOCOLLECTION, false);
        SendScintilla(SCI_CLEARALL);
        SendScintilla(SCI_APPENDTEXT, text.size(), text.data());
        SendScintilla(SCI_EMPTYUNDOBUFFER);
        SendScintilla(SCI_SETUNDOCOLLECTION, true);
        SendScintilla(SCI_SETREADONLY, wasReadOnly);
        setEolMode(text.find("\r\n") == std::string::npos ? EolUnix : EolWindows);
        setIndentationsUseTabs(text.find("\n\t") != std::string::npos);
        setScrollWidth(1);
        if (m_language == Language::Ptx)
            hideDebugLines(text);
    }
    m_hasDrawnGauge.clear();
    markerDeleteAll();
    clearMarginText();
    clearAnnotations();
    setMarginWidth(LineMargin, m_language == Language::Diff ? "" : QString::number(lines()) + '0');
    if (m_language == Language::Diff)
        markChangedLines();
}

void CodeEditor::hideDebugLines(std::string_view text) {
    for (long number = 0; std::string_view line : linesWithEnds(text)) {
        line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
        for (const char* noise : {".loc\t", ".loc ", "// begin inline asm", "// end inline asm"})
            if (number > 0 && line.starts_with(noise))
                SendScintilla(SCI_HIDELINES, static_cast<unsigned long>(number), number);
        ++number;
    }
}

void CodeEditor::markChangedLines() {
    for (int line = 0; line < lines(); ++line) {
        const QString content = text(line);
        if (content.startsWith('+') && !content.startsWith("+++ "))
            markerAdd(line, AddedMarker);
        else if (content.startsWith('-') && !content.startsWith("--- "))
            markerAdd(line, RemovedMarker);
    }
}

void CodeEditor::showGauges(std::map<int, Gauge> gauges, const QString& meaning, Bars bars) {
    if (std::exchange(m_bars, bars) != bars)
        applyColours();
    m_gauges = std::move(gauges);
    m_gaugeMeaning = meaning;
    qsizetype widest = 2;
    for (const auto& [line, gauge] : m_gauges)
        widest = std::max(widest, gauge.text.size());
    m_hasDrawnGauge.assign(lines() + 1, false);
    setMarginWidth(CountMargin, QString(widest + 1, '0'));
    setMarginWidth(BarMargin, barWidth + 10);
    drawGaugesInSight();
}

/// Scintilla is slow to take a mark, and there may be one for each of ten thousand lines.
void CodeEditor::drawGaugesInSight() {
    // While the text is edited, marks that are there move with their lines, but new ones would land on others.
    if (std::ssize(m_hasDrawnGauge) != lines() + 1)
        return;
    const long first = SendScintilla(SCI_DOCLINEFROMVISIBLE, firstVisibleLine()) + 1;
    const long last = SendScintilla(SCI_DOCLINEFROMVISIBLE, firstVisibleLine() + SendScintilla(SCI_LINESONSCREEN)) + 2;
    for (auto each = m_gauges.lower_bound(static_cast<int>(first));
         each != m_gauges.end() && each->first <= std::min<long>(last, lines()); ++each) {
        const auto& [line, gauge] = *each;
        if (m_hasDrawnGauge[line])
            continue;
        m_hasDrawnGauge[line] = true;
        setMarginText(line - 1, gauge.text, CountStyle);
        const int level = static_cast<int>(gauge.fill * barLevels) - (m_bars == Bars::Length ? 1 : 0);
        markerAdd(line - 1, FirstBarMarker + std::clamp(level, 0, barLevels - 1));
    }
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
    QsciScintilla::resizeEvent(event);
    drawGaugesInSight();
}

void CodeEditor::showPressure(const std::map<int, int>& liveByLine, int full) {
    std::map<int, Gauge> gauges;
    for (const auto& [line, live] : liveByLine)
        gauges[line] = {QString::number(live), static_cast<double>(live) / std::max(full, 1)};
    showGauges(std::move(gauges), "The most registers live on this line.\n" + explain("live"));
}

void CodeEditor::setGaugesStale(bool stale) {
    if (std::exchange(m_gaugesStale, stale) != stale)
        applyColours();
}

void CodeEditor::addNote(int line, Note kind, const QString& text) {
    if (line < 1 || line > lines())
        return;
    markerAdd(line - 1, kind == Note::Choice ? ChoiceMarker : ErrorMarker);
    const QString before = annotation(line - 1);
    annotate(line - 1, before.isEmpty() ? text : before + '\n' + text, kind == Note::Choice ? ChoiceStyle : ErrorStyle);
}

void CodeEditor::markChange(int line, bool isAdded) {
    markerAdd(line - 1, isAdded ? AddedMarker : RemovedMarker);
}

void CodeEditor::light(const std::vector<int>& lines) {
    markerDeleteAll(LitMarker);
    for (const int line : lines)
        markerAdd(line - 1, LitMarker);
}

std::vector<int> CodeEditor::litLines() const {
    std::vector<int> lit;
    for (int line = markerFindNext(0, 1 << LitMarker); line >= 0; line = markerFindNext(line + 1, 1 << LitMarker))
        lit.push_back(line + 1);
    return lit;
}

void CodeEditor::reveal(const std::vector<int>& lines) {
    const long onScreen = SendScintilla(SCI_LINESONSCREEN);
    const auto rowOf = [this](int line) { return SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1); };
    const auto visible = [&](int line) {
        return rowOf(line) >= firstVisibleLine() && rowOf(line) < firstVisibleLine() + onScreen;
    };
    if (!lines.empty() && std::ranges::none_of(lines, visible))
        setFirstVisibleLine(static_cast<int>(std::max(0L, rowOf(lines.front()) - onScreen / 5)));
}

bool CodeEditor::findText(const QString& text, bool again) {
    if (!again)
        SendScintilla(SCI_SETEMPTYSELECTION, SendScintilla(SCI_GETSELECTIONSTART));
    return findFirst(text, false, false, false, true);
}

void CodeEditor::changeEvent(QEvent* event) {
    QsciScintilla::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        applyColours();
}

bool CodeEditor::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QsciScintilla::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const int x = help->pos().x() - marginWidth(LineMargin) - marginWidth(NoteMargin);
    if (x >= 0 && x < marginWidth(CountMargin) + marginWidth(BarMargin)) {
        const long position = SendScintilla(SCI_POSITIONFROMPOINT, 0UL, static_cast<long>(help->pos().y()));
        const auto gauge = m_gauges.find(static_cast<int>(SendScintilla(SCI_LINEFROMPOSITION, position)) + 1);
        const QString own = gauge == m_gauges.end() ? "" : gauge->second.tip;
        QToolTip::showText(help->globalPos(), plainTip((own + '\n' + m_gaugeMeaning).trimmed()), this);
    }
    return true;
}

void CodeEditor::mouseReleaseEvent(QMouseEvent* event) {
    QsciScintilla::mouseReleaseEvent(event);
    if (event->button() == Qt::LeftButton && !hasSelectedText() && isReadOnly())
        reportCursor();
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
    if (isReadOnly() && event->key() == Qt::Key_Return)
        reportCursor();
    else if (isReadOnly() && event->key() == Qt::Key_Tab)
        focusNextChild();
    else
        QsciScintilla::keyPressEvent(event);
}

void CodeEditor::reportCursor() {
    int line = 0;
    int index = 0;
    getCursorPosition(&line, &index);
    if (m_clicked)
        m_clicked(line + 1, wordAtLineIndex(line, index));
}

} // namespace leeway::views
