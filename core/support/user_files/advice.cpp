#include "core/support/user_files/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace leeway {

namespace fs = std::filesystem;

namespace {

struct Lookalike {
    std::string_view character;
    std::string_view name;
    std::string_view remedy;
};

constexpr std::array lookalikes{
    Lookalike{"\u00A0", "a no-break space (U+00A0)", "type a plain space"},
    Lookalike{"\u202F", "a narrow no-break space (U+202F)", "type a plain space"},
    Lookalike{"\u200B", "a space of no width (U+200B)", "delete it"},
    Lookalike{"\u201C", "a curly quote (“)", "type a straight \""},
    Lookalike{"\u201D", "a curly quote (”)", "type a straight \""},
    Lookalike{"\u201E", "a curly quote („)", "type a straight \""},
    Lookalike{"\u2018", "a curly quote (‘)", "type a straight '"},
    Lookalike{"\u2019", "a curly quote (’)", "type a straight '"},
    Lookalike{"\u2013", "an en dash (–)", "type a plain -"},
    Lookalike{"\u2014", "an em dash (—)", "type a plain -"},
    Lookalike{"\u2212", "a typeset minus (−)", "type a plain -"},
    Lookalike{"\u00D7", "a multiplication sign (×)", "type *"},
};

/// UTF-8 starts the marks from U+0300 to U+037F with one of these. macOS stores an accent as such a mark.
constexpr std::string_view combiningMarks = "\xCC\xCD";

bool hasCombiningMark(std::string_view name) {
    return name.find_first_of(combiningMarks) != std::string_view::npos;
}

/// In lower case, with a `?` for each character outside ASCII, whether its accent is part of it or follows it.
std::string outlineOf(std::string_view name) {
    std::string outline;
    for (const char c : name) {
        const auto byte = static_cast<unsigned char>(c);
        if (combiningMarks.find(c) != std::string_view::npos && !outline.empty())
            outline.back() = '?';
        else if (byte >= 0xC0)
            outline += '?';
        else if (byte < 0x80)
            outline += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return outline;
}

std::string adviceOnName(const fs::path& folder, const std::string& name) {
    if (name == "~")
        return "only a shell knows ~: write the folder out";
    if (name.size() >= 2 && name[1] == ':' && (name.size() == 2 || name[2] == '\\'))
        return "this is a path on a Windows drive: copy the file here, and write its path with /";
    if (name.find('\\') != std::string::npos)
        return "write the path with / in place of \\";
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        const std::string present = entry->path().filename();
        if (present == name || outlineOf(present) != outlineOf(name))
            continue;
        return fmt::format("did you mean '{}'? {}", present,
                           hasCombiningMark(present) != hasCombiningMark(name)
                               ? "Its accents are encoded in another way: copy that name, or rename it"
                               : "Case and accents count in a name");
    }
    return {};
}

} // namespace

std::string adviceOnMissingFile(const fs::path& path) {
    fs::path folder = ".";
    for (const fs::path& name : path) {
        if (std::error_code ignored; !fs::exists(folder / name, ignored))
            return adviceOnName(folder, name);
        folder /= name;
    }
    return {};
}

std::string adviceOnLookalikes(std::string_view text) {
    const auto placeOf = [&](const Lookalike& each) { return text.find(each.character); };
    const Lookalike first = std::ranges::min(lookalikes, {}, placeOf);
    return placeOf(first) == std::string_view::npos ? ""
                                                    : fmt::format("there is {} here: {}", first.name, first.remedy);
}

} // namespace leeway
