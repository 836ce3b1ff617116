#include "core/source/clang/holders.h"

#include "core/source/clang/body.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>

namespace leeway::parsing {

namespace {

namespace tok = clang::tok;

/// What is left of a type without its pointers, references and extents.
struct Innermost {
    clang::QualType element;
    bool isPointedAt = false;
};

Innermost innermostOf(clang::QualType type, const clang::ASTContext& context) {
    Innermost inner{context.getBaseElementType(type)};
    while (inner.element->isPointerOrReferenceType())
        inner = {context.getBaseElementType(inner.element->getPointeeType()), true};
    return inner;
}

clang::TypeLoc innermostOf(clang::TypeLoc written) {
    written = written.getUnqualifiedLoc();
    while (written.getAs<clang::ArrayTypeLoc>() || written.getAs<clang::PointerTypeLoc>() ||
           written.getAs<clang::LValueReferenceTypeLoc>() || written.getAs<clang::ParenTypeLoc>() ||
           written.getAs<clang::RValueReferenceTypeLoc>())
        written = written.getNextTypeLoc().getUnqualifiedLoc();
    return written;
}

/// Whether a typedef or a template's argument stands for more than the element.
bool hidesMore(clang::TypeLoc written) {
    const clang::TypeLoc inner = innermostOf(written);
    const clang::QualType type = inner.getType();
    return !inner.getAs<clang::AutoTypeLoc>() &&
           (type->isArrayType() || type->isPointerOrReferenceType() || type.hasQualifiers());
}

constexpr const char* hiddenPointee = "a typedef or a macro hides the type that a pointer to it points at";

} // namespace

std::optional<ScalarType> numberIn(clang::QualType element, const clang::ASTContext& context) {
    if (const auto* record = element->getAsCXXRecordDecl()) {
        record = record->getDefinition();
        const bool isVector = record && context.getSourceManager().isInSystemHeader(record->getLocation()) &&
                              record->isAggregate() && !record->field_empty() && record->getIdentifier() &&
                              record->field_begin()->getName() == "x" && !record->getName().starts_with("__");
        return isVector ? numberIn(record->field_begin()->getType(), context) : std::nullopt;
    }
    const auto* builtIn = element->getAs<clang::BuiltinType>();
    if (!builtIn || element->isBooleanType() || !(builtIn->isInteger() || builtIn->isFloatingPoint()))
        return std::nullopt;
    const char* kind = builtIn->isFloatingPoint() ? "f" : builtIn->isSignedInteger() ? "i" : "u";
    return scalarTypeNamed(kind + std::to_string(context.getTypeSize(element)));
}

const clang::FunctionDecl& patternOf(const clang::FunctionDecl& function) {
    const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
    const clang::FunctionDecl& written = pattern ? *pattern : function;
    return written.getDefinition() ? *written.getDefinition() : written;
}

std::optional<FunctionId> idOf(const clang::FunctionDecl& function, const SourceText& text, const SourceModel& model) {
    const clang::FunctionDecl& written = patternOf(function);
    if (!text.pointOf(written.getLocation()))
        return std::nullopt;
    const auto found = std::ranges::find(model.functions, text.locate(written.getLocation()), &Function::where);
    return found == model.functions.end() ? std::nullopt : std::optional<FunctionId>(found - model.functions.begin());
}

std::optional<HolderId> Holders::add(clang::SourceLocation key, clang::QualType type,
                                     std::optional<FunctionId> function, bool& isNew) {
    if (type->isDependentType() || type->containsErrors() || !m_text.pointOf(key))
        return std::nullopt;
    const Innermost inner = innermostOf(type, m_context);
    const std::optional<ScalarType> number = inner.isPointedAt ? numberIn(inner.element, m_context) : std::nullopt;
    if (!number)
        return std::nullopt;
    const auto [entry, isFirst] = m_ids.emplace(key, m_host.holders.size());
    const HolderId id = entry->second;
    isNew = isFirst;
    if (isNew)
        m_host.holders.push_back({.where = m_text.locate(key), .function = function, .number = *number});
    if ((*this)[id].number != *number)
        refuse(id, key, "a template that it passes through is also used with another type");
    if (inner.element.isVolatileQualified())
        refuse(id, key, "it is reached through a pointer to volatile");
    return id;
}

void Holders::spell(HolderId id, clang::TypeLoc written, clang::SourceLocation where) {
    const clang::TypeLoc inner = innermostOf(written);
    if (inner.getAs<clang::AutoTypeLoc>())
        return;
    if (const auto span = m_text.spanOf(inner.getSourceRange()); span && !hidesMore(written))
        addOnce((*this)[id].types, *span);
    else
        refuse(id, where, hiddenPointee);
}

bool Holders::isOnThisSide(const clang::FunctionDecl& function) const {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
    return patternOf(function).hasBody() && !function.isImplicit() && !(method && method->getParent()->isLambda()) &&
           idOf(function, m_text, m_model).has_value() == m_function.has_value() &&
           (m_function || !(function.hasAttr<clang::CUDAGlobalAttr>() || function.hasAttr<clang::CUDADeviceAttr>()));
}

void Holders::checkSignature(HolderId id, const clang::FunctionDecl& function) {
    const clang::FunctionDecl& written = patternOf(function);
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&written);
    if ((method && method->isVirtual()) || written.isFunctionTemplateSpecialization())
        refuse(id, written.getLocation(), "it is given to a function whose signature must match another's");
    const bool isInHeader = llvm::any_of(written.redecls(), [&](const clang::FunctionDecl* one) {
        return m_text.locate(one->getLocation()).file != m_model.files.front().name;
    });
    if (isOnHost() && written.isExternallyVisible() && (written.isExternC() || isInHeader))
        refuse(id, written.getLocation(), "other files may call '" + written.getNameAsString() + "'");
}

void Holders::describe(HolderId id, const clang::VarDecl& variable) {
    (*this)[id].name = variable.getNameAsString();
    const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
    if (const auto scope = function ? m_text.coverOf(patternOf(*function).getSourceRange()) : std::nullopt)
        m_scopes[id] = *scope;
    if (variable.hasGlobalStorage() && (variable.isExternallyVisible() || variable.getPreviousDecl()))
        refuse(id, variable.getLocation(), "other files may use '" + variable.getNameAsString() + "'");
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
    if (!parameter)
        return spell(id, variable.getTypeSourceInfo()->getTypeLoc(), variable.getLocation());
    const unsigned position = parameter->getFunctionScopeIndex();
    (*this)[id].parameter = position;
    checkSignature(id, *function);
    for (const clang::FunctionDecl* declaration : patternOf(*function).redecls()) {
        const clang::ParmVarDecl* written = declaration->getParamDecl(position);
        if (written->getTypeSourceInfo())
            spell(id, written->getTypeSourceInfo()->getTypeLoc(), written->getLocation());
    }
}

std::optional<HolderId> Holders::of(const clang::VarDecl& variable) {
    const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(variable.getParentFunctionOrMethod());
    const bool isInDeviceMemory =
        variable.hasAttr<clang::CUDADeviceAttr>() || variable.hasAttr<clang::CUDAConstantAttr>();
    if (!variable.getTypeSourceInfo() || variable.isImplicit() || variable.isInvalidDecl() ||
        variable.isInitCapture() || variable.isStaticDataMember() ||
        (variable.hasGlobalStorage() && (isInDeviceMemory || !isOnHost())))
        return std::nullopt;
    clang::SourceLocation key = variable.getCanonicalDecl()->getLocation();
    if (const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable)) {
        if (!function || !isOnThisSide(*function) || patternOf(*function).getNumParams() != function->getNumParams() ||
            llvm::any_of(patternOf(*function).parameters(), [](const auto* one) { return one->isParameterPack(); }))
            return std::nullopt;
        key = patternOf(*function).getParamDecl(parameter->getFunctionScopeIndex())->getLocation();
    }
    bool isNew = false;
    const bool isParameter = isa<clang::ParmVarDecl>(variable);
    const auto id = add(key, variable.getType(), isParameter ? idOf(*function, m_text, m_model) : m_function, isNew);
    if (id && isNew)
        describe(*id, variable);
    if (id && hidesMore(variable.getTypeSourceInfo()->getTypeLoc()))
        refuse(*id, key, hiddenPointee);
    return id;
}

std::optional<HolderId> Holders::of(const clang::ExplicitCastExpr& conversion) {
    bool isNew = false;
    const clang::TypeLoc written = conversion.getTypeInfoAsWritten()->getTypeLoc();
    const auto id = add(written.getBeginLoc(), conversion.getTypeAsWritten(), m_function, isNew);
    if (id)
        spell(*id, written, conversion.getBeginLoc());
    return id;
}

std::optional<HolderId> Holders::resultOf(const clang::FunctionDecl& function) {
    if (!function.getReturnType()->isPointerOrReferenceType() || !isOnThisSide(function))
        return std::nullopt;
    bool isNew = false;
    const clang::FunctionDecl& written = patternOf(function);
    const auto id = add(written.getLocation(), function.getReturnType(), idOf(function, m_text, m_model), isNew);
    if (!id || !isNew)
        return id;
    checkSignature(*id, function);
    for (const clang::FunctionDecl* declaration : written.redecls()) {
        if (const clang::FunctionTypeLoc type = declaration->getFunctionTypeLoc())
            spell(*id, type.getReturnLoc(), declaration->getLocation());
        else
            refuse(*id, declaration->getLocation(), hiddenPointee);
    }
    return id;
}

std::optional<HolderId> Holders::parameterOf(const clang::FunctionDecl& function, unsigned position) {
    const clang::FunctionDecl* definition = function.getDefinition();
    return definition && position < definition->getNumParams() ? of(*definition->getParamDecl(position)) : std::nullopt;
}

void Holders::addOrigins(const clang::Expr* value, Origins& origins) {
    const auto add = [&](std::optional<HolderId> id) {
        origins.hasOther |= !id;
        if (id)
            addOnce(origins.holders, *id);
    };
    const bool isPointer = value->getType()->isPointerType();
    value = value->IgnoreParenImpCasts();
    // Only a null pointer is made from a number without a cast.
    if (isPointer && value->getType()->isIntegerType())
        return;
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(value); name && isa<clang::VarDecl>(name->getDecl()))
        return add(of(*llvm::cast<clang::VarDecl>(name->getDecl())));
    if (const auto* conversion = dyn_cast<clang::ExplicitCastExpr>(value))
        return add(of(*conversion));
    if (const auto* call = dyn_cast<clang::CallExpr>(value); call && call->getDirectCallee())
        return add(resultOf(*call->getDirectCallee()));
    if (const auto* given = dyn_cast<clang::CXXDefaultArgExpr>(value))
        return addOrigins(given->getExpr(), origins);
    if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(value))
        return addOrigins(subscript->getBase(), origins);
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(value);
        unary && (unary->isGLValue() || unary->getType()->isPointerType()))
        return addOrigins(unary->getSubExpr(), origins);
    if (const auto* member = dyn_cast<clang::MemberExpr>(value); member && numberIn(member->getType(), m_context))
        return addOrigins(member->getBase(), origins);
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(value);
        binary && (binary->isGLValue() || binary->getType()->isPointerType())) {
        const bool isRight =
            binary->isCommaOp() || (binary->isAdditiveOp() && binary->getLHS()->getType()->isIntegerType());
        return addOrigins(isRight ? binary->getRHS() : binary->getLHS(), origins);
    }
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value)) {
        addOrigins(choice->getTrueExpr(), origins);
        return addOrigins(choice->getFalseExpr(), origins);
    }
    if (const auto* list = dyn_cast<clang::InitListExpr>(value))
        for (const clang::Expr* item : list->inits())
            addOrigins(item, origins);
    else
        origins.hasOther |= !isa<clang::ImplicitValueInitExpr, clang::CXXNullPtrLiteralExpr>(value);
}

Holders::Origins Holders::originsOf(const clang::Expr* value) {
    Origins origins;
    addOrigins(value, origins);
    return origins;
}

void Holders::refuse(HolderId id, clang::SourceLocation where, std::string reason) {
    if (!(*this)[id].obstacle)
        (*this)[id].obstacle = {m_text.locate(where), std::move(reason)};
}

void Holders::join(HolderId id, const clang::Expr* value) {
    tie(id, value);
    for (const HolderId giver : originsOf(value).holders)
        addOnce((*this)[id].givenBy, giver);
}

void Holders::tie(HolderId id, const clang::Expr* value) {
    const Origins origins = originsOf(value);
    if (origins.hasOther)
        refuse(id, value->getExprLoc(), "a pointer to it is mixed with one that cannot be followed to a buffer");
    for (const HolderId other : origins.holders) {
        if ((*this)[id].number != (*this)[other].number) {
            for (const HolderId one : {id, other})
                refuse(one, value->getExprLoc(), "a pointer to it is cast to another type");
        } else if (id != other) {
            addOnce((*this)[id].tiedTo, other);
            addOnce((*this)[other].tiedTo, id);
        }
    }
}

void Holders::share(HolderId id, const clang::VarDecl& variable, llvm::ArrayRef<const clang::Decl*> declared) {
    if ((*this)[id].types.empty() || (*this)[id].obstacle)
        return;
    const Span type = (*this)[id].types.front();
    (*this)[id].types.clear();
    const auto whole = m_text.spanOf({declared.front()->getBeginLoc(), declared.back()->getEndLoc()});
    const auto giveUp = [&] {
        refuse(id, variable.getLocation(), "a pointer to it shares a declaration that cannot be split");
    };
    if (!whole || m_text.holdsDirective(*whole) || !llvm::all_of(declared, [](const auto* one) {
            return isa<clang::VarDecl>(one) && one->getLocation().isFileID();
        }))
        return giveUp();

    Declaration declaration{.whole = *whole, .type = type};
    const SourceText::Token* first = m_text.tokenAfter(type);
    while (first->kind == tok::raw_identifier && first->span.start() < *m_text.pointOf(declared.front()->getLocation()))
        first = m_text.tokenAfter(first->span);
    declaration.specifiers = {type.file, whole->begin, m_text.tokenBefore(first->span)->span.end};
    declaration.declarators.push_back({.begin = first->span.begin});
    for (const clang::Decl* previous : declared.drop_back()) {
        const auto* comma = m_text.tokenAfter(m_text.coverOf(previous->getSourceRange()).value_or(*whole));
        if (!comma || comma->kind != tok::comma)
            return giveUp();
        declaration.declarators.push_back({.comma = comma->span, .begin = m_text.tokenAfter(comma->span)->span.begin});
    }
    auto& all = m_host.declarations;
    const auto index = static_cast<DeclarationId>(std::ranges::find(all, type, &Declaration::type) - all.begin());
    if (index == all.size())
        all.push_back(std::move(declaration));
    (*this)[id].declarator = {index, static_cast<std::uint32_t>(llvm::find(declared, &variable) - declared.begin())};
}

std::optional<Span> Holders::scopeOf(HolderId id) const {
    const auto found = m_scopes.find(id);
    return found == m_scopes.end() ? std::nullopt : std::optional(found->second);
}

} // namespace leeway::parsing
