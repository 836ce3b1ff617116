#include "views/output/array_form.h"

#include "views/common/wording.h"

#include <QStringList>

#include <cmath>

namespace leeway::views {

ArrayForm ArrayForm::of(const Shape& shape) {
    Shape axes = shape;
    std::erase(axes, 1);
    const auto takeLast = [&](std::uint64_t& extent) {
        if (!axes.empty()) {
            extent = axes.back();
            axes.pop_back();
        }
    };
    ArrayForm form;
    if (axes.size() > 1 && axes.back() <= 4)
        takeLast(form.channels);
    takeLast(form.width);
    takeLast(form.height);
    form.slices = elementCount(axes);
    return form;
}

QString subscriptText(const Shape& shape, std::uint64_t flatIndex) {
    bool skipChannels = ArrayForm::of(shape).channels > 1;
    QString text;
    for (auto extent = shape.rbegin(); extent != shape.rend(); flatIndex /= *extent++)
        if (*extent == 1 || !std::exchange(skipChannels, false))
            text.prepend(QString("[%1]").arg(flatIndex % *extent));
    return text;
}

QString elementText(const Array& array, std::uint64_t flatIndex) {
    QStringList values;
    for (std::uint64_t channel = 0; channel < ArrayForm::of(array.shape).channels; ++channel)
        values << rawText(array, flatIndex + channel);
    return values.join("  ");
}

double differenceOf(double exact, double variant) {
    if (std::isfinite(exact) && std::isfinite(variant))
        return variant - exact;
    return exact == variant || (std::isnan(exact) && std::isnan(variant)) ? 0 : NAN;
}

} // namespace leeway::views
