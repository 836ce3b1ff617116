#include "plugins/perforate-output/sizes.h"

#include "core/source/indices.h"
#include "core/workload/text.h"
#include "plugins/perforate-output/integers.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::perforating {

namespace {

constexpr std::int64_t mostChannels = 4;
constexpr std::int64_t widestBorder = 8;

/// Adds the nodes of an expression, and those of the definitions that it reads.
void addParts(const Syntax& syntax, NodeId expression, std::set<NodeId>& parts) {
    for (const NodeId id : syntax.within(expression))
        if (parts.insert(id).second && syntax[id].kind == Syntax::Kind::Name)
            if (const auto definition = definitionOf(syntax, id))
                addParts(syntax, *definition, parts);
}

} // namespace

struct Sizes::Candidate {
    /// The likeliest first.
    enum class Kind { Parameter, Constant, Padded, Count, Launch };
    Kind kind = Kind::Parameter;
    Polynomial value;
    std::string text;
    bool isInIndex = false; ///< A store's index is made from it, as it is from all extents but the first.
};

Sizes::Sizes(const Writer& writer)
    : m_writer(writer), m_axes(writer.samples.front().buffer->shape.size()), m_texts(m_axes.size()) {
    const std::vector<Candidate> all = candidates();
    for (std::size_t axis = rank(); axis-- > 0;)
        choose(axis, all);
    std::ranges::reverse(m_parameters);
}

Size Sizes::product(std::size_t first, std::size_t end) const {
    Size product;
    for (std::size_t axis = first; axis < end; ++axis)
        product = product * m_axes[axis];
    return product;
}

std::int64_t Sizes::extentIn(const Sample& sample, std::size_t axis) const {
    return static_cast<std::int64_t>(sample.buffer->shape[axis] / (axis + 1 == rank() ? m_writer.lanes : 1));
}

std::int64_t Sizes::strideIn(const Sample& sample, std::size_t axis) const {
    return axis + 1 == rank() ? 1 : extentIn(sample, axis + 1) * strideIn(sample, axis + 1);
}

std::string Sizes::text() const {
    return fmt::format("[{}]", fmt::join(m_texts, ", "));
}

bool Sizes::isSameInAll(std::size_t axis) const {
    return std::ranges::all_of(m_writer.samples, [&](const Sample& sample) {
        return extentIn(sample, axis) == extentIn(m_writer.samples.front(), axis);
    });
}

std::vector<Sizes::Candidate> Sizes::candidates() const {
    using enum Candidate::Kind;
    const Syntax& syntax = m_writer.syntax();
    std::set<NodeId> inIndex;
    for (const Store& store : m_writer.stores)
        addParts(syntax, store.statement + 1, inIndex);

    std::vector<Candidate> found;
    const auto add = [&](Candidate candidate) {
        if (const auto known = std::ranges::find(found, candidate.text, &Candidate::text); known != found.end())
            known->isInIndex |= candidate.isInIndex;
        else
            found.push_back(std::move(candidate));
    };
    for (const NameId name : m_writer.parameters())
        if (syntax.names[name].type.isInteger())
            add({Parameter, Atom{.kind = Atom::Kind::Name, .name = name}, syntax.names[name].text});
    for (const NodeId id : syntax.within(m_writer.body())) {
        const Syntax::Node& node = syntax[id];
        if (!node.type.isInteger())
            continue;
        const std::string text(node.span ? m_writer.source->textOf(*node.span) : "");
        if (node.integer && text::isIdentifier(text) && !(node.name && syntax.names[*node.name].instance))
            add({Constant, *node.integer, text, inIndex.contains(id)});
        if (node.kind != Syntax::Kind::Name && node.kind != Syntax::Kind::Member)
            continue;
        if (const Polynomial value = valueOf(syntax, id); value.atom() && value.atom()->kind == Atom::Kind::Name)
            add({Parameter, value, toText(value, syntax), inIndex.contains(id)});
    }
    for (const Candidate& plain : std::vector(found)) {
        if (plain.kind != Parameter || !extentOf(plain.value, m_writer))
            continue;
        found.push_back({Count, plain.value, plain.text});
        for (std::int64_t border = -widestBorder; border <= widestBorder; ++border)
            found.push_back({Padded, plain.value + border, toText(plain.value + border, syntax), plain.isInIndex});
    }
    for (int axis = 0; axis < 3; ++axis) {
        const Polynomial blocks = builtIn("gridDim", axis);
        const Polynomial threads = builtIn("blockDim", axis);
        for (const Polynomial& value : {blocks * threads, blocks, threads})
            found.push_back({Launch, value, toText(value, syntax)});
    }
    return found;
}

std::optional<int> Sizes::rankOf(const Candidate& candidate, std::size_t axis) const {
    using enum Candidate::Kind;
    // A macro's value is known only at the `[params]` size.
    for (const Sample& sample :
         std::span(m_writer.samples).first(candidate.kind == Constant ? 1 : m_writer.samples.size()))
        if (valueIn(candidate.value, sample, m_writer) !=
            extentIn(sample, axis) * (candidate.kind == Count ? strideIn(sample, axis) : 1))
            return std::nullopt;
    // Small numbers and derived ones are too easily equal by chance.
    const std::int64_t extent = extentIn(m_writer.samples.front(), axis);
    if (isSameInAll(axis) && axis > 0 && !candidate.isInIndex && (extent <= mostChannels || candidate.kind == Padded))
        return std::nullopt;
    if ((candidate.kind == Count && axis > 0) || (extent == 1 && isSameInAll(axis) && candidate.kind > Constant))
        return std::nullopt;
    const bool isTaken = std::ranges::count(m_texts, candidate.text) > 0;
    const bool isOdd = candidate.isInIndex != (axis > 0);
    const int order = candidate.kind == Constant ? 0 : static_cast<int>(candidate.kind);
    return 8 * order + (isOdd ? 4 : 0) + (isTaken ? 2 : 0) + (candidate.kind == Constant ? 1 : 0);
}

void Sizes::choose(std::size_t axis, std::span<const Candidate> candidates) {
    using enum Candidate::Kind;
    const Candidate* best = nullptr;
    for (const Candidate& candidate : candidates)
        if (const auto rank = rankOf(candidate, axis); rank && (!best || rank < rankOf(*best, axis)))
            best = &candidate;
    const std::int64_t first = extentIn(m_writer.samples.front(), axis);
    const auto lanes = static_cast<std::int64_t>(axis + 1 == rank() ? m_writer.lanes : 1);
    std::string& text = m_texts[axis] = best ? best->text : std::to_string(first);
    Size& size = m_axes[axis];

    const bool isConstant = !best || best->kind == Constant;
    if (const auto extent = isConstant ? std::nullopt : extentOf(best->value, m_writer))
        size.extent = *extent;
    else if (!best && isSameInAll(axis))
        size.extent = first;
    else if (lanes == 1)
        size.extent = Extent::axis(m_writer.position, axis, '(' + text + ')');
    else
        size.extent = Extent::axis(m_writer.position, axis, fmt::format("(({}) * {})", text, lanes)) / lanes;
    m_isFixed |= !best && (first > mostChannels || !isSameInAll(axis));

    if (best && best->kind == Count) {
        size.extent = size.extent / stride(axis).extent;
        text += " / " + stride(axis).code;
    } else if (isConstant && isSameInAll(axis)) {
        size.code = best ? "int(" + text + ")" : text;
        return;
    } else if (!isConstant &&
               !best->value.mentions([&](const Atom& atom) { return !atom.name || !m_writer.isSteady(*atom.name); })) {
        size.code = codeOf(best->value, m_writer.syntax());
        return;
    }
    size.code = freshName(*m_writer.source, fmt::format("leeway_extent{}", axis));
    m_parameters.push_back({size.code, size.extent});
}

} // namespace leeway::perforating
