#include "core/technique/launch/host_plan.h"

#include <algorithm>
#include <set>
#include <utility>

namespace leeway {

namespace {

/// A kernel's parameter, with the host's pointers and the other parameters that launches tie it to.
class Component {
public:
    Component(HolderId parameter, const HolderFormats& changed, const HostCode& host)
        : m_changed(changed), m_host(host), m_format(changed.at(parameter)) {
        addParameter(parameter);
        refuseOtherMemory();
    }

    std::set<HolderId> parameters;
    std::set<HolderId> pointers;
    std::vector<HostPlan::Lent> lent;
    std::optional<Obstacle> obstacle;
    bool isLaunched = false;

private:
    void refuse(const Obstacle& found) {
        if (!obstacle)
            obstacle = found;
    }

    void addArgument(const HostLaunch& launch, const HostLaunch::Argument& argument) {
        if (argument.hasOtherOrigin)
            refuse({launch.where, "the argument comes from a member, a call or an untyped pointer"});
        for (const HolderId id : argument.holders)
            addPointer(id);
    }

    void addParameter(HolderId id) {
        if (!parameters.insert(id).second)
            return;
        const HostHolder& parameter = m_host.holders[id];
        if (m_changed.at(id) != m_format)
            refuse({parameter.where, "one pointer is passed to parameters that are stored differently"});
        for (const HostLaunch& launch : m_host.launches) {
            if (launch.kernel != parameter.function)
                continue;
            isLaunched = true;
            const HostLaunch::Argument& argument = launch.arguments[*parameter.parameter];
            addArgument(launch, argument);
            for (const HolderId pointer : argument.holders)
                addGiver(pointer);
        }
    }

    void addGiver(HolderId id) {
        if (m_givers.insert(id).second)
            for (const HolderId giver : m_host.holders[id].givenBy)
                addGiver(giver);
    }

    /// A helper that allocates or copies for several buffers ties them all, and those that no changed parameter takes
    /// must not be rounded. What a function returned to the launch says nothing about its other calls.
    void refuseOtherMemory() {
        std::set<HolderId> aliases = m_givers;
        const auto passesOn = [&](HolderId id) {
            return aliases.contains(id) && !(m_givers.contains(id) && m_host.holders[id].name.empty());
        };
        for (std::size_t known = 0; std::exchange(known, aliases.size()) != aliases.size();)
            for (const HolderId id : pointers)
                if (std::ranges::any_of(m_host.holders[id].givenBy, passesOn))
                    aliases.insert(id);
        for (const HolderId id : pointers)
            if (const HostHolder& pointer = m_host.holders[id]; !aliases.contains(id) && !pointer.name.empty())
                refuse({pointer.where, "it shares code with '" + pointer.name + "', which would be rounded too"});
    }

    void addPointer(HolderId id) {
        if (!pointers.insert(id).second)
            return;
        const HostHolder& pointer = m_host.holders[id];
        if (pointer.obstacle)
            refuse(*pointer.obstacle);
        for (const HolderId other : pointer.tiedTo)
            addPointer(other);
        for (const HostLaunch& launch : m_host.launches)
            for (std::size_t i = 0; i < launch.arguments.size(); ++i)
                if (std::ranges::count(launch.arguments[i].holders, id) > 0)
                    addUse(launch, i);
    }

    void addUse(const HostLaunch& launch, std::size_t position) {
        const auto parameter = launch.kernel ? parameterHolder(*launch.kernel, position, m_host) : std::nullopt;
        if (parameter && m_changed.contains(*parameter))
            return addParameter(*parameter);
        const HostLaunch::Argument& argument = launch.arguments[position];
        addArgument(launch, argument);
        if (launch.kernel)
            refuse({launch.where, "'" + launch.kernelName + "' also takes it as a buffer that is not stored"});
        else if (!argument.span)
            refuse({launch.where, "it is also given to '" + launch.kernelName + "', in a way that cannot be changed"});
        else if (std::ranges::count(lent, *argument.span, &HostPlan::Lent::argument) == 0)
            lent.push_back({&launch, *argument.span});
    }

    const HolderFormats& m_changed;
    const HostCode& m_host;
    const StoredFormat& m_format;
    std::set<HolderId> m_givers; ///< The pointers whose values may reach one of the parameters.
};

} // namespace

std::optional<HolderId> parameterHolder(FunctionId function, std::size_t position, const HostCode& host) {
    const auto found = std::ranges::find_if(host.holders, [&](const HostHolder& holder) {
        return holder.function == function && holder.parameter == position;
    });
    return found == host.holders.end() ? std::nullopt : std::optional<HolderId>(found - host.holders.begin());
}

HostPlan planHostCode(const HolderFormats& deviceHolders, const SourceModel& source) {
    HostPlan plan;
    std::set<HolderId> done;
    for (const auto& [id, format] : deviceHolders) {
        const HostHolder& holder = source.host->holders[id];
        if (!holder.parameter || !source.functions[*holder.function].kernel || done.contains(id))
            continue;
        const Component component(id, deviceHolders, *source.host);
        done.insert(component.parameters.begin(), component.parameters.end());
        if (component.obstacle || !component.isLaunched) {
            for (const HolderId parameter : component.parameters)
                plan.converted[parameter] = component.obstacle;
            continue;
        }
        for (const HolderId pointer : component.pointers)
            plan.followed.emplace(pointer, format);
        std::ranges::copy(component.lent, std::back_inserter(plan.lent));
    }
    return plan;
}

} // namespace leeway
