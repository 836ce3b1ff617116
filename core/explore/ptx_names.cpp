#include "core/explore/ptx_names.h"

#include "core/support/suggest.h"

#include <fmt/core.h>

namespace leeway {

namespace {

/// Without what a demangled name has and a user does not type.
std::string plain(std::string name) {
    for (const std::string_view noise : {"(anonymous namespace)::", " "})
        for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise, at))
            name.erase(at, noise.size());
    return name;
}

template <typename Item, typename NameOf>
Result<Item> find(const std::vector<Item>& items, NameOf nameOf, const NameUse& use,
                  const std::map<std::string, std::string>& mangled, const std::string& complaint) {
    const std::string& lowered = mangled.contains(use.name) ? mangled.at(use.name) : use.name;
    std::vector<std::string> known;
    for (const Item& item : items) {
        if (item.loweredName == lowered || plain(nameOf(item)) == plain(use.name))
            return item;
        known.push_back(nameOf(item));
    }
    return badInput(use.where, fmt::format("{} named '{}'", complaint, use.name), suggestName(use.name, known));
}

} // namespace

Result<PtxNames> findPtxNames(std::string_view ptx, const std::string& fileName, const Workload& workload,
                              const std::map<std::string, std::string>& mangled) {
    const PtxContents contents = LEEWAY_TRY(listPtxContents(ptx, fileName));
    PtxNames names;
    for (const NameUse& use : workload.kernels) {
        const auto nameOf = [](const PtxContents::Entry& entry) { return entry.signature.name; };
        const auto entry = LEEWAY_TRY(find(contents.entries, nameOf, use, mangled, fileName + " has no kernel"));
        names.loweredNames[use.name] = entry.loweredName;
        names.kernels.push_back({use.name, entry.signature.parameters});
    }
    for (const NameUse& use : workload.symbols) {
        const auto nameOf = [](const PtxContents::Symbol& symbol) { return symbol.name; };
        names.loweredNames[use.name] =
            LEEWAY_TRY(find(contents.symbols, nameOf, use, mangled, fileName + " has no variable")).loweredName;
    }
    return names;
}

} // namespace leeway
