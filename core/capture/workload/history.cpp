#include "core/capture/workload/history.h"

#include "core/capture/workload/outcomes.h"
#include "core/capture/workload/scalar_watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace leeway::capture {

namespace {

using Cause = Changed::Cause;
using ValueKind = History::Value::Kind;

/// Shorter data may equal a result by chance.
constexpr std::size_t distinctiveBytes = 64;

std::uint64_t wordAt(std::string_view bytes, std::size_t offset) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + offset, sizeof word);
    return word;
}

/// Whether it is what a memset or a constant would leave, and so tells of no result.
bool isPlain(std::string_view bytes) {
    const std::size_t period = bytes.size() < distinctiveBytes ? 1 : sizeof(std::uint64_t);
    return bytes.substr(period) == bytes.substr(0, bytes.size() - period);
}

template <typename T>
std::uint32_t intern(T item, std::vector<T>& list, std::map<T, std::uint32_t>& index) {
    const auto [entry, isNew] = index.try_emplace(std::move(item), list.size());
    if (isNew)
        list.push_back(entry->first);
    return entry->second;
}

/// Follows the events in order. An allocation becomes a buffer only once a pointer of a kernel's is seen to reach it.
class Chronicler {
public:
    Chronicler(const Recording& recording, const SourceModel& model)
        : m_recording(recording), m_model(model), m_kernels(kernelsIn(recording)), m_symbols(symbolsIn(recording)) {
        for (const KernelSignature& kernel : model.kernels) {
            m_slots.emplace_back();
            for (const Parameter& parameter : kernel.parameters)
                m_slots.back().push_back(slotsOf(parameter));
        }
    }

    Result<History> run(std::uint64_t launchLimit, bool isPart) {
        for (const Event& event : m_recording.events) {
            if (std::holds_alternative<Launched>(event) && m_history.launches == launchLimit)
                break;
            LEEWAY_TRY(std::visit([&](const auto& each) { return follow(each); }, event));
        }
        if (m_history.buffers.empty())
            return badInput({}, "the launches take no buffer and change no variable, so there is nothing to compare");
        warn();
        std::vector<Outcomes::FinalState> states;
        states.reserve(m_states.size());
        for (const State& state : m_states)
            states.push_back({state.content, state.holdsResult(), state.pointers.fillsElement()});
        m_outcomes.finish(m_history, states, isPart || m_hasMissedReadBack);
        return std::move(m_history);
    }

private:
    struct Held {
        Allocated allocation;
        Changed last; ///< What the host last did to it, unless its buffer has that already.
        bool isPending = false;
        std::optional<BufferId> buffer;
    };
    /// A buffer, after the actions so far.
    struct State {
        Content content;
        bool wasWritten = false;
        bool wasLaunchedSinceLoad = false;
        bool wasReadBack = false; ///< With this content.
        PointerLayout pointers;
        std::optional<BufferId> workbench; ///< Where a variable's pointers are set, since kernels may not write it.
        std::uint64_t frozenLoads = 0;
        std::uint64_t firstFrozenLaunch = 0;
        bool isFrozenByKernel = false;

        [[nodiscard]] bool holdsResult() const { return wasWritten && wasLaunchedSinceLoad; }
    };

    template <typename Other>
    static Result<void> follow(const Other&) {
        return {};
    }

    Result<void> follow(const Allocated& allocation) {
        m_held[allocation.id] = {allocation};
        if (allocation.address)
            m_live[allocation.address] = allocation.id;
        return {};
    }

    Result<void> follow(const Freed& freed) {
        Held& held = m_held.at(freed.id);
        m_live.erase(held.allocation.address);
        held.isPending = false;
        if (held.buffer)
            m_freed.push_back(*held.buffer);
        return {};
    }

    Result<void> follow(const Changed& changed) {
        Held& held = m_held.at(changed.id);
        held.last = changed;
        held.isPending = true;
        m_pending.push_back(changed.id);
        return {};
    }

    Result<void> follow(const Copied& copied) {
        Held& from = m_held.at(copied.from);
        Held& to = m_held.at(copied.to);
        if (!from.buffer)
            return follow(Changed{copied.to, from.last.content, Cause::Host, from.last.followsResults});
        LEEWAY_TRY(loadPending());
        to.isPending = false;
        if (!to.buffer)
            addBuffer(to, m_history.buffers[*from.buffer].name + "_copy");
        copy(*from.buffer, *to.buffer);
        return {};
    }

    Result<void> follow(const ReadBack& read) {
        const Held& held = m_held.at(read.id);
        if (!held.buffer || !m_states[*held.buffer].holdsResult())
            return {};
        if (m_states[*held.buffer].content == read.content)
            noteReadBack(*held.buffer);
        else if (!std::exchange(m_hasMissedReadBack, true))
            m_history.warnings.push_back(
                fmt::format("The host changed '{}' before it read it back, so the outputs are what the launches left.",
                            m_history.buffers[*held.buffer].name));
        return {};
    }

    Result<void> follow(const LeftOut& /*kernel*/) {
        if (m_history.launches > 0)
            m_scalars.noteReadBack("a result of a kernel that is left out");
        return {};
    }

    Result<void> follow(const Launched& launch) {
        m_launch = &launch;
        m_nextLaunch = launch.number;
        if (m_history.launches++ == 0)
            m_history.firstLaunch = launch.number;
        const auto& [lowered, grid, block, sharedBytes] = launch.shape;
        const std::size_t kernel = std::ranges::find(m_kernels, lowered) - m_kernels.begin();
        const KernelSignature& signature = m_model.kernels[kernel];
        if (!std::ranges::equal(signature.parameters, launch.arguments, {}, &Parameter::sizeBytes, &std::string::size))
            return badInput(
                {}, fmt::format("the parameters of '{}' differ between the program and the workload", signature.name),
                "a flag that a workload cannot hold, such as -include, may have changed them");
        LEEWAY_TRY(loadPending());

        Action action;
        History::Form form{kernel};
        for (const std::int64_t number : {grid.x, grid.y, grid.z, block.x, block.y, block.z, sharedBytes})
            action.numbers.push_back({number});
        for (std::size_t parameter = 0; parameter < launch.arguments.size(); ++parameter)
            for (const Slot& slot : m_slots[kernel][parameter])
                form.values.push_back(LEEWAY_TRY(decode(kernel, parameter, slot, action)));
        for (const AllocationId id : launch.symbols)
            LEEWAY_TRY(includeSymbol(m_held.at(id)));
        for (const BufferId buffer : action.buffers)
            m_states[buffer].wasLaunchedSinceLoad = true;
        action.form = intern(std::move(form), m_history.forms, m_formIndex);
        m_history.actions.push_back(std::move(action));
        m_lastLaunchEnd = m_history.actions.size();
        ++m_nextLaunch;

        for (const auto& [id, content] : launch.written) {
            const Held& held = m_held.at(id);
            if (!held.buffer)
                return badInput(
                    {},
                    fmt::format("launch {}, of '{}', writes memory through a pointer that cannot be followed",
                                launch.number, signature.name),
                    "it may be held in an integer or behind a void*; pick other kernels or earlier launches");
            State& state = m_states[*held.buffer];
            state.content = content;
            state.wasWritten = state.wasLaunchedSinceLoad = true;
            state.wasReadBack = false;
            if (held.allocation.isSharedWithHost)
                noteReadBack(*held.buffer);
        }
        return {};
    }

    void noteReadBack(BufferId buffer) {
        m_states[buffer].wasReadBack = true;
        m_outcomes.noteReadBack(buffer, m_states[buffer].content, m_history.actions.size());
        m_scalars.noteReadBack(m_history.buffers[buffer].name);
    }

    Result<History::Value> decode(std::size_t kernel, std::size_t parameter, const Slot& slot, Action& action) {
        const Parameter& type = *slot.parameter;
        const std::string bytes = m_launch->arguments[parameter].substr(slot.offsetBytes, type.sizeBytes);
        const std::uint64_t word = bytes.size() == sizeof(std::uint64_t) ? wordAt(bytes, 0) : 0;
        const auto useBy = [&] {
            History::Use use{type, m_launch, kernel, std::nullopt,
                             fmt::format("{} {} {}", kernel, parameter, slot.path)};
            use.pointer.name = slot.name;
            if (&type == &m_model.kernels[kernel].parameters[parameter])
                use.parameter = parameter;
            return use;
        };
        if (type.kind == Parameter::Kind::Pointer) {
            const auto [held, offset] = heldAt(word);
            if (!held)
                return History::Value{ValueKind::Null};
            action.buffers.push_back(LEEWAY_TRY(include(*held, useBy(), offset)));
            action.numbers.push_back({static_cast<std::int64_t>(offset)});
            return History::Value{ValueKind::Pointer};
        }
        const auto texture = std::ranges::find(m_launch->textures, word, &Launched::TextureObject::handle);
        // A card's handles are small numbers, so the type must tell.
        if (texture != m_launch->textures.end() &&
            (word > UINT32_MAX || type.typeName.find("Tex") != std::string::npos)) {
            History::Use use = useBy();
            use.pointer.type = texture->type;
            action.buffers.push_back(LEEWAY_TRY(include(m_held.at(texture->id), std::move(use), 0)));
            m_history.buffers[action.buffers.back()].texture = *texture;
            return History::Value{ValueKind::Texture, {}, texture->texture};
        }
        const double value = type.kind == Parameter::Kind::Bool ? bytes.front() != 0
                                                                : loadScalar(type.type.value_or(ScalarType::U8),
                                                                             std::as_bytes(std::span(bytes)).data());
        m_scalars.note(m_model.kernels[kernel].name, slot.path, value, m_launch->number);
        if (value != std::trunc(value) || std::abs(value) > 0x1p48 || (value == 0 && std::signbit(value)))
            return History::Value{ValueKind::Bytes, bytes};
        action.numbers.push_back({static_cast<std::int64_t>(value)});
        return History::Value{ValueKind::Whole};
    }

    /// The allocation that an address lies in or just past, and its offset there.
    std::pair<Held*, std::uint64_t> heldAt(std::uint64_t address) {
        const auto after = m_live.upper_bound(address);
        if (after == m_live.begin())
            return {};
        Held& held = m_held.at(std::prev(after)->second);
        const std::uint64_t offset = address - held.allocation.address;
        const bool isKnown = held.buffer || !held.last.content.empty();
        return {isKnown && offset <= held.allocation.sizeBytes ? &held : nullptr, offset};
    }

    /// Null unless the workload needs it.
    [[nodiscard]] const Parameter* symbolOf(const Held& held) const {
        const auto found = std::ranges::find(m_symbols, held.allocation.symbol);
        return found == m_symbols.end() ? nullptr : &m_model.symbols[found - m_symbols.begin()];
    }

    Result<void> includeSymbol(Held& held) {
        if (const Parameter* symbol = symbolOf(held)) {
            const BufferId buffer = LEEWAY_TRY(include(held, {.pointer = *symbol, .place = symbol->name}, 0));
            m_states[buffer].wasLaunchedSinceLoad = true;
        }
        return {};
    }

    void addBuffer(Held& held, const std::string& name) {
        const Parameter* symbol = symbolOf(held);
        held.buffer = m_history.buffers.size();
        m_history.buffers.push_back({symbol ? symbol->name : name, held.allocation, symbol ? symbol->name : ""});
        m_states.emplace_back();
    }

    /// A program that allocates anew for each pass of a loop gets the same buffer each time.
    bool reuseBuffer(Held& held, const History::Use& use) {
        const auto found = std::ranges::find_if(m_freed, [&](BufferId freed) {
            const History::Buffer& buffer = m_history.buffers[freed];
            return buffer.allocation.sizeBytes == held.allocation.sizeBytes && !buffer.uses.empty() &&
                   buffer.uses.front().place == use.place;
        });
        if (found == m_freed.end())
            return false;
        held.buffer = *found;
        held.last.cause = Cause::Host;
        m_freed.erase(found);
        return true;
    }

    Result<BufferId> include(Held& held, History::Use use, std::uint64_t offset) {
        const bool isNew = !held.buffer && !reuseBuffer(held, use);
        if (isNew)
            addBuffer(held, use.pointer.name);
        const BufferId id = *held.buffer;
        History::Buffer& buffer = m_history.buffers[id];
        buffer.offsetDivisor = std::gcd(buffer.offsetDivisor, offset);
        if (std::ranges::count(buffer.uses, use.place, &History::Use::place) == 0) {
            if (m_states[id].pointers.members.empty())
                m_states[id].pointers =
                    pointersBehind(use.pointer, use.place == buffer.symbol, m_model.kernels, m_model.symbols);
            buffer.uses.push_back(std::move(use));
        }
        if (held.isPending)
            LEEWAY_TRY(load(held, isNew));
        return id;
    }

    Result<void> loadPending() {
        for (const AllocationId id : std::exchange(m_pending, {}))
            if (Held& held = m_held.at(id); held.isPending && held.buffer)
                LEEWAY_TRY(load(held, false));
        return {};
    }

    void copy(BufferId from, BufferId to) {
        m_history.actions.push_back({.kind = Action::Kind::Copy, .buffers = {from, to}});
        m_states[to].content = m_states[from].content;
        m_states[to].wasWritten = m_states[from].wasWritten;
        m_states[to].wasLaunchedSinceLoad = m_states[from].wasLaunchedSinceLoad;
        m_states[to].wasReadBack = false;
    }

    /// If the host hands back a result as it got it, a variant's own result must take that way too.
    bool passesResultOn(BufferId to, const Content& content) {
        const auto isIt = [&](const State& state) { return state.wasReadBack && state.content == content; };
        if (isIt(m_states[to]))
            return true;
        const auto from = std::ranges::find_if(m_states, isIt);
        if (from != m_states.end())
            copy(from - m_states.begin(), to);
        return from != m_states.end();
    }

    /// Gives a buffer what the host has put in its allocation.
    Result<void> load(Held& held, bool isFirst) {
        held.isPending = false;
        const BufferId id = *held.buffer;
        const auto& [allocation, content, cause, followsResults] = held.last;
        const Blob bytes = LEEWAY_TRY(m_recording.bytesOf(content));
        const bool isData = !isPlain(bytes.text());
        const bool isLong = bytes.size() >= distinctiveBytes;
        State& state = m_states[id];
        if (isData && state.content == content && (cause != Cause::Host || (isLong && !state.wasWritten)))
            return {};
        if (isData && isLong && passesResultOn(id, content))
            return {};

        const bool isMixed = !isFirst && cause != Cause::Host && state.holdsResult() && isData;
        const bool isFresh = m_given.insert(content).second && isData;
        if (((followsResults && isFresh) || isMixed || cause == Cause::OtherKernel) && state.frozenLoads++ == 0)
            state.firstFrozenLaunch = m_nextLaunch;
        state.isFrozenByKernel |= cause == Cause::OtherKernel;
        if (isData && !isFirst)
            m_outcomes.noteNewData();
        state.content = content;
        state.wasLaunchedSinceLoad = state.wasReadBack = false;
        return place(id, content, bytes.text(), isFirst);
    }

    /// Puts data in a buffer, and then the pointers that it holds.
    Result<void> place(BufferId id, const Content& content, std::string_view bytes, bool isFirst) {
        const PointerLayout layout = m_states[id].pointers;
        History::Data data{content};
        std::vector<Action> setters;
        for (std::size_t at = 0; !layout.members.empty() && at + layout.elementBytes <= bytes.size();
             at += layout.elementBytes) {
            for (const auto& [offsetBytes, pointer] : layout.members) {
                data.pointers.push_back(at + offsetBytes);
                const auto [target, offset] = heldAt(wordAt(bytes, at + offsetBytes));
                if (!target)
                    continue;
                if (++m_depth > deepestPointers)
                    return badInput({}, fmt::format("the program's buffers hold a chain of more than {} pointers",
                                                    deepestPointers));
                const History::Use use{.pointer = pointer, .place = m_history.buffers[id].name + '>' + pointer.name};
                setters.push_back(
                    {.form = intern(History::Form{}, m_history.forms, m_formIndex),
                     .buffers = {id, LEEWAY_TRY(include(*target, use, offset))},
                     .numbers = {{static_cast<std::int64_t>(at + offsetBytes)}, {static_cast<std::int64_t>(offset)}}});
                --m_depth;
            }
        }
        const std::uint32_t form = intern(std::move(data), m_history.data, m_dataIndex);
        const BufferId holder = setters.empty() || m_history.buffers[id].symbol.empty() ? id : workbenchOf(id);
        if (isFirst)
            m_history.buffers[holder].initial = form;
        else
            m_history.actions.push_back({.kind = Action::Kind::Load, .form = form, .buffers = {holder}});
        for (Action& setter : setters) {
            setter.buffers.front() = holder;
            m_history.actions.push_back(std::move(setter));
        }
        if (holder != id)
            m_history.actions.push_back({.kind = Action::Kind::Copy, .buffers = {holder, id}});
        return {};
    }

    BufferId workbenchOf(BufferId symbol) {
        if (!m_states[symbol].workbench) {
            m_states[symbol].workbench = m_history.buffers.size();
            m_history.buffers.push_back(
                {m_history.buffers[symbol].name + "_value", m_history.buffers[symbol].allocation});
            m_states.emplace_back();
        }
        return *m_states[symbol].workbench;
    }

    void warn() {
        std::vector<std::string>& warnings = m_history.warnings;
        for (BufferId id = 0; id < m_states.size(); ++id) {
            const State& state = m_states[id];
            const History::Buffer& buffer = m_history.buffers[id];
            if (state.frozenLoads > 0)
                warnings.push_back(fmt::format(
                    "{} '{}' before launch {}{}. Every variant gets the recorded data there, so an error made before "
                    "that does not carry through it.",
                    state.isFrozenByKernel ? "A kernel that is left out changed"
                                           : "The host, perhaps from device results, wrote",
                    buffer.name, state.firstFrozenLaunch,
                    state.frozenLoads > 1 ? fmt::format(" and {} later", state.frozenLoads - 1) : ""));
            const std::size_t times = m_outcomes.timesReadBefore(id, m_lastLaunchEnd);
            if (times > 1 && !buffer.allocation.isSharedWithHost && buffer.allocation.sizeBytes < distinctiveBytes)
                warnings.push_back(fmt::format("The host read '{}' back {} times between launches. If it decides by "
                                               "that when to stop, a variant does not: each makes the same launches.",
                                               buffer.name, times));
        }
        std::ranges::move(m_scalars.warnings(), std::back_inserter(warnings));
    }

    static constexpr int deepestPointers = 500;

    const Recording& m_recording;
    const SourceModel& m_model;
    std::vector<std::string> m_kernels;
    std::vector<std::string> m_symbols;
    std::vector<std::vector<std::vector<Slot>>> m_slots; ///< By kernel and parameter.

    History m_history;
    std::map<History::Form, std::uint32_t> m_formIndex;
    std::map<History::Data, std::uint32_t> m_dataIndex;
    std::map<AllocationId, Held> m_held;
    std::map<std::uint64_t, AllocationId> m_live; ///< By address.
    std::vector<AllocationId> m_pending;
    std::vector<State> m_states;
    std::vector<BufferId> m_freed;
    std::set<Content> m_given;
    const Launched* m_launch = nullptr;
    std::uint64_t m_nextLaunch = 0;
    std::size_t m_lastLaunchEnd = 0; ///< Among the actions.
    int m_depth = 0;
    Outcomes m_outcomes;
    bool m_hasMissedReadBack = false;
    ScalarWatch m_scalars;
};

} // namespace

std::vector<std::string> kernelsIn(const Recording& recording) {
    std::vector<std::string> kernels;
    for (const Event& event : recording.events)
        if (const auto* launch = std::get_if<Launched>(&event);
            launch && std::ranges::count(kernels, launch->shape.kernel) == 0)
            kernels.push_back(launch->shape.kernel);
    return kernels;
}

std::vector<std::string> symbolsIn(const Recording& recording) {
    std::map<AllocationId, std::string> all;
    std::set<AllocationId> changed;
    std::set<AllocationId> launched;
    for (const Event& event : recording.events) {
        if (const auto* allocation = std::get_if<Allocated>(&event); allocation && !allocation->symbol.empty())
            all[allocation->id] = allocation->symbol;
        if (const auto* change = std::get_if<Changed>(&event); change && change->cause != Cause::Initialiser)
            changed.insert(change->id);
        if (const auto* copied = std::get_if<Copied>(&event))
            changed.insert(copied->to);
        if (const auto* launch = std::get_if<Launched>(&event)) {
            launched.insert(launch->symbols.begin(), launch->symbols.end());
            for (const Launched::Written& written : launch->written)
                changed.insert(written.id);
        }
    }
    std::vector<std::string> symbols;
    for (const auto& [id, symbol] : all)
        if (changed.contains(id) && launched.contains(id) && std::ranges::count(symbols, symbol) == 0)
            symbols.push_back(symbol);
    return symbols;
}

Result<History> historyOf(const Recording& recording, const SourceModel& model, std::uint64_t launchLimit,
                          bool isPart) {
    return Chronicler(recording, model).run(launchLimit, isPart);
}

} // namespace leeway::capture
