#pragma once

#include "views/lifetimes/timeline_data.h"
#include "views/state/selection.h"

#include <QAbstractScrollArea>

namespace leeway::views {

struct Colours;

/// PTX registers against instructions: a pinned ruler and pressure curve, and below them a row for each register.
/// Painting costs what is on screen, whatever the kernel's size.
class Timeline : public QAbstractScrollArea {
    Q_OBJECT
public:
    Timeline();

    void setTimeline(TimelineData data);
    /// Lights the rows and instructions of the selected lines, and scrolls to the first row if none can be seen.
    void setSelected(const Selected& selected);

    [[nodiscard]] const TimelineData& timeline() const { return m_data; }
    [[nodiscard]] bool isLit(int row) const { return m_litRows[row]; }
    [[nodiscard]] QRect rowRect(int row) const;

signals:
    void rowPicked(int row);
    void linePicked(const leeway::Location& where);
    void hovered(int instruction);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    [[nodiscard]] int rowHeight() const;
    [[nodiscard]] int headerHeight() const;
    [[nodiscard]] int labelWidth() const;
    [[nodiscard]] QRect curveRect() const;
    [[nodiscard]] int instructionCount() const;
    [[nodiscard]] double instructionWidth() const;
    /// Of an instruction's left edge.
    [[nodiscard]] double xOf(double instruction) const;
    /// These give -1 where there is none.
    [[nodiscard]] int instructionAt(double x) const;
    [[nodiscard]] int rowAt(int y) const;
    [[nodiscard]] QString tipAt(const QPoint& point) const;
    void zoom(double factor, double aboutX);
    void updateScrollBars();
    void reveal(int row);
    void setHover(int instruction, int row);

    void paintBands(QPainter& painter, const Colours& c) const;
    void paintRuler(QPainter& painter, const Colours& c) const;
    void paintCurve(QPainter& painter, const Colours& c) const;
    void paintCurveLabels(QPainter& painter, const Colours& c) const;
    void paintRowLabel(QPainter& painter, const Colours& c, int row) const;
    void paintRow(QPainter& painter, const Colours& c, int row) const;
    [[nodiscard]] double yOf(int registers) const;

    TimelineData m_data;
    std::vector<bool> m_litRows;
    std::vector<bool> m_litInstructions;
    int m_pickedRow = -1;
    int m_hoverInstruction = -1;
    int m_hoverRow = -1;
    double m_zoom = 1;
};

} // namespace leeway::views
