#include "core/source/clang/uses.h"

#include "core/source/clang/declarators.h"
#include "core/source/clang/dependence.h"
#include "core/source/clang/loans.h"
#include "core/source/clang/parameters.h"
#include "core/source/clang/reads.h"
#include "core/source/clang/value_types.h"

#include <clang/AST/ExprCXX.h>

namespace leeway::parsing {

namespace {

using Refusal = std::optional<std::string>;

constexpr const char* mixes = "it shares a pointer with other memory, whose type would have to change too";
constexpr const char* puns = "its bytes are used as another type";

struct Context {
    const Body& body;
    const SourceText& text;
    SourceModel& model;
    const VariableIds& ids;

    void tie(VariableId first, VariableId second) const {
        addOnce(model.variables[first].tiedTo, second);
        addOnce(model.variables[second].tiedTo, first);
    }

    /// Ties a variable to those that an address or a place comes from. False if it may come from anywhere else.
    [[nodiscard]] bool tieToOrigins(VariableId id, const clang::Expr* value, bool mayBeMember = false) const {
        value = value->IgnoreParens();
        if (isCast(value, clang::CK_NullToPointer))
            return true;
        if (const auto* name = dyn_cast<clang::DeclRefExpr>(value)) {
            const auto origin = ids.find(variableOf(name));
            if (origin != ids.end())
                tie(id, origin->second);
            return origin != ids.end();
        }
        if (const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(value)) {
            const bool loads = isCast(value, clang::CK_LValueToRValue);
            return (loads || isCast(value, clang::CK_NoOp) || isCast(value, clang::CK_ArrayToPointerDecay)) &&
                   tieToOrigins(id, conversion->getSubExpr(), mayBeMember && !loads);
        }
        if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(value))
            return tieToOrigins(id, element->getBase(), mayBeMember);
        if (const auto* unary = dyn_cast<clang::UnaryOperator>(value))
            return tieToOrigins(id, unary->getSubExpr(), mayBeMember);
        if (const auto* member = dyn_cast<clang::MemberExpr>(value))
            return mayBeMember && tieToOrigins(id, member->getBase(), true);
        if (const auto* choice = dyn_cast<clang::ConditionalOperator>(value))
            return tieToOrigins(id, choice->getTrueExpr()) && tieToOrigins(id, choice->getFalseExpr());
        const auto* binary = dyn_cast<clang::BinaryOperator>(value);
        const bool isRight = binary && (binary->isCommaOp() || binary->getLHS()->getType()->isIntegerType());
        return binary && tieToOrigins(id, isRight ? binary->getRHS() : binary->getLHS());
    }
};

/// Climbs from one mention of a variable through all the expressions whose type would change with its own.
class UseFollower {
public:
    UseFollower(const Context& context, const Access& use, VariableId id)
        : m_context(context), m_body(context.body), m_use(use), m_id(id), m_reader(id) {}

    Refusal follow(const clang::Expr* value) {
        const clang::Stmt* user = m_body.userOf(value);
        if (!user || isa<clang::UnaryExprOrTypeTraitExpr>(user))
            return "its size or its type is used";
        if (!m_body.isValueUsed(value))
            return std::nullopt;
        if (const auto* member = dyn_cast<clang::MemberExpr>(user);
            member && isa<clang::FieldDecl>(member->getMemberDecl()))
            return followField(member);
        if (value->getType()->isPointerType())
            return value->isGLValue() ? followPointerVariable(value, user) : followPointer(value, user);
        return followPlace(value, user);
    }

private:
    Variable& variable() { return m_context.model.variables[m_id]; }

    Refusal followField(const clang::MemberExpr* member) {
        if (!holdsFloats(member->getType())) {
            const clang::Stmt* user = m_body.userOf(member);
            return user && isCast(m_body.userOf(user), clang::CK_BitCast) && !isCast(user, clang::CK_LValueToRValue)
                       ? Refusal(puns)
                       : std::nullopt;
        }
        const auto field =
            std::ranges::find(variable().fields, member->getMemberDecl()->getName(), &Variable::Field::name);
        if (!std::exchange(m_isInMember, true) && field != variable().fields.end())
            m_reader = field->member.value_or(m_id);
        return follow(member);
    }

    Refusal followPlace(const clang::Expr* value, const clang::Stmt* user) {
        const auto* unary = dyn_cast<clang::UnaryOperator>(user);
        const bool decays = isCast(user, clang::CK_ArrayToPointerDecay);
        if (decays || (unary && unary->getOpcode() == clang::UO_AddrOf)) {
            // Such a pointer is often moved on to the next member.
            if (m_isInMember && !(decays && isa<clang::ArraySubscriptExpr>(m_body.userOf(user))))
                return "a pointer to one of its members is taken";
            return follow(cast<clang::Expr>(user));
        }
        if (isWrittenBy(value, user))
            return followWrite(cast<clang::Expr>(user));
        if (isCast(user, clang::CK_LValueToRValue) && takesAnyNumber(m_body, user))
            return std::nullopt;
        if (isOnlyRead(m_body, m_use, value))
            return noteRead(value);
        return followAddress(value, user);
    }

    [[nodiscard]] bool isWrittenBy(const clang::Expr* value, const clang::Stmt* user) const {
        if (const auto* binary = dyn_cast<clang::BinaryOperator>(user))
            return binary->isAssignmentOp() && m_body.isInside(value, binary->getLHS());
        if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(user))
            return call->getDirectCallee() && call->getDirectCallee()->isTrivial() &&
                   m_body.isInside(value, call->getArg(0));
        const auto* unary = dyn_cast<clang::UnaryOperator>(user);
        return unary && unary->isIncrementDecrementOp();
    }

    Refusal followWrite(const clang::Expr* write) {
        if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(write)) {
            const clang::Expr* list = bracedListOf(call->getArg(1));
            const auto span = list ? m_context.text.spanOf(list->getSourceRange()) : std::nullopt;
            if (list ? !span || m_isInMember || variable().alias : isConverted(call->getArg(1)))
                return "it is assigned a value of another type, or a list that cannot be given its type";
            if (span)
                addOnce(variable().bracedValues, *span);
        }
        return write->isGLValue() ? follow(write) : std::nullopt;
    }

    Refusal noteRead(const clang::Expr* value) {
        const auto span = m_context.text.spanOf(value->getSourceRange());
        if (!span)
            return "a macro uses it where its type matters";
        const clang::Stmt* user = m_body.userOf(value);
        const auto* method =
            dyn_cast_or_null<clang::MemberExpr>(isCast(user, clang::CK_NoOp) ? m_body.userOf(user) : user);
        if (method && method->hasExplicitTemplateArgs() &&
            (variable().alias || m_body.definition().isTemplateInstantiation()))
            return "a method of it is given template arguments";
        // A macro may use its argument several times, and the argument can be converted only if all of those read.
        for (const Access& other : m_body.accesses())
            if (other.variable == m_use.variable && other.name != m_use.name && other.changes() &&
                m_use.name->getLocation().isMacroID() &&
                m_context.text.locate(other.name->getLocation()) == m_context.text.locate(m_use.name->getLocation()))
                return "a macro both writes it and uses it where its type matters";
        addOnce(m_context.model.variables[m_reader].typeSensitiveReads, *span);
        return std::nullopt;
    }

    Refusal followPointerVariable(const clang::Expr* value, const clang::Stmt* user) {
        const auto* assignment = dyn_cast<clang::BinaryOperator>(user);
        if (isWrittenBy(value, user)) {
            if (assignment && assignment->getOpcode() == clang::BO_Assign &&
                !m_context.tieToOrigins(m_id, assignment->getRHS()))
                return mixes;
            return follow(cast<clang::Expr>(user));
        }
        if (isCast(user, clang::CK_LValueToRValue))
            return follow(cast<clang::Expr>(user));
        if (isa<clang::ConditionalOperator>(user) || isCast(user, clang::CK_NoOp))
            return followAddress(value, user);
        return "a pointer to it is itself passed by reference";
    }

    Refusal followPointer(const clang::Expr* value, const clang::Stmt* user) {
        if (isCast(user, clang::CK_PointerToBoolean))
            return std::nullopt;
        if (isa<clang::ArraySubscriptExpr, clang::UnaryOperator>(user))
            return follow(cast<clang::Expr>(user));
        const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        if (!binary || binary->isCommaOp())
            return followAddress(value, user);
        if (binary->isAssignmentOp())
            return bind(variableOf(binary->getLHS()), "its address is stored");
        if (binary->getType()->isPointerType())
            return follow(binary);
        return m_context.tieToOrigins(m_id, binary->getLHS()) && m_context.tieToOrigins(m_id, binary->getRHS())
                   ? Refusal()
                   : mixes;
    }

    /// What can happen both to a pointer and to a place that a reference is about to be bound to.
    Refusal followAddress(const clang::Expr* value, const clang::Stmt* user) {
        if (isa<clang::ExplicitCastExpr>(user) || isCast(user, clang::CK_BitCast))
            return puns;
        if (const auto* choice = dyn_cast<clang::ConditionalOperator>(user))
            return m_context.tieToOrigins(m_id, choice) ? follow(choice) : mixes;
        const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        if (isCast(user, clang::CK_NoOp) || (binary && binary->isCommaOp()))
            return follow(cast<clang::Expr>(user));
        if (const auto* statement = dyn_cast<clang::DeclStmt>(user)) {
            for (const clang::Decl* declaration : statement->decls())
                if (const auto* alias = dyn_cast<clang::VarDecl>(declaration);
                    alias && m_body.isInside(value, alias->getInit()))
                    return bind(alias, "a reference that cannot change its type is bound to it");
        }
        if (const auto* call = dyn_cast<clang::CallExpr>(user))
            return pass(value, call);
        if (isa<clang::AsmStmt>(user))
            return "inline assembly writes it or takes its address";
        if (isa<clang::MemberExpr>(user))
            return "one of its methods may change it or keep its address";
        return isa<clang::ReturnStmt>(user) ? "its address is returned" : "its address is stored";
    }

    Refusal bind(const clang::VarDecl* alias, const char* otherwise) {
        const auto id = m_context.ids.find(alias);
        if (id == m_context.ids.end() || !m_context.model.variables[id->second].alias)
            return otherwise;
        m_context.tie(m_id, id->second);
        return std::nullopt;
    }

    Refusal pass(const clang::Expr* value, const clang::CallExpr* call) {
        const clang::FunctionDecl* callee = call->getDirectCallee();
        const clang::ParmVarDecl* parameter = parameterFor(call, value, m_body);
        const auto id = m_context.ids.find(parameter);
        if (id == m_context.ids.end() || isa<clang::CXXMethodDecl>(callee) || !callee->getIdentifier())
            return "its address goes to " + (callee ? "'" + callee->getNameAsString() + "'" : "an unknown function") +
                   ", which needs its present type";
        addOnce(variable().passedTo, id->second);
        variable().needsOwnStorage |= variable().isArray;
        return std::nullopt;
    }

    const Context& m_context;
    const Body& m_body;
    const Access& m_use;
    VariableId m_id;
    VariableId m_reader; ///< The variable or its member, whichever a read would be of.
    bool m_isInMember = false;
};

void addUse(Variable& variable, const Variable::Use& use) {
    const auto known = std::ranges::find(variable.uses, use.where, &Variable::Use::where);
    if (known == variable.uses.end()) {
        variable.uses.push_back(use);
    } else {
        known->reads |= use.reads;
        known->writes |= use.writes;
    }
}

/// Notes a use of a variable, and of the member that `place` lies in, or else of all its members.
void addUse(SourceModel& model, VariableId id, const clang::Expr* place, const Variable::Use& use) {
    llvm::StringRef only;
    while (place && !isa<clang::DeclRefExpr>(place)) {
        if (const auto* member = dyn_cast<clang::MemberExpr>(place))
            only = member->getMemberDecl()->getName();
        place = cast<clang::Expr>(*place->child_begin());
    }
    addUse(model.variables[id], use);
    for (const Variable::Field& field : model.variables[id].fields)
        if (field.member && (only.empty() || only == field.name))
            addUse(model.variables[*field.member], use);
}

void addRereadingLoop(const Body& body, const LoopIds& loops, const Access& access, SourceModel& model, VariableId id) {
    for (const clang::Stmt* node = access.place; node && !body.isInside(body.declarationOf(access.variable), node);
         node = body.parentOf(node)) {
        const auto loop = loops.find(node);
        if (loop != loops.end() && !model.loops[loop->second].obstacle &&
            addressDependence(body, node, access) == Dependence::None)
            return addOnce(model.variables[id].rereadIn, loop->second);
    }
}

/// Whether a name stands in a lambda's list of captures, where it takes whatever type the variable has.
bool isCapture(const Body& body, const Access& access) {
    const clang::Stmt* node = access.name;
    while (llvm::isa_and_nonnull<clang::Expr>(node) && !isa<clang::LambdaExpr>(node))
        node = body.parentOf(node);
    const auto* lambda = dyn_cast_or_null<clang::LambdaExpr>(node);
    return lambda && llvm::any_of(lambda->captures(), [&](const clang::LambdaCapture& capture) {
               return capture.capturesVariable() && capture.getCapturedVar() == access.variable &&
                      capture.getLocation() == access.name->getLocation();
           });
}

void describeUse(const Context& context, const LoopIds& loops, const Access& access, VariableId id) {
    Variable& variable = context.model.variables[id];
    const Variable::Use use{context.text.locate(access.name->getLocation()), access.kind != Access::Kind::Write,
                            access.changes()};
    if (!variable.alias)
        addUse(context.model, id, access.place, use);
    if (access.name->refersToEnclosingVariableOrCapture())
        variable.needsOwnStorage = true;
    else if (use.reads && !variable.alias)
        addRereadingLoop(context.body, loops, access, context.model, id);
    if (variable.storage == Variable::Storage::DynamicShared && context.body.isInLambda(access.name))
        obstruct(variable, use.where, "it is dynamic shared memory, and a lambda uses it");
    if (isCapture(context.body, access) || !holdsFloats(elementOf(access.variable->getType())))
        return;

    const Refusal refusal = UseFollower(context, access, id).follow(access.name);
    if (refusal && canLend(context.body, access)) {
        addOnce(variable.loans, *context.text.spanOf(access.name->getLocation()));
        variable.needsOwnStorage = true;
    } else if (refusal) {
        obstruct(variable, use.where, *refusal);
    }
}

} // namespace

void describeUses(const Body& body, const LoopIds& loops, const SourceText& text, SourceModel& model,
                  const VariableIds& ids) {
    const Context context{body, text, model, ids};
    for (const clang::Stmt* node : body.nodes()) {
        const auto* statement = dyn_cast<clang::DeclStmt>(node);
        if (!statement)
            continue;
        for (const clang::Decl* declaration : statement->decls()) {
            const auto id = ids.find(dyn_cast<clang::VarDecl>(declaration));
            if (id == ids.end() || !id->first->hasInit())
                continue;
            Variable& variable = model.variables[id->second];
            if (!variable.alias)
                addUse(model, id->second, nullptr, {variable.where, false, true});
            else if (!context.tieToOrigins(id->second, id->first->getInit(),
                                           id->first->getType()->isReferenceType() && variable.alias->deducesType))
                obstruct(variable, variable.where, mixes);
        }
    }
    const clang::DeclRefExpr* previous = nullptr;
    for (const Access& access : body.accesses()) {
        // A pointer has one access for itself, and then those through it.
        const auto id = ids.find(access.variable);
        if (id != ids.end() && std::exchange(previous, access.name) != access.name)
            describeUse(context, loops, access, id->second);
    }
}

} // namespace leeway::parsing
