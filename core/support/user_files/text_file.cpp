#include "core/support/user_files/text_file.h"

#include "core/support/files.h"

namespace leeway {

bool isUtf16(std::string_view bytes) {
    return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

std::string_view withoutByteOrderMark(std::string_view text) {
    constexpr std::string_view mark = "\uFEFF";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

Result<std::string> readTextFile(const std::filesystem::path& path, std::uintmax_t maxBytes) {
    const std::string text = LEEWAY_TRY(readFile(path, maxBytes));
    if (text.find('\0') != std::string::npos)
        return badInput({path}, "the file is not UTF-8 text", "save it as CSV in UTF-8, not as UTF-16 or a workbook");
    return std::string(withoutByteOrderMark(text));
}

std::optional<char> declaredSeparator(std::string_view table) {
    constexpr std::string_view key = "sep=";
    std::string_view line = table.substr(0, table.find_first_of("\r\n"));
    if (line.size() > 2 && line.starts_with('"') && line.ends_with('"'))
        line = line.substr(1, line.size() - 2);
    return line.starts_with(key) && line.size() == key.size() + 1 ? std::optional(line.back()) : std::nullopt;
}

} // namespace leeway
