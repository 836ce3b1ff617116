#pragma once

#include "core/compile/fields.h"
#include "core/source/syntax.h"

namespace leeway {

LEEWAY_FIELDS(Syntax, nodes)

} // namespace leeway
