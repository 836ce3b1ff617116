// leeway-slurm: the slurm backend's task on a node without a GPU, and the process that cleans up after the backend.

#include "gpu-backends/emulator/emulator_backend.h"
#include "gpu-backends/remote/far/slurm_task.h"
#include "gpu-backends/remote/slurm/lease.h"

#include <iostream>

int main(int count, char** words) {
    using namespace leeway;
    const std::string_view flag = count == 3 ? words[1] : "";
    Result<void> done = badInput({}, "leeway-slurm is started by leeway --backend slurm");
    if (flag == remote::slurmTaskFlag)
        done = remote::runSlurmTask(words[2], [](const Control&) { return makeEmulatorBackend(); });
    else if (flag == remote::Lease::cleanUpFlag)
        done = remote::Lease::cleanUpWhenOver(words[2]);
    if (done)
        return 0;
    std::cerr << toString(done.error()) << '\n';
    return done.error().kind == ErrorKind::BadInput ? 2 : 3;
}
