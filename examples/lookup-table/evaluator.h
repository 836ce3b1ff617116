#pragma once

#include <leeway/plugin.h>

namespace lookup {

/// Why a function, or one that it calls, is not pure, or holds something that `evaluate` does not know.
/// It looks at every branch, whether or not any argument takes it.
[[nodiscard]] std::optional<leeway::plugin::Declined> findObstacle(const leeway::plugin::Function& function);

/// Works out a function of one argument that has no obstacle, with its reals in double precision.
/// The result is NaN if it divides an integer by 0, reads a variable that has no value, or does not end.
[[nodiscard]] double evaluate(const leeway::plugin::Function& function, double argument);

} // namespace lookup
