#pragma once

#include "core/explore/builder.h"

namespace leeway::search {

/// Says what `Builder::resolve` would, for many plans that share choices: each choice is rewritten only once.
class Conflicts {
public:
    /// The builder must outlive its calls.
    explicit Conflicts(const Builder& builder) : m_builder(builder) {}

    /// Whether no technique declines the plan, and its choices go together.
    [[nodiscard]] bool allow(const Plan& plan);

private:
    const Builder& m_builder;
    std::map<Choice, Result<std::vector<PreparedChoice>>> m_prepared;
};

} // namespace leeway::search
