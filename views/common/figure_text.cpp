#include "views/common/figure_text.h"

#include "core/advice/units.h"
#include "core/display/figure_words.h"
#include "core/explore/bands.h"
#include "views/common/glossary.h"
#include "views/common/wording.h"

namespace leeway::views {

namespace {

QString energyText(double joules) {
    return unbroken(quantityText(joules, "J"));
}

} // namespace

QString unbroken(std::string_view text) {
    return qs(text).replace(' ', QChar::Nbsp);
}

QString banded(const QString& figure, std::optional<double> band) {
    return band ? figure + unbroken(' ' + bandText(*band)) : figure;
}

QString doubtAbout(const Variant& variant) {
    return qs(words::doubtAbout(variant));
}

QString bandTerm(std::optional<double> band) {
    return band ? "&nbsp;" + term("error band", qs(bandText(*band))) : "";
}

QString timeAndEnergy(const Figures& figures) {
    const std::optional<EnergyFigure> energy = energyOf(figures);
    const QString joules = energy ? ", <b>" + energyText(energy->joules) + "</b>" + bandTerm(energy->band) : "";
    const bool together = !energy || energy->basis == figures.time.basis;
    QString text = "<b>" + timeText(figures.time.ms) + "</b>" + bandTerm(timeBandOf(figures)) +
                   (together ? joules : "") + dimmed(" (") + term(timeBasisOf(figures)) +
                   dimmed(", " + escaped(qs(figures.device)));
    if (figures.time.basis == TimeBasis::Measured && figures.model)
        text += dimmed("; ") + term("modelled") + dimmed(' ' + timeText(figures.model->ms)) +
                bandTerm(figures.model->timeBand);
    else if (figures.time.basis == TimeBasis::Modelled && !figures.model)
        text += dimmed(", ") + term("no error band");
    return text + dimmed(")") + (together ? "" : joules + dimmed(" (") + term("modelled") + dimmed(")"));
}

QString speedupAndVerdict(const Variant& variant) {
    const Figures& figures = variant.figures;
    const bool unclear = verdictOf(figures) == Verdict::Unclear;
    const QString speedup = speedupText(figures.speedup);
    return term("speed-up") + ' ' + (unclear ? speedup : "<b>" + speedup + "</b>") + bandTerm(speedupBandOf(figures)) +
           (unclear ? ": <b>" + term("no clear difference") + "</b>" : "");
}

QString variantTip(const Variant& variant, bool outdone) {
    const Figures& figures = variant.figures;
    QStringList lines{qs(variant.name)};
    for (const std::string& choice : toStrings(variant.plan))
        lines << qs(choice);
    lines << QString("Time %1 (%2, %3)")
                 .arg(banded(timeText(figures.time.ms), timeBandOf(figures)), timeBasisOf(figures), qs(figures.device));
    if (const QString doubt = doubtAbout(variant); !variant.plan.empty())
        lines << "Speed-up " + banded(speedupText(figures.speedup), speedupBandOf(figures)) +
                     (doubt.isEmpty() ? "" : ": " + doubt);
    if (const std::optional<EnergyFigure> energy = energyOf(figures))
        lines << QString("Energy %1 (%2)")
                     .arg(banded(energyText(energy->joules), energy->band), qs(nameOf(energy->basis)));
    if (const std::optional<Prediction>& model = figures.model; model && figures.time.basis == TimeBasis::Measured) {
        lines << "Modelled: " + banded(timeText(model->ms), model->timeBand) + ", " +
                     banded(energyText(model->joules), model->energyBand);
        if (figures.modelledSpeedup && !variant.plan.empty())
            lines.back() += ", " + banded(speedupText(*figures.modelledSpeedup), figures.speedupBand);
    }
    lines << QString("Error %1 (%2)").arg(errorText(figures), errorBasisOf(figures));
    if (outdone)
        lines << "Outdone: another variant is surely no slower, and no less accurate.";
    if (!variant.notes.empty())
        lines << qs(variant.notes);
    return "<p style='white-space:pre'>" + escaped(lines.join('\n')) + "</p>";
}

} // namespace leeway::views
