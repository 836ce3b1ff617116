#pragma once

#include "core/explore/errors/growth.h"
#include "core/quality/histogram.h"
#include "views/plots/plot_panels.h"
#include "views/state/enquiry.h"

class QComboBox;

namespace leeway::views {

/// How many elements of an output are how far off, and in which direction.
class HistogramPanel : public PlotPanel {
public:
    explicit HistogramPanel(Results& results);

protected:
    bool refresh() override;

private:
    void draw(const ErrorHistogram& histogram, Reference reference);

    QComboBox* m_outputs;
    TaskThread m_thread;
};

/// Error against iteration. It costs a run of each side, so it is worked out only while it can be seen.
class IterationsPanel : public PlotPanel {
public:
    explicit IterationsPanel(Workbench& workbench);

protected:
    bool refresh() override;
    void hideEvent(QHideEvent* event) override;

private:
    bool draw(const ErrorGrowth& growth);
    void drawErrors(const ErrorGrowth& growth, const ErrorGrowth::Errors& errors, double scale, bool isBaseline);

    Workbench& m_workbench;
    QComboBox* m_buffers;
    Enquiry m_enquiry;
    Plan m_plan; ///< That of the answer, or of the open question.
    std::optional<Result<ErrorGrowth>> m_growth;
};

} // namespace leeway::views
