#pragma once

#include "views/output/pictures.h"

#include <QWidget>

namespace leeway::views {

struct Colours;

/// Exact, variant and error, which zoom and pan together, with the error's legend. With no variant, exact alone.
class PictureView : public QWidget {
    Q_OBJECT
public:
    enum Pane { ExactPane, VariantPane, ErrorPane, PaneCount };

    PictureView();

    /// Pictures of the same size keep the zoom.
    void setPictures(std::shared_ptr<const Pictures> pictures);
    [[nodiscard]] const std::shared_ptr<const Pictures>& pictures() const { return m_pictures; }
    /// Exact and variant change places.
    void setFlipped(bool flipped);
    void fit();
    /// Zooms in on a pixel until its values can be read, and marks it.
    void focusOn(QPoint pixel);

    [[nodiscard]] QRect paneRect(Pane pane) const { return m_panes[pane]; }
    /// Screen pixels for each of the picture's.
    [[nodiscard]] double scale() const;

signals:
    /// The flat index of the element under the mouse, or else of the marked one; -1 for none.
    void pointed(qint64 index);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QSizeF pictureSize() const;
    [[nodiscard]] double fittingScale() const;
    [[nodiscard]] double readableScale() const;
    [[nodiscard]] QTransform toScreen(const QRect& pane) const;
    [[nodiscard]] const QRect* paneAt(const QPointF& point) const;
    void arrange();
    void zoomBy(double factor, const QPointF& about);
    void moveTo(const QPointF& centre);
    void point(std::optional<QPoint> pixel);

    void paintPane(QPainter& painter, const Colours& c, Pane place) const;
    void paintValues(QPainter& painter, Pane content, const QImage& image, const QRect& pixels,
                     const QTransform& screen) const;
    void paintLegend(QPainter& painter, const Colours& c) const;

    std::shared_ptr<const Pictures> m_pictures;
    std::array<QRect, PaneCount> m_panes;
    QRect m_legend;
    double m_zoom = 1; ///< 1 fits the pane.
    QPointF m_centre;
    QPointF m_dragged;
    std::optional<QPoint> m_hover;
    std::optional<QPoint> m_mark;
    bool m_flipped = false;
};

} // namespace leeway::views
