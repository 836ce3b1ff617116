#include "core/source/clang/survey_kernels.h"

#include "core/source/clang/host_values.h"
#include "core/source/clang/signature.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <llvm/ADT/SetVector.h>

namespace leeway::parsing {

namespace {

/// The device variables that a function reaches, through those that it calls too.
class SymbolFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
    explicit SymbolFinder(const SourceText& text) : m_text(text) {}

    bool VisitDeclRefExpr(const clang::DeclRefExpr* name) override { return reach(name->getDecl()); }
    bool VisitMemberExpr(const clang::MemberExpr* member) override { return reach(member->getMemberDecl()); }

    bool reach(const clang::Decl* declaration) {
        if (!m_text.pointOf(declaration->getLocation()) || !m_seen.insert(declaration->getCanonicalDecl()).second)
            return true;
        if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration))
            return TraverseStmt(function->getBody());
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (!variable || !variable->isFileVarDecl() || variable->hasAttr<clang::CUDASharedAttr>() ||
            !(variable->hasAttr<clang::CUDAConstantAttr>() || variable->hasAttr<clang::CUDADeviceAttr>()) ||
            variable->getType()->isDependentType() || variable->getType()->isIncompleteType() ||
            variable->isInvalidDecl())
            return true;
        const clang::Expr* first = variable->getAnyInitializer();
        if (const auto* made = llvm::dyn_cast_or_null<clang::CXXConstructExpr>(first);
            !first || (made && made->getNumArgs() == 0))
            symbols.push_back(variable);
        return true;
    }

    std::vector<const clang::VarDecl*> symbols;

private:
    const SourceText& m_text;
    std::set<const clang::Decl*> m_seen;
};

/// `T` becomes `float` and a number 32, or 4 among others that it may multiply, where there is no default.
std::string guessedArgumentsOf(const clang::FunctionTemplateDecl& pattern) {
    const bool isAlone =
        llvm::count_if(*pattern.getTemplateParameters(), llvm::IsaPred<clang::NonTypeTemplateParmDecl>) == 1;
    std::string list;
    for (const clang::NamedDecl* parameter : *pattern.getTemplateParameters()) {
        const auto* type = dyn_cast<clang::TemplateTypeParmDecl>(parameter);
        const auto* value = dyn_cast<clang::NonTypeTemplateParmDecl>(parameter);
        if ((type && type->hasDefaultArgument()) || (value && value->hasDefaultArgument()))
            break;
        list += list.empty() ? "" : ", ";
        list += !value ? "float" : value->getType()->isBooleanType() ? "false" : isAlone ? "32" : "4";
    }
    return '<' + list + '>';
}

class KernelSurveyor : public clang::ConstDynamicRecursiveASTVisitor {
public:
    KernelSurveyor(const clang::ASTContext& context, const SourceText& text)
        : m_context(context), m_text(text), m_values(context), m_policy(context.getPrintingPolicy()) {
        ShouldVisitTemplateInstantiations = true;
        m_policy.SuppressTagKeyword = m_policy.SuppressUnwrittenScope = true;
    }

    std::vector<SurveyedKernel> survey() {
        for (const clang::Decl* declaration : m_context.getTranslationUnitDecl()->decls())
            if (m_text.pointOf(declaration->getLocation()))
                TraverseDecl(declaration);
        std::vector<SurveyedKernel> kernels;
        for (const clang::FunctionDecl* kernel : m_kernels) {
            const clang::FunctionTemplateDecl* pattern = kernel->getDescribedFunctionTemplate();
            if (!pattern || llvm::none_of(m_kernels, [&](const clang::FunctionDecl* other) {
                    return other->getPrimaryTemplate() &&
                           other->getPrimaryTemplate()->getCanonicalDecl() == pattern->getCanonicalDecl();
                }))
                kernels.push_back(describe(*kernel));
        }
        return kernels;
    }

    bool VisitFunctionDecl(const clang::FunctionDecl* function) override {
        if (function->hasAttr<clang::CUDAGlobalAttr>() && function->doesThisDeclarationHaveABody())
            m_kernels.insert(function);
        return true;
    }

    bool VisitStmt(const clang::Stmt* node) override {
        m_values.note(*node);
        const auto* call = dyn_cast<clang::CallExpr>(node);
        const clang::FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
        if (!callee || call->isInstantiationDependent())
            return true;
        if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(call))
            m_launches.emplace(callee->getCanonicalDecl(), launch);
        else if (callee->getNameAsString().starts_with("cudaMemcpyToSymbol") && call->getNumArgs() > 1)
            if (const auto* name = dyn_cast<clang::DeclRefExpr>(call->getArg(0)->IgnoreParenCasts()))
                m_copies.emplace(name->getDecl()->getCanonicalDecl(), call->getArg(1));
        return true;
    }

private:
    [[nodiscard]] std::string nameOf(const clang::NamedDecl& declaration) const {
        std::string name;
        llvm::raw_string_ostream stream(name);
        declaration.getNameForDiagnostic(stream, m_policy, true);
        return name;
    }

    SurveyedKernel describe(const clang::FunctionDecl& function) {
        SurveyedKernel kernel{nameOf(function), m_text.locate(function.getLocation())};
        kernel.lineCount = m_text.locate(function.getBody()->getEndLoc()).line - kernel.where.line + 1;
        if (const clang::FunctionTemplateDecl* pattern = function.getDescribedFunctionTemplate()) {
            kernel.name += guessedArgumentsOf(*pattern);
            kernel.argumentsAreGuessed = true;
        }
        if (const auto* bounds = function.getAttr<clang::CUDALaunchBoundsAttr>())
            if (const clang::Expr* most = bounds->getMaxThreads(); !most->isValueDependent())
                if (const std::optional<llvm::APSInt> count = most->getIntegerConstantExpr(m_context))
                    kernel.mostThreads = count->getLimitedValue(UINT32_MAX);
        if (const auto launch = m_launches.find(function.getCanonicalDecl()); launch != m_launches.end())
            kernel.launch = describe(*launch->second);
        SymbolFinder finder(m_text);
        finder.reach(&function);
        for (const clang::VarDecl* variable : finder.symbols)
            kernel.symbols.push_back(describe(*variable));
        return kernel;
    }

    SurveyedLaunch describe(const clang::CUDAKernelCallExpr& call) {
        SurveyedLaunch launch{m_text.locate(call.getBeginLoc())};
        if (const clang::CallExpr* settings = call.getConfig(); settings && settings->getNumArgs() >= 3) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                launch.grid[axis] = m_values.of(settings->getArg(0), {"xyz"[axis]});
                launch.block[axis] = m_values.of(settings->getArg(1), {"xyz"[axis]});
            }
            launch.sharedBytes = m_values.of(settings->getArg(2));
        }
        for (unsigned position = 0; position < call.getNumArgs(); ++position)
            addValues(*call.getArg(position), std::to_string(position), launch.arguments);
        return launch;
    }

    SurveyedSymbol describe(const clang::VarDecl& variable) {
        SurveyedSymbol symbol{symbolOf(variable, nameOf(variable)), m_text.locate(variable.getLocation())};
        for (const auto* array = m_context.getAsConstantArrayType(variable.getType()); array;
             array = m_context.getAsConstantArrayType(array->getElementType()))
            symbol.extents.push_back(array->getZExtSize());
        if (const auto copy = m_copies.find(variable.getCanonicalDecl()); copy != m_copies.end())
            if (const auto* address = dyn_cast<clang::UnaryOperator>(copy->second->IgnoreParenCasts()))
                addValues(*address->getSubExpr(), "", symbol.values);
        return symbol;
    }

    void addValues(const clang::Expr& value, const std::string& key, std::map<std::string, HostValue>& values) {
        if (const clang::RecordDecl* record = value.getType()->getAsRecordDecl()) {
            for (const clang::FieldDecl* field : record->fields())
                if (field->getType()->isArithmeticType())
                    values[key + '.' + field->getNameAsString()] = m_values.of(&value, field->getNameAsString());
        } else if (!value.getType()->isPointerType()) {
            values[key] = m_values.of(&value);
        }
    }

    const clang::ASTContext& m_context;
    const SourceText& m_text;
    HostValues m_values;
    clang::PrintingPolicy m_policy;
    llvm::SetVector<const clang::FunctionDecl*> m_kernels;
    std::map<const clang::Decl*, const clang::CUDAKernelCallExpr*> m_launches;
    std::map<const clang::Decl*, const clang::Expr*> m_copies;
};

} // namespace

std::vector<SurveyedKernel> surveyKernels(const clang::ASTContext& context, const SourceText& text) {
    return KernelSurveyor(context, text).survey();
}

} // namespace leeway::parsing
