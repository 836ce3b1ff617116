#pragma once

#include "core/source/clang/variables.h"
#include "core/source/syntax.h"

namespace leeway::parsing {

/// Adds nodes and names to a syntax, and ties them to the user's text and to the model.
class TreeWriter {
public:
    /// Keeps a node open for children while it lives.
    class Open {
    public:
        Open(TreeWriter& writer, NodeId id) : m_writer(writer), m_id(id) { writer.m_parent = id; }
        Open(const Open&) = delete;
        ~Open() {
            (*this)->end = m_writer.syntax.nodes.size();
            m_writer.m_parent = (*this)->parent;
        }
        Syntax::Node* operator->() const { return &m_writer.syntax.nodes[m_id]; }
        [[nodiscard]] NodeId id() const { return m_id; }

    private:
        TreeWriter& m_writer;
        NodeId m_id;
    };

    TreeWriter(const VariableIds& variables, const SourceText& text, const SourceModel& model)
        : m_variables(variables), m_text(text), m_model(model) {}

    /// The one that is being written. It is added to the syntax after its nodes.
    [[nodiscard]] InstanceId instance() const { return syntax.instances.size(); }
    /// Adds a child to the open node.
    Open open(Syntax::Kind kind, clang::SourceRange range, std::string text = {});
    /// Sets a node's spans and its spelling.
    void place(Syntax::Node& node, clang::SourceRange range) const;
    /// Adds the name if it is new.
    NameId nameOf(const clang::VarDecl& declared);

    Syntax syntax;

private:
    const VariableIds& m_variables;
    const SourceText& m_text;
    const SourceModel& m_model;
    std::map<const clang::VarDecl*, NameId> m_names;
    std::optional<NodeId> m_parent;
};

} // namespace leeway::parsing
