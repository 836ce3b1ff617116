#pragma once

#include "core/compile/fields.h"
#include "core/source/source_model.h"

namespace leeway {

LEEWAY_FIELDS(Statement, span, isBlock, bareAfter)
LEEWAY_FIELDS(Function::Declaration, whole, name)
LEEWAY_FIELDS(Function::Call, callee, where, name)
LEEWAY_FIELDS(Function::Kernel, names, attributePoint, registerAttributes, body, obstacle)
LEEWAY_FIELDS(Function, name, where, lastLine, kernel, calls, declarations, usedElsewhere, cloneObstacle,
              usesDynamicShared)
LEEWAY_FIELDS(Declaration::Declarator, variable, comma, begin)
LEEWAY_FIELDS(Declaration, specifiers, type, declarators)
LEEWAY_FIELDS(Variable::Use, where, reads, writes)
LEEWAY_FIELDS(Variable, name, function, where, storage, typeName, type, isArray, uses, obstacle, declaration,
              spelledType, nameSpan, extents, spelledExtents, initialiser, typeSensitiveReads, proxyObstacle, blocks,
              rereadIn)
LEEWAY_FIELDS(CarriedValue, kind, name, where, spelledType, addends)
LEEWAY_FIELDS(Loop::Count, counter, counterType, test, first, bound, step, increment, counterDiesWithLoop, mayOvershoot)
LEEWAY_FIELDS(Loop, function, where, lastLine, header, obstacle, statement, body, count, advancesInBody, exitsEarly,
              synchronises, isBlockUniform, carried)
LEEWAY_FIELDS(Operation, kind, function, where, name)
LEEWAY_FIELDS(SourceModel, folder, files, device, kernels, symbols, functions, declarations, variables, loops,
              operations)

} // namespace leeway
