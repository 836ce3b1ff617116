#include "core/source/clang/loans.h"

#include "core/source/clang/value_types.h"

#include <clang/AST/ExprCXX.h>

#include <set>

namespace leeway::parsing {

namespace {

/// A library is trusted to keep no address that a call gives it. The user's code must store none at all.
bool mayStoreAddress(const clang::FunctionDecl* function, std::set<const clang::FunctionDecl*>& seen) {
    if (function && (isFromLibrary(*function) || function->isTrivial() || !seen.insert(function).second))
        return false;
    if (!function || !function->getBody())
        return true;
    const Body body(*function->getDefinition(), 0);
    return llvm::any_of(body.nodes(), [&](const clang::Stmt* node) {
        const auto* binary = dyn_cast<clang::BinaryOperator>(node);
        const auto* call = dyn_cast<clang::CallExpr>(node);
        const auto* assignment = dyn_cast<clang::CXXOperatorCallExpr>(node);
        if ((binary && binary->getOpcode() == clang::BO_Assign) || (assignment && assignment->isAssignmentOp()))
            if (holdsAddresses(cast<clang::Expr>(node)->getType()))
                return true;
        return isCast(node, clang::CK_PointerToIntegral) || (call && mayStoreAddress(call->getDirectCallee(), seen));
    });
}

const clang::Stmt* fullExpressionOf(const clang::Stmt* node, const Body& body) {
    while (isa_and_nonnull<clang::Expr>(body.parentOf(node)))
        node = body.parentOf(node);
    return node;
}

/// Whether another mention is evaluated before anything is done to the loan.
bool comesFirst(const Body& body, const clang::Stmt* other, const clang::Stmt* loan) {
    const clang::Stmt* common = loan;
    bool isCalled = false;
    for (; !body.isInside(other, common); common = body.parentOf(common))
        isCalled |= isa<clang::CallExpr, clang::CompoundAssignOperator>(common) ||
                    (isa<clang::BinaryOperator>(common) && cast<clang::BinaryOperator>(common)->isAssignmentOp());
    const auto* assignment = dyn_cast<clang::BinaryOperator>(common);
    if (assignment && assignment->isAssignmentOp())
        return body.isInside(other, assignment->getRHS());
    return !isCalled && isa<clang::CallExpr, clang::ArraySubscriptExpr>(common);
}

} // namespace

bool hasLastingAlias(const Body& body, const clang::VarDecl* variable) {
    return llvm::any_of(body.accesses(), [&](const Access& access) {
        return access.variable == variable &&
               (access.name->refersToEnclosingVariableOrCapture() || !endsWithExpression(body, access.name));
    });
}

bool endsWithExpression(const Body& body, const clang::Expr* place) {
    if (!body.isValueUsed(place) || (place->isPRValue() && !holdsAddresses(place->getType())))
        return true;
    const auto* user = dyn_cast_or_null<clang::Expr>(body.userOf(place));
    if (!user || isCast(user, clang::CK_PointerToIntegral))
        return false;
    if (isCast(user, clang::CK_LValueToRValue))
        return true;
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(user))
        return made->getConstructor()->isTrivial() || !holdsAddresses(made->getType());
    if (const auto* member = dyn_cast<clang::MemberExpr>(user);
        member && isa<clang::CXXMethodDecl>(member->getMemberDecl()))
        user = cast<clang::Expr>(body.userOf(member));
    if (const auto* call = dyn_cast<clang::CallExpr>(user)) {
        std::set<const clang::FunctionDecl*> seen;
        const clang::FunctionDecl* callee = call->getDirectCallee();
        if (callee && callee->isTrivial() && !body.isInside(place, call->getArg(0)))
            return true;
        return !mayStoreAddress(callee, seen) && endsWithExpression(body, call);
    }
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(user))
        return (!binary->isAssignmentOp() || body.isInside(place, binary->getLHS())) &&
               endsWithExpression(body, binary);
    return isa<clang::CastExpr, clang::UnaryOperator, clang::ArraySubscriptExpr, clang::MemberExpr,
               clang::ConditionalOperator, clang::UnaryExprOrTypeTraitExpr, clang::MaterializeTemporaryExpr>(user) &&
           endsWithExpression(body, user);
}

bool canLend(const Body& body, const Access& use) {
    if (!use.name->getLocation().isFileID() || !use.operation || use.variable->getType()->isPointerOrReferenceType())
        return false;
    if (isa<clang::UnaryExprOrTypeTraitExpr>(use.operation))
        return !isDynamicShared(*use.variable);
    if (!use.variable->hasLocalStorage() || !endsWithExpression(body, use.name))
        return false;
    const clang::Stmt* whole = fullExpressionOf(use.name, body);
    return llvm::all_of(body.accesses(), [&](const Access& other) {
        if (other.variable != use.variable)
            return true;
        if (other.name->refersToEnclosingVariableOrCapture())
            return false;
        if (other.name == use.name || !body.isInside(other.name, whole))
            return true;
        return !other.changes() && comesFirst(body, other.name, use.name);
    });
}

} // namespace leeway::parsing
