#pragma once

#include "core/job/job.h"

#include <QImage>
#include <QWidget>

namespace leeway::views {

/// What a buffer starts with, small enough to keep and to paint.
struct DataSummary {
    QString name;
    QString description;  ///< Its type, shape and size, its range and its first values, a line each.
    QImage picture;       ///< For two axes or more.
    QList<QPointF> curve; ///< For one: evenly spaced elements, with both coordinates from 0 to 1.
    double least = 0;
    double most = 0;

    /// May be called off the UI thread. Of structs, it shows the first field.
    [[nodiscard]] static DataSummary of(const JobBuffer& buffer);
};

class DataPreview : public QWidget {
public:
    DataPreview();

    void setSummary(std::optional<DataSummary> summary);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void paintPicture(QPainter& painter, const QRect& area) const;
    void paintCurve(QPainter& painter, const QRect& area) const;

    std::optional<DataSummary> m_summary;
};

} // namespace leeway::views
