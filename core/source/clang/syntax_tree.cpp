#include "core/source/clang/syntax_tree.h"

#include "core/source/clang/syntax_types.h"
#include "core/source/clang/tree_writer.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>

namespace leeway::parsing {

namespace {

using Kind = Syntax::Kind;
using Use = Syntax::Access;

/// `threadIdx` for the object of that name, or empty.
std::string builtInName(const clang::Expr* object) {
    const clang::RecordDecl* record = object->getType()->getAsRecordDecl();
    llvm::StringRef name = record && record->getIdentifier() ? record->getName() : "";
    return name.consume_front("__cuda_builtin_") && name.consume_back("_t") ? name.str() : "";
}

/// How an argument or an initialiser is used. A load inside it overrides this.
Use bindingOf(const clang::Expr* value) {
    return value->isGLValue() && !value->getType().isConstQualified() ? Use::Escape : Use::Read;
}

class TreeBuilder {
public:
    TreeBuilder(std::span<const DescribedInstance> instances, const VariableIds& variables, const SourceText& text,
                const SourceModel& model)
        : m_instances(instances), m_text(text), m_context(instances.front().definition->getASTContext()),
          m_tree(variables, text, model) {}

    Syntax build(std::span<const clang::FunctionDecl* const> kernels) {
        for (const DescribedInstance& instance : m_instances)
            addInstance(instance);
        for (const clang::FunctionDecl* kernel : kernels)
            m_syntax.kernels.push_back(*instanceOf(kernel));
        return std::move(m_syntax);
    }

private:
    using Open = TreeWriter::Open;

    [[nodiscard]] Syntax::Type typeOf(clang::QualType type) const { return syntaxTypeOf(type, m_context); }

    [[nodiscard]] std::optional<InstanceId> instanceOf(const clang::FunctionDecl* function) const {
        const auto found = std::ranges::find(m_instances, function->getDefinition(), &DescribedInstance::definition);
        return found == m_instances.end() ? std::nullopt : std::optional<InstanceId>(found - m_instances.begin());
    }

    void addInstance(const DescribedInstance& described) {
        const clang::FunctionDecl& definition = *described.definition;
        const auto* method = dyn_cast<clang::CXXMethodDecl>(&definition);
        const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&definition);
        Syntax::Instance instance{.function = described.function,
                                  .result = typeOf(definition.getReturnType()),
                                  .isMethod = method && method->isImplicitObjectMemberFunction() && !constructor,
                                  .isOutside = described.isOutside};
        for (const clang::ParmVarDecl* parameter : definition.parameters())
            instance.parameters.push_back(m_tree.nameOf(*parameter));
        const Open body = m_tree.open(Kind::Block, definition.getBody()->getSourceRange());
        if (constructor)
            for (const clang::CXXCtorInitializer* initialiser : constructor->inits())
                addBound(initialiser->getInit());
        for (const clang::Stmt* statement : definition.getBody()->children())
            addStatement(statement);
        instance.body = body.id();
        m_syntax.instances.push_back(std::move(instance));
    }

    // Each of the functions below adds one child to the open node.

    void addStatement(const clang::Stmt* statement) {
        const NodeId id = m_syntax.nodes.size();
        addPart(statement);
        Syntax::Node& node = m_syntax.nodes[id];
        if (!node.outer || node.kind == Kind::Block || node.kind == Kind::Declarations || node.kind == Kind::Empty)
            return;
        if (node.kind == Kind::If || node.kind == Kind::Switch || node.kind == Kind::Label ||
            (node.kind == Kind::Loop && node.text != "do")) {
            for (const NodeId child : node.children)
                if (const auto& last = m_syntax[child].outer; last && node.outer->contains(last->start()))
                    node.outer->end = std::max(node.outer->end, last->end);
        } else if (const auto* next = m_text.tokenAfter(*node.outer); next && next->kind == clang::tok::semi) {
            node.outer->end = next->span.end;
        }
    }

    void addPart(const clang::Stmt* part) {
        const clang::SourceRange range = part ? part->getSourceRange() : clang::SourceRange();
        if (!part || isa<clang::NullStmt>(part)) {
            m_tree.open(Kind::Empty, range);
        } else if (const auto* expression = dyn_cast<clang::Expr>(part)) {
            addExpression(expression, Use::None);
        } else if (const auto* attributed = dyn_cast<clang::AttributedStmt>(part)) {
            addPart(attributed->getSubStmt());
        } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(part)) {
            const Open node = m_tree.open(Kind::Declarations, range);
            for (const clang::Decl* declaration : declarations->decls())
                if (const auto* variable = dyn_cast<clang::VarDecl>(declaration))
                    addDeclare(*variable);
        } else if (const auto* branch = dyn_cast<clang::IfStmt>(part)) {
            addChoice(Kind::If, *branch, {branch->getThen(), branch->getElse()});
        } else if (const auto* choice = dyn_cast<clang::SwitchStmt>(part)) {
            addChoice(Kind::Switch, *choice, {choice->getBody()});
        } else if (isLoop(part)) {
            addLoop(part);
        } else if (const auto* label = dyn_cast<clang::SwitchCase>(part)) {
            const auto* valued = dyn_cast<clang::CaseStmt>(label);
            const Open node = m_tree.open(Kind::Label, range, valued ? "case" : "default");
            if (valued)
                fold(node, valued->getLHS());
            addStatement(label->getSubStmt());
        } else if (const auto* target = dyn_cast<clang::LabelStmt>(part)) {
            const Open node = m_tree.open(Kind::Label, range, "label");
            addStatement(target->getSubStmt());
        } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(part)) {
            const Open node = m_tree.open(Kind::Return, range);
            if (exit->getRetValue())
                addBound(exit->getRetValue());
        } else if (isa<clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt>(part)) {
            m_tree.open(Kind::Jump, range,
                        isa<clang::BreakStmt>(part)  ? "break"
                        : isa<clang::GotoStmt>(part) ? "goto"
                                                     : "continue");
        } else if (isa<clang::CompoundStmt>(part)) {
            const Open node = m_tree.open(Kind::Block, range);
            for (const clang::Stmt* statement : part->children())
                addStatement(statement);
        } else {
            const Open node = m_tree.open(isa<clang::AsmStmt>(part) ? Kind::Asm : Kind::Other, range);
            addUnknownChildren(part);
        }
    }

    void addDeclare(const clang::VarDecl& declared) {
        const Open node = m_tree.open(Kind::Declare, {declared.getLocation(), declared.getEndLoc()});
        const NameId name = m_tree.nameOf(declared);
        m_syntax.names[name].declaration = node.id();
        node->name = name;
        node->type = m_syntax.names[name].type;
        const auto* made = dyn_cast_or_null<clang::CXXConstructExpr>(declared.getInit());
        const bool leavesUnset = made && made->getNumArgs() == 0 && made->getConstructor()->isTrivial() &&
                                 !made->requiresZeroInitialization();
        if (declared.getInit() && !leavesUnset)
            addBound(declared.getInit());
    }

    template <typename Choice>
    void addChoice(Kind kind, const Choice& choice, std::initializer_list<const clang::Stmt*> arms) {
        const auto add = [&] {
            const Open node = m_tree.open(kind, choice.getSourceRange());
            addPart(choice.getCond());
            for (const clang::Stmt* arm : arms)
                addStatement(arm);
        };
        if (!choice.getInit() && !choice.getConditionVariable())
            return add();
        const Open scope = m_tree.open(Kind::Block, {});
        addPart(choice.getInit());
        addPart(choice.getConditionVariableDeclStmt());
        add();
    }

    void addLoop(const clang::Stmt* loop) {
        const Open node = m_tree.open(Kind::Loop, loop->getSourceRange());
        const LoopIds& ids = m_instances[m_tree.instance()].loops;
        if (const auto id = ids.find(loop); id != ids.end())
            node->loop = id->second;
        // Where a part is several statements, an Other holds them.
        const auto addParts = [&](std::initializer_list<const clang::Stmt*> parts) {
            if (std::ranges::count(parts, nullptr) + 1 >= std::ssize(parts))
                return addPart(std::data(parts)[parts.size() - 1]);
            const Open group = m_tree.open(Kind::Other, {});
            for (const clang::Stmt* part : parts)
                addPart(part);
        };
        if (const auto* counted = dyn_cast<clang::ForStmt>(loop)) {
            node->text = "for";
            addPart(counted->getInit());
            addParts({counted->getConditionVariableDeclStmt(), counted->getCond()});
            addPart(counted->getInc());
            addStatement(counted->getBody());
        } else if (const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop)) {
            node->text = "range";
            addParts({ranged->getInit(), ranged->getRangeStmt(), ranged->getBeginStmt(), ranged->getEndStmt()});
            addPart(ranged->getCond());
            addPart(ranged->getInc());
            const Open body = m_tree.open(Kind::Block, {});
            addPart(ranged->getLoopVarStmt());
            addStatement(ranged->getBody());
        } else {
            const auto* first = dyn_cast<clang::WhileStmt>(loop);
            const auto* last = dyn_cast<clang::DoStmt>(loop);
            node->text = first ? "while" : "do";
            addPart(nullptr);
            addParts(
                {first ? first->getConditionVariableDeclStmt() : nullptr, first ? first->getCond() : last->getCond()});
            addPart(nullptr);
            addStatement(first ? first->getBody() : last->getBody());
        }
    }

    void addUnknownChildren(const clang::Stmt* parent) {
        for (const clang::Stmt* child : parent->children()) {
            if (const auto* expression = dyn_cast_or_null<clang::Expr>(child))
                addBound(expression);
            else if (child)
                addStatement(child);
        }
    }

    void addBound(const clang::Expr* value) { addExpression(value, bindingOf(value)); }

    /// What stands for an expression that has no node of its own, or null.
    [[nodiscard]] const clang::Expr* standIn(const clang::Expr* expression, Use& use) const {
        if (const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(expression)) {
            const clang::Expr* operand = conversion->getSubExpr();
            if (isCast(conversion, clang::CK_LValueToRValue))
                use = Use::Read;
            else if (isCast(conversion, clang::CK_ArrayToPointerDecay))
                use = use == Use::None ? use : Use::Escape;
            else if (conversion->isPRValue() && typeOf(conversion->getType()) != typeOf(operand->getType()))
                return nullptr;
            return operand;
        }
        if (const auto* copy = dyn_cast<clang::CXXConstructExpr>(expression);
            copy && copy->getConstructor()->isCopyOrMoveConstructor() && copy->getConstructor()->isTrivial()) {
            use = Use::Read;
            return copy->getArg(0);
        }
        if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(expression))
            return argument->getExpr();
        if (const auto* argument = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(expression))
            return argument->getReplacement();
        if (isa<clang::ParenExpr, clang::FullExpr, clang::MaterializeTemporaryExpr, clang::CXXBindTemporaryExpr>(
                expression))
            return cast<clang::Expr>(*expression->child_begin());
        return nullptr;
    }

    void addExpression(const clang::Expr* expression, Use use) {
        const NodeId id = m_syntax.nodes.size();
        if (const clang::Expr* inner = standIn(expression, use)) {
            addExpression(inner, use);
            Syntax::Node& node = m_syntax.nodes[id];
            const auto outer =
                isa<clang::ParenExpr>(expression) ? m_text.spanOf(expression->getSourceRange()) : std::nullopt;
            if (outer && !node.span)
                m_tree.place(node, expression->getSourceRange());
            else if (outer && outer->contains(*node.span) &&
                     (expression->getBeginLoc().isFileID() || node.spelling != Syntax::Spelling::Argument))
                node.outer = outer;
            return;
        }
        const Open node = m_tree.open(Kind::Other, expression->getSourceRange());
        node->type = typeOf(expression->getType());
        if (expression->getExprLoc().isValid())
            node->where = m_text.locate(expression->getExprLoc());
        fold(node, expression);
        if (describePlace(node, expression))
            node->access = use;
        else if (!describeOperator(node, expression, use) && !describeCall(node, expression))
            describeRest(node, expression);
        if (node->isImplicit) {
            const Syntax::Node& operand = m_syntax[node->children.front()];
            std::tie(node->span, node->outer, node->spelling) = std::tie(operand.span, operand.outer, operand.spelling);
        }
    }

    void fold(const Open& node, const clang::Expr* expression) const {
        clang::Expr::EvalResult result;
        if (expression->isInstantiationDependent() || expression->containsErrors() ||
            !(expression->getType()->isArithmeticType() || expression->getType()->isEnumeralType()) ||
            !expression->EvaluateAsRValue(result, m_context) || result.HasSideEffects)
            return;
        if (result.Val.isInt() && result.Val.getInt().getBitWidth() <= 64)
            node->integer = result.Val.getInt().extend(64).getSExtValue();
        else if (result.Val.isFloat() && node->type.isFloat())
            node->number = result.Val.getFloat().convertToDouble();
    }

    /// The array or struct that a part is taken of, or the pointer that leads to it.
    void addWhole(const clang::Expr* whole) { addExpression(whole, Use::None); }

    bool describePlace(const Open& node, const clang::Expr* expression) {
        const auto* member = dyn_cast<clang::MemberExpr>(expression);
        const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
        if (const clang::VarDecl* variable = isa<clang::DeclRefExpr>(expression) ? variableOf(expression) : nullptr) {
            node->text = builtInName(expression);
            node->kind = node->text.empty() ? Kind::Name : Kind::BuiltIn;
            if (node->kind == Kind::Name) {
                node->text = variable->getNameAsString();
                node->name = m_tree.nameOf(*variable);
                m_syntax.names[*node->name].uses.push_back(node.id());
            }
        } else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(expression)) {
            node->kind = Kind::Subscript;
            addWhole(element->getBase());
            addExpression(element->getIdx(), Use::Read);
        } else if (member && isa<clang::FieldDecl>(member->getMemberDecl())) {
            name(node, Kind::Member, member->getMemberDecl()->getName(), member->getMemberLoc());
            addWhole(member->getBase());
        } else if (unary && unary->getOpcode() == clang::UO_Deref) {
            name(node, Kind::Unary, "*", unary->getOperatorLoc());
            addWhole(unary->getSubExpr());
        } else {
            return false;
        }
        return true;
    }

    void name(const Open& node, Kind kind, llvm::StringRef text, clang::SourceRange token) const {
        node->kind = kind;
        node->text = text;
        node->token = token.isValid() ? m_text.spanOf(token) : std::nullopt;
    }

    void addAssigned(const Open& node, const clang::Expr* place, const clang::Expr* value) {
        node->kind = Kind::Assign;
        addExpression(place, node->text == "=" ? Use::Write : Use::Update);
        if (value)
            addExpression(value, Use::Read);
    }

    bool describeOperator(const Open& node, const clang::Expr* expression, Use use) {
        if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression)) {
            name(node, Kind::Unary, clang::UnaryOperator::getOpcodeStr(unary->getOpcode()), unary->getOperatorLoc());
            node->isPostfix = unary->isPostfix();
            if (unary->isIncrementDecrementOp())
                addAssigned(node, unary->getSubExpr(), nullptr);
            else
                addExpression(unary->getSubExpr(), node->text == "&" ? Use::Escape : Use::Read);
        } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression)) {
            name(node, Kind::Binary, binary->getOpcodeStr(), binary->getOperatorLoc());
            if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(binary))
                if (const auto type = typeOf(compound->getComputationResultType()); type.isFloat() || type.isInteger())
                    node->computedIn = type.scalar;
            if (binary->isAssignmentOp()) {
                addAssigned(node, binary->getLHS(), binary->getRHS());
            } else {
                addExpression(binary->getLHS(), binary->isCommaOp() ? Use::None : Use::Read);
                addExpression(binary->getRHS(), binary->isCommaOp() ? use : Use::Read);
            }
        } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
            name(node, Kind::Conditional, "?", choice->getQuestionLoc());
            addExpression(choice->getCond(), Use::Read);
            addExpression(choice->getTrueExpr(), choice->isGLValue() ? use : Use::Read);
            addExpression(choice->getFalseExpr(), choice->isGLValue() ? use : Use::Read);
        } else if (const auto* conversion = dyn_cast<clang::CastExpr>(expression)) {
            const auto* written = dyn_cast<clang::ExplicitCastExpr>(conversion);
            name(node, Kind::Cast, "",
                 written ? written->getTypeInfoAsWritten()->getTypeLoc().getSourceRange() : clang::SourceRange());
            node->isImplicit = !written;
            addExpression(conversion->getSubExpr(), conversion->isGLValue()                ? bindingOf(conversion)
                                                    : isCast(conversion, clang::CK_ToVoid) ? Use::None
                                                                                           : Use::Read);
        } else {
            return false;
        }
        return true;
    }

    /// The plain assignment of a struct, and the toolkit's operators on its 16-bit numbers.
    bool describeAsBuiltIn(const Open& node, const clang::CXXOperatorCallExpr& call,
                           const clang::FunctionDecl& callee) {
        if (!callee.isTrivial() && !(isFromLibrary(callee) && typeOf(call.getArg(0)->getType()).isFloat()))
            return false;
        const bool steps = call.getOperator() == clang::OO_PlusPlus || call.getOperator() == clang::OO_MinusMinus;
        name(node, call.getNumArgs() == 1 ? Kind::Unary : Kind::Binary, clang::getOperatorSpelling(call.getOperator()),
             call.getOperatorLoc());
        node->isPostfix = steps && call.getNumArgs() == 2;
        if (steps || call.isAssignmentOp())
            addAssigned(node, call.getArg(0), steps ? nullptr : call.getArg(1));
        else
            for (const clang::Expr* operand : call.arguments())
                addExpression(operand, Use::Read);
        return true;
    }

    bool describeCall(const Open& node, const clang::Expr* expression) {
        const auto* call = dyn_cast<clang::CallExpr>(expression);
        const auto* made = dyn_cast<clang::CXXConstructExpr>(expression);
        const clang::FunctionDecl* callee = call ? call->getDirectCallee() : made ? made->getConstructor() : nullptr;
        if (!callee)
            return false;
        if (const auto* written = dyn_cast<clang::CXXOperatorCallExpr>(expression);
            written && describeAsBuiltIn(node, *written, *callee))
            return true;
        std::vector<const clang::Expr*> arguments;
        if (const auto* method = dyn_cast<clang::CXXMemberCallExpr>(expression))
            arguments.push_back(method->getImplicitObjectArgument());
        llvm::append_range(arguments, call ? call->arguments() : made->arguments());

        if (isFromLibrary(*callee) && arguments.size() == 1 &&
            (made ? node->type.isFloat()
                  : isa<clang::CXXConversionDecl>(callee) && typeOf(arguments[0]->getType()).isFloat())) {
            node->kind = Kind::Cast;
            node->isImplicit = true;
        } else {
            name(node, Kind::Call, callee->getNameAsString(),
                 call ? call->getCallee()->getSourceRange() : clang::SourceRange());
            node->isLibrary = isFromLibrary(*callee);
            node->callee = instanceOf(callee);
        }
        for (const clang::Expr* argument : arguments)
            addBound(argument);
        return true;
    }

    void describeRest(const Open& node, const clang::Expr* expression) {
        const auto* pseudo = dyn_cast<clang::PseudoObjectExpr>(expression);
        const auto* property = pseudo ? dyn_cast<clang::MSPropertyRefExpr>(pseudo->getSyntacticForm()) : nullptr;
        if (property && !builtInName(property->getBaseExpr()).empty()) {
            node->kind = Kind::BuiltIn;
            node->text = builtInName(property->getBaseExpr()) + "." + property->getPropertyDecl()->getNameAsString();
        } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(expression)) {
            node->kind = Kind::Lambda;
            for (const clang::ParmVarDecl* parameter : lambda->getCallOperator()->parameters())
                addDeclare(*parameter);
            for (const clang::LambdaCapture& capture : lambda->captures())
                if (lambda->isInitCapture(&capture))
                    addDeclare(*cast<clang::VarDecl>(capture.getCapturedVar()));
            addPart(lambda->getBody());
        } else if (isa<clang::CXXThisExpr>(expression)) {
            node->kind = Kind::This;
        } else if (isa<clang::StringLiteral, clang::CXXNullPtrLiteralExpr, clang::GNUNullExpr,
                       clang::UnaryExprOrTypeTraitExpr, clang::ImplicitValueInitExpr>(expression) ||
                   ((node->integer || node->number) && expression->children().empty())) {
            node->kind = Kind::Literal;
        } else {
            node->kind = isa<clang::InitListExpr>(expression) ? Kind::List : Kind::Other;
            addUnknownChildren(expression);
        }
    }

    std::span<const DescribedInstance> m_instances;
    const SourceText& m_text;
    const clang::ASTContext& m_context;
    TreeWriter m_tree;
    Syntax& m_syntax = m_tree.syntax;
};

} // namespace

Syntax describeSyntax(std::span<const DescribedInstance> instances, std::span<const clang::FunctionDecl* const> kernels,
                      const VariableIds& variables, const SourceText& text, const SourceModel& model) {
    return instances.empty() ? Syntax{} : TreeBuilder(instances, variables, text, model).build(kernels);
}

} // namespace leeway::parsing
