#include "plugins/storage/vector/support.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>
#include <set>

namespace leeway::packing {

namespace {

using Kind = Syntax::Kind;

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return text.starts_with(prefix); });
}

bool changesMemory(const Syntax::Node& call) {
    return call.isLibrary && (call.text.starts_with("atomic") || call.text == "printf");
}

/// An instance and the helpers that it calls, directly or not.
std::set<InstanceId> reachedFrom(const Syntax& syntax, InstanceId first) {
    std::set<InstanceId> reached{first};
    for (std::vector<InstanceId> waiting{first}; !waiting.empty();) {
        const NodeId body = syntax.instances[waiting.back()].body;
        waiting.pop_back();
        for (const NodeId id : syntax.within(body))
            if (const auto callee = syntax[id].callee; callee && reached.insert(*callee).second)
                waiting.push_back(*callee);
    }
    return reached;
}

std::optional<std::string> reasonAgainstCall(const Syntax& syntax, const Syntax::Node& call) {
    if (call.callee || isBarrier(call))
        return std::nullopt;
    if (startsWithAny(call.text, {"__shfl", "__ballot", "__any", "__all", "__uni", "__match", "__reduce", "__sync",
                                  "__activemask", "__threadfence"}))
        return fmt::format("threads work together through {}", call.text);
    if (changesMemory(call)) {
        const Kind user = syntax[*call.parent].kind;
        const bool isStatement =
            user == Kind::Block ||
            ((user == Kind::If || user == Kind::Loop) && &syntax[syntax[*call.parent].children[0]] != &call &&
             (user == Kind::If || &syntax[syntax[*call.parent].children[1]] != &call));
        return isStatement ? std::nullopt : std::optional(fmt::format("it uses what {} returns", call.text));
    }
    const auto isNumber = [](const Syntax::Type& type) {
        return type.pointerDepth == 0 && type.kind != Syntax::Type::Kind::Other;
    };
    const bool takesNumbers = !call.children.empty() &&
                              std::ranges::all_of(call.children, [&](NodeId id) { return isNumber(syntax[id].type); });
    if (call.isLibrary && ((takesNumbers && isNumber(call.type)) ||
                           startsWithAny(call.text, {"__ldg", "sincos", "__sincos", "modf", "frexp"})))
        return std::nullopt;
    return fmt::format("it calls {}, which may depend on the thread that calls it", call.text);
}

std::optional<std::string> reasonAgainst(const Syntax& syntax, const Syntax::Node& node, bool isInHelper) {
    if (node.type.isVolatile)
        return "it uses volatile memory";
    if (node.kind == Kind::Asm)
        return "it has inline assembly";
    if (node.kind == Kind::Lambda || node.kind == Kind::Other || (node.kind == Kind::Jump && node.text == "goto"))
        return fmt::format("it has {}", node.kind == Kind::Lambda ? "a lambda"
                                        : node.kind == Kind::Jump ? "a goto"
                                                                  : "code of a kind that is not rewritten");
    if (node.kind == Kind::BuiltIn && node.text == "threadIdx")
        return "it uses threadIdx as a whole";
    if (isInHelper && node.kind == Kind::BuiltIn &&
        (node.text == "threadIdx.x" || node.text == "blockDim.x" || node.text == "blockDim"))
        return fmt::format("a helper reads {}", node.text);
    if (isInHelper && isBarrier(node))
        return "a helper has a barrier";
    return node.kind == Kind::Call ? reasonAgainstCall(syntax, node) : std::nullopt;
}

/// The new body would lose the code that a directive hides.
std::optional<Obstacle> findDirective(const SourceModel& source, const Syntax::Node& body) {
    static const std::regex directive(R"(\n[ \t]*#(?![ \t]*pragma[ \t]+unroll))");
    const std::string_view text = source.textOf(*body.span);
    std::match_results<std::string_view::const_iterator> match;
    if (!std::regex_search(text.begin(), text.end(), match, directive))
        return std::nullopt;
    const int line = body.where.line + std::count(text.begin(), match[0].second, '\n');
    return Obstacle{{body.where.file, line}, "its body has a preprocessor line"};
}

} // namespace

bool isBarrier(const Syntax::Node& node) {
    return node.isLibrary && node.text == "__syncthreads";
}

std::optional<NameId> localOf(const Syntax& syntax, NodeId place) {
    using Storage = Syntax::Name::Storage;
    while ((syntax[place].kind == Kind::Subscript || syntax[place].kind == Kind::Member) &&
           !syntax[place + 1].type.isPointer())
        ++place;
    if (syntax[place].kind != Kind::Name)
        return std::nullopt;
    const Syntax::Name& name = syntax.names[*syntax[place].name];
    const bool isLocal = name.storage == Storage::Local || name.storage == Storage::Parameter;
    return isLocal && !name.isReference ? syntax[place].name : std::nullopt;
}

bool hasEffect(const Syntax& syntax, NodeId call) {
    if (!syntax[call].callee)
        return changesMemory(syntax[call]);
    for (const InstanceId helper : reachedFrom(syntax, *syntax[call].callee))
        for (const NodeId id : syntax.within(syntax.instances[helper].body))
            if (changesMemory(syntax[id]) || (syntax[id].access > Syntax::Access::Read && !localOf(syntax, id)))
                return true;
    return false;
}

std::optional<Obstacle> obstacleToLanes(const SourceModel& source, InstanceId kernel) {
    const Syntax& syntax = *source.syntax;
    if (const auto& obstacle = source.functions[syntax.instances[kernel].function].kernel->obstacle)
        return obstacle;
    for (const InstanceId instance : reachedFrom(syntax, kernel))
        for (const NodeId id : syntax.within(syntax.instances[instance].body))
            if (auto reason = reasonAgainst(syntax, syntax[id], instance != kernel))
                return Obstacle{syntax[id].where, std::move(*reason)};
    return findDirective(source, syntax[syntax.instances[kernel].body]);
}

} // namespace leeway::packing
