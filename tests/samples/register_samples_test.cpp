// The baselines of the samples that are limited by registers, against plain CPU versions in double precision.

#include "tests/samples/sample.h"

#include <array>
#include <cmath>
#include <numeric>

namespace leeway {
namespace {

/// A softmax in two passes, where the kernel keeps a running one.
TEST(Samples, AttentionWithCountsThatTilesDoNotDivide) {
    constexpr int dim = 32;
    const Sample sample("attention", {"query_count=150", "key_count=41"});
    const Values queries = sample.input("queries");
    const Values keys = sample.input("keys");
    const Values values = sample.input("values");
    Values out(queries.size());
    for (int row = 0; row < 150; ++row) {
        Values weights;
        for (int key = 0; key < 41; ++key)
            weights.push_back(
                std::exp(std::inner_product(&queries[row * dim], &queries[row * dim] + dim, &keys[key * dim], 0.0) /
                         std::sqrt(dim)));
        const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
        for (int at = 0; at < 41 * dim; ++at)
            out[row * dim + at % dim] += weights[at / dim] / total * values[at];
    }
    sample.expectOutput("out", out);
}

TEST(Samples, Neurons) {
    constexpr int count = 200;
    constexpr int steps = 25;
    const Sample sample("neurons", {"count=200", "steps=25"});
    const Values factors = sample.input("factors");
    const double dt = sample.real("dt");
    const auto gate = [](double voltage, double half, double slope) {
        return (1 + std::tanh((voltage - half) * slope / 2)) / 2;
    };
    Values means(count);
    for (int pair = 0; pair < count; ++pair) {
        std::array voltages{-10.0, -50.0};
        std::array open{0.0, 0.0};
        for (int step = 0; step < steps; ++step) {
            const std::array before = voltages;
            for (int own = 0; own < 2; ++own) {
                const auto scale = [&](int constant) { return factors[(2 * constant + own) * count + pair]; };
                const double v = before[own];
                const double current =
                    (own == 0 ? 60 : 50) * scale(0) + 0.3 * factors[23 * count + pair] * (before[1 - own] - v) -
                    2 * scale(1) * (v + 60 * scale(4)) -
                    4.4 * scale(2) * gate(v, -1.2 * scale(7), 0.11 * scale(8)) * (v - 120 * scale(5)) -
                    8 * scale(3) * open[own] * (v + 84 * scale(6));
                open[own] +=
                    dt * 0.04 * factors[22 * count + pair] * (gate(v, 2 * scale(9), 0.067 * scale(10)) - open[own]);
                voltages[own] += dt * current / 20;
                means[pair] += voltages[own] / (2 * steps);
            }
        }
    }
    sample.expectOutput("means", means);
}

/// Finds a sphere's distance from a ray by Pythagoras, where the kernel takes a cross product.
TEST(Samples, Spheres) {
    constexpr int size = 50;
    const Sample sample("spheres", {"size=50"});
    const Values spheres = sample.input("spheres");
    Values depths(size * size);
    for (int ray = 0; ray < size * size; ++ray) {
        const int row = ray / size;
        const double u = 2.0 * (ray % size) / size - 1;
        const double v = 2.0 * row / size - 1;
        for (std::size_t at = 0; at < spheres.size(); at += 4) {
            const double x = spheres[at] - (0.9 * u + 0.2 * v);
            const double y = spheres[at + 1] - (0.9 * v - 0.2 * u);
            const double z = spheres[at + 2] - (0.1 * (u + v) - 2);
            const double along = (x * u + y * v + z * 4) / std::hypot(u, v, 4.0);
            const double radius = spheres[at + 3];
            depths[ray] += radius * std::exp((along * along - x * x - y * y - z * z) / (radius * radius));
        }
    }
    sample.expectOutput("depths", depths);
}

TEST(Samples, Wave) {
    constexpr int side = 48;
    constexpr int radius = 8;
    const Sample sample("wave", {"steps=6"});
    const Values weights = sample.input("weights");
    const double courant = sample.real("courant");
    const auto isInner = [](int at) { return at >= radius && at < side - radius; };
    Values now(side * side * side);
    Values before = now;
    for (int t = 0; t < 6; ++t) {
        for (int cell = 0; cell < std::ssize(now); ++cell) {
            if (!isInner(cell % side) || !isInner(cell / side % side) || !isInner(cell / (side * side)))
                continue;
            double laplacian = 0;
            for (const int stride : {1, side, side * side})
                for (int offset = -radius; offset <= radius; ++offset)
                    laplacian += weights[std::abs(offset)] * now[cell + offset * stride];
            before[cell] = 2 * now[cell] - before[cell] + courant * courant * laplacian;
        }
        before[(side / 2 * side + side / 2) * side + side / 2] += (10 - t) * std::exp(-(t - 10) * (t - 10) / 24.0);
        std::swap(now, before);
    }
    sample.expectOutput("now", now);
}

} // namespace
} // namespace leeway
