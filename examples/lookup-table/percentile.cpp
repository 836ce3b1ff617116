#include "percentile.h"

#include <algorithm>
#include <cmath>

namespace lookup {

namespace {

class Percentile : public leeway::plugin::Metric {
public:
    [[nodiscard]] std::string name() const override { return "p99"; }

    [[nodiscard]] std::string summary() const override {
        return "The error that 99% of the elements stay within, as a share of the largest exact value.";
    }

    [[nodiscard]] double measure(const leeway::plugin::Output& output) const override {
        std::vector<double> errors;
        double largest = 0;
        for (std::size_t i = 0; i < output.baseline.size(); ++i) {
            errors.push_back(std::abs(output.variant[i] - output.baseline[i]));
            largest = std::max(largest, std::abs(output.baseline[i]));
        }
        if (errors.empty())
            return 0;
        const auto last = errors.end() - 1 - std::ssize(errors) / 100;
        std::nth_element(errors.begin(), last, errors.end());
        return *last == 0 ? 0 : *last / largest;
    }
};

} // namespace

std::shared_ptr<const leeway::plugin::Metric> makePercentile() {
    return std::make_shared<Percentile>();
}

} // namespace lookup
