#include "core/source/clang/host.h"

#include "core/source/clang/body.h"
#include "core/source/clang/holder_uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>

#include <set>

namespace leeway::parsing {

namespace {

namespace tok = clang::tok;

/// Lists what a declaration holds, and the instances of its templates.
class Contents : public clang::ConstDynamicRecursiveASTVisitor {
public:
    explicit Contents(bool withInstances) { ShouldVisitTemplateInstantiations = withInstances; }

    bool VisitNamedDecl(const clang::NamedDecl* declaration) override {
        declarations.push_back(declaration);
        return true;
    }
    bool VisitStmt(const clang::Stmt* node) override {
        nodes.push_back(node);
        return true;
    }

    std::vector<const clang::NamedDecl*> declarations;
    std::vector<const clang::Stmt*> nodes;
};

class HostDescriber {
public:
    HostDescriber(const clang::ASTContext& context, const SourceText& text, const SourceModel& model)
        : m_context(context), m_text(text), m_model(model), m_holders(context, text, model, m_host) {}

    void addKernel(const clang::FunctionDecl& instance) {
        const clang::FunctionDecl& written = patternOf(instance);
        const FunctionId id = idOf(instance, m_text, m_model).value();
        if (std::ranges::count(m_host.kernels, id, &HostKernel::function) > 0)
            return;
        HostKernel kernel{id, written.getNameAsString(), written.isStatic() || written.isInlined()};
        const auto name = [&](const clang::NamedDecl* parameter) {
            if (parameter->isParameterPack() || parameter->getName().empty())
                kernel.obstacle = {m_text.locate(parameter->getLocation()), "a parameter is a pack, or has no name"};
            return parameter->getNameAsString();
        };
        for (const clang::ParmVarDecl* parameter : written.parameters())
            kernel.parameters.push_back(name(parameter));
        if (const clang::FunctionTemplateDecl* outer = written.getDescribedFunctionTemplate())
            for (const clang::NamedDecl* parameter : *outer->getTemplateParameters())
                kernel.templateParameters.push_back(name(parameter));
        for (const clang::FunctionDecl* declaration : written.redecls())
            addHead(*declaration, kernel);
        m_host.kernels.push_back(std::move(kernel));
    }

    void addPiece(const TopLevel::Piece& piece) {
        Contents contents(true);
        for (const clang::Decl* declaration : piece.declarations)
            contents.TraverseDecl(declaration);
        for (const clang::NamedDecl* declaration : contents.declarations) {
            explain(declaration->getLocation());
            if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration))
                addFunction(*function);
        }
        m_holders.enter(std::nullopt);
        for (const clang::Decl* declaration : piece.declarations) {
            const auto* variable = dyn_cast<clang::VarDecl>(declaration);
            const auto id = variable ? m_holders.of(*variable) : std::nullopt;
            if (id && variable->getInit())
                m_holders.join(*id, variable->getInit());
            if (id && piece.declarations.size() > 1)
                m_holders.share(*id, *variable, piece.declarations);
        }
    }

    HostCode finish() {
        m_holders.enter(std::nullopt);
        for (const clang::FunctionDecl* function : m_hostFunctions)
            if (!m_called.contains(&patternOf(*function)))
                refuseSignature(*function);
        findUnseenUses();
        return std::move(m_host);
    }

private:
    void addHead(const clang::FunctionDecl& declaration, HostKernel& kernel) const {
        const clang::FunctionTypeLoc type = declaration.getFunctionTypeLoc();
        const auto name = m_text.spanOf(declaration.getLocation());
        const auto& known = m_model.functions[kernel.function].declarations;
        const auto own = std::ranges::find(known, name.value_or(Span{}), &Function::Declaration::name);
        const auto list = type ? m_text.spanOf(type.getParensRange()) : std::nullopt;
        if (own == known.end() || !list || !type.getLParenLoc().isFileID() || declaration.getQualifierLoc() ||
            declaration.getFriendObjectKind() || declaration.isLocalExternDecl() ||
            isa<clang::CXXMethodDecl>(declaration) || declaration.isFunctionTemplateSpecialization()) {
            kernel.obstacle = {m_text.locate(declaration.getLocation()), "no function can be declared beside it here"};
            return;
        }
        kernel.heads.push_back({own->whole,
                                own->templateParameters,
                                {list->file, list->begin + 1, list->end - 1},
                                declaration.doesThisDeclarationHaveABody()});
    }

    void explain(clang::SourceLocation name) {
        if (name.isValid())
            if (const auto point = m_text.pointOf(m_text.sources().getSpellingLoc(name)))
                m_explained.insert(*point);
    }

    void addFunction(const clang::FunctionDecl& function) {
        const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
        if (!function.doesThisDeclarationHaveABody() || !function.getBody() || function.isDependentContext() ||
            function.isInvalidDecl() || (method && method->getParent()->isLambda()))
            return;
        Contents contents(false);
        contents.TraverseDecl(&function);
        for (const clang::Stmt* node : contents.nodes) {
            if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
                explain(name->getLocation());
            if (const auto* member = dyn_cast<clang::MemberExpr>(node))
                explain(member->getMemberLoc());
        }
        const std::optional<FunctionId> id = idOf(function, m_text, m_model);
        const bool isOnHost = !id && !function.hasAttr<clang::CUDAGlobalAttr>() &&
                              (!function.hasAttr<clang::CUDADeviceAttr>() || function.hasAttr<clang::CUDAHostAttr>());
        const clang::ParentMap parents(function.getBody());
        m_holders.enter(id);
        if (id || isOnHost)
            followHolders(function, contents.nodes, parents, m_text, m_holders);
        if (isOnHost)
            m_hostFunctions.push_back(&function);
        for (const clang::Stmt* node : contents.nodes) {
            if (const auto* call = dyn_cast<clang::CallExpr>(node); call && call->getDirectCallee())
                m_called.insert(&patternOf(*call->getDirectCallee()));
            if (const auto* launch = dyn_cast<clang::CUDAKernelCallExpr>(node); launch && isOnHost)
                addLaunch(*launch);
            if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
                checkUseOfKernel(*name, parents, isOnHost);
        }
    }

    void checkUseOfKernel(const clang::DeclRefExpr& name, const clang::ParentMap& parents, bool isOnHost) {
        const auto* function = dyn_cast<clang::FunctionDecl>(name.getDecl());
        const auto id = function ? idOf(*function, m_text, m_model) : std::nullopt;
        const auto kernel = id ? std::ranges::find(m_host.kernels, *id, &HostKernel::function) : m_host.kernels.end();
        if (kernel == m_host.kernels.end())
            return;
        const clang::Stmt* user = parents.getParentIgnoreParenCasts(&name);
        const auto* launch = llvm::dyn_cast_or_null<clang::CUDAKernelCallExpr>(user);
        const llvm::StringRef callee = user && !launch ? libraryCallee(user) : "";
        if (!(launch && isOnHost && launch->getDirectCallee() == function) && !callee.starts_with("cudaFunc") &&
            !callee.starts_with("cudaOccupancy"))
            addOnce(kernel->otherUses, m_text.locate(name.getLocation()));
    }

    void addLaunch(const clang::CUDAKernelCallExpr& call) {
        const clang::FunctionDecl* callee = call.getDirectCallee();
        HostLaunch launch{callee ? idOf(*callee, m_text, m_model) : std::nullopt,
                          callee ? callee->getNameAsString() : "a kernel", m_text.locate(call.getBeginLoc())};
        for (const clang::Expr* argument : call.arguments()) {
            Holders::Origins origins = m_holders.originsOf(argument);
            const clang::QualType type = argument->getType();
            const bool isPlain = type->isPointerType() && numberIn(type->getPointeeType(), m_context);
            if (!type->isPointerType())
                origins.holders.clear();
            launch.arguments.push_back({std::move(origins.holders), origins.hasOther,
                                        isPlain ? m_text.spanOf(argument->getSourceRange()) : std::nullopt});
        }
        launch.spelling = spellingOf(call);
        m_host.launches.push_back(std::move(launch));
    }

    [[nodiscard]] std::optional<HostLaunch::Spelling> spellingOf(const clang::CUDAKernelCallExpr& call) const {
        const auto* name = dyn_cast<clang::DeclRefExpr>(call.getCallee()->IgnoreImpCasts());
        const clang::CallExpr* settings = call.getConfig();
        if (!name || !settings || isa<clang::UsingShadowDecl>(name->getFoundDecl()))
            return std::nullopt;
        const auto word = m_text.spanOf(name->getLocation());
        const auto callee = m_text.spanOf(name->getSourceRange());
        const auto close = m_text.spanOf(settings->getRParenLoc());
        const auto* open = callee ? m_text.tokenAfter(*callee) : nullptr;
        const auto* parenthesis = close ? m_text.tokenAfter(*close) : nullptr;
        if (!word || m_text.textOf(*word) != name->getDecl()->getNameAsString() || !open || !parenthesis ||
            m_text.textOf(open->span) != "<<<" || m_text.textOf(*close) != ">>>" || parenthesis->kind != tok::l_paren)
            return std::nullopt;
        const auto given =
            llvm::count_if(settings->arguments(), [](const auto* one) { return !one->isDefaultArgument(); });
        return HostLaunch::Spelling{*word, open->span, *close, parenthesis->span, static_cast<std::uint32_t>(given)};
    }

    void refuseSignature(const clang::FunctionDecl& function) {
        std::vector<std::optional<HolderId>> ids{m_holders.resultOf(function)};
        for (const clang::ParmVarDecl* parameter : function.parameters())
            ids.push_back(m_holders.of(*parameter));
        for (const std::optional<HolderId> id : ids)
            if (id)
                m_holders.refuse(*id, function.getLocation(),
                                 "the callers of '" + function.getNameAsString() + "' are not in the source");
    }

    /// A name in the text that Clang made nothing of is in code that it skipped or could not read.
    void findUnseenUses() {
        std::multimap<std::string_view, HolderId> variables;
        for (HolderId id = 0; id < m_host.holders.size(); ++id)
            if (const HostHolder& holder = m_host.holders[id]; !holder.function && !holder.obstacle)
                variables.emplace(holder.name, id);
        for (FileId file = 0; file < m_model.files.size(); ++file) {
            tok::TokenKind previous = tok::unknown;
            for (const SourceText::Token& token : m_text.tokens(file)) {
                const bool isMember =
                    llvm::is_contained({tok::period, tok::arrow}, std::exchange(previous, token.kind));
                if (token.kind != tok::raw_identifier || isMember || m_explained.contains(token.span.start()))
                    continue;
                const std::string_view word = m_model.textOf(token.span);
                for (auto [at, end] = variables.equal_range(word); at != end; ++at)
                    if (const auto scope = m_holders.scopeOf(at->second); !scope || scope->contains(token.span))
                        m_host.holders[at->second].obstacle = {locate(token.span),
                                                               "code that is switched off, or has errors, names '" +
                                                                   std::string(word) + "'"};
                for (HostKernel& kernel : m_host.kernels)
                    if (kernel.name == word)
                        addOnce(kernel.otherUses, locate(token.span));
            }
        }
    }

    [[nodiscard]] Location locate(Span span) const {
        const auto above = std::ranges::count(m_model.textOf({span.file, 0, span.begin}), '\n');
        return {m_model.files[span.file].name, static_cast<int>(above) + 1};
    }

    const clang::ASTContext& m_context;
    const SourceText& m_text;
    const SourceModel& m_model;
    HostCode m_host;
    Holders m_holders;
    std::set<Span> m_explained;
    std::vector<const clang::FunctionDecl*> m_hostFunctions;
    std::set<const clang::FunctionDecl*> m_called;
};

} // namespace

HostCode describeHostCode(const clang::ASTContext& context, std::span<const clang::FunctionDecl* const> kernels,
                          const TopLevel& level, const SourceText& text, const SourceModel& model) {
    HostDescriber describer(context, text, model);
    for (const clang::FunctionDecl* kernel : kernels)
        describer.addKernel(*kernel);
    for (const TopLevel::Piece& piece : level.pieces)
        describer.addPiece(piece);
    return describer.finish();
}

} // namespace leeway::parsing
