#include "core/source/clang/leniency.h"

#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

namespace leeway::parsing {

namespace {

void fold(clang::Decl& declaration) {
    auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration);
    if (!variable || llvm::isa<clang::ParmVarDecl>(variable) || variable->isConstexpr())
        return;
    const clang::QualType type = variable->getType();
    const clang::Expr* value = variable->getInit();
    if (type.isConstQualified() && type->isRealFloatingType() && value && !value->isValueDependent() &&
        value->isEvaluatable(variable->getASTContext())) {
        variable->setConstexpr(true);
        variable->ensureEvaluatedStmt()->HasConstantInitialization = true;
    }
}

} // namespace

void foldConstFloatsInScope(clang::Sema& sema) {
    sema.getPreprocessor().setTokenWatcher([&sema](const clang::Token& token) {
        if (token.isNot(clang::tok::identifier))
            return;
        for (clang::NamedDecl* declaration : sema.IdResolver.decls(token.getIdentifierInfo()))
            fold(*declaration);
    });
}

void foldConstFloatsIn(clang::Decl& declaration) {
    fold(declaration);
    if (llvm::isa<clang::NamespaceDecl>(declaration))
        for (clang::Decl* inner : llvm::cast<clang::DeclContext>(declaration).decls())
            foldConstFloatsIn(*inner);
}

} // namespace leeway::parsing
