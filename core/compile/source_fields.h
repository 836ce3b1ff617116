#pragma once

#include "core/compile/fields.h"
#include "core/source/source_model.h"

namespace leeway {

LEEWAY_FIELDS(Statement, span, isBlock, bareAfter)
LEEWAY_FIELDS(Function::Declaration, whole, name, templateParameters)
LEEWAY_FIELDS(Function::Call, callee, where, name)
LEEWAY_FIELDS(Function::Kernel, names, attributePoint, registerAttributes, body, obstacle)
LEEWAY_FIELDS(Function, name, where, lastLine, kernel, calls, declarations, usedElsewhere, isOverloaded, cloneObstacle,
              dynamicShared)
LEEWAY_FIELDS(Declaration::Declarator, variable, comma, begin)
LEEWAY_FIELDS(Declaration, whole, specifiers, type, declarators)
LEEWAY_FIELDS(SharedArray, elementBytes, extents, lastExtent, lastExtentIsTerm, mayBeUsedFlat, obstacle, takesVotes,
              sumObstacle, reads)
LEEWAY_FIELDS(Variable::Use, where, reads, writes)
LEEWAY_FIELDS(Variable::Field, name, spelledType, member)
LEEWAY_FIELDS(Variable::Alias, deducesType, parameterTypes, templateParameter, callsNameIt)
LEEWAY_FIELDS(Variable, name, function, where, storage, typeName, type, element, isArray, uses, fields, parent, alias,
              shared, obstacle, declaration, spelledType, isConst, nameSpan, extents, spelledExtents, initialiser,
              typeSensitiveReads, loans, bracedValues, tiedTo, passedTo, needsOwnStorage, blocks, rereadIn)
LEEWAY_FIELDS(CarriedValue, kind, name, where, spelledType, addends)
LEEWAY_FIELDS(Loop::Count, counter, counterType, test, first, bound, step, increment, counterDiesWithLoop, mayOvershoot)
LEEWAY_FIELDS(Loop, function, where, lastLine, header, obstacle, statement, body, count, advancesInBody, exitsEarly,
              synchronises, isBlockUniform, carried)
LEEWAY_FIELDS(Operation, kind, function, where, name)
LEEWAY_FIELDS(Pointer, function, where, parameter, loads, loadCalls, flowsTo, mayWrite)
LEEWAY_FIELDS(SourceModel, folder, files, device, kernels, symbols, functions, declarations, variables, loops,
              operations, pointers, syntax, host)

} // namespace leeway
