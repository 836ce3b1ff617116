#pragma once

#include "core/explore/cross_check.h"
#include "core/explore/evaluator.h"
#include "tests/trial.h"

namespace leeway::testing {

/// A trial's builder and evaluator, for what the explorer does not show.
struct Opened {
    explicit Opened(const Trial& trial)
        : workload(must(parseWorkload(trial.read("k.toml"), trial.workload()))),
          builder(must(Builder::open(workload, {{"k.cu", trial.read("k.cu")}}, environment, {}))),
          evaluator(must(Evaluator::open(workload, builder, environment))) {}

    std::vector<std::string> crossCheck() { return must(crossCheckBaseline(builder, &evaluator, {})); }

    Environment environment = emulatorEnvironment();
    Workload workload;
    Builder builder;
    Evaluator evaluator;
};

} // namespace leeway::testing
