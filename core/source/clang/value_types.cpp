#include "core/source/clang/value_types.h"

#include <clang/AST/DeclCXX.h>

namespace leeway::parsing {

namespace {

clang::QualType withoutExtents(clang::QualType type) {
    const clang::ArrayType* array = type->getAsArrayTypeUnsafe();
    return array ? withoutExtents(array->getElementType()).withCVRQualifiers(type.getCVRQualifiers()) : type;
}

bool holds(clang::QualType type, llvm::function_ref<bool(clang::QualType)> wanted) {
    type = withoutExtents(type);
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (!record)
        return wanted(type);
    return llvm::any_of(record->fields(), [&](const auto* field) { return holds(field->getType(), wanted); });
}

} // namespace

clang::QualType elementOf(clang::QualType type) {
    return withoutExtents(type->isPointerOrReferenceType() ? type->getPointeeType() : type);
}

bool holdsFloats(clang::QualType type) {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (record && record->isLambda())
        return false;
    return holdsDoubles(type) ||
           holds(type, [](clang::QualType part) { return part->isSpecificBuiltinType(clang::BuiltinType::Float); });
}

bool holdsDoubles(clang::QualType type) {
    return holds(type, [](clang::QualType part) { return part->isSpecificBuiltinType(clang::BuiltinType::Double); });
}

bool holdsAddresses(clang::QualType type) {
    return holds(type, [](clang::QualType part) { return part->isPointerOrReferenceType(); });
}

Variable::Element kindOf(clang::QualType type) {
    if (!holdsFloats(type))
        return Variable::Element::NoFloats;
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (!record)
        return Variable::Element::Number;
    // To name `double4` is deprecated, so it is treated as any other struct.
    const bool isVector = record->getIdentifier() &&
                          record->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
                          llvm::is_contained({"float2", "float3", "float4", "double2", "double3"}, record->getName());
    return isVector ? Variable::Element::Vector : Variable::Element::Struct;
}

std::optional<std::string> obstacleToMirroring(const clang::CXXRecordDecl& record) {
    if (record.isUnion())
        return "it is a union";
    if (record.getNumBases() > 0 || !record.isTriviallyCopyable() || !record.hasTrivialDefaultConstructor())
        return "its type has a base class, or code that runs when it is made or copied";
    for (const clang::FieldDecl* field : record.fields()) {
        const clang::QualType type = withoutExtents(field->getType());
        if (!field->getIdentifier() || field->getAccess() != clang::AS_public || field->isBitField() ||
            field->isMutable() || type.hasQualifiers() || type->isReferenceType())
            return "its type has a member that is private, const, mutable, unnamed or a bit-field";
        if (holdsFloats(type) && kindOf(type) == Variable::Element::Struct)
            return "its floating-point values lie in a struct inside it";
    }
    return std::nullopt;
}

} // namespace leeway::parsing
