// Each sample's baseline against a plain CPU version in double precision, and the choices that its README suggests.

#include "core/advice/advice.h"
#include "tests/samples/sample.h"

#include <cmath>
#include <numeric>
#include <sstream>

namespace leeway {
namespace {

double gaussian(double distance, double sigma) {
    return std::exp(-distance * distance / (2 * sigma * sigma));
}

/// A Gaussian is separable, so two passes give what the kernel's 25 taps do.
void checkBlur(const Sample& sample) {
    const int width = sample.whole("width");
    const int channels = sample.whole("channels");
    Values taps;
    for (int offset = -2; offset <= 2; ++offset)
        taps.push_back(gaussian(offset, sample.real("sigma")));
    const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
    const auto pass = [&](const Values& from, int stride, int extent) {
        Values to(from.size());
        for (int index = 0; index < std::ssize(from); ++index) {
            const int at = index / stride % extent;
            for (int tap = 0; tap < 5; ++tap)
                to[index] += taps[tap] / total * from[index + (std::clamp(at + tap - 2, 0, extent - 1) - at) * stride];
        }
        return to;
    };
    sample.expectOutput("dst",
                        pass(pass(sample.input("src"), channels, width), width * channels, sample.whole("height")));
}

TEST(Samples, Blur) {
    checkBlur(Sample("blur"));
}

TEST(Samples, BlurInGreyWithRowsThatDoNotDivideTheHeight) {
    checkBlur(Sample("blur", {"channels=1", "rows=7", "sigma=0.8"}));
}

TEST(Samples, Bilateral) {
    const Sample sample("bilateral");
    const int width = sample.whole("width");
    const int height = sample.whole("height");
    const double sigmaSpace = sample.real("sigma_space");
    const double sigmaRange = sample.real("sigma_range");
    const Values picture = sample.input("src");
    Values sums(picture.size());
    Values totals(picture.size());
    for (int tap = 0; tap < 49; ++tap) {
        const int dx = tap % 7 - 3;
        const int dy = tap / 7 - 3;
        const double nearness = gaussian(std::hypot(dx, dy), sigmaSpace);
        for (int index = 0; index < width * height; ++index) {
            const double other = picture[std::clamp(index / width + dy, 0, height - 1) * width +
                                         std::clamp(index % width + dx, 0, width - 1)];
            const double weight = nearness * gaussian(other - picture[index], sigmaRange);
            sums[index] += weight * other;
            totals[index] += weight;
        }
    }
    std::ranges::transform(sums, totals, sums.begin(), std::divides());
    sample.expectOutput("dst", sums);
}

/// Moves heat across each edge between two cells, where the kernel gathers it for each cell.
TEST(Samples, Heat) {
    const Sample sample("heat");
    const int n = sample.whole("n");
    const Values plan = sample.input("plan");
    Values now(n * n);
    for (int step = 0; step < sample.whole("steps"); ++step) {
        Values next = now;
        const auto conduct = [&](int from, int to) {
            next[from] -= 0.24 * (now[from] - now[to]);
            next[to] += 0.24 * (now[from] - now[to]);
        };
        for (int cell = 0; cell < n * n; ++cell) {
            next[cell] += plan[cell / n * 16 / n * 16 + cell % n * 16 / n] - 0.002 * now[cell];
            if (cell % n > 0)
                conduct(cell, cell - 1);
            if (cell >= n)
                conduct(cell, cell - n);
        }
        now = next;
    }
    sample.expectOutput("now", now);
}

TEST(Samples, MatmulAtTheDefaultSizeAndOneThatTilesDoNotDivide) {
    for (const Sample& sample : {Sample("matmul"), Sample("matmul", {"n=37"})}) {
        const int n = sample.whole("n");
        const Values a = sample.input("a");
        const Values b = sample.input("b");
        Values c(a.size());
        for (int index = 0; index < n * n; ++index) {
            for (int k = 0; k < n; ++k)
                c[index] += a[index / n * n + k] * b[k * n + index % n];
        }
        sample.expectOutput("c", c);
    }
}

TEST(Samples, NbodyWithAndWithoutTracers) {
    for (const Sample& sample : {Sample("nbody"), Sample("nbody", {"count=700", "massive=100"})}) {
        const Values position = sample.input("position");
        const Values mass = sample.input("mass");
        const double softening = sample.real("softening");
        Values acceleration(position.size());
        for (std::size_t body = 0; body < position.size() / 3; ++body) {
            for (std::size_t other = 0; other < mass.size(); ++other) {
                const auto gap = [&](int axis) { return position[3 * other + axis] - position[3 * body + axis]; };
                const double distance = std::hypot(std::hypot(gap(0), gap(1), gap(2)), softening);
                for (int axis = 0; axis < 3; ++axis)
                    acceleration[3 * body + axis] += mass[other] * gap(axis) / (distance * distance * distance);
            }
        }
        sample.expectOutput("acceleration", acceleration);
    }
}

TEST(Samples, ConvAtTheDefaultSizeAndOnABatchOfOddOnes) {
    for (const Sample& sample : {Sample("conv"), Sample("conv", {"batch=2", "height=3", "width=5", "channels=130"})}) {
        const int height = sample.whole("height");
        const int width = sample.whole("width");
        const int channels = sample.whole("channels");
        const Values in = sample.input("in");
        const Values weights = sample.input("weights");
        Values out;
        for (int pixel = 0; pixel < sample.whole("batch") * height * width; ++pixel) {
            const int top = pixel / (height * width) * (height + 6) + pixel / width % height;
            for (int channel = 0; channel < channels; ++channel) {
                double sum = 0;
                for (int tap = 0; tap < 49; ++tap)
                    sum += weights[tap * channels + channel] *
                           in[((top + tap / 7) * (width + 6) + pixel % width + tap % 7) * channels + channel];
                out.push_back(std::max(sum, 0.0));
            }
        }
        sample.expectOutput("out", out);
    }
}

TEST(Samples, TransposeOfAMatrixThatTilesDoNotDivide) {
    const Sample sample("transpose", {"rows=45", "columns=70"});
    const Values in = sample.input("in");
    Values out(in.size());
    for (std::size_t index = 0; index < in.size(); ++index)
        out[index % 70 * 45 + index / 70] = in[index];
    sample.expectOutput("out", out);
}

TEST(Samples, TransposeLosesAllItsConflictsToASwizzle) {
    Explorer explorer = explorerOf("transpose");
    const Variant baseline = must(explorer.evaluate({}));
    EXPECT_EQ(baseline.figures.counters->bankConflicts, 512 * 768 / 32 * 31U);
    EXPECT_EQ(must(explorer.profile({})).figures.counters->bankConflicts, baseline.figures.counters->bankConflicts);
    EXPECT_THAT(adviseOn(baseline, baseline.performance->launches.at(0), explorer.inventory()).sentence,
                ::testing::EndsWith("; swizzle on transpose.tile could help."));
    for (const std::string hash : {"auto", "xor", "pad"}) {
        const Variant variant = must(explorer.evaluate({must(parseChoice("swizzle:tile:hash=" + hash))}));
        EXPECT_EQ(variant.figures.counters->bankConflicts, 0U) << hash;
        EXPECT_TRUE(variant.outputs == baseline.outputs) << hash;
    }
}

TEST(Samples, Histogram) {
    const Sample sample("histogram");
    Values counts(256);
    for (const double level : sample.input("pixels"))
        ++counts[static_cast<std::size_t>(level)];
    sample.expectOutput("counts", counts);
}

/// The pieces of `text` between the marks.
std::vector<std::string> split(const std::string& text, char mark) {
    std::vector<std::string> pieces;
    std::istringstream stream(text);
    for (std::string piece; std::getline(stream, piece, mark);)
        pieces.push_back(piece);
    return pieces;
}

class Readme : public ::testing::TestWithParam<std::string> {};

/// A row of the table is: | `choice` `choice` | 2.1% | remark |
TEST_P(Readme, SuggestsChoicesThatDoWhatItSays) {
    Explorer explorer = explorerOf(GetParam());
    const int registers = must(explorer.inspectKernels()).at(0).resources.registers;
    int rows = 0;
    for (const std::string& line : split(must(readFile(sampleFolder(GetParam()) / "README.md")), '\n')) {
        if (!line.starts_with("| `") || line.starts_with("| `--apply`"))
            continue;
        SCOPED_TRACE(line);
        ++rows;
        const std::vector<std::string> cells = split(line, '|');
        std::vector<std::string> choices = split(cells.at(1), '`');
        std::erase(choices, " ");
        const Plan plan = must(parsePlan(choices));
        const Figures figures = must(explorer.evaluate(plan)).figures;
        const double stated = std::stod(cells.at(2)) / 100;
        EXPECT_NEAR(figures.error.value(), stated, 0.05 * stated);
        if (plan.front().technique == "merge") {
            EXPECT_LT(figures.kernels.at(0).resources.registers, registers);
            EXPECT_EQ(figures.kernels.at(0).resources.spillStoreBytes, 0);
        }
    }
    EXPECT_GE(rows, 2);
}

INSTANTIATE_TEST_SUITE_P(Samples, Readme, ::testing::ValuesIn(sampleNames()), [](const auto& sample) {
    std::string name = sample.param;
    std::ranges::replace(name, '-', '_');
    return name;
});

} // namespace
} // namespace leeway
