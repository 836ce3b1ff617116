#include "tests/plugins/generated/machine.h"

#include "tests/trial.h"

#include <functional>

namespace leeway::testing::generated {

namespace {

double rounded(double value, std::string_view format) {
    return format == "f16" ? toF16(value) : format == "bf16" ? toBf16(value) : static_cast<float>(value);
}

double operandIn(std::string_view math, double value) {
    return rounded(static_cast<float>(value), math);
}

template <typename Operation>
Number apply(const Number& a, const Number& b) {
    const std::string_view math = a.math.empty() ? b.math : a.math;
    const bool isDouble = a.isDouble || b.isDouble;
    if (math.empty() && isDouble)
        return {Operation()(a.value, b.value), true};
    if (math.empty() || math == "f32")
        return {Operation()(static_cast<float>(a.value), static_cast<float>(b.value)), isDouble, math};

    double left = operandIn(math, a.value);
    double right = operandIn(math, b.value);
    if (std::is_same_v<Operation, std::plus<>> || std::is_same_v<Operation, std::minus<>>) {
        left = a.unrounded.value_or(left);
        right = a.unrounded ? right : b.unrounded.value_or(right);
    }
    const double exact = Operation()(left, right);
    return {rounded(exact, math), isDouble, math,
            std::is_same_v<Operation, std::multiplies<>> ? std::optional(exact) : std::nullopt};
}

} // namespace

Number Number::operand() const {
    return {math.empty() ? value : operandIn(math, value), isDouble, math};
}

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
    return {values.at({cell.site, cell.element}), cell.isDouble, math};
}

void Machine::write(const Cell& cell, Number number) {
    double value = number.as(cell.isDouble).value;
    if (const auto format = formats.find(cell.site); format != formats.end())
        value = rounded(value, format->second);
    values[{cell.site, cell.element}] = value;
}

} // namespace leeway::testing::generated
