#pragma once

namespace leeway {

/// Several lambdas as one visitor of a std::variant.
template <typename... Cases>
struct Overloaded : Cases... {
    using Cases::operator()...;
};

} // namespace leeway
