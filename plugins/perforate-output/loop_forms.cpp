#include "core/source/indices.h"
#include "plugins/perforate-output/forms.h"
#include "plugins/perforate-output/guards.h"
#include "plugins/perforate-output/integers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;

/// A loop that adds to one counter at the end of each iteration, and whose iterations do nothing but store.
struct Walk {
    NodeId loop = 0;
    NameId counter = 0;
    NodeId test = 0;
    NodeId step = 0; ///< An Assign.
    NodeId body = 0;
    Polynomial stride;
    std::optional<NodeId> first; ///< The counter's first value.
    bool isBoundedAbove = false; ///< Its test is `counter < bound` or `counter <= bound`.

    [[nodiscard]] Atom atom() const { return {.kind = Atom::Kind::Counter, .name = counter, .node = loop}; }
};

NodeId uncast(const Syntax& syntax, NodeId id) {
    return syntax[id].kind == Kind::Cast ? uncast(syntax, id + 1) : id;
}

bool names(const Syntax& syntax, NodeId expression, NameId name) {
    return std::ranges::any_of(syntax.within(expression), [&](NodeId id) { return syntax[id].name == name; });
}

std::optional<Polynomial> strideOf(const Syntax& syntax, NodeId step, NameId counter) {
    const Syntax::Node& node = syntax[step];
    if (node.text == "++")
        return 1;
    NodeId added = node.children.back();
    if (const Syntax::Node& sum = syntax[uncast(syntax, added)];
        node.text == "=" && sum.kind == Kind::Binary && sum.text == "+" &&
        syntax[uncast(syntax, sum.children[0])].name == counter)
        added = sum.children[1];
    else if (node.text != "+=")
        return std::nullopt;
    return valueOf(syntax, added);
}

std::optional<NodeId> firstValueOf(const Syntax& syntax, const Walk& walk) {
    const Syntax::Name& name = syntax.names[walk.counter];
    const Syntax::Node& start = syntax[walk.loop + 1];
    if (start.kind == Kind::Assign && start.text == "=" && syntax[walk.loop + 2].name == walk.counter)
        return start.children[1];
    if (!name.declaration || syntax[*name.declaration].children.empty() ||
        std::ranges::any_of(
            name.uses, [&](NodeId use) { return use != walk.step + 1 && syntax[use].access > Syntax::Access::Read; }))
        return std::nullopt;
    const auto scope = syntax[*syntax[*name.declaration].parent].parent;
    return scope == walk.loop || scope == syntax[walk.loop].parent ? std::optional(*name.declaration + 1)
                                                                   : std::nullopt;
}

std::optional<Walk> walkOf(const PerforatedKernel& kernel) {
    if (!kernel.common() || !kernel.loop())
        return std::nullopt;
    const Syntax& syntax = kernel.syntax();
    const Syntax::Node& loop = syntax[*kernel.loop()];
    Walk walk{.loop = *kernel.loop(), .test = loop.children[1], .step = loop.children[2], .body = loop.children[3]};
    if (loop.text == "while" && syntax[walk.body].kind == Kind::Block)
        walk.step = syntax[walk.body].children.back();
    if (!loop.loop || kernel.writer.source->loops[*loop.loop].obstacle || syntax[walk.step].kind != Kind::Assign ||
        !syntax[walk.step + 1].name || !syntax[walk.step].span || !syntax[walk.test].span)
        return std::nullopt;
    walk.counter = *syntax[walk.step + 1].name;
    const std::optional<Polynomial> stride = strideOf(syntax, walk.step, walk.counter);
    if (!stride || !kernel.slicer.carriedOutOf(walk.loop).empty() ||
        !kernel.slicer.units().at(walk.test).locals.empty())
        return std::nullopt;
    for (const NodeId unit : neededAnyway(kernel.writer, kernel.slicer, walk.body))
        if (syntax.holds(walk.body, unit) && unit != walk.step)
            return std::nullopt;
    walk.stride = *stride;
    walk.first = firstValueOf(syntax, walk);
    const Syntax::Node& test = syntax[walk.test];
    walk.isBoundedAbove = test.kind == Kind::Binary && (test.text == "<" || test.text == "<=") &&
                          syntax[uncast(syntax, test.children[0])].name == walk.counter &&
                          !names(syntax, test.children[1], walk.counter);
    return walk;
}

/// Whether anything but the counter's first value tells the threads that share a loop apart.
bool tellsApart(const PerforatedKernel& kernel, const Walk& walk, const Polynomial& lead) {
    const Syntax& syntax = kernel.syntax();
    const Slice given{kernel.slicer.unitOf(*walk.first), walk.step,
                      kernel.slicer.unitOf(syntax.names[walk.counter].declaration.value_or(walk.step))};
    Slice slice = given;
    for (const Store& store : kernel.writer.stores)
        kernel.slicer.add(store.statement, slice);
    const auto isLead = [&](NodeId id) {
        return syntax[id].kind == Kind::BuiltIn &&
               (syntax[id].text.find('.') == std::string::npos || lead.mentions(Atom::builtIn(syntax[id].text)));
    };
    for (const NodeId unit : slice) {
        const bool isGiven = given.contains(unit);
        for (const NodeId id : syntax.within(unit)) {
            // Other variables may be declared beside the counter, and read it.
            const bool isBeside = isGiven && unit != walk.step && !syntax.holds(*walk.first, id) &&
                                  syntax[id].kind == Kind::Name && syntax[id].access == Syntax::Access::Read &&
                                  !isUniform(valueOf(syntax, id));
            const bool isEarly = syntax[id].kind == Kind::Name && syntax[id].name == walk.counter && id < walk.loop;
            if (isBeside || isEarly || (isLead(id) && !syntax.holds(*walk.first, id)))
                return true;
        }
    }
    return false;
}

/// The index by which threads or blocks take turns in a loop, as code can spell it, and how many they are.
std::optional<std::pair<Polynomial, Polynomial>> turnsOf(const Walk& walk, const Polynomial& first,
                                                         const Writer& writer) {
    for (int axis = 0; axis < 3; ++axis) {
        const Polynomial blocks = builtIn("gridDim", axis);
        const Polynomial threads = builtIn("blockDim", axis);
        const std::array<std::array<Polynomial, 3>, 3> ways{
            {{gridThread(axis), globalIndex("xyz"[axis]), blocks * threads},
             {builtIn("threadIdx", axis), builtIn("threadIdx", axis), threads},
             {builtIn("blockIdx", axis), builtIn("blockIdx", axis), blocks}}};
        for (const auto& [lead, spelled, count] : ways)
            if (isUniform(first - lead) && std::ranges::all_of(writer.samples, [&, &count = count](const Sample& one) {
                    return walk.stride == count || walk.stride == count.with(builtIn("blockDim", axis),
                                                                             valueIn(threads, one, writer).value_or(0));
                }))
                return std::pair(spelled, count);
    }
    return std::nullopt;
}

std::string textOf(const PerforatedKernel& kernel, NodeId id) {
    std::string text(kernel.writer.source->textOf(*kernel.syntax()[id].span));
    std::erase(text, '\r');
    return text;
}

} // namespace

std::optional<KernelForm> dealt(const PerforatedKernel& kernel) {
    const Syntax& syntax = kernel.syntax();
    const std::optional<Walk> walk = walkOf(kernel);
    const std::optional<KeptSlots> slots = walk ? KeptSlots::of(kernel) : std::nullopt;
    if (!slots || !walk->first || !walk->isBoundedAbove || !syntax[*walk->first].span ||
        kernel.slicer.effects().knowsRealThread || !isUniform(slots->group.value - walk->atom()) ||
        (syntax.holds(walk->body, walk->step) && !kernel.slicer.jumpsOutOf(walk->body).empty()))
        return std::nullopt;
    for (const Group& group : kernel.common()->deciding())
        if (group != slots->group && group.value.mentions(walk->atom()))
            return std::nullopt;
    const Polynomial first = inGridThreads(valueOf(syntax, *walk->first), kernel.writer);
    const Polynomial origin = uniformPartOf(first);
    const auto turns = turnsOf(*walk, first, kernel.writer);
    const auto isHidden = [&](const Atom& atom) { return atom.name && !kernel.writer.isSteady(*atom.name); };
    if (!turns || origin.mentions(isHidden) || tellsApart(kernel, *walk, turns->first))
        return std::nullopt;

    const std::string slot = kernel.name("slot");
    const std::string place = kernel.name("place");
    const Polynomial shift = slots->group.value - walk->atom() + origin;
    const std::string count = codeOf(turns->second, syntax);
    const std::string next = fmt::format("{}leeway::perforated::settle({}, {}, {})",
                                         origin == 0 ? "" : codeOf(origin, syntax) + " + ", slot, count, place);
    const std::string& counter = syntax.names[walk->counter].text;
    ChangeLoop change{*syntax[walk->loop].loop};
    change.before = {"/* The loop deals out the kept elements alone. */",
                     fmt::format("const auto {} = [&](int {}) {{ return {}{}; }};", place, slot, slots->valueAt(slot),
                                 shift == 0 ? "" : " - " + codeOf(shift, syntax)),
                     fmt::format("int {} = {};", slot, codeOf(turns->first, syntax))};
    KernelForm form{"dealt"};
    const FunctionId function = kernel.writer.function();
    if (syntax.holds(walk->loop, *walk->first))
        form.rewrites.emplace_back(ReplaceName{function, *syntax[*walk->first].span, next});
    else
        change.before.emplace_back(fmt::format("{} = {};", counter, next));
    form.rewrites.emplace_back(
        ReplaceName{function, *syntax[walk->step].span, fmt::format("{} += {}, {} = {}", slot, count, counter, next)});
    form.rewrites.emplace_back(std::move(change));
    return form;
}

std::optional<KernelForm> strided(const PerforatedKernel& kernel) {
    const Syntax& syntax = kernel.syntax();
    const std::optional<Walk> walk = walkOf(kernel);
    // A loop that is unrolled in full must stay so, or its arrays would leave the registers.
    if (!walk || syntax.holds(walk->body, walk->step) ||
        (walk->isBoundedAbove && walk->first && syntax[*walk->first].integer &&
         syntax[syntax[walk->test].children[1]].integer &&
         std::ranges::any_of(syntax.within(walk->body), [&](NodeId id) {
             return syntax[id].name && syntax[id].type.isArray() &&
                    syntax.names[*syntax[id].name].storage == Syntax::Name::Storage::Local;
         })))
        return std::nullopt;

    const Coordinates& at = *kernel.common();
    const Perforation& perforation = kernel.perforation;
    std::vector<Group> moving = at.deciding();
    std::erase_if(moving, [&](const Group& group) { return !group.value.mentions(walk->atom()); });
    const bool stepsByOne = perforation.scheme != Perforation::Scheme::Custom && walk->stride == 1 &&
                            walk->isBoundedAbove && moving.size() == 1 && moving[0].end == moving[0].first + 1 &&
                            moving[0].value.slope(walk->atom()) == 1 &&
                            (perforation.scheme != Perforation::Scheme::Skip || moving[0].first == perforation.xAxis);
    const std::string test = textOf(kernel, walk->test);
    std::vector<Code> lines{"/* On to the next element that is kept. */"};
    if (stepsByOne)
        lines.emplace_back(fmt::format("{} += leeway::perforated::gap<{}>({}.past({}));",
                                       syntax.names[walk->counter].text, perforation.k, at.pattern(), at.point(true)));
    else
        lines.emplace_back(fmt::format("while (({}) && !{}) {};", test, at.isKept(), textOf(kernel, walk->step)));
    lines.emplace_back(fmt::format("if (!({})) break;", test));
    return KernelForm{"strided",
                      {atStartOf(kernel.writer, walk->body, std::move(lines)), ChangeLoop{*syntax[walk->loop].loop}}};
}

} // namespace leeway::perforating
