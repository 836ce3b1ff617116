#include "core/technique/clones.h"

#include "core/technique/statement_edits.h"

#include <algorithm>
#include <map>

namespace leeway {

namespace {

template <typename Use>
void forEachCallTo(FunctionId callee, const SourceModel& source, Use use) {
    for (FunctionId caller = 0; caller < source.functions.size(); ++caller)
        for (const Function::Call& call : source.functions[caller].calls)
            if (call.callee == callee)
                use(caller, call);
}

void collectClones(FunctionId id, Change change, const SourceModel& source, std::set<FunctionId>& clones) {
    const Function& function = source.functions[id];
    // As a template, it could take calls that were meant for another overload.
    const bool needsCopy = function.usedElsewhere || (change == Change::Signature && function.isOverloaded);
    if (needsCopy && clones.insert(id).second)
        forEachCallTo(id, source,
                      [&](FunctionId caller, const auto&) { collectClones(caller, Change::Body, source, clones); });
}

} // namespace

std::optional<Obstacle> obstacleToChanging(FunctionId function, const SourceModel& source, Change change) {
    std::set<FunctionId> clones;
    collectClones(function, change, source, clones);
    for (const FunctionId id : clones) {
        std::optional<Obstacle> obstacle = source.functions[id].cloneObstacle;
        forEachCallTo(id, source, [&](FunctionId, const Function::Call& call) {
            if (!obstacle && !call.name)
                obstacle = {call.where, "a call to it cannot be pointed at a copy"};
        });
        if (obstacle)
            return Obstacle{obstacle->where,
                            (source.functions[id].usedElsewhere ? "code outside the workload can also call '"
                                                                : "there are several functions named '") +
                                source.functions[id].name + "', and " + obstacle->reason};
    }
    return std::nullopt;
}

void addClones(const SourceModel& source, const std::set<FunctionId>& bodies, const std::set<FunctionId>& signatures,
               std::vector<Edit>& edits) {
    std::set<FunctionId> clones;
    for (const FunctionId id : bodies)
        collectClones(id, Change::Body, source, clones);
    for (const FunctionId id : signatures)
        collectClones(id, Change::Signature, source, clones);
    std::map<std::string_view, int> overloads;
    for (const FunctionId id : clones) {
        const Function& function = source.functions[id];
        // As templates, the copies of two overloads could no longer be told apart.
        const std::string_view old = source.textOf(function.declarations.front().name);
        const int count = ++overloads[old];
        const std::string name =
            freshName(source, std::string(old) + "_approx" + (count > 1 ? std::to_string(count) : ""));
        const auto rename = [&](Span span) {
            addOnce({.span = span, .phase = Edit::Phase::Expression, .instead = name}, edits);
        };
        for (const Function::Declaration& declaration : function.declarations) {
            const bool isPrototype = source.textOf(declaration.whole).ends_with(';');
            edits.push_back({declaration.whole, Edit::Phase::Clone,
                             (isPrototype ? "\n" : "\n\n") + indentAt(source, declaration.whole)});
            rename(declaration.name);
        }
        forEachCallTo(id, source, [&](FunctionId, const Function::Call& call) { rename(call.name.value()); });
    }
}

} // namespace leeway
