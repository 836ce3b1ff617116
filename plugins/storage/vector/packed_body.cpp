#include "plugins/storage/vector/packed_body.h"

#include "plugins/storage/vector/expressions.h"
#include "plugins/storage/vector/support.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <sstream>

namespace leeway::packing {

namespace {

using Kind = Syntax::Kind;
using Storage = Syntax::Name::Storage;

/// Where a statement stands. The code for some lanes is a lambda, which a jump can leave only if nothing follows it.
struct Position {
    bool endsKernel = false;
    bool endsPass = false; ///< Of the innermost loop.
    bool isInLambda = false;
    std::map<std::string, std::string> jumps; ///< What each that is possible here becomes.

    [[nodiscard]] Position earlier() const { return {false, false, isInLambda, jumps}; }
    [[nodiscard]] Position inLoop() const {
        Position inside{false, true, isInLambda, jumps};
        inside.jumps["break"] = "break";
        inside.jumps["continue"] = "continue";
        return inside;
    }
    [[nodiscard]] Position inLambda() const {
        Position inside{endsKernel, endsPass, true, {}};
        if (endsKernel || endsPass)
            inside.jumps[endsKernel ? "return" : "continue"] = "return";
        return inside;
    }
};

class BodyWriter {
public:
    BodyWriter(const SourceModel& source, InstanceId kernel, int lanes, std::optional<ScalarType> format)
        : m_source(source), m_syntax(*source.syntax), m_kernel(m_syntax.instances[kernel]), m_lanes(lanes),
          m_format(format), m_variation(m_syntax, kernel, format.has_value()),
          m_layout(source, kernel, m_variation, lanes), m_listing(source),
          m_expressions(source, m_variation, m_layout, m_listing, lanes, format) {}

    std::variant<Code, Obstacle> write() {
        if (!m_layout.packsBuffers())
            return Obstacle{m_source.functions[m_kernel.function].where,
                            "neighbouring threads do not reach neighbouring elements of a buffer"};
        m_listing.nest("{", [&] {
            addOpening();
            addStatements(m_syntax[m_kernel.body].children, {.endsKernel = true, .jumps = {{"return", "return"}}});
        });
        if (m_listing.obstacle())
            return *m_listing.obstacle();
        return m_listing.code();
    }

private:
    [[nodiscard]] const Expressions::Names& names() const { return m_expressions.names(); }
    void decline(NodeId id, std::string reason) { m_listing.decline(m_syntax[id].where, std::move(reason)); }

    void addOpening() {
        m_listing.add(fmt::format("// Each thread does the work of {} that were neighbours along x.", m_lanes));
        if (m_format)
            m_listing.add(fmt::format("using {} = leeway::simd::pack<leeway::storage::{}, {}>;", names().pack,
                                      nameOf(*m_format), m_lanes));
        m_listing.add(fmt::format("const dim3 blockDim({} * ::blockDim.x, ::blockDim.y, ::blockDim.z);", m_lanes));
        m_listing.add(fmt::format("const auto {} = leeway::simd::all_lanes<{}>({});", names().active, m_lanes,
                                  fmt::join(m_layout.requirements(), ", ")));
        for (const NameId id : m_kernel.parameters) {
            if (!m_variation.nameVaries(id))
                continue;
            const std::string& passed = m_syntax.names[id].text;
            m_expressions.rename(id, m_listing.newName(passed + "_lanes"));
            m_listing.add(
                "auto " + m_expressions.nameOf(id) + " = " +
                (m_variation.isNarrow(id) ? Code(names().pack + "(" + passed + ")") : m_expressions.each(passed)) +
                ";");
        }
        m_listing.add({});
    }

    /// The jumps that leave a statement.
    [[nodiscard]] std::vector<NodeId> exitsOf(NodeId statement) const {
        std::vector<NodeId> exits;
        for (const NodeId id : m_syntax.within(statement)) {
            bool leaves = m_syntax[id].kind == Kind::Return || m_syntax[id].kind == Kind::Jump;
            for (NodeId outer = id; m_syntax[id].kind == Kind::Jump && outer != statement;) {
                outer = *m_syntax[outer].parent;
                leaves &= m_syntax[outer].kind != Kind::Loop &&
                          !(m_syntax[outer].kind == Kind::Switch && m_syntax[id].text == "break");
            }
            if (leaves)
                exits.push_back(id);
        }
        return exits;
    }

    [[nodiscard]] bool alwaysExits(NodeId id) const {
        const Syntax::Node& node = m_syntax[id];
        return node.kind == Kind::Return || node.kind == Kind::Jump ||
               (node.kind == Kind::Block && !node.children.empty() && alwaysExits(node.children.back()));
    }

    /// Keeps the comments, the empty lines and the `#pragma unroll` before a statement.
    void addTextBefore(NodeId id) {
        const Syntax::Node& block = m_syntax[*m_syntax[id].parent];
        const auto place = std::ranges::find(block.children, id);
        const bool isFirst = place == block.children.begin();
        const Syntax::Node& previous = isFirst ? block : m_syntax[*std::prev(place)];
        for (const Syntax::Node* node : {&previous, &m_syntax[id]})
            if (block.kind != Kind::Block || !node->outer || node->spelling == Syntax::Spelling::Argument)
                return;
        const Span gap{previous.outer->file, isFirst ? previous.outer->begin + 1 : previous.outer->end,
                       m_syntax[id].outer->begin};
        if (gap.begin > gap.end || !block.outer || block.spelling != Syntax::Spelling::Plain ||
            !block.outer->contains(gap))
            return;
        std::istringstream lines{std::string(m_source.textOf(gap))};
        bool startsLine = false;
        for (std::string line; std::getline(lines, line); startsLine = true) {
            line.erase(0, line.find_first_not_of(" \t\r"));
            line.erase(line.find_last_not_of(" \t\r") + 1);
            if (line.empty() && startsLine && !lines.eof())
                m_listing.add({});
            else if (!line.empty() && !startsLine && line.starts_with('/'))
                m_listing.append(" " + line);
            else if (!line.empty() && !(line.starts_with('#') && m_variation.diverges(id)))
                m_listing.add(line);
        }
    }

    void addStatements(std::span<const NodeId> statements, const Position& position) {
        for (; !statements.empty(); statements = statements.subspan(1)) {
            const NodeId id = statements.front();
            addTextBefore(id);
            if (m_syntax[id].kind == Kind::If && m_variation.diverges(id) && !exitsOf(id).empty())
                return addMaskedIf(id, statements.subspan(1), position);
            addStatement(id, statements.size() == 1 ? position : position.earlier());
        }
    }

    /// Without braces of its own.
    void addArm(NodeId id, const Position& position) {
        if (m_syntax[id].kind == Kind::Block)
            addStatements(m_syntax[id].children, position);
        else
            addStatements({&id, 1}, position);
    }

    void addStatement(NodeId id, const Position& position) {
        const Syntax::Node& node = m_syntax[id];
        if (node.kind == Kind::Empty || keepsAsWritten(id, position))
            return;
        switch (node.kind) {
        case Kind::Block: return m_listing.nest("{", [&] { addArm(id, position); });
        case Kind::Declarations:
            return std::ranges::for_each(node.children, [&](NodeId child) { addDeclaration(child, position); }), void();
        case Kind::If: return m_variation.diverges(id) ? addMaskedIf(id, {}, position) : addIf(id, position);
        case Kind::Loop: return m_variation.diverges(id) ? addMaskedLoop(id) : addLoop(id, position);
        case Kind::Return:
        case Kind::Jump: return addJump(id, position);
        case Kind::Switch:
        case Kind::Label: return decline(id, "it has a switch around work that differs between neighbouring threads");
        default: return addExpression(id, position);
        }
    }

    bool keepsAsWritten(NodeId id, const Position& position) {
        const Syntax::Node& node = m_syntax[id];
        if (m_variation.varies(id) || !node.outer || (position.isInLambda && !exitsOf(id).empty()))
            return false;
        for (const NodeId part : m_syntax.within(id))
            checkForAllThreads(part, position);
        const std::string_view text = m_source.textOf(*node.outer);
        m_listing.add(text.ends_with(';') || (text.ends_with('}') && node.kind < Kind::Literal)
                          ? Code(*node.outer)
                          : *node.outer + Code(";"));
        return true;
    }

    void checkForAllThreads(NodeId id, const Position& position) {
        const Syntax::Node& node = m_syntax[id];
        if (position.isInLambda && isBarrier(node))
            decline(id, "a barrier is reached under a condition that differs between neighbouring threads");
        if (position.isInLambda && node.kind == Kind::Declare && m_syntax.names[*node.name].storage != Storage::Local)
            decline(id, fmt::format("'{}' is declared under a condition that differs between neighbouring threads",
                                    m_syntax.names[*node.name].text));
    }

    void addJump(NodeId id, const Position& position) {
        const std::string word = m_syntax[id].kind == Kind::Return ? "return" : m_syntax[id].text;
        if (const auto jump = position.jumps.find(word); jump != position.jumps.end() && m_syntax[id].children.empty())
            m_listing.add(jump->second + ";");
        else
            decline(id, fmt::format("neighbouring threads may part ways at this {}", word));
    }

    void addIf(NodeId id, const Position& position) {
        const std::vector<NodeId>& parts = m_syntax[id].children;
        m_listing.nest("if (" + m_expressions.forLane(parts[0]) + ") {", [&] { addArm(parts[1], position); });
        if (m_syntax[parts[2]].kind != Kind::Empty)
            m_listing.nest("else {", [&] { addArm(parts[2], position); });
    }

    /// `rest` follows the If, and goes to the arm that does not leave.
    void addMaskedIf(NodeId id, std::span<const NodeId> rest, const Position& position) {
        const std::vector<NodeId>& parts = m_syntax[id].children;
        checkOperands(parts[0]);
        // The arm that leaves comes first, since `rest` may change what the lanes have in common.
        const bool firstResult = alwaysExits(parts[1]) || !alwaysExits(parts[2]);
        const NodeId first = parts[firstResult ? 1 : 2];
        const NodeId second = parts[firstResult ? 2 : 1];
        const Position inside = position.inLambda();
        if (!rest.empty() && !alwaysExits(first))
            return addJump(exitsOf(id).front(), {});
        const auto addSecond = [&] {
            if (rest.empty())
                return addArm(second, inside);
            addStatement(second, inside.earlier());
            addStatements(rest, inside);
        };

        const NodeId only =
            m_syntax[first].kind == Kind::Block && m_syntax[first].children.size() == 1 ? first + 1 : first;
        const bool onlyLeaves =
            m_syntax[only].children.empty() && alwaysExits(only) &&
            inside.jumps.contains(m_syntax[only].kind == Kind::Return ? "return" : m_syntax[only].text);
        if (onlyLeaves)
            return m_expressions.where(m_expressions.test(parts[0], !firstResult, true), addSecond);
        if (rest.empty() && m_syntax[second].kind == Kind::Empty)
            return m_expressions.where(m_expressions.test(parts[0], firstResult, true), [&] { addArm(first, inside); });
        const std::string passes = m_listing.newName("passes");
        m_listing.add("const auto " + passes + " = " + m_expressions.test(parts[0], firstResult, false) + ";");
        m_expressions.where(passes, [&] { addArm(first, inside); });
        m_expressions.where("!" + passes, addSecond);
    }

    void addLoop(NodeId id, const Position& position) {
        const Syntax::Node& loop = m_syntax[id];
        const auto part = [&](int index) {
            const Syntax::Node& node = m_syntax[loop.children[index]];
            if (node.kind == Kind::Declarations && node.span)
                return Code(Span{node.span->file, node.span->begin, node.span->end - 1});
            if (node.kind == Kind::Declarations)
                decline(id, "a macro makes a loop");
            return node.kind < Kind::Literal ? Code() : m_expressions.forLane(loop.children[index]);
        };
        const auto addBody = [&] { addArm(loop.children[3], position.inLoop()); };
        if (loop.text == "do")
            m_listing.nest("do {", addBody, "} while (" + part(1) + ");");
        else if (loop.text == "while")
            m_listing.nest("while (" + part(1) + ") {", addBody);
        else
            m_listing.nest("for (" + part(0) + "; " + part(1) + "; " + part(2) + ") {", addBody);
    }

    void addMaskedLoop(NodeId id) {
        const std::vector<NodeId>& parts = m_syntax[id].children;
        const auto changes = [&](NodeId part) {
            return m_syntax[part].access > Syntax::Access::Read ||
                   (m_syntax[part].kind == Kind::Call && hasEffect(m_syntax, part));
        };
        if (m_syntax[id].text == "do" || m_syntax[parts[1]].kind == Kind::Empty ||
            std::ranges::any_of(m_syntax.within(parts[1]), changes))
            return decline(id, "neighbouring threads may leave this loop at different times, and not by a plain test");
        const Position inside = Position{.endsPass = true}.inLambda();
        const std::string lambda = "[&](auto " + names().active + ") {";
        m_listing.nest("{", [&] {
            addStatement(parts[0], inside.earlier());
            m_listing.nest(
                names().active + ".repeat(" + lambda,
                [&] { m_listing.add("return " + m_expressions.test(parts[1], true, true) + ";"); }, "},");
            m_listing.nest(
                lambda,
                [&] {
                    const bool continues = !exitsOf(parts[3]).empty();
                    m_listing.nest(
                        continues ? "[&] {" : "{", [&] { addArm(parts[3], inside); }, continues ? "}();" : "}");
                    addStatement(parts[2], inside.earlier());
                },
                "});");
        });
    }

    /// Lanes run an expression's parts in turns, so none of those may change anything.
    void checkOperands(NodeId id) {
        for (const NodeId part : m_syntax.within(id))
            if (m_syntax[part].kind == Kind::Assign ||
                (m_syntax[part].kind == Kind::Binary && m_syntax[part].text == ","))
                decline(part, "it has an assignment or a comma inside an expression");
    }

    void addExpression(NodeId id, const Position& position) {
        const Syntax::Node& node = m_syntax[id];
        checkForAllThreads(id, position);
        if (!m_variation.varies(id))
            return m_listing.add(m_expressions.forLane(id) + ";");
        if (node.kind == Kind::Binary && node.text == ",") {
            addExpression(node.children[0], position);
            return addExpression(node.children[1], position);
        }
        for (const NodeId child : node.children)
            checkOperands(child);
        if (node.kind == Kind::Assign)
            addAssignment(id);
        else
            m_expressions.run(m_expressions.forLane(id));
    }

    void addAssignment(NodeId id) {
        const NodeId place = id + 1;
        const Syntax::Node& target = m_syntax[place];
        const NodeId value = m_syntax[id].text == "=" ? m_syntax[id].children[1] : id;
        const auto acts = [&](NodeId part) { return m_syntax[part].kind == Kind::Call && hasEffect(m_syntax, part); };
        if (target.access == Syntax::Access::None || std::ranges::any_of(m_syntax.within(place), acts))
            return decline(id, "it assigns to a place that a call or a condition chooses");
        if (target.name && m_variation.isNarrow(*target.name)) {
            m_listing.add(names().active + ".assign(" + m_expressions.nameOf(*target.name) + ", " +
                          m_expressions.packed(value) + ");");
        } else if (target.type.isPlain(Syntax::Type::Kind::Number) && !localOf(m_syntax, place) &&
                   (m_layout.of(place).kind != Placement::Kind::Apart || m_variation.isData(value))) {
            const Code values = m_expressions.forAllLanes(value);
            m_listing.add(names().active + ".write(" + m_expressions.access(place) + ", " + values + ");");
        } else {
            const Code one = m_expressions.forLane(value);
            m_expressions.run(m_expressions.placeForLane(place) + " = " + one);
        }
    }

    void addDeclaration(NodeId id, const Position& position) {
        const Syntax::Node& node = m_syntax[id];
        const Syntax::Name& name = m_syntax.names[*node.name];
        const bool hasValue = !node.children.empty();
        checkForAllThreads(id, position);
        if (name.storage == Storage::Shared && name.type.isArray() && name.type.extents.front() > 0 &&
            name.type.kind == Syntax::Type::Kind::Number && name.type.pointerDepth == 0)
            return addSharedArray(*node.name);
        if (name.storage != Storage::Local || name.isReference || (name.type.pointerDepth > 0 && !hasValue) ||
            (hasValue && (name.type.isArray() || m_syntax[id + 1].kind == Kind::List)) ||
            (name.type.kind == Syntax::Type::Kind::Other && name.type.pointerDepth == 0 && hasValue &&
             m_syntax[id + 1].kind == Kind::Call && !m_syntax[id + 1].token))
            return decline(
                id, fmt::format("'{}' is declared in a way that cannot be repeated for each element", name.text));
        if (hasValue && m_variation.varies(id))
            checkOperands(id + 1);

        const std::string type = name.type.pointerDepth > 0 ? "" : name.spelledType;
        const std::string constness = name.isConst ? "const " : "";
        const auto add = [&](const std::string& declared, const Code& value) {
            m_listing.add(constness + declared + " " + name.text + (hasValue ? " = " + value + ";" : "{};"));
        };
        if (!m_variation.varies(id) && name.type.isArray())
            m_listing.add(spell({.kind = name.type.kind, .scalar = name.type.scalar}) + " " + name.text +
                          extentsOf(name) + ";");
        else if (!m_variation.varies(id))
            add(type.empty() ? "auto" : type, hasValue ? m_expressions.forLane(id + 1) : Code());
        else if (m_variation.isNarrow(*node.name))
            add(names().pack, hasValue ? m_expressions.packed(id + 1) : Code());
        else if (!hasValue)
            add(fmt::format("leeway::simd::lanes<{}, {}>", type, m_lanes), {});
        else if (isGlobalIndex(name))
            m_listing.add(fmt::format("const leeway::simd::global_x<{}, {}> {};", type, m_lanes, name.text));
        else
            add("auto", m_expressions.each(m_expressions.forLane(id + 1), type));
    }

    [[nodiscard]] bool isGlobalIndex(const Syntax::Name& name) const {
        const auto isBuiltIn = [&](NodeId part) {
            return !m_syntax[part].integer && m_syntax[part].kind != Kind::Name;
        };
        return name.type.isInteger() && name.type.bytes == 4 &&
               std::ranges::all_of(name.uses,
                                   [&](NodeId use) { return m_syntax[use].access == Syntax::Access::Read; }) &&
               std::ranges::all_of(m_syntax.within(*name.declaration + 1), isBuiltIn) &&
               valueOf(m_syntax, *name.declaration + 1) == globalIndex('x');
    }

    [[nodiscard]] Code extentsOf(const Syntax::Name& array) const {
        if (array.variable && !m_source.variables[*array.variable].obstacle)
            return m_source.variables[*array.variable].extents;
        return fmt::format("[{}]", fmt::join(array.type.extents, "]["));
    }

    void addSharedArray(NameId id) {
        const Syntax::Name& name = m_syntax.names[id];
        std::string type = spell({.kind = name.type.kind, .scalar = name.type.scalar});
        if (m_variation.isNarrow(id))
            type = fmt::format("__align__(8) leeway::stored_{}<{}>", nameOf(*m_format), type);
        m_listing.add("__shared__ " + type + " " + name.text + extentsOf(name) + ";");
        if (m_variation.isNarrow(id) && name.type.extents.size() > 1)
            m_listing.add(
                fmt::format("static_assert(sizeof {0}[0] / 2 % {1} == {2}, \"{0} was packed for other extents\");",
                            name.text, m_lanes, name.type.pointeeBytes / sizeOf(name.type.scalar) % m_lanes));
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Syntax::Instance& m_kernel;
    int m_lanes;
    std::optional<ScalarType> m_format;
    Variation m_variation;
    Layout m_layout;
    Listing m_listing;
    Expressions m_expressions;
};

} // namespace

std::variant<Code, Obstacle> packedBody(const SourceModel& source, InstanceId kernel, int lanes,
                                        std::optional<ScalarType> format) {
    if (auto obstacle = obstacleToLanes(source, kernel))
        return std::move(*obstacle);
    return BodyWriter(source, kernel, lanes, format).write();
}

} // namespace leeway::packing
