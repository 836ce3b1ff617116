#include "core/source/clang/dependence.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include <set>

namespace leeway::parsing {

namespace {

using Variables = std::set<const clang::VarDecl*>;

bool isChangedIn(const Body& body, const clang::VarDecl* variable, const clang::Stmt* scope, bool alsoIndirectly) {
    return std::ranges::any_of(body.accesses(), [&](const Access& access) {
        return access.variable == variable && access.changes() && (alsoIndirectly || !access.indirect) &&
               body.isInside(access.name, scope);
    });
}

/// Library calls whose result depends on their arguments alone, or on the launch's shape.
bool isPlainCall(const clang::Stmt* node) {
    static const std::set<llvm::StringRef> plain{"min",         "max",     "abs",  "ceil", "floor",   "round",
                                                 "sqrt",        "fmin",    "fmax", "fabs", "log2",    "size",
                                                 "num_threads", "__mul24", "umin", "umax", "__umul24"};
    return plain.contains(libraryCallee(node).rtrim('f'));
}

class DependenceFinder {
public:
    DependenceFinder(const Body& body, const clang::Stmt* loop) : m_body(body), m_parts(partsOf(loop)) {}

    Dependence ofAddress(const clang::Stmt* place) {
        Dependence found = Dependence::None;
        for (const clang::Stmt* child : place->children())
            found = std::max(found, ofValue(child));
        return found;
    }

    Dependence ofValue(const clang::Stmt* node) {
        if (!node)
            return Dependence::None;
        if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
            return ofVariable(variableOf(name));
        const Dependence inner = ofAddress(node);
        return inner != Dependence::None && scrambles(node) ? Dependence::Irregular : inner;
    }

private:
    /// Loads, calls and operators that can map two values of a counter to one.
    static bool scrambles(const clang::Stmt* node) {
        if (const auto* binary = dyn_cast<clang::BinaryOperator>(node))
            return !binary->isAdditiveOp() && binary->getOpcode() != clang::BO_Mul &&
                   binary->getOpcode() != clang::BO_Shl;
        if (isCast(node, clang::CK_LValueToRValue))
            return !variableOf(llvm::cast<clang::Expr>(node));
        return isa<clang::CallExpr, clang::ConditionalOperator>(node);
    }

    /// Whether a value is added to a variable, or made from its old one.
    [[nodiscard]] bool isStep(const clang::Expr* value, const clang::VarDecl* variable) const {
        return llvm::isa_and_nonnull<clang::CompoundAssignOperator>(m_body.parentOf(value)) ||
               std::ranges::any_of(m_body.accesses(), [&](const Access& access) {
                   return access.variable == variable && m_body.isInside(access.name, value);
               });
    }

    /// As in `while (left--)`.
    [[nodiscard]] bool isSteppedByTest(const clang::VarDecl* variable) const {
        return std::ranges::any_of(m_body.accesses(), [&](const Access& access) {
            return access.variable == variable && access.kind == Access::Kind::Update && !access.indirect &&
                   m_body.isInside(access.name, m_parts.condition);
        });
    }

    /// How the body moves a variable from outside it, if it only ever steps it: `p++`, `at = at + stride`.
    [[nodiscard]] Dependence ofSteps(const clang::VarDecl* variable) const {
        if (m_body.isInside(m_body.declarationOf(variable), m_parts.body))
            return Dependence::None;
        Dependence found = Dependence::None;
        for (const Access& access : m_body.accesses()) {
            if (access.variable != variable || access.indirect || !access.changes() ||
                !m_body.isInside(access.name, m_parts.body))
                continue;
            const auto* assignment = llvm::dyn_cast_or_null<clang::BinaryOperator>(access.operation);
            if (assignment && !isStep(assignment->getRHS(), variable))
                return Dependence::None;
            const bool wraps = assignment && llvm::is_contained({clang::BO_RemAssign, clang::BO_AndAssign,
                                                                 clang::BO_XorAssign, clang::BO_OrAssign},
                                                                assignment->getOpcode());
            found = std::max(found, wraps || access.kind == Access::Kind::Escape ? Dependence::Irregular
                                                                                 : Dependence::Counter);
        }
        return found;
    }

    Dependence ofVariable(const clang::VarDecl* variable) {
        if (!variable || !m_seen.insert(variable).second)
            return m_known[variable];
        Dependence found = Dependence::None;
        if (isChangedIn(m_body, variable, m_parts.increment, false) || isSteppedByTest(variable)) {
            found = Dependence::Counter;
        } else if (variable->isCXXForRangeDecl()) {
            found = Dependence::Irregular;
        } else if (!variable->getType()->isArrayType()) {
            found = m_known[variable] = ofSteps(variable);
            // A variable that is used for several things moves with the counter only if they all do.
            bool isReset = false;
            for (const clang::Expr* value : m_body.valuesOf(variable, m_parts.body)) {
                const Dependence own = ofValue(value);
                found = std::max(found, own);
                isReset |= own == Dependence::None && !isStep(value, variable);
            }
            if (isReset && found == Dependence::Counter)
                found = Dependence::Irregular;
        }
        return m_known[variable] = found;
    }

    const Body& m_body;
    LoopParts m_parts;
    Variables m_seen;
    std::map<const clang::VarDecl*, Dependence> m_known;
};

bool isUniform(const Body& body, const clang::Stmt* node, Variables& seen) {
    if (!node)
        return true;
    if (const auto* property = dyn_cast<clang::PseudoObjectExpr>(node)) {
        const auto* member = dyn_cast<clang::MSPropertyRefExpr>(property->getSyntacticForm());
        return !member || member->getBaseExpr()->getType().getAsString().find("threadIdx") == std::string::npos;
    }
    if (!libraryCallee(node).empty() && !isPlainCall(node))
        return false;
    const clang::VarDecl* variable = variableOf(dyn_cast<clang::DeclRefExpr>(node));
    const auto uniform = [&](const clang::Stmt* part) { return isUniform(body, part, seen); };
    if (variable && variable->hasLocalStorage() && !variable->getType()->isRecordType() && seen.insert(variable).second)
        return std::ranges::all_of(body.valuesOf(variable, body.definition().getBody()), uniform);
    return llvm::all_of(node->children(), uniform);
}

} // namespace

LoopParts partsOf(const clang::Stmt* loop) {
    if (const auto* counted = dyn_cast<clang::ForStmt>(loop))
        return {counted->getInit(), counted->getCond(), counted->getInc(), counted->getBody()};
    if (const auto* range = dyn_cast<clang::CXXForRangeStmt>(loop))
        return {range->getInit(), range->getCond(), range->getInc(), range->getBody()};
    if (const auto* plain = dyn_cast<clang::WhileStmt>(loop))
        return {.condition = plain->getCond(), .body = plain->getBody()};
    const auto* last = llvm::cast<clang::DoStmt>(loop);
    return {.condition = last->getCond(), .body = last->getBody()};
}

Dependence addressDependence(const Body& body, const clang::Stmt* loop, const Access& access) {
    if (!access.indirect && !access.subscripted)
        return Dependence::None;
    if (const auto* range = dyn_cast<clang::CXXForRangeStmt>(loop);
        range && access.variable == range->getLoopVariable() && !access.subscripted &&
        !access.variable->getType().getNonReferenceType()->isPointerType())
        return Dependence::Counter;
    DependenceFinder finder(body, loop);
    return access.place == access.name ? finder.ofValue(access.place) : finder.ofAddress(access.place);
}

bool isSteady(const Body& body, const clang::Stmt* expression, const clang::Stmt* loop) {
    if (!expression || isa<clang::PseudoObjectExpr>(expression)) // threadIdx.x and its relatives
        return true;
    const auto* binary = dyn_cast<clang::BinaryOperator>(expression);
    const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
    const auto* call = dyn_cast<clang::CallExpr>(expression);
    const auto* value = dyn_cast<clang::Expr>(expression);
    if (!value || value->getType().isVolatileQualified() || (binary && binary->isAssignmentOp()) ||
        (unary && unary->isIncrementDecrementOp()) || isa<clang::LambdaExpr>(value))
        return false;
    // What is done to the members of `this` is not followed.
    if (loop && isa<clang::CXXThisExpr>(value) && !value->getType()->getPointeeType().isConstQualified())
        return false;
    if (call && !isPlainCall(call) && !call->isEvaluatable(body.definition().getASTContext()))
        return false;
    if (const clang::VarDecl* variable = variableOf(dyn_cast<clang::DeclRefExpr>(value)); variable && loop) {
        const bool othersMayWrite = variable->isFileVarDecl() && !variable->getType().isConstQualified() &&
                                    !variable->hasAttr<clang::CUDAConstantAttr>();
        const LoopParts parts = partsOf(loop);
        return !othersMayWrite && !isChangedIn(body, variable, parts.body, true) &&
               !isChangedIn(body, variable, parts.increment, true);
    }
    return llvm::all_of(value->children(), [&](const clang::Stmt* part) { return isSteady(body, part, loop); });
}

bool isBlockUniform(const Body& body, const clang::Stmt* expression) {
    Variables seen;
    return isUniform(body, expression, seen);
}

} // namespace leeway::parsing
