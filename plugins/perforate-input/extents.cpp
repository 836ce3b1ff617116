#include "plugins/perforate-input/extents.h"

#include "core/source/indices.h"
#include "core/technique/job_steps.h"
#include "core/workload/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace leeway::perforate_input {

namespace {

constexpr double mostChannels = 4;
constexpr int widestBorder = 16;
constexpr double mostNumbers = 1U << 31;

/// A number that the kernel can work out, with its value in each launch.
struct Formula {
    /// The likeliest first.
    enum class Kind { Given, Macro, Padded, Product, Launch };
    Kind kind = Kind::Given;
    std::string code;
    std::vector<double> values;
    bool isInIndex = false; ///< A load's index is made from it, as it is from all extents but the first.
};

struct Sample {
    const LaunchStep* launch = nullptr;
    const Shape* shape = nullptr;
    bool isTiming = false;
};

/// Not a number if it changes as the steps run.
double steadyValueOf(const Expression& expression) {
    return expression.varies() ? std::numeric_limits<double>::quiet_NaN() : evaluate(expression);
}

class ExtentFinder {
public:
    ExtentFinder(const BufferLoads::Reader& reader, const BufferLoads& loads, const Facts& facts)
        : m_reader(reader), m_loads(loads), m_facts(facts), m_syntax(*facts.source.syntax),
          m_function(facts.source.functions[reader.kernel]) {}

    tl::expected<std::vector<std::string>, Obstacle> find() {
        if (const std::optional<std::string> fault = collectSamples())
            return tl::unexpected(Obstacle{m_function.where, *fault});
        collectFormulas();
        std::vector<std::string> extents(m_samples.front().shape->size());
        std::vector<double> stride(m_samples.size(), 1);
        std::string strideCode;
        for (std::size_t axis = extents.size(); axis-- > 0;) {
            std::vector<double> wanted;
            for (std::size_t at = 0; at < m_samples.size(); ++at)
                stride[at] *= wanted.emplace_back(static_cast<double>((*m_samples[at].shape)[axis]));
            const Formula* found = best(wanted, axis, extents);
            const Formula* count = strideCode.empty() ? nullptr : best(stride, axis, {});
            if (count && count->kind <= Formula::Kind::Macro && (!found || found->kind > Formula::Kind::Padded))
                extents[axis] = fmt::format("int({} / ({}))", count->code, strideCode);
            else if (found)
                extents[axis] = fmt::format("int({})", found->code);
            else if (isSteady(wanted))
                extents[axis] = fmt::format("{}", wanted.front());
            else
                return tl::unexpected(Obstacle{
                    m_function.where, fmt::format("the length of its axis {} does not follow from what '{}' is given",
                                                  axis, m_function.name)});
            strideCode = strideCode.empty() ? extents[axis] : fmt::format("{} * {}", extents[axis], strideCode);
        }
        if (std::ranges::max(stride) >= mostNumbers)
            return tl::unexpected(Obstacle{m_function.where, "it has 2^31 elements or more"});
        return extents;
    }

private:
    static bool isSteady(std::span<const double> values) {
        return std::ranges::count(values, values.front()) == std::ssize(values);
    }

    std::optional<std::string> collectSamples() {
        for (const Job* job : {m_facts.job, m_facts.timingJob}) {
            for (const LaunchStep* launch :
                 job ? actionsOf<LaunchStep>(job->steps) : std::vector<const LaunchStep*>()) {
                if (!m_function.isKernelNamed(launch->kernel))
                    continue;
                const auto& addresses = launch->arguments[m_reader.parameter].addresses;
                if (addresses.empty())
                    continue;
                if (steadyValueOf(addresses.front().element) != 0)
                    return fmt::format("'{}' is given only a part of it", m_function.name);
                const Shape& shape = job->buffers[addresses.front().buffer].shape;
                if (shape.size() != m_facts.job->buffers[m_loads.buffer].shape.size())
                    return fmt::format("'{}' is also given a buffer with another number of axes", m_function.name);
                m_samples.push_back({launch, &shape, job != m_facts.job});
            }
        }
        return std::nullopt;
    }

    void addGiven(const Parameter& parameter, const std::string& code, std::size_t position, std::uint32_t offset) {
        if (parameter.kind == Parameter::Kind::Struct)
            for (const Parameter& member : parameter.members)
                addGiven(member, code + '.' + member.name, position, offset + member.offsetBytes);
        if (parameter.kind != Parameter::Kind::Scalar || !parameter.type || isFloat(*parameter.type))
            return;
        Formula& formula = m_formulas.emplace_back(Formula{.code = code, .isInIndex = m_inIndex.contains(code)});
        for (const Sample& sample : m_samples) {
            const Argument& argument = sample.launch->arguments[position];
            const auto number = std::ranges::find(argument.numbers, offset, &Argument::Number::offsetBytes);
            formula.values.push_back(
                number != argument.numbers.end()
                    ? steadyValueOf(number->value)
                    : loadScalar(*parameter.type, std::as_bytes(std::span(argument.bytes)).data() + offset));
        }
    }

    [[nodiscard]] std::string textOf(NodeId id) const {
        return m_syntax[id].span ? std::string(m_facts.source.textOf(*m_syntax[id].span)) : "";
    }

    /// Notes the names that an index is made from, but for those that only clamp it.
    void noteIndex(NodeId expression, std::set<NodeId>& seen) {
        for (NodeId id = expression; id < m_syntax[expression].end && seen.insert(id).second; ++id) {
            const Syntax::Node& node = m_syntax[id];
            if (node.kind == Syntax::Kind::Conditional ||
                (node.kind == Syntax::Kind::Call && node.isLibrary && id != expression)) {
                id = node.end - 1;
                continue;
            }
            if (node.name || node.integer || node.kind == Syntax::Kind::Member)
                m_inIndex.insert(textOf(id));
            if (const auto definition = node.kind == Syntax::Kind::Name ? definitionOf(m_syntax, id) : std::nullopt)
                noteIndex(*definition, seen);
        }
    }

    /// A template's parameter has another value in each instance.
    [[nodiscard]] std::vector<double> valuesOfConstant(NodeId constant) const {
        std::vector<double> values;
        for (const Sample& sample : m_samples) {
            const std::vector<KernelSignature>& kernels = m_facts.source.kernels;
            const InstanceId instance =
                m_syntax.kernels[std::ranges::find(kernels, sample.launch->kernel, &KernelSignature::name) -
                                 kernels.begin()];
            const auto body = m_syntax.within(m_syntax.instances[instance].body);
            const auto same = std::ranges::find_if(
                body, [&](NodeId id) { return m_syntax[id].integer && m_syntax[id].span == m_syntax[constant].span; });
            values.push_back(same == body.end() ? std::numeric_limits<double>::quiet_NaN()
                                                : static_cast<double>(*m_syntax[*same].integer));
        }
        return values;
    }

    void collectFormulas() {
        std::set<NodeId> seen;
        for (const BufferLoads::Load& load : m_loads.loads)
            noteIndex(load.node, seen);
        const Syntax::Instance& instance = m_syntax.instances[m_reader.instance];
        const KernelSignature& signature =
            *std::ranges::find(m_facts.source.kernels, m_samples.front().launch->kernel, &KernelSignature::name);
        for (std::size_t at = 0; at < std::min(signature.parameters.size(), instance.parameters.size()); ++at)
            if (const std::string& name = m_syntax.names[instance.parameters[at]].text; !name.empty())
                addGiven(signature.parameters[at], name, at, 0);

        const std::vector<Formula> given = m_formulas;
        for (const Formula& one : given) {
            for (int border = -widestBorder; border <= widestBorder; ++border)
                addDerived(Formula::Kind::Padded,
                           fmt::format("{} {} {}", one.code, border < 0 ? '-' : '+', std::abs(border)), one,
                           [&](std::size_t at) { return one.values[at] + border; });
            for (const int factor : {2, 3, 4})
                addDerived(Formula::Kind::Product, fmt::format("{} * {}", factor, one.code), one,
                           [&](std::size_t at) { return factor * one.values[at]; });
            for (const Formula& other : given)
                addDerived(Formula::Kind::Product, one.code + " * " + other.code, one,
                           [&](std::size_t at) { return one.values[at] * other.values[at]; });
        }
        for (const NodeId id : m_syntax.within(instance.body)) {
            const Syntax::Node& node = m_syntax[id];
            if (node.integer && text::isIdentifier(textOf(id)) && !(node.name && m_syntax.names[*node.name].instance))
                m_formulas.push_back(
                    {Formula::Kind::Macro, textOf(id), valuesOfConstant(id), m_inIndex.contains(textOf(id))});
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const auto blocks = [&](std::size_t at) { return steadyValueOf(m_samples[at].launch->grid[axis]); };
            const auto threads = [&](std::size_t at) { return steadyValueOf(m_samples[at].launch->block[axis]); };
            addDerived(Formula::Kind::Launch, fmt::format("gridDim.{0} * blockDim.{0}", "xyz"[axis]), {},
                       [&](std::size_t at) { return blocks(at) * threads(at); });
            addDerived(Formula::Kind::Launch, fmt::format("gridDim.{}", "xyz"[axis]), {}, blocks);
        }
    }

    void addDerived(Formula::Kind kind, std::string code, const Formula& from, auto valueIn) {
        Formula& formula = m_formulas.emplace_back(Formula{kind, std::move(code), {}, from.isInIndex});
        for (std::size_t at = 0; at < m_samples.size(); ++at)
            formula.values.push_back(valueIn(at));
    }

    [[nodiscard]] const Formula* best(const std::vector<double>& wanted, std::size_t axis,
                                      std::span<const std::string> taken) const {
        const Formula* best = nullptr;
        const auto rankOf = [&](const Formula& formula) {
            const bool isUnchecked = formula.kind == Formula::Kind::Macro && !isSteady(wanted);
            const auto kind = isUnchecked ? Formula::Kind::Product : std::max(formula.kind, Formula::Kind::Macro);
            return std::tuple(kind, isUnchecked, formula.isInIndex != (axis > 0),
                              std::ranges::count(taken, "int(" + formula.code + ")"), formula.kind);
        };
        for (const Formula& formula : m_formulas) {
            bool fits = true;
            // A macro's value is known only at the `[params]` size.
            for (std::size_t at = 0; at < wanted.size(); ++at)
                fits &= formula.values[at] == wanted[at] ||
                        (formula.kind == Formula::Kind::Macro && m_samples[at].isTiming);
            // Small numbers and derived ones are too easily equal by chance.
            const bool isSmall = wanted.front() <= mostChannels;
            const bool isChance =
                isSteady(wanted) && (formula.isInIndex ? isSmall && formula.kind > Formula::Kind::Macro
                                                       : isSmall || (axis > 0 && formula.kind > Formula::Kind::Given));
            if (fits && !isChance && (!best || rankOf(formula) < rankOf(*best)))
                best = &formula;
        }
        return best;
    }

    const BufferLoads::Reader& m_reader;
    const BufferLoads& m_loads;
    const Facts& m_facts;
    const Syntax& m_syntax;
    const Function& m_function;
    std::vector<Sample> m_samples;
    std::set<std::string> m_inIndex;
    std::vector<Formula> m_formulas;
};

} // namespace

tl::expected<std::vector<std::string>, Obstacle> extentsIn(const BufferLoads::Reader& reader, const BufferLoads& loads,
                                                           const Facts& facts) {
    return ExtentFinder(reader, loads, facts).find();
}

} // namespace leeway::perforate_input
