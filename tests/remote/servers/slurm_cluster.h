#pragma once

#include "tests/remote/servers/lab.h"

namespace leeway::testing {

/// A real munged, slurmctld and slurmd on loopback, which Slurm's commands on the PATH then reach. Its one node has
/// four cores and two of the lab's card. The partitions are `main`, the default, `lab`, and `closed`, where jobs only
/// wait.
class SlurmCluster {
public:
    /// `settings` are more lines for slurm.conf.
    explicit SlurmCluster(Lab& lab, const std::string& settings = "");

    /// A line in squeue's `format` for each task. By default, only for those that wait or run.
    [[nodiscard]] std::string tasks(const std::string& format, const std::string& states = "PD,R") const;
    void cancel(const std::string& task, bool isSudden) const;

private:
    ReservedPort m_controllerPort;
    ReservedPort m_nodePort;
};

} // namespace leeway::testing
