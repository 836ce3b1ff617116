#include "core/source/clang/closure.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace leeway::parsing {

namespace {

bool isHostOnly(const clang::Decl& declaration) {
    const clang::FunctionDecl* function = declaration.getAsFunction();
    return function && !function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAGlobalAttr>() &&
           !function->isConstexpr() && !function->isDefaulted() && !function->isDeleted();
}

class ClosureFinder : public clang::ConstDynamicRecursiveASTVisitor {
public:
    ClosureFinder(const TopLevel& level, const SourceText& text) : m_level(level), m_text(text) {
        ShouldVisitImplicitCode = true;
    }

    Closure find(std::span<const clang::Decl* const> roots) {
        for (const clang::Decl* root : roots)
            need(root);
        while (!m_pending.empty())
            TraverseDecl(m_pending.pop_back_val());
        keepNamespaceShorthands();
        m_closure.kept.insert(m_closure.kept.end(), m_level.braces.begin(), m_level.braces.end());
        mergeKept();
        return std::move(m_closure);
    }

    bool TraverseDecl(const clang::Decl* declaration) override {
        if (!declaration || !isHostMethod(*declaration))
            return clang::ConstDynamicRecursiveASTVisitor::TraverseDecl(declaration);
        const auto span = m_text.coverOf(declaration->getSourceRange());
        if (span && declaration->getLocation().isFileID())
            m_closure.hostMethods.push_back(
                widenToWholeDeclaration(*declaration, *span, {span->file, 0, UINT32_MAX}, m_text));
        return true;
    }

    bool VisitDeclRefExpr(const clang::DeclRefExpr* name) override {
        return need(name->getFoundDecl()) && need(name->getDecl());
    }
    bool VisitMemberExpr(const clang::MemberExpr* member) override { return need(member->getMemberDecl()); }
    bool VisitCXXConstructExpr(const clang::CXXConstructExpr* call) override { return need(call->getConstructor()); }
    bool VisitOverloadExpr(const clang::OverloadExpr* name) override {
        for (const clang::NamedDecl* candidate : name->decls())
            if (!isHostOnly(*candidate))
                need(candidate);
        return true;
    }
    bool VisitAttributedStmt(const clang::AttributedStmt* statement) override {
        for (const clang::Attr* attribute : statement->getAttrs())
            TraverseAttr(attribute);
        return true;
    }
    bool VisitTypedefType(const clang::TypedefType* type) override { return need(type->getDecl()); }
    bool VisitUsingType(const clang::UsingType* type) override {
        return need(type->getDecl()) && need(type->getDecl()->getTargetDecl());
    }
    bool VisitTagType(const clang::TagType* type) override { return need(type->getDecl()); }
    bool VisitTemplateSpecializationType(const clang::TemplateSpecializationType* type) override {
        return need(type->getAsTagDecl());
    }
    bool TraverseTemplateName(clang::TemplateName name) override {
        need(name.getAsTemplateDecl());
        need(name.getAsUsingShadowDecl());
        return clang::ConstDynamicRecursiveASTVisitor::TraverseTemplateName(name);
    }
    bool VisitCXXDestructorDecl(const clang::CXXDestructorDecl* destructor) override { return need(destructor); }
    bool VisitClassTemplateSpecializationDecl(const clang::ClassTemplateSpecializationDecl* instance) override {
        return need(instance->getSpecializedTemplate());
    }
    bool VisitVarTemplateSpecializationDecl(const clang::VarTemplateSpecializationDecl* instance) override {
        return need(instance->getSpecializedTemplate());
    }
    bool VisitClassTemplateDecl(const clang::ClassTemplateDecl* primary) override {
        return needSpecialisations(*primary);
    }
    bool VisitVarTemplateDecl(const clang::VarTemplateDecl* primary) override { return needSpecialisations(*primary); }
    bool VisitFunctionDecl(const clang::FunctionDecl* function) override {
        return need(function->getPrimaryTemplate());
    }

private:
    /// Friends count as methods. Virtual methods stay, because they shape their class.
    static bool isHostMethod(const clang::Decl& declaration) {
        if (const auto* other = dyn_cast<clang::FriendDecl>(&declaration))
            return other->getFriendDecl() && isHostOnly(*other->getFriendDecl());
        const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(declaration.getAsFunction());
        return method && !method->isImplicit() && !method->isVirtual() && !method->getParent()->isLambda() &&
               isHostOnly(*method);
    }

    /// Without a specialisation the code would still compile, and mean something else. So all that the file uses are
    /// kept, but for those made for the host's library types.
    template <typename Template>
    bool needSpecialisations(const Template& primary) {
        const auto isHostType = [](const clang::TemplateArgument& argument) {
            const auto* record =
                argument.getKind() == clang::TemplateArgument::Type ? argument.getAsType()->getAsRecordDecl() : nullptr;
            return record && record->isInStdNamespace();
        };
        for (const auto* instance : primary.specializations())
            if (llvm::none_of(instance->getTemplateArgs().asArray(), isHostType))
                need(instance->isExplicitSpecialization() ? static_cast<const clang::Decl*>(instance)
                                                          : instance->getTemplateInstantiationPattern());
        return true;
    }

    /// Returns true, for the traversal to go on.
    bool need(const clang::Decl* declaration) {
        if (!declaration || !m_needed.insert(declaration).second)
            return true;
        for (const auto* scope = declaration->getDeclContext(); scope; scope = scope->getParent())
            if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope))
                m_namespaces.insert(space->getFirstDecl());
        for (const clang::Decl* redeclaration : declaration->redecls())
            keep(*redeclaration);
        return true;
    }

    void keep(const clang::Decl& declaration) {
        const auto point = m_text.pointOf(declaration.getLocation());
        if (!point) {
            const clang::SourceManager& sources = m_text.sources();
            const clang::FileID file = sources.getFileID(sources.getExpansionLoc(declaration.getLocation()));
            if (file == sources.getMainFileID()) // It follows the user's text, and spells one of the workload's names.
                m_pending.push_back(&declaration);
            m_closure.systemFiles.insert(file);
            noteSystemType(declaration);
            return;
        }
        const TopLevel::Piece* piece = m_level.pieceAt(*point);
        if (piece && m_kept.insert(piece).second) {
            m_closure.kept.push_back(piece->span);
            m_pending.append(piece->declarations.begin(), piece->declarations.end());
        }
        // A template's text does not show what its instances use.
        if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
            if (need(function->getTemplateInstantiationPattern()) && function->isTemplateInstantiation())
                m_pending.push_back(function);
        } else if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&declaration)) {
            if (need(record->getTemplateInstantiationPattern()) && record->getTemplateInstantiationPattern())
                llvm::append_range(m_pending, record->fields());
        } else if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
                   variable && !variable->isLocalVarDeclOrParm()) {
            m_pending.push_back(variable);
        }
    }

    void noteSystemType(const clang::Decl& declaration) {
        const auto* name = dyn_cast<clang::TypedefNameDecl>(&declaration);
        if (!name || !name->getDeclContext()->getRedeclContext()->isTranslationUnit())
            return;
        const clang::QualType type = name->getUnderlyingType().getCanonicalType();
        if (type->isBuiltinType() && type->isArithmeticType())
            m_closure.systemTypes[name->getNameAsString()] =
                type.getAsString(name->getASTContext().getPrintingPolicy());
    }

    void mergeKept() {
        std::ranges::sort(m_closure.kept);
        std::vector<Span> merged;
        for (const Span span : m_closure.kept) {
            if (!merged.empty() && merged.back().file == span.file && span.begin < merged.back().end)
                merged.back().end = std::max(merged.back().end, span.end);
            else
                merged.push_back(span);
        }
        m_closure.kept = std::move(merged);
    }

    /// `using namespace` and namespace aliases stay for the user's namespaces, but for a library's only if that is
    /// used: its header may be cut.
    void keepNamespaceShorthands() {
        for (const TopLevel::Piece& piece : m_level.pieces) {
            const clang::NamespaceDecl* space = nullptr;
            if (const auto* directive = dyn_cast<clang::UsingDirectiveDecl>(piece.declarations.front()))
                space = directive->getNominatedNamespace();
            else if (const auto* alias = dyn_cast<clang::NamespaceAliasDecl>(piece.declarations.front()))
                space = alias->getNamespace();
            if (space &&
                (m_namespaces.contains(space->getFirstDecl()) || m_text.pointOf(space->getFirstDecl()->getLocation())))
                m_closure.kept.push_back(piece.span);
        }
    }

    const TopLevel& m_level;
    const SourceText& m_text;
    Closure m_closure;
    llvm::SmallVector<const clang::Decl*> m_pending;
    std::set<const clang::Decl*> m_needed;
    std::set<const TopLevel::Piece*> m_kept;
    std::set<const clang::NamespaceDecl*> m_namespaces;
};

bool shapesLaterCode(const SourceText::Directive& directive) {
    if (directive.name == "pragma")
        return llvm::is_contained({"pack", "push_macro", "pop_macro"}, directive.argument);
    return llvm::is_contained(
        {"define", "undef", "if", "ifdef", "ifndef", "elif", "elifdef", "elifndef", "else", "endif"}, directive.name);
}

} // namespace

bool Closure::holds(Span span) const {
    const auto after = std::ranges::partition_point(
        kept, [&](Span other) { return std::pair(other.file, other.begin) <= std::pair(span.file, span.begin); });
    return after != kept.begin() && std::prev(after)->contains(span) &&
           std::ranges::none_of(hostMethods, [&](Span method) { return method.contains(span); });
}

Closure findClosure(std::span<const clang::Decl* const> roots, const TopLevel& level, const SourceText& text) {
    return ClosureFinder(level, text).find(roots);
}

std::string cutOut(FileId file, const Closure& closure, const SourceText& text) {
    const std::string& original = text.files()[file].text;
    std::string cut = original;
    std::ranges::replace_if(cut, [](char c) { return c != '\n' && c != '\r'; }, ' ');
    const auto restore = [&](Span span) {
        std::copy(original.begin() + span.begin, original.begin() + span.end, cut.begin() + span.begin);
    };
    for (const SourceText::Token& token : text.tokens(file))
        if (closure.holds(token.span))
            restore(token.span);
    for (const SourceText::Directive& directive : text.directives(file))
        if (shapesLaterCode(directive) || (directive.name == "pragma" && closure.holds(directive.span)))
            restore(directive.span);
    return cut;
}

} // namespace leeway::parsing
