#pragma once

#include "core/explore/search/findings.h"

#include <QWidget>

namespace leeway::views {

class Plot;

/// A tooltip with a plan, its figures and what became of it.
[[nodiscard]] QString entryTip(const search::Findings& findings, const search::Entry& entry);

/// Error against gain for every plan that ran, with a line through the front.
class FrontPlot : public QWidget {
public:
    /// `onClick` gets the place of an entry.
    explicit FrontPlot(std::function<void(std::size_t)> onClick);

    void draw(std::shared_ptr<const search::Findings> findings, const Plan& current);
    /// Where an entry is drawn, in the child widget `searchPlot`.
    [[nodiscard]] std::optional<QPoint> positionOf(std::size_t entry) const;

protected:
    void changeEvent(QEvent* event) override;

private:
    void redraw();
    [[nodiscard]] std::optional<std::size_t> entryAt(const QPointF& pixel) const;

    Plot* m_plot;
    std::shared_ptr<const search::Findings> m_findings;
    Plan m_current;
    std::map<std::size_t, QPointF> m_points;
};

} // namespace leeway::views
