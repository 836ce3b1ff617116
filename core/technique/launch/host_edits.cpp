#include "core/technique/launch/host_edits.h"

#include "core/technique/launch/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace leeway {

namespace {

std::string placeOf(const Location& where) {
    return fmt::format("{}:{}", where.file, where.line);
}

class HostEditor {
public:
    HostEditor(const LaunchChange& change, const SourceModel& source)
        : m_change(change), m_source(source), m_host(*source.host), m_deviceHolders(holdersOf(change)),
          m_plan(planHostCode(m_deviceHolders, source)) {}

    HostEdits edit() {
        retypePointers();
        lendPointers();
        for (const HostKernel& kernel : m_host.kernels)
            changeLaunches(kernel);
        return std::move(m_result);
    }

private:
    void find(std::string finding) {
        if (std::ranges::count(m_result.findings, finding) == 0)
            m_result.findings.push_back(std::move(finding));
    }

    void leaveToUser(std::string finding) {
        find(std::move(finding));
        m_result.isComplete = false;
    }

    void retypePointers() {
        Redeclarations declarations;
        addStoredTypes(m_source, m_plan.followed, declarations, m_result.edits);
        declarations.addEdits(m_source, m_result.edits);
        std::map<StoredType, std::set<std::string>> names;
        for (const auto& [id, format] : m_plan.followed)
            if (const std::string& name = m_host.holders[id].name; !name.empty())
                names[format.type].insert(name);
        for (const auto& [type, list] : names)
            find(fmt::format("The host code now allocates '{}' as {}, and converts where it copies.",
                             fmt::join(list, "', '"), nameOf(type)));
    }

    void lendPointers() {
        for (const auto& [launch, argument] : m_plan.lent) {
            m_result.edits.push_back({argument, Edit::Phase::Structure, "leeway::as_declared(", {}, ").get()"});
            find(fmt::format("{}: '{}' takes a stored buffer in its old type, so that is converted around each launch, "
                             "which is slow. Add the launch to the workload to change the kernel too.",
                             placeOf(launch->where), launch->kernelName));
        }
    }

    /// Whether any of a kernel's arguments stay in their declared type.
    bool explainConversions(const HostKernel& kernel) {
        std::map<std::string, std::vector<std::string>> namesByReason;
        bool converts = false;
        for (const auto& [id, obstacle] : m_plan.converted) {
            if (m_host.holders[id].function != kernel.function)
                continue;
            converts = true;
            if (obstacle)
                namesByReason[fmt::format("{} ({})", obstacle->reason, placeOf(obstacle->where))].push_back(
                    m_host.holders[id].name);
        }
        for (const auto& [reason, names] : namesByReason)
            find(
                fmt::format("The memory that '{}' takes as '{}' keeps its old type, because {}. It is converted around "
                            "each launch, which is slow.",
                            kernel.name, fmt::join(names, "', '"), reason));
        return converts;
    }

    void changeLaunches(const HostKernel& kernel) {
        const Launcher launcher{kernel, m_change.shapeOf(kernel.function), m_deviceHolders, m_plan};
        const bool converts = explainConversions(kernel);
        const bool isRetyped = std::ranges::any_of(m_deviceHolders, [&](const auto& entry) {
            return m_host.holders[entry.first].function == kernel.function;
        });
        if (isRetyped || launcher.shape)
            for (const Location& use : kernel.otherUses)
                leaveToUser(fmt::format("{}: '{}' is named in a way that cannot be followed. If that launches it, "
                                        "change it by hand.",
                                        placeOf(use), kernel.name));
        if (!converts && !launcher.shape)
            return;
        if (launcher.shape && !launcher.shape->caveat.empty())
            find(launcher.shape->caveat);
        if (kernel.obstacle)
            return leaveToUser(fmt::format("{}: '{}' gets no launcher, because {}. Change its launches by hand.",
                                           placeOf(kernel.obstacle->where), kernel.name, kernel.obstacle->reason));
        launcher.addDeclarations(m_source, m_result.edits);
        callLauncher(launcher, converts);
    }

    void callLauncher(const Launcher& launcher, bool converts) {
        const std::string& kernel = launcher.kernel.name;
        const std::string name = launcher.name(m_source);
        bool isLaunched = false;
        for (const HostLaunch& launch : m_host.launches) {
            if (launch.kernel != launcher.kernel.function)
                continue;
            isLaunched = true;
            if (launch.spelling)
                launcher.addCall(launch, m_source, m_result.edits);
            else
                leaveToUser(fmt::format("{}: a macro launches '{}'. Change it by hand to call {}.",
                                        placeOf(launch.where), kernel, name));
        }
        if (isLaunched)
            return find(fmt::format("'{}' is now launched through {}, which any launch in another file must call too.",
                                    kernel, name));
        find(fmt::format("The source does not launch '{0}'. In place of each {0}<<<grid, block>>>(…), call "
                         "{1}(grid, block, 0, 0, …) with the same arguments.{2}",
                         kernel, name,
                         converts ? " It converts the buffers around each launch, which is slow; to convert only once, "
                                    "give their pointers the kernel's new types, and use leeway::cudaMalloc and "
                                    "leeway::cudaMemcpy."
                                  : ""));
    }

    const LaunchChange& m_change;
    const SourceModel& m_source;
    const HostCode& m_host;
    HolderFormats m_deviceHolders;
    HostPlan m_plan;
    HostEdits m_result;
};

} // namespace

HostEdits hostEditsFor(const LaunchChange& change, const SourceModel& source) {
    return change.empty() ? HostEdits() : HostEditor(change, source).edit();
}

} // namespace leeway
