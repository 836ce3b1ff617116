#include "plugins/tensor-core/product.h"

#include "core/source/arithmetic.h"
#include "core/source/indices.h"
#include "plugins/tensor-core/threads.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::tensor {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;

class Recogniser {
public:
    Recogniser(const Syntax& syntax, InstanceId kernel)
        : m_syntax(syntax), m_body(syntax.instances[kernel].body), m_threads(syntax, kernel) {
        m_product.instance = kernel;
    }

    Product recognise() {
        findLoop();
        requireIndependentThreads(m_syntax, m_product.instance);
        readHeader();
        readBody();
        m_threads.requireOnlyIndices();
        readOperands();
        readGuards();
        readStores();
        for (const int axis : {0, 1})
            m_product.axes[axis].blockSize = m_threads.blockSize(axis);
        return m_product;
    }

private:
    [[noreturn]] void decline(NodeId at, std::string reason) const { tensor::decline(m_syntax, at, std::move(reason)); }
    [[nodiscard]] bool is(NodeId id, Kind kind, std::string_view text) const {
        return m_syntax[id].kind == kind && m_syntax[id].text == text;
    }
    [[nodiscard]] NodeId child(NodeId id, std::size_t index) const { return m_syntax[id].children[index]; }
    [[nodiscard]] bool isDeclaredInLoop(NodeId id) const {
        const auto name = m_syntax[id].kind == Kind::Name ? m_syntax[id].name : std::nullopt;
        const auto declaration = name ? m_syntax.names[*name].declaration : std::nullopt;
        return name && (name == m_product.counter || (declaration && m_syntax.holds(m_product.loop, *declaration)));
    }
    [[nodiscard]] bool changesInLoop(NodeId id) const {
        return std::ranges::any_of(m_syntax.within(id), [&](NodeId part) { return isDeclaredInLoop(part); });
    }
    [[nodiscard]] bool isAddressTaken(NodeId id) const { return is(*m_syntax[id].parent, Kind::Unary, "&"); }
    /// Whether a node reads or writes an element in memory.
    [[nodiscard]] bool isAccess(NodeId id) const {
        return is(id, Kind::Call, "__ldg") ||
               (m_syntax[id].access != Access::None && !isAddressTaken(id) && isInMemory(m_syntax, id));
    }
    [[nodiscard]] Atom counter() const {
        return {.kind = Atom::Kind::Counter, .name = m_product.counter, .node = m_product.loop};
    }

    void findLoop() {
        std::vector<NodeId> loops;
        std::ranges::copy_if(m_syntax.within(m_body), std::back_inserter(loops),
                             [&](NodeId id) { return m_syntax[id].kind == Kind::Loop; });
        if (loops.empty())
            decline(m_body, "it has no loop, so it is no matrix product");
        m_product.loop = loops.front();
        m_secondLoop = loops.size() > 1 ? std::optional(loops[1]) : std::nullopt;
    }

    void readHeader() {
        const NodeId loop = m_product.loop;
        if (m_secondLoop)
            decline(*m_secondLoop, "it has a second loop, so it is not one plain dot product");
        const NodeId start = child(loop, 0) + (m_syntax[child(loop, 0)].kind == Kind::Declarations);
        const NodeId test = child(loop, 1);
        const NodeId step = child(loop, 2);
        const bool declares = m_syntax[start].kind == Kind::Declare && m_syntax[child(loop, 0)].children.size() == 1;
        const auto name = declares || is(start, Kind::Assign, "=") ? m_syntax[start + !declares].name : std::nullopt;
        const auto isCounter = [&](NodeId id) { return m_syntax[asWritten(m_syntax, id)].name == name; };
        const bool stepsByOne =
            is(step, Kind::Assign, "++") || (is(step, Kind::Assign, "+=") && m_syntax[child(step, 1)].integer == 1);
        if (!name || m_syntax[start].children.empty() || !m_syntax.names[*name].type.isInteger() ||
            m_syntax.names[*name].type.bytes < 4 || m_syntax.names[*name].storage != Syntax::Name::Storage::Local ||
            m_syntax.names[*name].isReference || !(is(test, Kind::Binary, "<") || is(test, Kind::Binary, "<=")) ||
            !isCounter(child(test, 0)) || !stepsByOne || !isCounter(child(step, 0)))
            decline(loop, "its loop is not of the form 'for (k = first; k < end; ++k)'");
        m_product.counter = *name;
        m_product.first = m_syntax[start].children.back();
        m_product.end = {child(test, 1), m_syntax[test].text == "<="};
        for (const NodeId limit : {m_product.first, m_product.end.value})
            if (!isUniform(m_threads.valueAt(limit)))
                decline(
                    limit,
                    "the loop's limits are not made of constants and parameters alone, so may differ between threads");
        for (const NodeId use : m_syntax.names[*name].uses)
            if (!m_syntax.holds(loop, use))
                decline(use, fmt::format("it uses '{}' outside the loop", m_syntax.names[*name].text));
    }

    /// The body may name some values, and then adds to the sum.
    void readBody() {
        const NodeId body = child(m_product.loop, 3);
        std::optional<NodeId> update;
        for (const NodeId statement : m_syntax.statementsIn(body)) {
            if (m_syntax[statement].kind == Kind::Declarations || m_syntax[statement].kind == Kind::Empty)
                continue;
            if (update || m_syntax[statement].kind != Kind::Assign || m_syntax[statement].children.size() != 2)
                decline(statement, "its loop does more than add a product to one sum");
            update = statement;
        }
        if (!update)
            decline(m_product.loop, "its loop adds to no sum");
        for (const NodeId id : m_syntax.within(m_product.loop))
            if (m_syntax[id].access > Access::Read && id != *update + 1 &&
                (m_syntax.holds(body, id) || m_syntax[id].name != m_product.counter) && !isAddressTaken(id))
                decline(id, "its loop does more than add a product to one sum");
        m_product.sum = *update + 1;
        const Syntax::Type& type = m_syntax[m_product.sum].type;
        if (!type.is(ScalarType::F32) && !type.is(ScalarType::F64))
            decline(*update, "its sum is neither a float nor a double");
        if (changesInLoop(m_product.sum))
            decline(*update, "its loop does not add to the same place each time round");
        readUpdate(*update);
    }

    [[nodiscard]] bool isSum(NodeId id) const {
        const NodeId sum = m_product.sum;
        if (!isInMemory(m_syntax, sum))
            return m_syntax[sum].kind == Kind::Name && m_syntax[id].kind == Kind::Name &&
                   m_syntax[id].name == m_syntax[sum].name;
        const auto a = m_threads.cellAt(sum);
        const auto b = isInMemory(m_syntax, id) ? m_threads.cellAt(id) : std::nullopt;
        return a && b && a->base == b->base && a->index == b->index;
    }

    void readUpdate(NodeId update) {
        const NodeId value = asWritten(m_syntax, child(update, 1));
        const bool assigns = is(update, Kind::Assign, "=");
        const bool adds = is(value, Kind::Binary, "+");
        const bool fuses =
            m_syntax[value].isLibrary && m_syntax[value].children.size() == 3 &&
            std::ranges::count(std::array{"fma", "fmaf", "__fmaf_rn", "__fma_rn"}, m_syntax[value].text) > 0;
        if (is(update, Kind::Assign, "+=") || is(update, Kind::Assign, "-=")) {
            m_product.subtracts = m_syntax[update].text == "-=";
            addFactors(value);
        } else if (assigns && (adds || is(value, Kind::Binary, "-")) && isSum(asWritten(m_syntax, child(value, 0)))) {
            m_product.subtracts = !adds;
            addFactors(child(value, 1));
        } else if (assigns && adds && isSum(asWritten(m_syntax, child(value, 1)))) {
            addFactors(child(value, 0));
        } else if (assigns && fuses && isSum(asWritten(m_syntax, child(value, 2)))) {
            addFactors(child(value, 0));
            addFactors(child(value, 1));
        } else {
            decline(update, "its loop does not add to a sum");
        }
        if (m_factors.size() != 2)
            decline(update,
                    fmt::format("a term has {} that {} with '{}', not two",
                                m_factors.size() == 1 ? "one factor" : fmt::format("{} factors", m_factors.size()),
                                m_factors.size() == 1 ? "changes" : "change", m_syntax.names[m_product.counter].text));
    }

    void addFactors(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        const bool widens = node.isLibrary && (node.text == "__half2float" || node.text == "__bfloat162float");
        if (!changesInLoop(id)) {
            addScale(id);
        } else if (!node.type.isFloat()) {
            decline(id, "a factor is not a floating-point number");
        } else if (is(id, Kind::Binary, "*") || node.kind == Kind::Cast || widens || is(id, Kind::Unary, "-")) {
            m_product.subtracts ^= node.kind == Kind::Unary;
            for (const NodeId factor : node.children)
                addFactors(factor);
        } else if (const auto definition = node.kind == Kind::Name ? definitionOf(m_syntax, id) : std::nullopt;
                   definition && !m_syntax[*definition].children.empty() && !m_syntax.holds(*definition, id)) {
            addFactors(*definition + 1);
        } else if (node.kind == Kind::Subscript || is(id, Kind::Unary, "*") || is(id, Kind::Call, "__ldg")) {
            m_factors.push_back(id);
        } else {
            decline(id, "a term is not a plain product of two elements");
        }
    }

    /// A scale is worked out once, so nothing that the loop does may change it.
    void addScale(NodeId id) {
        const bool isLocalSum = !isInMemory(m_syntax, m_product.sum);
        NodeId whole = m_product.sum;
        while (isLocalSum && m_syntax[whole].kind != Kind::Name)
            ++whole;
        const auto sum = m_threads.cellAt(m_product.sum);
        for (const NodeId part : m_syntax.within(id)) {
            const bool isLoad = isAccess(part);
            const auto cell = isLoad ? m_threads.cellAt(part) : std::nullopt;
            if ((isLocalSum && m_syntax[part].name == m_syntax[whole].name) ||
                (isLoad && (!cell || (sum && cell->base == sum->base))))
                decline(part, "a factor may depend on the sum");
        }
        m_product.scales.push_back(id);
    }

    void readOperands() {
        std::array<bool, 2> isFound{};
        for (const NodeId factor : m_factors) {
            const auto cell = isInMemory(m_syntax, factor) || m_syntax[factor].isLibrary || isConstant(factor)
                                  ? m_threads.cellAt(factor)
                                  : std::nullopt;
            if (!cell)
                decline(factor, "an operand is not an element of a buffer");
            const int axis = cell->index.mentions(Threads::index(1));
            const auto ofLine = cell->index.slope(Threads::index(axis));
            const auto ofTerm = cell->index.slope(counter());
            const bool isMatrix = ofLine && ofTerm && *ofLine != 0 && *ofTerm != 0 && isUniform(*ofLine) &&
                                  isUniform(*ofTerm) &&
                                  isUniform(cell->index.with(Threads::index(axis), 0).with(counter(), 0));
            if (!isMatrix)
                decline(
                    factor,
                    fmt::format(
                        "an operand's index is not 'row * stride + {} * stride', for a row that is a thread's x or y",
                        m_syntax.names[m_product.counter].text));
            if (std::exchange(isFound[axis], true))
                decline(factor, fmt::format("both operands follow the thread's {}", "xy"[axis]));
            m_product.axes[axis].operand = factor;
            m_product.axes[axis].isAlongK = *ofTerm == 1;
            m_operandBases.push_back(cell->base);
        }
    }

    [[nodiscard]] bool isConstant(NodeId place) const {
        while (m_syntax[place].kind == Kind::Subscript)
            ++place;
        return m_syntax[place].name && m_syntax.names[*m_syntax[place].name].storage == Syntax::Name::Storage::Constant;
    }

    /// Walks out from the loop. `m_guarded` ends as the nodes that only threads within all the bounds reach.
    void readGuards() {
        m_guarded = {m_body, m_syntax[m_body].end};
        for (NodeId inner = m_product.loop; inner != m_body; inner = *m_syntax[inner].parent) {
            const NodeId outer = *m_syntax[inner].parent;
            if (m_syntax[outer].kind == Kind::If) {
                addBounds(child(outer, 0), inner == child(outer, 1));
                narrowGuarded(inner, m_syntax[inner].end);
            } else if (m_syntax[outer].kind == Kind::Block) {
                for (const NodeId before : m_syntax[outer].children)
                    if (before < inner)
                        readEarlyReturn(before);
            } else {
                decline(outer, "its loop lies in a switch or under a label");
            }
        }
    }

    void readEarlyReturn(NodeId statement) {
        const auto isReturn = [&](NodeId id) { return m_syntax[id].kind == Kind::Return; };
        if (std::ranges::none_of(m_syntax.within(statement), isReturn))
            return;
        const bool isIf = m_syntax[statement].kind == Kind::If && m_syntax[child(statement, 2)].kind == Kind::Empty;
        const NodeId then = isIf ? child(statement, 1) : statement;
        if (!isIf || !isReturn(then + (m_syntax[then].kind == Kind::Block)))
            decline(statement, "it returns before its loop in another way than 'if (outside) return;'");
        addBounds(child(statement, 0), false);
        narrowGuarded(m_syntax[statement].end, m_syntax[*m_syntax[statement].parent].end);
    }

    void narrowGuarded(NodeId begin, NodeId end) {
        m_guarded = {std::max(m_guarded.first, begin), std::min(m_guarded.second, end)};
    }

    /// The loop runs where the condition is as `holds` says.
    void addBounds(NodeId condition, bool holds) {
        const Syntax::Node& node = m_syntax[condition];
        if (is(condition, Kind::Unary, "!"))
            return addBounds(condition + 1, !holds);
        if (is(condition, Kind::Binary, holds ? "&&" : "||")) {
            addBounds(child(condition, 0), holds);
            return addBounds(child(condition, 1), holds);
        }
        if (const auto definition = node.kind == Kind::Name ? definitionOf(m_syntax, condition) : std::nullopt;
            definition && m_syntax[*definition].kind == Kind::Declare && !m_syntax[*definition].children.empty() &&
            !m_syntax.holds(*definition, condition))
            return addBounds(*definition + 1, holds);
        if (node.kind == Kind::Binary && std::ranges::count(std::array{"<", "<=", ">", ">="}, node.text) > 0) {
            const bool isLeftLower = node.text.starts_with('<') == holds;
            const NodeId bound = child(condition, isLeftLower);
            for (const int axis : {0, 1})
                if (m_threads.valueAt(child(condition, !isLeftLower)) == Threads::index(axis) &&
                    isUniform(m_threads.valueAt(bound)))
                    return m_product.axes[axis].bounds.push_back({bound, node.text.ends_with('=') == holds});
        }
        decline(condition, "a condition for its loop is not a thread's x or y against a size");
    }

    void readStores() {
        std::vector<Cell> stores;
        for (const NodeId id : m_syntax.within(m_body)) {
            if (m_syntax[id].access <= Access::Read || !isAccess(id))
                continue;
            const auto cell = m_threads.cellAt(id);
            if (!cell || !cell->index.mentions(Threads::index(0)) || !cell->index.mentions(Threads::index(1)))
                decline(id, "it stores to something other than a thread's own element of a matrix");
            if (std::ranges::count(m_operandBases, cell->base) > 0)
                decline(id, "it stores to one of its operands");
            if (m_syntax[id].access != Access::Escape && (id < m_guarded.first || id >= m_guarded.second))
                decline(id, "threads beyond its bounds store too");
            stores.push_back(*cell);
        }
        if (stores.empty())
            decline(m_product.loop, "it does not store its sum");
        m_product.columnAxis = stores.back().index.slope(Threads::index(1)) == Polynomial(1);
        for (const NodeId id : m_syntax.within(m_body)) {
            const auto cell = isAccess(id) ? m_threads.cellAt(id) : std::nullopt;
            if (cell && std::ranges::any_of(stores, [&](const Cell& own) {
                    return own.base == cell->base && own.index != cell->index;
                }))
                decline(id, "it uses another thread's element of its result");
        }
    }

    const Syntax& m_syntax;
    NodeId m_body;
    Threads m_threads;
    Product m_product;
    std::optional<NodeId> m_secondLoop;
    std::vector<NodeId> m_factors; ///< Those that change with the counter.
    std::vector<Atom> m_operandBases;
    std::pair<NodeId, NodeId> m_guarded;
};

} // namespace

tl::expected<Product, Obstacle> recogniseProduct(const Syntax& syntax, InstanceId kernel) {
    try {
        return Recogniser(syntax, kernel).recognise();
    } catch (const Obstacle& obstacle) {
        return tl::unexpected(obstacle);
    }
}

} // namespace leeway::tensor
