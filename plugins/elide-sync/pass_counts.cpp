#include "plugins/elide-sync/pass_counts.h"

#include "core/technique/clones.h"
#include "core/technique/statement_edits.h"
#include "core/technique/technique.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

using Outcome = tl::expected<void, Obstacle>;
constexpr std::string_view blanks = " \t\r\n";

tl::unexpected<Obstacle> hindered(const Location& where, std::string reason) {
    return tl::unexpected(Obstacle{where, std::move(reason)});
}

bool isBarrier(const Operation& operation) {
    return operation.kind == Operation::Kind::Barrier;
}

class CountPasser {
public:
    explicit CountPasser(const SourceModel& source)
        : m_source(source), m_syntax(*source.syntax), m_name(freshName(source, "passes")),
          m_type(fmt::format("leeway::sync_passes<{}>", std::ranges::count_if(source.operations, isBarrier))) {}

    /// Makes the counts visible at some nodes of a function.
    Outcome reach(FunctionId id, std::span<const NodeId> nodes) {
        for (const NodeId node : nodes)
            if (const Outcome seen = lookAround(node); !seen)
                return seen;
        if (!m_reached.insert(id).second)
            return {};
        if (const auto obstacle = obstacleToChanging(id, m_source))
            return tl::unexpected(*obstacle);
        return m_source.functions[id].kernel ? declareIn(id) : passTo(id);
    }

    [[nodiscard]] const std::string& name() const { return m_name; }
    [[nodiscard]] bool repeats() const { return m_repeats; }
    [[nodiscard]] std::vector<Rewrite> takeRewrites() { return std::move(m_rewrites); }

private:
    Outcome lookAround(NodeId node) {
        for (auto outer = m_syntax[node].parent; outer; outer = m_syntax[*outer].parent) {
            const Syntax::Node& holder = m_syntax[*outer];
            const bool isLambda = holder.kind == Syntax::Kind::Lambda;
            m_repeats |= holder.loop || isLambda;
            const std::string_view text = isLambda && holder.span ? m_source.textOf(*holder.span) : "";
            if (isLambda && !text.starts_with("[&]") && !text.starts_with("[&,"))
                return hindered(holder.where, "a lambda that does not capture with [&] cannot count its passes");
        }
        return {};
    }

    Outcome declareIn(FunctionId id) {
        const Function::Kernel& kernel = *m_source.functions[id].kernel;
        if (kernel.obstacle)
            return tl::unexpected(*kernel.obstacle);
        const Span brace{kernel.body.file, kernel.body.begin, kernel.body.begin + 1};
        m_rewrites.emplace_back(ReplaceName{
            id, brace,
            fmt::format("{{\n{}    {} {} = {{}};", indentAt(m_source, kernel.body.finish()), m_type, m_name)});
        return {};
    }

    /// Puts `first` at the head of the list in the parentheses that follow a name.
    bool prepend(FunctionId function, const std::optional<Span>& name, const std::string& first) {
        const std::string_view text = name ? m_source.files[name->file].text : std::string_view();
        const std::size_t open = text.find_first_not_of(blanks, name ? name->end : 0);
        if (open == std::string_view::npos || text[open] != '(')
            return false;
        const std::size_t close = text.find(')', open);
        std::string list(text.substr(open + 1, close - open - 1));
        std::erase_if(list, [](char c) { return blanks.find(c) != std::string_view::npos; });
        const bool isEmpty = list.empty() || list == "void";
        const Span replaced{name->file, static_cast<std::uint32_t>(open),
                            static_cast<std::uint32_t>(isEmpty ? close : open + 1)};
        m_rewrites.emplace_back(ReplaceName{function, replaced, "(" + first + (isEmpty ? "" : ", ")});
        return true;
    }

    Outcome passTo(FunctionId id) {
        const Function& helper = m_source.functions[id];
        const std::string unfit = fmt::format("'{}' cannot be handed a count of its passes", helper.name);
        if (helper.declarations.empty() || helper.name.find("operator") != std::string::npos)
            return hindered(helper.where, unfit);
        for (const Function::Declaration& declaration : helper.declarations) {
            const std::string_view head =
                m_source.textOf({declaration.whole.file, declaration.whole.begin, declaration.name.begin});
            if (head.find("virtual") != std::string_view::npos || head.find("<>") != std::string_view::npos ||
                !prepend(id, declaration.name, m_type + "& " + m_name))
                return hindered(helper.where, unfit);
        }
        int callCount = 0;
        for (FunctionId caller = 0; caller < m_source.functions.size(); ++caller) {
            for (const Function::Call& call : m_source.functions[caller].calls) {
                if (call.callee != id)
                    continue;
                m_repeats |= ++callCount > 1;
                const std::vector<NodeId> nodes = nodesOf(call);
                if (nodes.empty() || !prepend(caller, m_syntax[nodes.front()].token, m_name))
                    return hindered(call.where, unfit);
                if (const Outcome reached = reach(caller, nodes); !reached)
                    return reached;
            }
        }
        return {};
    }

    /// None if it is no plain call, as when the function's address is taken.
    [[nodiscard]] std::vector<NodeId> nodesOf(const Function::Call& call) const {
        std::vector<NodeId> nodes;
        for (NodeId id = 0; call.name && id < m_syntax.nodes.size(); ++id)
            if (const Syntax::Node& node = m_syntax[id]; node.callee &&
                                                         m_syntax.instances[*node.callee].function == call.callee &&
                                                         node.token && node.token->contains(*call.name))
                nodes.push_back(id);
        return nodes;
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    std::string m_name;
    std::string m_type;
    std::set<FunctionId> m_reached;
    std::vector<Rewrite> m_rewrites;
    bool m_repeats = false;
};

} // namespace

tl::expected<PassCounts, Obstacle> countPasses(const Operation& barrier, std::span<const NodeId> calls, int k,
                                               const SourceModel& source) {
    CountPasser passer(source);
    if (const Outcome reached = passer.reach(barrier.function, calls); !reached)
        return tl::unexpected(reached.error());
    if (!passer.repeats())
        return hindered(barrier.where, "it is in no loop, so its only pass would be kept");
    const auto index = std::count_if(source.operations.data(), &barrier, isBarrier);
    return PassCounts{fmt::format("{}.every({}, {})", passer.name(), k, index), passer.takeRewrites()};
}

} // namespace leeway
