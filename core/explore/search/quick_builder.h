#pragma once

#include "core/explore/tuning/retuning.h"

namespace leeway::search {

/// Builds many plans, compiling ahead on the other cores while the caller works on each.
class QuickBuilder {
public:
    /// The explorer must outlive its calls.
    explicit QuickBuilder(Explorer& explorer);

    /// Calls `use` with each plan's place and build, in order, until that fails.
    ///
    /// A choice with several forms is searched in full once. After that it keeps that form and its cap on registers
    /// for as long as nothing spills, so such a build can differ from what `--apply` gives.
    [[nodiscard]] Result<void> build(std::span<const Plan> plans, const Control& control,
                                     const std::function<Result<void>(std::size_t, Result<Build>)>& use);

private:
    struct Draft {
        std::shared_ptr<Retuning> retuning;
        std::vector<PreparedChoice> choices;
        bool isShortcut = false;
    };

    [[nodiscard]] Result<Draft> draftOf(const Plan& plan, const Control& control);
    [[nodiscard]] Builder& builderFor(const Draft& draft) const;
    [[nodiscard]] Result<Build> finish(const Plan& plan, const Draft& draft, const Control& control);
    void rememberForms(const Draft& draft, const Build& build);

    struct Settled {
        std::size_t form = 0;
        std::vector<LimitRegisters> limits;
    };

    Explorer::Parts m_parts;
    Compiler m_ahead; ///< It hands over through the cache, so without one it is not used.
    std::map<Choice, Settled> m_settled;
};

} // namespace leeway::search
