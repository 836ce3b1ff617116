#include "plugins/elide-sync/elide_sync.h"

#include "core/source/arithmetic.h"
#include "plugins/elide-sync/pass_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace leeway {

namespace {

constexpr DeviceHeader syncHeader{
    "leeway_sync.cuh",
#include "leeway_sync.cuh.inc"
};

using Kind = Syntax::Kind;

/// One for each instance of its function, and each time that a macro repeats it.
std::vector<NodeId> callsOf(const Operation& barrier, const Syntax& syntax) {
    std::vector<NodeId> calls = operationsAt(syntax, barrier.function, barrier.where);
    std::erase_if(
        calls, [&](NodeId id) { return syntax[id].text != "sync" && !syntax[id].text.starts_with("__syncthreads"); });
    return calls;
}

bool isOfWholeBlock(const Operation& barrier) {
    return barrier.name.starts_with("__syncthreads") || barrier.name == "thread_block::sync";
}

bool isResultUsed(NodeId call, const Syntax& syntax) {
    if (syntax[call].type.isPlain(Syntax::Type::Kind::Void))
        return false;
    const Syntax::Node& user = syntax[*syntax[call].parent];
    switch (user.kind) {
    case Kind::Block:
    case Kind::Label: return false;
    case Kind::If: return user.children[0] == call;
    case Kind::Loop: return user.children[1] == call;
    default: return !user.type.isPlain(Syntax::Type::Kind::Void) || user.kind != Kind::Cast;
    }
}

bool hasEffectsInArguments(NodeId call, const Syntax& syntax) {
    return std::ranges::any_of(syntax.within(call), [&](NodeId id) {
        const Syntax::Node& node = syntax[id];
        return id != call && (node.kind == Kind::Assign || node.callee ||
                              (node.isLibrary && (node.text.starts_with("atomic") || node.text.ends_with("sync"))));
    });
}

std::optional<std::string> reasonToDecline(const Operation& barrier, const Syntax& syntax) {
    if (barrier.name.find("grid_group") != std::string::npos || barrier.name.starts_with("cluster_group"))
        return "it waits for other blocks, and only races within a block can be checked";
    const std::vector<NodeId> calls = callsOf(barrier, syntax);
    if (calls.empty())
        return "it is in code that cannot be rewritten";
    for (const NodeId call : calls) {
        if (isResultUsed(call, syntax))
            return "its result is used, and there is none without the barrier";
        if (!syntax[call].span || syntax[call].span != syntax[calls.front()].span)
            return "it is in the body of a macro, which other code may share";
        if (hasEffectsInArguments(call, syntax))
            return "its argument has effects, which would be dropped with it";
    }
    return std::nullopt;
}

/// The variable that holds its group, if it names one. The patch keeps it in use, or the compiler would warn.
std::string groupOf(const Syntax::Node& call, const SourceModel& source) {
    if (call.text != "sync" || call.children.empty() || call.spelling == Syntax::Spelling::Macro)
        return "";
    const Syntax::Node& group = (*source.syntax)[asWritten(*source.syntax, call.children.front())];
    return group.kind == Kind::Name && group.span ? std::string(source.textOf(*group.span)) : "";
}

tl::expected<std::vector<Rewrite>, Obstacle> rewritesFor(const Operation& barrier, const std::string& mode, int k,
                                                         const SourceModel& source) {
    const Syntax& syntax = *source.syntax;
    const std::vector<NodeId> calls = callsOf(barrier, syntax);
    const Syntax::Node& call = syntax[calls.front()];
    const std::string group = groupOf(call, source);
    const auto replaced = [&](std::string text) {
        return std::vector<Rewrite>{ReplaceName{barrier.function, *call.span, std::move(text)}};
    };
    if (mode == "remove")
        return replaced("leeway::no_sync(" + group + ")");
    if (!isOfWholeBlock(barrier))
        return tl::unexpected(Obstacle{barrier.where, "its group may be less than the whole block"});
    if (mode == "warp")
        return replaced(group.empty() ? "__syncwarp()" : "leeway::warp_sync(" + group + ")");

    return countPasses(barrier, calls, k, source).map([&](PassCounts counts) {
        const bool standsAlone =
            call.spelling != Syntax::Spelling::Argument && syntax[*call.parent].kind == Kind::Block;
        counts.rewrites.emplace_back(
            standsAlone
                ? WrapExpression{barrier.function, call.outer.value_or(*call.span), "if (" + counts.isDue + ") ", ""}
                : WrapExpression{barrier.function, *call.span, "(" + counts.isDue + " ? (void)", " : (void)0)"});
        return std::move(counts.rewrites);
    });
}

/// A fence that reaches other blocks, in any kernel that comes to the barrier.
std::optional<Location> fenceBeside(const Operation& barrier, const SourceModel& source) {
    std::set<FunctionId> beside;
    for (FunctionId id = 0; id < source.functions.size(); ++id)
        if (const std::vector<FunctionId> reached = functionsReachedFrom(id, source);
            source.functions[id].kernel && std::ranges::count(reached, barrier.function) > 0)
            beside.insert(reached.begin(), reached.end());
    constexpr auto fences =
        std::to_array<std::string_view>({"__threadfence", "__threadfence_system", "atomic_thread_fence"});
    for (const Syntax::Node& node : source.syntax->nodes)
        if (node.isLibrary && std::ranges::count(fences, node.text) > 0 &&
            beside.contains(source.syntax->instances[node.instance].function))
            return node.where;
    return std::nullopt;
}

class ElideSync : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {.name = "elide-sync",
                .summary = "Drops a barrier. The result is run under several schedules, and checked for races.",
                .options = {{.key = "mode",
                             .help = "remove the barrier, wait only for the warp, or wait only on every k-th pass",
                             .words = {"remove", "warp", "every"},
                             .byDefault = "remove"},
                            {.key = "k",
                             .help = "with mode=every, the barrier stays on passes 0, k, 2k and so on",
                             .least = 2,
                             .most = 1 << 16,
                             .byDefault = "2"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Barrier)
            return std::nullopt;
        return Offer{.declined = reasonToDecline(facts.source.operations[site.node], *facts.source.syntax),
                     .isAdvisable = false};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        Form form{.headers = {syncHeader}};
        const std::string& mode = choice.word("mode");
        for (const Site* site : choice.sites) {
            const auto rewrites =
                rewritesFor(facts.source.operations[site->node], mode, choice.number("k"), facts.source);
            if (!rewrites)
                return badInput(site->where,
                                fmt::format("elide-sync declines mode={} for '{}': {}", mode, site->id,
                                            *declined(*site, rewrites.error()).declined),
                                "mode=remove is on offer");
            form.rewrites.insert(form.rewrites.end(), rewrites->begin(), rewrites->end());
            if (const std::optional<Location> fence = fenceBeside(facts.source.operations[site->node], facts.source))
                form.remarks.push_back(
                    fmt::format("{}:{}: this fence hands data to other blocks, and races between blocks "
                                "are not checked. {} may be needed for that, whatever its verdict.",
                                fence->file, fence->line, site->id));
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makeElideSync() {
    return std::make_shared<ElideSync>();
}

} // namespace leeway
