#include "plugins/storage/buffer_group.h"

#include "core/technique/clones.h"
#include "core/technique/job_steps.h"
#include "core/technique/launch/host_plan.h"

#include <fmt/core.h>

#include <algorithm>

namespace leeway {

namespace {

class GroupFinder {
public:
    GroupFinder(const Site& site, const Facts& facts)
        : m_site(site), m_source(facts.source), m_job(*facts.job), m_launches(actionsOf<LaunchStep>(m_job.steps)),
          m_first(m_job.indexOf(site.id)) {}

    tl::expected<BufferGroup, Obstacle> find() {
        m_group.declared = m_job.buffers[m_first].type;
        addBuffer(m_first);
        if (m_group.holders.empty())
            refuse(m_first, "no kernel is given a pointer to it");
        if (m_obstacle)
            return tl::unexpected(*m_obstacle);
        for (const BufferIndex index : m_buffers)
            m_group.names.push_back(m_job.buffers[index].name);
        return m_group;
    }

private:
    void refuse(BufferIndex buffer, const std::string& reason, const std::optional<Location>& where = {}) {
        const std::string lead =
            buffer == m_first ? "" : fmt::format("'{}' would have to change with it, but ", m_job.buffers[buffer].name);
        if (!m_obstacle)
            m_obstacle = {where.value_or(m_site.where), lead + reason};
    }

    void checkBuffer(BufferIndex index) {
        const JobBuffer& buffer = m_job.buffers[index];
        if (!buffer.symbol.empty())
            refuse(index,
                   fmt::format("it is the variable '{}', and only memory behind a pointer can change", buffer.symbol));
        else if (buffer.structs)
            refuse(index, "it holds structs, and only numbers and vectors can be narrowed");
        else if (sizeOf(buffer.type) <= (isFloat(buffer.type) ? 2U : 1U))
            refuse(index, fmt::format("it is {} already", nameOf(buffer.type)));
        else if (buffer.type != m_group.declared)
            refuse(index, fmt::format("it is {}", nameOf(buffer.type)));
    }

    void addBuffer(BufferIndex index) {
        if (!m_buffers.insert(index).second)
            return;
        checkBuffer(index);
        for (const LaunchStep* launch : m_launches)
            for (std::size_t position = 0; position < launch->arguments.size(); ++position)
                addArgument(index, *launch, position);
        for (const SwapStep* swap : actionsOf<SwapStep>(m_job.steps))
            if (swap->first == index || swap->second == index)
                addBuffer(swap->first == index ? swap->second : swap->first);
        for (const CopyStep* copy : actionsOf<CopyStep>(m_job.steps))
            if (copy->from == index || copy->to == index)
                addBuffer(copy->from == index ? copy->to : copy->from);
    }

    void addArgument(BufferIndex index, const LaunchStep& launch, std::size_t position) {
        const Argument& argument = launch.arguments[position];
        const FunctionId kernel = m_source.kernelFunctionOf(launch.kernel);
        const Location& where = m_source.functions[kernel].where;
        if (std::ranges::count(argument.textures, index, &Argument::Handle::buffer) > 0)
            refuse(index, fmt::format("'{}' reads it through a texture", launch.kernel), where);
        if (std::ranges::count(argument.addresses, index, &Argument::Address::buffer) == 0)
            return;
        if (const auto holder = parameterHolder(kernel, position, *m_source.host))
            return addHolder(*holder, index);
        const Parameter& parameter =
            std::ranges::find(m_source.kernels, launch.kernel, &KernelSignature::name)->parameters[position];
        refuse(index,
               fmt::format("'{}' takes it in '{} {}', which is no pointer to numbers or vectors", launch.kernel,
                           parameter.typeName, parameter.name),
               where);
    }

    void addHolder(HolderId id, BufferIndex buffer) {
        if (!m_group.holders.insert(id).second)
            return;
        const HostHolder& holder = m_source.host->holders[id];
        const bool isInKernel = m_source.functions[*holder.function].kernel.has_value();
        if (holder.obstacle)
            refuse(buffer, holder.obstacle->reason, holder.obstacle->where);
        if (holder.number != m_group.declared)
            refuse(buffer,
                   fmt::format("it is declared {}, and used as {}", nameOf(m_group.declared), nameOf(holder.number)),
                   holder.where);
        if (const auto obstacle =
                isInKernel ? std::nullopt : obstacleToChanging(*holder.function, m_source, Change::Signature))
            refuse(buffer, obstacle->reason, obstacle->where);
        for (const HolderId other : holder.tiedTo)
            addHolder(other, buffer);
        for (const LaunchStep* launch : m_launches)
            if (holder.parameter && m_source.kernelFunctionOf(launch->kernel) == holder.function)
                for (const Argument::Address& address : launch->arguments[*holder.parameter].addresses)
                    addBuffer(address.buffer);
    }

    const Site& m_site;
    const SourceModel& m_source;
    const Job& m_job;
    std::vector<const LaunchStep*> m_launches;
    BufferIndex m_first;
    std::set<BufferIndex> m_buffers;
    BufferGroup m_group;
    std::optional<Obstacle> m_obstacle;
};

} // namespace

tl::expected<BufferGroup, Obstacle> groupOf(const Site& buffer, const Facts& facts) {
    if (!facts.source.host || !facts.job)
        return tl::unexpected(Obstacle{buffer.where, "the kernels' source cannot be rewritten"});
    return GroupFinder(buffer, facts).find();
}

} // namespace leeway
