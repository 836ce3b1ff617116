#include "core/workload/search/read_search.h"

#include "core/workload/compile_commands.h"
#include "core/workload/random_data.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace leeway {

namespace {

const SearchSections& sectionsOf(const Workload& workload) {
    return *workload.document->search;
}

bool isMacro(const TunedValue& value, const Workload& workload) {
    return std::ranges::find(sectionsOf(workload).tunables, value.name, &Tunable::name)->isMacro;
}

/// Gives the workload a document of its own.
WorkloadDocument& editable(Workload& workload) {
    const auto copy = std::make_shared<WorkloadDocument>(*workload.document);
    workload.document = copy;
    return *copy;
}

Result<Workload> withSettings(const Workload& workload, std::span<const std::string> more) {
    std::vector<std::string> settings = sectionsOf(workload).settings;
    settings.insert(settings.end(), more.begin(), more.end());
    if (more.empty())
        return workload;
    Workload other = LEEWAY_TRY(parseWorkload(sectionsOf(workload).text, workload.path, settings));
    editable(other).dataCopies = workload.document->dataCopies;
    return other;
}

/// Says whether the buffer has any random data.
bool drawAnew(BufferSpec& buffer, int round) {
    auto* random = std::get_if<RandomData>(&buffer.initialiser);
    if (random) {
        // Buffers that were given one seed keep one.
        const std::string old =
            random->seed.exact ? toString(Number::integer(*random->seed.exact)) : random->seed.expression.text;
        random->seed = Formula::literal(Number::integer(defaultSeed(fmt::format("{} {}", old, round))), buffer.where);
    }
    bool hasAny = random != nullptr;
    for (BufferSpec& field : buffer.fields)
        hasAny |= drawAnew(field, round);
    return hasAny;
}

/// Replaces the value of the key at `where`, if that is a number or a text on the key's line.
bool replaceValue(std::string& text, const Location& where, const std::string& value) {
    std::size_t at = 0;
    for (int line = 1; line < where.line; ++line)
        at = text.find('\n', at) + 1;
    const std::size_t equals = text.find('=', at + where.column - 1);
    const std::size_t begin = equals == std::string::npos ? equals : text.find_first_not_of(" \t", equals + 1);
    if (begin == std::string::npos)
        return false;
    const bool isQuoted = text[begin] == '"' || text[begin] == '\'';
    const std::size_t end = isQuoted ? text.find(text[begin], begin + 1) + 1 : text.find_first_of(" \t\r\n,}#", begin);
    text.replace(begin, end - begin, value);
    return true;
}

} // namespace

std::span<const Tunable> tunablesOf(const Workload& workload) {
    return sectionsOf(workload).tunables;
}

Result<std::string> checkTunedValue(const Tunable& tunable, std::string_view value) {
    if (!tunable.isMacro) {
        const std::optional<Number> number = parseNumber(value);
        if (!number || !std::isfinite(number->real))
            return badInput({}, fmt::format("the param '{}' takes a number, not '{}'", tunable.name, value));
        return toString(*number);
    }
    const auto isPlain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-'; };
    if (value.empty() || !std::ranges::all_of(value, isPlain))
        return badInput({}, fmt::format("the macro '{}' takes one name or number, not '{}'", tunable.name, value));
    return std::string(value);
}

Result<Workload> withTunedValues(const Workload& workload, std::span<const TunedValue> values) {
    std::vector<std::string> settings;
    for (const TunedValue& value : values)
        if (!isMacro(value, workload))
            settings.push_back(value.name + "=" + value.value);
    Workload tuned = LEEWAY_TRY(withSettings(workload, settings));
    for (const Formula& condition : sectionsOf(tuned).conditions)
        if (constantOf(condition, tuned.document->params.quality)->real == 0)
            return badInput(condition.where(),
                            fmt::format("the tuned values break the condition '{}'", condition.expression.text));
    for (const TunedValue& value : values) {
        if (!isMacro(value, workload))
            continue;
        std::vector<std::string>& macros = editable(tuned).options.macros;
        std::erase_if(macros, [&](const std::string& option) { return macroNameOf(option) == value.name; });
        macros.push_back(fmt::format("-D{}={}", value.name, value.value));
    }
    return tuned;
}

std::optional<WorkloadEdit> editForTunedValues(const Workload& workload, std::span<const TunedValue> values) {
    WorkloadEdit edit{sectionsOf(workload).text, sectionsOf(workload).text};
    for (const TunedValue& value : values) {
        if (isMacro(value, workload))
            continue;
        const Result<TomlNode> root = parseToml(edit.after, {});
        if (!root || !replaceValue(edit.after, root->find("params")->find(value.name)->where, value.value))
            return std::nullopt;
        const Result<Workload> edited = parseWorkload(edit.after, workload.path);
        if (!edited || paramsOf(*edited, Size::Quality).at(value.name) != parseNumber(value.value)->real)
            return std::nullopt;
    }
    return edit;
}

Result<std::vector<UnseenInput>> unseenInputsOf(const Workload& workload, int seeds) {
    std::vector<UnseenInput> inputs;
    for (const UnseenSpec& spec : sectionsOf(workload).unseen) {
        Workload other = LEEWAY_TRY(withSettings(workload, spec.settings));
        WorkloadDocument& document = editable(other);
        document.options = workload.document->options;
        for (const BufferSpec& buffer : spec.buffers)
            *std::ranges::find(document.buffers, buffer.name, &BufferSpec::name) = buffer;
        if (LEEWAY_TRY(compileOptionsOf(other, Size::Quality)) != LEEWAY_TRY(compileOptionsOf(workload, Size::Quality)))
            return badInput(spec.where, "this unseen input changes a macro of [defines], and so the code",
                            "an input is for the very code that the search compiled; leave that param as it is");
        inputs.push_back({spec.name, std::move(other)});
    }
    for (int round = 1; round <= seeds; ++round) {
        Workload other = workload;
        bool isRandom = false;
        for (BufferSpec& buffer : editable(other).buffers)
            isRandom |= drawAnew(buffer, round);
        if (isRandom)
            inputs.push_back({fmt::format("seed {}", round), std::move(other)});
    }
    for (UnseenInput& input : inputs)
        input.workload.hasTiming = false;
    return inputs;
}

} // namespace leeway
