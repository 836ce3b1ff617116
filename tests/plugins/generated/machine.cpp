#include "tests/plugins/generated/machine.h"

#include "tests/trial.h"

#include <functional>

namespace leeway::testing::generated {

namespace {

template <typename Operation>
Number apply(Number a, Number b) {
    if (a.isDouble || b.isDouble)
        return {Operation()(a.value, b.value), true};
    return {Operation()(static_cast<float>(a.value), static_cast<float>(b.value))};
}

} // namespace

Number operator+(Number a, Number b) {
    return apply<std::plus<>>(a, b);
}
Number operator-(Number a, Number b) {
    return apply<std::minus<>>(a, b);
}
Number operator*(Number a, Number b) {
    return apply<std::multiplies<>>(a, b);
}
Number operator/(Number a, Number b) {
    return apply<std::divides<>>(a, b);
}

std::vector<int> Skipping::keptOf(int trips) const {
    std::vector<int> kept;
    for (int i = 0; i < trips; ++i) {
        const bool isSkipped = scheme == "stride" ? i % period != 0
                               : scheme == "drop" ? (i + 1) % period == 0
                               : scheme == "head" ? i < trips / period
                                                  : i >= trips - trips / period;
        if (!isSkipped)
            kept.push_back(i);
    }
    return kept;
}

Number Machine::read(const Cell& cell) const {
    return {values.at({cell.site, cell.element}), cell.isDouble};
}

void Machine::write(const Cell& cell, Number number) {
    double value = number.as(cell.isDouble).value;
    if (const auto format = formats.find(cell.site); format != formats.end())
        value = format->second == "f16"    ? toF16(value)
                : format->second == "bf16" ? toBf16(value)
                                           : static_cast<float>(value);
    values[{cell.site, cell.element}] = value;
}

} // namespace leeway::testing::generated
