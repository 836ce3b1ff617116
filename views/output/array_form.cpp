#include "views/output/array_form.h"

#include "views/common/wording.h"

#include <QStringList>

namespace leeway::views {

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

} // namespace leeway::views
