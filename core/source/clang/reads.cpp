#include "core/source/clang/reads.h"

#include "core/source/clang/loans.h"
#include "core/source/clang/parameters.h"

#include <clang/AST/ExprCXX.h>

#include <set>

namespace leeway::parsing {

namespace {

/// Cooperative groups take the values to reduce, scan or shuffle as `T&&`, and leave them as they are.
bool onlyReads(const clang::ParmVarDecl& parameter, const clang::Expr* argument) {
    const clang::QualType written = writtenTypeOf(parameter);
    if (!written->isRValueReferenceType())
        return written.getNonReferenceType().isConstQualified();
    return argument->getType().isConstQualified() || cast<clang::FunctionDecl>(parameter.getDeclContext())
                                                         ->getQualifiedNameAsString()
                                                         .starts_with("cooperative_groups::");
}

/// The user's own definition of what is called, or null.
const clang::FunctionDecl* helperCalledBy(const clang::Stmt* node) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const auto* made = dyn_cast<clang::CXXConstructExpr>(node);
    const clang::FunctionDecl* callee = call ? call->getDirectCallee() : made ? made->getConstructor() : nullptr;
    return callee && !isFromLibrary(*callee) && !callee->isTrivial() && callee->getBody() ? callee->getDefinition()
                                                                                          : nullptr;
}

/// Whether memory may change during a call other than through its arguments.
bool letsMemoryChange(const clang::FunctionDecl* helper, std::set<const clang::FunctionDecl*>& seen) {
    if (!helper || !seen.insert(helper).second)
        return false;
    const Body body(*helper, 0);
    return llvm::any_of(body.accesses(),
                        [](const Access& access) {
                            return access.changes() &&
                                   (!access.variable->hasLocalStorage() ||
                                    (access.indirect && access.variable->getType()->isRecordType()));
                        }) ||
           llvm::any_of(body.nodes(), [&](const clang::Stmt* node) {
               return isBarrier(node) || libraryCallee(node) == "__syncwarp" ||
                      letsMemoryChange(helperCalledBy(node), seen);
           });
}

/// Whether a place that a call takes by reference may change before the callee has read it.
bool mayChangeDuring(const clang::Stmt* call, const Access& use, const Body& body) {
    const bool isPrivate = use.variable->hasLocalStorage() && !use.variable->getType()->isPointerOrReferenceType() &&
                           !hasLastingAlias(body, use.variable);
    std::set<const clang::FunctionDecl*> seen;
    if (!isPrivate && letsMemoryChange(helperCalledBy(call), seen))
        return true;
    return llvm::any_of(body.accesses(), [&](const Access& other) {
        return other.name != use.name && other.kind == Access::Kind::Escape && body.isInside(other.name, call) &&
               (other.variable == use.variable || (other.indirect && !isPrivate));
    });
}

} // namespace

bool keepsToItsValue(const Body& body, const clang::VarDecl* reference) {
    // A recursive helper is taken at its word while it is being checked.
    thread_local std::set<const clang::VarDecl*> checking;
    if (!checking.insert(reference).second)
        return true;
    const bool keeps = llvm::all_of(body.accesses(), [&](const Access& use) {
        return use.variable != reference || use.kind == Access::Kind::Other || use.kind == Access::Kind::Write ||
               use.kind == Access::Kind::Update || use.place->getType()->isPointerType() ||
               isOnlyRead(body, use, use.place);
    });
    checking.erase(reference);
    return keeps;
}

bool takesAnyNumber(const Body& body, const clang::Stmt* loaded) {
    const clang::Stmt* user = body.userOf(loaded);
    while (isa_and_nonnull<clang::ImplicitCastExpr>(user))
        user = body.userOf(user);
    if (const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user))
        return !binary->isCommaOp();
    if (const auto* conversion = dyn_cast_or_null<clang::ExplicitCastExpr>(user))
        return conversion->getType()->isArithmeticType();
    if (const auto* statement = dyn_cast_or_null<clang::DeclStmt>(user))
        return llvm::none_of(statement->decls(), [](const clang::Decl* declaration) {
            const auto* declared = dyn_cast<clang::VarDecl>(declaration);
            return !declared || declared->getType()->getContainedAutoType();
        });
    // The single-precision maths functions and the vector makers have no overloads.
    const llvm::StringRef callee = libraryCallee(user);
    if (callee.ends_with("f") || callee.starts_with("make_float")) {
        const clang::FunctionDecl* function = cast<clang::CallExpr>(user)->getDirectCallee();
        return !function->isVariadic() && !function->isTemplateInstantiation() && !callee.ends_with("modf");
    }
    return isa_and_nonnull<clang::UnaryOperator, clang::IfStmt>(user);
}

bool isOnlyRead(const Body& body, const Access& use, const clang::Expr* place) {
    if (place->getType()->isArrayType())
        return false;
    const clang::Stmt* user = body.userOf(place);
    while (isa_and_nonnull<clang::ConditionalOperator>(user) || isCast(user, clang::CK_NoOp)) {
        place = cast<clang::Expr>(user);
        user = body.userOf(place);
    }
    const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(user);
    if (isCast(user, clang::CK_LValueToRValue) || (made && made->getConstructor()->isTrivial()))
        return true;
    if (const auto* member = dyn_cast_or_null<clang::MemberExpr>(user)) {
        if (!isa<clang::CXXMethodDecl>(member->getMemberDecl()))
            return !isa<clang::FieldDecl>(member->getMemberDecl());
        user = body.userOf(member);
    }
    if (!isa_and_nonnull<clang::CallExpr, clang::CXXConstructExpr>(user))
        return false;
    const clang::ParmVarDecl* parameter = parameterFor(user, place, body);
    if (parameter ? !onlyReads(*parameter, place) : !place->getType().isConstQualified())
        return false;
    const clang::FunctionDecl* helper = helperCalledBy(user);
    return endsWithExpression(body, place) && !mayChangeDuring(user, use, body) &&
           (!helper || !parameter || keepsToItsValue(Body(*helper, 0), parameter));
}

} // namespace leeway::parsing
