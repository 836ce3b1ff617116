#include "core/source/clang/loops.h"

#include "core/source/clang/carried.h"
#include "core/source/clang/dependence.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace leeway::parsing {

namespace {

using Test = Loop::Count::Test;

bool synchronises(const clang::Stmt* node, std::set<const clang::Stmt*>& seen) {
    if (!node || !seen.insert(node).second)
        return false;
    const llvm::StringRef library = libraryCallee(node);
    if (isBarrier(node) || library == "__syncwarp" || library.ends_with("_sync"))
        return true;
    if (const auto* assembly = dyn_cast<clang::GCCAsmStmt>(node))
        return assembly->getAsmString().find(".sync") != std::string::npos;
    const auto* call = dyn_cast<clang::CallExpr>(node);
    if (call && call->getDirectCallee() && synchronises(call->getDirectCallee()->getBody(), seen))
        return true;
    return llvm::any_of(node->children(), [&](const clang::Stmt* child) { return synchronises(child, seen); });
}

/// The statement that ends a statement: the last branch of an `if`, the body of a loop.
const clang::Stmt* lastPartOf(const clang::Stmt* statement) {
    if (const auto* choice = dyn_cast<clang::IfStmt>(statement))
        return lastPartOf(choice->getElse() ? choice->getElse() : choice->getThen());
    if (const auto* selection = dyn_cast<clang::SwitchStmt>(statement))
        return lastPartOf(selection->getBody());
    if (const auto* attributed = dyn_cast<clang::AttributedStmt>(statement))
        return lastPartOf(attributed->getSubStmt());
    return isLoop(statement) && !isa<clang::DoStmt>(statement) ? lastPartOf(partsOf(statement).body) : statement;
}

std::string onOneLine(const std::string& text) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(text, words);
    return llvm::join(words, " ");
}

class LoopDescriber {
public:
    LoopDescriber(const Body& body, const SourceText& text, const clang::Stmt* loop)
        : m_body(body), m_text(text), m_loop(loop), m_parts(partsOf(loop)) {}

    [[nodiscard]] Loop describe() const {
        Loop loop{.function = m_body.id(),
                  .where = m_text.locate(m_loop->getBeginLoc()),
                  .lastLine = m_text.locate(m_loop->getEndLoc()).line,
                  .header = header()};
        const clang::Stmt* parent = m_body.parentOf(m_loop);
        const auto statement = statementOf(isa_and_nonnull<clang::AttributedStmt>(parent) ? parent : m_loop);
        const auto body = statementOf(m_parts.body);
        if (!m_loop->getBeginLoc().isFileID() || !statement || !body || m_body.definition().isConstexpr()) {
            loop.obstacle = {loop.where, m_body.definition().isConstexpr()
                                             ? "it is in a constexpr function"
                                             : "the preprocessor writes part of the loop"};
            return loop;
        }
        loop.statement = *statement;
        loop.body = *body;
        loop.advancesInBody = advancesInBody();
        if (!loop.advancesInBody)
            loop.count = count();
        bool leavesFunction = false;
        for (const clang::Stmt* node : m_body.nodes()) {
            if (isa<clang::ReturnStmt, clang::GotoStmt>(node) && m_body.isInside(node, m_loop))
                leavesFunction = true;
            loop.exitsEarly |= leavesFunction || (isa<clang::BreakStmt>(node) && targetOf(node) == m_loop);
        }
        std::set<const clang::Stmt*> seen;
        loop.synchronises = synchronises(m_parts.body, seen);
        loop.isBlockUniform = isBlockUniform(m_body, m_parts.init) && isBlockUniform(m_body, m_parts.condition) &&
                              isBlockUniform(m_body, m_parts.increment);
        loop.carried = findCarriedValues(m_body, m_loop, m_text);
        return loop;
    }

private:
    [[nodiscard]] std::string header() const {
        if (isa<clang::DoStmt>(m_loop))
            return "do … while";
        const auto start = m_text.coverOf(m_loop->getBeginLoc());
        const auto body = m_text.pointOf(m_parts.body->getBeginLoc());
        const auto* close = body ? m_text.tokenBefore(*body) : nullptr;
        if (!start)
            return "loop";
        const bool spelled = close && close->span.file == start->file && close->span.end > start->end;
        return onOneLine(m_text.textOf({start->file, start->begin, spelled ? close->span.end : start->end}));
    }

    [[nodiscard]] const clang::Stmt* targetOf(const clang::Stmt* jump) const {
        while (jump && !isLoop(jump) && !isa<clang::SwitchStmt>(jump))
            jump = m_body.parentOf(jump);
        return jump;
    }

    [[nodiscard]] std::optional<Statement> statementOf(const clang::Stmt* node) const {
        const auto span = m_text.coverOf(node->getSourceRange());
        if (!span)
            return std::nullopt;
        Statement statement{*span, isa<clang::CompoundStmt>(node) && node->getBeginLoc().isFileID()};
        const auto* next = m_text.tokenAfter(*span);
        const bool endsItself = isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt>(lastPartOf(node));
        if (next && next->kind == clang::tok::semi && !endsItself)
            statement.span.end = next->span.end;

        // Pragmas that Clang does not know belong to a loop just as much.
        const auto* previous = m_text.tokenBefore(*span);
        for (const SourceText::Directive& line : llvm::reverse(m_text.directives(span->file))) {
            if (line.span.begin > statement.span.begin || line.span.begin < previous->span.end)
                continue;
            if (line.name != "pragma")
                break;
            statement.span.begin = line.span.begin;
        }
        if (!isBalanced(statement.span))
            return std::nullopt;

        // A jump may not cross a new declaration.
        const clang::Stmt* parent = m_body.parentOf(node);
        const auto isJumpTarget = [](const clang::Stmt* part) {
            return isa<clang::SwitchCase, clang::LabelStmt>(part);
        };
        if (statement.isBlock || (isa<clang::CompoundStmt>(parent) && llvm::none_of(parent->children(), isJumpTarget)))
            return statement;
        statement.bareAfter = previous->span.end;
        if (!isBalanced({span->file, previous->span.end, statement.span.end}))
            return std::nullopt;
        return statement;
    }

    /// Whether every `#if` that starts in a span ends in it, and no other does.
    [[nodiscard]] bool isBalanced(Span span) const {
        int depth = 0;
        for (const SourceText::Directive& line : m_text.directives(span.file)) {
            if (!span.contains(line.span))
                continue;
            if (depth == 0 && (line.name == "endif" || line.name.starts_with("el")))
                return false;
            depth += line.name.starts_with("if") ? 1 : line.name == "endif" ? -1 : 0;
        }
        return depth == 0;
    }

    [[nodiscard]] bool advancesInBody() const {
        if (isa<clang::CXXForRangeStmt>(m_loop))
            return false;
        std::set<const clang::VarDecl*> stepped;
        for (const Access& access : m_body.accesses())
            if (access.changes() &&
                (m_body.isInside(access.name, m_parts.increment) || m_body.isInside(access.name, m_parts.condition)))
                stepped.insert(access.variable);
        bool tested = false;
        for (const Access& access : m_body.accesses()) {
            if (!stepped.contains(access.variable))
                continue;
            if (access.changes() && !access.indirect && m_body.isInside(access.name, m_parts.body))
                return true;
            tested |= m_body.isInside(access.name, m_parts.condition);
        }
        return !tested;
    }

    /// The counter and the first value in `int i = first` or `i = first`.
    static std::pair<const clang::VarDecl*, const clang::Expr*> startOf(const clang::Stmt* init) {
        if (const auto* statement = dyn_cast_or_null<clang::DeclStmt>(init); statement && statement->isSingleDecl())
            if (const auto* counter = dyn_cast<clang::VarDecl>(statement->getSingleDecl());
                counter && counter->getInitStyle() == clang::VarDecl::CInit)
                return {counter, counter->getInit()};
        if (const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(init);
            assignment && assignment->getOpcode() == clang::BO_Assign)
            return {variableOf(assignment->getLHS()), assignment->getRHS()};
        return {};
    }

    struct Stepping {
        bool descends = false;
        const clang::Expr* step = nullptr;
    };

    [[nodiscard]] std::optional<Stepping> steppingOf(const clang::VarDecl* counter) const {
        if (const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(m_parts.increment);
            unary && unary->isIncrementDecrementOp() && variableOf(unary->getSubExpr()) == counter)
            return Stepping{unary->isDecrementOp()};
        const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(m_parts.increment);
        if (!binary || variableOf(binary->getLHS()) != counter)
            return std::nullopt;
        if (binary->getOpcode() == clang::BO_AddAssign || binary->getOpcode() == clang::BO_SubAssign)
            return Stepping{binary->getOpcode() == clang::BO_SubAssign, binary->getRHS()};
        const auto* sum = dyn_cast<clang::BinaryOperator>(binary->getRHS()->IgnoreParenImpCasts());
        if (binary->getOpcode() == clang::BO_Assign && sum && sum->isAdditiveOp() &&
            variableOf(sum->getLHS()) == counter)
            return Stepping{sum->getOpcode() == clang::BO_Sub, sum->getRHS()};
        return std::nullopt;
    }

    [[nodiscard]] std::optional<Loop::Count> count() const {
        const auto [counter, first] = startOf(m_parts.init);
        const auto* test =
            m_parts.condition ? dyn_cast<clang::BinaryOperator>(m_parts.condition->IgnoreParenImpCasts()) : nullptr;
        const auto stepping = counter ? steppingOf(counter) : std::nullopt;
        if (!first || !test || !test->isRelationalOp() || !stepping || !counter->getType()->isIntegerType() ||
            counter->getType()->getAs<clang::SubstTemplateTypeParmType>() ||
            !test->getLHS()->getType()->isIntegerType())
            return std::nullopt;
        const bool reversed = variableOf(test->getLHS()) != counter;
        const clang::Expr* bound = reversed ? test->getLHS() : test->getRHS();
        const auto comparison =
            reversed ? clang::BinaryOperator::reverseComparisonOp(test->getOpcode()) : test->getOpcode();
        const auto firstSpan = m_text.spanOf(first->getSourceRange());
        const auto boundSpan = m_text.spanOf(bound->getSourceRange());
        const auto incrementSpan = m_text.spanOf(m_parts.increment->getSourceRange());
        const auto stepSpan = stepping->step ? m_text.spanOf(stepping->step->getSourceRange()) : std::nullopt;
        if ((reversed && variableOf(test->getRHS()) != counter) || !firstSpan || !boundSpan || !incrementSpan ||
            (stepping->step && (!stepSpan || !stepping->step->getType()->isIntegerType())) ||
            !isSteady(m_body, first, nullptr) || !isSteady(m_body, bound, m_loop) ||
            !isSteady(m_body, stepping->step, m_loop))
            return std::nullopt;

        const clang::ASTContext& context = counter->getASTContext();
        Loop::Count count{.counter = counter->getNameAsString(),
                          .counterType = counter->getType().getAsString(context.getPrintingPolicy()),
                          .test = comparison == clang::BO_LT   ? Test::Below
                                  : comparison == clang::BO_LE ? Test::UpTo
                                  : comparison == clang::BO_GT ? Test::Above
                                                               : Test::DownTo,
                          .first = *firstSpan,
                          .bound = *boundSpan,
                          .step = stepSpan,
                          .increment = *incrementSpan,
                          .counterDiesWithLoop = diesWithLoop(counter)};
        if (count.descends() != stepping->descends)
            return std::nullopt;
        const bool isSigned =
            counter->getType()->isSignedIntegerType() && test->getLHS()->getType()->isSignedIntegerType();
        count.mayOvershoot = context.getTypeSize(counter->getType()) >= 32 && (isSigned || !count.descends());
        return count;
    }

    /// A counter that is declared earlier, as in old C, is as good as local if only loops that start it anew use it.
    [[nodiscard]] bool diesWithLoop(const clang::VarDecl* counter) const {
        return counter->hasLocalStorage() && std::ranges::all_of(m_body.accesses(), [&](const Access& access) {
                   if (access.variable != counter)
                       return true;
                   const clang::Stmt* node = access.name;
                   while (node && !(isa<clang::ForStmt>(node) && startOf(partsOf(node).init).first == counter))
                       node = m_body.parentOf(node);
                   const bool readsOldValue =
                       node && access.kind != Access::Kind::Write && m_body.isInside(access.name, partsOf(node).init);
                   return node && !readsOldValue && (node == m_loop || !m_body.isInside(m_loop, node));
               });
    }

    const Body& m_body;
    const SourceText& m_text;
    const clang::Stmt* m_loop;
    LoopParts m_parts;
};

void mergeInstance(Loop& loop, const Loop& other) {
    if (!other.count || (loop.count && loop.count->counterType != other.count->counterType))
        loop.count.reset();
    loop.advancesInBody |= other.advancesInBody;
    loop.exitsEarly |= other.exitsEarly;
    loop.synchronises |= other.synchronises;
    loop.isBlockUniform &= other.isBlockUniform;
    for (const CarriedValue& value : other.carried) {
        const auto known = std::ranges::find(loop.carried, value.name, &CarriedValue::name);
        if (known == loop.carried.end())
            loop.carried.push_back(value);
        else if (known->kind != value.kind || known->addends != value.addends)
            known->kind = CarriedValue::Kind::Other;
    }
}

} // namespace

LoopIds describeLoops(const Body& body, const SourceText& text, SourceModel& model) {
    LoopIds ids;
    for (const clang::Stmt* node : body.nodes()) {
        // `do { … } while (0)` is how a macro makes a statement.
        if (!isLoop(node) || (isa<clang::DoStmt>(node) && node->getBeginLoc().isMacroID()))
            continue;
        Loop loop = LoopDescriber(body, text, node).describe();
        const auto known = std::ranges::find(model.loops, loop.where, &Loop::where);
        ids[node] = known - model.loops.begin();
        if (known == model.loops.end())
            model.loops.push_back(std::move(loop));
        else
            mergeInstance(*known, loop);
    }
    return ids;
}

} // namespace leeway::parsing
