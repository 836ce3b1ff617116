#pragma once

#include "views/lifetimes/timeline_data.h"
#include "views/state/selection.h"

#include <QAbstractScrollArea>
#include <QSet>

namespace leeway::views {

struct Colours;

/// Who holds registers against instructions: a pinned ruler and pressure curve, and below them a tree of rows. One
/// instruction is the point, at first the peak; the rows say what they hold there, and those that hold most come first.
/// Painting costs what is on screen, whatever the kernel's size. Rows are named by their index in the data.
class Timeline : public QAbstractScrollArea {
    Q_OBJECT
public:
    Timeline();

    /// Rows that were open stay open.
    void setTimeline(TimelineData data);
    /// Lights the rows and instructions that are selected, and scrolls to the first row if none can be seen.
    void setSelected(const Selected& selected);
    /// Variables that are lit beside the selection, as they are to be merged.
    void setMarked(std::vector<std::string> sites);
    void setPoint(int instruction);
    void setOpen(int row, bool open);

    [[nodiscard]] const TimelineData& timeline() const { return m_data; }
    [[nodiscard]] int point() const { return m_point; }
    /// From the top, without those inside rows that are closed.
    [[nodiscard]] const std::vector<int>& listedRows() const { return m_listed; }
    [[nodiscard]] bool isLit(int row) const;
    /// Of a listed row.
    [[nodiscard]] QRect rowRect(int row) const;
    [[nodiscard]] QRect curveRect() const;
    /// Of an instruction's left edge.
    [[nodiscard]] double xOf(double instruction) const;

signals:
    void rowPicked(int row, bool adds);
    void menuWanted(int row, const QPoint& onScreen);
    void pointPicked(int instruction);
    void hovered(int instruction);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    [[nodiscard]] int rowHeight() const;
    [[nodiscard]] int textHeight() const;
    [[nodiscard]] int headerHeight() const;
    [[nodiscard]] int labelWidth() const;
    [[nodiscard]] int indentOf(int row) const;
    [[nodiscard]] int instructionCount() const;
    [[nodiscard]] double instructionWidth() const;
    [[nodiscard]] double yOf(int registers) const;
    // These give -1 where there is none.
    [[nodiscard]] int instructionAt(double x) const;
    [[nodiscard]] int peakNear(double x) const;
    [[nodiscard]] int rowAt(int y) const;
    [[nodiscard]] QString tipAt(const QPoint& point) const;
    [[nodiscard]] double exactAtPoint(const TimelineData::Row& row) const;
    void list(const std::vector<int>& rows);
    void relist();
    void zoom(double factor, double aboutX);
    void updateScrollBars();
    void reveal(int row);
    void setHover(int instruction, int row);

    void paintBands(QPainter& painter, const Colours& c) const;
    void paintRuler(QPainter& painter, const Colours& c) const;
    void paintCurve(QPainter& painter, const Colours& c) const;
    void paintExactCurve(QPainter& painter, const Colours& c) const;
    void paintSpills(QPainter& painter, const Colours& c) const;
    void paintCurveLabels(QPainter& painter, const Colours& c) const;
    void paintRowLabel(QPainter& painter, const Colours& c, int row) const;
    void paintRow(QPainter& painter, const Colours& c, int row) const;
    void paintTrack(QPainter& painter, const Track& track, bool isExact, double middle, double heightOfOne,
                    const QColor& colour) const;
    void paintMarks(QPainter& painter, const TimelineData::Row& row, double middle, const QColor& colour) const;
    void paintCursors(QPainter& painter, const Colours& c) const;

    TimelineData m_data;
    QSet<QString> m_open;
    std::vector<int> m_listed;
    std::vector<int> m_positions; ///< For each row, its place in `m_listed`, or -1.
    std::vector<bool> m_litRows;
    std::vector<bool> m_litInstructions;
    std::vector<std::string> m_marked;
    int m_point = 0;
    int m_currentRow = -1;
    int m_hoverInstruction = -1;
    int m_hoverRow = -1;
    double m_zoom = 1;
};

} // namespace leeway::views
