#include "views/performance/memory_panel.h"

#include "core/advice/units.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/performance/launch_text.h"
#include "views/performance/memory_diagram.h"
#include "views/state/results.h"

#include <QBoxLayout>

namespace leeway::views {

MemoryPanel::MemoryPanel(Results& results)
    : Panel("Memory", results), m_diagram(new MemoryDiagram), m_caption(new TermLabel("MemoryCaption")) {
    setFocusPolicy(Qt::ClickFocus);
    column().addWidget(m_diagram, 1);
    addStrip(column())->addWidget(m_caption);
}

QSize MemoryPanel::pictureSize() const {
    return m_diagram->size();
}

void MemoryPanel::drawPicture(QPaintDevice& device) {
    m_diagram->drawPicture(device);
}

bool MemoryPanel::refresh() {
    const LaunchPerformance* launch = results().launch();
    if (!launch)
        return emptyBecause(whyNoLaunch(results()));
    const LaunchPerformance* exact = launchToCompare(results());
    m_diagram->setLaunch(*launch, exact);

    QStringList parts;
    const auto add = [&](const QString& name, double MemoryTraffic::* figure, std::string_view unit) {
        const double before = (exact ? exact : launch)->memory.*figure;
        const double after = launch->memory.*figure;
        if (before + after > 0)
            parts << term(name) + "&nbsp;" +
                         changeText(unbroken(quantityText(before, unit)), unbroken(quantityText(after, unit)));
    };
    add("local memory", &MemoryTraffic::localBytes, "B");
    add("atomics", &MemoryTraffic::atomicRequests, "");
    add("turns waited", &MemoryTraffic::atomicSerialisations, "");
    parts << dimmed(exact ? "One launch, exact&nbsp;→&nbsp;variant " : "One launch ") + modelledNote(results());
    m_caption->setText(parts.join("&nbsp;&nbsp; "));
    return true;
}

} // namespace leeway::views
