#pragma once

#include "core/explore/variant.h"
#include "views/common/panel.h"

class QLabel;

namespace leeway::views {

class Plot;
class Workbench;

/// A plot with a caption below it.
class PlotPanel : public Panel {
public:
    [[nodiscard]] QSize pictureSize() const override;
    void drawPicture(QPaintDevice& device) override;

protected:
    PlotPanel(const QString& name, Results& results);
    [[nodiscard]] Plot& plot() const { return *m_plot; }
    /// Puts it at the end of the caption's row.
    void addControl(QWidget& control);
    /// Draws the plot. The caption is rich text for a TermLabel.
    bool finish(const QString& caption);

private:
    Plot* m_plot;
    QLabel* m_caption;
    QBoxLayout* m_strip;
};

/// Occupancy against registers for the chosen kernel, with the baseline and the variant marked.
class OccupancyPanel : public PlotPanel {
public:
    explicit OccupancyPanel(Results& results);

protected:
    bool refresh() override;
};

/// A plot of the listed variants, in which a click loads one.
class VariantsPlotPanel : public PlotPanel {
public:
    /// Where a variant is drawn, in this panel's plot.
    [[nodiscard]] std::optional<QPoint> positionOf(const std::string& name) const;

protected:
    VariantsPlotPanel(const QString& name, Workbench& workbench);
    bool refresh() final;
    /// Draws variants whose times can be compared, calls `mark` for each, and returns the caption.
    virtual QString draw(const std::vector<const Variant*>& variants) = 0;
    /// How far the mouse is from a variant's mark, given the offset in pixels.
    [[nodiscard]] virtual double distanceOf(const QPointF& offset) const;

    void mark(const Variant& variant, const QPointF& point);
    [[nodiscard]] bool isCurrent(const Variant& variant) const;
    [[nodiscard]] QColor colourOf(const Variant& variant) const;
    [[nodiscard]] Workbench& workbench() const { return m_workbench; }

private:
    struct Mark {
        std::string name;
        Plan plan;
        QPointF point;
    };
    [[nodiscard]] QPointF pixelOf(const Mark& mark) const;
    [[nodiscard]] const Mark* markAt(const QPointF& pixel) const;

    Workbench& m_workbench;
    std::vector<Mark> m_marks;
};

/// A bar for each variant's time.
class TimePanel : public VariantsPlotPanel {
public:
    explicit TimePanel(Workbench& workbench);

protected:
    QString draw(const std::vector<const Variant*>& variants) override;
    [[nodiscard]] double distanceOf(const QPointF& offset) const override;
};

/// Error against speed-up, with a line through the variants that no other outdoes.
class TradeOffPanel : public VariantsPlotPanel {
public:
    explicit TradeOffPanel(Workbench& workbench);

protected:
    QString draw(const std::vector<const Variant*>& variants) override;
};

} // namespace leeway::views
