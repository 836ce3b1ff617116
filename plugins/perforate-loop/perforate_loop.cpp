#include "plugins/perforate-loop/perforate_loop.h"

#include "plugins/perforate-loop/agreement.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace leeway {

namespace {

using looping::Steering;

constexpr DeviceHeader perforateHeader{
    "leeway_perforate.cuh",
#include "leeway_perforate.cuh.inc"
};

enum class Scheme { Stride, Drop, Head, Tail, Random };
constexpr std::array<std::string_view, 5> schemeWords{"stride", "drop", "head", "tail", "random"};
constexpr std::array<std::string_view, 5> schemeTypes{"run_every", "drop_every", "drop_head", "drop_tail",
                                                      "drop_random"};

/// Whether a formula gives the number of trips.
bool isCounted(const Loop& loop) {
    return loop.count && !loop.exitsEarly;
}

bool tripsAreKnown(const Loop& loop, const Steering& steering) {
    return isCounted(loop) || steering.trips;
}

/// The first carried value that rescaling would get wrong, or null. The terms of a spread sum are weighted as they
/// are added, so the number of trips has to be known by then.
const CarriedValue* unjudgedValueOf(const Loop& loop, const Steering& steering) {
    const auto found = std::ranges::find_if(steering.carried, [&](const CarriedValue& value) {
        return value.kind == CarriedValue::Kind::Other ||
               (value.kind == CarriedValue::Kind::SpreadSum && !tripsAreKnown(loop, steering));
    });
    return found == steering.carried.end() ? nullptr : &*found;
}

/// Writes the rewrites for one loop. Where it can, it changes the loop's header, so that skipped iterations cost
/// nothing. Otherwise it starts the body with a test, which keeps the header's meaning whatever that is, and
/// takes the loop's steps before it skips.
class LoopPerforator {
public:
    LoopPerforator(const SourceModel& source, LoopId id, const Steering& steering, Scheme scheme, int period,
                   Form& form)
        : m_source(source), m_loop(source.loops[id]), m_steering(steering), m_scheme(scheme), m_period(period),
          m_form(form), m_change{id} {
        const bool sharesLine = std::ranges::any_of(source.loops, [&](const Loop& other) {
            return other.where.line == m_loop.where.line && other.where.column < m_loop.where.column;
        });
        m_name = freshName(source, fmt::format("loop{}{}", m_loop.where.line,
                                               sharesLine ? fmt::format("_{}", m_loop.where.column) : ""));
    }

    void perforate(bool rescales) {
        skipIterations();
        if (rescales)
            for (const CarriedValue& sum : m_steering.carried)
                rescale(sum);
        if (m_change.guard || m_change.firstValue || (rescales && !m_steering.carried.empty())) {
            m_change.before.insert(m_change.before.begin(), declaration());
            m_form.headers = {perforateHeader};
        }
        m_form.rewrites.emplace_back(std::move(m_change));
    }

private:
    [[nodiscard]] Code timesStep(const std::string& factor) const {
        return m_loop.count->step ? Code(factor + " * ") + asOperand(m_source, *m_loop.count->step) : Code(factor);
    }

    void skipIterations() {
        const bool headerDoesAll = isCounted(m_loop) && m_steering.steps.parts.empty();
        const bool ownsCounter = headerDoesAll && m_loop.count->counterDiesWithLoop;
        const std::string sign = m_loop.count && m_loop.count->descends() ? "-" : "+";
        if (m_scheme == Scheme::Stride && ownsCounter && m_loop.count->mayOvershoot) {
            m_change.increment = Code(m_loop.count->counter + " " + sign + "= ") + timesStep(std::to_string(m_period));
        } else if (m_scheme == Scheme::Head && headerDoesAll) {
            m_change.firstValue =
                asOperand(m_source, m_loop.count->first) + (" " + sign + " ") +
                timesStep(fmt::format("static_cast<{}>({}.skipped())", m_loop.count->counterType, m_name));
        } else if (!m_steering.steps.parts.empty() || m_steering.lead) {
            m_change.guard = fmt::format("if ({}.skips()) {{", m_name) + m_steering.steps + " continue; }";
            m_change.guardAfter = m_steering.lead;
        } else {
            const bool ends = m_scheme == Scheme::Tail && ownsCounter;
            m_change.guard = fmt::format("if ({}.skips()) {};", m_name, ends ? "break" : "continue");
        }
    }

    [[nodiscard]] Code declaration() const {
        const Code named = fmt::format("leeway::perforation<leeway::{}<{}>> {}",
                                       schemeTypes[static_cast<std::size_t>(m_scheme)], m_period, m_name);
        if (!isCounted(m_loop))
            return m_needsTrips ? named + "(" + *m_steering.trips + ");" : named + ";";
        const Loop::Count& count = *m_loop.count;
        constexpr std::array tests{"below", "up_to", "above", "down_to"};
        return named +
               fmt::format("(leeway::trips_{}<{}>(", tests[static_cast<std::size_t>(count.test)], count.counterType) +
               count.first + ", " + count.bound + ", " + (count.step ? Code(*count.step) : Code("1")) + "));";
    }

    void rescale(const CarriedValue& sum) {
        m_needsTrips |= sum.kind == CarriedValue::Kind::SpreadSum;
        for (const Span addend : sum.addends)
            m_form.rewrites.emplace_back(WrapExpression{m_loop.function, addend, m_name + ".weighted(", ")"});
        if (sum.kind != CarriedValue::Kind::LocalSum)
            return;
        std::string before = sum.name + "_before_" + m_name;
        std::ranges::replace_if(before, [](char c) { return c == '.' || c == '(' || c == ')'; }, '_');
        before = freshName(m_source, before);
        // The unary plus gives the declared type even if another choice has retyped the sum.
        m_change.before.emplace_back(sum.spelledType.empty()
                                         ? fmt::format("const auto {} = +{};", before, sum.name)
                                         : fmt::format("const {} {} = {};", sum.spelledType, before, sum.name));
        m_change.after.emplace_back(fmt::format("{0} = {1}.rescaled({2}, {0});", sum.name, m_name, before));
    }

    const SourceModel& m_source;
    const Loop& m_loop;
    const Steering& m_steering;
    Scheme m_scheme;
    bool m_needsTrips = m_scheme == Scheme::Head || m_scheme == Scheme::Tail;
    int m_period;
    Form& m_form;
    ChangeLoop m_change;
    std::string m_name;
};

class PerforateLoop : public Technique {
public:
    [[nodiscard]] TechniqueInfo info() const override {
        return {"perforate-loop",
                "Skips some of a loop's iterations, and scales its sums up to make good the loss.",
                {{.key = "scheme",
                  .help = "stride runs one iteration in k; drop, head, tail and random skip one in k",
                  .words = {schemeWords.begin(), schemeWords.end()},
                  .byDefault = "stride"},
                 {.key = "k", .help = "the period", .least = 2, .most = 65536, .byDefault = "2"},
                 {.key = "rescale",
                  .help = "multiply what each sum gained in the loop by total / executed iterations",
                  .words = {"true", "false"},
                  .byDefault = "true"}}};
    }

    [[nodiscard]] std::optional<Offer> offer(const Facts& facts, const Site& site) const override {
        if (site.kind != SiteKind::Loop)
            return std::nullopt;
        const Loop& loop = facts.source.loops[site.node];
        if (loop.obstacle)
            return declined(site, *loop.obstacle);
        const auto steering = looping::steeringOf(facts.source, site.node, true);
        if (!steering)
            return declined(site, steering.error());
        if (!looping::threadsAgree(facts.source, site.node, *steering))
            return declined(site, {site.where, "threads would disagree about reaching the barrier or shuffle inside"});
        if (unjudgedValueOf(loop, *steering))
            return Offer{.suggested = {{"rescale", "false"}}, .isAdvisable = false};
        // With no sum to make good the loss, what a skipped iteration would have stored is just missing.
        return Offer{.isAdvisable = !steering->carried.empty()};
    }

    [[nodiscard]] Result<std::vector<Form>> rewrite(const Facts& facts, const ResolvedChoice& choice) const override {
        const auto scheme =
            static_cast<Scheme>(std::ranges::find(schemeWords, choice.word("scheme")) - schemeWords.begin());
        const bool rescales = choice.word("rescale") == "true";
        Form form;
        for (const Site* site : choice.sites) {
            const Loop& loop = facts.source.loops[site->node];
            const Steering steering = *looping::steeringOf(facts.source, site->node, rescales);
            if ((scheme == Scheme::Head || scheme == Scheme::Tail) && !tripsAreKnown(loop, steering))
                return badInput(loop.where,
                                fmt::format("perforate-loop: scheme={} needs the number of iterations of '{}', which "
                                            "cannot be told before it runs",
                                            choice.word("scheme"), site->id),
                                "use scheme=stride, drop or random");
            if (const CarriedValue* value = unjudgedValueOf(loop, steering); value && rescales)
                return badInput(value->where,
                                fmt::format("perforate-loop: '{}' carries '{}' from one iteration to the next, and not "
                                            "as a plain sum that can be rescaled",
                                            site->id, value->name),
                                "add rescale=false to skip iterations without rescaling");
            LoopPerforator(facts.source, site->node, steering, scheme, choice.number("k"), form).perforate(rescales);
        }
        return std::vector{form};
    }
};

} // namespace

std::shared_ptr<const Technique> makePerforateLoop() {
    return std::make_shared<PerforateLoop>();
}

} // namespace leeway
