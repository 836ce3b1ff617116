#pragma once

#include "core/job/job_result.h"
#include "core/job/step_walker.h"

namespace leeway::pocl {

/// An OpenCL program, built for PoCL's device, whose kernels are twins of a job's.
///
/// A twin has its kernel's name less any template arguments, and its parameters followed by one for each of the job's
/// `__constant__` buffers.
class Twin {
public:
    /// The first twin of a process fixes the number of PoCL's threads. Throws what OpenCL's C++ bindings do.
    Twin(const std::string& source, int threads);
    ~Twin();

    [[nodiscard]] std::string deviceName() const;
    /// Uploads the buffers, runs the steps and reads the outputs. PoCL compiles a kernel when it is first launched.
    [[nodiscard]] Result<std::map<std::string, Array>> run(const Job& job) const;

private:
    struct Parts;
    std::unique_ptr<Parts> m_parts;
};

} // namespace leeway::pocl
