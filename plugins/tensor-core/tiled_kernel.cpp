#include "plugins/tensor-core/tiled_kernel.h"

#include "core/source/indices.h"
#include "plugins/tensor-core/threads.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace leeway::tensor {

namespace {

using Kind = Syntax::Kind;

// As in the header.
constexpr int tile = 64;
constexpr int threads = 128;
static_assert(threads + tile <= mostThreads);

class Writer {
public:
    Writer(const SourceModel& source, const Product& product)
        : m_source(source), m_syntax(*source.syntax), m_product(product),
          m_instance(m_syntax.instances[product.instance]), m_sum(freshName(source, "dot")) {}

    [[nodiscard]] Code body(std::string_view operands, std::string_view sums) const {
        const Product::Axis& left = m_product.axes[1 - m_product.columnAxis];
        const Product::Axis& right = m_product.axes[m_product.columnAxis];
        const auto along = [](const Product::Axis& axis) { return axis.isAlongK ? "along_k" : "along_line"; };
        Code code = "{\n";
        for (const NameId name : m_instance.parameters)
            if (isChanged(m_syntax, name))
                code += fmt::format("    const auto {} = {};\n", passedName(name), m_syntax.names[name].text);
        code += fmt::format(
            "    leeway::tensor::product<leeway::tensor::{}, leeway::tensor::{}_sums, leeway::tensor::columns_by_{},\n"
            "                            leeway::tensor::{}, leeway::tensor::{}>(\n        ",
            operands, sums, "xy"[m_product.columnAxis], along(left), along(right));
        return code + boundOf(m_product.axes[0]) + ", " + boundOf(m_product.axes[1]) + ", " +
               uniform({m_product.first}) + ", " + uniform(m_product.end) + ",\n" + reader(left.operand) + ",\n" +
               reader(right.operand) + ",\n" + finisher() + ");\n}";
    }

private:
    [[nodiscard]] Span spanOf(NodeId id) const {
        if (!m_syntax[id].span)
            decline(m_syntax, id, "a part of the product lies inside a macro");
        return *m_syntax[id].span;
    }

    [[nodiscard]] std::string passedName(NameId parameter) const {
        return freshName(m_source, m_syntax.names[parameter].text + "_passed");
    }

    /// Each call of a lambda stands for a thread, which has its own copy of a parameter.
    [[nodiscard]] std::string copyOf(NameId parameter) const {
        return fmt::format("auto {} = {};", m_syntax.names[parameter].text, passedName(parameter));
    }

    /// Finds the names that an expression depends on, and the statements that give them their values.
    void addNeeds(NodeId expression, std::set<NameId>& names, std::set<NodeId>& statements) const {
        for (const NodeId id : m_syntax.within(expression)) {
            if (m_syntax[id].kind != Kind::Name)
                continue;
            const Syntax::Name& name = m_syntax.names[*m_syntax[id].name];
            names.insert(*m_syntax[id].name);
            if (m_syntax[id].name == m_product.counter || !name.instance ||
                m_syntax[id].access == Syntax::Access::Write)
                continue;
            const auto definition = definitionOf(m_syntax, id);
            if (!definition && name.declaration)
                decline(m_syntax, id, fmt::format("the value of '{}' cannot be followed", name.text));
            if (definition && statements.insert(*definition).second)
                addNeeds(*definition, names, statements);
        }
    }

    [[nodiscard]] Code declarationOf(NameId id, std::optional<NodeId> value) const {
        const Syntax::Name& name = m_syntax.names[id];
        if (!name.type.isInteger() && !name.type.isPointer())
            decline(m_syntax, *name.declaration,
                    fmt::format("an index depends on '{}', which is no integer or pointer", name.text));
        // A pointer's type may be changed by another choice.
        const Code start = fmt::format("{}{} {}", name.isConst ? "const " : "",
                                       name.type.isPointer() && value ? "auto" : name.spelledType, name.text);
        return value ? start + " = " + spanOf(*value) + ";" : start + ";";
    }

    /// Those statements of the kernel that an expression needs, and no others: the rest may store, or read out of
    /// bounds.
    [[nodiscard]] std::vector<Code> leadUpTo(NodeId expression) const {
        std::set<NameId> names;
        std::set<NodeId> statements;
        addNeeds(expression, names, statements);
        std::vector<Code> lines;
        std::set<std::string> texts;
        for (const NameId id : names) {
            const Syntax::Name& name = m_syntax.names[id];
            if (!texts.insert(name.text).second)
                decline(m_syntax, expression, fmt::format("it has two variables named '{}'", name.text));
            if (name.storage == Syntax::Name::Storage::Parameter && isChanged(m_syntax, id))
                lines.emplace_back(copyOf(id));
            else if (name.declaration && id != m_product.counter && !statements.contains(*name.declaration))
                lines.push_back(declarationOf(id, {}));
        }
        for (const NodeId id : statements) {
            const Syntax::Node& node = m_syntax[id];
            lines.push_back(
                node.kind != Kind::Declare
                    ? spanOf(id) + Code(";")
                    : declarationOf(*node.name, node.children.empty() ? std::nullopt : std::optional(id + 1)));
        }
        return lines;
    }

    [[nodiscard]] Code uniform(const Product::Bound& bound) const {
        const Code value = asOperand(m_source, spanOf(bound.value)) + (bound.isInclusive ? " + 1" : "");
        const std::vector<Code> lines = leadUpTo(bound.value);
        Code code = "[&] { ";
        for (const Code& line : lines)
            code += line + " ";
        return lines.empty() ? value : code + "return " + value + "; }()";
    }

    [[nodiscard]] Code boundOf(const Product::Axis& axis) const {
        if (axis.bounds.empty())
            return "leeway::tensor::unbounded";
        Code least = uniform(axis.bounds.front());
        for (const Product::Bound& bound : axis.bounds | std::views::drop(1))
            least = "leeway::tensor::least(" + least + ", " + uniform(bound) + ")";
        return least;
    }

    [[nodiscard]] Code reader(NodeId operand) const {
        const Syntax::Name& counter = m_syntax.names[m_product.counter];
        Code code =
            fmt::format("        [&](uint3 blockIdx, uint3 threadIdx, {} {}) {{\n", counter.spelledType, counter.text);
        for (const Code& line : leadUpTo(operand))
            code += "            " + line + "\n";
        return code + "            return float(" + spanOf(operand) + ");\n        }";
    }

    /// The old body, with the sum in place of its loop.
    [[nodiscard]] Code finisher() const {
        const Span body = m_source.functions[m_instance.function].kernel->body;
        const std::optional<LoopId> loop = m_syntax[m_product.loop].loop;
        if (!loop || m_source.loops[*loop].obstacle)
            decline(m_syntax, m_product.loop,
                    loop ? m_source.loops[*loop].obstacle->reason : "its loop lies inside a macro");
        if (const std::string_view text = m_source.textOf(body);
            text.find("#define") != text.npos || text.find("#undef") != text.npos)
            decline(m_syntax, m_instance.body, "its body defines a macro");
        const Span old = m_source.loops[*loop].statement.span;

        Code update = spanOf(m_product.sum) + Code((m_product.subtracts ? " -= " : " += ") + m_sum);
        for (const NodeId scale : m_product.scales)
            update += " * " + asOperand(m_source, spanOf(scale));
        std::string copies;
        for (const NameId name : m_instance.parameters)
            copies += isChanged(m_syntax, name) ? copyOf(name) + " " : "";
        return fmt::format("        [&](uint3 blockIdx, uint3 threadIdx, float {}) {}{}", m_sum,
                           copies.empty() ? "" : "{ ", copies) +
               Code(Span{body.file, body.begin, old.begin}) + update + ";" + Span{body.file, old.end, body.end} +
               (copies.empty() ? "" : " }");
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Product& m_product;
    const Syntax::Instance& m_instance;
    std::string m_sum;
};

/// A bound as the host can work it out, if it is a polynomial in the kernel's integer parameters.
std::optional<Extent> extentOf(const Syntax& syntax, const Product& product, const Product::Bound& bound) {
    const std::vector<NameId>& parameters = syntax.instances[product.instance].parameters;
    const Polynomial value = valueOf(syntax, bound.value) + (bound.isInclusive ? 1 : 0);
    std::optional<Extent> sum;
    for (const auto& [factors, coefficient] : value.terms()) {
        Extent term = coefficient;
        for (const Atom& factor : factors) {
            const auto position = std::ranges::find(parameters, factor.name);
            if (factor.kind != Atom::Kind::Name || !factor.text.empty() || position == parameters.end())
                return std::nullopt;
            const Extent parameter = Extent::parameter(position - parameters.begin());
            term = term == Extent(1) ? parameter : term * parameter;
        }
        sum = sum ? *sum + term : term;
    }
    return sum;
}

} // namespace

tl::expected<Code, Obstacle> tiledBody(const SourceModel& source, const Product& product, std::string_view operands,
                                       std::string_view sums) {
    try {
        return Writer(source, product).body(operands, sums);
    } catch (const Obstacle& obstacle) {
        return tl::unexpected(obstacle);
    }
}

ShapeChange tiledShape(const Syntax& syntax, const Product& product) {
    ShapeChange shape{.kernel = syntax.instances[product.instance].function};
    std::array<Extent, 2> excess{0, 0};
    for (const int axis : {0, 1}) {
        const Extent covered = Extent::grid(axis) * Extent::block(axis);
        shape.grid[axis] = ceilDiv(covered, tile);
        excess[axis] = shape.grid[axis] * tile - covered;
        // Where the old threads reach a bound, that alone stops the new ones, and the launch need say nothing.
        for (const Product::Bound& bound : product.axes[axis].bounds)
            if (const auto limit = extentOf(syntax, product, bound))
                excess[axis] = excess[axis] * min(max(*limit - covered, 0), 1);
    }
    shape.grid[2] = 1 + excess[1];
    shape.block = {threads + excess[0], 1, 1};
    return shape;
}

} // namespace leeway::tensor
