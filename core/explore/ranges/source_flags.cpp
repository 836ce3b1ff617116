#include "core/explore/ranges/source_flags.h"

#include "core/explore/ranges/flow_graph.h"
#include "core/explore/ranges/sums.h"
#include "core/technique/buffer_pointers.h"

#include <algorithm>

namespace leeway {

namespace {

using value_flow::Causes;
using value_flow::Place;

class FlagFinder {
public:
    FlagFinder(const SourceModel& source, const Job& job)
        : m_source(source), m_syntax(*source.syntax), m_reaches(value_flow::findReaches(source)),
          m_sums(value_flow::findSums(m_syntax)), m_variables(source.variables.size()), m_buffers(job.buffers.size()) {
        for (NameId id = 0; id < m_syntax.names.size(); ++id) {
            const Syntax::Name& name = m_syntax.names[id];
            if (name.variable)
                addVariable(id, *name.variable);
            for (std::size_t buffer = 0; !name.instance && buffer < job.buffers.size(); ++buffer)
                if (const std::string& symbol = job.buffers[buffer].symbol;
                    symbol == name.text || symbol.ends_with("::" + name.text))
                    add({id}, m_sums.repeated, m_buffers[buffer]);
        }
        addLaunches(job.steps, false);
        const std::vector<BufferIndex> groups = swapGroupsOf(job);
        for (std::size_t buffer = 0; buffer < groups.size(); ++buffer)
            m_buffers[groups[buffer]].merge(Causes(m_buffers[buffer]));
        for (std::size_t buffer = 0; buffer < groups.size(); ++buffer)
            m_buffers[buffer] = m_buffers[groups[buffer]];
    }

    [[nodiscard]] SourceFlags flags() const { return {listed(m_variables), listed(m_buffers)}; }

private:
    static std::vector<std::vector<ValueFlag>> listed(const std::vector<Causes>& all) {
        std::vector<std::vector<ValueFlag>> lists(all.size());
        for (std::size_t at = 0; at < all.size(); ++at)
            for (const auto& [kind, where] : all[at])
                lists[at].push_back({kind, where});
        return lists;
    }

    void add(const Place& place, const std::map<Place, Location>& sums, Causes& causes) const {
        if (const auto found = m_reaches.find(place); found != m_reaches.end())
            causes.merge(Causes(found->second));
        for (auto sum = sums.lower_bound({place.name}); sum != sums.end() && sum->first.name == place.name; ++sum)
            if (place.member.empty() || sum->first.member.empty() || sum->first.member == place.member)
                causes.emplace(ValueFlag::Kind::Accumulator, sum->second);
    }

    void addVariable(NameId name, VariableId id) {
        add({name}, m_sums.repeated, m_variables[id]);
        for (const Variable::Field& field : m_source.variables[id].fields)
            if (field.member)
                add({name, field.name}, m_sums.repeated, m_variables[*field.member]);
    }

    /// A kernel that adds to a buffer once makes an accumulator of it if it is launched again and again.
    void addLaunches(const std::vector<Step>& steps, bool isRepeated) {
        for (const Step& step : steps) {
            if (const auto* repeat = std::get_if<RepeatStep>(&step.action))
                addLaunches(repeat->steps, true);
            const auto* launch = std::get_if<LaunchStep>(&step.action);
            if (!launch)
                continue;
            const std::size_t kernel = m_source.kernelIndexOf(launch->kernel);
            const auto& parameters = m_syntax.instances[m_syntax.kernels[kernel]].parameters;
            for (std::size_t at = 0; at < std::min(parameters.size(), launch->arguments.size()); ++at)
                for (const Argument::Address& address : launch->arguments[at].addresses)
                    add({parameters[at], memberAt(address.offsetBytes, m_source.kernels[kernel].parameters[at])},
                        isRepeated ? m_sums.all : m_sums.repeated, m_buffers[address.buffer]);
        }
    }

    static std::string memberAt(std::uint32_t offsetBytes, const Parameter& parameter) {
        if (parameter.kind == Parameter::Kind::Struct)
            for (const Parameter& member : parameter.members)
                if (member.offsetBytes <= offsetBytes && offsetBytes < member.offsetBytes + member.sizeBytes)
                    return member.name;
        return {};
    }

    const SourceModel& m_source;
    const Syntax& m_syntax;
    std::map<Place, Causes> m_reaches;
    value_flow::Sums m_sums;
    std::vector<Causes> m_variables;
    std::vector<Causes> m_buffers;
};

} // namespace

SourceFlags sourceFlagsOf(const SourceModel& source, const Job& job) {
    if (source.syntax)
        return FlagFinder(source, job).flags();
    SourceFlags none;
    none.variables.resize(source.variables.size());
    none.buffers.resize(job.buffers.size());
    return none;
}

} // namespace leeway
