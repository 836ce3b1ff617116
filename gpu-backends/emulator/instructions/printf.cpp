#include "gpu-backends/emulator/instructions/printf.h"

#include <array>
#include <bit>
#include <cstdio>
#include <utility>

namespace leeway::emulator {
namespace {

/// One conversion is cut at 4 KiB.
template <typename T>
std::string formatted(const std::string& conversion, T value) {
    std::array<char, 4096> text{};
    std::snprintf(text.data(), text.size(), conversion.c_str(), value);
    return text.data();
}

/// `start` has the flags, the width and the precision.
std::string convert(const std::string& start, const std::string& size, char letter, const PrintfArguments& arguments) {
    if (letter == 's') {
        const std::uint64_t address = arguments.next(8);
        return formatted(start + letter, address ? arguments.stringAt(address).c_str() : "(null)");
    }
    if (letter == 'p')
        return formatted(start + letter, reinterpret_cast<void*>(arguments.next(8)));
    if (std::string_view("eEfFgGaA").find(letter) != std::string_view::npos)
        return formatted(start + letter, std::bit_cast<double>(arguments.next(8)));
    if (letter != 'c' && !size.empty() && size[0] != 'h')
        return formatted(start + "ll" + letter, static_cast<long long>(arguments.next(8)));
    return formatted(start + (letter == 'c' ? "" : size.substr(0, 2)) + letter, static_cast<int>(arguments.next(4)));
}

} // namespace

std::string formatPrintf(const std::string& format, const PrintfArguments& arguments) {
    std::string text;
    for (std::size_t at = 0; at < format.size();) {
        if (format[at] != '%') {
            text += format[at++];
            continue;
        }
        const std::size_t begin = at++;
        const auto takeAll = [&](const char* characters) {
            const std::size_t from =
                std::exchange(at, std::min(format.find_first_not_of(characters, at), format.size()));
            return format.substr(from, at - from);
        };
        const auto takeNumber = [&] {
            if (format[at] != '*')
                return takeAll("0123456789").substr(0, 4);
            ++at;
            return std::to_string(static_cast<int>(arguments.next(4)) % 10000);
        };
        std::string start = "%" + takeAll("-+ #0");
        start += takeNumber();
        if (format[at] == '.') {
            ++at;
            const std::string precision = takeNumber();
            start += precision.starts_with('-') ? "" : "." + precision;
        }
        const std::string size = takeAll("hlzjt");
        const char letter = format[at++];
        if (letter == '%')
            text += '%';
        else if (std::string_view("cdiouxXpseEfFgGaA").find(letter) == std::string_view::npos)
            text += format.substr(begin, at - begin);
        else
            text += convert(start, size, letter, arguments);
    }
    return text;
}

} // namespace leeway::emulator
