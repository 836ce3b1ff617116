#include "tests/samples/sample.h"

#include <complex>

namespace leeway {
namespace {

// Few steps, because the iteration is chaotic: after many, a float and a double escape at different times.
TEST(Samples, Mandelbrot) {
    const int limit = 12;
    const Sample sample("mandelbrot", {"width=45", "height=30", "x=-0.5", "y=0.01", "span=3", "limit=12"});
    Values shades;
    for (int y = 0; y < 30; ++y) {
        for (int x = 0; x < 45; ++x) {
            const std::complex c(-2 + x / 15.0, 1.01 - y / 15.0);
            int steps = 0;
            for (std::complex<double> z; steps < limit && std::abs(z) < 2; z = z * z + c)
                ++steps;
            shades.push_back(std::sqrt(static_cast<double>(steps) / limit));
        }
    }
    sample.expectOutput("shade", shades);
}

} // namespace
} // namespace leeway
