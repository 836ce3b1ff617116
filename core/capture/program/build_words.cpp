#include "core/capture/program/build_words.h"

#include "core/workload/read_options.h"

#include <algorithm>

namespace leeway::capture {

namespace {

bool isAmong(std::string_view word, std::initializer_list<std::string_view> list) {
    return std::ranges::count(list, word) != 0;
}

bool takesNextWord(std::string_view flag) {
    return awaitsValue(flag) || isAmong(flag, {"-l",
                                               "--library",
                                               "-L",
                                               "--library-path",
                                               "-include",
                                               "--pre-include",
                                               "-x",
                                               "--x",
                                               "-ccbin",
                                               "--compiler-bindir",
                                               "-Xcompiler",
                                               "--compiler-options",
                                               "-Xlinker",
                                               "--linker-options",
                                               "-Xptxas",
                                               "--ptxas-options",
                                               "-Xcudafe",
                                               "-diag-suppress",
                                               "--diag-suppress",
                                               "-Werror",
                                               "--Werror",
                                               "-rdc",
                                               "--relocatable-device-code",
                                               "-cudart",
                                               "--cudart",
                                               "-default-stream",
                                               "--default-stream",
                                               "-t",
                                               "--threads"});
}

std::string libraryIn(const BuildWords::Flag& flag) {
    if (flag.name == "-l" || flag.name == "--library")
        return flag.value;
    return flag.name.starts_with("-l") ? flag.name.substr(2) : "";
}

bool isLeewaysChoice(const BuildWords::Flag& flag) {
    return isAmong(flag.name.substr(0, flag.name.find('=')),
                   {"-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code", "-c",
                    "--compile", "-dc", "--device-c", "-rdc", "--relocatable-device-code", "-dlto", "-G",
                    "--device-debug", "-cudart", "--cudart", "-default-stream", "--default-stream"}) ||
           libraryIn(flag).starts_with("cudart") || libraryIn(flag) == "cudadevrt";
}

} // namespace

Result<BuildWords> sortBuildWords(std::span<const std::string> words, const std::filesystem::path& folder) {
    BuildWords sorted;
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (word->starts_with('-')) {
            BuildWords::Flag flag{*word};
            if (takesNextWord(flag.name) && ++word == words.end())
                return badInput({}, "the flag '" + flag.name + "' needs a value");
            if (takesNextWord(flag.name))
                flag.value = *word;
            if (!isLeewaysChoice(flag))
                sorted.flags.push_back(std::move(flag));
            continue;
        }
        const std::string extension = std::filesystem::path(*word).extension();
        const bool isSource = isAmong(extension, {".cu", ".c", ".cc", ".cpp", ".cxx"});
        if (!isSource && !isAmong(extension, {".o", ".a", ".so"}))
            return badInput({}, "'" + *word + "' is neither a source file nor a flag for nvcc",
                            "the program's own arguments go apart from these: on the command line, after --");
        if (word->find_first_of("$`\"") != std::string::npos)
            return badInput({*word}, "nvcc would hand this name to a shell", "rename the file");
        if (std::error_code ignored; !is_regular_file(folder / *word, ignored))
            return badInput({*word}, "there is no such file");
        (isSource ? sorted.sources : sorted.binaries).push_back(*word);
    }
    if (sorted.sources.empty())
        return badInput({}, "no source file is given",
                        "name the .cu file that has main(), and any others that it needs");
    return sorted;
}

bool linksCudaLibrary(const BuildWords::Flag& flag) {
    const std::string library = libraryIn(flag);
    return library == "cuda" || std::ranges::any_of(std::array{"cublas", "cudnn", "cufft", "curand", "cusolver",
                                                               "cusparse", "nccl", "npp", "nvidia-ml", "nvrtc"},
                                                    [&](const char* stem) { return library.starts_with(stem); });
}

std::vector<std::string> workloadOptionsOf(const BuildWords& words, const std::filesystem::path& from,
                                           const std::filesystem::path& to) {
    std::vector<std::string> options;
    for (const auto& [name, value] : words.flags) {
        CompileOptions effect;
        const std::string option = value.empty() ? name : name + (name.size() == 2 ? "" : "=") += value;
        if (!addOption(option, effect) || effect == CompileOptions{})
            continue;
        if (effect.includeFolders.empty())
            options.push_back(option);
        else if (const std::filesystem::path& folder = effect.includeFolders.front(); folder.is_absolute())
            options.push_back("-I" + folder.string());
        else
            options.push_back("-I" + (from / folder).lexically_normal().lexically_relative(to).string());
    }
    return options;
}

Result<std::vector<std::string>> splitWords(std::string_view line) {
    std::vector<std::string> words;
    bool isInWord = false;
    char quote = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (!quote && std::isspace(static_cast<unsigned char>(c))) {
            isInWord = false;
            continue;
        }
        if (!isInWord)
            words.emplace_back();
        isInWord = true;
        const char next = at + 1 < line.size() ? line[at + 1] : '\0';
        if (c == '\\' && next && (!quote || (quote == '"' && (next == '"' || next == '\\'))))
            words.back() += line[++at];
        else if (c == quote || (!quote && (c == '"' || c == '\'')))
            quote = quote ? '\0' : c;
        else
            words.back() += c;
    }
    if (quote)
        return badInput({}, std::string("a ") + quote + " is not closed in: " + std::string(line));
    return words;
}

} // namespace leeway::capture
