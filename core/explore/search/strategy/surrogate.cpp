#include "core/explore/search/strategy/surrogate.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace leeway::search {

namespace {

// All of these are of natural logarithms.
constexpr double keptPromise = 0.25;  ///< The share of a move's promise that it is expected to keep.
constexpr double promiseSpread = 0.5; ///< How far it may differ from that, as a share too.
constexpr double leastSpread = 0.03;
constexpr double pairSpread = 1;    ///< Of a pair's effect, against the geometric mean of its moves' spreads.
constexpr double deepestLoss = 0.4; ///< A plan that falls off a cliff would otherwise drag all its moves down.
constexpr double gainNoise = 0.01;
constexpr double errorNoise = 0.2;       ///< Errors may add up in step, or cancel.
constexpr double knobShareOfError = 0.7; ///< Of a move's variance: a sensitive site is so in every setting.
constexpr double likenessAcrossWords = 0.75;
constexpr double unlikenessPerOctave = 0.3;
constexpr double largestError = 3;
constexpr int errorFits = 4;

double square(double value) {
    return value * value;
}

double likenessOf(const Move& a, const Move& b) {
    const Choice& one = a.choices.front();
    const Choice& other = b.choices.front();
    double likeness = one.sites == other.sites && a.choices.size() == b.choices.size() ? 1 : likenessAcrossWords;
    for (std::size_t i = 0; i < std::min(one.options.size(), other.options.size()); ++i) {
        const std::string& first = one.options[i].value;
        const std::string& second = other.options[i].value;
        const double x = std::strtod(first.c_str(), nullptr);
        const double y = std::strtod(second.c_str(), nullptr);
        if (first != second)
            likeness *= x > 0 && y > 0 && x != y ? std::exp(-unlikenessPerOctave * std::abs(std::log2(x / y)))
                                                 : likenessAcrossWords;
    }
    return likeness;
}

double gainSpreadOf(const Move& move) {
    return leastSpread + promiseSpread * move.guess.promise;
}

} // namespace

double Normal::chanceBelow(double limit) const {
    return 0.5 * std::erfc((mean - limit) / spread / std::numbers::sqrt2);
}

double Normal::excessOver(double limit) const {
    const double density = std::exp(-0.5 * square((mean - limit) / spread)) / std::sqrt(2 * std::numbers::pi);
    return (mean - limit) * (1 - chanceBelow(limit)) + spread * density;
}

double Regression::whiten(std::vector<double>& covariances) const {
    double* solved = covariances.data();
    double length = 0;
    for (std::size_t i = 0; i < m_factor.size(); ++i) {
        const double* row = m_factor[i].data();
        solved[i] = (solved[i] - std::inner_product(row, row + i, solved, 0.0)) / row[i];
        length += solved[i] * solved[i];
    }
    return length;
}

void Regression::add(std::vector<double> covariances, double variance, double value) {
    const double own = std::sqrt(std::max(variance - whiten(covariances), 1e-3 * variance));
    m_whitened.push_back((value - std::inner_product(m_whitened.begin(), m_whitened.end(), covariances.begin(), 0.0)) /
                         own);
    covariances.push_back(own);
    m_factor.push_back(std::move(covariances));
}

Normal Regression::predict(std::vector<double> covariances, double variance) const {
    const double explained = whiten(covariances);
    return {std::inner_product(m_whitened.begin(), m_whitened.end(), covariances.begin(), 0.0),
            std::sqrt(std::max(variance - explained, 1e-8))};
}

Surrogate::Surrogate(const Space& space, std::span<const Observation> observations, double floor)
    : m_space(space), m_likeness(space.moves.size()), m_baseError(floor), m_moveRecords(space.moves.size()),
      m_knobRecords(space.knobs.size()) {
    for (MoveId move = 0; move < space.moves.size(); ++move)
        for (const MoveId other : space.knobs[space.moves[move].knob].moves)
            m_likeness[move].push_back(likenessOf(space.moves[move], space.moves[other]));
    for (const Observation& seen : observations) {
        if (!seen.point.empty())
            continue;
        m_baseGain = std::log(seen.gain.value_or(1));
        m_baseError = std::hypot(floor, std::min(seen.error.value_or(0), largestError));
    }
    for (const Observation& seen : observations) {
        if (seen.gain && !seen.point.empty())
            addGain(seen.point, std::max(std::log(*seen.gain), m_baseGain - deepestLoss));
        const double part = seen.gain ? 1 : 1 / static_cast<double>(seen.point.size());
        for (const MoveId move : seen.point)
            for (Record* record : {&m_moveRecords[move], &m_knobRecords[space.moves[move].knob]})
                (seen.gain ? record->worked : record->failed) += part;
    }
    fitErrors(observations, floor);
}

double Surrogate::likeness(MoveId a, MoveId b) const {
    const std::size_t knob = m_space.moves[a].knob;
    return knob == m_space.moves[b].knob ? m_likeness[a][b - m_space.knobs[knob].moves.front()] : 0;
}

double Surrogate::guessedGain(const Point& point) const {
    double gain = m_baseGain;
    for (const MoveId move : point)
        gain += keptPromise * m_space.moves[move].guess.promise;
    return gain;
}

double Surrogate::gainCovariance(const Point& a, const Point& b) const {
    double singles = 0;
    double pairs = 0;
    double earlier = 0;
    for (auto x = a.begin(), y = b.begin(); x != a.end() && y != b.end();) {
        const Move& one = m_space.moves[*x];
        const Move& other = m_space.moves[*y];
        if (one.knob == other.knob) {
            const double spreads = gainSpreadOf(one) * gainSpreadOf(other);
            const double alike = likeness(*x, *y);
            singles += spreads * alike;
            pairs += earlier * std::sqrt(spreads) * alike;
            earlier += std::sqrt(spreads) * alike;
        }
        x += one.knob <= other.knob ? 1 : 0;
        y += other.knob <= one.knob ? 1 : 0;
    }
    return singles + square(pairSpread) * pairs;
}

std::vector<double> Surrogate::gainCovariances(const Point& point) const {
    std::vector<double> covariances(m_gainPoints.size());
    std::ranges::transform(m_gainPoints, covariances.begin(),
                           [&](const Point& known) { return gainCovariance(point, known); });
    return covariances;
}

void Surrogate::addGain(const Point& point, double logGain) {
    m_gains.add(gainCovariances(point), gainCovariance(point, point) + square(gainNoise), logGain - guessedGain(point));
    m_gainPoints.push_back(point);
}

Normal Surrogate::gainOf(const Point& point) const {
    Normal gain = m_gains.predict(gainCovariances(point), gainCovariance(point, point) + square(gainNoise));
    gain.mean += guessedGain(point);
    return gain;
}

Surrogate::Shares Surrogate::sharesOf(const Point& point) const {
    Shares shares;
    double sum = square(m_baseError);
    for (const MoveId move : point)
        if (m_space.moves[move].guess.error > 0)
            sum += shares.moves.emplace_back(move, std::exp(2 * m_moveErrors[move])).second;
    for (auto& [move, share] : shares.moves)
        share /= sum;
    shares.logError = std::log(sum) / 2;
    return shares;
}

double Surrogate::errorCovariance(const Shares& a, const Shares& b) const {
    double covariance = 0;
    for (const auto& [x, first] : a.moves)
        for (const auto& [y, second] : b.moves)
            if (const double alike = likeness(x, y); alike > 0)
                covariance += first * second * m_space.moves[x].guess.errorSpread * m_space.moves[y].guess.errorSpread *
                              (knobShareOfError + (1 - knobShareOfError) * alike);
    return covariance;
}

std::vector<double> Surrogate::errorCovariances(const Shares& shares) const {
    std::vector<double> covariances(m_errorShares.size());
    std::ranges::transform(m_errorShares, covariances.begin(),
                           [&](const Shares& known) { return errorCovariance(shares, known); });
    return covariances;
}

/// Gauss-Newton: around the moves' present errors, a plan's is linear in theirs, with their shares as the weights.
void Surrogate::fitErrors(std::span<const Observation> observations, double floor) {
    // A guess below the floor would have no share, and so could never be corrected.
    const auto guessed = [&](MoveId move) { return std::log(std::max(m_space.moves[move].guess.error, floor)); };
    for (MoveId move = 0; move < m_space.moves.size(); ++move)
        m_moveErrors.push_back(guessed(move));
    for (int fit = 0; fit < errorFits; ++fit) {
        m_errors = {};
        m_errorShares.clear();
        for (const Observation& seen : observations) {
            Shares shares = sharesOf(seen.point);
            if (!seen.error || shares.moves.empty())
                continue;
            double value = std::log(std::hypot(std::min(*seen.error, largestError), floor)) - shares.logError;
            for (const auto& [move, share] : shares.moves)
                value += share * (m_moveErrors[move] - guessed(move));
            const double noise = shares.moves.size() == 1 ? errorNoise / 4 : errorNoise;
            m_errors.add(errorCovariances(shares), errorCovariance(shares, shares) + square(noise), value);
            m_errorShares.push_back(std::move(shares));
        }
        for (MoveId move = 0; move < m_space.moves.size(); ++move)
            m_moveErrors[move] = guessed(move) + m_errors.predict(errorCovariances({{{move, 1}}}), 0).mean;
    }
}

Normal Surrogate::errorOf(const Point& point) const {
    const Shares shares = sharesOf(point);
    if (shares.moves.empty())
        return {shares.logError, 1e-3};
    return {shares.logError,
            m_errors.predict(errorCovariances(shares), errorCovariance(shares, shares) + square(errorNoise)).spread};
}

double Surrogate::chanceToWork(const Point& point) const {
    double chance = 1;
    for (const MoveId move : point)
        for (const Record& record : {m_moveRecords[move], m_knobRecords[m_space.moves[move].knob]})
            chance *= (record.worked + 0.5) / (record.worked + 0.5 + record.failed);
    return chance;
}

void Surrogate::assume(const Point& point) {
    addGain(point, gainOf(point).mean);
}

} // namespace leeway::search
