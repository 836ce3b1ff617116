#include "core/source/clang/variables.h"

#include "core/source/clang/declarators.h"
#include "core/source/clang/parameters.h"
#include "core/source/clang/shared_arrays.h"
#include "core/source/clang/value_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>

namespace leeway::parsing {

namespace {

using Element = Variable::Element;
using Storage = Variable::Storage;

std::string extentsOf(clang::QualType type, const clang::ASTContext& context) {
    if (const auto* array = context.getAsConstantArrayType(type))
        return "[" + std::to_string(array->getZExtSize()) + "]" + extentsOf(array->getElementType(), context);
    const clang::ArrayType* open = context.getAsArrayType(type);
    return open ? "[]" + extentsOf(open->getElementType(), context) : "";
}

void describeType(Variable& variable, clang::QualType element, const std::string& extents,
                  const clang::ASTContext& context) {
    variable.type = holdsDoubles(element) ? ScalarType::F64 : ScalarType::F32;
    variable.element = kindOf(element);
    variable.isArray = !extents.empty();
    variable.typeName = variable.element == Element::Number
                            ? std::string(nameOf(variable.type))
                            : element.getUnqualifiedType().getAsString(context.getPrintingPolicy());
    variable.typeName += extents;
}

Storage storageOf(const clang::VarDecl& declared) {
    if (isa<clang::ParmVarDecl>(declared))
        return Storage::Parameter;
    if (isDynamicShared(declared))
        return Storage::DynamicShared;
    return declared.hasAttr<clang::CUDASharedAttr>() ? Storage::Shared : Storage::Local;
}

bool isSharedArray(const clang::VarDecl& declared) {
    return declared.hasAttr<clang::CUDASharedAttr>() && declared.getType()->isArrayType();
}

class VariableDescriber {
public:
    VariableDescriber(const Body& body, const SourceText& text, SourceModel& model, const clang::VarDecl& declared)
        : m_body(body), m_text(text), m_model(model), m_declared(declared), m_context(declared.getASTContext()),
          m_element(elementOf(declared.getType())), m_extents(extentsOf(declared.getType(), m_context)) {}

    VariableId describe() {
        const Location where = m_text.locate(m_declared.getLocation());
        const auto known = std::ranges::find_if(m_model.variables, [&](const Variable& variable) {
            return variable.where == where && variable.name == m_declared.getName();
        });
        m_id = known - m_model.variables.begin();
        const bool isNew = known == m_model.variables.end();
        if (isNew)
            add(where);
        else if (known->element == Element::NoFloats && kindOf(m_element) == Element::Number)
            describeType(*known, m_element, m_extents, m_context);
        else
            joinInstance();
        refuse(obstacleOfKind());
        if (isNew && !variable().obstacle)
            describeDeclaration();
        if (isSharedArray(m_declared))
            describeSharedArray(m_body, m_declared, m_text, variable());
        return m_id;
    }

private:
    void describeDeclaration() {
        if (isAlias() && variable().storage == Storage::Parameter)
            refuse(describeAliasParameter(m_body, llvm::cast<clang::ParmVarDecl>(m_declared), m_text, variable()));
        else
            refuse(describeDeclarator(m_body, m_declared, m_id, m_text, m_model));
    }

    Variable& variable() { return m_model.variables[m_id]; }
    [[nodiscard]] bool isAlias() const { return m_declared.getType()->isPointerOrReferenceType(); }

    void refuse(std::optional<std::string> reason) {
        if (reason)
            obstruct(variable(), variable().where, std::move(*reason));
    }

    void add(const Location& where) {
        Variable added{.name = m_declared.getNameAsString(),
                       .function = m_body.id(),
                       .where = where,
                       .storage = storageOf(m_declared)};
        describeType(added, m_element, m_extents, m_context);
        added.spelledExtents = m_extents;
        added.needsOwnStorage = isOtherInSomeInstance();
        if (isAlias())
            added.alias.emplace();
        m_model.variables.push_back(std::move(added));
        if (!isAlias() && (variable().element == Element::Vector || variable().element == Element::Struct))
            for (const clang::FieldDecl* field : m_element->getAsRecordDecl()->fields())
                addField(*field);
    }

    /// Whether its type is a template argument that some instance, perhaps one outside the workload, makes no float.
    [[nodiscard]] bool isOtherInSomeInstance() const {
        const auto* argument = m_element->getAs<clang::SubstTemplateTypeParmType>();
        const clang::FunctionTemplateDecl* generic = m_body.definition().getPrimaryTemplate();
        if (!argument || !generic || argument->getReplacedParameter()->getDepth() > 0 ||
            llvm::isa<clang::CXXMethodDecl>(m_body.definition()))
            return argument != nullptr;
        return llvm::any_of(generic->specializations(), [&](const clang::FunctionDecl* instance) {
            const clang::TemplateArgument& given = instance->getTemplateSpecializationArgs()->get(argument->getIndex());
            return given.getKind() != clang::TemplateArgument::Type || !given.getAsType()->isRealFloatingType();
        });
    }

    void addField(const clang::FieldDecl& declared) {
        const clang::QualType type = declared.getType();
        Variable::Field field{declared.getNameAsString()};
        field.spelledType = type->isBuiltinType() && !m_body.definition().isTemplateInstantiation()
                                ? type.getCanonicalType().getAsString(m_context.getPrintingPolicy())
                                : "decltype(leeway_wide::" + field.name + ")";
        if (holdsFloats(type) && declared.getIdentifier()) {
            Variable member{.name = variable().name + "." + field.name,
                            .function = m_body.id(),
                            .where = variable().where,
                            .storage = variable().storage,
                            .parent = m_id,
                            .spelledType = field.spelledType,
                            .needsOwnStorage = true};
            describeType(member, elementOf(type), m_extents + extentsOf(type, m_context), m_context);
            if (m_element->getAs<clang::SubstTemplateTypeParmType>())
                obstruct(member, member.where, "a template argument decides which members it has");
            field.member = m_model.variables.size();
            m_model.variables.push_back(std::move(member));
        }
        variable().fields.push_back(std::move(field));
    }

    void joinInstance() {
        if (kindOf(m_element) == Element::NoFloats || variable().element == Element::NoFloats)
            return;
        const auto hasField = [&](const clang::FieldDecl* field) {
            return std::ranges::count(variable().fields, field->getName(), &Variable::Field::name) > 0;
        };
        const bool isStruct = kindOf(m_element) == Element::Struct;
        if (variable().alias.has_value() != isAlias() || isStruct != (variable().element == Element::Struct) ||
            (isStruct && !isAlias() && !llvm::all_of(m_element->getAsRecordDecl()->fields(), hasField)))
            refuse("it is of different kinds in the instances of its template");
        else if (holdsDoubles(m_element) && kindOf(m_element) == variable().element)
            describeType(variable(), m_element, m_extents, m_context);
        // The widest kind decides which header the new type needs.
        variable().element = std::max(variable().element, kindOf(m_element));
    }

    [[nodiscard]] std::optional<std::string> obstacleOfKind() const {
        const Storage storage = storageOf(m_declared);
        const clang::DeclStmt* statement = m_body.declarationOf(&m_declared);
        if (m_element.isVolatileQualified())
            return "it is volatile";
        if (m_declared.isConstexpr() || m_body.definition().isConstexpr())
            return "it is constexpr, or in a constexpr function";
        if (!m_declared.hasLocalStorage() && (storage == Storage::Local || isAlias()))
            return "it is static, so all threads share it";
        if (!m_declared.getLocation().isFileID())
            return "a macro declares it";
        if (storage != Storage::Parameter && (!statement || m_declared.isCXXForRangeDecl()))
            return "it has no declaration statement of its own";
        if (storage == Storage::DynamicShared && (!statement->isSingleDecl() || m_extents != "[]"))
            return "it is dynamic shared memory that is not declared as one plain array";
        if (!isAlias() && kindOf(m_element) == Element::Struct)
            return obstacleToMirroring(*m_element->getAsCXXRecordDecl());
        return std::nullopt;
    }

    const Body& m_body;
    const SourceText& m_text;
    SourceModel& m_model;
    const clang::VarDecl& m_declared;
    const clang::ASTContext& m_context;
    clang::QualType m_element;
    std::string m_extents;
    VariableId m_id = 0;
};

} // namespace

void describeVariables(const Body& body, const SourceText& text, SourceModel& model, VariableIds& ids) {
    const auto describe = [&](const clang::Decl* declaration) {
        const auto* declared = dyn_cast<clang::VarDecl>(declaration);
        if (declared && declared->getIdentifier() && !declared->isImplicit() &&
            (holdsFloats(elementOf(declared->getType())) || isSharedArray(*declared)))
            ids[declared] = VariableDescriber(body, text, model, *declared).describe();
    };
    llvm::for_each(body.definition().parameters(), describe);
    for (const clang::Stmt* node : body.nodes())
        if (const auto* statement = dyn_cast<clang::DeclStmt>(node))
            llvm::for_each(statement->decls(), describe);
}

void obstruct(Variable& variable, Location where, std::string reason) {
    if (!variable.obstacle)
        variable.obstacle = {std::move(where), std::move(reason)};
}

} // namespace leeway::parsing
