#pragma once

#include "core/technique/launch/host_plan.h"

namespace leeway {

/// Adds the parameters and the kernels that a change calls for. Their kernels may have no obstacle to a launcher.
void addKernelChanges(const LaunchChange& change, const SourceModel& source, std::vector<Edit>& edits);

/// A host function that takes what a launch of the unpatched kernel took, and launches the patched one.
struct Launcher {
    const HostKernel& kernel;
    const ShapeChange* shape = nullptr;
    const HolderFormats& deviceHolders;
    const HostPlan& plan;

    /// `launch_KERNEL`
    [[nodiscard]] std::string name(const SourceModel& source) const;
    /// Declares it after each prototype of the kernel, and defines it after the kernel, which may have no obstacle.
    void addDeclarations(const SourceModel& source, std::vector<Edit>& edits) const;
    /// Makes a launch a call of it.
    void addCall(const HostLaunch& launch, const SourceModel& source, std::vector<Edit>& edits) const;
};

} // namespace leeway
