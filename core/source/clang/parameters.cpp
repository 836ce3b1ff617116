#include "core/source/clang/parameters.h"

#include "core/source/clang/declarators.h"
#include "core/source/clang/value_types.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>

namespace leeway::parsing {

namespace {

const clang::FunctionDecl& declaredPatternOf(const clang::FunctionDecl* function) {
    const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern(false);
    return pattern ? *pattern : *function;
}

bool canBecomeTemplate(const clang::FunctionDecl& written) {
    if (isa<clang::CXXMethodDecl>(written) || !written.getIdentifier() || written.isExternC() || written.isVariadic() ||
        written.hasAttr<clang::CUDAGlobalAttr>() || written.isFunctionTemplateSpecialization() ||
        llvm::any_of(written.parameters(), std::mem_fn(&clang::ParmVarDecl::isParameterPack)))
        return false;
    const clang::FunctionTemplateDecl* generic = written.getDescribedFunctionTemplate();
    return !generic || llvm::all_of(generic->specializations(), [](const clang::FunctionDecl* instance) {
        return instance->getTemplateSpecializationKind() <= clang::TSK_ImplicitInstantiation;
    });
}

/// The template parameter that is the type of a parameter's elements, or null.
const clang::TemplateTypeParmType* typeParameterOf(const clang::ParmVarDecl& parameter) {
    return elementOf(writtenTypeOf(parameter))->getAs<clang::TemplateTypeParmType>();
}

bool deduces(const clang::ParmVarDecl& parameter, const clang::Expr* argument) {
    const clang::QualType given = elementOf(argument->IgnoreParenImpCasts()->getType());
    return !isa<clang::CXXDefaultArgExpr>(argument) &&
           given->getCanonicalTypeUnqualified() == elementOf(parameter.getType())->getCanonicalTypeUnqualified();
}

} // namespace

std::optional<std::string> describeAliasParameter(const Body& body, const clang::ParmVarDecl& declared,
                                                  const SourceText& text, Variable& variable) {
    constexpr const char* refusal = "its function cannot be made a template";
    const clang::FunctionDecl& written = declaredPatternOf(&body.definition());
    if (!canBecomeTemplate(written))
        return refusal;
    if (llvm::any_of(body.accesses(), [](const Access& access) {
            return access.variable->isStaticLocal() && !access.variable->isConstexpr();
        }))
        return "its function has a shared or static variable, of which each instance of a template would have its own";
    for (const clang::FunctionDecl* declaration : written.redecls()) {
        const clang::ParmVarDecl& parameter = *declaration->getParamDecl(declared.getFunctionScopeIndex());
        const auto spelled = spelledTypeOf(parameter, text);
        if (!spelled || spelled->isAuto || !declaration->getLocation().isFileID() ||
            declaration->getLexicalDeclContext() != declaration->getDeclContext() || declaration->isLocalExternDecl() ||
            (declaration->isTemplated() && !templateParametersOf(*declaration, text)) ||
            (declaration != written.getFirstDecl() &&
             llvm::any_of(declaration->parameters(), [](const clang::ParmVarDecl* other) {
                 return other->hasDefaultArg() && !other->hasInheritedDefaultArg();
             })))
            return refusal;
        variable.alias->parameterTypes.push_back(spelled->type);
    }
    if (!elementOf(writtenTypeOf(declared))->isDependentType())
        return std::nullopt;
    const clang::TemplateTypeParmType* type = typeParameterOf(declared);
    if (!type || !type->getDecl() || type->getDecl()->hasDefaultArgument() || variable.alias->parameterTypes.size() > 1)
        return refusal;
    variable.alias->templateParameter = text.spanOf(type->getDecl()->getSourceRange());
    return variable.alias->templateParameter ? std::nullopt : std::optional<std::string>(refusal);
}

void checkCall(const Body& body, const clang::Stmt* node, const SourceText& text, SourceModel& model) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    const auto* named = name ? dyn_cast<clang::FunctionDecl>(name->getDecl()) : nullptr;
    if (!named || !named->getDefinition() || isa<clang::CXXMethodDecl>(named))
        return;
    const clang::Stmt* decay = body.userOf(name);
    const auto* call = dyn_cast_or_null<clang::CallExpr>(decay ? body.userOf(decay) : nullptr);
    const Location where = text.locate(name->getLocation());
    for (const clang::ParmVarDecl* parameter : named->getDefinition()->parameters()) {
        const auto found = std::ranges::find(model.variables, text.locate(parameter->getLocation()), &Variable::where);
        if (found == model.variables.end() || !found->alias || found->obstacle)
            continue;
        Variable& variable = *found;
        if (!call || call->getCallee() != decay) {
            obstruct(variable, where, "the address of its function is taken");
        } else if (!deduces(*parameter, call->getArg(parameter->getFunctionScopeIndex()))) {
            obstruct(variable, where, "a call gives it a null pointer or another type");
        } else if (variable.alias->templateParameter) {
            const bool namesIt = name->getNumTemplateArgs() > 0;
            if ((namesIt && name->getNumTemplateArgs() <= typeParameterOf(*parameter)->getIndex()) ||
                variable.alias->callsNameIt.value_or(namesIt) != namesIt)
                obstruct(variable, where, "the calls to its function give some template arguments and not others");
            variable.alias->callsNameIt = namesIt;
        }
    }
}

const clang::ParmVarDecl* parameterFor(const clang::Stmt* call, const clang::Stmt* argument, const Body& body) {
    const clang::FunctionDecl* callee = nullptr;
    llvm::ArrayRef<const clang::Expr*> arguments;
    if (const auto* plain = dyn_cast_or_null<clang::CallExpr>(call)) {
        callee = plain->getDirectCallee();
        arguments = {plain->getArgs(), plain->getNumArgs()};
        if (isa<clang::CXXOperatorCallExpr>(plain) && llvm::isa_and_nonnull<clang::CXXMethodDecl>(callee))
            arguments = arguments.drop_front();
    } else if (const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(call)) {
        callee = made->getConstructor();
        arguments = {made->getArgs(), made->getNumArgs()};
    }
    if (!callee)
        return nullptr;
    callee = callee->getDefinition() ? callee->getDefinition() : callee;
    for (unsigned i = 0; i < std::min<std::size_t>(arguments.size(), callee->getNumParams()); ++i)
        if (body.isInside(argument, arguments[i]))
            return callee->getParamDecl(i);
    return nullptr;
}

clang::QualType writtenTypeOf(const clang::ParmVarDecl& parameter) {
    const clang::FunctionDecl& written = declaredPatternOf(cast<clang::FunctionDecl>(parameter.getDeclContext()));
    const unsigned index = std::min(parameter.getFunctionScopeIndex(), written.getNumParams() - 1);
    return written.getParamDecl(index)->getType().getNonPackExpansionType();
}

std::optional<Span> templateParametersOf(const clang::FunctionDecl& declaration, const SourceText& text) {
    const clang::FunctionTemplateDecl* generic = declaration.getDescribedFunctionTemplate();
    const clang::TemplateParameterList* list = generic ? generic->getTemplateParameters() : nullptr;
    if (!list || !list->getLAngleLoc().isFileID() || !list->getRAngleLoc().isFileID())
        return std::nullopt;
    const auto open = text.pointOf(list->getLAngleLoc());
    const auto close = text.pointOf(list->getRAngleLoc());
    return open && close ? std::optional(Span{open->file, open->begin + 1, close->begin}) : std::nullopt;
}

} // namespace leeway::parsing
