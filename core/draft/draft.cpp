#include "core/draft/draft.h"

#include "core/draft/toml_text.h"
#include "core/support/overloaded.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

namespace leeway::draft {

namespace {

constexpr std::size_t lineWidth = 110;

std::string realText(std::string digits) {
    return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : std::move(digits);
}

std::string textOf(double number) {
    return std::isnan(number) ? "nan" : realText(fmt::format("{}", number));
}

/// A workload's numbers are read as doubles, and the shortest digits of an f32 may not survive both roundings.
std::string textOf(float number) {
    const std::string digits = fmt::format("{}", number);
    double read = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), read);
    return static_cast<float>(read) == number ? realText(digits) : textOf(static_cast<double>(number));
}

std::string textOf(const Value& value) {
    return std::visit(Overloaded{[](std::int64_t number) { return std::to_string(number); },
                                 [](std::uint64_t number) {
                                     const std::string digits = std::to_string(number);
                                     return number > INT64_MAX ? tomlString(digits) : digits;
                                 },
                                 [](double number) { return textOf(number); },
                                 [](float number) { return textOf(number); },
                                 [](bool truth) { return std::string(truth ? "true" : "false"); },
                                 [](const std::string& expression) { return tomlString(expression); }},
                      value.held);
}

std::string bracketed(const std::vector<std::string>& items) {
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string braced(const std::vector<std::string>& entries) {
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

std::vector<std::string> textsOf(const std::vector<Value>& values) {
    std::vector<std::string> texts;
    texts.reserve(values.size());
    for (const Value& value : values)
        texts.push_back(textOf(value));
    return texts;
}

/// A list on one line if it fits, and else on several.
std::string wrapped(const std::vector<std::string>& items, std::size_t perLine, const std::string& indent) {
    std::string text = bracketed(items);
    if (text.size() + indent.size() <= lineWidth && (perLine == 0 || perLine >= items.size()))
        return text;
    text = "[";
    std::string line;
    for (std::size_t index = 0; index < items.size(); ++index) {
        const bool full = (perLine != 0 && index % perLine == 0) || line.size() + items[index].size() > lineWidth;
        if (full && !line.empty())
            text += std::exchange(line, {});
        line += fmt::format("{} {},", line.empty() ? "\n " + indent : "", items[index]);
    }
    return fmt::format("{}{}\n{}]", text, line, indent);
}

/// As `uniform = [0, 1]`; empty for zeros.
std::string entryOf(const Initialiser& initialiser) {
    return std::visit(
        Overloaded{[](Zeros) { return std::string(); },
                   [](const File& file) { return "file = " + tomlString(file.path); },
                   [](const Values& list) { return "values = " + wrapped(textsOf(list.values), list.perLine, ""); },
                   [](const Fill& fill) { return "fill = " + textOf(fill.value); },
                   [](const Uniform& range) { return "uniform = " + bracketed(textsOf({range.low, range.high})); },
                   [](const Normal& bell) { return "normal = " + bracketed(textsOf({bell.mean, bell.deviation})); },
                   [](const Computed& computed) { return "expr = " + tomlString(computed.expression); }},
        initialiser);
}

std::string textOf(const Pointer& pointer) {
    if (!pointer.offset && !pointer.reinterpret)
        return tomlString(pointer.buffer);
    std::vector<std::string> entries{R"("$buffer" = )" + tomlString(pointer.buffer)};
    if (pointer.offset)
        entries.push_back("offset = " + textOf(*pointer.offset));
    if (pointer.reinterpret)
        entries.emplace_back("reinterpret = true");
    return braced(entries);
}

std::string textOf(const TextureOf& texture) {
    const Texture& settings = texture.settings;
    std::vector<std::string> entries{R"("$texture" = )" + tomlString(texture.buffer)};
    if (settings.channels != 1)
        entries.push_back(fmt::format("channels = {}", settings.channels));
    entries.emplace_back(settings.dimensions == 0 ? R"(memory = "linear")" : R"(memory = "array")");
    if (settings.layered)
        entries.emplace_back("layered = true");
    if (settings.filter != Texture::Filter::Point)
        entries.push_back("filter = " + tomlString(filterNames[static_cast<std::size_t>(settings.filter)]));
    std::vector<std::string> modes;
    for (std::uint32_t axis = 0; axis < std::min(settings.dimensions, 3U); ++axis)
        modes.push_back(tomlString(addressModeNames[static_cast<std::size_t>(settings.addressModes[axis])]));
    if (std::ranges::count(modes, R"("clamp")") != std::ssize(modes))
        entries.push_back("address = " + bracketed(modes));
    if (settings.normalizedCoordinates)
        entries.emplace_back("normalized = true");
    if (settings.readsNormalized)
        entries.emplace_back(R"(read = "normalized_float")");
    return braced(entries);
}

std::string textOf(const Argument& argument);

std::string textOf(const Members& members) {
    const bool named = members.items.empty() || !members.items.front().field.empty();
    std::vector<std::string> texts;
    texts.reserve(members.items.size());
    for (const Argument& item : members.items)
        texts.push_back((named ? tomlKey(item.field) + " = " : "") + textOf(item));
    return named ? braced(texts) : bracketed(texts);
}

std::string textOf(Null) {
    return R"("$null")";
}

std::string textOf(const Argument& argument) {
    return std::visit([](const auto& value) { return textOf(value); }, argument.value);
}

/// An argument's note, with those of its members.
Note noteOf(const Argument& argument) {
    Note note = argument.note;
    const auto* members = std::get_if<Members>(&argument.value);
    if (!members)
        return note;
    for (const Argument& item : members->items) {
        const Note inner = noteOf(item);
        const std::string label = item.field.empty() ? "" : item.field + ": ";
        if (!inner.comment.empty())
            note.comment += (note.comment.empty() ? "" : "\n") + label + inner.comment;
        if (!inner.guess.empty())
            note.guess += (note.guess.empty() ? "" : "; ") + label + inner.guess;
    }
    return note;
}

std::string dottedKey(std::string_view path) {
    const std::size_t dot = path.find('.');
    return dot == std::string_view::npos ? tomlKey(path)
                                         : tomlKey(path.substr(0, dot)) + "." + dottedKey(path.substr(dot + 1));
}

class DraftWriter {
public:
    std::string write(const Draft& draft) {
        comment(draft.heading);
        line("format = 1");
        line("source = " + tomlString(draft.source));
        std::vector<std::string> options(draft.options.size());
        std::ranges::transform(draft.options, options.begin(), tomlString);
        if (!options.empty())
            line("options = " + wrapped(options, 0, ""), draft.optionsNote);
        section("params", draft.params);
        section("defines", draft.defines);
        section("timing", draft.timing);
        for (const Buffer& each : draft.buffers)
            buffer(each);
        steps(draft.steps, "steps");
        return std::move(m_text);
    }

private:
    void comment(std::string_view text) {
        while (!text.empty()) {
            const std::string_view first = text.substr(0, text.find('\n'));
            m_text += fmt::format("{}#{}{}\n", m_indent, first.empty() ? "" : " ", commentText(first));
            text.remove_prefix(std::min(first.size() + 1, text.size()));
        }
    }

    void line(const std::string& text, const Note& note = {}) {
        comment(note.comment);
        m_text += m_indent + text;
        if (!note.guess.empty())
            m_text += fmt::format(" # {}{}", guessMark, commentText(note.guess));
        m_text += '\n';
    }

    void header(const std::string& text, const Note& note = {}) {
        m_text += '\n';
        line(text, note);
    }

    void section(std::string_view name, const std::vector<Named>& entries) {
        if (!entries.empty())
            header(fmt::format("[{}]", name));
        for (const Named& entry : entries)
            line(tomlKey(entry.name) + " = " + textOf(entry.value), entry.note);
    }

    void buffer(const Buffer& buffer) {
        const std::string table = "buffers." + tomlKey(buffer.name);
        header(fmt::format("[{}]", table), buffer.note);
        const bool holdsStructs = !buffer.structName.empty();
        line("type = " + tomlString(holdsStructs ? "struct " + buffer.structName : std::string(nameOf(buffer.type))),
             buffer.typeNote);
        if (!buffer.shape.empty())
            line("shape = " + bracketed(textsOf(buffer.shape)), buffer.shapeNote);
        if (!buffer.symbol.empty())
            line("symbol = " + tomlString(buffer.symbol));
        if (const std::string entry = entryOf(buffer.initialiser); !entry.empty())
            line(entry, buffer.initialiserNote);
        else if (!buffer.initialiserNote.guess.empty() && !holdsStructs)
            line("fill = 0", buffer.initialiserNote);
        else
            comment(buffer.initialiserNote.comment);
        if (buffer.output || !buffer.outputNote.empty())
            line("output = " + textOf(Value(buffer.output)), buffer.outputNote);
        if (!buffer.metric.empty())
            line("metric = " + tomlString(buffer.metric));
        if (buffer.matchNonFinite)
            line(R"(non_finite = "match")");
        if (!buffer.fields.empty())
            header(fmt::format("[{}.fields]", table));
        for (const Field& each : buffer.fields)
            field(each);
    }

    void field(const Field& field) {
        std::vector<std::string> entries;
        if (std::string entry = entryOf(field.initialiser); !entry.empty())
            entries.push_back(std::move(entry));
        if (field.output)
            entries.push_back("output = " + textOf(Value(*field.output)));
        if (!field.metric.empty())
            entries.push_back("metric = " + tomlString(field.metric));
        line(dottedKey(field.path) + " = " + braced(entries), field.note);
    }

    void steps(const std::vector<Step>& steps, const std::string& table) {
        for (const Step& step : steps) {
            header(fmt::format("[[{}]]", table), {.comment = step.note.comment});
            const Note mark{.guess = step.note.guess};
            std::visit([&](const auto& action) { this->step(action, mark); }, step.action);
            if (const auto* repeat = std::get_if<Repeat>(&step.action)) {
                m_indent += "  ";
                this->steps(repeat->steps, table + ".steps");
                m_indent.resize(m_indent.size() - 2);
            }
        }
    }

    void step(const Launch& launch, const Note& mark) {
        line("kernel = " + tomlString(launch.kernel), mark);
        line("grid = " + bracketed(textsOf(launch.grid)), launch.gridNote);
        line("block = " + bracketed(textsOf(launch.block)), launch.blockNote);
        if (launch.sharedBytes)
            line("shared_bytes = " + textOf(*launch.sharedBytes), launch.sharedNote);
        arguments(launch.arguments);
    }

    void arguments(const std::vector<Argument>& arguments) {
        std::vector<std::string> texts;
        texts.reserve(arguments.size());
        for (const Argument& argument : arguments)
            texts.push_back(textOf(argument));
        if (std::ranges::all_of(arguments, [](const Argument& each) { return noteOf(each).empty(); })) {
            line("args = " + wrapped(texts, 0, m_indent));
            return;
        }
        line("args = [");
        m_indent += "  ";
        for (std::size_t index = 0; index < arguments.size(); ++index)
            line(texts[index] + ",", noteOf(arguments[index]));
        m_indent.resize(m_indent.size() - 2);
        line("]");
    }

    void step(const Repeat& repeat, const Note& mark) {
        line("repeat = " + textOf(repeat.count), mark);
        if (!repeat.index.empty())
            line("index = " + tomlString(repeat.index));
    }

    void step(const Swap& swap, const Note& mark) {
        line("swap = " + bracketed({tomlString(swap.first), tomlString(swap.second)}), mark);
    }

    void step(const Copy& copy, const Note& mark) {
        line("copy = " + braced({"from = " + tomlString(copy.from), "to = " + tomlString(copy.to)}), mark);
    }

    void step(const FillBuffer& fill, const Note& mark) {
        line("fill = " + braced({"buffer = " + tomlString(fill.buffer), "value = " + textOf(fill.value)}), mark);
    }

    void step(const Read& read, const Note& mark) {
        std::vector<std::string> entries{"name = " + tomlString(read.name), "buffer = " + tomlString(read.buffer)};
        if (!read.at.empty())
            entries.push_back("at = " + (read.at.size() == 1 ? textOf(read.at.front()) : bracketed(textsOf(read.at))));
        if (!read.field.empty())
            entries.push_back("field = " + tomlString(read.field));
        line("read = " + braced(entries), mark);
    }

    std::string m_text;
    std::string m_indent;
};

template <typename T>
Value valueAt(const std::byte* bytes) {
    T number;
    std::memcpy(&number, bytes, sizeof number);
    return number;
}

} // namespace

Value Value::of(ScalarType type, const std::byte* bytes) {
    if (type == ScalarType::I64)
        return valueAt<std::int64_t>(bytes);
    if (type == ScalarType::U64)
        return valueAt<std::uint64_t>(bytes);
    const double number = loadScalar(type, bytes);
    if (!isFloat(type))
        return static_cast<std::int64_t>(number);
    return type == ScalarType::F64 ? Value(number) : Value(static_cast<float>(number));
}

std::string toToml(const Draft& draft) {
    return DraftWriter().write(draft);
}

} // namespace leeway::draft
