#include "core/source/clang/body.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

namespace leeway::parsing {

namespace {

/// Unlike a walk over children, this also finds the expressions inside types.
class NodeCollector : public clang::ConstDynamicRecursiveASTVisitor {
public:
    explicit NodeCollector(std::vector<const clang::Stmt*>& nodes) : m_nodes(nodes) {}

    /// A local class's methods are functions of their own.
    bool TraverseCXXRecordDecl(const clang::CXXRecordDecl*) override { return true; }
    bool VisitStmt(const clang::Stmt* node) override {
        m_nodes.push_back(node);
        return true;
    }

private:
    std::vector<const clang::Stmt*>& m_nodes;
};

} // namespace

bool isCast(const clang::Stmt* node, clang::CastKind kind) {
    const auto* conversion = dyn_cast_or_null<clang::CastExpr>(node);
    return conversion && conversion->getCastKind() == kind;
}

bool isLoop(const clang::Stmt* node) {
    return isa_and_nonnull<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node);
}

const clang::VarDecl* variableOf(const clang::Expr* expression) {
    const auto* name = expression ? dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenImpCasts()) : nullptr;
    return name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

llvm::StringRef libraryCallee(const clang::Stmt* node) {
    const auto* call = dyn_cast_or_null<clang::CallExpr>(node);
    const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    return callee && callee->getIdentifier() && isFromLibrary(*callee) ? callee->getName() : "";
}

bool isBarrier(const clang::Stmt* node) {
    const llvm::StringRef callee = libraryCallee(node);
    return callee.starts_with("__syncthreads") || callee == "sync";
}

bool isDynamicShared(const clang::VarDecl& variable) {
    return variable.hasAttr<clang::CUDASharedAttr>() && variable.hasExternalStorage();
}

bool isFromLibrary(const clang::FunctionDecl& function) {
    return function.getBuiltinID() != 0 ||
           function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
}

Body::Body(const clang::FunctionDecl& definition, FunctionId id)
    : m_definition(definition), m_id(id), m_parents(definition.getBody()) {
    NodeCollector collector(m_nodes);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&definition))
        for (const clang::CXXCtorInitializer* initialiser : constructor->inits())
            collector.TraverseStmt(initialiser->getInit());
    collector.TraverseStmt(definition.getBody());

    for (const clang::Stmt* node : m_nodes) {
        if (const auto* statement = dyn_cast<clang::DeclStmt>(node))
            for (const clang::Decl* declaration : statement->decls())
                if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
                    m_declarations[variable] = statement;
        const auto* name = dyn_cast<clang::DeclRefExpr>(node);
        if (const clang::VarDecl* variable = variableOf(name))
            addAccesses({.variable = variable,
                         .name = name,
                         .place = name,
                         .indirect = variable->getType()->isReferenceType()});
    }
}

const clang::Stmt* Body::userOf(const clang::Stmt* node) const {
    const clang::Stmt* user = parentOf(node);
    return isa_and_nonnull<clang::ParenExpr, clang::FullExpr>(user) ? userOf(user) : user;
}

bool Body::isInside(const clang::Stmt* node, const clang::Stmt* ancestor) const {
    while (node && node != ancestor)
        node = parentOf(node);
    return node != nullptr;
}

bool Body::isInLambda(const clang::Stmt* node) const {
    while (node && !isa<clang::LambdaExpr>(node))
        node = parentOf(node);
    return node != nullptr;
}

bool Body::isValueUsed(const clang::Stmt* expression) const {
    const clang::Stmt* user = userOf(expression);
    if (const auto* comma = dyn_cast_or_null<clang::BinaryOperator>(user); comma && comma->isCommaOp())
        return isInside(expression, comma->getRHS()) && isValueUsed(comma);
    return isa_and_nonnull<clang::Expr, clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt>(user) &&
           !isCast(user, clang::CK_ToVoid);
}

std::string Body::spell(const clang::Expr* expression) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    expression->IgnoreParenImpCasts()->printPretty(stream, nullptr, m_definition.getASTContext().getPrintingPolicy());
    return text;
}

const clang::DeclStmt* Body::declarationOf(const clang::VarDecl* variable) const {
    const auto found = m_declarations.find(variable);
    return found == m_declarations.end() ? nullptr : found->second;
}

std::vector<const clang::Expr*> Body::valuesOf(const clang::VarDecl* variable, const clang::Stmt* scope) const {
    std::vector<const clang::Expr*> values;
    if (variable->hasInit() && isInside(declarationOf(variable), scope))
        values.push_back(variable->getInit());
    for (const Access& access : m_accesses) {
        if (access.variable != variable || access.indirect || !access.changes() || !isInside(access.name, scope))
            continue;
        if (const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(access.operation))
            values.push_back(assignment->getRHS());
    }
    return values;
}

/// Climbs from a name through subscripts and members to what is done with them.
void Body::addAccesses(Access access) {
    for (;;) {
        const clang::Stmt* user = userOf(access.place);
        const auto* member = dyn_cast_or_null<clang::MemberExpr>(user);
        const auto* element = isCast(user, clang::CK_ArrayToPointerDecay)
                                  ? dyn_cast_or_null<clang::ArraySubscriptExpr>(userOf(user))
                                  : nullptr;
        if (member && isa<clang::FieldDecl>(member->getMemberDecl())) {
            access.place = member;
        } else if (element) {
            access.place = element;
            access.subscripted = true;
        } else {
            access.operation = user;
            break;
        }
    }
    access.kind = kindOf(access);
    m_accesses.push_back(access);
    if (access.place->getType()->isPointerType() && isCast(access.operation, clang::CK_LValueToRValue))
        followPointer(access, cast<clang::Expr>(access.operation));
}

void Body::followPointer(Access access, const clang::Expr* pointer) {
    const auto* user = dyn_cast_or_null<clang::Expr>(userOf(pointer));
    const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(user);
    const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user);
    access.indirect = true;
    if (user && user->getType()->isPointerType() &&
        (isa<clang::CastExpr>(user) || (binary && binary->isAdditiveOp()))) {
        followPointer(access, user);
    } else if (isa_and_nonnull<clang::ArraySubscriptExpr, clang::MemberExpr>(user) ||
               (unary && unary->getOpcode() == clang::UO_Deref)) {
        access.place = user;
        addAccesses(access);
    } else if (isa_and_nonnull<clang::CallExpr, clang::CXXConstructExpr>(user)) {
        access.place = pointer;
        access.operation = user;
        access.kind =
            pointer->getType()->getPointeeType().isConstQualified() ? Access::Kind::Read : Access::Kind::Escape;
        m_accesses.push_back(access);
    }
}

Access::Kind Body::kindOf(const Access& access) const {
    const clang::Stmt* user = access.operation;
    if (!user || isa<clang::UnaryExprOrTypeTraitExpr>(user) || !isValueUsed(access.place))
        return Access::Kind::Other;
    // A static member, as in `k < packed.size`, is named through a variable but does nothing to it.
    if (const auto* member = dyn_cast<clang::MemberExpr>(user);
        member && isa<clang::VarDecl, clang::EnumConstantDecl>(member->getMemberDecl()))
        return Access::Kind::Other;
    if (const auto* assignment = dyn_cast<clang::BinaryOperator>(user);
        assignment && assignment->isAssignmentOp() && isInside(access.place, assignment->getLHS()))
        return assignment->isCompoundAssignmentOp() ? Access::Kind::Update : Access::Kind::Write;
    if (const auto* step = dyn_cast<clang::UnaryOperator>(user); step && step->isIncrementDecrementOp())
        return Access::Kind::Update;
    if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(user);
        call && call->getOperator() == clang::OO_Equal && isInside(access.place, call->getArg(0)))
        return Access::Kind::Write;

    // Both arms of a `?:` can be variables, and then the load comes after it.
    const clang::Expr* value = access.place;
    while (isa_and_nonnull<clang::ConditionalOperator>(user) || isCast(user, clang::CK_NoOp) ||
           isCast(user, clang::CK_ArrayToPointerDecay)) {
        value = cast<clang::Expr>(user);
        user = userOf(value);
    }
    const clang::QualType type =
        value->isPRValue() && value->getType()->isPointerType() ? value->getType()->getPointeeType() : value->getType();
    return isCast(user, clang::CK_LValueToRValue) || type.isConstQualified() ? Access::Kind::Read
                                                                             : Access::Kind::Escape;
}

} // namespace leeway::parsing
