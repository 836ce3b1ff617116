#include "views/window/status_line.h"

#include "core/explore/races/race_check.h"
#include "views/common/figure_text.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"
#include "views/state/workbench.h"

#include <QEvent>
#include <QProgressBar>

namespace leeway::views {

namespace {

constexpr const char* separator = " &nbsp;·&nbsp; ";

QString errorSummary(const Figures& figures) {
    return term("error") + " <b>" + errorText(figures) + "</b>" + dimmed(" (") + term(errorBasisOf(figures)) +
           dimmed(")");
}

QString previewSummary(const Preview& preview, const QString& name, bool isBusy) {
    const QStringList parts{"<b>" + escaped(name) + "</b>",
                            errorSummary(preview.variant.figures) +
                                (preview.awaitsSchedules ? dimmed(" under one schedule") : ""),
                            dimmed(isBusy ? "waiting for time and registers" : "no time or registers")};
    return "&nbsp;" + parts.join(dimmed(separator));
}

QString figuresSummary(const Results& results, const QString& name) {
    const Figures& figures = results.variant()->figures;
    QStringList parts{"<b>" + escaped(name) + "</b>"};
    if (results.hasChoices()) {
        parts << speedupAndVerdict(*results.variant()) << timeAndEnergy(figures);
        parts << errorSummary(figures);
    } else {
        parts << dimmed("time ") + timeAndEnergy(figures);
    }
    if (const auto& check = figures.races; check && (check->count() > 0 || !check->schedules.empty()))
        parts << "<b>" + QString::number(check->count()) + "</b> " +
                     term("race", check->count() == 1 ? "race" : "races");
    const KernelFigures* before = results.figuresIn(results.exact());
    const KernelFigures* after = results.figuresIn(results.variant());
    if (before && after) {
        parts << term("registers") + ' ' +
                     changeText(QString::number(before->resources.registers),
                                QString::number(after->resources.registers));
        parts << term("occupancy") + ' ' +
                     changeText(occupancyText(before->occupancy), occupancyText(after->occupancy));
    }
    if (figures.conversion)
        parts << dimmed("one-off conversion ") + timeText(figures.conversion->ms) + dimmed(" (modelled)");
    return "&nbsp;" + parts.join(dimmed(separator));
}

} // namespace

StatusLine::StatusLine(Workbench& workbench)
    : m_workbench(workbench), m_summary(new TermLabel("summary")), m_stage(new QLabel), m_progress(new QProgressBar) {
    setSizeGripEnabled(false);
    setContentsMargins(0, 0, 8, 0);
    m_summary->setWordWrap(false);
    m_summary->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_stage->setObjectName("stage");
    m_stage->setTextFormat(Qt::PlainText);
    m_progress->setFixedSize(140, 10);
    m_progress->setTextVisible(false);
    addPermanentWidget(m_summary, 1);
    addPermanentWidget(m_stage);
    addPermanentWidget(m_progress);
    connect(&workbench, &Workbench::statusChanged, this, &StatusLine::refresh);
    connect(&workbench.results(), &Results::changed, this, &StatusLine::refresh);
    connect(&workbench.document(), &Document::changed, this, &StatusLine::refresh);
    refresh();
}

void StatusLine::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange)
        refresh();
}

void StatusLine::refresh() {
    const Results& results = m_workbench.results();
    const bool busy = m_workbench.isBusy();
    // Saved figures say more than a preview does.
    const bool showsPreview = results.preview() && results.isStale();
    const SharedVariant shown = showsPreview ? results.scored() : results.variant();
    const Variant* listed = shown ? m_workbench.document().find(shown->plan) : nullptr;
    const QString name = listed ? qs(listed->name) : "variant";
    m_summary->setText(showsPreview        ? previewSummary(*results.preview(), name, busy)
                       : results.variant() ? figuresSummary(results, name)
                                           : "");
    const bool predatesEdit = !showsPreview && shown && isOutdated(*shown);
    m_summary->setEnabled(!predatesEdit && !(showsPreview ? results.isScoredStale() : results.isStale()));

    const Progress& progress = m_workbench.timeLeft().progress();
    const QString outdated = predatesEdit                               ? "; the figures are from before the edit"
                             : !results.variant() || !results.isStale() ? ""
                             : results.isScoredStale()                  ? "; the results on show are earlier ones"
                                                                        : "; the faded panels show earlier results";
    m_stage->setText(busy                      ? qs(m_workbench.timeLeft().text())
                     : m_workbench.isStopped() ? "Stopped" + outdated
                     : m_workbench.error()     ? "Failed" + outdated
                                               : "");
    m_progress->setVisible(busy);
    m_progress->setRange(0, busy && !progress.fraction ? 0 : 100);
    m_progress->setValue(qRound(progress.fraction.value_or(0) * 100));
}

} // namespace leeway::views
