#include "core/source/clang/carried.h"

#include "core/source/clang/dependence.h"
#include "core/source/clang/hidden_updates.h"
#include "core/source/clang/loans.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace leeway::parsing {

namespace {

using AccessKind = Access::Kind;

/// One statement that adds to a place: `x += a`, `x++`, `x = x + a - b`, `x = fmaf(a, b, x)`.
struct Addition {
    const Access* access = nullptr;
    const clang::Expr* oldValue = nullptr;   ///< Where the place is read again on the right.
    std::vector<const clang::Expr*> addends; ///< Scaling these scales what is added. Empty for `++`.
};

/// The members of a value of one of CUDA's floating-point vector types. Any other value has none.
std::vector<const clang::FieldDecl*> lanesOf(const clang::Expr* value) {
    const clang::RecordDecl* record = value->getType()->getAsRecordDecl();
    llvm::StringRef name = record && record->getIdentifier() ? record->getName() : "";
    if ((name.consume_front("float") || name.consume_front("double")) && name.size() == 1 && llvm::isDigit(name[0]))
        return {record->field_begin(), record->field_end()};
    return {};
}

/// The accesses in a loop to one variable, or to what it points at.
class Group {
public:
    Group(const Body& body, const clang::Stmt* loop, const SourceText& text, const Access& change)
        : m_body(body), m_loop(loop), m_text(text), m_change(change) {
        const LoopParts parts = partsOf(loop);
        for (const Access& access : body.accesses())
            if (access.variable == change.variable && access.indirect == change.indirect &&
                access.kind != AccessKind::Other && body.isInside(access.name, loop) &&
                !body.isInside(access.name, parts.init))
                m_accesses.push_back(&access);
    }

    void describe(std::vector<CarriedValue>& carried) const {
        const auto movesWithCounter = [&](const Access* access) {
            return !access->changes() || addressDependence(m_body, m_loop, *access) == Dependence::Counter;
        };
        if (std::ranges::all_of(m_accesses, movesWithCounter) || isWrittenBeforeRead() || isSelection())
            return;
        auto sums = describeSums();
        if (sums.empty())
            sums.push_back({CarriedValue::Kind::Other, m_change.variable->getNameAsString(), where()});
        carried.insert(carried.end(), sums.begin(), sums.end());
    }

private:
    [[nodiscard]] Location where() const { return m_text.locate(m_change.name->getLocation()); }
    [[nodiscard]] bool isElements() const { return m_change.indirect || m_change.variable->getType()->isArrayType(); }

    [[nodiscard]] bool isSame(const clang::Expr* a, const clang::Expr* b) const {
        return m_body.spell(a) == m_body.spell(b);
    }

    /// Whether a write has surely happened when a later access does.
    [[nodiscard]] bool precedes(const Access& write, const Access& later) const {
        if (write.kind != AccessKind::Write || &write >= &later || m_body.isInside(later.name, write.operation))
            return false;

        // A tile is often filled under a bounds test, or by other threads, and then only read.
        if (isElements() && later.kind == AccessKind::Read && !feedsItself(later))
            return true;
        if (write.place != write.name && !isSame(write.place, later.place))
            return false;
        for (const clang::Stmt* node = m_body.parentOf(write.operation); node; node = m_body.parentOf(node)) {
            if (isa<clang::IfStmt, clang::SwitchStmt, clang::ConditionalOperator>(node))
                return false;
            if (m_body.isInside(later.name, node))
                break;
        }
        return true;
    }

    [[nodiscard]] bool feedsItself(const Access& read) const {
        return std::ranges::any_of(m_accesses, [&](const Access* access) {
            return access->changes() && m_body.isInside(read.name, access->operation) &&
                   isSame(read.place, access->place);
        });
    }

    [[nodiscard]] bool isWrittenBeforeRead() const {
        return std::ranges::all_of(m_accesses, [&](const Access* access) {
            return access->kind == AccessKind::Write ||
                   std::ranges::any_of(m_accesses, [&](const Access* write) { return precedes(*write, *access); });
        });
    }

    /// What finally takes a value that is handed on unchanged, by `?:`, minima and maxima.
    [[nodiscard]] const clang::Stmt* takerOf(const clang::Expr* value) const {
        const clang::Stmt* user = m_body.userOf(value);
        const llvm::StringRef callee = libraryCallee(user).rtrim('f');
        const auto* choice = dyn_cast_or_null<clang::ConditionalOperator>(user);
        if (llvm::isa_and_nonnull<clang::ImplicitCastExpr, clang::MaterializeTemporaryExpr>(user) ||
            callee.ends_with("min") || callee.ends_with("max") ||
            (choice && !m_body.isInside(value, choice->getCond())))
            return takerOf(llvm::cast<clang::Expr>(user));
        return callee == "fabs" || callee == "abs" ? comparisonOf(llvm::cast<clang::Expr>(user)) : user;
    }

    [[nodiscard]] const clang::Stmt* comparisonOf(const clang::Expr* value) const {
        const auto* taker = dyn_cast_or_null<clang::BinaryOperator>(takerOf(value));
        return taker && taker->isComparisonOp() ? taker : nullptr;
    }

    /// Whether a write may leave the old value: `m = fmaxf(m, v)`, `m = v > m ? v : m`, `if (v > m) m = v`.
    [[nodiscard]] bool mayKeepOldValue(const Access& write) const {
        for (const clang::Stmt* node = write.operation; node != m_loop; node = m_body.parentOf(node))
            if (isa<clang::IfStmt>(node))
                return true;
        return std::ranges::any_of(m_accesses, [&](const Access* read) {
            return read->kind == AccessKind::Read && takerOf(read->place) == write.operation;
        });
    }

    [[nodiscard]] bool isOnlyCompared(const clang::VarDecl* variable) const {
        return variable && std::ranges::all_of(m_body.accesses(), [&](const Access& access) {
                   return access.variable != variable || !m_body.isInside(access.name, m_loop) ||
                          access.kind == AccessKind::Write ||
                          (access.kind == AccessKind::Read && comparisonOf(access.place));
               });
    }

    /// Whether it only ever holds one of the values that it was offered: a minimum, a maximum, the runner-up, or the
    /// index of one of these. The loop compares it and hands it on, but computes nothing from it.
    [[nodiscard]] bool isSelection() const {
        return std::ranges::all_of(m_accesses, [&](const Access* access) {
            if (access->kind == AccessKind::Write)
                return mayKeepOldValue(*access);
            const auto* taker = dyn_cast_or_null<clang::BinaryOperator>(takerOf(access->place));
            if (access->kind == AccessKind::Read)
                return taker && (taker->isComparisonOp() || (taker->getOpcode() == clang::BO_Assign &&
                                                             (isOnlyCompared(variableOf(taker->getLHS())) ||
                                                              isSame(taker->getLHS(), access->place))));
            const clang::Stmt* call = access->operation;
            while (llvm::isa_and_nonnull<clang::UnaryOperator, clang::CastExpr>(call))
                call = m_body.userOf(call);
            const llvm::StringRef callee = libraryCallee(call);
            return (callee.starts_with("atomicMin") || callee.starts_with("atomicMax")) && !m_body.isValueUsed(call);
        });
    }

    /// Splits `a + b - c` into its terms, and picks out a `place` that is added.
    void addTerms(const clang::Expr* value, bool negated, Addition& addition) const {
        const clang::Expr* bare = value->IgnoreParenImpCasts();
        const auto* sum = dyn_cast<clang::BinaryOperator>(bare);
        if (sum && sum->isAdditiveOp() && !addition.oldValue) {
            addTerms(sum->getLHS(), negated, addition);
            addTerms(sum->getRHS(), negated != (sum->getOpcode() == clang::BO_Sub), addition);
        } else if (!negated && !addition.oldValue && isSame(bare, addition.access->place)) {
            addition.oldValue = bare;
        } else if (libraryCallee(bare).rtrim('f') == "fma" && !addition.oldValue) {
            addition.addends.push_back(llvm::cast<clang::CallExpr>(bare)->getArg(0));
            addTerms(llvm::cast<clang::CallExpr>(bare)->getArg(2), negated, addition);
        } else {
            addition.addends.push_back(value);
        }
    }

    [[nodiscard]] std::optional<Addition> additionOf(const Access& access) const {
        const clang::QualType type = access.place->getType();
        if (access.kind == AccessKind::Escape || m_body.isValueUsed(access.operation) || !type->isArithmeticType() ||
            type->isBooleanType())
            return std::nullopt;
        Addition addition{&access};
        const auto* assignment = dyn_cast<clang::BinaryOperator>(access.operation);
        if (!assignment)
            return addition;
        if (assignment->getOpcode() == clang::BO_AddAssign || assignment->getOpcode() == clang::BO_SubAssign)
            return Addition{&access, nullptr, {assignment->getRHS()}};
        if (assignment->getOpcode() == clang::BO_Assign)
            addTerms(assignment->getRHS(), false, addition);
        return addition.oldValue ? std::optional(addition) : std::nullopt;
    }

    /// `sum += v`, `sum -= v` or `sum = sum + v` for a `float3` or its like. CUDA leaves these operators to the user,
    /// and they are taken to mean what they say.
    [[nodiscard]] std::optional<Addition> vectorAdditionOf(const Access& access) const {
        const auto* call = dyn_cast_or_null<clang::CXXOperatorCallExpr>(access.operation);
        if (!call || m_body.isValueUsed(call) || !m_body.isInside(access.place, call->getArg(0)))
            return std::nullopt;
        if (call->getOperator() == clang::OO_PlusEqual || call->getOperator() == clang::OO_MinusEqual)
            return Addition{&access};
        const auto* sum = call->getOperator() == clang::OO_Equal
                              ? dyn_cast<clang::CXXOperatorCallExpr>(call->getArg(1)->IgnoreImplicit())
                              : nullptr;
        if (!sum || sum->getNumArgs() != 2 ||
            (sum->getOperator() != clang::OO_Plus && sum->getOperator() != clang::OO_Minus))
            return std::nullopt;
        const clang::Expr* first = sum->getArg(0)->IgnoreUnlessSpelledInSource();
        return isSame(first, access.place) ? std::optional(Addition{&access, first}) : std::nullopt;
    }

    /// Empty unless every access is part of an addition that can be rescaled.
    [[nodiscard]] std::vector<CarriedValue> describeSums() const {
        std::vector<Addition> additions;
        for (const Access* access : m_accesses) {
            if (access->kind == AccessKind::Read) {
                if (additions.empty() || additions.back().oldValue != access->place)
                    return {};
            } else if (const auto addition =
                           lanesOf(access->place).empty() ? additionOf(*access) : vectorAdditionOf(*access)) {
                additions.push_back(*addition);
            } else if (access->kind != AccessKind::Write ||
                       addressDependence(m_body, m_loop, *access) != Dependence::Counter) {
                return {};
            }
        }
        const bool isLocal = !isElements() && m_change.variable->hasLocalStorage() &&
                             std::ranges::none_of(m_accesses, &Access::subscripted);
        return isLocal ? localSums(additions) : spreadSum(additions);
    }

    [[nodiscard]] std::vector<CarriedValue> localSums(const std::vector<Addition>& additions) const {
        // The rescaling comes after the loop, so the sum must live that long, and no jump may pass it.
        const auto jumpsOut = [&](const clang::Stmt* node) {
            return isa<clang::GotoStmt>(node) && m_body.isInside(node, m_loop);
        };
        // What the loop adds to it by another name would be rescaled twice.
        const bool mayHaveSecondName =
            hasLastingAlias(m_body, m_change.variable) &&
            std::ranges::any_of(m_body.accesses(), [&](const Access& access) {
                return access.indirect && m_body.declarationOf(access.variable) && m_body.isInside(access.name, m_loop);
            });
        if (m_body.isInside(m_body.declarationOf(m_change.variable), m_loop) || mayHaveSecondName ||
            std::ranges::any_of(m_body.nodes(), jumpsOut))
            return {};
        std::vector<CarriedValue> sums;
        for (const Addition& addition : additions) {
            const clang::Expr* place = addition.access->place;
            const clang::PrintingPolicy policy = m_change.variable->getASTContext().getPrintingPolicy();
            const auto add = [&](const std::string& name, clang::QualType type) {
                if (std::ranges::count(sums, name, &CarriedValue::name) == 0)
                    sums.push_back({CarriedValue::Kind::LocalSum, name, where(),
                                    m_body.definition().isTemplateInstantiation() ? "" : type.getAsString(policy)});
            };
            for (const clang::FieldDecl* lane : lanesOf(place))
                add(m_body.spell(place) + "." + lane->getNameAsString(), lane->getType());
            if (lanesOf(place).empty())
                add(m_body.spell(place), place->getType());
        }
        return sums;
    }

    [[nodiscard]] std::vector<CarriedValue> spreadSum(const std::vector<Addition>& additions) const {
        CarriedValue sum{CarriedValue::Kind::SpreadSum, m_change.variable->getNameAsString(), where()};
        for (const Addition& addition : additions) {
            const Dependence dependence = addressDependence(m_body, m_loop, *addition.access);
            if (dependence == Dependence::Counter)
                continue;
            if (dependence == Dependence::Irregular || addition.addends.empty() ||
                !addition.access->place->getType()->isRealFloatingType() ||
                addition.access->operation->getBeginLoc().isMacroID())
                return {};
            for (const clang::Expr* addend : addition.addends) {
                const auto span = m_text.spanOf(addend->getSourceRange());
                if (!span)
                    return {};
                sum.addends.push_back(*span);
            }
        }
        return {sum};
    }

    const Body& m_body;
    const clang::Stmt* m_loop;
    const SourceText& m_text;
    const Access& m_change;
    std::vector<const Access*> m_accesses;
};

} // namespace

std::vector<CarriedValue> findCarriedValues(const Body& body, const clang::Stmt* loop, const SourceText& text) {
    const clang::Stmt* loopBody = partsOf(loop).body;
    std::vector<CarriedValue> carried;
    std::set<std::pair<const clang::VarDecl*, bool>> seen;
    for (const Access& access : body.accesses()) {
        const bool isFresh = !access.indirect && access.variable->hasLocalStorage() &&
                             body.isInside(body.declarationOf(access.variable), loopBody);
        if (access.changes() && !isFresh && body.isInside(access.name, loopBody) &&
            seen.emplace(access.variable, access.indirect).second)
            Group(body, loop, text, access).describe(carried);
    }
    if (const clang::Expr* hidden = findHiddenUpdate(body, loop))
        carried.push_back({CarriedValue::Kind::Other, body.spell(hidden), text.locate(hidden->getExprLoc())});
    return carried;
}

} // namespace leeway::parsing
