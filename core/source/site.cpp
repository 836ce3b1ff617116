#include "core/source/site.h"

#include <array>

namespace leeway {

std::string_view nameOf(SiteKind kind) {
    constexpr std::array names{"variable", "array", "loop", "buffer", "barrier", "call", "kernel", "helper", "literal"};
    return names[static_cast<std::size_t>(kind)];
}

} // namespace leeway
