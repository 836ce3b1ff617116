#include "core/technique/buffer_loads.h"

#include "core/technique/buffer_facts.h"
#include "core/technique/buffer_pointers.h"
#include "core/technique/clones.h"
#include "core/technique/job_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

namespace leeway {

namespace {

using Kind = Syntax::Kind;

constexpr DeviceHeader loadsHeader{
    "leeway_loads.cuh",
#include "leeway_loads.cuh.inc"
};

/// The pointers that a place or an address is made from. One that is absent stands for anything else.
void addRoots(NodeId id, const Syntax& syntax, std::vector<std::optional<PointerId>>& roots) {
    const Syntax::Node& node = syntax[id];
    const auto isAddress = [&](NodeId child) { return syntax[child].type.pointeeBytes > 0; };
    switch (node.kind) {
    case Kind::Name: return roots.push_back(syntax.names[*node.name].pointer);
    case Kind::Member: return node.type.isPointer() ? roots.push_back(std::nullopt) : addRoots(id + 1, syntax, roots);
    case Kind::Subscript:
    case Kind::Unary:
    case Kind::Cast:
    case Kind::Assign: return addRoots(id + 1, syntax, roots);
    case Kind::Binary: return addRoots(node.children[isAddress(id + 1) ? 0 : 1], syntax, roots);
    case Kind::Conditional: return addRoots(node.children[1], syntax, roots), addRoots(node.children[2], syntax, roots);
    default: return roots.push_back(std::nullopt);
    }
}

class LoadFinder {
public:
    LoadFinder(const Site& site, const Facts& facts)
        : m_site(site), m_facts(facts), m_source(facts.source), m_syntax(*facts.source.syntax), m_job(*facts.job) {}

    tl::expected<BufferLoads, Obstacle> find() {
        m_found.buffer = m_job.indexOf(m_site.id);
        findGroup();
        for (const BufferIndex member : m_found.group)
            if (const auto steers = m_facts.buffers->steers.find(m_job.buffers[member].name);
                steers != m_facts.buffers->steers.end())
                return tl::unexpected(Obstacle{steers->second, "its values decide an index, a loop or a barrier"});
        findMixed();
        for (NodeId id = 0; id < m_syntax.nodes.size(); ++id)
            if (!m_syntax.instances[m_syntax[id].instance].isOutside)
                addIfRead(id);
        if (!m_found.loads.empty())
            return std::move(m_found);
        return tl::unexpected(
            m_found.exact.empty()
                ? Obstacle{m_site.where, "no kernel has a plain read of it through a pointer parameter"}
                : m_found.exact.front());
    }

private:
    /// Buffers that swap have the same pointers, and so has one that takes another's place in some launch.
    void findGroup() {
        std::vector<BufferIndex> open{m_found.buffer};
        m_found.group = {m_found.buffer};
        while (!open.empty()) {
            const std::string& name = m_job.buffers[open.back()].name;
            open.pop_back();
            for (const BufferPointers& reach : pointersTo(name, m_facts))
                for (const BufferIndex other : addReader(reach))
                    if (m_found.group.insert(other).second)
                        open.push_back(other);
        }
    }

    /// Gives the buffers that the same parameter is given.
    std::vector<BufferIndex> addReader(const BufferPointers& reach) {
        const InstanceId instance = m_syntax.kernels[m_source.kernelIndexOf(reach.kernel)];
        const FunctionId kernel = m_syntax.instances[instance].function;
        const auto isParameter = [&](PointerId id) {
            return m_source.pointers[id].function == kernel && m_source.pointers[id].parameter == reach.parameter;
        };
        if (std::ranges::none_of(reach.pointers, isParameter) || std::ranges::all_of(reach.pointers, [&](PointerId id) {
                return m_source.pointers[id].loads.empty() && m_source.pointers[id].loadCalls.empty();
            }))
            return {};
        const Function& function = m_source.functions[kernel];
        const auto known = std::ranges::find(m_found.readers, kernel, &BufferLoads::Reader::kernel);
        if (known != m_found.readers.end() && known->parameter == reach.parameter)
            return {};
        if (reach.mayBeWritten || function.kernel->obstacle || known != m_found.readers.end()) {
            const std::string why = reach.mayBeWritten
                                        ? fmt::format("may also write it where it is the parameter '{}'",
                                                      pointerOf({kernel, instance, reach.parameter}, m_syntax))
                                        : "takes it in two parameters";
            leaveExact(function.kernel->obstacle.value_or(
                Obstacle{function.where, fmt::format("'{}' {}", function.name, why)}));
            return {};
        }
        m_pointers.insert(reach.pointers.begin(), reach.pointers.end());
        BufferLoads::Reader& reader =
            m_found.readers.emplace_back(BufferLoads::Reader{kernel, instance, reach.parameter});
        std::vector<BufferIndex> given;
        for (const LaunchStep* launch : actionsOf<LaunchStep>(m_job.steps)) {
            if (!function.isKernelNamed(launch->kernel))
                continue;
            reader.launches.push_back(launch);
            for (const Argument::Address& address : launch->arguments[reach.parameter].addresses)
                given.push_back(address.buffer);
        }
        return given;
    }

    void leaveExact(const Obstacle& obstacle) {
        if (std::ranges::none_of(m_found.exact, [&](const Obstacle& other) {
                return other.where.line == obstacle.where.line && other.reason == obstacle.reason;
            }))
            m_found.exact.push_back(obstacle);
    }

    void findMixed() {
        std::vector<std::pair<NameId, NodeId>> assignments;
        for (const Syntax::Node& node : m_syntax.nodes) {
            if (m_syntax.instances[node.instance].isOutside || node.children.empty())
                continue;
            if (node.kind == Kind::Declare && node.name)
                assignments.emplace_back(*node.name, node.children.front());
            if (const auto name = m_syntax[node.children.front()].name;
                node.kind == Kind::Assign && node.text == "=" && name)
                assignments.emplace_back(*name, node.children.back());
            if (!node.callee)
                continue;
            const Syntax::Instance& helper = m_syntax.instances[*node.callee];
            for (std::size_t at = 0, skipped = helper.isMethod ? 1 : 0;
                 at < helper.parameters.size() && at + skipped < node.children.size(); ++at)
                assignments.emplace_back(helper.parameters[at], node.children[at + skipped]);
        }
        for (bool grew = true; std::exchange(grew, false);) {
            for (const auto& [name, value] : assignments) {
                const std::optional<PointerId> to = m_syntax.names[name].pointer;
                std::vector<std::optional<PointerId>> roots;
                if (to && m_pointers.contains(*to))
                    addRoots(value, m_syntax, roots);
                for (const std::optional<PointerId> root : roots)
                    if (!root || !m_pointers.contains(*root) || m_mixed.contains(*root))
                        grew |= m_mixed.insert(*to).second;
            }
        }
    }

    void addIfRead(NodeId id) {
        const Syntax::Node& node = m_syntax[id];
        const bool isCall = node.kind == Kind::Call && node.isLibrary && node.text.starts_with("__ld");
        if (!isCall && (node.access != Syntax::Access::Read || node.type.pointeeBytes > 0))
            return;
        std::vector<std::optional<PointerId>> roots;
        addRoots(isCall ? id + 1 : id, m_syntax, roots);
        const auto root =
            std::ranges::find_if(roots, [&](const auto& one) { return one && m_pointers.contains(*one); });
        if (root == roots.end())
            return;
        const Pointer& pointer = m_source.pointers[**root];
        const std::optional<Span> span = isCall ? node.token : node.span;
        const std::optional<Span> body = m_syntax[m_syntax.instances[node.instance].body].span;
        const std::vector<Span>& plain = isCall ? pointer.loadCalls : pointer.loads;
        const auto found = std::ranges::find_if(
            plain, [&](Span one) { return span && (one == *span || (node.outer == one && !isCall)); });
        const bool isNumber =
            node.type.isPlain(Syntax::Type::Kind::Number) || node.type.isPlain(Syntax::Type::Kind::Vector);
        if (const auto obstacle = obstacleToChanging(pointer.function, m_source))
            return leaveExact(*obstacle);
        if (found == plain.end() || !body || !body->contains(*found))
            return leaveExact(
                {node.where,
                 "the read is volatile, has a cache hint, goes through a reference, or lies in a macro's body"});
        if (!isNumber || node.type.scalar != m_job.buffers[m_found.buffer].type)
            return leaveExact({node.where, "it is read as another type"});
        if (std::ranges::count(m_found.loads, *found, &BufferLoads::Load::span) == 0)
            m_found.loads.push_back({pointer.function, id, *found, isCall,
                                     m_syntax.enclosing(id, Kind::Lambda).has_value(),
                                     roots.size() > 1 || m_mixed.contains(**root)});
    }

    const Site& m_site;
    const Facts& m_facts;
    const SourceModel& m_source;
    const Syntax& m_syntax;
    const Job& m_job;
    BufferLoads m_found;
    std::set<PointerId> m_pointers;
    std::set<PointerId> m_mixed;
};

} // namespace

tl::expected<BufferLoads, Obstacle> loadsOf(const Site& buffer, const Facts& facts) {
    if (!facts.source.syntax || !facts.job || !facts.buffers)
        return tl::unexpected(Obstacle{buffer.where, "the kernels cannot be rewritten"});
    return LoadFinder(buffer, facts).find();
}

ViewedLoads::ViewedLoads(const Facts& facts, const BufferLoads& loads, std::string type)
    : m_facts(facts), m_loads(loads), m_type(std::move(type)) {
    std::string name = facts.job->buffers[loads.buffer].name;
    std::ranges::replace_if(name, [](unsigned char c) { return !std::isalnum(c); }, '_');
    m_name = freshName(facts.source, "approx_" + name);
}

bool ViewedLoads::isRemote(const BufferLoads::Load& load) const {
    return load.isInLambda || !m_facts.source.functions[load.function].kernel;
}

std::string ViewedLoads::viewAt(const BufferLoads::Load& load) const {
    return isRemote(load) ? fmt::format("(leeway::published<{}, {}>())", m_loads.buffer, m_type) : m_name;
}

void ViewedLoads::declare(std::span<const std::string> initialisers, Form& form) const {
    const SourceModel& source = m_facts.source;
    if (std::ranges::count(form.headers, loadsHeader) == 0)
        form.headers.insert(form.headers.begin(), loadsHeader);
    for (FunctionId id = 0; id < source.functions.size(); ++id) {
        if (!source.functions[id].kernel)
            continue;
        const std::vector<FunctionId> reached = functionsReachedFrom(id, source);
        const bool publishes = std::ranges::any_of(m_loads.loads, [&](const BufferLoads::Load& load) {
            return isRemote(load) && std::ranges::count(reached, load.function) > 0;
        });
        const auto reader = std::ranges::find(m_loads.readers, id, &BufferLoads::Reader::kernel);
        const bool reads = reader != m_loads.readers.end();
        const Span body = source.functions[id].kernel->body;
        // A kernel that only shares a helper tells it that there is no buffer.
        if (publishes || std::ranges::count(m_loads.loads, id, &BufferLoads::Load::function) > 0)
            form.rewrites.emplace_back(
                BeginBlock{id, body,
                           fmt::format("const {} {}{{{}}};", m_type, m_name,
                                       reads ? initialisers[reader - m_loads.readers.begin()] : "")});
        if (publishes)
            form.rewrites.emplace_back(
                BeginBlock{id, body, fmt::format("leeway::publish<{}>({});", m_loads.buffer, m_name)});
    }
    for (const BufferLoads::Load& load : m_loads.loads)
        form.rewrites.emplace_back(ClaimLoad{load.span, (*source.syntax)[load.node].where});

    const auto nameOf = [&](BufferIndex index) { return m_facts.job->buffers[index].name; };
    for (const Obstacle& obstacle : m_loads.exact)
        form.remarks.push_back(fmt::format("{}:{}: '{}' is read exactly here, because {}.", obstacle.where.file,
                                           obstacle.where.line, nameOf(m_loads.buffer), obstacle.reason));
    for (const BufferIndex other : m_loads.group)
        if (other != m_loads.buffer)
            form.remarks.push_back(fmt::format("'{}' is read like '{}' wherever it takes that buffer's place.",
                                               nameOf(other), nameOf(m_loads.buffer)));
}

void ViewedLoads::begin(const BufferLoads::Load& in, std::string statement, Form& form) const {
    const Syntax& syntax = *m_facts.source.syntax;
    const auto& kernel = m_facts.source.functions[in.function].kernel;
    const Span body = kernel ? kernel->body : *syntax[syntax.instances[syntax[in.node].instance].body].span;
    form.rewrites.emplace_back(BeginBlock{in.function, body, std::move(statement)});
}

void ViewedLoads::redirect(const BufferLoads::Load& load, const std::string& view, Form& form) const {
    if (load.isCall)
        form.rewrites.emplace_back(ReplaceName{load.function, load.span, view + ".at"});
    else
        form.rewrites.emplace_back(WrapExpression{load.function, load.span, view + "(", ")"});
}

const std::string& pointerOf(const BufferLoads::Reader& reader, const Syntax& syntax) {
    return syntax.names[syntax.instances[reader.instance].parameters[reader.parameter]].text;
}

} // namespace leeway
