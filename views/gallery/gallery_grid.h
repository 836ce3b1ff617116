#pragma once

#include "core/explore/perforation/gallery.h"
#include "views/gallery/thumbnail.h"

#include <QAbstractButton>

namespace leeway::views {

/// What is kept of a cell that has been tried.
struct TriedCell {
    Result<Variant> variant; ///< With its plan and figures only.
    std::map<std::string, Thumbnail> thumbnails;
};

/// How all the cells are drawn.
struct GalleryLook {
    std::string output;
    Thumbnail::Side side = Thumbnail::Side::Variant;
    bool zoomed = false;
    double fullError = 0;
};

/// A thumbnail with its figures. It is checked while its choice is in the plan.
class GalleryTile : public QAbstractButton {
public:
    explicit GalleryTile(const QString& name);

    /// With nothing tried, it shows `waiting`.
    void present(std::shared_ptr<const TriedCell> tried, const GalleryLook& look, const QString& waiting);
    [[nodiscard]] const TriedCell* tried() const { return m_tried.get(); }

protected:
    void paintEvent(QPaintEvent* event) override;
    void nextCheckState() override {}

private:
    struct Line {
        QString name;
        QString figure;
        QString basis;
    };
    [[nodiscard]] std::array<Line, 2> lines() const;

    std::shared_ptr<const TriedCell> m_tried;
    GalleryLook m_look;
    QString m_waiting;
};

/// A column of tiles for each scheme, under its pattern, and a row for each fill.
class GalleryGrid : public QWidget {
public:
    explicit GalleryGrid(std::function<void(std::size_t cell)> clicked);

    void setGallery(const Gallery& gallery, const Shape& shape);
    /// One for each of the gallery's cells.
    [[nodiscard]] const std::vector<GalleryTile*>& tiles() const { return m_tiles; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] QRect rectOf(std::size_t scheme, std::size_t fill) const;

    std::function<void(std::size_t)> m_clicked;
    Gallery m_gallery;
    Shape m_shape;
    std::vector<GalleryTile*> m_tiles;
};

} // namespace leeway::views
