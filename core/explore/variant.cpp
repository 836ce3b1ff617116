#include "core/explore/variant.h"

namespace leeway {

std::string_view nameOf(TimeBasis basis) {
    return basis == TimeBasis::Measured ? "measured" : "modelled";
}

} // namespace leeway
