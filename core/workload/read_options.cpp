#include "core/workload/read_options.h"

#include "core/support/suggest.h"
#include "core/support/user_files/advice.h"
#include "core/workload/sections.h"
#include "core/workload/text.h"

#include <fmt/core.h>

namespace leeway {

namespace {

enum class Effect {
    Include,
    Define,
    Undefine,
    Standard,
    CodeFlag,
    CodeSwitch,
    RegisterLimit,
    Compiler,
    Ignored,
    IgnoredValue,
    Card
};

struct Flag {
    std::string_view shortName;
    std::string_view longName;
    Effect effect;

    [[nodiscard]] bool takesValue() const { return effect != Effect::CodeFlag && effect != Effect::Ignored; }
};

constexpr Flag flags[] = {
    {"-I", "--include-path", Effect::Include},
    {"-isystem", "--system-include", Effect::Include},
    {"-D", "--define-macro", Effect::Define},
    {"-U", "--undefine-macro", Effect::Undefine},
    {"-std", "--std", Effect::Standard},
    {"-use_fast_math", "--use_fast_math", Effect::CodeFlag},
    {"-extra-device-vectorization", "--extra-device-vectorization", Effect::CodeFlag},
    {"-restrict", "--restrict", Effect::CodeFlag},
    {"-fmad", "--fmad", Effect::CodeSwitch},
    {"-ftz", "--ftz", Effect::CodeSwitch},
    {"-prec-div", "--prec-div", Effect::CodeSwitch},
    {"-prec-sqrt", "--prec-sqrt", Effect::CodeSwitch},
    {"-maxrregcount", "--maxrregcount", Effect::RegisterLimit},
    {"-compiler", "--compiler", Effect::Compiler},
    {"-O", "--optimize", Effect::IgnoredValue},
    {"-g", "--debug", Effect::Ignored},
    {"-w", "--disable-warnings", Effect::Ignored},
    {"-m64", "--m64", Effect::Ignored},
    {"-lineinfo", "--generate-line-info", Effect::Ignored},
    {"-res-usage", "--resource-usage", Effect::Ignored},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", Effect::Ignored},
    {"-extended-lambda", "--extended-lambda", Effect::Ignored},
    {"-expt-extended-lambda", "--expt-extended-lambda", Effect::Ignored},
    {"-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", Effect::Ignored},
    {"-arch", "--gpu-architecture", Effect::Card},
    {"-code", "--gpu-code", Effect::Card},
    {"-gencode", "--generate-code", Effect::Card},
};

struct FlagUse {
    const Flag* flag = nullptr;
    std::string value;
};

/// A value follows `=` or a space, or a one-letter flag directly.
Result<FlagUse> recognise(std::string_view option, const Location& where) {
    const std::string_view name = option.substr(0, option.find_first_of("= "));
    for (const Flag& flag : flags) {
        if (name == flag.shortName || name == flag.longName)
            return FlagUse{&flag, std::string(text::trimmed(option.substr(std::min(name.size() + 1, option.size()))))};
    }
    std::vector<std::string> known;
    for (const Flag& flag : flags) {
        if (flag.shortName.size() == 2 && flag.takesValue() && option.starts_with(flag.shortName))
            return FlagUse{&flag, std::string(option.substr(2))};
        if (flag.effect != Effect::Card)
            known.emplace_back(option.starts_with("--") ? flag.longName : flag.shortName);
    }
    const std::string advice = adviceOnLookalikes(name);
    return badInput(where, fmt::format("option '{}' is not one that a workload may set", option),
                    advice.empty() ? suggestName(name, known) : advice);
}

Result<void> addMacro(const FlagUse& use, const Location& where, CompileOptions& options) {
    const bool defines = use.flag->effect == Effect::Define;
    LEEWAY_TRY(
        checkIdentifier(defines ? use.value.substr(0, use.value.find_first_of("=(")) : use.value, where, "a macro"));
    options.macros.push_back(std::string(use.flag->shortName) + use.value);
    return {};
}

Result<void> apply(const FlagUse& use, const Location& where, CompileOptions& options) {
    const Flag& flag = *use.flag;
    const std::string& value = use.value;
    const auto takes = [&](std::string_view what) {
        return badInput(where, fmt::format("option '{}' takes {}, not '{}'", flag.shortName, what, value));
    };
    for (const std::string_view another : {" -D", " -U", " -I", " -O", " -std", " --"}) {
        if (value.find(another) != std::string::npos)
            return badInput(where, "one item of 'options' holds several options", "give each its own quotes");
    }
    if (value.find_first_of("\r\n") != std::string::npos)
        return badInput(where, fmt::format("the value of option '{}' holds a line break", flag.shortName));
    if (!flag.takesValue() && !value.empty())
        return takes("no value");

    switch (flag.effect) {
    case Effect::Include: options.includeFolders.emplace_back(value); break;
    case Effect::Define:
    case Effect::Undefine: return addMacro(use, where, options);
    case Effect::Standard:
        if (value != "c++11" && value != "c++14" && value != "c++17" && value != "c++20")
            return takes("c++11, c++14, c++17 or c++20");
        options.standard = value;
        options.standardIsGiven = true;
        break;
    case Effect::Compiler:
        if (value != "nvcc" && value != "auto")
            return takes("nvcc or auto");
        options.alwaysNvcc = value == "nvcc";
        break;
    case Effect::CodeFlag: options.codeFlags.emplace_back(flag.longName); break;
    case Effect::CodeSwitch:
        if (value != "true" && value != "false")
            return takes("true or false");
        options.codeFlags.push_back(fmt::format("{}={}", flag.longName, value));
        break;
    case Effect::RegisterLimit: {
        const WideInteger count = parseNumber(value).value_or(Number{}).exact.value_or(0);
        if (count < 1 || count > 255)
            return takes("a count from 1 to 255");
        options.codeFlags.push_back(fmt::format("{}={}", flag.longName, static_cast<int>(count)));
        break;
    }
    case Effect::IgnoredValue:
        if (value.size() != 1 || !text::isDigit(value.front()))
            return takes("a level from 0 to 3");
        break;
    case Effect::Ignored: break;
    case Effect::Card:
        return badInput(where, fmt::format("option '{}' is not one that a workload may set", flag.shortName),
                        "the card sets the architecture: remove the option, and choose a card with --device");
    }
    return {};
}

} // namespace

Result<void> addOption(std::string_view option, CompileOptions& options) {
    const FlagUse use = LEEWAY_TRY(recognise(option, {}));
    if (use.flag->takesValue() && use.value.empty())
        return badInput({}, fmt::format("option '{}' needs a value", option));
    return apply(use, {}, options);
}

bool awaitsValue(std::string_view word) {
    return std::ranges::any_of(flags, [&](const Flag& flag) {
        return flag.takesValue() && (word == flag.shortName || word == flag.longName);
    });
}

Result<CompileOptions> readOptions(const TomlNode& options) {
    LEEWAY_TRY(options.expect(TomlNode::Kind::List));
    CompileOptions result;
    for (auto item = options.children.begin(); item != options.children.end(); ++item) {
        const Location& where = item->where;
        const std::string option = LEEWAY_TRY(item->asText());
        FlagUse use = LEEWAY_TRY(recognise(text::trimmed(option), where));
        if (use.flag->takesValue() && use.value.empty() && use.flag->effect != Effect::Card) {
            ++item;
            if (item == options.children.end() || item->text.starts_with('-'))
                return badInput(where, fmt::format("option '{}' needs a value", option));
            use.value = LEEWAY_TRY(item->asText());
        }
        LEEWAY_TRY(apply(use, where, result));
    }
    return result;
}

} // namespace leeway
