#include "tests/samples/sample.h"

namespace leeway {
namespace {

TEST(Samples, Jacobi) {
    const Sample sample("jacobi", {"n=37", "iterations=40"});
    const int n = sample.whole("n");
    Values now = sample.input("now");
    for (int iteration = 0; iteration < sample.whole("iterations"); ++iteration) {
        const Values before = now;
        for (int y = 1; y < n - 1; ++y)
            for (int x = 1; x < n - 1; ++x)
                for (const int step : {-n, -1, 1, n})
                    now[y * n + x] += (before[y * n + x + step] - before[y * n + x]) / 8;
    }
    sample.expectOutput("now", now);
}

} // namespace
} // namespace leeway
