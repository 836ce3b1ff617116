#pragma once

namespace leeway {

/// How the host code launches the kernels and holds their buffers.
struct HostCode {
    int launches = 0;
};

} // namespace leeway
