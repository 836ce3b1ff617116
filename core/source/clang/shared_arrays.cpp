#include "core/source/clang/shared_arrays.h"

#include "core/source/clang/parameters.h"
#include "core/source/clang/reads.h"
#include "core/source/clang/value_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

namespace leeway::parsing {

namespace {

SharedArray shapeOf(const clang::VarDecl& declared, const SourceText& text, const Variable& variable) {
    if (isDynamicShared(declared))
        return {.obstacle = Obstacle{variable.where, "it is dynamic shared memory, whose size the host decides"}};
    const clang::ASTContext& context = declared.getASTContext();
    SharedArray array{.obstacle = variable.obstacle};
    array.elementBytes = context.getTypeSizeInChars(elementOf(declared.getType())).getQuantity();
    for (const auto* type = context.getAsConstantArrayType(declared.getType()); type;
         type = context.getAsConstantArrayType(type->getElementType()))
        array.extents.push_back(type->getZExtSize());

    const clang::Expr* last = nullptr;
    for (auto written = declared.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>();
         written; written = written.getElementLoc().getUnqualifiedLoc().getAs<clang::ArrayTypeLoc>())
        last = written.getSizeExpr();
    const auto span = last ? text.coverOf(last->getSourceRange()) : std::nullopt;
    if (!span || variable.spelledExtents.empty())
        return {.obstacle =
                    array.obstacle.value_or(Obstacle{variable.where, "its size is not spelled in its declaration"})};
    const auto* binary = dyn_cast<clang::BinaryOperator>(last->IgnoreImplicit());
    array.lastExtent = *span;
    array.lastExtentIsTerm = binary ? binary->isAdditiveOp() || binary->isMultiplicativeOp()
                                    : !isa<clang::AbstractConditionalOperator>(last->IgnoreImplicit());
    return array;
}

class UseChecker {
public:
    UseChecker(const Body& body, const SourceText& text, const Access& use, SharedArray& array)
        : m_body(body), m_text(text), m_use(use), m_array(array) {}

    void check() {
        const clang::Expr* place = m_use.name;
        bool isInFirstRow = true;
        while (place->getType()->isArrayType()) {
            const clang::Stmt* decay = m_body.userOf(place);
            const clang::Stmt* user = isCast(decay, clang::CK_ArrayToPointerDecay) ? m_body.userOf(decay) : nullptr;
            const auto* sum = dyn_cast_or_null<clang::BinaryOperator>(user);
            if (sum && sum->getOpcode() == clang::BO_Add && sum->getLHS() == decay && m_array.extents.size() == 1)
                return checkAddress(sum);
            const auto* element = dyn_cast_or_null<clang::ArraySubscriptExpr>(user);
            if (!element || element->getLHS() != decay)
                return refuse(m_array.obstacle, "it is used as a whole, or through a pointer");
            const clang::Expr* index = element->getIdx()->IgnoreParenImpCasts();
            const auto* literal = dyn_cast<clang::IntegerLiteral>(index);
            if (element->getType()->isArrayType())
                isInFirstRow &= literal && literal->getValue() == 0;
            else
                m_array.mayBeUsedFlat |= isInFirstRow && !literal;
            place = element;
        }
        checkElement(place);
    }

private:
    void refuse(std::optional<Obstacle>& obstacle, const char* reason) const {
        if (!obstacle)
            obstacle = {m_text.locate(m_use.name->getLocation()), reason};
    }

    void checkElement(const clang::Expr* place) {
        const clang::Stmt* user = m_body.userOf(m_use.place);
        const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(user);
        const auto* reference = dyn_cast_or_null<clang::ExplicitCastExpr>(user);
        if (unary && unary->getOpcode() == clang::UO_AddrOf)
            return checkAddress(unary);
        if ((reference && reference->isGLValue()) || m_use.place->getType()->isArrayType())
            return refuse(m_array.obstacle, "its bytes are used as another type, or through a pointer");

        const bool isRead = isOnlyRead(m_body, m_use, m_use.place);
        if (!isRead && (m_use.kind == Access::Kind::Read || m_use.kind == Access::Kind::Escape) && !isBoundHarmlessly())
            return refuse(m_array.obstacle, "a reference to an element may lead to its neighbours");

        const auto span = place->getBeginLoc().isFileID() ? m_text.spanOf(place->getSourceRange()) : std::nullopt;
        if (isRead && span)
            addOnce(m_array.reads, *span);
        else if (isRead)
            refuse(m_array.sumObstacle, "a macro reads it");
        else if (m_use.kind != Access::Kind::Write || m_body.isValueUsed(m_use.operation))
            refuse(m_array.sumObstacle,
                   "an element is used other than by reading it, setting it or adding to it atomically");
    }

    [[nodiscard]] bool isBoundHarmlessly() const {
        const clang::Stmt* user = m_use.operation;
        while (isCast(user, clang::CK_NoOp))
            user = m_body.userOf(user);
        if (const auto* statement = dyn_cast_or_null<clang::DeclStmt>(user))
            return llvm::all_of(statement->decls(), [&](const clang::Decl* declaration) {
                return keepsToItsValue(m_body, dyn_cast<clang::VarDecl>(declaration));
            });
        const clang::ParmVarDecl* parameter = parameterFor(user, m_use.place, m_body);
        const auto* callee = parameter ? dyn_cast<clang::FunctionDecl>(parameter->getDeclContext()) : nullptr;
        return callee && callee->getBody() && keepsToItsValue(Body(*callee, 0), parameter);
    }

    /// Only an atomic is known to keep to the one element.
    void checkAddress(const clang::Expr* address) {
        const clang::Stmt* call = m_body.userOf(address);
        const llvm::StringRef callee = libraryCallee(call);
        if (!callee.starts_with("atomic"))
            return refuse(m_array.obstacle, "a pointer into it is taken");
        const bool adds = callee.starts_with("atomicAdd") || callee.starts_with("atomicSub");
        m_array.takesVotes |= adds;
        if (!adds)
            refuse(m_array.sumObstacle, "an atomic that does not add changes it");
        else if (m_body.isValueUsed(call))
            refuse(m_array.sumObstacle, "the value that the atomic returns is used");
    }

    const Body& m_body;
    const SourceText& m_text;
    const Access& m_use;
    SharedArray& m_array;
};

} // namespace

void describeSharedArray(const Body& body, const clang::VarDecl& declared, const SourceText& text, Variable& variable) {
    if (!variable.shared)
        variable.shared = shapeOf(declared, text, variable);
    if (!elementOf(declared.getType())->isArithmeticType())
        variable.shared->sumObstacle = {variable.where, "its elements are not plain numbers"};
    const clang::DeclRefExpr* previous = nullptr;
    for (const Access& use : body.accesses())
        if (use.variable == &declared && std::exchange(previous, use.name) != use.name)
            UseChecker(body, text, use, *variable.shared).check();
}

} // namespace leeway::parsing
