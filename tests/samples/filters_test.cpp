#include "tests/samples/sample.h"

#include <cmath>

namespace leeway {
namespace {

TEST(Samples, Sobel) {
    const Sample sample("sobel");
    const int width = sample.whole("width");
    const Values picture = sample.input("src");
    Values edges(picture.size());
    for (int y = 1; y < sample.whole("height") - 1; ++y) {
        for (int x = 1; x < width - 1; ++x) {
            double across = 0;
            double down = 0;
            for (int tap = 0; tap < 9; ++tap) {
                const int dx = tap % 3 - 1;
                const int dy = tap / 3 - 1;
                across += dx * (2 - std::abs(dy)) * picture[(y + dy) * width + x + dx];
                down += dy * (2 - std::abs(dx)) * picture[(y + dy) * width + x + dx];
            }
            edges[y * width + x] = std::hypot(across, down);
        }
    }
    sample.expectOutput("dst", edges);
}

TEST(Samples, Median) {
    for (const int radius : {1, 2}) {
        const Sample sample("median", {"radius=" + std::to_string(radius)});
        const int width = sample.whole("width");
        const int height = sample.whole("height");
        const Values picture = sample.input("src");
        Values medians;
        Values window;
        for (int index = 0; index < width * height; ++index) {
            window.clear();
            for (int y = index / width - radius; y <= index / width + radius; ++y)
                for (int x = index % width - radius; x <= index % width + radius; ++x)
                    window.push_back(picture[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]);
            std::ranges::nth_element(window, window.begin() + std::ssize(window) / 2);
            medians.push_back(window[window.size() / 2]);
        }
        sample.expectOutput("dst", medians);
    }
}

} // namespace
} // namespace leeway
