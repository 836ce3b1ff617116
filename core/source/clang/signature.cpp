#include "core/source/clang/signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/RecordLayout.h>
#include <llvm/Support/Regex.h>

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

/// CUDA's vector types are structs, told by their names.
bool isVectorType(const clang::RecordDecl& record) {
    static const llvm::Regex names(
        "^(u?(char|short|int|long|longlong)[1-4]|(float|double)[1-4])(_(16|32)a)?$|^__half2$|^__nv_bfloat162$");
    return record.getDeclContext()->getRedeclContext()->isTranslationUnit() && names.match(record.getName());
}

/// The struct's own name first.
std::vector<std::string> namesOfStruct(clang::QualType type, const clang::ASTContext& context) {
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressTagKeyword = policy.SuppressUnwrittenScope = true;
    std::vector<std::string> names{type.getCanonicalType().getUnqualifiedType().getAsString(policy)};
    while (const auto* alias = type->getAs<clang::TypedefType>()) {
        llvm::raw_string_ostream name(names.emplace_back());
        alias->getDecl()->printQualifiedName(name, policy);
        type = alias->desugar();
    }
    return names;
}

class Describer {
public:
    /// A struct may point at itself, so the pointers inside a struct that is pointed at are not followed.
    Describer(const clang::ASTContext& context, bool followsPointers)
        : m_context(context), m_followsPointers(followsPointers) {}

    [[nodiscard]] Parameter describe(std::string name, clang::QualType type, std::uint32_t offsetBytes) const {
        Parameter parameter{.name = std::move(name),
                            .typeName = type.getUnqualifiedType().getAsString(m_context.getPrintingPolicy()),
                            .type = scalarTypeOf(type, m_context),
                            .offsetBytes = offsetBytes,
                            .sizeBytes = static_cast<std::uint32_t>(m_context.getTypeSizeInChars(type).getQuantity())};
        if (type->isBooleanType()) {
            parameter.kind = Parameter::Kind::Bool;
        } else if (type->isPointerOrReferenceType()) {
            makePointer(parameter, type->getPointeeType());
        } else if (const clang::ConstantArrayType* array = m_context.getAsConstantArrayType(type)) {
            parameter.kind = Parameter::Kind::Array;
            if (parameter.sizeBytes > 0)
                parameter.members.push_back(describe({}, array->getElementType(), 0));
        } else if (!parameter.type) {
            parameter.kind = Parameter::Kind::Struct;
            if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && !record->isInvalidDecl()) {
                addFields(*record, 0, parameter.members);
                parameter.isVector = isVectorType(*record) && !parameter.members.empty();
            }
        }
        return parameter;
    }

    void makePointer(Parameter& parameter, clang::QualType pointee) const {
        parameter.kind = Parameter::Kind::Pointer;
        parameter.sizeBytes = sizeof(std::uint64_t);
        parameter.type = elementTypeOf(pointee, m_context);
        pointee = m_context.getBaseElementType(pointee);
        const clang::CXXRecordDecl* record = pointee->getAsCXXRecordDecl();
        if (!m_followsPointers || !record || pointee->isIncompleteType() || pointee->isDependentType() ||
            record->isInvalidDecl() || scalarTypeOf(pointee, m_context) ||
            m_context.getTypeSizeInChars(pointee).getQuantity() > INT32_MAX)
            return;
        parameter.members.push_back(Describer(m_context, false).describe({}, pointee, 0));
        parameter.members.back().structNames = namesOfStruct(pointee, m_context);
    }

private:
    void addFields(const clang::CXXRecordDecl& record, std::uint32_t offsetBytes,
                   std::vector<Parameter>& members) const {
        const clang::ASTRecordLayout& layout = m_context.getASTRecordLayout(&record);
        for (const clang::CXXBaseSpecifier& base : record.bases())
            if (const clang::CXXRecordDecl* parent = base.getType()->getAsCXXRecordDecl(); !base.isVirtual())
                addFields(*parent, offsetBytes + layout.getBaseClassOffset(parent).getQuantity(), members);
        for (const clang::FieldDecl* field : record.fields()) {
            const std::uint32_t at = offsetBytes + layout.getFieldOffset(field->getFieldIndex()) / 8;
            if (field->isAnonymousStructOrUnion())
                addFields(*field->getType()->getAsCXXRecordDecl(), at, members);
            else if (!field->isBitField() && !field->getType()->isIncompleteType())
                members.push_back(describe(field->getNameAsString(), field->getType(), at));
        }
    }

    const clang::ASTContext& m_context;
    bool m_followsPointers;
};

} // namespace

Parameter symbolOf(const clang::ValueDecl& variable, std::string name) {
    const clang::ASTContext& context = variable.getASTContext();
    Parameter symbol{std::move(name), variable.getType().getAsString(context.getPrintingPolicy())};
    Describer(context, true).makePointer(symbol, variable.getType());
    return symbol;
}

KernelSignature signatureOf(const clang::FunctionDecl& kernel, std::string name) {
    KernelSignature signature{std::move(name)};
    for (const clang::ParmVarDecl* parameter : kernel.parameters())
        signature.parameters.push_back(
            Describer(kernel.getASTContext(), true).describe(parameter->getNameAsString(), parameter->getType(), 0));
    return signature;
}

} // namespace leeway::parsing
