#include "core/technique/launch/launch_change.h"

#include <algorithm>

namespace leeway {

const StoredFormat* LaunchChange::formatOf(std::string_view buffer) const {
    const auto found = std::ranges::find_if(
        buffers, [&](const StoredBuffers& stored) { return std::ranges::count(stored.names, buffer) > 0; });
    return found == buffers.end() ? nullptr : &found->format;
}

const ShapeChange* LaunchChange::shapeOf(FunctionId kernel) const {
    const auto found = std::ranges::find(shapes, kernel, &ShapeChange::kernel);
    return found == shapes.end() ? nullptr : &*found;
}

} // namespace leeway
