#include "core/explore/ranges/places.h"

#include <algorithm>

namespace leeway::value_flow {

using Kind = Syntax::Kind;

std::vector<Place> placesOf(NodeId id, const Syntax& syntax) {
    const Syntax::Node& node = syntax[id];
    std::vector<Place> places;
    const auto add = [&](NodeId child) { std::ranges::move(placesOf(child, syntax), std::back_inserter(places)); };
    if (node.kind == Kind::Name && node.name)
        return {{*node.name}};
    if (node.kind == Kind::This)
        return {{thisOf(node.instance, syntax)}};
    if (node.kind == Kind::Conditional) {
        std::ranges::for_each(node.children | std::views::drop(1), add);
    } else if (node.kind == Kind::Subscript || node.kind == Kind::Member || node.kind == Kind::Assign ||
               (node.kind == Kind::Cast && (isAddress(node.type) || node.access != Syntax::Access::Read)) ||
               (node.kind == Kind::Unary && (node.text == "*" || node.text == "&")) ||
               (node.kind == Kind::Call && node.text == "operator[]")) {
        std::ranges::for_each(node.children | std::views::take(1), add);
    } else if (isAddress(node.type)) {
        for (const NodeId child : node.children)
            if (isAddress(syntax[child].type) || node.kind == Kind::Call)
                add(child);
    }
    for (Place& place : places)
        if (node.kind == Kind::Member && place.member.empty())
            place.member = node.text;
    return places;
}

std::vector<NameId> receiversOf(InstanceId callee, const Syntax& syntax) {
    std::vector<NameId> names = syntax.instances[callee].parameters;
    if (syntax.instances[callee].isMethod)
        names.insert(names.begin(), thisOf(callee, syntax));
    return names;
}

bool isAlias(NameId name, const Syntax& syntax) {
    return name >= syntax.names.size() || syntax.names[name].isReference || syntax.names[name].type.isPointer();
}

} // namespace leeway::value_flow
