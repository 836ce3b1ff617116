#include "gpu-backends/cuda/runner/captured_output.h"

#include <algorithm>
#include <cstdio>
#include <sys/mman.h>
#include <unistd.h>

namespace leeway::cuda {

CapturedOutput::CapturedOutput(int descriptor)
    : m_descriptor(descriptor), m_original(dup(descriptor)), m_file(memfd_create("output", MFD_CLOEXEC)) {
    std::fflush(stdout);
    dup2(m_file, m_descriptor);
}

CapturedOutput::~CapturedOutput() {
    std::fflush(stdout);
    dup2(m_original, m_descriptor);
    close(m_original);
    close(m_file);
}

std::string CapturedOutput::text(std::size_t maxBytes) const {
    std::fflush(stdout);
    std::string bytes(maxBytes, '\0');
    bytes.resize(std::max<ssize_t>(pread(m_file, bytes.data(), bytes.size(), 0), 0));
    bytes.shrink_to_fit();
    return bytes;
}

} // namespace leeway::cuda
