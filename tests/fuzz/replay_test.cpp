// The fuzzers' seeds, whole and cut short, in the ordinary build.

#include "tests/fuzz/readers.h"
#include "tests/testing.h"

namespace leeway::testing {
namespace {

void replay(const FuzzedReader& reader) {
    const std::vector<std::string> seeds = reader.seeds();
    std::size_t accepted = 0;
    for (const std::string& seed : seeds) {
        accepted += reader.read(seed) ? 1 : 0;
        EXPECT_NO_THROW(reader.read(std::string_view(seed).substr(0, seed.size() / 2)));
    }
    // Seeds that are refused at the door would leave the fuzzer little to find.
    EXPECT_GT(accepted, seeds.size() / 2);
}

TEST(Fuzzed, Workloads) {
    replay(workloadReader);
}

TEST(Fuzzed, Explorations) {
    replay(explorationReader);
}

TEST(Fuzzed, NpyFiles) {
    replay(npyReader);
}

} // namespace
} // namespace leeway::testing
