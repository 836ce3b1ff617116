#pragma once

#include "core/ptx/analysis.h"
#include "core/workload/workload.h"

namespace leeway {

/// A workload's kernels and symbols, as found in a PTX module that came without their names.
struct PtxNames {
    std::map<std::string, std::string> loweredNames;
    std::vector<KernelSignature> kernels;
};

/// `mangled` holds the likely PTX name for some of the workload's, which need not be spelled as a demangler would.
[[nodiscard]] Result<PtxNames> findPtxNames(std::string_view ptx, const std::string& fileName, const Workload& workload,
                                            const std::map<std::string, std::string>& mangled);

} // namespace leeway
