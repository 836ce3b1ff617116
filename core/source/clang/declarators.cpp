#include "core/source/clang/declarators.h"

#include "core/source/clang/value_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>

namespace leeway::parsing {

namespace {

using Refusal = std::optional<std::string>;
namespace tok = clang::tok;

constexpr const char* unspelled = "its type is not spelled by itself in its declaration";
constexpr const char* unsplittable = "it shares a declaration that cannot be split here";

class DeclaratorDescriber {
public:
    DeclaratorDescriber(const Body& body, const clang::VarDecl& declared, VariableId id, const SourceText& text,
                        SourceModel& model)
        : m_body(body), m_declared(declared), m_id(id), m_text(text), m_model(model), m_variable(model.variables[id]),
          m_statement(body.declarationOf(&declared)) {}

    Refusal describe() {
        const auto spelled = spelledTypeOf(m_declared, m_text);
        if (!spelled)
            return unspelled;
        const clang::QualType element = elementOf(m_declared.getType());
        m_variable.nameSpan = *m_text.spanOf(m_declared.getLocation());
        m_variable.isConst = element.isConstQualified();
        m_variable.spelledType = m_text.textOf(spelled->type);
        if (m_variable.alias) {
            const clang::Expr* first = m_declared.getInit();
            m_variable.alias->deducesType =
                spelled->isAuto || (first && !spelled->hasExtents && !isa<clang::InitListExpr>(first) &&
                                    !isCast(first, clang::CK_NullToPointer));
            return describeStatement(spelled->type);
        }
        if (spelled->isAuto && m_body.definition().isTemplateInstantiation())
            return "it is declared auto in a template, so its type has no name";
        if (spelled->isAuto)
            m_variable.spelledType = element.getCanonicalType().getUnqualifiedType().getAsString(
                m_declared.getASTContext().getPrintingPolicy());
        if (!m_statement)
            return describeParameter();
        if (auto refusal = describeStatement(spelled->type))
            return refusal;
        describeBlocks();
        if (auto refusal = describeExtents())
            return refusal;
        return describeInitialiser();
    }

private:
    Refusal describeParameter() {
        const clang::Stmt* block = m_body.definition().getBody();
        const auto span = m_text.coverOf(block->getSourceRange());
        if (!span || !isa<clang::CompoundStmt>(block) || !block->getBeginLoc().isFileID())
            return "a macro defines its function";
        for (const auto* token = m_text.tokenAfter(m_variable.nameSpan); token && token->span.begin < span->begin;
             token = m_text.tokenAfter(token->span))
            if (m_text.textOf(token->span) == m_variable.name)
                return "it is used before its function's body begins";
        m_variable.blocks = {*span};
        m_variable.needsOwnStorage = true;
        return std::nullopt;
    }

    Refusal describeExtents() {
        const Span name = m_variable.nameSpan;
        m_variable.extents = name.finish();
        bool sizeIsDeduced = false;
        clang::TypeLoc written = m_declared.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
        while (const auto array = written.getAs<clang::ArrayTypeLoc>()) {
            if (!array.getRBracketLoc().isFileID())
                return unspelled;
            m_variable.extents.end = m_text.spanOf(array.getRBracketLoc())->end;
            sizeIsDeduced |= !array.getSizeExpr();
            written = array.getElementLoc().getUnqualifiedLoc();
        }
        if (!sizeIsDeduced)
            m_variable.spelledExtents = m_text.textOf(m_variable.extents);
        return std::nullopt;
    }

    /// Where the first declarator starts: at its name, or at a `*` or `(` before that.
    [[nodiscard]] std::uint32_t firstDeclarator(Span type, const clang::Decl& first) const {
        const std::uint32_t name = m_text.pointOf(first.getLocation())->begin;
        for (const auto* token = m_text.tokenAfter(type); token->span.begin < name;
             token = m_text.tokenAfter(token->span))
            if (token->kind != tok::raw_identifier)
                return token->span.begin;
        return name;
    }

    Refusal describeStatement(Span type) {
        const auto whole = m_text.coverOf(m_statement->getSourceRange());
        if (!whole || !whole->contains(type))
            return "a macro declares it";
        const bool isInBlock = isa<clang::CompoundStmt>(m_body.parentOf(m_statement));
        if (!isInBlock && !m_statement->isSingleDecl())
            return unsplittable;
        if (!isInBlock && !m_variable.alias && !m_variable.fields.empty())
            return "it has no declaration statement of its own";

        Declaration declaration{.whole = *whole, .type = type};
        std::size_t position = 0;
        std::optional<Span> previous;
        for (const clang::Decl* declarator : m_statement->decls()) {
            const auto* comma = previous ? m_text.tokenAfter(*previous) : nullptr;
            if (!isa<clang::VarDecl>(declarator) || (previous && (!comma || comma->kind != tok::comma)))
                return unsplittable;
            if (declarator == &m_declared)
                position = declaration.declarators.size();
            declaration.declarators.push_back(
                comma ? Declaration::Declarator{{}, comma->span, m_text.tokenAfter(comma->span)->span.begin}
                      : Declaration::Declarator{{}, {}, firstDeclarator(type, *declarator)});
            previous = m_text.coverOf(declarator->getSourceRange());
        }
        const std::uint32_t first = declaration.declarators.front().begin;
        declaration.specifiers = {type.file, whole->begin, m_text.tokenBefore({type.file, first, first})->span.end};
        if (m_text.holdsDirective(*whole) && declaration.declarators.size() > 1)
            return unsplittable;

        auto& declarations = m_model.declarations;
        m_variable.declaration = std::ranges::find(declarations, type, &Declaration::type) - declarations.begin();
        if (m_variable.declaration == declarations.size())
            declarations.push_back(std::move(declaration));
        declarations[m_variable.declaration].declarators[position].variable = m_id;
        return std::nullopt;
    }

    Refusal describeInitialiser() {
        const clang::Expr* value = m_declared.getInit();
        const auto* made = value ? dyn_cast<clang::CXXConstructExpr>(value->IgnoreImplicit()) : nullptr;
        if (!value || (made && made->getNumArgs() == 0 && made->getParenOrBraceRange().isInvalid()))
            return std::nullopt;
        if (m_variable.element != Variable::Element::Number)
            return describeCompoundInitialiser(value, made);
        m_variable.initialiser = m_text.coverOf(value->getSourceRange());
        const auto* before = m_variable.initialiser ? m_text.tokenBefore(*m_variable.initialiser) : nullptr;
        const bool isList = isa<clang::InitListExpr>(value->IgnoreImplicit());
        m_variable.needsOwnStorage |= !before || (!m_variable.isArray && (isList || before->kind != tok::equal));
        return std::nullopt;
    }

    Refusal describeCompoundInitialiser(const clang::Expr* value, const clang::CXXConstructExpr* made) {
        if (m_variable.isArray) {
            const auto* list = dyn_cast<clang::InitListExpr>(value->IgnoreImplicit());
            const bool isEmpty =
                list && (list->getSyntacticForm() ? list->getSyntacticForm() : list)->getNumInits() == 0;
            return isEmpty ? Refusal() : "it is an array of vectors or structs with a list of first values";
        }
        const clang::Expr* list = bracedListOf(value);
        const bool isDirect = m_declared.getInitStyle() != clang::VarDecl::CInit;
        if (!list && !isDirect)
            return isConverted(value) ? Refusal("its first value is converted from another type") : std::nullopt;
        const clang::SourceRange range = made ? made->getParenOrBraceRange() : value->getSourceRange();
        const auto span = range.getBegin().isFileID() ? m_text.spanOf(range) : std::nullopt;
        if (!span)
            return "a macro gives its first value";
        m_variable.initialiser = span;
        m_variable.bracedValues.push_back(*span);
        return std::nullopt;
    }

    void describeBlocks() {
        for (const clang::Stmt* node = m_statement; node && !isa<clang::LambdaExpr>(node);
             node = m_body.parentOf(node)) {
            const auto* block = dyn_cast<clang::CompoundStmt>(node);
            if (block && block->getLBracLoc().isFileID() && !isa_and_nonnull<clang::SwitchStmt>(m_body.parentOf(block)))
                if (const auto span = m_text.coverOf(block->getSourceRange()))
                    m_variable.blocks.insert(m_variable.blocks.begin(), *span);
        }
    }

    const Body& m_body;
    const clang::VarDecl& m_declared;
    VariableId m_id;
    const SourceText& m_text;
    SourceModel& m_model;
    Variable& m_variable;
    const clang::DeclStmt* m_statement;
};

} // namespace

std::optional<SpelledType> spelledTypeOf(const clang::VarDecl& declared, const SourceText& text) {
    if (!declared.getTypeSourceInfo())
        return std::nullopt;
    bool hasExtents = false;
    clang::TypeLoc written = declared.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
    while (written.getAs<clang::ArrayTypeLoc>() || written.getAs<clang::PointerTypeLoc>() ||
           written.getAs<clang::LValueReferenceTypeLoc>() || written.getAs<clang::ParenTypeLoc>()) {
        hasExtents |= !written.getAs<clang::ArrayTypeLoc>().isNull();
        written = written.getNextTypeLoc().getUnqualifiedLoc();
    }
    const auto span = text.spanOf(written.getSourceRange());
    const auto name = text.pointOf(declared.getLocation());
    const bool isAuto = !written.getAs<clang::AutoTypeLoc>().isNull();
    const clang::QualType type = written.getType();
    if (!span || !name || span->file != name->file || span->end > name->begin ||
        (!isAuto && (type->isArrayType() || type->isPointerOrReferenceType() || type.hasQualifiers())))
        return std::nullopt;
    return SpelledType{*span, isAuto, hasExtents};
}

std::optional<std::string> describeDeclarator(const Body& body, const clang::VarDecl& declared, VariableId id,
                                              const SourceText& text, SourceModel& model) {
    return DeclaratorDescriber(body, declared, id, text, model).describe();
}

bool isConverted(const clang::Expr* value) {
    return value->IgnoreUnlessSpelledInSource()->getType()->getAsRecordDecl() != value->getType()->getAsRecordDecl();
}

const clang::Expr* bracedListOf(const clang::Expr* value) {
    value = value->IgnoreImplicit();
    const auto* made = dyn_cast<clang::CXXConstructExpr>(value);
    const bool isList = isa<clang::InitListExpr>(value) ||
                        (made && made->isListInitialization() && !isa<clang::CXXTemporaryObjectExpr>(made));
    return isList ? value : nullptr;
}

} // namespace leeway::parsing
