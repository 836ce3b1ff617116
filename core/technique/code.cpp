#include "core/technique/code.h"

#include "core/workload/text.h"

#include <algorithm>

namespace leeway {

namespace {

bool holdsWord(std::string_view text, std::string_view word) {
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || !text::isWordCharacter(text[at - 1])) &&
            (end == text.size() || !text::isWordCharacter(text[end])))
            return true;
    }
    return false;
}

} // namespace

std::string freshName(const SourceModel& source, std::string wanted) {
    while (std::ranges::any_of(source.files, [&](const SourceFile& file) { return holdsWord(file.text, wanted); }))
        wanted += '_';
    return wanted;
}

Code asOperand(const SourceModel& source, Span expression) {
    // A name may be a macro for a sum, so only a number goes without parentheses.
    const bool isNumber = std::ranges::all_of(source.textOf(expression), text::isDigit);
    return isNumber ? Code(expression) : Code("(") + expression + ")";
}

} // namespace leeway
