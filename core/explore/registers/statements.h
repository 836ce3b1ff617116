#pragma once

#include "core/explore/registers/holders.h"
#include "core/source/site.h"
#include "core/source/source_model.h"
#include "core/source/syntax.h"

#include <set>

namespace leeway::registers {

/// A name that can live in registers: a NameId that stands for all of a template's instances. After those come the
/// results of functions.
using Local = int;

/// The source's statements, as far as they tell which variables a value passes through.
class Statements {
public:
    struct Assignment {
        Local target = 0;
        NodeId value = 0; ///< An expression that computes the target's value, or the whole of `+=` or `++`.
    };
    /// All the statements that start on one line: line information does not tell them apart, and its columns are
    /// those of the preprocessed text.
    struct Statement {
        std::vector<NodeId> nodes; ///< Without those that lie inside another.
        bool hasIf = false;
        FunctionId function = 0;
        std::vector<Assignment> assignments; ///< Without those that only copy.
        std::set<Local> reads;
    };
    /// The variables that a value can reach, each with the number of copies that it takes.
    using Reach = std::map<Local, int>;

    /// Both must outlive this. A source without a syntax tree has no statements.
    Statements(const SourceModel& source, std::span<const Site> sites);

    [[nodiscard]] const Syntax& syntax() const { return *m_source.syntax; }
    [[nodiscard]] const std::vector<Statement>& all() const { return m_statements; }
    /// The statement that starts on a line of the unpatched source, or else the innermost that goes on there.
    [[nodiscard]] std::optional<int> at(const Location& where) const;
    /// `calls` are the statements that the value's instruction was inlined at: it leaves a function only through them.
    [[nodiscard]] Reach reachOf(Local from, std::span<const int> calls) const;
    [[nodiscard]] std::optional<Local> parameterOf(std::string_view kernel, std::size_t position) const;
    /// The local that an expression is, or is a part of.
    [[nodiscard]] std::optional<Local> localOf(NodeId place) const;

    /// False for a function's result, and for a pointer or a reference that stands for another local.
    [[nodiscard]] bool canHold(Local local) const;
    /// Whether it can have different values on two paths that meet.
    [[nodiscard]] bool varies(Local local) const;
    /// Whether the source gives it a constant anywhere.
    [[nodiscard]] bool mayBeConstant(Local local) const { return m_constants.contains(local); }
    [[nodiscard]] bool isScalar(Local local) const;
    [[nodiscard]] Holder holderOf(Local local) const;
    /// From the start of one node to the end of another, on one line, and shortened if it is long.
    [[nodiscard]] std::string textOf(NodeId first, NodeId last) const;

private:
    struct Copy {
        Local to = 0;
        std::optional<int> call; ///< The statement, if the copy leaves the function that it calls.
    };

    void findAliases();
    void addStatement(NodeId id);
    [[nodiscard]] int lineOf(FileId file, std::uint32_t offset) const;
    [[nodiscard]] std::optional<Span> headOf(NodeId node) const;
    void addEffects(NodeId id, int statement);
    void addAssignment(Local target, NodeId value, int statement);
    void addArguments(const Syntax::Node& call, int statement);
    [[nodiscard]] Local resultOf(InstanceId instance) const;

    const SourceModel& m_source;
    std::span<const Site> m_sites;
    std::vector<Local> m_locals;                          ///< For each NameId.
    std::vector<std::vector<std::uint32_t>> m_lineStarts; ///< For each file.
    std::vector<Statement> m_statements;
    std::map<std::pair<FileId, int>, int> m_startingOn;
    std::map<std::pair<FileId, int>, int> m_goingOn;
    std::set<Local> m_aliases;
    std::set<Local> m_constants;
    std::multimap<Local, Copy> m_copies;
    std::map<Local, std::set<NodeId>> m_writes;
};

} // namespace leeway::registers
