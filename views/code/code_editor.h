#pragma once

#include <Qsci/qsciscintilla.h>

#include <functional>

namespace leeway::views {

/// Code in the palette's colours, read-only at first. Lines count from 1, as in a Location.
class CodeEditor : public QsciScintilla {
public:
    enum class Language { Cuda, Ptx, Sass, Diff, Plain };
    enum class Note { Choice, Error };
    enum class Bars { Length, Heat }; ///< How a gauge shows its fill.
    struct Gauge {
        QString text;
        double fill = 0; ///< From 0 to 1.
        QString tip;
    };
    using Clicked = std::function<void(int line, const QString& word)>;

    CodeEditor(const QString& name, Language language, Clicked clicked = {});

    /// Removes all marks. The same text keeps its place.
    void showText(const QString& text) { showBytes(text.toStdString()); }
    /// The same for a file, whose bytes stay as they are even where they are no UTF-8.
    void showBytes(const std::string& bytes);
    [[nodiscard]] std::string bytes() const;
    /// Whether a change of the text is being made by those, and not by the user.
    [[nodiscard]] bool isShowingText() const { return m_isShowingText; }
    void setEditable(bool isEditable);
    /// A figure and a bar beside each of these lines. `meaning` ends every tooltip of the margin.
    void showGauges(std::map<int, Gauge> gauges, const QString& meaning, Bars bars = Bars::Length);
    /// Gauges of live registers. `full` is the count that fills the bar.
    void showPressure(const std::map<int, int>& liveByLine, int full);
    [[nodiscard]] const std::map<int, Gauge>& gauges() const { return m_gauges; }
    /// Greys the gauges, while they are those of an earlier plan.
    void setGaugesStale(bool stale);
    /// Puts a mark beside a line and a text below it.
    void addNote(int line, Note kind, const QString& text);

    /// Tints a line as a diff does.
    void markChange(int line, bool isAdded);

    void light(const std::vector<int>& lines);
    [[nodiscard]] std::vector<int> litLines() const;
    /// Scrolls to the first of the lines, unless one of them can be seen.
    void reveal(const std::vector<int>& lines);
    /// Finds the next match, from the start of the present one if `again` is false.
    bool findText(const QString& text, bool again);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void applyColours();
    void hideDebugLines(std::string_view text);
    void drawGaugesInSight();
    void markChangedLines();
    void reportCursor();

    Language m_language;
    Clicked m_clicked;
    bool m_isShowingText = false;
    std::map<int, Gauge> m_gauges;
    std::vector<bool> m_hasDrawnGauge; ///< For each line.
    QString m_gaugeMeaning;
    Bars m_bars = Bars::Length;
    bool m_gaugesStale = false;
};

} // namespace leeway::views
