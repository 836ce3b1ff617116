#include "tests/samples/sample.h"

#include <cmath>

namespace leeway {
namespace {

TEST(Samples, Norms) {
    const Sample sample("norms");
    const Values in = sample.input("in");
    const auto columns = static_cast<std::size_t>(sample.whole("columns"));
    Values out(in.size() / columns);
    for (std::size_t index = 0; index < in.size(); ++index)
        out[index / columns] = std::hypot(out[index / columns], in[index]);
    sample.expectOutput("out", out);
}

} // namespace
} // namespace leeway
