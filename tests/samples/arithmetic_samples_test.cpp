// Black-Scholes and the CNN against plain CPU versions in double precision.

#include "tests/samples/sample.h"

#include <cmath>
#include <numbers>

namespace leeway {
namespace {

/// Through the library's error function, and with no use of parity.
TEST(Samples, BlackScholes) {
    const Sample sample("black-scholes", {"count=1000"});
    const double rate = sample.real("rate");
    const double volatility = sample.real("volatility");
    const Values spot = sample.input("spot");
    const Values strike = sample.input("strike");
    const Values years = sample.input("years");
    const auto normal = [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; };
    Values call;
    Values put;
    for (std::size_t i = 0; i < spot.size(); ++i) {
        const double deviation = volatility * std::sqrt(years[i]);
        const double d1 = (std::log(spot[i] / strike[i]) + (rate + volatility * volatility / 2) * years[i]) / deviation;
        const double discounted = strike[i] * std::exp(-rate * years[i]);
        call.push_back(spot[i] * normal(d1) - discounted * normal(d1 - deviation));
        put.push_back(discounted * normal(deviation - d1) - spot[i] * normal(-d1));
    }
    sample.expectOutput("call", call);
    sample.expectOutput("put", put);
}

struct Maps {
    int width = 0;
    int height = 0;
    Values values;

    [[nodiscard]] int area() const { return width * height; }
};

/// Adds each weight's share to a whole map at a time, where the kernel gathers a position's.
Maps convolved(const Maps& in, const Values& weights, int size, int stride) {
    const int inputs = static_cast<int>(in.values.size()) / in.area();
    Maps out{(in.width - size) / stride + 1, (in.height - size) / stride + 1};
    out.values.resize(weights.size() / (inputs * size * size) * out.area());
    for (int at = 0; at < std::ssize(weights); ++at) {
        const int map = at / (size * size);
        const double* from = &in.values[map % inputs * in.area() + at / size % size * in.width + at % size];
        double* to = &out.values[map / inputs * out.area()];
        for (int y = 0; y < out.height; ++y)
            for (int x = 0; x < out.width; ++x)
                *to++ += weights[at] * from[stride * (y * in.width + x)];
    }
    return out;
}

TEST(Samples, CnnGivesEveryLabelAShare) {
    const Sample sample("cnn");
    Maps maps{sample.whole("width"), sample.whole("height"), sample.input("frame")};
    for (const auto& [layer, size, stride] : {std::tuple("1", 6, 2), std::tuple("2", 6, 2), std::tuple("3", 5, 1)}) {
        maps = convolved(maps, sample.input(std::string("weights") + layer), size, stride);
        const Values bias = sample.input(std::string("bias") + layer);
        for (std::size_t at = 0; at < maps.values.size(); ++at)
            maps.values[at] = std::tanh(maps.values[at] + bias[at / maps.area()]);
    }
    const Maps scores = convolved(maps, sample.input("weights4"), 1, 1);
    Values labels(scores.area());
    for (int at = 0; at < std::ssize(scores.values); ++at)
        if (double& label = labels[at % scores.area()];
            scores.values[at] > scores.values[static_cast<int>(label) * scores.area() + at % scores.area()])
            label = std::floor(static_cast<double>(at) / scores.area());
    sample.expectOutput("labels", labels);
    for (int label = 0; label < 8; ++label)
        EXPECT_THAT(static_cast<double>(std::ranges::count(labels, label)) / scores.area(),
                    ::testing::AllOf(::testing::Gt(0.05), ::testing::Lt(0.25)));
}

} // namespace
} // namespace leeway
