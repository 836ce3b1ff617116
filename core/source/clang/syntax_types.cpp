#include "core/source/clang/syntax_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/SourceManager.h>

#include <bit>

namespace leeway::parsing {

namespace {

using TypeKind = Syntax::Type::Kind;

std::uint64_t bytesOf(clang::QualType type, const clang::ASTContext& context) {
    if (!type->isObjectType() || type->isIncompleteType() || type->isPlaceholderType() || type->isUndeducedType() ||
        !type->isConstantSizeType())
        return 0;
    const clang::RecordDecl* record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    return record && record->isInvalidDecl() ? 0 : context.getTypeSizeInChars(type).getQuantity();
}

std::optional<ScalarType> scalarOf(clang::QualType type, const clang::ASTContext& context) {
    using enum ScalarType;
    if (type->isSpecificBuiltinType(clang::BuiltinType::Float))
        return F32;
    if (type->isSpecificBuiltinType(clang::BuiltinType::Double))
        return F64;
    if (const clang::RecordDecl* record = type->getAsRecordDecl(); record && record->getIdentifier()) {
        if (record->getName() == "__half")
            return F16;
        if (record->getName() == "__nv_bfloat16")
            return BF16;
    }
    const std::uint64_t bytes = type->isIntegralOrEnumerationType() ? bytesOf(type, context) : 0;
    if (!std::has_single_bit(bytes) || bytes > 8)
        return std::nullopt;
    return (type->isSignedIntegerOrEnumerationType() ? std::array{I8, I16, I32, I64}
                                                     : std::array{U8, U16, U32, U64})[std::countr_zero(bytes)];
}

void describeElement(Syntax::Type& described, clang::QualType type, const clang::ASTContext& context) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    described.kind = type->isVoidType() ? TypeKind::Void : TypeKind::Other;
    if (type->isBooleanType()) {
        described.kind = TypeKind::Bool;
    } else if (const auto scalar = scalarOf(type, context)) {
        described.kind = TypeKind::Number;
        described.scalar = *scalar;
    } else if (record && !record->field_empty() && record->field_begin()->getName() == "x" &&
               context.getSourceManager().isInSystemHeader(record->getLocation())) {
        if (const auto lane = scalarOf(record->field_begin()->getType(), context)) {
            described.kind = TypeKind::Vector;
            described.scalar = *lane;
            described.lanes = std::distance(record->field_begin(), record->field_end());
        }
    }
}

} // namespace

Syntax::Type syntaxTypeOf(clang::QualType type, const clang::ASTContext& context) {
    if (type.isNull() || type->isDependentType() || type->containsErrors())
        return {.kind = TypeKind::Other};
    type = type.getNonReferenceType();
    Syntax::Type described{.bytes = bytesOf(type, context)};
    for (bool isOutermost = true;; isOutermost = false) {
        described.isVolatile |= type.isVolatileQualified();
        if (const clang::ArrayType* array = context.getAsArrayType(type)) {
            const auto* sized = llvm::dyn_cast<clang::ConstantArrayType>(array);
            if (described.pointerDepth == 0)
                described.extents.push_back(sized ? sized->getZExtSize() : 0);
            type = array->getElementType();
        } else if (type->isPointerType()) {
            ++described.pointerDepth;
            type = type->getPointeeType();
        } else {
            break;
        }
        if (isOutermost)
            described.pointeeBytes = bytesOf(type, context);
    }
    describeElement(described, type, context);
    return described;
}

} // namespace leeway::parsing
