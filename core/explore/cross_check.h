#pragma once

#include "core/support/control.h"
#include "core/support/error.h"

#include <vector>

namespace leeway {

class Builder;
class Evaluator;

/// Compiles the baseline with nvcc too, and says how that differs, a sentence each: in registers and, given an
/// evaluator to run both, in outputs. There is nothing to say without nvcc, or if the baseline is its work already.
/// Only a stop is an error.
[[nodiscard]] Result<std::vector<std::string>> crossCheckBaseline(Builder& builder, Evaluator* evaluator,
                                                                  const Control& control);

} // namespace leeway
