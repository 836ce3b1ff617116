#include "core/compile/translation_unit.h"

#include "core/support/user_files/text_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace leeway {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view prelude =
#include "prelude.cuh.inc"
    ;
constexpr std::string_view renames =
#include "renames.cuh.inc"
    ;

void startAt(int line, std::string_view file, std::ostream& unit) {
    unit << "#line " << line << ' ' << std::quoted(file) << '\n';
}

void appendHeaders(const PatchedSource& patched, std::ostream& unit) {
    for (const DeviceHeader& header : patched.headers) {
        startAt(1, fmt::format("<{}>", header.name), unit);
        unit << header.text;
    }
}

void append(const Inclusion& inclusion, Route route, const SourceModel& source, const PatchedSource& patched,
            std::ostream& unit) {
    // An earlier patch left this header, and the new patch's copy of it is in the unit already.
    const std::string name = fs::path(source.files[inclusion.file].name).filename();
    if (std::ranges::count(patched.headers, name, &DeviceHeader::name) > 0)
        return;
    const EditedText& edited = patched.deviceTexts[inclusion.file];
    std::istringstream lines(edited.text);
    int expected = 0;
    bool isContinued = false;
    std::string text;
    for (std::size_t i = 0; std::getline(lines, text); ++i) {
        const int line = edited.originalLines[i];
        const auto directive = std::ranges::lower_bound(inclusion.directives, line, {}, &Inclusion::Directive::line);
        if (directive != inclusion.directives.end() && directive->line == line) {
            if (route == Route::Nvcc && !directive->systemHeader.empty())
                unit << "#include <" << directive->systemHeader << ">\n";
            if (directive->inclusion)
                append(source.device.inclusions[*directive->inclusion], route, source, patched, unit);
            expected = 0;
        }
        // A directive cannot follow a line that ends with a backslash.
        if (line != expected && !isContinued)
            startAt(expected = line, source.files[inclusion.file].name, unit);
        unit << text << '\n';
        ++expected;
        isContinued = text.ends_with('\\') || text.ends_with("\\\r");
    }
}

/// Under NVRTC, CCCL declares `int64_t` and its kind itself, and not as the host does, so the host's get other names.
void appendHostTypes(const DeviceCode& device, std::ostream& unit) {
    for (const auto& [name, type] : device.hostTypes) {
        const bool isRenamed = name.find("int") != std::string::npos && name.ends_with("_t");
        if (isRenamed)
            unit << fmt::format("#define {0} leeway_{0}\n", name);
        unit << fmt::format("typedef {1} {0}; namespace std {{ using ::{0}; }}\n", name, type);
        if (isRenamed && !device.toolkitHeaders.empty())
            unit << fmt::format("namespace cuda {{ namespace std {{ using ::{}; }} }}\n", name);
    }
}

void fillForNvrtc(CompileRequest& request, const SourceModel& source, const PatchedSource& patched) {
    const DeviceCode& device = source.device;
    for (const std::string& header : device.toolkitHeaders)
        request.preamble += fmt::format("#include <{}>\n", header);

    std::ostringstream unit;
    startAt(1, "<prelude>", unit);
    unit << prelude;
    appendHeaders(patched, unit);
    startAt(1, "<renames>", unit);
    unit << renames;
    appendHostTypes(device, unit);
    for (const BorrowedMacro& macro : device.hostMacros)
        unit << fmt::format("#ifndef {0}\n#define {0}{1}\n#endif\n", macro.name, macro.definition);
    // NVRTC's built-in header comes before any text, so only an option reaches it.
    for (const BorrowedMacro& macro : device.headerSettings) {
        if (!macro.definition.starts_with(' '))
            continue;
        request.options.macros.push_back(fmt::format("-D{}={}", macro.name, macro.definition.substr(1)));
        unit << "#undef " << macro.name << '\n';
    }
    append(device.inclusions.front(), Route::Nvrtc, source, patched, unit);
    request.text = unit.str();
}

/// The source need not use what the workload names, and nvcc drops what is not used.
void appendUses(const std::vector<std::string>& names, std::string_view stem, std::ostream& unit) {
    for (std::size_t i = 0; i < names.size(); ++i)
        unit << fmt::format("const void* leeway{}{}() {{ return (const void*)&{}; }}\n", stem, i, names[i]);
}

void fillForNvcc(CompileRequest& request, const SourceModel& source, const PatchedSource& patched) {
    std::ostringstream unit;
    appendHeaders(patched, unit);
    append(source.device.inclusions.front(), Route::Nvcc, source, patched, unit);
    appendUses(request.kernels, "Kernel", unit);
    appendUses(request.symbols, "Symbol", unit);
    request.text = unit.str();
    request.options.includeFolders.clear();
}

/// The files are laid out again under `tree`, by their absolute paths, so that includes find each other.
void fillWithWholeFiles(CompileRequest& request, const SourceModel& source, const PatchedSource& patched) {
    const auto absolute = [&](const fs::path& path) { return (source.folder / path).lexically_normal(); };
    const auto mirror = [&](const fs::path& path) { return "tree" / absolute(path).relative_path(); };
    const auto add = [&](const fs::path& path, std::string_view text) {
        std::ostringstream file;
        startAt(1, absolute(path).lexically_relative(source.folder).string(), file);
        file << withoutByteOrderMark(text);
        request.files.push_back({mirror(path), file.str()});
    };
    for (FileId file = 0; file < source.files.size(); ++file)
        add(source.files[file].name, patched.texts[file]);
    for (const DeviceHeader& header : patched.headers)
        add(absolute(request.name).replace_filename(header.name), header.text);

    std::ostringstream unit;
    unit << "#define cudaThreadSynchronize cudaDeviceSynchronize\n#define cudaThreadExit cudaDeviceReset\n"
         << "#include \"" << mirror(request.name).string() << "\"\n";
    // The address of another kernel is ambiguous if a host function has its name.
    std::vector<std::string> instances = request.kernels;
    std::erase_if(instances, [](const std::string& name) { return name.find('<') == std::string::npos; });
    appendUses(instances, "Kernel", unit);
    request.text = unit.str();

    // Headers that only the host's pass reads are not among the files, and are found where they lie.
    std::vector<fs::path> folders;
    for (const fs::path& folder : request.options.includeFolders)
        folders.insert(folders.end(), {mirror(folder), absolute(folder)});
    folders.push_back(absolute(request.name).parent_path());
    request.options.includeFolders = std::move(folders);
}

} // namespace

CompileRequest withTranslationUnit(CompileRequest request, Route route, const SourceModel& source,
                                   const PatchedSource& patched) {
    request.name = source.files.front().name;
    request.tool = route == Route::Nvrtc ? Tool::Nvrtc : Tool::Nvcc;
    switch (route) {
    case Route::Nvrtc: fillForNvrtc(request, source, patched); break;
    case Route::Nvcc: fillForNvcc(request, source, patched); break;
    case Route::NvccWhole: fillWithWholeFiles(request, source, patched); break;
    }
    request.text += "// " + source.device.systemStamp + '\n';
    return request;
}

} // namespace leeway
