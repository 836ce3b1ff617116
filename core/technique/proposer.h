#pragma once

#include "core/technique/technique.h"

namespace leeway {

/// What a technique also is if the search knows nothing of it, and must ask it what to try.
class Proposer {
public:
    struct Proposal {
        std::vector<Choice::Option> options;
        double speedup = 1; ///< Guessed, as is the error.
        double error = 0;
    };
    virtual ~Proposer() = default;

    /// For a site that is on offer, the most telling first.
    [[nodiscard]] virtual std::vector<Proposal> propose(const Facts& facts, const Site& site) const = 0;
    /// It changes whenever the technique's code does, so that results which are kept are not taken for the new code's.
    [[nodiscard]] virtual const std::string& fingerprint() const = 0;
};

} // namespace leeway
