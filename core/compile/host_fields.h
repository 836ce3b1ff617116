#pragma once

#include "core/compile/fields.h"
#include "core/source/host_code.h"

namespace leeway {

LEEWAY_FIELDS(HostCode, launches)

} // namespace leeway
