#pragma once

#include "core/explore/errors/lowering.h"

#include <QListWidget>

namespace leeway::views {

/// A list of bars on one logarithmic scale, under a pinned ruler.
class LoweringBars : public QListWidget {
    Q_OBJECT
public:
    struct Row {
        Lowering lowering;
        bool isKnown = false;
        bool isInPlan = false;
    };

    LoweringBars();

    void setRows(std::vector<Row> rows, const std::string& selectedSite);
    [[nodiscard]] const std::vector<Row>& rows() const { return m_rows; }
    [[nodiscard]] const Row* selectedRow() const;

signals:
    /// The user has moved to a site's row.
    void picked(const std::string& site);
    /// By a double click or Enter, for the selected row.
    void chosen();

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    class Painter;
    /// The part of a row that the scale spans.
    [[nodiscard]] QRectF trackIn(const QRect& row) const;
    [[nodiscard]] double positionOf(double exponent, const QRectF& track) const;
    void paintRuler();
    void paintRow(QPainter& painter, const QRect& area, int index) const;

    std::vector<Row> m_rows;
    int m_nameWidth = 0;
    int m_least = -6; ///< The powers of ten at the scale's ends.
    int m_most = -2;
};

} // namespace leeway::views
