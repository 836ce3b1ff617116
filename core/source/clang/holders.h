#pragma once

#include "core/source/clang/source_text.h"
#include "core/source/host_code.h"

#include <clang/AST/Expr.h>

namespace leeway::parsing {

/// The type of a number, or of the lanes of a vector such as `float4`.
[[nodiscard]] std::optional<ScalarType> numberIn(clang::QualType element, const clang::ASTContext& context);
/// The definition that the user wrote: the template, for one of its instances. Without one, a declaration.
[[nodiscard]] const clang::FunctionDecl& patternOf(const clang::FunctionDecl& function);
[[nodiscard]] std::optional<FunctionId> idOf(const clang::FunctionDecl& function, const SourceText& text,
                                             const SourceModel& model);

/// Makes the holders of a host code as they are first met. The instances of a template share theirs.
class Holders {
public:
    /// Where a pointer's value, or a place, comes from.
    struct Origins {
        std::vector<HolderId> holders;
        bool hasOther = false;
    };

    Holders(const clang::ASTContext& context, const SourceText& text, const SourceModel& model, HostCode& host)
        : m_context(context), m_text(text), m_model(model), m_host(host) {}

    /// Says whose code the calls that follow are about: one of the model's functions, or else the host's.
    void enter(std::optional<FunctionId> function) { m_function = function; }
    [[nodiscard]] bool isOnHost() const { return !m_function; }

    // Each gives nothing for what is no holder, or is one only on the other side.
    std::optional<HolderId> of(const clang::VarDecl& variable);
    std::optional<HolderId> of(const clang::ExplicitCastExpr& conversion);
    std::optional<HolderId> resultOf(const clang::FunctionDecl& function);
    std::optional<HolderId> parameterOf(const clang::FunctionDecl& function, unsigned position);
    Origins originsOf(const clang::Expr* value);

    HostHolder& operator[](HolderId id) { return m_host.holders[id]; }
    /// The first reason is kept.
    void refuse(HolderId id, clang::SourceLocation where, std::string reason);
    /// Ties a holder to all that a value comes from, or refuses it if some of that is no holder.
    void tie(HolderId id, const clang::Expr* value);
    /// The same, for a value that the holder takes.
    void join(HolderId id, const clang::Expr* value);
    /// Notes that a holder is declared among these, which are all that its statement declares.
    void share(HolderId id, const clang::VarDecl& variable, llvm::ArrayRef<const clang::Decl*> declared);

    /// The text in which a host variable can be named. Nothing for one outside functions.
    [[nodiscard]] std::optional<Span> scopeOf(HolderId id) const;

private:
    std::optional<HolderId> add(clang::SourceLocation key, clang::QualType type, std::optional<FunctionId> function,
                                bool& isNew);
    void spell(HolderId id, clang::TypeLoc written, clang::SourceLocation where);
    void describe(HolderId id, const clang::VarDecl& variable);
    void checkSignature(HolderId id, const clang::FunctionDecl& function);
    [[nodiscard]] bool isOnThisSide(const clang::FunctionDecl& function) const;
    void addOrigins(const clang::Expr* value, Origins& origins);

    const clang::ASTContext& m_context;
    const SourceText& m_text;
    const SourceModel& m_model;
    HostCode& m_host;
    std::optional<FunctionId> m_function;
    std::map<clang::SourceLocation, HolderId> m_ids;
    std::map<HolderId, Span> m_scopes;
};

} // namespace leeway::parsing
