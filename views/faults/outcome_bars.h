#pragma once

#include "views/faults/fault_study.h"

#include <QWidget>

namespace leeway::views {

/// For each outcome, a bar for each side's rate with its interval, and a diamond at the predicted rate.
class OutcomeBars : public QWidget {
public:
    OutcomeBars();

    void showMaps(FaultStudy::Maps maps);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    [[nodiscard]] int barHeight() const;
    [[nodiscard]] int groupHeight() const;
    void paintKey(QPainter& painter) const;

    FaultStudy::Maps m_maps;
};

} // namespace leeway::views
