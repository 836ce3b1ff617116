#pragma once

#include "core/explore/variant.h"
#include "core/report/html.h"

namespace leeway::report {

/// Draws the outputs of variants that have just been run. A picture that many of them show is in the page once.
class OutputFigures {
public:
    /// Each output beside what it is scored against, with the error; for the baseline alone, just the outputs.
    [[nodiscard]] Html figuresOf(const Variant& baseline, const Variant& variant);

private:
    struct Subject;
    [[nodiscard]] Html picturesOf(const Subject& subject);

    std::map<std::pair<std::string, std::uint64_t>, std::size_t> m_drawn; ///< The references, by output and slice.
};

} // namespace leeway::report
