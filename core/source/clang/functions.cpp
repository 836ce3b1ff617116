#include "core/source/clang/functions.h"

#include "core/source/clang/body.h"
#include "core/source/clang/loops.h"
#include "core/source/clang/parameters.h"
#include "core/source/clang/pointers.h"
#include "core/source/clang/signature.h"
#include "core/source/clang/syntax_tree.h"
#include "core/source/clang/uses.h"
#include "core/source/clang/variables.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace leeway::parsing {

namespace {

/// `__syncthreads`, or for a cooperative group its class and `::sync`, whichever way the call is written.
std::string barrierName(const clang::CallExpr& call) {
    const clang::FunctionDecl& callee = *call.getDirectCallee();
    const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
    const clang::CXXRecordDecl* group = method                  ? method->getParent()
                                        : call.getNumArgs() > 0 ? call.getArg(0)->getType()->getAsCXXRecordDecl()
                                                                : nullptr;
    if (!group || callee.getName() != "sync")
        return callee.getNameAsString();
    return (group->getName().contains("_tile") ? "thread_block_tile" : group->getNameAsString()) + "::sync";
}

/// The declaration that the user wrote: the template, for one of its instances.
const clang::FunctionDecl* writtenForm(const clang::FunctionDecl* function) {
    const clang::FunctionDecl* pattern = function->getTemplateInstantiationPattern();
    return (pattern ? pattern : function)->getCanonicalDecl();
}

/// The function that a node names or constructs with, and where it does so.
std::pair<const clang::FunctionDecl*, clang::SourceLocation> functionUsedBy(const clang::Stmt* node) {
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
        return {dyn_cast<clang::FunctionDecl>(name->getDecl()), name->getLocation()};
    if (const auto* member = dyn_cast<clang::MemberExpr>(node))
        return {dyn_cast<clang::FunctionDecl>(member->getMemberDecl()), member->getMemberLoc()};
    if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(node))
        return {construction->getConstructor(), construction->getLocation()};
    return {};
}

using FunctionIds = std::map<const clang::FunctionDecl*, FunctionId>;

/// Marks the functions that code outside the workload's reach also names, or may name.
class OutsideUseFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
    OutsideUseFinder(const FunctionIds& ids, SourceModel& model) : m_ids(ids), m_model(model) {
        ShouldVisitTemplateInstantiations = true;
    }

    bool TraverseDecl(const clang::Decl* declaration) override {
        const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
        if (!function || !m_ids.contains(writtenForm(function)))
            return clang::ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
        // The host's calls may be in another file, or behind an `#if` that a device compile does not enter.
        if (function->hasAttr<clang::CUDAHostAttr>())
            mark(function);
        if (function->isTemplateInstantiation() && function->doesThisDeclarationHaveABody() &&
            !function->isInvalidDecl())
            m_instances.push_back(function);
        return true;
    }
    bool VisitStmt(const clang::Stmt* node) override {
        mark(functionUsedBy(node).first);
        if (const auto* name = dyn_cast<clang::OverloadExpr>(node))
            for (const clang::NamedDecl* candidate : name->decls())
                mark(candidate->getAsFunction());
        return true;
    }

    /// All instances of the workload's templates, whoever made them.
    [[nodiscard]] const std::vector<const clang::FunctionDecl*>& instances() const { return m_instances; }

private:
    void mark(const clang::FunctionDecl* function) {
        if (const auto found = function ? m_ids.find(writtenForm(function)) : m_ids.end(); found != m_ids.end())
            mark(m_model.functions[found->second]);
    }
    void mark(Function& function) {
        if (function.kernel || std::exchange(function.usedElsewhere, true))
            return;
        for (const Function::Call& call : function.calls)
            mark(m_model.functions[call.callee]);
    }

    const FunctionIds& m_ids;
    SourceModel& m_model;
    std::vector<const clang::FunctionDecl*> m_instances;
};

class FunctionDescriber {
public:
    FunctionDescriber(const SourceText& text, SourceModel& model) : m_text(text), m_model(model) {}

    /// Describes a definition and all that it reaches.
    FunctionId add(const clang::FunctionDecl& definition) {
        const auto [entry, isNew] = m_ids.emplace(writtenForm(&definition), m_model.functions.size());
        const FunctionId id = entry->second;
        if (isNew)
            m_model.functions.push_back(describe(*entry->first->getDefinition()));
        if (std::ranges::count(m_instances, &definition, &DescribedInstance::definition) > 0)
            return id;

        const Body body(definition, id);
        const LoopIds loops = describeLoops(body, m_text, m_model);
        m_instances.push_back({&definition, id, m_isOutside, loops});
        describeVariables(body, m_text, m_model, m_variables);
        for (const clang::Stmt* node : body.nodes()) {
            addOperation(id, node);
            addCall(id, node);
        }
        describeUses(body, loops, m_text, m_model, m_variables);
        describePointers(body, m_text, m_model);
        for (const Access& access : body.accesses())
            if (isDynamicShared(*access.variable))
                addOnce(m_model.functions[id].dynamicShared, m_text.locate(access.variable->getLocation()));
        return id;
    }

    /// An edit of a template reaches all its instances, so those outside the workload have a say in what can be done.
    /// They add no function, and do not change the types that are shown.
    void addOtherInstances(std::span<const clang::FunctionDecl* const> instances) {
        m_isOutside = true;
        const std::vector<Variable> own = m_model.variables;
        for (const clang::FunctionDecl* instance : instances)
            if (!m_model.functions[m_ids.at(writtenForm(instance))].usedElsewhere)
                add(*instance);
        for (std::size_t id = 0; id < own.size(); ++id)
            std::tie(m_model.variables[id].type, m_model.variables[id].typeName) =
                std::tie(own[id].type, own[id].typeName);
    }

    void checkCalls() {
        for (const DescribedInstance& instance : m_instances) {
            const Body body(*instance.definition, 0);
            for (const clang::Stmt* node : body.nodes())
                checkCall(body, node, m_text, m_model);
        }
    }

    [[nodiscard]] Syntax syntax(std::span<const clang::FunctionDecl* const> kernels) const {
        return describeSyntax(m_instances, kernels, m_variables, m_text, m_model);
    }

    [[nodiscard]] const FunctionIds& ids() const { return m_ids; }

private:
    [[nodiscard]] Function describe(const clang::FunctionDecl& written) const {
        Function function{.where = m_text.locate(written.getLocation()),
                          .lastLine = m_text.locate(written.getEndLoc()).line};
        function.name = written.getNameAsString();
        for (const auto* scope = written.getDeclContext(); scope; scope = scope->getParent())
            if (const auto* named = dyn_cast<clang::NamedDecl>(scope); named && named->getIdentifier())
                function.name.insert(0, named->getNameAsString() + "::");
        if (written.hasAttr<clang::CUDAGlobalAttr>())
            function.kernel = describeKernel(written);

        for (const auto* scope = written.getDeclContext(); scope; scope = scope->getParent())
            for (const clang::NamedDecl* other : scope->getRedeclContext()->lookup(written.getDeclName()))
                function.isOverloaded |=
                    !other->getAsFunction() || writtenForm(other->getAsFunction()) != writtenForm(&written);

        const auto* method = dyn_cast<clang::CXXMethodDecl>(&written);
        if (!written.getIdentifier() || (method && method->isVirtual()) || written.isFunctionTemplateSpecialization())
            function.cloneObstacle = {function.where, "a function of its kind cannot be copied under another name"};
        for (const clang::FunctionDecl* declaration : written.redecls()) {
            const clang::FunctionTemplateDecl* outer = declaration->getDescribedFunctionTemplate();
            const auto whole = m_text.coverOf(outer ? outer->getSourceRange() : declaration->getSourceRange());
            const auto name = m_text.spanOf(declaration->getLocation());
            if (whole && name && declaration->getLocation().isFileID())
                function.declarations.push_back(
                    {widenToWholeDeclaration(*declaration, *whole, {whole->file, 0, UINT32_MAX}, m_text), *name,
                     templateParametersOf(*declaration, m_text)});
            else
                function.cloneObstacle = {m_text.locate(declaration->getLocation()), "a macro declares it"};
        }
        return function;
    }

    [[nodiscard]] Function::Kernel describeKernel(const clang::FunctionDecl& written) const {
        Function::Kernel kernel;
        const clang::SourceLocation name =
            written.getQualifierLoc() ? written.getQualifierLoc().getBeginLoc() : written.getLocation();
        const auto body = m_text.spanOf(written.getBody()->getSourceRange());
        if (!name.isFileID() || !body || !written.getBody()->getBeginLoc().isFileID()) {
            kernel.obstacle = {m_text.locate(name), "a macro defines the kernel"};
            return kernel;
        }
        kernel.attributePoint = *m_text.pointOf(name);
        kernel.body = *body;
        for (const clang::FunctionDecl* declaration : written.redecls()) {
            for (const clang::Attr* attribute : declaration->attrs()) {
                const auto* note = dyn_cast<clang::AnnotateAttr>(attribute);
                if (attribute->isInherited() ||
                    !(isa<clang::CUDALaunchBoundsAttr>(attribute) || (note && note->getAnnotation() == "maxnreg")))
                    continue;
                const auto use = m_text.coverOf(attribute->getRange());
                const std::string spelled = use ? m_text.textOf(*use) : "";
                if (spelled.starts_with("__launch_bounds__") || spelled.starts_with("__maxnreg__"))
                    kernel.registerAttributes.push_back(*use);
                else
                    kernel.obstacle = {m_text.locate(attribute->getLocation()),
                                       "its launch bounds come from a macro, which other kernels may share"};
            }
        }
        return kernel;
    }

    void addCall(FunctionId caller, const clang::Stmt* node) {
        const auto [callee, location] = functionUsedBy(node);
        const clang::FunctionDecl* definition = callee ? callee->getDefinition() : nullptr;
        if (!definition || !definition->getBody() || definition->isImplicit() || definition->isDefaulted() ||
            !m_text.pointOf(definition->getLocation()))
            return;
        if (const auto* method = dyn_cast<clang::CXXMethodDecl>(definition); method && method->getParent()->isLambda())
            return;

        if (m_isOutside && !m_ids.contains(writtenForm(definition))) {
            for (Function::Call& other : m_model.functions[caller].calls)
                if (other.where == m_text.locate(location))
                    other.name.reset();
            return;
        }

        Function::Call call{add(*definition), m_text.locate(location), m_text.spanOf(location)};
        const auto* name = dyn_cast<clang::DeclRefExpr>(node);
        if (call.name && (m_text.textOf(*call.name) != definition->getNameAsString() ||
                          (name && isa<clang::UsingShadowDecl>(name->getFoundDecl()))))
            call.name.reset();
        std::vector<Function::Call>& calls = m_model.functions[caller].calls;
        for (Function::Call& other : calls) {
            if (other.where == call.where && other.callee == call.callee)
                return;
            // The instances of a template pick different overloads here, so no one name would serve them all.
            if (other.where == call.where)
                other.name = call.name = std::nullopt;
        }
        calls.push_back(call);
    }

    void addOperation(FunctionId function, const clang::Stmt* node) {
        static const std::set<llvm::StringRef> maths{"sqrt",  "rsqrt", "cbrt", "exp", "exp2", "exp10",  "log", "log2",
                                                     "log10", "pow",   "sin",  "cos", "tan",  "sincos", "tanh"};
        Operation operation{.function = function, .name = libraryCallee(node).str()};
        const auto* binary = dyn_cast<clang::BinaryOperator>(node);
        if (isBarrier(node))
            operation = {Operation::Kind::Barrier, function, {}, barrierName(*llvm::cast<clang::CallExpr>(node))};
        else if (binary && binary->getOpcodeStr().starts_with("/") && binary->getType()->isRealFloatingType())
            operation.name = "division";
        else if (!maths.contains(libraryCallee(node).rtrim('f')))
            return;
        operation.where = m_text.locate(llvm::cast<clang::Expr>(node)->getExprLoc());
        const auto known = std::ranges::find(m_model.operations, operation.where, &Operation::where);
        if (known == m_model.operations.end())
            m_model.operations.push_back(std::move(operation));
        else if (known->kind == Operation::Kind::Barrier && operation.kind == known->kind &&
                 known->name != operation.name)
            known->name = "thread_group::sync";
    }

    const SourceText& m_text;
    SourceModel& m_model;
    FunctionIds m_ids;
    VariableIds m_variables;
    std::vector<DescribedInstance> m_instances;
    bool m_isOutside = false;
};

} // namespace

void describeFunctions(std::span<const NameUse> names, std::span<const clang::FunctionDecl* const> kernels,
                       const TopLevel& level, const SourceText& text, SourceModel& model) {
    FunctionDescriber describer(text, model);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        model.kernels.push_back(signatureOf(*kernels[i], names[i].name));
        const FunctionId id = describer.add(*kernels[i]);
        model.functions[id].kernel->names.push_back(names[i].name);
    }
    OutsideUseFinder finder(describer.ids(), model);
    for (const TopLevel::Piece& piece : level.pieces)
        for (const clang::Decl* declaration : piece.declarations)
            finder.TraverseDecl(declaration);
    describer.addOtherInstances(finder.instances());
    describer.checkCalls();
    model.syntax = std::make_shared<const Syntax>(describer.syntax(kernels));
}

} // namespace leeway::parsing
