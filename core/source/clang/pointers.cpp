#include "core/source/clang/pointers.h"

#include "core/source/clang/parameters.h"
#include "core/source/clang/reads.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace leeway::parsing {

namespace {

class PointerDescriber {
public:
    PointerDescriber(const Body& body, const SourceText& text, SourceModel& model)
        : m_body(body), m_text(text), m_pointers(model.pointers) {}

    void describe() {
        for (const clang::ParmVarDecl* parameter : m_body.definition().parameters())
            add(*parameter, parameter->getFunctionScopeIndex());
        for (const Access& use : m_body.accesses())
            if (m_body.declarationOf(use.variable))
                add(*use.variable, std::nullopt);

        const clang::DeclRefExpr* previous = nullptr;
        for (const Access& use : m_body.accesses()) {
            const auto id = idOf(use.variable);
            if (!id || std::exchange(previous, use.name) == use.name)
                continue;
            m_use = &use;
            m_pointer = &m_pointers[*id];
            const bool isLoad =
                use.variable->getType()->isReferenceType() ? followPlace(use.name) : followVariable(use.name);
            if (!isLoad && use.name->getLocation().isMacroID())
                m_otherUses.insert(m_text.sources().getFileLoc(use.name->getLocation()));
        }
        // A macro may use its argument several times, and only one that is always loaded can be made a call.
        for (const Load& load : m_loads)
            if (!m_otherUses.contains(load.name))
                addOnce(load.pointer->loads, load.place);
    }

private:
    struct Load {
        Pointer* pointer;
        Span place;
        clang::SourceLocation name;
    };

    [[nodiscard]] std::optional<PointerId> idOf(const clang::VarDecl* variable) const {
        if (!variable || !variable->getType()->isPointerOrReferenceType())
            return std::nullopt;
        const auto found = std::ranges::find(m_pointers, m_text.locate(variable->getLocation()), &Pointer::where);
        return found == m_pointers.end() ? std::nullopt : std::optional<PointerId>(found - m_pointers.begin());
    }

    void add(const clang::VarDecl& variable, std::optional<std::uint32_t> parameter) {
        if (variable.getType()->isPointerOrReferenceType() && variable.getLocation().isFileID() && !idOf(&variable))
            m_pointers.push_back({m_body.id(), m_text.locate(variable.getLocation()), parameter});
    }

    // Each of these says whether the use ends in a load.

    bool followVariable(const clang::Expr* variable) {
        const auto* user = dyn_cast_or_null<clang::Expr>(m_body.userOf(variable));
        if (!user || !user->getType()->isPointerType() || isa<clang::CallExpr>(user)) {
            m_pointer->mayWrite |= user != nullptr;
            return false;
        }
        return user->isGLValue() ? followVariable(user) : followAddress(user);
    }

    bool followAddress(const clang::Expr* address) {
        const clang::Stmt* user = m_body.userOf(address);
        const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user);
        if (!m_body.isValueUsed(address) || isCast(user, clang::CK_PointerToBoolean) ||
            (binary && binary->isComparisonOp()))
            return false;
        if (isa<clang::ArraySubscriptExpr, clang::UnaryOperator>(user) || isField(user))
            return followPlace(cast<clang::Expr>(user));
        if (binary && binary->isAssignmentOp())
            return flow(variableOf(binary->getLHS()), address);
        if (isa<clang::CastExpr, clang::BinaryOperator, clang::ConditionalOperator>(user) &&
            cast<clang::Expr>(user)->getType()->isPointerType())
            return followAddress(cast<clang::Expr>(user));
        if (libraryCallee(user) == "__ldg") {
            const clang::Expr* callee = cast<clang::CallExpr>(user)->getCallee();
            if (callee->getBeginLoc().isFileID())
                addOnce(m_pointer->loadCalls, *m_text.coverOf(callee->getSourceRange()));
            return false;
        }
        return bind(address, user);
    }

    bool followPlace(const clang::Expr* place) {
        const clang::Stmt* user = m_body.userOf(place);
        if (!m_body.isValueUsed(place) || isa<clang::UnaryExprOrTypeTraitExpr>(user))
            return false;
        const auto* unary = dyn_cast<clang::UnaryOperator>(user);
        if (isCast(user, clang::CK_ArrayToPointerDecay) || (unary && unary->getOpcode() == clang::UO_AddrOf))
            return followAddress(cast<clang::Expr>(user));
        if (isField(user))
            return followPlace(cast<clang::Expr>(user));
        if (!isOnlyRead(m_body, *m_use, place))
            return isCast(user, clang::CK_NoOp) ? followPlace(cast<clang::Expr>(user)) : bind(place, user);
        const auto span = m_text.spanOf(place->getSourceRange());
        if (!span || place->getType().isVolatileQualified() || place->refersToBitField() ||
            !place->getType().isTrivialType(m_use->variable->getASTContext()))
            return false;
        m_loads.push_back({m_pointer, *span, m_text.sources().getFileLoc(m_use->name->getLocation())});
        return true;
    }

    /// That of a packed struct does not count: it may lie at any address.
    static bool isField(const clang::Stmt* node) {
        const auto* member = dyn_cast<clang::MemberExpr>(node);
        const auto* field = member ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
        return field && !field->hasAttr<clang::PackedAttr>() && !field->getParent()->hasAttr<clang::PackedAttr>() &&
               !field->getParent()->hasAttr<clang::MaxFieldAlignmentAttr>();
    }

    bool bind(const clang::Expr* value, const clang::Stmt* user) {
        if (const auto* statement = dyn_cast<clang::DeclStmt>(user))
            for (const clang::Decl* declaration : statement->decls())
                if (const auto* variable = dyn_cast<clang::VarDecl>(declaration);
                    variable && m_body.isInside(value, variable->getInit()))
                    return flow(variable, value);
        return flow(parameterFor(user, value, m_body), value);
    }

    bool flow(const clang::VarDecl* target, const clang::Expr* value) {
        const clang::QualType type = value->isGLValue() ? value->getType() : value->getType()->getPointeeType();
        if (const auto id = idOf(target))
            addOnce(m_pointer->flowsTo, *id);
        else
            m_pointer->mayWrite |= !type.isConstQualified();
        return false;
    }

    const Body& m_body;
    const SourceText& m_text;
    std::vector<Pointer>& m_pointers;
    const Access* m_use = nullptr;
    Pointer* m_pointer = nullptr;
    std::vector<Load> m_loads;
    std::set<clang::SourceLocation> m_otherUses;
};

} // namespace

void describePointers(const Body& body, const SourceText& text, SourceModel& model) {
    PointerDescriber(body, text, model).describe();
}

} // namespace leeway::parsing
