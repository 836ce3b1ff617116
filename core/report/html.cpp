#include "core/report/html.h"

#include "core/explore/figures_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace leeway::report {

namespace {

std::string asUtf8(std::string_view text) {
    if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
        return std::string(text);
    return nlohmann::ordered_json::parse(toText(text));
}

} // namespace

Html escaped(std::string_view text) {
    std::string markup;
    for (const char byte : asUtf8(text)) {
        switch (byte) {
        case '&': markup += "&amp;"; break;
        case '<': markup += "&lt;"; break;
        case '>': markup += "&gt;"; break;
        case '"': markup += "&quot;"; break;
        case '\'': markup += "&#39;"; break;
        case '\r': break;
        default:
            if (static_cast<unsigned char>(byte) < ' ' && byte != '\n' && byte != '\t')
                markup += "\ufffd";
            else
                markup += byte;
        }
    }
    return {markup};
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace leeway::report
