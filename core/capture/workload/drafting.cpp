#include "core/capture/workload/drafting.h"

#include "core/capture/workload/layouts.h"
#include "core/support/files.h"
#include "core/workload/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace leeway::capture {

namespace {

/// So few values are written in the workload itself.
constexpr std::uint64_t mostListed = 16;

/// The bytes of a buffer of `sizeBytes` that holds this data.
Result<std::string> bytesOfData(const History::Data& data, std::uint64_t sizeBytes, const Recording& recording) {
    std::string bytes(LEEWAY_TRY(recording.bytesOf(data.content)).text());
    bytes.resize(sizeBytes);
    for (const std::uint64_t offset : data.pointers)
        bytes.replace(offset, sizeof(std::uint64_t), sizeof(std::uint64_t), '\0');
    return bytes;
}

/// Nothing for a number that text would not bring back bit for bit.
std::optional<draft::Value> exactValue(ScalarType type, const char* bytes) {
    const auto* start = reinterpret_cast<const std::byte*>(bytes);
    const double number = loadScalar(type, start);
    if (std::isnan(number) || (number == 0 && std::signbit(number)) || (!isFloat(type) && std::abs(number) > 0x1p53))
        return std::nullopt;
    return draft::Value::of(type, start);
}

std::vector<std::uint32_t> kindsOf(const History& history, std::span<const Layout> layouts) {
    std::map<std::tuple<Layout, std::uint64_t, std::string>, std::uint32_t> known;
    std::vector<std::uint32_t> kinds;
    for (BufferId id = 0; id < layouts.size(); ++id) {
        const History::Buffer& buffer = history.buffers[id];
        kinds.push_back(
            known.try_emplace({layouts[id], buffer.allocation.sizeBytes, buffer.symbol}, known.size()).first->second);
    }
    return kinds;
}

/// A buffer that the host sets to its first data again and again is set before its first use too, so that the first
/// pass of that loop is like the others.
void loadBeforeFirstUse(History& history) {
    std::vector<int> reloads(history.buffers.size());
    for (const Action& action : history.actions)
        // Launches do not list the variables that they use, so the first use of one is not known.
        if (action.kind == Action::Kind::Load && history.buffers[action.buffers.front()].symbol.empty() &&
            history.buffers[action.buffers.front()].initial == action.form)
            ++reloads[action.buffers.front()];
    std::vector<Action> actions;
    for (Action& action : history.actions) {
        for (const BufferId id : action.buffers)
            if (std::exchange(reloads[id], 0) > 1)
                actions.push_back({.kind = Action::Kind::Load, .form = *history.buffers[id].initial, .buffers = {id}});
        actions.push_back(std::move(action));
    }
    history.actions = std::move(actions);
}

class Drafter {
public:
    Drafter(History history, const Recording& recording, const SourceModel& model, std::filesystem::path dataFolder)
        : m_history(std::move(history)), m_recording(recording), m_model(model), m_dataFolder(std::move(dataFolder)),
          m_layouts(layoutsOf(m_history, model)) {}

    Result<Drafted> run() {
        loadBeforeFirstUse(m_history);
        const Folded folded = fold(std::move(m_history.actions), kindsOf(m_history, m_layouts));
        for (BufferId id = 0; id < m_layouts.size(); ++id) {
            const History::Buffer& buffer = m_history.buffers[id];
            draft::Buffer drafted = bufferLike(id, buffer.name);
            drafted.symbol = buffer.symbol;
            if (buffer.initial)
                drafted.initialiser = LEEWAY_TRY(initialiserOf(*buffer.initial, id, drafted.name));
            buffers().push_back(std::move(drafted));
        }
        for (const auto& [held, content, wasGotBack, isOutput] : m_history.outcomes) {
            draft::Buffer& buffer = buffers()[folded.finalPlaces[held]];
            buffer.output = isOutput;
            if (!isOutput)
                buffer.outputNote.comment = "The host reads this between launches.";
            m_result.expected.push_back(
                {buffer.name, content, m_history.buffers[held].allocation.sizeBytes, wasGotBack});
        }
        m_result.draft.steps = LEEWAY_TRY(stepsOf(folded.actions));
        return std::move(m_result);
    }

private:
    /// What is left of an action's parts, as its arguments are written.
    struct Cursor {
        std::vector<History::Value>::const_iterator value;
        std::vector<BufferId>::const_iterator buffer;
        std::vector<Affine>::const_iterator number;
    };

    std::vector<draft::Buffer>& buffers() { return m_result.draft.buffers; }

    std::string uniqueName(std::string stem) {
        stem.erase(0, stem.rfind(':') + 1);
        std::erase_if(stem, [](unsigned char c) { return c != '_' && !std::isalnum(c); });
        if (stem.empty())
            stem = "buffer";
        std::string name = stem;
        while (!m_names.insert(name).second)
            name = fmt::format("{}_{}", stem, ++m_suffixes.try_emplace(stem, 1).first->second);
        return name;
    }

    draft::Buffer bufferLike(BufferId id, const std::string& name) {
        const Layout& layout = m_layouts[id];
        return {uniqueName(name), layout.type, layout.structName, {layout.shape.begin(), layout.shape.end()}};
    }

    /// A file is named after the first buffer that needs it.
    Result<draft::Initialiser> initialiserOf(std::uint32_t data, BufferId id, const std::string& name) {
        const Layout& layout = m_layouts[id];
        if (const auto known = m_initialisers.find({data, layout}); known != m_initialisers.end())
            return known->second;
        const std::uint64_t count = elementCount(layout.shape);
        const std::string bytes =
            LEEWAY_TRY(bytesOfData(m_history.data[data], count * layout.elementBytes, m_recording));
        draft::Initialiser& initialiser = m_initialisers[{data, layout}];
        if (bytes.find_first_not_of('\0') == std::string::npos)
            return initialiser;

        const bool isUniform = bytes.ends_with(std::string_view(bytes).substr(0, bytes.size() - layout.elementBytes));
        const std::uint64_t listed = !layout.structName.empty() ? 0 : isUniform ? 1 : count <= mostListed ? count : 0;
        std::vector<draft::Value> values;
        for (std::uint64_t index = 0; index < listed; ++index)
            if (const auto value = exactValue(layout.type, &bytes[index * layout.elementBytes]))
                values.push_back(*value);
        if (listed != 0 && values.size() == listed)
            return initialiser = isUniform ? draft::Initialiser(draft::Fill{values.front()}) : draft::Values{values};

        // NumPy has no bf16, and no structs that a workload reads.
        const bool isRaw = !layout.structName.empty() || layout.type == ScalarType::BF16;
        m_result.files.push_back({m_dataFolder / (name + (isRaw ? ".bin" : ".npy")), m_history.data[data],
                                  isRaw ? ScalarType::U8 : layout.type, isRaw ? Shape{bytes.size()} : layout.shape});
        return initialiser = draft::File{m_result.files.back().path};
    }

    Result<std::vector<draft::Step>> stepsOf(const std::vector<Action>& actions) {
        std::vector<draft::Step> steps;
        steps.reserve(actions.size());
        for (const Action& action : actions)
            steps.push_back(LEEWAY_TRY(stepOf(action)));
        m_result.stepCount += steps.size();
        return steps;
    }

    Result<draft::Step> stepOf(const Action& action) {
        const auto name = [&](std::size_t index) { return buffers()[action.buffers[index]].name; };
        switch (action.kind) {
        case Action::Kind::Copy: return draft::Step{draft::Copy{name(0), name(1)}};
        case Action::Kind::Swap: return draft::Step{draft::Swap{name(0), name(1)}};
        case Action::Kind::Load: return loadOf(action.form, action.buffers.front());
        case Action::Kind::Repeat: return repeatOf(action);
        case Action::Kind::Launch: break;
        }
        return m_history.forms[action.form].kernel ? launchOf(action) : pointerSettingOf(action);
    }

    Result<draft::Step> loadOf(std::uint32_t data, BufferId id) {
        const std::string target = buffers()[id].name;
        const std::pair key(data, m_layouts[id]);
        if (const auto staged = m_staged.find(key); staged != m_staged.end())
            return draft::Step{draft::Copy{staged->second, target}};
        draft::Buffer staged = bufferLike(id, target + "_from_host");
        staged.initialiser = LEEWAY_TRY(initialiserOf(data, id, staged.name));
        if (const auto* fill = std::get_if<draft::Fill>(&staged.initialiser))
            return draft::Step{draft::FillBuffer{target, fill->value}};
        if (std::holds_alternative<draft::Zeros>(staged.initialiser))
            return draft::Step{draft::FillBuffer{target, 0}};
        buffers().push_back(staged);
        return draft::Step{draft::Copy{m_staged[key] = staged.name, target}};
    }

    Result<draft::Step> repeatOf(const Action& action) {
        draft::Repeat repeat{valueOf(action.numbers.front())};
        if (m_indexNames.size() == m_indicesUsed.size())
            m_indexNames.push_back(uniqueName(m_indexNames.empty() ? "pass" : "inner"));
        m_indicesUsed.push_back(false);
        repeat.steps = LEEWAY_TRY(stepsOf(action.body));
        if (m_indicesUsed.back())
            repeat.index = m_indexNames[m_indicesUsed.size() - 1];
        m_indicesUsed.pop_back();
        return draft::Step{std::move(repeat)};
    }

    draft::Value valueOf(const Affine& number, std::int64_t unit = 1) {
        std::string text = number.base == 0 ? "" : std::to_string(number.base / unit);
        bool varies = false;
        for (std::size_t depth = 0; depth < number.slopes.size(); ++depth) {
            const std::int64_t slope = number.slopes[number.slopes.size() - 1 - depth] / unit;
            if (slope == 0)
                continue;
            m_indicesUsed[depth] = varies = true;
            text += text.empty() ? (slope < 0 ? "-" : "") : (slope < 0 ? " - " : " + ");
            text += (std::abs(slope) == 1 ? "" : fmt::format("{} * ", std::abs(slope))) + m_indexNames[depth];
        }
        return varies ? draft::Value(text) : draft::Value(number.base / unit);
    }

    static bool isConstant(const Affine& number, std::int64_t value) {
        return number.base == value && std::ranges::count(number.slopes, 0) == std::ssize(number.slopes);
    }

    std::vector<draft::Value> extentsOf(std::span<const Affine> extents) {
        while (extents.size() > 1 && isConstant(extents.back(), 1))
            extents = extents.first(extents.size() - 1);
        std::vector<draft::Value> values;
        for (const Affine& extent : extents)
            values.push_back(valueOf(extent));
        return values;
    }

    draft::Pointer pointerOf(BufferId id, const Affine& offsetBytes) {
        draft::Pointer pointer{buffers()[id].name};
        if (!isConstant(offsetBytes, 0))
            pointer.offset = valueOf(offsetBytes, static_cast<std::int64_t>(m_layouts[id].elementBytes));
        return pointer;
    }

    draft::Step pointerSettingOf(const Action& action) {
        m_result.setsPointers = true;
        draft::Launch launch{pointerSetter, {1}, {1}};
        launch.arguments = {{pointerOf(action.buffers[0], {})},
                            {valueOf(action.numbers[0])},
                            {pointerOf(action.buffers[1], action.numbers[1])}};
        return {std::move(launch)};
    }

    draft::Step launchOf(const Action& action) {
        const History::Form& form = m_history.forms[action.form];
        const KernelSignature& kernel = m_model.kernels[*form.kernel];
        const std::span numbers(action.numbers);
        draft::Launch launch{kernel.name, extentsOf(numbers.first(3)), extentsOf(numbers.subspan(3, 3))};
        if (!isConstant(numbers[6], 0))
            launch.sharedBytes = valueOf(numbers[6]);
        Cursor cursor{form.values.begin(), action.buffers.begin(), action.numbers.begin() + 7};
        std::vector<std::string> names;
        for (const Parameter& parameter : kernel.parameters) {
            launch.arguments.push_back(argumentOf(parameter, cursor));
            names.push_back(parameter.name);
        }
        const bool isFirst = m_described.insert(*form.kernel).second;
        return {std::move(launch), {isFirst ? fmt::format("{}({})", kernel.name, fmt::join(names, ", ")) : ""}};
    }

    /// It takes the values in the order of `slotsOf`.
    draft::Argument argumentOf(const Parameter& parameter, Cursor& cursor) {
        if (parameter.kind == Parameter::Kind::Struct || parameter.kind == Parameter::Kind::Array) {
            const bool isArray = parameter.kind == Parameter::Kind::Array;
            draft::Members members;
            for (const Parameter& member : parameter.members)
                for (std::uint32_t left = isArray ? parameter.sizeBytes / member.sizeBytes : 1; left > 0; --left)
                    members.items.emplace_back(argumentOf(member, cursor)).field = member.name;
            return {std::move(members)};
        }
        const History::Value& value = *cursor.value++;
        switch (value.kind) {
        case History::Value::Kind::Null: return {draft::Null{}};
        case History::Value::Kind::Texture: return {draft::TextureOf{buffers()[*cursor.buffer++].name, value.texture}};
        case History::Value::Kind::Bytes:
            return {draft::Value::of(*parameter.type, std::as_bytes(std::span(value.bytes)).data())};
        case History::Value::Kind::Pointer: {
            const BufferId id = *cursor.buffer++;
            draft::Pointer pointer = pointerOf(id, *cursor.number++);
            pointer.reinterpret = needsReinterpreting(m_layouts[id], parameter);
            return {std::move(pointer)};
        }
        case History::Value::Kind::Whole: break;
        }
        const Affine& number = *cursor.number++;
        if (parameter.kind == Parameter::Kind::Bool && isConstant(number, number.base))
            return {draft::Value(number.base != 0)};
        return {valueOf(number)};
    }

    History m_history;
    const Recording& m_recording;
    const SourceModel& m_model;
    std::filesystem::path m_dataFolder;
    std::vector<Layout> m_layouts;

    Drafted m_result;
    std::set<std::string> m_names;
    std::map<std::string, int> m_suffixes;
    std::map<std::pair<std::uint32_t, Layout>, draft::Initialiser> m_initialisers;
    std::map<std::pair<std::uint32_t, Layout>, std::string> m_staged; ///< The buffers that hold what the host loads.
    std::set<std::size_t> m_described;
    // Both are by depth, from the outermost repeat in.
    std::vector<std::string> m_indexNames;
    std::vector<bool> m_indicesUsed;
};

} // namespace

Result<Drafted> draftOf(History history, const Recording& recording, const SourceModel& model,
                        const std::filesystem::path& dataFolder) {
    return Drafter(std::move(history), recording, model, dataFolder).run();
}

Result<void> writeDataFiles(const Drafted& drafted, const Recording& recording,
                            const std::filesystem::path& workloadFolder) {
    for (const auto& [path, data, type, shape] : drafted.files) {
        const Blob bytes(LEEWAY_TRY(bytesOfData(data, elementCount(shape) * sizeOf(type), recording)));
        LEEWAY_TRY(path.extension() == ".npy" ? writeNpy(workloadFolder / path, {type, shape, bytes})
                                              : writeFile(workloadFolder / path, bytes.text()));
    }
    return {};
}

} // namespace leeway::capture
