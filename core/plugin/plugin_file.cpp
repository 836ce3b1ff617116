#include "core/plugin/plugin_file.h"

#include "core/plugin/guarded.h"
#include "core/support/blob.h"
#include "core/support/files.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <elf.h>

namespace leeway {

namespace {

constexpr std::uintmax_t maxPluginBytes = 1U << 30;
constexpr const char* rebuildHint = "build it again against this Leeway, with find_package(Leeway)";

/// The system's loader crashes on a library that is cut short. The table of sections comes last in a whole one.
Result<void> checkIsWholeLibrary(std::string_view bytes) {
    Elf64_Ehdr header{};
    std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
    if (!bytes.starts_with(ELFMAG) || header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_type != ET_DYN)
        return badInput({}, "it is not a 64-bit shared library");
    if (bytes.size() < sizeof header || header.e_shoff > bytes.size() ||
        bytes.size() - header.e_shoff < std::size_t{header.e_shnum} * header.e_shentsize)
        return badInput({}, "the file is cut short", "copy or build it again");
    return {};
}

Result<void> checkStamp(std::string_view bytes) {
    if (bytes.find(LEEWAY_PLUGIN_STAMP) != std::string_view::npos)
        return {};
    constexpr std::string_view start = "Leeway plugin, interface ";
    constexpr std::string_view middle = ", for ";
    constexpr std::size_t longest = 80;
    // Debugging information may hold the macro's text too, in which no digit follows.
    for (std::size_t at = bytes.find(start); at != std::string_view::npos; at = bytes.find(start, at + 1)) {
        std::string_view rest = bytes.substr(at + start.size(), longest);
        rest = rest.substr(0, rest.find(';'));
        const std::string_view interface = rest.substr(0, rest.find_first_not_of("0123456789"));
        if (interface.empty() || !rest.substr(interface.size()).starts_with(middle))
            continue;
        if (interface != LEEWAY_PLUGIN_INTERFACE)
            return badInput({},
                            fmt::format("it was built for version {} of the plugin interface, and this Leeway has "
                                        "version " LEEWAY_PLUGIN_INTERFACE,
                                        interface),
                            rebuildHint);
        return badInput({},
                        fmt::format("it was built with {}, and Leeway with " LEEWAY_PLUGIN_LIBRARY,
                                    rest.substr(interface.size() + middle.size())),
                        rebuildHint);
    }
    return badInput({}, "it is a library, but not a plugin for Leeway",
                    "a plugin uses LEEWAY_PLUGIN from <leeway/plugin.h>; keep other libraries in another folder");
}

} // namespace

Result<OpenedPlugin> openPlugin(const std::filesystem::path& file) {
    const std::string bytes = LEEWAY_TRY(readFile(file, maxPluginBytes));
    LEEWAY_TRY(checkIsWholeLibrary(bytes));
    LEEWAY_TRY(checkStamp(bytes));
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    void* entry = library ? dlsym(library, "leewayPluginContents") : nullptr;
    if (!entry) {
        std::string why = dlerror();
        if (why.starts_with(file.native() + ": "))
            why.erase(0, file.native().size() + 2);
        return badInput({}, why, "link it with all that it uses, on a system no newer than this one");
    }
    return guarded([&] {
        OpenedPlugin opened{.fingerprint = contentHash(bytes)};
        reinterpret_cast<void (*)(plugin::Contents&)>(entry)(opened.contents);
        return opened;
    });
}

} // namespace leeway
