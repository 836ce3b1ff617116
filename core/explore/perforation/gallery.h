#pragma once

#include "core/explore/explorer.h"
#include "core/technique/perforation/perforation.h"

namespace leeway {

/// A buffer, with a technique that perforates it.
struct PerforationSite {
    std::string technique;
    std::string buffer;

    bool operator==(const PerforationSite&) const = default;
};

/// Those that are on offer, outputs first.
[[nodiscard]] std::vector<PerforationSite> perforationSitesOf(const Inventory& inventory);

/// Every scheme with every fill, for one buffer.
struct Gallery {
    struct Cell {
        std::size_t scheme = 0;
        std::size_t fill = 0;
        Plan plan; ///< With the cell's choice beside all others of the plan that it was made from. It is sorted.
        bool isApplied = false;
    };
    /// Their fills mean nothing. Along a line, where the regular schemes are all one, only the first is there.
    std::vector<Perforation> schemes;
    std::vector<std::string> fills;
    std::vector<Cell> cells; ///< In the order in which to try them: all schemes with the first fill, and so on.
    Plan others;             ///< The plan without any of the cells.
};

/// `settings` are `k`, `axes` and `keep`. Without `keep` there is no custom scheme.
[[nodiscard]] Result<Gallery> galleryOf(const Inventory& inventory, const Plan& plan, const PerforationSite& site,
                                        std::span<const Choice::Option> settings);

/// What became of one cell.
struct Exhibit {
    Result<Variant> variant;                 ///< Or why the plan was refused, or how its kernels failed.
    std::map<std::string, Array> references; ///< What each output's error is against.
};

/// Compiles, runs, scores and times a cell's plan. It fails only if it is stopped or the baseline fails.
[[nodiscard]] Result<Exhibit> exhibitOf(Explorer& explorer, const Plan& plan, const Control& control = {});

} // namespace leeway
