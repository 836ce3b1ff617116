#include "core/display/array_form.h"

#include <cmath>

namespace leeway {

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

double differenceOf(double exact, double variant) {
    if (std::isfinite(exact) && std::isfinite(variant))
        return variant - exact;
    return exact == variant || (std::isnan(exact) && std::isnan(variant)) ? 0 : NAN;
}

} // namespace leeway
