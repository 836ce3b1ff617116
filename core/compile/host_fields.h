#pragma once

#include "core/compile/fields.h"
#include "core/source/host_code.h"

namespace leeway {

LEEWAY_FIELDS(HostHolder::MemoryCall, name, casts)
LEEWAY_FIELDS(HostHolder::Declarator, declaration, position)
LEEWAY_FIELDS(HostHolder, name, where, function, parameter, number, tiedTo, givenBy, obstacle, types, declarator,
              typeSensitiveReads, memoryCalls)
LEEWAY_FIELDS(HostLaunch::Argument, holders, hasOtherOrigin, span)
LEEWAY_FIELDS(HostLaunch::Spelling, name, open, close, parenthesis, settings)
LEEWAY_FIELDS(HostLaunch, kernel, kernelName, where, arguments, spelling)
LEEWAY_FIELDS(HostKernel::Head, whole, templateParameters, parameters, isDefinition)
LEEWAY_FIELDS(HostKernel, function, name, isStatic, heads, templateParameters, parameters, obstacle, otherUses)
LEEWAY_FIELDS(HostCode, holders, declarations, launches, kernels)

} // namespace leeway
