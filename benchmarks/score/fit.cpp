// Gauss-Newton steps on the logarithms of the constants, with the weights of Cauchy's loss.

#include "benchmarks/score/fit.h"

#include "benchmarks/solve.h"
#include "core/model/launch_time.h"

#include <algorithm>
#include <cmath>

namespace leeway::score {

namespace {

constexpr int steps = 8;
constexpr double nudge = 0.02;
constexpr double longestStep = 0.5;
/// An error of this logarithm has half the weight of a small one.
constexpr double outlierScale = 0.1;
/// Moving a constant by a factor of e costs as much as an error of 3% in every row of one file.
constexpr double priorWeight = 0.001;

constexpr std::array constants{Constant{"turnaroundCycles", &ModelConstants::turnaroundCycles, 300},
                               Constant{"dispatchCycles", &ModelConstants::dispatchCycles, 1},
                               Constant{"smOverlap", &ModelConstants::smOverlap, 4},
                               Constant{"cardOverlap", &ModelConstants::cardOverlap, 4},
                               Constant{"readQueueing", &ModelConstants::readQueueing, 0.5},
                               Constant{"writeQueueing", &ModelConstants::writeQueueing, 0.5},
                               Constant{"dramHeadroom", &ModelConstants::dramHeadroom, 1},
                               Constant{"l2WriteShare", &ModelConstants::l2WriteShare, 0.5},
                               Constant{"idleWattsPerSm", &ModelConstants::idleWattsPerSm, 0.5},
                               Constant{"smWattsPerGhz", &ModelConstants::smWattsPerGhz, 0.5},
                               Constant{"fmaPicojoules", &ModelConstants::fmaPicojoules, 10},
                               Constant{"dramPicojoulesPerByte", &ModelConstants::dramPicojoulesPerByte, 100},
                               Constant{"leastVoltage", &ModelConstants::leastVoltage, 0.75}};

using Vector = std::array<double, constants.size()>;
using Matrix = std::array<Vector, constants.size()>;

/// The logarithms of modelled over measured time and power.
std::array<double, 2> errorsOf(const Prepared& row, const ModelConstants& values) {
    const Case& measured = row.measured;
    const LaunchTime time = timeOf(measured.card, row.demand, values, measured.clockMhz);
    return {std::log(time.ms / measured.unitsOfLaunch / measured.measuredMs),
            measured.measuredJoules ? std::log(time.watts() * measured.measuredMs / 1e3 / *measured.measuredJoules)
                                    : 0};
}

void addRow(const Prepared& row, const ModelConstants& values, double weight, Matrix& normal, Vector& gradient) {
    const std::array<double, 2> errors = errorsOf(row, values);
    std::array<Vector, 2> slopes{};
    for (std::size_t i = 0; i < constants.size(); ++i) {
        ModelConstants nudged = values;
        nudged.*constants[i].field *= std::exp(nudge);
        const std::array<double, 2> moved = errorsOf(row, nudged);
        for (std::size_t kind = 0; kind < errors.size(); ++kind)
            slopes[kind][i] = (moved[kind] - errors[kind]) / nudge;
    }
    for (std::size_t kind = 0; kind < errors.size(); ++kind) {
        const double trust = weight / (1 + std::pow(errors[kind] / outlierScale, 2));
        for (std::size_t i = 0; i < constants.size(); ++i) {
            gradient[i] += trust * slopes[kind][i] * errors[kind];
            for (std::size_t j = 0; j < constants.size(); ++j)
                normal[i][j] += trust * slopes[kind][i] * slopes[kind][j];
        }
    }
}

} // namespace

std::span<const Constant> fittedConstants() {
    return constants;
}

ModelConstants fit(std::span<const Prepared* const> rows) {
    std::map<std::string, double> rowsOfFile;
    for (const Prepared* row : rows)
        ++rowsOfFile[row->measured.file];
    ModelConstants values;
    for (const Constant& constant : constants)
        values.*constant.field = constant.start;
    for (int step = 0; step < steps; ++step) {
        Matrix normal{};
        Vector gradient{};
        for (std::size_t i = 0; i < constants.size(); ++i) {
            normal[i][i] = priorWeight;
            gradient[i] = priorWeight * std::log(values.*constants[i].field / constants[i].start);
        }
        for (const Prepared* row : rows)
            addRow(*row, values, 1 / rowsOfFile[row->measured.file], normal, gradient);
        for (std::size_t i = 0; const double move : solve(normal, gradient))
            values.*constants[i++].field *= std::exp(-std::clamp(move, -longestStep, longestStep));
    }
    return values;
}

} // namespace leeway::score
