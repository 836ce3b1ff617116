#pragma once

#include "core/compile/fields.h"
#include "core/source/syntax.h"

namespace leeway {

LEEWAY_FIELDS(Syntax::Type, kind, scalar, lanes, pointerDepth, extents, bytes, pointeeBytes, isVolatile)
LEEWAY_FIELDS(Syntax::Node, kind, text, type, children, parent, end, instance, access, integer, number, name, callee,
              loop, computedIn, isLibrary, isImplicit, isPostfix, where, span, outer, token, spelling)
LEEWAY_FIELDS(Syntax::Name, text, type, spelledType, storage, isReference, isConst, where, span, instance, declaration,
              uses, variable, pointer)
LEEWAY_FIELDS(Syntax::Instance, function, parameters, body, result, isMethod, isOutside)
LEEWAY_FIELDS(Syntax, nodes, names, instances, kernels)

} // namespace leeway
