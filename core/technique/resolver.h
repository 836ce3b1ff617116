#pragma once

#include "core/technique/technique.h"

#include <memory>

namespace leeway {

using Techniques = std::span<const std::shared_ptr<const Technique>>;

/// What each technique says about a site.
[[nodiscard]] std::vector<Offer> offersFor(const Site& site, Techniques techniques, const Facts& facts);

/// One choice of a plan, with the forms that can carry it out.
struct PreparedChoice {
    const Technique* technique = nullptr;
    ResolvedChoice resolved;
    std::vector<Form> forms;
};

/// Looks up a plan's techniques and sites, checks and completes its options, and asks for the rewrites.
/// The choices come out in a fixed order, whatever order they went in.
[[nodiscard]] Result<std::vector<PreparedChoice>> preparePlan(const Plan& plan, Techniques techniques,
                                                              std::span<const Site> sites, const Facts& facts);

} // namespace leeway
