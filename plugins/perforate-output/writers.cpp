#include "plugins/perforate-output/writers.h"

#include "core/source/host_code.h"
#include "core/source/indices.h"
#include "core/technique/buffer_pointers.h"
#include "core/technique/job_steps.h"

#include <fmt/format.h>

#include <algorithm>

namespace leeway::perforating {

namespace {

using Kind = Syntax::Kind;
using Access = Syntax::Access;

constexpr std::uint64_t mostElements = 0x7fffffff;

bool mayWrite(const std::set<PointerId>& pointers, const SourceModel& source) {
    return std::ranges::any_of(pointers, [&](PointerId id) { return source.pointers[id].mayWrite; });
}

/// Follows every use of the pointers to the buffers, to the element that it reads or writes.
class StoreFinder {
public:
    explicit StoreFinder(Writer& writer) : m_writer(writer), m_syntax(writer.syntax()) {}

    void follow(const std::set<PointerId>& pointers) {
        for (const PointerId id : pointers)
            if (const Pointer& pointer = m_writer.source->pointers[id]; pointer.function != m_writer.function())
                throw Obstacle{
                    pointer.where,
                    fmt::format("it is handed to '{}', and only what the kernel's own body stores is followed",
                                m_writer.source->functions[pointer.function].name)};
        for (const Syntax::Name& name : m_syntax.names)
            if (name.instance == m_writer.instance && name.pointer && pointers.contains(*name.pointer))
                for (const NodeId use : name.uses)
                    name.isReference ? followPlace(use) : followAddress(use);
    }

    void finish() {
        std::ranges::sort(m_writer.stores, {}, &Store::statement);
        if (m_writer.stores.empty())
            decline(m_syntax, m_writer.body(), "the kernel stores to it in no way that can be followed");
        for (const auto& [node, index] : m_reads) {
            if (std::ranges::none_of(m_writer.stores, [&](const Store& one) { return one.place.index == index; }))
                decline(m_syntax, node,
                        "the kernel also reads other elements of it, which would not have been filled in yet");
            m_writer.reads.insert(node);
        }
    }

private:
    void followAddress(NodeId id) {
        const NodeId up = *m_syntax[id].parent;
        const Syntax::Node& user = m_syntax[up];
        if (user.kind == Kind::Subscript || (user.kind == Kind::Unary && user.text == "*"))
            return user.type.isArray() ? followAddress(up) : followPlace(up);
        if (user.kind == Kind::Member)
            return addAccess(up, elementBehind(m_syntax, id), m_syntax[id].type.pointeeBytes, "." + user.text);
        if (user.kind == Kind::Call && user.text == "__ldg")
            return void(m_reads.emplace_back(up, indexOf(elementBehind(m_syntax, id), up)));
        if (user.kind == Kind::Call && user.text.starts_with("atomic"))
            decline(m_syntax, up, "many threads add to each element, so no element's work can be left out");
        if (user.kind == Kind::Call)
            decline(m_syntax, up, fmt::format("it is handed to '{}', whose stores cannot be followed", user.text));
        if (user.kind == Kind::Asm || user.kind == Kind::List || user.kind == Kind::Other ||
            (user.kind == Kind::Assign && m_syntax[up + 1].kind != Kind::Name))
            decline(m_syntax, up, "its address goes where it cannot be followed");
        if (user.type.isPointer() && user.kind != Kind::Declare)
            followAddress(up);
    }

    void followPlace(NodeId id) { addAccess(id, elementAt(m_syntax, id), m_syntax[id].type.bytes, {}); }

    void addAccess(NodeId id, const std::optional<Element>& element, std::uint64_t bytes, std::string member) {
        for (; m_syntax[id].access == Access::None && m_syntax[*m_syntax[id].parent].kind == Kind::Member; --id)
            member += "." + m_syntax[id - 1].text;
        const NodeId up = *m_syntax[id].parent;
        const Syntax::Node& user = m_syntax[up];
        if (m_syntax[id].type.isArray())
            decline(m_syntax, id, "its elements hold arrays");
        if (m_syntax[id].access == Access::None ||
            (m_syntax[id].access == Access::Escape && user.kind == Kind::Declare))
            return;
        if (m_syntax[id].access == Access::Escape)
            return followAddress(user.kind == Kind::Unary ? up : id);
        const Polynomial index = indexOf(element, id);
        if (bytes != m_syntax.names[element->base].type.pointeeBytes)
            decline(m_syntax, id, "it is reached through a cast to a type of another size");
        if (m_syntax[id].access == Access::Read)
            return void(m_reads.emplace_back(id, index));
        requireStatement(up);
        m_writer.stores.push_back({up, {element->base, index, std::move(member)}});
    }

    void requireStatement(NodeId store) const {
        const Syntax::Node& holder = m_syntax[*m_syntax[store].parent];
        if (holder.kind != Kind::Block && (holder.kind != Kind::If || holder.children[0] == store) &&
            (holder.kind != Kind::Loop || holder.children[3] != store))
            decline(m_syntax, store, "the store is part of a larger expression; make it a statement of its own");
        if (!m_syntax[store].outer || m_syntax[store].spelling == Syntax::Spelling::Argument)
            decline(m_syntax, store, "a macro stores to it");
        for (auto up = m_syntax[store].parent; up; up = m_syntax[*up].parent)
            if (const Kind kind = m_syntax[*up].kind; kind != Kind::Block && kind != Kind::If && kind != Kind::Loop)
                decline(m_syntax, store, "the store lies in a switch or a lambda");
    }

    /// The loop around a use, if it changes that variable only after the use: the `i` of `while (…) { …; i += n; }`.
    [[nodiscard]] std::optional<NodeId> loopCounting(NameId name, NodeId seen, NodeId use) const {
        for (auto loop = m_syntax[use].parent; loop; loop = m_syntax[*loop].parent) {
            if (m_syntax[*loop].kind != Kind::Loop)
                continue;
            const auto& uses = m_syntax.names[name].uses;
            const auto change = std::ranges::find_if(
                uses, [&](NodeId one) { return m_syntax.holds(*loop, one) && m_syntax[one].access > Access::Read; });
            if (change == uses.end())
                continue;
            const bool isSteady = m_syntax.holds(m_syntax[*loop].children[3], seen) && *change > use &&
                                  m_syntax.names[name].declaration < *loop;
            return isSteady ? loop : std::nullopt;
        }
        return std::nullopt;
    }

    [[nodiscard]] Polynomial indexOf(const std::optional<Element>& element, NodeId at) const {
        if (!element || std::ranges::count(m_writer.parameters(), element->base) == 0)
            decline(m_syntax, at, "the pointer moves in a way that does not show which element this is");
        std::set<Atom> atoms;
        (void)element->index.mentions([&](const Atom& atom) { return atoms.insert(atom), false; });
        Polynomial index = element->index;
        for (const Atom& atom : atoms) {
            std::optional<NodeId> loop = atom.kind == Atom::Kind::Counter ? std::optional(atom.node) : std::nullopt;
            if (atom.kind == Atom::Kind::Unknown) {
                if (atom.name)
                    loop = loopCounting(*atom.name, atom.node, at);
                if (!loop)
                    decline(m_syntax, at,
                            "which element this is depends on data, or on a variable that keeps changing");
                index = index.with(atom, Atom{.kind = Atom::Kind::Counter, .name = atom.name, .node = *loop});
            }
            if (atom.name && !(loop ? isVisible(*atom.name, *loop, at) : m_writer.isSteady(*atom.name)))
                decline(m_syntax, at,
                        fmt::format("its index comes from '{}', which is changed or declared again",
                                    m_syntax.names[*atom.name].text));
        }
        return index;
    }

    [[nodiscard]] bool isVisible(NameId counter, NodeId loop, NodeId at) const {
        return m_syntax.holds(loop, at) && std::ranges::none_of(m_syntax.within(loop), [&](NodeId id) {
                   const Syntax::Node& node = m_syntax[id];
                   return node.kind == Kind::Declare && node.name != counter &&
                          m_syntax.names[*node.name].text == m_syntax.names[counter].text;
               });
    }

    Writer& m_writer;
    const Syntax& m_syntax;
    std::vector<std::pair<NodeId, Polynomial>> m_reads;
};

/// Finds what one kernel's launches do with the buffers.
class WriterFinder {
public:
    WriterFinder(const Facts& facts, std::size_t kernel)
        : m_facts(facts), m_signature(facts.source.kernels[kernel]),
          m_writer{.source = &facts.source, .instance = facts.source.syntax->kernels[kernel]},
          m_function(facts.source.functions[m_writer.function()]) {}

    /// The parameters through which its launches write any of the buffers.
    [[nodiscard]] std::set<std::uint32_t> positionsOf(const std::set<BufferIndex>& buffers) const {
        std::set<std::uint32_t> positions;
        for (const LaunchStep* launch : launchesIn(*m_facts.job))
            for (std::uint32_t i = 0; i < launch->arguments.size(); ++i)
                for (const Argument::Address& address : launch->arguments[i].addresses)
                    if (buffers.contains(address.buffer) && isWrittenThrough(i))
                        positions.insert(i);
        return positions;
    }

    std::optional<Writer> find(const std::set<std::uint32_t>& written) {
        if (written.empty() || launchesIn(*m_facts.job).empty())
            return std::nullopt;
        m_positions = written;
        if (*m_positions.rbegin() >= m_signature.parameters.size())
            refuse("the instances of its template differ in their parameters");
        requireEditable();
        m_writer.position = *m_positions.begin();
        for (const Job* job : {m_facts.job, m_facts.timingJob})
            for (const LaunchStep* launch : job ? launchesIn(*job) : std::vector<const LaunchStep*>())
                addSample(*launch, *job);
        StoreFinder stores(m_writer);
        for (const std::set<std::uint32_t>* positions : {&m_positions, &m_aliases})
            for (const std::uint32_t position : *positions)
                stores.follow(pointersAt(position));
        stores.finish();
        return std::move(m_writer);
    }

private:
    [[nodiscard]] std::vector<const LaunchStep*> launchesIn(const Job& job) const {
        std::vector<const LaunchStep*> launches = actionsOf<LaunchStep>(job.steps);
        std::erase_if(launches, [&](const LaunchStep* launch) { return launch->kernel != m_signature.name; });
        return launches;
    }

    [[nodiscard]] std::set<PointerId> pointersAt(std::uint32_t position) const {
        return pointersFrom(m_signature.name, position, m_facts.source);
    }

    [[noreturn]] void refuse(std::string reason) const { throw Obstacle{m_function.where, std::move(reason)}; }

    [[nodiscard]] bool isWrittenThrough(std::uint32_t position) const {
        if (m_signature.parameters[position].kind != Parameter::Kind::Pointer)
            refuse("it is passed inside a struct, where its stores cannot be followed");
        return mayWrite(pointersAt(position), m_facts.source);
    }

    void requireEditable() const {
        const auto& hosted =
            *std::ranges::find(m_facts.source.host->kernels, m_writer.function(), &HostKernel::function);
        if (const auto& obstacle = m_function.kernel->obstacle ? m_function.kernel->obstacle : hosted.obstacle)
            throw Obstacle(*obstacle);
        for (const Syntax::Instance& instance : m_writer.syntax().instances)
            if (instance.function == m_writer.function() && instance.isOutside)
                refuse("the program has an instance of this template that the workload does not launch");
    }

    void addSample(const LaunchStep& launch, const Job& job) {
        const JobBuffer* first = nullptr;
        for (const std::uint32_t position : m_positions) {
            const std::vector<Argument::Address>& addresses = launch.arguments[position].addresses;
            if (addresses.empty() || addresses[0].element.terms != Expression().terms)
                refuse(fmt::format("a launch passes something other than the start of a buffer as '{}'",
                                   m_signature.parameters[position].name));
            const JobBuffer& buffer = job.buffers[addresses[0].buffer];
            first = first ? first : &buffer;
            if (buffer.shape != first->shape)
                refuse(fmt::format("'{}' and '{}' differ in shape, so one pattern does not fit both", first->name,
                                   buffer.name));
            checkElements(buffer, position);
            m_writer.buffers.insert(buffer.name);
            for (std::uint32_t other = 0; other < launch.arguments.size(); ++other)
                for (const Argument::Address& address : launch.arguments[other].addresses)
                    if (address.buffer == addresses[0].buffer && !m_positions.contains(other))
                        addAlias(other, address);
        }
        if (!m_writer.samples.empty() && first->shape.size() != m_writer.samples[0].buffer->shape.size())
            refuse("the buffers that its launches write differ in their number of axes");
        m_writer.samples.push_back({&launch, &m_signature, first, &job});
    }

    void addAlias(std::uint32_t position, const Argument::Address& address) {
        if (address.element.terms != Expression().terms)
            refuse("the kernel also reads other elements of it, which would not have been filled in yet");
        m_aliases.insert(position);
    }

    void checkElements(const JobBuffer& buffer, std::uint32_t position) {
        const Syntax::Type& type = m_writer.syntax().names[m_writer.parameters()[position]].type;
        const std::uint64_t lanes = type.pointeeBytes / sizeOf(buffer.type);
        if (lanes == 0 || buffer.shape.back() % lanes != 0 || (!m_writer.buffers.empty() && lanes != m_writer.lanes))
            refuse(fmt::format("the last axis of '{}' is no whole number of the kernel's elements", buffer.name));
        if (elementCount(buffer.shape) / lanes > mostElements)
            refuse(fmt::format("'{}' has more than {} elements", buffer.name, mostElements));
        m_writer.lanes = lanes;
    }

    const Facts& m_facts;
    const KernelSignature& m_signature;
    Writer m_writer;
    const Function& m_function;
    std::set<std::uint32_t> m_positions;
    std::set<std::uint32_t> m_aliases; ///< Parameters through which a launch reads a buffer that it also writes.
};

} // namespace

void decline(const Syntax& syntax, NodeId at, std::string reason) {
    throw Obstacle{syntax[at].where, std::move(reason)};
}

bool Writer::isSteady(NameId parameter) const {
    const Syntax& tree = syntax();
    const Syntax::Name& own = tree.names[parameter];
    const auto changes = [&](NodeId place) {
        while (tree[place].access == Access::None && !tree[place].type.isPointer() &&
               tree[place - 1].kind == Kind::Member)
            --place;
        return tree[place].access > Access::Read;
    };
    return !own.text.empty() && std::ranges::none_of(own.uses, changes) &&
           std::ranges::none_of(tree.names, [&](const Syntax::Name& other) {
               return &other != &own && other.instance == instance && other.text == own.text;
           });
}

std::vector<Writer> writersOf(std::span<const std::string> buffers, const Facts& facts) {
    std::set<BufferIndex> group;
    for (const std::string& name : buffers)
        group.merge(swappingWith(
            std::ranges::find(facts.job->buffers, name, &JobBuffer::name) - facts.job->buffers.begin(), *facts.job));
    // The instances of a template share their text, so each is perforated if one is.
    const auto functionOf = [&](std::size_t kernel) {
        return facts.source.syntax->instances[facts.source.syntax->kernels[kernel]].function;
    };
    std::map<FunctionId, std::set<std::uint32_t>> positions;
    for (std::size_t kernel = 0; kernel < facts.source.kernels.size(); ++kernel)
        positions[functionOf(kernel)].merge(WriterFinder(facts, kernel).positionsOf(group));
    std::vector<Writer> writers;
    for (std::size_t kernel = 0; kernel < facts.source.kernels.size(); ++kernel)
        if (std::optional<Writer> writer = WriterFinder(facts, kernel).find(positions[functionOf(kernel)]))
            writers.push_back(std::move(*writer));
    return writers;
}

} // namespace leeway::perforating
