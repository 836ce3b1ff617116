#pragma once

#include "core/ptx/analysis.h"
#include "core/workload/workload.h"

namespace leeway {

/// A workload's kernels and symbols, as found in a PTX module that came without their names.
struct PtxNames {
    std::map<std::string, std::string> loweredNames;
    std::vector<KernelSignature> kernels;
};

[[nodiscard]] Result<PtxNames> findPtxNames(std::string_view ptx, const std::string& fileName,
                                            const Workload& workload);

} // namespace leeway
