#pragma once

#include "views/output/array_form.h"

#include <QWidget>

class QCPAxisRect;
class QCPGraph;

namespace leeway::views {

class Plot;

/// A vector, or an array with a few columns, as two plots: exact and variant over each other, and their difference.
class VectorView : public QWidget {
    Q_OBJECT
public:
    VectorView();

    /// With no column, the first two are drawn as points in the plane, and the error is each row's largest.
    void setArrays(const Array& exact, const std::optional<Array>& variant, std::optional<int> column,
                   const SideNames& sides = {});
    /// Marks the variant's rows that were filled in, from the next `setArrays` on.
    void setFilledRows(std::vector<std::uint64_t> rows) { m_filledRows = std::move(rows); }
    /// Draws exact over the variant, and not under it.
    void setFlipped(bool flipped);
    void fit();
    void focusOn(std::uint64_t row);
    void drawPicture(QPaintDevice& device);

signals:
    /// The flat index of the row under the mouse, or else of the marked one; -1 for none.
    void pointed(qint64 index);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void draw();
    void drawValues(const Array& values, const QString& name, const QColor& colour, bool onTop);
    void drawMask();
    void drawErrors();
    [[nodiscard]] QPointF pointOf(const Array& values, std::uint64_t row) const;
    [[nodiscard]] double errorOf(std::uint64_t row) const;
    [[nodiscard]] std::optional<std::uint64_t> rowAt(const QPointF& pixel) const;
    void point(std::optional<std::uint64_t> row);

    Plot* m_plot;
    QCPAxisRect* m_errors;
    QCPGraph* m_valueMark = nullptr;
    QCPGraph* m_errorMark = nullptr;
    Array m_exact;
    std::optional<Array> m_variant;
    SideNames m_sides;
    std::vector<std::uint64_t> m_filledRows;
    std::optional<int> m_column;
    std::uint64_t m_rows = 0;
    std::uint64_t m_columns = 1;
    std::optional<std::uint64_t> m_mark;
    bool m_flipped = false;
};

} // namespace leeway::views
