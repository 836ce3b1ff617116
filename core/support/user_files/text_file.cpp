#include "core/support/user_files/text_file.h"

#include "core/support/files.h"

#include <iconv.h>

namespace leeway {

namespace {

std::optional<std::string> fromUtf16(std::string bytes) {
    std::string text(2 * bytes.size(), '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t inLeft = bytes.size();
    std::size_t outLeft = text.size();
    if (iconv_t converter = iconv_open("UTF-8", "UTF-16"); reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &in, &inLeft, &out, &outLeft);
        iconv_close(converter);
    }
    text.resize(text.size() - outLeft);
    return inLeft == 0 ? std::optional(std::move(text)) : std::nullopt;
}

} // namespace

bool isUtf16(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string_view withoutByteOrderMark(std::string_view text) {
    constexpr std::string_view mark = "\uFEFF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

Result<std::string> readTextFile(const std::filesystem::path& path, std::uintmax_t maxBytes) {
    std::string bytes = LEEWAY_TRY(readFile(path, maxBytes));
    const std::optional<std::string> text = isUtf16(bytes) ? fromUtf16(std::move(bytes)) : std::move(bytes);
    if (!text || text->find('\0') != std::string::npos)
        return badInput({path}, "the file is not UTF-8 text, nor whole UTF-16 with a byte-order mark",
                        "save it as CSV in UTF-8");
    return std::string(withoutByteOrderMark(*text));
}

std::optional<char> declaredSeparator(std::string_view table) {
    constexpr std::string_view key = "sep=";
    std::string_view line = table.substr(0, table.find_first_of("\r\n"));
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"'))
        line = line.substr(1, line.size() - 2);
    return line.starts_with(key) && line.size() == key.size() + 1 ? std::optional(line.back()) : std::nullopt;
}

} // namespace leeway
