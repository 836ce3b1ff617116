#include "core/job/job.h"

#include <algorithm>
#include <cassert>

namespace leeway {

BufferIndex Job::indexOf(std::string_view buffer) const {
    const auto found = std::ranges::find(buffers, buffer, &JobBuffer::name);
    assert(found != buffers.end());
    return found - buffers.begin();
}

} // namespace leeway
