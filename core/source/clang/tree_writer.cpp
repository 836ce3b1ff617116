#include "core/source/clang/tree_writer.h"

#include "core/source/clang/syntax_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>

namespace leeway::parsing {

namespace {

Syntax::Name::Storage nameStorageOf(const clang::VarDecl& declared) {
    using enum Syntax::Name::Storage;
    if (isa<clang::ParmVarDecl>(declared))
        return Parameter;
    if (declared.hasAttr<clang::CUDASharedAttr>())
        return Shared;
    if (declared.hasLocalStorage())
        return Local;
    return declared.hasAttr<clang::CUDAConstantAttr>() ? Constant : Global;
}

} // namespace

TreeWriter::Open TreeWriter::open(Syntax::Kind kind, clang::SourceRange range, std::string text) {
    const NodeId id = syntax.nodes.size();
    Syntax::Node node{.kind = kind, .text = std::move(text), .parent = m_parent, .instance = instance()};
    node.where = range.isInvalid() && m_parent ? syntax[*m_parent].where : m_text.locate(range.getBegin());
    place(node, range);
    if (m_parent)
        syntax.nodes[*m_parent].children.push_back(id);
    syntax.nodes.push_back(std::move(node));
    return {*this, id};
}

void TreeWriter::place(Syntax::Node& node, clang::SourceRange range) const {
    node.outer = node.span = range.isValid() ? m_text.spanOf(range) : std::nullopt;
    if (node.span && (range.getBegin().isMacroID() || range.getEnd().isMacroID()))
        node.spelling = node.span == m_text.coverOf(range) ? Syntax::Spelling::Macro : Syntax::Spelling::Argument;
}

NameId TreeWriter::nameOf(const clang::VarDecl& declared) {
    const auto [entry, isNew] = m_names.emplace(declared.getCanonicalDecl(), syntax.names.size());
    if (!isNew)
        return entry->second;
    const clang::ASTContext& context = declared.getASTContext();
    const clang::QualType type = declared.getType().getNonReferenceType();
    Syntax::Name name{.text = declared.getNameAsString(),
                      .type = syntaxTypeOf(type, context),
                      .spelledType = type.getUnqualifiedType().getAsString(context.getPrintingPolicy()),
                      .storage = nameStorageOf(declared),
                      .isReference = declared.getType()->isReferenceType(),
                      .isConst = type.isConstant(context),
                      .where = m_text.locate(declared.getLocation())};
    if (declared.getIdentifier() && !declared.isImplicit())
        name.span = m_text.spanOf(declared.getLocation());
    if (declared.isLocalVarDeclOrParm())
        name.instance = instance();
    if (const auto variable = m_variables.find(&declared); variable != m_variables.end())
        name.variable = variable->second;
    if (const auto pointer = std::ranges::find(m_model.pointers, name.where, &Pointer::where);
        pointer != m_model.pointers.end() && declared.getType()->isPointerOrReferenceType())
        name.pointer = pointer - m_model.pointers.begin();
    syntax.names.push_back(std::move(name));
    return entry->second;
}

} // namespace leeway::parsing
