#include "core/source/clang/host_values.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace leeway::parsing {

namespace {

using llvm::dyn_cast;
using llvm::dyn_cast_or_null;

const clang::VarDecl* hostVariableOf(const clang::Expr* expression) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(expression->IgnoreParenCasts());
    const auto* variable = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    return variable ? variable->getCanonicalDecl() : nullptr;
}

std::optional<unsigned> positionOfField(clang::QualType type, const std::string& name) {
    if (const clang::RecordDecl* record = type->getAsRecordDecl())
        for (const clang::FieldDecl* field : record->fields())
            if (field->getName() == name)
                return field->getFieldIndex();
    return std::nullopt;
}

int nodeCountOf(const HostValue& value) {
    int count = 1;
    for (const HostValue& operand : value.operands)
        count += nodeCountOf(operand);
    return count;
}

} // namespace

void HostValues::noteAssignment(const clang::Expr* place, const clang::Expr* value) {
    const auto* member = dyn_cast<clang::MemberExpr>(place->IgnoreParens());
    if (const clang::VarDecl* variable = hostVariableOf(member ? member->getBase() : place))
        m_assignments[variable].push_back(
            {member ? member->getMemberDecl()->getNameAsString() : "", value, value->getEndLoc()});
}

void HostValues::note(const clang::Stmt& node) {
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node); binary && binary->getOpcode() == clang::BO_Assign)
        noteAssignment(binary->getLHS(), binary->getRHS());
    if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(&node)) {
        if (call->getOperator() == clang::OO_Equal)
            noteAssignment(call->getArg(0), call->getArg(1));
        else if (call->getOperator() == clang::OO_GreaterGreater)
            m_filledElsewhere.insert(hostVariableOf(call->getArg(1)));
        return;
    }
    const auto* call = dyn_cast<clang::CallExpr>(&node);
    const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
    if (!callee)
        return;
    // What a function passes to itself says nothing of its first call.
    const clang::SourceManager& sources = m_context.getSourceManager();
    if (const clang::Stmt* body = callee->getBody();
        !body || body->getSourceRange().isInvalid() || call->getBeginLoc().isInvalid() ||
        !sources.isPointWithin(call->getBeginLoc(), body->getBeginLoc(), body->getEndLoc()))
        m_callers.emplace(callee->getCanonicalDecl(), call);
    for (const clang::Expr* argument : call->arguments())
        if (const auto* address = dyn_cast<clang::UnaryOperator>(argument->IgnoreParenCasts());
            address && address->getOpcode() == clang::UO_AddrOf && !callee->getNameAsString().starts_with("cudaMemcpy"))
            m_filledElsewhere.insert(hostVariableOf(address->getSubExpr()));
}

HostValue HostValues::of(const clang::Expr* expression, const std::string& member) {
    constexpr int mostSteps = 1500;
    m_stepsLeft = mostSteps;
    return read(expression, member);
}

HostValue HostValues::read(const clang::Expr* expression, const std::string& member) {
    constexpr int deepest = 60;
    const llvm::SaveAndRestore depth(m_depth, m_depth + 1);
    if (!expression || m_depth > deepest || --m_stepsLeft < 0 || expression->isInstantiationDependent())
        return {};
    expression = expression->IgnoreParenImpCasts();
    if (const auto* conversion = dyn_cast<clang::CastExpr>(expression))
        return read(conversion->getSubExpr(), member);
    if (const auto* byDefault = dyn_cast<clang::CXXDefaultArgExpr>(expression))
        return read(byDefault->getExpr(), member);
    if (const auto* call = dyn_cast<clang::CallExpr>(expression))
        return ofCall(*call, member);
    // A constant outside functions may be compiled into the kernel too, so it must not seem free to change.
    if (const clang::VarDecl* variable = hostVariableOf(expression);
        variable && (!member.empty() || variable->isLocalVarDeclOrParm() || !variable->getType().isConstQualified()))
        return ofVariable(*variable, member, expression->getBeginLoc());
    return member.empty() ? ofNumber(*expression) : ofMember(*expression, member);
}

HostValue HostValues::ofNumber(const clang::Expr& expression) {
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(&expression); binary && !binary->isAssignmentOp()) {
        const bool isRatio = binary->getOpcode() == clang::BO_Div && binary->getType()->isRealFloatingType();
        return operation(isRatio ? "ratio" : binary->getOpcodeStr().str(), {binary->getLHS(), binary->getRHS()});
    }
    if (const auto* choice = dyn_cast<clang::ConditionalOperator>(&expression))
        return operation("?", {choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr()});
    if (clang::Expr::EvalResult result; expression.EvaluateAsRValue(result, m_context)) {
        if (result.Val.isInt())
            return {HostValue::Kind::Number, result.Val.getInt().roundToDouble(result.Val.getInt().isSigned())};
        if (result.Val.isFloat() && m_context.getTypeSize(expression.getType()) <= 64)
            return {HostValue::Kind::Number, result.Val.getFloat().convertToDouble()};
    }
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&expression);
        unary && (unary->getOpcode() == clang::UO_Minus || unary->getOpcode() == clang::UO_LNot))
        return operation(unary->getOpcode() == clang::UO_Minus ? "negate" : "!", {unary->getSubExpr()});
    if (const auto* member = dyn_cast<clang::MemberExpr>(&expression))
        return read(member->getBase(), member->getMemberDecl()->getNameAsString());
    // Of a list of sizes that the program tries in turn, the middle one.
    const auto* element = dyn_cast<clang::ArraySubscriptExpr>(&expression);
    const clang::VarDecl* array = element ? hostVariableOf(element->getBase()) : nullptr;
    const auto* list = array ? dyn_cast_or_null<clang::InitListExpr>(array->getAnyInitializer()) : nullptr;
    if (!list || list->getNumInits() == 0 || m_filledElsewhere.contains(array))
        return {};
    const std::optional<llvm::APSInt> index = element->getIdx()->getIntegerConstantExpr(m_context);
    return read(list->getInit(index ? index->getLimitedValue(list->getNumInits() - 1) : list->getNumInits() / 2), {});
}

HostValue HostValues::ofMember(const clang::Expr& whole, const std::string& member) {
    const std::optional<unsigned> position = positionOfField(whole.getType(), member);
    if (const auto* list = dyn_cast<clang::InitListExpr>(&whole); list && position && *position < list->getNumInits())
        return read(list->getInit(*position), {});
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(&whole))
        return read(unary->getSubExpr(), member);
    const auto* made = dyn_cast<clang::CXXConstructExpr>(&whole);
    if (made && made->getConstructor()->isCopyOrMoveConstructor())
        return read(made->getArg(0), member);
    if (made && position && made->getNumArgs() == 3 && made->getConstructor()->getParent()->getName() == "dim3")
        return read(made->getArg(*position), {});
    return {};
}

HostValue HostValues::ofVariable(const clang::VarDecl& variable, const std::string& member, clang::SourceLocation use) {
    if (const auto passed = m_passed.find(&variable); passed != m_passed.end() && member.empty()) {
        m_stepsLeft -= nodeCountOf(passed->second);
        return m_stepsLeft < 0 ? HostValue{} : passed->second;
    }
    HostValue value{.kind = HostValue::Kind::Variable,
                    .text = variable.getNameAsString() + (member.empty() ? "" : "_" + member),
                    .variable = m_numbers.emplace(std::pair(&variable, member), m_numbers.size()).first->second};
    if (HostValue last = lastValueOf(variable, member, use); last.kind != HostValue::Kind::Unknown)
        value.operands.push_back(std::move(last));
    return value;
}

/// One that cannot be told, such as `atoi(argv[1])`, gives way to the one before it, which is often a default.
HostValue HostValues::lastValueOf(const clang::VarDecl& variable, const std::string& member,
                                  clang::SourceLocation use) {
    const clang::SourceManager& sources = m_context.getSourceManager();
    for (const Assignment& assignment : llvm::reverse(m_assignments[&variable])) {
        const bool comesFirst =
            sources.isBeforeInTranslationUnit(sources.getExpansionLoc(assignment.end), sources.getExpansionLoc(use));
        const bool holdsUse =
            !comesFirst && !sources.isBeforeInTranslationUnit(sources.getExpansionLoc(use),
                                                              sources.getExpansionLoc(assignment.value->getBeginLoc()));
        if ((variable.isLocalVarDeclOrParm() ? !comesFirst : holdsUse) ||
            (!assignment.member.empty() && assignment.member != member))
            continue;
        if (HostValue value = read(assignment.value, assignment.member.empty() ? member : "");
            value.kind != HostValue::Kind::Unknown)
            return value;
    }
    if (m_filledElsewhere.contains(&variable))
        return {};
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
    if (!parameter)
        return read(variable.getAnyInitializer(), member);
    const auto* function = dyn_cast<clang::FunctionDecl>(parameter->getDeclContext());
    const auto caller = function ? m_callers.find(function->getCanonicalDecl()) : m_callers.end();
    if (caller == m_callers.end() || parameter->getFunctionScopeIndex() >= caller->second->getNumArgs())
        return {};
    return read(caller->second->getArg(parameter->getFunctionScopeIndex()), member);
}

HostValue HostValues::ofCall(const clang::CallExpr& call, const std::string& member) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (!callee)
        return {};
    const std::string name = callee->getNameAsString();
    const std::vector<const clang::Expr*> arguments(call.arg_begin(), call.arg_end());
    for (const std::string known : {"min", "max", "ceil", "floor", "sqrt"})
        if ((name == known || name == known + 'f') && arguments.size() == (known.starts_with('m') ? 2U : 1U))
            return operation(known, arguments);

    const auto* body = dyn_cast_or_null<clang::CompoundStmt>(callee->getBody(callee));
    const auto* exit = body ? dyn_cast_or_null<clang::ReturnStmt>(body->body_back()) : nullptr;
    if (!exit || callee->getNumParams() != arguments.size() ||
        m_context.getSourceManager().isInSystemHeader(callee->getLocation()))
        return {};
    std::map<const clang::VarDecl*, HostValue> passed = m_passed;
    for (unsigned i = 0; i < arguments.size(); ++i)
        passed[callee->getParamDecl(i)] = read(arguments[i], {});
    const llvm::SaveAndRestore inside(m_passed, std::move(passed));
    return read(exit->getRetValue(), member);
}

HostValue HostValues::operation(std::string text, const std::vector<const clang::Expr*>& operands) {
    HostValue value{.kind = HostValue::Kind::Operation, .text = std::move(text)};
    for (const clang::Expr* operand : operands)
        if (value.operands.emplace_back(read(operand, {})).kind == HostValue::Kind::Unknown)
            return {};
    return value;
}

} // namespace leeway::parsing
