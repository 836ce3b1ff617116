#pragma once

#include "core/source/clang/source_text.h"

#include <clang/AST/Expr.h>
#include <clang/AST/ParentMap.h>

namespace leeway::parsing {

/// One thing done to a variable, or to the memory that it points or refers to.
struct Access {
    enum class Kind {
        Read,
        Write,
        Update, ///< `+=`, `++`
        Escape, ///< It may be read or written where that cannot be seen.
        Other,  ///< Neither read nor written, as in `sizeof`.
    };
    Kind kind = Kind::Other;
    const clang::VarDecl* variable = nullptr;
    const clang::DeclRefExpr* name = nullptr;
    const clang::Expr* place = nullptr;     ///< The variable with its subscripts and members.
    const clang::Stmt* operation = nullptr; ///< What acts on the place.
    bool indirect = false;                  ///< Through a pointer or a reference.
    bool subscripted = false;

    [[nodiscard]] bool changes() const { return kind != Kind::Read && kind != Kind::Other; }
};

/// The body of one function, or of one instance of a template, indexed for the analyses. Lambdas are part of it.
class Body {
public:
    Body(const clang::FunctionDecl& definition, FunctionId id);

    [[nodiscard]] const clang::FunctionDecl& definition() const { return m_definition; }
    [[nodiscard]] FunctionId id() const { return m_id; }
    /// Every statement and expression, parents first, in source order.
    [[nodiscard]] const std::vector<const clang::Stmt*>& nodes() const { return m_nodes; }
    /// In source order.
    [[nodiscard]] const std::vector<Access>& accesses() const { return m_accesses; }

    [[nodiscard]] const clang::Stmt* parentOf(const clang::Stmt* node) const { return m_parents.getParent(node); }
    /// The parent, past parentheses and the nodes that only manage temporaries.
    [[nodiscard]] const clang::Stmt* userOf(const clang::Stmt* node) const;
    /// A node is inside itself. Nothing is inside null.
    [[nodiscard]] bool isInside(const clang::Stmt* node, const clang::Stmt* ancestor) const;
    /// Whether a node is in the body of a lambda.
    [[nodiscard]] bool isInLambda(const clang::Stmt* node) const;
    [[nodiscard]] bool isValueUsed(const clang::Stmt* expression) const;
    /// An expression as code, in one standard spelling.
    [[nodiscard]] std::string spell(const clang::Expr* expression) const;
    /// The statement that declares a local variable, or null.
    [[nodiscard]] const clang::DeclStmt* declarationOf(const clang::VarDecl* variable) const;
    /// The expressions that a variable is given inside `scope`: its initialiser, and what is assigned or added.
    [[nodiscard]] std::vector<const clang::Expr*> valuesOf(const clang::VarDecl* variable,
                                                           const clang::Stmt* scope) const;

private:
    void addAccesses(Access access);
    void followPointer(Access access, const clang::Expr* pointer);
    [[nodiscard]] Access::Kind kindOf(const Access& access) const;

    const clang::FunctionDecl& m_definition;
    FunctionId m_id;
    clang::ParentMap m_parents;
    std::vector<const clang::Stmt*> m_nodes;
    std::vector<Access> m_accesses;
    std::map<const clang::VarDecl*, const clang::DeclStmt*> m_declarations;
};

[[nodiscard]] bool isCast(const clang::Stmt* node, clang::CastKind kind);
[[nodiscard]] bool isLoop(const clang::Stmt* node);
/// The variable that an expression is, past parentheses and implicit casts, or null.
[[nodiscard]] const clang::VarDecl* variableOf(const clang::Expr* expression);
/// The plain name of what is called, if that is declared by the system or the toolkit; otherwise empty.
[[nodiscard]] llvm::StringRef libraryCallee(const clang::Stmt* node);
[[nodiscard]] bool isBarrier(const clang::Stmt* node);
[[nodiscard]] bool isDynamicShared(const clang::VarDecl& variable);
[[nodiscard]] bool isFromLibrary(const clang::FunctionDecl& function);

template <typename T>
void addOnce(std::vector<T>& list, const T& item) {
    if (!llvm::is_contained(list, item))
        list.push_back(item);
}

} // namespace leeway::parsing
