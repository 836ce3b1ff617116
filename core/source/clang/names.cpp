#include "core/source/clang/names.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

namespace leeway::parsing {

namespace {

using llvm::dyn_cast_or_null;

/// One of the appended functions, or null if an error before it has swallowed it.
const clang::FunctionDecl* appended(clang::ASTContext& context, const std::string& stem, std::size_t index) {
    const auto found = context.getTranslationUnitDecl()->lookup(&context.Idents.get(stem + std::to_string(index)));
    return found.empty() ? nullptr : found.front()->getAsFunction();
}

/// The name in the last branch of such a function.
const clang::Stmt* nameIn(const clang::FunctionDecl* function) {
    const clang::Stmt* node = function ? function->getBody() : nullptr;
    while (node && !llvm::isa<clang::DeclRefExpr, clang::OverloadExpr, clang::RecoveryExpr>(node)) {
        const clang::Stmt* last = nullptr;
        for (const clang::Stmt* child : node->children())
            last = child;
        node = last;
    }
    return node;
}

bool fits(const clang::ValueDecl* found, bool isKernel) {
    if (!found || found->isInvalidDecl())
        return false;
    return isKernel ? found->hasAttr<clang::CUDAGlobalAttr>() && found->hasBody()
                    : found->hasAttr<clang::CUDAConstantAttr>() || found->hasAttr<clang::CUDADeviceAttr>();
}

} // namespace

std::string usesOf(std::span<const NameUse> names) {
    std::string text = "\n\n";
    for (std::size_t i = 0; i < names.size(); ++i) {
        const std::string number = std::to_string(i);
        text += "void leewayUse" + number + "() { auto* leewayUse = &" + names[i].name + "; }\n";
        // In a call that depends on a template's argument, a name stays the set of its overloads.
        text += "template <class Leeway> void leewayOverloads" + number + "(Leeway leewayUse) { leewayUse(&" +
                names[i].name + "); }\n";
    }
    return text;
}

FoundName lookUpName(clang::ASTContext& context, std::size_t index, bool isKernel) {
    const clang::FunctionDecl* use = appended(context, "leewayUse", index);
    if (const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(nameIn(use)); name && fits(name->getDecl(), isKernel))
        return {name->getDecl(), use};

    // A host function that launches a kernel often has the same name.
    const auto* overloads = dyn_cast_or_null<clang::OverloadExpr>(nameIn(appended(context, "leewayOverloads", index)));
    if (!overloads || !isKernel || overloads->hasExplicitTemplateArgs())
        return {};
    std::vector<const clang::ValueDecl*> kernels;
    for (const clang::NamedDecl* candidate : overloads->decls())
        if (const auto* function = dyn_cast_or_null<clang::FunctionDecl>(candidate->getUnderlyingDecl());
            fits(function, true))
            kernels.push_back(function);
    return {kernels.size() == 1 ? kernels.front() : nullptr};
}

} // namespace leeway::parsing
