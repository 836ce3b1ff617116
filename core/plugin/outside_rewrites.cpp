#include "core/plugin/outside_rewrites.h"

#include "core/technique/clones.h"

#include <algorithm>
#include <cctype>
#include <tuple>

namespace leeway {

namespace {

auto fieldsOf(const WrapExpression& wrap) {
    return std::tie(wrap.expression, wrap.before, wrap.after);
}
auto fieldsOf(const ReplaceName& replace) {
    return std::tie(replace.name, replace.replacement);
}
auto fieldsOf(const BeginBlock& begin) {
    return std::tie(begin.block, begin.statement);
}
auto fieldsOf(const SurroundStatements& surround) {
    return std::tie(surround.statements, surround.before, surround.after);
}

std::vector<Code> linesOf(const std::string& statement) {
    return statement.empty() ? std::vector<Code>() : std::vector<Code>{statement};
}

class RewriteAdder {
public:
    RewriteAdder(const CodeView& view, const SourceModel& source, std::vector<Rewrite>& rewrites)
        : m_view(view), m_source(source), m_rewrites(rewrites) {}

    Result<void> operator()(const plugin::WrapExpression& wrap) const {
        const Syntax::Node& node = *LEEWAY_TRY(editable(wrap.expression));
        if (node.kind < Syntax::Kind::Literal)
            return badInput(node.where, "the plugin wraps a statement as an expression");
        return add(WrapExpression{functionOf(node), *node.span, wrap.before, wrap.after});
    }

    Result<void> operator()(const plugin::RenameCall& rename) const {
        const Syntax::Node& node = *LEEWAY_TRY(editable(rename.call));
        if (node.kind != Syntax::Kind::Call || !node.token)
            return badInput(node.where, "the plugin renames what is not a call by name");
        return add(ReplaceName{functionOf(node), *node.token, rename.name});
    }

    Result<void> operator()(const plugin::BeginBlock& begin) const {
        const Syntax::Node& node = *LEEWAY_TRY(editable(begin.block));
        if (node.kind != Syntax::Kind::Block || !begin.block->code.starts_with('{'))
            return badInput(node.where, "the plugin begins what is not a block in braces");
        return add(BeginBlock{functionOf(node), *node.span, begin.statement});
    }

    Result<void> operator()(const plugin::SurroundStatement& surround) const {
        const Syntax::Node& node = *LEEWAY_TRY(editable(surround.statement));
        const plugin::Node* block = surround.statement->parent;
        if (!block || block->kind != plugin::Node::Kind::Block || !block->code.starts_with('{'))
            return badInput(node.where, "the plugin surrounds what is not a statement directly in a block");
        return add(
            SurroundStatements{functionOf(node), *node.outer, linesOf(surround.before), linesOf(surround.after)});
    }

private:
    [[nodiscard]] FunctionId functionOf(const Syntax::Node& node) const {
        return m_source.syntax->instances[node.instance].function;
    }

    [[nodiscard]] Result<const Syntax::Node*> editable(const plugin::Node* shown) const {
        const std::optional<NodeId> id = m_view.idOf(shown);
        if (!id)
            return badInput({}, "the plugin rewrites a node that is not in the source");
        const Syntax::Node& node = m_source.syntax->nodes[*id];
        if (shown->code.empty())
            return badInput(node.where, "a macro spells what would have to change");
        if (const std::optional<Obstacle> obstacle = obstacleToChanging(functionOf(node), m_source))
            return badInput(obstacle->where, obstacle->reason);
        return &node;
    }

    template <typename Kind>
    [[nodiscard]] Result<void> add(Kind rewrite) const {
        if (std::ranges::none_of(m_rewrites, [&](const Rewrite& other) {
                const Kind* alike = std::get_if<Kind>(&other);
                return alike && fieldsOf(*alike) == fieldsOf(rewrite);
            }))
            m_rewrites.emplace_back(std::move(rewrite));
        return {};
    }

    const CodeView& m_view;
    const SourceModel& m_source;
    std::vector<Rewrite>& m_rewrites;
};

} // namespace

Result<void> addOutsideRewrite(const plugin::Rewrite& rewrite, const CodeView& view, const SourceModel& source,
                               std::vector<Rewrite>& rewrites) {
    return std::visit(RewriteAdder(view, source, rewrites), rewrite);
}

Result<void> checkHeader(const plugin::Header& header, const SourceModel& source) {
    const std::string_view name = header.name;
    const std::string_view stem = name.substr(0, name.find('.'));
    if (stem.empty() || name.substr(stem.size()) != ".cuh" ||
        !std::ranges::all_of(stem, [](unsigned char c) { return c < 128 && (std::isalnum(c) || c == '_'); }))
        return badInput({}, "the plugin's header cannot be named '" + header.name + "'");
    const auto pathOf = [&](const SourceFile& file) { return (source.folder / file.name).lexically_normal(); };
    const std::filesystem::path place = pathOf(source.files.front()).replace_filename(name);
    for (const SourceFile& file : source.files)
        if (pathOf(file) == place && file.text != header.text)
            return badInput({}, "its header would replace " + file.name + ", which is part of the source");
    return {};
}

} // namespace leeway
