#include "views/output/metrics_text.h"

#include "core/display/figure_words.h"
#include "core/quality/quick_compare.h"
#include "views/common/glossary.h"
#include "views/common/theme.h"
#include "views/common/wording.h"

#include <cmath>

namespace leeway::views {

QString metricsSummary(const Quality& quality, const Figures& figures, bool isPreview) {
    QStringList parts;
    const auto add = [&](const QString& name, const QString& title, const QString& value) {
        parts << term(name, title) + "&nbsp;<b>" + value + "</b>";
    };
    const auto addMetric = [&](Metric metric) {
        if (const auto found = quality.metrics.find(metric); found != quality.metrics.end())
            add(qs(nameOf(metric)), qs(words::titleOf(metric)), metricText(metric, found->second));
    };
    addMetric(quality.metric);
    if (quality.psnrDb)
        add("PSNR", {}, (std::isinf(*quality.psnrDb) ? "∞" : QString::number(*quality.psnrDb, 'f', 1)) + "&nbsp;dB");
    if (quality.ssim)
        add("SSIM", {}, QString::number(*quality.ssim, 'f', 4));
    else if (isPreview && hasSsim(*quality.yardstick))
        add("SSIM", {}, dimmed("‒.‒‒‒‒"));
    if (quality.metric != Metric::MaxAbs)
        addMetric(Metric::MaxAbs);
    const QString count = QString::number(quality.nonFinite);
    add("non-finite", "NaN or inf",
        quality.nonFinite == 0 ? count
                               : QString("<span style='color:%1'>%2</span>").arg(colours().error.name(), count));
    parts.back() += "&nbsp;&nbsp;&nbsp;" + term(errorBasisOf(figures), '(' + errorBasisOf(figures) + ')');
    return parts.join("&nbsp;&nbsp; ");
}

QString metricsTable(const Figures& figures) {
    QString table = "output\tmetric\tvalue\tbasis\n";
    for (const auto& [output, quality] : figures.outputs) {
        const auto add = [&, name = qs(output)](std::string_view metric, double value) {
            table +=
                QStringList{name, qs(metric), QString::number(value, 'g', 9), errorBasisOf(figures)}.join('\t') + '\n';
        };
        for (const auto& [metric, value] : quality.metrics)
            add(nameOf(metric), value);
        if (quality.psnrDb)
            add("psnr", *quality.psnrDb);
        if (quality.ssim)
            add("ssim", *quality.ssim);
        add("non_finite", static_cast<double>(quality.nonFinite));
    }
    return table;
}

} // namespace leeway::views
