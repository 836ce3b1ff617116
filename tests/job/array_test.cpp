#include "tests/job/jobs.h"

#include <gmock/gmock.h>

#include <numeric>
#include <set>

namespace leeway {
namespace {

using namespace leeway::testing;

Array indices(std::size_t size) {
    std::vector<double> values(size);
    std::iota(values.begin(), values.end(), 0);
    return arrayOf(ScalarType::I32, {size}, values);
}

TEST(Array, ALargeEnoughSampleHasEveryElementOnce) {
    for (std::size_t size = 0; size < 70; ++size)
        EXPECT_THAT(valuesOf(sampleOf(indices(size), 100)),
                    ::testing::UnorderedElementsAreArray(valuesOf(indices(size))));
}

TEST(Array, ASampleReachesEveryRowAndColumn) {
    std::set<int> rows;
    std::set<int> columns;
    for (const double index : valuesOf(sampleOf(indices(4096), 256))) {
        rows.insert(static_cast<int>(index) / 64);
        columns.insert(static_cast<int>(index) % 64);
    }
    EXPECT_EQ(rows.size(), 64U);
    EXPECT_EQ(columns.size(), 64U);
}

} // namespace
} // namespace leeway
