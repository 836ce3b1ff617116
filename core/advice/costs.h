#pragma once

#include "core/explore/variant.h"
#include "core/model/performance.h"

#include <functional>

// Where a variant's modelled time goes: to which launches, lines and blocks.
namespace leeway {

/// The shape whose launches together take longest, of one kernel if it is named. Null if there is none.
[[nodiscard]] const LaunchPerformance* busiestLaunch(const Variant& variant, std::string_view kernel = {});
/// Of the time of all launches.
[[nodiscard]] double shareOfRun(const Performance& performance, const LaunchPerformance& launch);
/// The bytes that DRAM reads and writes in one launch.
[[nodiscard]] double dramBytesOf(const LaunchPerformance& launch);
/// `fp32`, `integer`.
[[nodiscard]] std::string_view nameOf(Roofline::Precision precision);

struct Cost {
    double timeShare = 0;
    double warpInstructions = 0;
    double sectors = 0;
    double bankConflicts = 0;

    Cost& operator+=(const Cost& other);
};

struct LineCost {
    Location where;
    Cost cost;
};

struct BlockCost {
    double runs = 0; ///< By warps.
    double timeShare = 0;
};

/// One launch's costs, laid over its kernel's code. An instruction counts for its own line and for the calls that it
/// was inlined at.
class CodeCosts {
public:
    /// The variant must outlive this.
    CodeCosts(const Variant& variant, const LaunchPerformance& launch);

    /// False if the model timed other code than the variant shows, as when macros differ at the `[timing]` size.
    /// Then nothing costs anything.
    [[nodiscard]] bool fitCode() const { return m_fit; }
    /// The dearest first. Lines that never ran are left out.
    [[nodiscard]] std::vector<LineCost> byLine() const;
    /// In the order of the analysis' blocks, or none if the costs do not fit it.
    [[nodiscard]] std::vector<BlockCost> byBlock() const;
    /// Of the instructions on any of the lines that `covers` takes, each once.
    [[nodiscard]] Cost of(const std::function<bool(const Location&)>& covers) const;

    [[nodiscard]] bool hasCodeOn(const std::function<bool(const Location&)>& covers) const;

private:
    bool m_fit = false;
    const KernelAnalysis* m_analysis = nullptr;
    std::vector<Cost> m_costs; ///< For each of its instructions.
};

} // namespace leeway
