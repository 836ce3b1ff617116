#include "tests/samples/sample.h"

#include <cmath>
#include <numeric>

namespace leeway {
namespace {

TEST(Samples, Softmax) {
    const Sample sample("softmax", {"rows=9", "columns=300"});
    Values out = sample.input("in");
    for (double& value : out)
        value = std::exp(value);
    for (auto row = out.begin(); row != out.end(); row += 300) {
        const double sum = std::accumulate(row, row + 300, 0.0);
        std::for_each(row, row + 300, [sum](double& value) { value /= sum; });
    }
    sample.expectOutput("out", out);
}

} // namespace
} // namespace leeway
