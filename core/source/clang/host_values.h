#pragma once

#include "core/source/survey.h"

#include <clang/Basic/SourceLocation.h>

#include <set>

namespace clang {
class ASTContext;
class CallExpr;
class Expr;
class FunctionDecl;
class Stmt;
class VarDecl;
} // namespace clang

namespace leeway::parsing {

/// Reads host expressions back to where their numbers come from: through variables, the members of structs, the first
/// caller of a function, and helpers that only return a value. Branches and loops are ignored, so the answer is a
/// guess.
class HostValues {
public:
    explicit HostValues(const clang::ASTContext& context) : m_context(context) {}

    /// Takes note of an assignment, a call or an address. It must see all of them before it is asked.
    void note(const clang::Stmt& node);
    /// The value of an expression, or of its `member` if that is not empty.
    [[nodiscard]] HostValue of(const clang::Expr* expression, const std::string& member = {});

private:
    struct Assignment {
        std::string member;
        const clang::Expr* value = nullptr;
        clang::SourceLocation end;
    };

    HostValue read(const clang::Expr* expression, const std::string& member);
    HostValue ofNumber(const clang::Expr& expression);
    HostValue ofMember(const clang::Expr& whole, const std::string& member);
    HostValue ofVariable(const clang::VarDecl& variable, const std::string& member, clang::SourceLocation use);
    HostValue lastValueOf(const clang::VarDecl& variable, const std::string& member, clang::SourceLocation use);
    HostValue ofCall(const clang::CallExpr& call, const std::string& member);
    HostValue operation(std::string text, const std::vector<const clang::Expr*>& operands);
    void noteAssignment(const clang::Expr* place, const clang::Expr* value);

    const clang::ASTContext& m_context;
    std::map<const clang::VarDecl*, std::vector<Assignment>> m_assignments;
    std::map<const clang::FunctionDecl*, const clang::CallExpr*> m_callers;
    std::set<const clang::VarDecl*> m_filledElsewhere; ///< As by `scanf("%d", &n)`.
    std::map<std::pair<const clang::VarDecl*, std::string>, std::uint32_t> m_numbers;
    std::map<const clang::VarDecl*, HostValue> m_passed; ///< The parameters of the helpers that are being read.
    int m_depth = 0;
    int m_stepsLeft = 0;
};

} // namespace leeway::parsing
