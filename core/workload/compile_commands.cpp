#include "core/workload/compile_commands.h"

#include "core/support/files.h"
#include "core/workload/read_options.h"
#include "core/workload/text.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

namespace leeway {

namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

constexpr std::uintmax_t maxDatabaseBytes = 256U << 20;
constexpr std::uintmax_t maxOptionsFileBytes = 1U << 20;
constexpr int mostOptionsFiles = 32;
constexpr std::string_view fromMark = "# from ";
constexpr std::string_view leftOutMark = "# left out: ";

bool isAmong(std::string_view word, std::initializer_list<std::string_view> list) {
    return std::ranges::find(list, word) != list.end();
}

/// Splits at blanks, minding quotes and backslashes as a shell does. Nothing is expanded.
Words splitCommand(std::string_view command) {
    Words words;
    bool inWord = false;
    char quote = 0;
    for (std::size_t i = 0; i < command.size(); ++i) {
        const char c = command[i];
        if (!quote && text::trimmed({&c, 1}).empty()) {
            inWord = false;
            continue;
        }
        if (!std::exchange(inWord, true))
            words.emplace_back();
        const char next = i + 1 < command.size() ? command[i + 1] : '\0';
        if (c == '\\' && next && (!quote || (quote == '"' && (next == '"' || next == '\\' || next == '$'))))
            words.back() += command[++i];
        else if (c == quote)
            quote = 0;
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        else
            words.back() += c;
    }
    return words;
}

/// nvcc takes a list for some flags. A comma after a backslash, or inside quotes, is part of a value.
Words splitList(std::string_view list) {
    Words values(1);
    bool isQuoted = false;
    for (std::size_t i = 0; i < list.size(); ++i) {
        isQuoted ^= list[i] == '"';
        if (list.substr(i, 2) == "\\,")
            values.back() += list[++i];
        else if (list[i] == ',' && !isQuoted)
            values.emplace_back();
        else
            values.back() += list[i];
    }
    return values;
}

struct Option {
    std::string flag;
    std::string value;
};

/// Turns a compiler's command line into the lines of the project's options.
class CommandReader {
public:
    CommandReader(fs::path directory, fs::path folder)
        : m_directory(std::move(directory)), m_folder(std::move(folder)) {}

    Result<std::string> read(const Words& command) {
        // The compiler may follow a launcher such as ccache.
        for (auto word = command.begin(); word != command.end() && !word->starts_with('-'); ++word)
            m_isNvcc |= fs::path(*word).filename().native().starts_with("nvcc");
        LEEWAY_TRY(readWords(command));
        return m_lines;
    }

private:
    Result<void> readWords(const Words& words) {
        for (std::size_t i = 0; i < words.size(); ++i) {
            if (!words[i].starts_with('-') && !words[i].starts_with('@'))
                continue;
            Option option = split(words[i]);
            if (option.value.empty() && takesNextWord(option.flag) && i + 1 < words.size())
                option.value = words[++i];
            LEEWAY_TRY(add(option));
        }
        return {};
    }

    static Option split(const std::string& word) {
        for (const std::string_view flag : {"@", "-I", "-D", "-U", "-isystem", "-iquote"})
            if (word.starts_with(flag))
                return {std::string(flag), word.substr(flag.size() + (word[flag.size()] == '='))};
        const std::size_t equals = word.find('=');
        return {word.substr(0, equals), equals == std::string::npos ? "" : word.substr(equals + 1)};
    }

    static bool takesNextWord(const std::string& flag) {
        return awaitsValue(flag) || flag.starts_with("-X") || (flag.starts_with("--") && flag.ends_with("-options")) ||
               isAmong(flag, {"-iquote", "-optf", "--options-file", "-include", "--pre-include", "-rdc", "-o", "-x"});
    }

    Result<void> add(const Option& option) {
        const auto& [flag, value] = option;
        const Words values = m_isNvcc ? splitList(value) : Words{value};
        if (isAmong(flag, {"@", "-optf", "--options-file"})) {
            for (const std::string& name : values)
                LEEWAY_TRY(readOptionsFile(m_directory / name));
        } else if (isAmong(flag, {"-I", "--include-path", "-isystem", "--system-include", "-iquote"})) {
            for (const std::string& name : values)
                keep("-I" + folderOf(m_directory / name / "header").lexically_relative(m_folder).string());
        } else if (isAmong(flag, {"-D", "--define-macro", "-U", "--undefine-macro"})) {
            for (const std::string& macro : values)
                keep((isAmong(flag, {"-D", "--define-macro"}) ? "-D" : "-U") + macro);
        } else if (isAmong(flag, {"-std", "--std"})) {
            keep("-std=" + (value.starts_with("gnu") ? "c" + value.substr(3) : value));
        } else if (const auto equivalent = m_isNvcc ? std::nullopt : nvccSpellingOf(option)) {
            keep(*equivalent);
        } else if (!leavesDeviceCodeAlone(flag)) {
            keep(value.empty() ? flag : flag + '=' + value);
        }
        return {};
    }

    static std::optional<std::string> nvccSpellingOf(const Option& clang) {
        if (clang.flag == "-ffast-math")
            return "--use_fast_math";
        if (clang.flag == "-ffp-contract")
            return clang.value == "off" ? "--fmad=false" : "--fmad=true";
        if (isAmong(clang.flag, {"-fgpu-flush-denormals-to-zero", "-fcuda-flush-denormals-to-zero"}))
            return "--ftz=true";
        return std::nullopt;
    }

    /// These are about the host, the output, warnings or the card, so the user need not hear of them.
    static bool leavesDeviceCodeAlone(std::string_view flag) {
        for (const std::string_view start : {"-W", "-M", "-O", "-l", "-L", "--cuda-", "--offload-", "-forward-unknown"})
            if (flag.starts_with(start))
                return true;
        CompileOptions ignored;
        return isAmong(flag, {"-c", "-dc", "-o", "-x", "-xcuda", "-g", "-fPIC", "-pthread", "-Xcompiler",
                              "--compiler-options", "-ccbin", "--compiler-bindir", "-arch", "--gpu-architecture",
                              "-code", "--gpu-code", "-gencode", "--generate-code"}) ||
               (addOption(flag, ignored) && ignored == CompileOptions{});
    }

    Result<void> readOptionsFile(const fs::path& path) {
        if (++m_optionsFiles > mostOptionsFiles)
            return badInput({path}, fmt::format("the command reads more than {} files of options", mostOptionsFiles));
        return readWords(splitCommand(LEEWAY_TRY(readFile(path, maxOptionsFileBytes))));
    }

    void keep(const std::string& option) {
        CompileOptions checked;
        if (!addOption(option, checked))
            m_lines += leftOutMark;
        m_lines += option.substr(0, option.find_first_of("\r\n")) + '\n';
    }

    fs::path m_directory;
    fs::path m_folder;
    bool m_isNvcc = false;
    int m_optionsFiles = 0;
    std::string m_lines;
};

/// The lines for the first entry that compiles a source, if there is one.
Result<std::optional<std::string>> readDatabase(const fs::path& path, const fs::path& source, const fs::path& folder) {
    const std::string bytes = LEEWAY_TRY(readFile(path, maxDatabaseBytes));
    try {
        const nlohmann::json entries = nlohmann::json::parse(bytes);
        for (const nlohmann::json& entry : entries.get_ref<const nlohmann::json::array_t&>()) {
            const fs::path directory = path.parent_path() / entry.value("directory", "");
            const fs::path file = directory / entry.at("file").get<std::string>();
            if (std::error_code ignored; file.filename() != source.filename() || !equivalent(file, source, ignored))
                continue;
            const Words command = entry.contains("arguments") ? entry["arguments"].get<Words>()
                                                              : splitCommand(entry.at("command").get<std::string>());
            return LEEWAY_TRY(CommandReader(directory, folder).read(command));
        }
    } catch (const nlohmann::json::exception& error) {
        const std::string_view what = error.what();
        return badInput({}, std::string(what.substr(what.find("] ") + 2)));
    }
    return std::nullopt;
}

/// Nearest first.
std::vector<fs::path> placesToLook(fs::path one, fs::path other) {
    std::vector<fs::path> places;
    for (; one.has_relative_path() || other.has_relative_path(); one = one.parent_path(), other = other.parent_path())
        for (const fs::path& place : {one, other, one / "build", other / "build"})
            if (std::ranges::count(places, place) == 0)
                places.push_back(place);
    return places;
}

} // namespace

std::optional<SourceFile> findProjectOptions(const fs::path& folder, const fs::path& source, Words& remarks) {
    const fs::path sourcePath = (folder / source).lexically_normal();
    for (const fs::path& place : placesToLook(sourcePath.parent_path(), folder)) {
        const fs::path database = place / "compile_commands.json";
        if (std::error_code ignored; !exists(database, ignored))
            continue;
        const std::string name = database.lexically_relative(folder);
        const auto lines = readDatabase(database, sourcePath, folder);
        if (!lines)
            remarks.push_back(fmt::format("{} was not used: {}.", name, toString(lines.error())));
        else if (*lines)
            return SourceFile{std::string(projectOptionsName), fmt::format("{}{}\n{}", fromMark, name, **lines)};
    }
    return std::nullopt;
}

CompileOptions readProjectOptions(const std::string& text, Words& remarks) {
    CompileOptions options;
    std::string origin;
    Words used;
    Words leftOut;
    std::istringstream lines(text);
    // An exploration may come from anywhere, so its lines pass the allow-list again.
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(fromMark))
            origin = line.substr(fromMark.size());
        else if (line.starts_with(leftOutMark))
            leftOut.push_back(line.substr(leftOutMark.size()));
        else
            (addOption(line, options) ? used : leftOut).push_back(line);
    }
    std::string remark = used.empty() ? fmt::format("{} lists the source, with no options to take.", origin)
                                      : fmt::format("Options from {} are used where the workload has no others: {}.",
                                                    origin, fmt::join(used, " "));
    if (!leftOut.empty())
        remark += fmt::format(" Left out: {}.", fmt::join(leftOut, " "));
    remarks.push_back(std::move(remark));
    return options;
}

std::string_view macroNameOf(std::string_view option) {
    return option.substr(0, option.find_first_of("=(")).substr(2);
}

CompileOptions laidOver(CompileOptions own, CompileOptions project) {
    const auto putUnder = [](Words& winners, Words others, auto nameOf) {
        std::erase_if(others,
                      [&](const std::string& other) { return std::ranges::count(winners, nameOf(other), nameOf) > 0; });
        winners.insert(winners.begin(), others.begin(), others.end());
    };
    putUnder(own.macros, std::move(project.macros), macroNameOf);
    putUnder(own.codeFlags, std::move(project.codeFlags),
             [](std::string_view flag) { return flag.substr(0, flag.find('=')); });
    own.includeFolders.insert(own.includeFolders.end(), project.includeFolders.begin(), project.includeFolders.end());
    if (!own.standardIsGiven)
        own.standard = project.standard;
    return own;
}

} // namespace leeway
