#pragma once

#include "core/explore/search/strategy/observation.h"

namespace leeway::search {

struct Normal {
    double mean = 0;
    double spread = 0;

    [[nodiscard]] double chanceBelow(double limit) const;
    /// The mean of max(0, value − limit).
    [[nodiscard]] double excessOver(double limit) const;
};

/// A Gaussian process with a mean of zero, which takes its data one at a time.
class Regression {
public:
    /// `covariances` are with the data so far, and `variance` includes the noise.
    void add(std::vector<double> covariances, double variance, double value);
    [[nodiscard]] Normal predict(std::vector<double> covariances, double variance) const;

private:
    /// Solves with the Cholesky factor in place, and gives the squared length of the answer.
    double whiten(std::vector<double>& covariances) const;

    std::vector<std::vector<double>> m_factor;
    std::vector<double> m_whitened;
};

/// Forecasts the gain and the error of untried plans from tried ones.
///
/// The logarithm of a gain is a sum of an effect for each move and one for each pair. The square of an error
/// is the sum of its moves' squares. Settings of one knob are alike, the more so the more options they share, so one
/// result says something of them all.
class Surrogate {
public:
    /// Errors below `floor` count as equal. Both references must outlive it.
    Surrogate(const Space& space, std::span<const Observation> observations, double floor);

    /// Both are of logarithms.
    [[nodiscard]] Normal gainOf(const Point& point) const;
    [[nodiscard]] Normal errorOf(const Point& point) const;
    /// That it compiles, runs and has no race.
    [[nodiscard]] double chanceToWork(const Point& point) const;

    /// Takes a plan to turn out as forecast, so that the next one of a batch looks elsewhere.
    void assume(const Point& point);

private:
    /// The share that each inexact move has of a squared error, and that error's logarithm.
    struct Shares {
        std::vector<std::pair<MoveId, double>> moves;
        double logError = 0;
    };
    struct Record {
        double worked = 0;
        double failed = 0;
    };

    [[nodiscard]] double likeness(MoveId a, MoveId b) const;
    [[nodiscard]] double guessedGain(const Point& point) const;
    [[nodiscard]] double gainCovariance(const Point& a, const Point& b) const;
    [[nodiscard]] std::vector<double> gainCovariances(const Point& point) const;
    void addGain(const Point& point, double logGain);
    [[nodiscard]] Shares sharesOf(const Point& point) const;
    [[nodiscard]] double errorCovariance(const Shares& a, const Shares& b) const;
    [[nodiscard]] std::vector<double> errorCovariances(const Shares& shares) const;
    void fitErrors(std::span<const Observation> observations, double floor);

    const Space& m_space;
    std::vector<std::vector<double>> m_likeness; ///< Of each move to those of its knob.
    double m_baseGain = 0;
    double m_baseError = 0;
    std::vector<Point> m_gainPoints;
    Regression m_gains;
    std::vector<double> m_moveErrors; ///< Logarithms.
    std::vector<Shares> m_errorShares;
    Regression m_errors;
    std::vector<Record> m_moveRecords;
    std::vector<Record> m_knobRecords;
};

} // namespace leeway::search
