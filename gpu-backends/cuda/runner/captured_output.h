#pragma once

#include <string>

namespace leeway::cuda {

/// While it lives, what the process writes to a file descriptor is kept here. The driver prints kernels' printf
/// output to standard output, and failed assertions to standard error.
class CapturedOutput {
public:
    explicit CapturedOutput(int descriptor);
    CapturedOutput(const CapturedOutput&) = delete;
    CapturedOutput& operator=(const CapturedOutput&) = delete;
    ~CapturedOutput();

    /// The start of what was written.
    [[nodiscard]] std::string text(std::size_t maxBytes) const;

private:
    int m_descriptor;
    int m_original;
    int m_file;
};

} // namespace leeway::cuda
