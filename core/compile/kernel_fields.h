#pragma once

#include "core/compile/fields.h"
#include "core/job/kernel.h"

namespace leeway {

LEEWAY_FIELDS(Parameter, name, typeName, kind, type, offsetBytes, sizeBytes, members, structNames, isVector)
LEEWAY_FIELDS(KernelSignature, name, parameters)
LEEWAY_FIELDS(KernelResources, registers, spillStoreBytes, spillLoadBytes, stackBytes, staticSharedBytes, barriers)

} // namespace leeway
