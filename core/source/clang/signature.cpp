#include "core/source/clang/signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>

namespace leeway::parsing {

namespace {

std::optional<ScalarType> scalarTypeOf(clang::QualType type, const clang::ASTContext& context) {
    if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
        if (record->getName() == "__half")
            return ScalarType::F16;
        if (record->getName() == "__nv_bfloat16")
            return ScalarType::BF16;
    }
    if (type->isIncompleteType() || !(type->isRealFloatingType() || type->isIntegralOrEnumerationType()))
        return std::nullopt;
    if (type->isBFloat16Type())
        return ScalarType::BF16;
    const char letter = type->isRealFloatingType() ? 'f' : type->isSignedIntegerOrEnumerationType() ? 'i' : 'u';
    return scalarTypeNamed(letter + std::to_string(context.getTypeSize(type)));
}

/// The type of every scalar inside, if they all have the same.
std::optional<ScalarType> elementTypeOf(clang::QualType type, const clang::ASTContext& context) {
    type = context.getBaseElementType(type);
    std::optional<ScalarType> common = scalarTypeOf(type, context);
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (common || !record)
        return common;
    for (const clang::FieldDecl* field : record->fields()) {
        const auto own = elementTypeOf(field->getType(), context);
        if (!own || (common && own != common))
            return std::nullopt;
        common = own;
    }
    return common;
}

Parameter describe(std::string name, clang::QualType type, std::uint32_t offsetBytes, const clang::ASTContext& context);

void addFields(const clang::CXXRecordDecl& record, std::uint32_t offsetBytes, std::vector<Parameter>& members) {
    const clang::ASTContext& context = record.getASTContext();
    const clang::ASTRecordLayout& layout = context.getASTRecordLayout(&record);
    for (const clang::CXXBaseSpecifier& base : record.bases())
        if (const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
            addFields(*parent, offsetBytes + layout.getBaseClassOffset(parent).getQuantity(), members);
    for (const clang::FieldDecl* field : record.fields()) {
        const std::uint32_t at = offsetBytes + layout.getFieldOffset(field->getFieldIndex()) / 8;
        if (field->isAnonymousStructOrUnion())
            addFields(*field->getType()->getAsCXXRecordDecl(), at, members);
        else if (!field->isBitField() && !field->getType()->isIncompleteType())
            members.push_back(describe(field->getNameAsString(), field->getType(), at, context));
    }
}

Parameter describe(std::string name, clang::QualType type, std::uint32_t offsetBytes,
                   const clang::ASTContext& context) {
    Parameter parameter{.name = std::move(name),
                        .typeName = type.getUnqualifiedType().getAsString(context.getPrintingPolicy()),
                        .type = scalarTypeOf(type, context),
                        .offsetBytes = offsetBytes,
                        .sizeBytes = static_cast<std::uint32_t>(context.getTypeSizeInChars(type).getQuantity())};
    if (type->isBooleanType()) {
        parameter.kind = Parameter::Kind::Bool;
    } else if (type->isPointerOrReferenceType()) {
        parameter.kind = Parameter::Kind::Pointer;
        parameter.sizeBytes = sizeof(std::uint64_t);
        parameter.type = elementTypeOf(type->getPointeeType(), context);
    } else if (const clang::ConstantArrayType* array = context.getAsConstantArrayType(type)) {
        parameter.kind = Parameter::Kind::Array;
        for (std::uint32_t i = 0; i < array->getZExtSize(); ++i)
            parameter.members.push_back(
                describe({}, array->getElementType(), i * (parameter.sizeBytes / array->getZExtSize()), context));
    } else if (!parameter.type) {
        parameter.kind = Parameter::Kind::Struct;
        if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && !record->isInvalidDecl())
            addFields(*record, 0, parameter.members);
    }
    return parameter;
}

} // namespace

Parameter symbolOf(const clang::ValueDecl& variable, std::string name) {
    const clang::ASTContext& context = variable.getASTContext();
    return {std::move(name), variable.getType().getAsString(context.getPrintingPolicy()), Parameter::Kind::Pointer,
            elementTypeOf(variable.getType(), context)};
}

KernelSignature signatureOf(const clang::FunctionDecl& kernel, std::string name) {
    KernelSignature signature{std::move(name)};
    for (const clang::ParmVarDecl* parameter : kernel.parameters())
        signature.parameters.push_back(
            describe(parameter->getNameAsString(), parameter->getType(), 0, kernel.getASTContext()));
    return signature;
}

} // namespace leeway::parsing
