#pragma once

#include "gpu-backends/emulator/jit/span_counts.h"

#include <memory>

namespace leeway::emulator::jit {

struct MachineCode {
    Entry entry = nullptr;
    std::shared_ptr<void> memory; ///< Keeps the code in place.
};

/// A plan with its code, which points into `counts`.
struct Kernel {
    KernelPlan plan;
    std::vector<SpanCounts> counts; ///< For each stretch, or none if it is not to count.
    MachineCode code;
};

/// Gives no entry if it cannot make code for this host.
using CodeGenerator = MachineCode (*)(const Kernel& kernel);

} // namespace leeway::emulator::jit
