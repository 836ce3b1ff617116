#include "plugins/perforate-output/fill_body.h"
#include "plugins/perforate-output/forms.h"
#include "plugins/perforate-output/integers.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway::perforating {

namespace {

/// A kernel in which one index of the thread or of the block, plus a shift, runs along the axis with the gaps.
class Shrinker {
public:
    static std::optional<Shrinker> of(const PerforatedKernel& kernel) {
        const Effects& effects = kernel.slicer.effects();
        if (!kernel.common() || kernel.loop() || effects.reachesOut || effects.knowsRealThread)
            return std::nullopt;
        const std::optional<KeptSlots> slots = KeptSlots::of(kernel);
        if (!slots)
            return std::nullopt;
        const Polynomial shift = uniformPartOf(slots->group.value);
        for (int axis = 0; axis < 3; ++axis) {
            const bool byThread = slots->group.value == shift + gridThread(axis);
            if (!byThread && slots->group.value != shift + builtIn("blockIdx", axis))
                continue;
            Shrinker shrinker(kernel, *slots, shift, axis, byThread);
            if (shrinker.isValid())
                return shrinker;
        }
        return std::nullopt;
    }

    [[nodiscard]] KernelForm plain() const {
        Lines before = start();
        before += {fmt::format("if (!{}.exists) return;", m_old)};
        before += standIns(true);
        return {"separate", {wrapped(m_kernel, before)}, shape(0)};
    }

    [[nodiscard]] bool canFuse() const {
        const Effects& effects = m_kernel.slicer.effects();
        if (m_kernel.perforation.fill != Perforation::Fill::Nearest || m_slots.phase || effects.cooperates ||
            std::ranges::any_of(m_kernel.writer.parameters(), [&](NameId id) { return effects.locals.contains(id); }))
            return false;
        return std::ranges::all_of(m_kernel.writer.stores, [&](const Store& store) {
            return std::ranges::none_of(m_kernel.coordinatesOf(store.place).groups(), [&](const Group& group) {
                return group != m_slots.group && movesWithLead(group.value);
            });
        });
    }

    [[nodiscard]] KernelForm withCopies() const {
        const Writer& writer = m_kernel.writer;
        const std::string value = m_kernel.name("value");
        const std::string has = m_kernel.name("has_value");
        const std::string steps = m_kernel.name("steps");
        KernelForm form{.name = "fused", .shape = shape((m_slots.k - 1) / 2), .fills = true};
        Lines before = start();
        if (!m_slots.lines.isOne())
            before += {fmt::format("if ({} < 0) return;", m_at)};
        const bool holds = canHoldValue();
        if (holds) {
            before += {fmt::format("auto {} = leeway::perforated::blank({});", value, nameOf(writer.stores[0].place)),
                       fmt::format("bool {} = false;", has)};
            for (const Store& store : writer.stores)
                form.rewrites.emplace_back(WrapExpression{writer.function(), *writer.syntax()[store.statement].span,
                                                          fmt::format("({} = true, {} = ", has, value), ")"});
        }
        before += {fmt::format("if ({}.exists) [&] {{", m_old)};
        before += standIns(true);

        Lines copy{fmt::format("const auto {} = {};", m_old,
                               oldThread(fmt::format("{} + {} * {}", m_at, steps, m_slots.inner.code))),
                   fmt::format("if (!{}.exists) return;", m_old)};
        copy += standIns(false);
        copy += visitStores(writer, m_kernel.slicer, [&](const Place& place) -> Lines {
            const std::string index = m_kernel.coordinatesOf(place).flatIndex();
            return {fmt::format("{0}[{1}]{2} = {3}{0}[{1} - {4} * {5}]{2};", nameOf(place), index, place.member,
                                holds ? fmt::format("{} ? {} : ", has, value) : "", steps,
                                m_kernel.sizes.stride(m_slots.axis).code)};
        });
        std::string position =
            m_slots.inner.isOne() ? m_at : fmt::format("unsigned({}) / {}", m_at, m_slots.inner.code);
        if (!m_slots.lines.isOne())
            position = fmt::format("unsigned({}) % {}", position, m_slots.length.code);
        Lines after{"}();", "// The skipped elements that this one is nearest to, where their own threads would store.",
                    fmt::format("leeway::perforated::for_each_nearest<{}>({}, {}, [&](int {}) {{", m_slots.k, position,
                                m_slots.length.code, steps)};
        (after += indented(copy)) += {"});"};
        form.rewrites.emplace_back(wrapped(m_kernel, before, after));
        return form;
    }

private:
    Shrinker(const PerforatedKernel& kernel, KeptSlots slots, Polynomial shift, int axis, bool byThread)
        : m_kernel(kernel), m_slots(std::move(slots)), m_shift(std::move(shift)), m_axis(axis), m_byThread(byThread),
          m_at(kernel.name("at")), m_old(kernel.name("old")), m_blocks(kernel.name("old_blocks")) {}

    [[nodiscard]] bool movesWithLead(const Polynomial& value) const {
        return followsAxis(m_byThread ? value : value.with(builtIn("threadIdx", m_axis), 0), m_axis);
    }

    /// Threads that work together can be left out only as a whole block.
    [[nodiscard]] bool isValid() const {
        const bool cooperates = m_kernel.slicer.effects().cooperates;
        const auto isOfThread = [](const Atom& atom) { return atom.text.find("hread") != std::string::npos; };
        for (const Group& group : m_kernel.common()->deciding())
            if ((group != m_slots.group && movesWithLead(group.value)) ||
                (cooperates && group.value.mentions(isOfThread)))
                return false;
        return !followsAxis(m_shift, m_axis) && extentOf(m_shift, m_kernel.writer);
    }

    /// Whether a thread has one result, which it can keep in a register.
    [[nodiscard]] bool canHoldValue() const {
        return std::ranges::all_of(m_kernel.writer.stores, [&](const Store& store) {
            const Place& place = store.place;
            return place == m_kernel.writer.stores[0].place && place.member.empty() &&
                   !m_kernel.syntax()[store.statement].isPostfix &&
                   !place.index.mentions([](const Atom& atom) { return atom.kind == Atom::Kind::Counter; });
        });
    }

    [[nodiscard]] const std::string& nameOf(const Place& place) const {
        return m_kernel.syntax().names[place.base].text;
    }

    [[nodiscard]] std::string oldThread(const std::string& value) const {
        return fmt::format("leeway::perforated::{}<{}>({}{}, {})", m_byThread ? "as_old_thread" : "in_old_block",
                           m_axis, value, m_shift == 0 ? "" : " - " + codeOf(m_shift, m_kernel.syntax()), m_blocks);
    }

    [[nodiscard]] Lines start() const {
        const Atom lead = m_byThread ? gridThread(m_axis) : builtIn("blockIdx", m_axis);
        return {fmt::format("// The grid has {} for the kept elements alone. Each acts as it did in the old grid.",
                            m_byThread ? "threads" : "blocks"),
                fmt::format("const int {} = {};", m_at, m_slots.valueAt(codeOf(lead, m_kernel.syntax()))),
                fmt::format("const auto {} = {};", m_old, oldThread(m_at))};
    }

    /// Another choice may add a use of `gridDim` to the body, to work out a buffer's shape.
    [[nodiscard]] Lines standIns(bool forBody) const {
        const Syntax& syntax = m_kernel.syntax();
        Lines lines;
        for (const auto& [type, name, member] :
             {std::tuple("uint3", "threadIdx", "thread"), {"uint3", "blockIdx", "block"}, {"dim3", "gridDim", "grid"}})
            if (std::ranges::any_of(syntax.within(m_kernel.writer.body()), [&, name = name](NodeId id) {
                    return syntax[id].kind == Syntax::Kind::BuiltIn && syntax[id].text.starts_with(name);
                }))
                lines.push_back(fmt::format("const {} {} = {}.{};", type, name, m_old, member));
            else if (forBody && name == std::string_view("gridDim"))
                lines.push_back(fmt::format("[[maybe_unused]] const dim3 gridDim = {}.grid;", m_old));
        return lines;
    }

    /// `margin` more runs are covered, past the last that the old grid reached.
    [[nodiscard]] ShapeChange shape(int margin) const {
        const Extent blocks = Extent::grid(m_axis);
        const Extent threads = Extent::block(m_axis);
        Extent end = m_byThread ? blocks * threads : blocks;
        if (m_shift != 0)
            end = max(end + *extentOf(m_shift, m_kernel.writer), 1);
        if (margin > 0)
            end = end + (m_slots.inner * Size{std::to_string(margin), margin}).extent;
        ShapeChange shape{.parameters = {{m_blocks, blocks}}};
        shape.grid.at(m_axis) = m_byThread ? ceilDiv(m_slots.countBelow(end), threads) : m_slots.countBelow(end);
        return shape;
    }

    const PerforatedKernel& m_kernel;
    KeptSlots m_slots;
    Polynomial m_shift;
    int m_axis;
    bool m_byThread;
    std::string m_at;
    std::string m_old;
    std::string m_blocks;
};

} // namespace

std::optional<KernelForm> shrunken(const PerforatedKernel& kernel) {
    const std::optional<Shrinker> shrinker = Shrinker::of(kernel);
    return shrinker ? std::optional(shrinker->plain()) : std::nullopt;
}

std::optional<KernelForm> fused(const PerforatedKernel& kernel) {
    const std::optional<Shrinker> shrinker = Shrinker::of(kernel);
    return shrinker && shrinker->canFuse() ? std::optional(shrinker->withCopies()) : std::nullopt;
}

} // namespace leeway::perforating
