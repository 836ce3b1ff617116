#include "core/source/clang/holder_uses.h"

#include "core/source/clang/body.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include <set>

namespace leeway::parsing {

namespace {

/// A call or a construction, with its arguments in the order of the callee's parameters.
struct Call {
    const clang::FunctionDecl* callee = nullptr;
    llvm::ArrayRef<const clang::Expr*> arguments;
};

Call callOf(const clang::Stmt* node) {
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node))
        return {made->getConstructor(), {made->getArgs(), made->getNumArgs()}};
    const auto* call = dyn_cast<clang::CallExpr>(node);
    if (!call || !call->getDirectCallee())
        return {};
    const bool hasObject = isa<clang::CXXOperatorCallExpr>(call) && isa<clang::CXXMethodDecl>(call->getDirectCallee());
    return {call->getDirectCallee(), llvm::ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(hasObject ? 1 : 0)};
}

/// Whether a function could be given a copy of what its const reference refers to, and not tell.
bool takesCopy(const clang::FunctionDecl& function, unsigned position) {
    const clang::QualType type = function.getParamDecl(position)->getType();
    if (!type->isReferenceType() || !type->getPointeeType().isConstQualified() ||
        !numberIn(type->getPointeeType(), function.getASTContext()))
        return false;
    if (isFromLibrary(function))
        return true;
    const clang::FunctionDecl* definition = function.getDefinition();
    if (!definition || definition->isInvalidDecl() || !definition->getBody() ||
        llvm::any_of(function.parameters(), [](const auto* one) { return one->getType()->isPointerType(); }))
        return false;
    return llvm::none_of(Body(*definition, 0).accesses(), [&](const Access& access) {
        return access.variable == definition->getParamDecl(position) && access.changes();
    });
}

class Follower {
public:
    Follower(const clang::FunctionDecl& function, const clang::ParentMap& parents, const SourceText& text,
             Holders& holders)
        : m_function(function), m_parents(parents), m_text(text), m_holders(holders) {}

    /// Joins a holder to the value that a node gives it.
    void joinValues(const clang::Stmt* node) {
        if (const auto* statement = dyn_cast<clang::DeclStmt>(node))
            declare(*statement);
        if (const auto* leave = dyn_cast<clang::ReturnStmt>(node); leave && leave->getRetValue() && !isInLambda(node))
            join(m_holders.resultOf(m_function), leave->getRetValue());
        if (const auto* conversion = dyn_cast<clang::ExplicitCastExpr>(node))
            join(m_holders.of(*conversion), conversion->getSubExpr());
        if (const Call call = callOf(node); call.callee && !isa<clang::CUDAKernelCallExpr>(node))
            for (unsigned i = 0; i < call.arguments.size(); ++i)
                if (const auto parameter = m_holders.parameterOf(*call.callee, i);
                    parameter && !takesCopy(*call.callee, i))
                    m_holders.join(*parameter, call.arguments[i]);
    }

    /// Follows a node that stands for a holder.
    void followUses(const clang::Stmt* node) {
        if (!isa<clang::DeclRefExpr, clang::ExplicitCastExpr, clang::CallExpr>(node))
            return;
        for (const HolderId id : m_holders.originsOf(cast<clang::Expr>(node)).holders) {
            m_id = id;
            follow(cast<clang::Expr>(node));
        }
    }

    /// A macro may use its argument both as a value and as a place, and then no call can be put around it.
    void finish() {
        for (const auto& [id, element] : m_reads) {
            const auto span = m_text.spanOf(element->getSourceRange());
            if (span && !m_places.contains(*span))
                addOnce(m_holders[id].typeSensitiveReads, *span);
            else if (!isExactArgument(element))
                m_holders.refuse(id, element->getExprLoc(), "a macro reads it where its type decides something");
        }
    }

private:
    void join(std::optional<HolderId> id, const clang::Expr* value) {
        if (id && value)
            m_holders.join(*id, value);
    }

    void declare(const clang::DeclStmt& statement) {
        const std::vector<const clang::Decl*> declared(statement.decl_begin(), statement.decl_end());
        for (const clang::Decl* declaration : declared) {
            const auto* variable = dyn_cast<clang::VarDecl>(declaration);
            const auto id = variable ? m_holders.of(*variable) : std::nullopt;
            if (!id)
                continue;
            join(id, variable->getInit());
            if (declared.size() > 1 && !isa_and_nonnull<clang::CompoundStmt>(m_parents.getParent(&statement)))
                m_holders.refuse(*id, variable->getLocation(),
                                 "a pointer to it shares a declaration that cannot be split");
            else if (declared.size() > 1)
                m_holders.share(*id, *variable, declared);
        }
    }

    [[nodiscard]] bool isInLambda(const clang::Stmt* node) const {
        while (node && !isa<clang::LambdaExpr>(node))
            node = m_parents.getParent(node);
        return node != nullptr;
    }

    /// The parent, past those that change nothing. `value` becomes the last of these.
    const clang::Stmt* userOf(const clang::Expr*& value) const {
        const clang::Stmt* user = m_parents.getParent(value);
        while (isa_and_nonnull<clang::ParenExpr, clang::FullExpr, clang::MaterializeTemporaryExpr>(user) ||
               (isa_and_nonnull<clang::ImplicitCastExpr>(user) && isCast(user, clang::CK_NoOp))) {
            value = cast<clang::Expr>(user);
            user = m_parents.getParent(user);
        }
        return user;
    }

    static bool dropsValue(const clang::Stmt* user, const clang::Expr* value) {
        const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        return isCast(user, clang::CK_ToVoid) || (binary && binary->isCommaOp() && binary->getLHS() == value) ||
               isLoop(user) || isa<clang::CompoundStmt, clang::IfStmt, clang::SwitchCase, clang::LabelStmt>(user);
    }

    void refuse(const clang::Stmt* at, std::string reason) {
        const auto* value = dyn_cast<clang::Expr>(at);
        m_holders.refuse(m_id, value ? value->getExprLoc() : at->getBeginLoc(), std::move(reason));
    }

    void follow(const clang::Expr* own) {
        followUse(own);
        if (own != m_wasRead && own->getBeginLoc().isMacroID())
            if (const auto span = m_text.spanOf(own->getSourceRange()); span && own->isGLValue() && isElement(own))
                m_places.insert(*span);
    }

    static bool isElement(const clang::Expr* value) {
        return !value->getType()->isPointerType() && !value->getType()->isArrayType();
    }

    void followUse(const clang::Expr* own) {
        const clang::Expr* value = own;
        const clang::Stmt* user = userOf(value);
        if (!user || isa<clang::UnaryExprOrTypeTraitExpr>(user))
            return refuse(own, "its type is asked for, by sizeof or decltype");
        if (dropsValue(user, value) || isa<clang::LambdaExpr>(user))
            return;
        if (isElement(value) ? followElement(own, value, user) : followPointer(value, user))
            return;
        if (const Call call = callOf(user); call.callee && llvm::is_contained(call.arguments, value))
            return pass(own, call, llvm::find(call.arguments, value) - call.arguments.begin(), user);
        if (isa<clang::ReturnStmt>(user) && !isInLambda(user) && m_holders.resultOf(m_function))
            return;
        if (const auto* conversion = dyn_cast<clang::CastExpr>(user))
            return followCast(*conversion);
        if (!isGivenToHolder(value, user))
            refuse(own, isa<clang::AsmStmt>(user) ? "inline assembly is given its address"
                                                  : "its address goes where it cannot be followed");
    }

    bool isGivenToHolder(const clang::Expr* value, const clang::Stmt* user) {
        const auto* statement = dyn_cast<clang::DeclStmt>(user);
        return statement && llvm::any_of(statement->decls(), [&](const clang::Decl* declaration) {
                   const auto* variable = dyn_cast<clang::VarDecl>(declaration);
                   return variable && variable->getInit() == value && m_holders.of(*variable);
               });
    }

    // These two say whether they knew the use.

    bool followPointer(const clang::Expr* value, const clang::Stmt* user) {
        const auto* result = dyn_cast<clang::Expr>(user);
        if (!result || result->isTypeDependent())
            return false;
        if (isCast(user, clang::CK_PointerToBoolean))
            return true;
        const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        if (binary && !binary->isCommaOp() && binary->getLHS()->getType()->isPointerType() &&
            binary->getRHS()->getType()->isPointerType()) {
            if (binary->isAssignmentOp() && binary->getLHS() == value)
                m_holders.join(m_id, binary->getRHS());
            else
                m_holders.tie(m_id, binary->getLHS() == value ? binary->getRHS() : binary->getLHS());
            if (!binary->isAssignmentOp())
                return true;
        } else if (isa<clang::ConditionalOperator>(user)) {
            m_holders.tie(m_id, result);
        } else if (!binary && !isa<clang::ArraySubscriptExpr, clang::UnaryOperator>(user) && !isLane(user) &&
                   !isCast(user, clang::CK_LValueToRValue) && !isCast(user, clang::CK_ArrayToPointerDecay) &&
                   !(isa<clang::InitListExpr>(user) &&
                     !result->getType()->getBaseElementTypeUnsafe()->isRecordType())) {
            return false;
        }
        follow(result);
        return true;
    }

    bool followElement(const clang::Expr* own, const clang::Expr* value, const clang::Stmt* user) {
        const auto* unary = dyn_cast<clang::UnaryOperator>(user);
        const auto* binary = dyn_cast<clang::BinaryOperator>(user);
        const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(user);
        if (isCast(user, clang::CK_LValueToRValue)) {
            read(own, isPlainOperand(cast<clang::Expr>(user)));
        } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(user)) {
            const clang::Expr* whole = choice;
            const clang::Stmt* next = userOf(whole);
            if (isCast(next, clang::CK_LValueToRValue) || isa_and_nonnull<clang::CXXConstructExpr>(next)) {
                read(own, false);
            } else {
                m_holders.tie(m_id, choice);
                follow(choice);
            }
        } else if (call && call->getOperator() == clang::OO_Equal && call->getArg(0) == value) {
            follow(call);
        } else if (unary && unary->isPostfix()) {
            return true;
        } else if ((unary || binary || isLane(user)) && !cast<clang::Expr>(user)->isTypeDependent()) {
            follow(cast<clang::Expr>(user));
        } else {
            return false;
        }
        return true;
    }

    static bool isLane(const clang::Stmt* node) {
        const auto* member = dyn_cast<clang::MemberExpr>(node);
        return member && isa<clang::FieldDecl>(member->getMemberDecl());
    }

    /// Whether a class that converts to a number's type would give the same here as the number.
    [[nodiscard]] bool isPlainOperand(const clang::Expr* value) const {
        const clang::Stmt* user = userOf(value);
        while (isa_and_nonnull<clang::ImplicitCastExpr>(user)) {
            value = cast<clang::Expr>(user);
            user = userOf(value);
        }
        if (!user || !value->getType()->isArithmeticType())
            return false;
        if (const auto* statement = dyn_cast<clang::DeclStmt>(user))
            return llvm::none_of(statement->decls(), [](const clang::Decl* declaration) {
                return !isa<clang::VarDecl>(declaration) ||
                       cast<clang::VarDecl>(declaration)->getType()->getContainedAutoType();
            });
        if (const auto* binary = dyn_cast<clang::BinaryOperator>(user))
            return !binary->isCommaOp() && !binary->isTypeDependent();
        if (isa<clang::ReturnStmt>(user))
            return !isInLambda(user) && !m_function.getDeclaredReturnType()->getContainedAutoType();
        return isa<clang::UnaryOperator, clang::ArraySubscriptExpr, clang::ExplicitCastExpr, clang::IfStmt>(user) ||
               isLoop(user);
    }

    void read(const clang::Expr* element, bool isPlain) {
        m_wasRead = element;
        if (!isPlain)
            m_reads.emplace_back(m_id, element);
    }

    /// Such a call picks the same function for a class that converts, or else does not compile.
    [[nodiscard]] bool isExactArgument(const clang::Expr* value) const {
        const clang::Stmt* user = userOf(value);
        if (isCast(user, clang::CK_LValueToRValue))
            user = userOf(value = cast<clang::Expr>(user));
        const Call call = user ? callOf(user) : Call();
        return call.callee && !call.callee->isVariadic() && !call.callee->getPrimaryTemplate();
    }

    void pass(const clang::Expr* own, const Call& call, unsigned position, const clang::Stmt* user) {
        static const std::set<llvm::StringRef> hinted{"__ldg",  "__ldca", "__ldcg", "__ldcs", "__ldlu",
                                                      "__ldcv", "__stwb", "__stcg", "__stcs", "__stwt"};
        const bool isDeclared = position < call.callee->getNumParams();
        const llvm::StringRef name = libraryCallee(user);
        if (isElement(own) && isDeclared && takesCopy(*call.callee, position))
            return read(own, false);
        if (isa<clang::CUDAKernelCallExpr>(user) || (hinted.contains(name) && position == 0))
            return;
        if (name == "swap" && !isElement(own) && call.arguments.size() == 2)
            return m_holders.join(m_id, call.arguments[1 - position]);
        if (name.starts_with("cuda") && m_holders.isOnHost() &&
            addMemoryCall(cast<clang::CallExpr>(user), position, {}))
            return;
        if (!m_holders.parameterOf(*call.callee, position))
            refuse(user, "its address is given to '" + call.callee->getNameAsString() + "'");
    }

    void followCast(const clang::CastExpr& conversion) {
        const auto* written = dyn_cast<clang::ExplicitCastExpr>(&conversion);
        if (written && m_holders.of(*written))
            return;
        const auto isVoid = [](clang::QualType type) {
            return type->isVoidPointerType() || (type->isPointerType() && type->getPointeeType()->isVoidPointerType());
        };
        std::vector<Span> casts;
        bool isSpelled = true;
        const clang::Expr* value = &conversion;
        const clang::Stmt* user = value;
        for (; isa_and_nonnull<clang::CastExpr>(user) && isVoid(cast<clang::Expr>(user)->getType());
             user = userOf(value)) {
            value = cast<clang::Expr>(user);
            if (const auto* one = dyn_cast<clang::ExplicitCastExpr>(user)) {
                const auto span = textBeforeOperand(*one);
                isSpelled &= span.has_value();
                casts.push_back(span.value_or(Span{}));
            }
        }
        const auto* call = dyn_cast_or_null<clang::CallExpr>(user);
        if (!call || !call->getDirectCallee())
            return refuse(&conversion, "a pointer to it is cast to another type");
        const llvm::ArrayRef<const clang::Expr*> arguments(call->getArgs(), call->getNumArgs());
        if (isa<clang::CUDAKernelCallExpr>(call) || !m_holders.isOnHost() || !isSpelled ||
            !addMemoryCall(call, llvm::find(arguments, value) - arguments.begin(), casts))
            refuse(call, "its address is given to '" + call->getDirectCallee()->getNameAsString() + "'");
    }

    [[nodiscard]] std::optional<Span> textBeforeOperand(const clang::ExplicitCastExpr& conversion) const {
        if (const auto* named = dyn_cast<clang::CXXNamedCastExpr>(&conversion))
            return m_text.spanOf({named->getOperatorLoc(), named->getAngleBrackets().getEnd()});
        const auto* plain = dyn_cast<clang::CStyleCastExpr>(&conversion);
        return plain ? m_text.spanOf({plain->getLParenLoc(), plain->getRParenLoc()}) : std::nullopt;
    }

    /// Whether the call is one that the patch's header has a form of, or that needs none.
    bool addMemoryCall(const clang::CallExpr* call, unsigned position, std::vector<Span> casts) {
        const llvm::StringRef name = libraryCallee(call);
        if (name == "cudaFree")
            return true;
        const bool allocates = name == "cudaMalloc" || name == "cudaMallocManaged";
        const bool copies = name == "cudaMemcpy" || name == "cudaMemcpyAsync";
        const auto callee = m_text.spanOf(call->getCallee()->getSourceRange());
        if (!(allocates || copies || name == "cudaMemset" || name == "cudaMemsetAsync") || !callee ||
            m_text.textOf(*callee) != name || position > (copies ? 1U : 0U))
            return false;
        const clang::ASTContext& context = m_function.getASTContext();
        clang::QualType type = call->getArg(position)->IgnoreParenCasts()->getType();
        for (int depth = allocates ? 2 : 1; depth > 0 && !type.isNull(); --depth)
            type = type->getPointeeType();
        if (type.isNull() || !numberIn(type, context))
            return false;
        addOnce(m_holders[m_id].memoryCalls, {*callee, std::move(casts)});
        return true;
    }

    const clang::FunctionDecl& m_function;
    const clang::ParentMap& m_parents;
    const SourceText& m_text;
    Holders& m_holders;
    HolderId m_id = 0; ///< The one being followed.
    const clang::Expr* m_wasRead = nullptr;
    std::vector<std::pair<HolderId, const clang::Expr*>> m_reads; ///< Those whose type decides something.
    std::set<Span> m_places;                                      ///< Macros' arguments that are more than read.
};

} // namespace

void followHolders(const clang::FunctionDecl& function, llvm::ArrayRef<const clang::Stmt*> nodes,
                   const clang::ParentMap& parents, const SourceText& text, Holders& holders) {
    for (const clang::ParmVarDecl* parameter : function.parameters())
        holders.of(*parameter);
    Follower follower(function, parents, text, holders);
    for (const clang::Stmt* node : nodes) {
        follower.joinValues(node);
        follower.followUses(node);
    }
    follower.finish();
}

} // namespace leeway::parsing
