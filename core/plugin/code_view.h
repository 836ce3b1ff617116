#pragma once

#include "core/plugin/include/leeway/plugin.h"
#include "core/source/site.h"
#include "core/source/source_model.h"
#include "core/source/syntax.h"

namespace leeway {

/// A source model in the types of the installed header, which stay as they are while the model's own change.
class CodeView {
public:
    /// The model has a syntax.
    explicit CodeView(const SourceModel& source);
    CodeView(const CodeView&) = delete;
    CodeView& operator=(const CodeView&) = delete;

    [[nodiscard]] bool isOf(const SourceModel& source) const { return source.syntax == m_syntax; }
    /// Nothing for a kind that plugins do not see, or a site with no nodes of its own, such as a member.
    [[nodiscard]] std::optional<plugin::Site> siteOf(const Site& site, const SourceModel& source) const;
    /// Nothing for a node that is not this view's.
    [[nodiscard]] std::optional<NodeId> idOf(const plugin::Node* node) const;

private:
    [[nodiscard]] plugin::Node convert(const Syntax::Node& node) const;
    [[nodiscard]] std::string_view textOf(Span span) const;

    std::shared_ptr<const Syntax> m_syntax;
    std::vector<SourceFile> m_files;
    std::vector<plugin::Variable> m_variables;
    std::vector<plugin::Function> m_functions;
    std::vector<plugin::Node> m_nodes;
};

/// Nothing for a buffer or a stray double.
[[nodiscard]] std::optional<plugin::Site::Kind> pluginKindOf(SiteKind kind);

} // namespace leeway
