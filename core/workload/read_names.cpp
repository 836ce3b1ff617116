#include "core/workload/sections.h"
#include "core/workload/text.h"

#include <fmt/core.h>

namespace leeway {

namespace {

/// Takes a leading `<…>` off `rest`, and says whether it holds only types and numbers, such as `(Mode)1`.
bool skipTemplateArguments(std::string_view& rest) {
    int depth = 0;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        const char c = rest[at];
        if (!text::isWordCharacter(c) && std::string_view("<>():, *&+-.").find(c) == std::string_view::npos)
            return false;
        depth += (c == '<') - (c == '>');
        if (depth == 0) {
            rest.remove_prefix(at + 1);
            return true;
        }
    }
    return false;
}

bool isCppName(std::string_view rest) {
    if (rest.starts_with("::"))
        rest.remove_prefix(2);
    while (true) {
        const std::string_view part = rest.substr(0, rest.find_first_of("<:"));
        rest.remove_prefix(part.size());
        if (!text::isIdentifier(text::trimmed(part)) || (rest.starts_with('<') && !skipTemplateArguments(rest)))
            return false;
        if (!rest.starts_with("::"))
            return rest.empty();
        rest.remove_prefix(2);
    }
}

} // namespace

Result<void> checkIdentifier(std::string_view name, const Location& where, std::string_view role) {
    if (text::isIdentifier(name))
        return {};
    return badInput(where, fmt::format("'{}' cannot name {}", name, role),
                    "a name has letters, digits and _, and does not start with a digit");
}

Result<std::string> readCppName(const TomlNode& node) {
    const std::string written = LEEWAY_TRY(node.asText());
    const std::string_view name = text::trimmed(written);
    if (!isCppName(name))
        return badInput(node.where, fmt::format("'{}' is not the C++ name of a {}", name, node.key),
                        "write the name alone, as in step, ns::step or reduce<float, 256>");
    return std::string(name);
}

} // namespace leeway
