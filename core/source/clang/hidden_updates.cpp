#include "core/source/clang/hidden_updates.h"

#include "core/source/clang/dependence.h"

#include <clang/AST/ExprCXX.h>

#include <set>

namespace leeway::parsing {

namespace {

bool mentions(const clang::Stmt* node, const std::string& place, const Body& body) {
    const auto* value = llvm::dyn_cast_or_null<clang::Expr>(node);
    return value && ((value->isGLValue() && body.spell(value) == place) ||
                     llvm::any_of(value->children(), [&](const auto* part) { return mentions(part, place, body); }));
}

/// The place to which a node gives a value that depends on its old one, or null.
const clang::Expr* placeUpdatedBy(const clang::Stmt* node, const Body& body) {
    if (const auto* step = dyn_cast<clang::UnaryOperator>(node); step && step->isIncrementDecrementOp())
        return step->getSubExpr();
    if (const auto* assignment = dyn_cast<clang::BinaryOperator>(node); assignment && assignment->isAssignmentOp())
        if (assignment->isCompoundAssignmentOp() ||
            mentions(assignment->getRHS(), body.spell(assignment->getLHS()), body))
            return assignment->getLHS();
    return libraryCallee(node).starts_with("atomic") && llvm::cast<clang::CallExpr>(node)->getNumArgs() > 0
               ? llvm::cast<clang::CallExpr>(node)->getArg(0)
               : nullptr;
}

/// The access that changes a place, or null.
const Access* changeOf(const clang::Expr* place, const Body& body) {
    const auto found = std::ranges::find_if(
        body.accesses(), [&](const Access& access) { return access.changes() && body.isInside(access.place, place); });
    return found == body.accesses().end() ? nullptr : &*found;
}

/// A caller sees what is done through a pointer or a reference that it passes, but not through one inside a struct.
bool isSeenByCaller(const Access& access) {
    return access.variable->hasLocalStorage() && !access.name->refersToEnclosingVariableOrCapture() &&
           !(access.indirect && access.variable->getType()->isRecordType());
}

bool callsUpdater(const clang::Stmt* node, std::set<const clang::FunctionDecl*>& seen) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const clang::FunctionDecl* callee =
        call && call->getDirectCallee() ? call->getDirectCallee()->getDefinition() : nullptr;
    if (!callee || !callee->getBody() || !seen.insert(callee).second || isFromLibrary(*callee))
        return false;
    const Body body(*callee, 0);
    return std::ranges::any_of(body.nodes(), [&](const clang::Stmt* inner) {
        const clang::Expr* place = placeUpdatedBy(inner, body);
        const Access* change = place ? changeOf(place, body) : nullptr;
        return (place && !(change && isSeenByCaller(*change))) || callsUpdater(inner, seen);
    });
}

} // namespace

const clang::Expr* findHiddenUpdate(const Body& body, const clang::Stmt* loop) {
    std::set<const clang::FunctionDecl*> seen;
    for (const clang::Stmt* node : body.nodes()) {
        if (!body.isInside(node, partsOf(loop).body))
            continue;
        const clang::Expr* place = placeUpdatedBy(node, body);
        if (place && !changeOf(place, body) &&
            addressDependence(body, loop, {.place = place, .indirect = true}) != Dependence::Counter)
            return place;
        if (callsUpdater(node, seen))
            return llvm::cast<clang::Expr>(node);
    }
    return nullptr;
}

} // namespace leeway::parsing
