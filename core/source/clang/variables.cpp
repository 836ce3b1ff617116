#include "core/source/clang/variables.h"

#include "core/source/clang/dependence.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/AST/TypeLoc.h>

namespace leeway::parsing {

namespace {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;
using llvm::isa_and_nonnull;
namespace tok = clang::tok;

bool isFloatOrDouble(clang::QualType type) {
    return type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
           type->isSpecificBuiltinType(clang::BuiltinType::Double);
}

bool holdsFloats(clang::QualType type, const clang::ASTContext& context) {
    type = context.getBaseElementType(type);
    const clang::RecordDecl* record = type->getAsRecordDecl();
    if (!record || record->isLambda())
        return isFloatOrDouble(type);
    return llvm::any_of(record->fields(), [&](const auto* field) { return holdsFloats(field->getType(), context); });
}

template <typename T>
void addOnce(std::vector<T>& list, const T& item) {
    if (!llvm::is_contained(list, item))
        list.push_back(item);
}

class VariableDescriber {
public:
    VariableDescriber(const Body& body, const LoopIds& loops, const SourceText& text, SourceModel& model,
                      const clang::VarDecl& declared)
        : m_body(body), m_loops(loops), m_text(text), m_model(model), m_declared(declared),
          m_context(declared.getASTContext()), m_element(m_context.getBaseElementType(declared.getType())),
          m_statement(body.declarationOf(&declared)) {}

    void describe() {
        const Location where = m_text.locate(m_declared.getLocation());
        const auto known = std::ranges::find_if(m_model.variables, [&](const Variable& variable) {
            return variable.where == where && variable.name == m_declared.getName();
        });
        m_id = known - m_model.variables.begin();
        const bool isNew = known == m_model.variables.end();
        if (isNew)
            m_model.variables.push_back(
                {.name = m_declared.getNameAsString(), .function = m_body.id(), .where = where});
        describeType(isNew);
        checkKind();
        if (isNew && !variable().obstacle)
            describeDeclaration();
        if (m_declared.hasInit() && !isa<clang::ParmVarDecl>(m_declared))
            addUse({where, false, true});
        for (const Access& access : m_body.accesses())
            if (access.variable == &m_declared)
                addAccess(access);
    }

private:
    Variable& variable() { return m_model.variables[m_id]; }

    void refuse(clang::SourceLocation where, std::string reason) {
        if (!variable().obstacle)
            variable().obstacle = {m_text.locate(where), std::move(reason)};
    }
    void refuse(std::string reason) { refuse(m_declared.getLocation(), std::move(reason)); }

    void describeType(bool isNew) {
        const bool isDouble = m_element->isSpecificBuiltinType(clang::BuiltinType::Double);
        if (!isNew && !isDouble)
            return;
        std::string extents;
        for (const auto* array = m_context.getAsConstantArrayType(m_declared.getType()); array;
             array = m_context.getAsConstantArrayType(array->getElementType()))
            extents += "[" + std::to_string(array->getZExtSize()) + "]";
        Variable& v = variable();
        v.type = isDouble ? ScalarType::F64 : ScalarType::F32;
        v.isArray = m_declared.getType()->isArrayType();
        v.typeName = isFloatOrDouble(m_element)
                         ? std::string(nameOf(v.type))
                         : m_element.getUnqualifiedType().getAsString(m_context.getPrintingPolicy());
        v.typeName += v.isArray && extents.empty() ? "[]" : extents;
        if (isNew)
            v.spelledExtents = extents;
        if (isa<clang::ParmVarDecl>(m_declared))
            v.storage = Variable::Storage::Parameter;
        else if (m_declared.hasAttr<clang::CUDASharedAttr>())
            v.storage = Variable::Storage::Shared;
    }

    void checkKind() {
        if (isa<clang::ParmVarDecl>(m_declared))
            refuse("it is a parameter, so its type is part of the function's interface");
        else if (!isFloatOrDouble(m_element))
            refuse("it is a vector or a struct, and their members cannot be changed");
        else if (m_declared.hasExternalStorage())
            refuse("it is dynamic shared memory, whose size the host decides");
        else if (m_element.isVolatileQualified())
            refuse("it is volatile");
        else if (m_declared.isConstexpr() || m_body.definition().isConstexpr())
            refuse("it is constexpr, or in a constexpr function");
        else if (m_declared.isStaticLocal() && variable().storage != Variable::Storage::Shared)
            refuse("it is static, so all threads share it");
        else if (!m_declared.getLocation().isFileID())
            refuse("a macro declares it");
        else if (!m_statement || m_declared.isCXXForRangeDecl())
            refuse("it has no declaration statement of its own");
    }

    void describeDeclaration() {
        clang::TypeLoc written = m_declared.getTypeSourceInfo()->getTypeLoc().getUnqualifiedLoc();
        const Span name = *m_text.spanOf(m_declared.getLocation());
        std::optional<Span> extents = name.finish();
        bool sizeIsDeduced = false;
        while (const auto array = written.getAs<clang::ArrayTypeLoc>()) {
            const auto bracket =
                array.getRBracketLoc().isFileID() ? m_text.spanOf(array.getRBracketLoc()) : std::nullopt;
            extents = extents && bracket ? std::optional(Span{name.file, name.end, bracket->end}) : std::nullopt;
            sizeIsDeduced |= !array.getSizeExpr();
            written = array.getElementLoc().getUnqualifiedLoc();
        }
        const auto type = m_text.spanOf(written.getSourceRange());
        if (!type || !extents || type->end > name.begin || !isFloatOrDouble(m_element) ||
            (!written.getAs<clang::AutoTypeLoc>() &&
             (!isFloatOrDouble(written.getType()) || written.getType().hasQualifiers())))
            return refuse("its type is not spelled by itself in its declaration");

        Variable& v = variable();
        v.spelledType = m_text.textOf(*type);
        if (written.getAs<clang::AutoTypeLoc>()) {
            if (m_body.definition().isTemplateInstantiation())
                return refuse("it is declared auto in a template, so its type has no name");
            v.spelledType = v.type == ScalarType::F64 ? "double" : "float";
        }
        v.nameSpan = name;
        v.extents = *extents;
        if (!sizeIsDeduced)
            v.spelledExtents = m_text.textOf(*extents);
        describeStatement(*type);
        describeInitialiser();
        describeBlocks();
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

    void describeStatement(Span type) {
        const auto whole = m_text.coverOf(m_statement->getSourceRange());
        if (!whole || !whole->contains(type))
            return refuse("a macro declares it");
        if (!m_statement->isSingleDecl() && !isa<clang::CompoundStmt>(m_body.parentOf(m_statement)))
            return refuse("it shares a declaration that cannot be split here");

        Declaration declaration{.type = type};
        std::size_t position = 0;
        std::optional<Span> previous;
        for (const clang::Decl* declarator : m_statement->decls()) {
            const auto* comma = previous ? m_text.tokenAfter(*previous) : nullptr;
            if (!isa<clang::VarDecl>(declarator) || (previous && (!comma || comma->kind != tok::comma)))
                return refuse("it shares a declaration that cannot be split here");
            if (declarator == &m_declared)
                position = declaration.declarators.size();
            declaration.declarators.push_back(
                comma ? Declaration::Declarator{{}, comma->span, m_text.tokenAfter(comma->span)->span.begin}
                      : Declaration::Declarator{{}, {}, firstDeclarator(type, *declarator)});
            previous = m_text.coverOf(declarator->getSourceRange());
        }
        const std::uint32_t first = declaration.declarators.front().begin;
        declaration.specifiers = {type.file, whole->begin, m_text.tokenBefore({type.file, first, first})->span.end};

        auto& declarations = m_model.declarations;
        variable().declaration = std::ranges::find(declarations, type, &Declaration::type) - declarations.begin();
        if (variable().declaration == declarations.size())
            declarations.push_back(std::move(declaration));
        declarations[variable().declaration].declarators[position].variable = m_id;
    }

    void describeInitialiser() {
        if (!m_declared.hasInit())
            return;
        Variable& v = variable();
        v.initialiser = m_text.coverOf(m_declared.getInit()->getSourceRange());
        const auto* before = v.initialiser ? m_text.tokenBefore(*v.initialiser) : nullptr;
        const bool isList = isa<clang::InitListExpr>(m_declared.getInit()->IgnoreImplicit());
        if (!before || (!v.isArray && (isList || before->kind != tok::equal)))
            v.proxyObstacle = {v.where, "it is initialised with brackets and not with '='"};
    }

    void describeBlocks() {
        for (const clang::Stmt* node = m_statement; node && !isa<clang::LambdaExpr>(node);
             node = m_body.parentOf(node)) {
            const auto* block = dyn_cast<clang::CompoundStmt>(node);
            if (block && block->getLBracLoc().isFileID() && !isa_and_nonnull<clang::SwitchStmt>(m_body.parentOf(block)))
                if (const auto span = m_text.coverOf(block->getSourceRange()))
                    variable().blocks.insert(variable().blocks.begin(), *span);
        }
    }

    void addUse(const Variable::Use& use) {
        auto& uses = variable().uses;
        const auto known = std::ranges::find(uses, use.where, &Variable::Use::where);
        if (known == uses.end()) {
            uses.push_back(use);
        } else {
            known->reads |= use.reads;
            known->writes |= use.writes;
        }
    }

    void addAccess(const Access& access) {
        const clang::SourceLocation where = access.name->getLocation();
        const Variable::Use use{m_text.locate(where), access.kind != Access::Kind::Write, access.changes()};
        addUse(use);
        if (access.name->refersToEnclosingVariableOrCapture())
            variable().proxyObstacle = {use.where, "a lambda captures it"};
        else if (use.reads)
            addRereadingLoop(access);

        if (access.kind == Access::Kind::Other) {
            if (!access.operation || isa<clang::UnaryExprOrTypeTraitExpr>(access.operation))
                refuse(where, "its size or its type is used");
        } else if (access.place->getType()->isArrayType()) {
            refuse(where, "the array is used as a whole, or as a pointer");
        } else if (access.kind == Access::Kind::Read || access.kind == Access::Kind::Escape) {
            checkValue(access.place);
        } else if (cast<clang::Expr>(access.operation)->isGLValue() && m_body.isValueUsed(access.operation)) {
            checkValue(cast<clang::Expr>(access.operation));
        }
    }

    /// Checks that an expression of the variable's type is only read, and notes it if its type matters there.
    void checkValue(const clang::Expr* value) {
        const clang::Stmt* user = m_body.userOf(value);
        if (isCast(user, clang::CK_LValueToRValue) && takesAnyNumber(user))
            return;
        const clang::Expr* outer = value;
        while (isa_and_nonnull<clang::ConditionalOperator>(user) || isCast(user, clang::CK_NoOp)) {
            outer = cast<clang::Expr>(user);
            user = m_body.userOf(outer);
        }
        const bool isConstArgument =
            outer->getType().isConstQualified() && isa_and_nonnull<clang::CallExpr, clang::CXXConstructExpr>(user);
        const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(user);
        if (unary && unary->getOpcode() == clang::UO_AddrOf)
            return refuse(value->getExprLoc(), "its address is taken");
        if (isa_and_nonnull<clang::AsmStmt>(user))
            return refuse(value->getExprLoc(), "inline assembly writes it");
        if (!isCast(user, clang::CK_LValueToRValue) && !isConstArgument)
            return refuse(value->getExprLoc(), "a reference is bound to it");

        if (const auto span = m_text.spanOf(value->getSourceRange()))
            addOnce(variable().typeSensitiveReads, *span);
        else
            refuse(value->getExprLoc(), "a macro uses it where its type matters");
        if (value->getBeginLoc().isMacroID())
            checkMacroArgument(value);
    }

    /// A macro may use its argument several times, and the argument can be converted only if all of those read.
    void checkMacroArgument(const clang::Expr* value) {
        const auto span = m_text.spanOf(value->getSourceRange());
        for (const Access& other : m_body.accesses())
            if (other.variable == &m_declared && other.changes() &&
                m_text.spanOf(other.place->getSourceRange()) == span)
                refuse(value->getExprLoc(), "a macro both writes it and uses it where its type matters");
    }

    /// Whether what uses a loaded value would do the same with an object that converts to it.
    [[nodiscard]] bool takesAnyNumber(const clang::Stmt* loaded) const {
        const clang::Stmt* user = m_body.userOf(loaded);
        while (isa_and_nonnull<clang::ImplicitCastExpr>(user))
            user = m_body.userOf(user);
        if (const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(user))
            return !binary->isCommaOp();
        if (const auto* conversion = dyn_cast_or_null<clang::ExplicitCastExpr>(user))
            return conversion->getType()->isArithmeticType();
        if (const auto* statement = dyn_cast_or_null<clang::DeclStmt>(user))
            return llvm::none_of(statement->decls(), [](const clang::Decl* declaration) {
                const auto* declared = dyn_cast<clang::VarDecl>(declaration);
                return !declared || declared->getType()->getContainedAutoType();
            });
        if (const auto* lambda = dyn_cast_or_null<clang::LambdaExpr>(user))
            return llvm::any_of(lambda->explicit_captures(), [&](const clang::LambdaCapture& capture) {
                return capture.capturesVariable() && capture.getCapturedVar() == &m_declared;
            });
        // The single-precision maths functions and the vector makers have no overloads.
        const llvm::StringRef callee = libraryCallee(user);
        if (callee.ends_with("f") || callee.starts_with("make_float"))
            return !cast<clang::CallExpr>(user)->getDirectCallee()->isVariadic();
        return isa_and_nonnull<clang::UnaryOperator, clang::IfStmt>(user);
    }

    void addRereadingLoop(const Access& access) {
        for (const clang::Stmt* node = access.place; node && !m_body.isInside(m_statement, node);
             node = m_body.parentOf(node)) {
            const auto loop = m_loops.find(node);
            if (loop != m_loops.end() && !m_model.loops[loop->second].obstacle &&
                addressDependence(m_body, node, access) == Dependence::None)
                return addOnce(variable().rereadIn, loop->second);
        }
    }

    const Body& m_body;
    const LoopIds& m_loops;
    const SourceText& m_text;
    SourceModel& m_model;
    const clang::VarDecl& m_declared;
    const clang::ASTContext& m_context;
    clang::QualType m_element;
    const clang::DeclStmt* m_statement;
    VariableId m_id = 0;
};

} // namespace

void describeVariables(const Body& body, const LoopIds& loops, const SourceText& text, SourceModel& model) {
    const auto describe = [&](const clang::Decl* declaration) {
        const auto* declared = dyn_cast<clang::VarDecl>(declaration);
        if (declared && declared->getIdentifier() && !declared->isImplicit() &&
            holdsFloats(declared->getType(), declared->getASTContext()))
            VariableDescriber(body, loops, text, model, *declared).describe();
    };
    llvm::for_each(body.definition().parameters(), describe);
    for (const clang::Stmt* node : body.nodes())
        if (const auto* statement = dyn_cast<clang::DeclStmt>(node))
            llvm::for_each(statement->decls(), describe);
}

} // namespace leeway::parsing
